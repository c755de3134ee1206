//! One setting: its name, a field to type in, and a slider with a tick at the recorded value.

use std::ops::RangeInclusive;

use egui::{
    Button, ComboBox, DragValue, Label, Rangef, RichText, Sides, Slider, SliderClamping, Ui,
};
use snapscope_core::{
    engine::{Kind, SettingSpec, Unit},
    event::{Tunable, Value},
};

use crate::{figures::plain, window::theme::Palette};

pub struct Knob<'a> {
    label: String,
    help: String,
    /// What the slider spans.
    range: RangeInclusive<f64>,
    /// What may be typed.
    limits: RangeInclusive<f64>,
    is_integer: bool,
    /// The unit shown, and how many of it make a stored 1.
    unit: (String, f64),
    choices: &'a [String],
}

impl<'a> Knob<'a> {
    pub fn of_spec(spec: &SettingSpec) -> Self {
        Self {
            label: spec.label.into(),
            help: format!("{}\n{}", spec.help, spec.native_name),
            range: spec.range.clone(),
            limits: spec.limits.clone(),
            is_integer: spec.kind == Kind::Integer,
            unit: if spec.unit == Unit::Share {
                ("%".into(), 100.0)
            } else {
                shown_unit(spec.unit.symbol())
            },
            choices: &[],
        }
    }

    pub fn of_tunable(tunable: &'a Tunable) -> Self {
        const FAR: f64 = 1e15;
        let usable = |end: Option<f64>| end.filter(|it| it.abs() <= FAR);
        let (min, max) = (usable(tunable.min), usable(tunable.max));
        let reach = 4.0 * usable(tunable.value.as_number()).unwrap_or(0.0).abs().max(0.25);
        let start = min.unwrap_or(-reach);
        Self {
            label: plain(tunable.label.as_ref().unwrap_or(&tunable.key)),
            help: format!(
                "{}\n{}",
                plain(tunable.help.as_deref().unwrap_or_default()),
                plain(&tunable.key)
            )
            .trim()
            .into(),
            range: start..=max.unwrap_or(reach).max(start),
            limits: min.unwrap_or(-FAR)..=max.unwrap_or(FAR).max(start),
            is_integer: tunable.integer,
            unit: shown_unit(tunable.unit.as_deref().unwrap_or_default()),
            choices: &tunable.choices,
        }
    }

    /// Gives a new value, or [`Value::Unset`] for a return to `base`.
    pub fn ui(&self, ui: &mut Ui, value: &Value, base: &Value) -> Option<Value> {
        let mut edited = value.clone();
        let mut is_reset = false;
        let colour = if value == base { Palette::of(ui).text } else { Palette::of(ui).replay };
        let name =
            |ui: &mut Ui| ui.add(Label::new(&self.label).truncate()).on_hover_text(&self.help);
        let field = |ui: &mut Ui| {
            ui.visuals_mut().override_text_color = Some(colour);
            self.field(ui, &mut edited);
            if value != base {
                let reset = ui.add(Button::new(RichText::new("↺").weak()).frame(false));
                is_reset = reset
                    .accessible_name(format!("Reset {}", self.label))
                    .on_hover_text(format!("Back to {}", self.text(base)))
                    .clicked();
            }
        };
        ui.push_id(&self.help, |ui| Sides::new().shrink_left().show(ui, name, field));
        if let Value::Number(number) = &mut edited {
            ui.push_id((&self.help, "slider"), |ui| self.slider(ui, number, base.as_number()));
        }
        ui.add_space(2.0);
        if is_reset { Some(Value::Unset) } else { Some(edited).filter(|edited| edited != value) }
    }

    fn field(&self, ui: &mut Ui, value: &mut Value) {
        let response = match value {
            Value::Number(number) => {
                let (unit, scale) = &self.unit;
                let step = (self.range.end() - self.range.start()) * scale / 500.0;
                ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
                ui.spacing_mut().button_padding = egui::vec2(4.0, 1.0);
                ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
                let field = DragValue::from_get_set(|typed| self.through(number, typed))
                    .speed(step)
                    .update_while_editing(false)
                    .custom_formatter(|number, _| short(number))
                    .custom_parser(|text| self.parse(text));
                ui.add(field.suffix(if unit.is_empty() {
                    String::new()
                } else {
                    format!(" {unit}")
                }))
            }
            Value::Flag(is_on) => ui.checkbox(is_on, ""),
            Value::Text(text) if self.choices.is_empty() => {
                ui.add(egui::TextEdit::singleline(text).desired_width(110.0))
            }
            Value::Text(text) => {
                let list = ComboBox::from_id_salt("choices").selected_text(plain(text));
                let choices = |ui: &mut Ui| {
                    self.choices
                        .iter()
                        .for_each(|it| _ = ui.selectable_value(text, it.clone(), plain(it)))
                };
                list.show_ui(ui, choices).response
            }
            _ => return,
        };
        response.accessible_name(format!("{} value", self.label));
    }

    fn slider(&self, ui: &mut Ui, number: &mut f64, base: Option<f64>) {
        let (palette, scale) = (Palette::of(ui), self.unit.1);
        let spacing = ui.spacing_mut();
        (spacing.interact_size.y, spacing.item_spacing.y) = (12.0, 0.0);
        ui.spacing_mut().slider_width = ui.available_width();
        ui.style_mut().text_styles.insert(egui::TextStyle::Body, egui::FontId::proportional(11.0));
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = palette.replay;
        let slider =
            Slider::from_get_set(self.range.start() * scale..=self.range.end() * scale, |moved| {
                self.through(number, moved)
            });
        let tick = ui.painter().add(egui::Shape::Noop);
        let rect = ui
            .add(slider.show_value(false).trailing_fill(true).clamping(SliderClamping::Never))
            .accessible_name(&self.label)
            .rect;
        if let Some(base) =
            base.filter(|base| self.range.contains(base) && self.range.start() < self.range.end())
        {
            let share = (base - self.range.start()) / (self.range.end() - self.range.start());
            let x = egui::lerp(rect.x_range().shrink(rect.height() / 2.5), share as f32);
            let reach = Rangef::point(rect.center().y).expand(8.0);
            ui.painter().set(tick, egui::Shape::vline(x, reach, (2.0, palette.recorded)));
        }
    }

    /// Reads and writes a stored number in the unit shown.
    fn through(&self, number: &mut f64, shown: Option<f64>) -> f64 {
        if let Some(shown) = shown.filter(|&it| it.is_finite() && it != *number * self.unit.1) {
            let stored =
                if self.is_integer { (shown / self.unit.1).round() } else { shown / self.unit.1 };
            *number = stored.max(*self.limits.start()).min(*self.limits.end());
        }
        *number * self.unit.1
    }

    /// Takes the unit or none, either decimal mark, and seconds in place of milliseconds.
    fn parse(&self, text: &str) -> Option<f64> {
        let text = text.trim().replace(',', ".");
        let number = |suffix: &str| text.strip_suffix(suffix)?.trim().parse::<f64>().ok();
        number(&self.unit.0)
            .or(number(""))
            .or(number("s").filter(|_| self.unit.0 == "ms").map(|seconds| seconds * 1e3))
    }

    pub fn text(&self, value: &Value) -> String {
        value.as_number().map_or(plain(&value.to_string()), |number| {
            format!("{} {}", short(number * self.unit.1), self.unit.0)
        })
    }
}

fn shown_unit(stored: &str) -> (String, f64) {
    if stored == "s" { ("ms".into(), 1e3) } else { (plain(stored), 1.0) }
}

/// At most four digits that matter, but all of a whole number's.
fn short(number: f64) -> String {
    let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}
