//! One setting: its name, a field to type in, and a slider with a tick at the recorded value.

use std::ops::RangeInclusive;

use egui::{
    Button, Color32, ComboBox, DragValue, FontId, Label, Rangef, Response, RichText, Shape, Sides,
    Slider, SliderClamping, TextEdit, TextStyle, Ui, vec2,
};
use snapscope_core::{
    engine::{Kind, SettingSpec, Unit},
    event::{Tunable, Value},
};

use super::theme::Palette;
use crate::figures::plain;

/// A limit that a game declares beyond this counts as none, as a slider could not work with it.
const MAX_LIMIT: f64 = 1e15;
/// Where a game declares no limit, the slider reaches this many times the value, and at least to 1.
const UNLIMITED_REACH: f64 = 4.0;
/// Dragging the field by this many points covers the slider's range.
const DRAG_POINTS: f64 = 500.0;

pub struct SettingEditor<'a> {
    label: String,
    help: String,
    /// What the slider spans.
    range: RangeInclusive<f64>,
    /// What may be typed.
    limits: RangeInclusive<f64>,
    is_integer: bool,
    unit: ShownUnit,
    choices: &'a [String],
}

/// Seconds are shown as milliseconds, and shares as percentages.
struct ShownUnit {
    symbol: String,
    /// How many of it make a stored 1.
    scale: f64,
}

impl ShownUnit {
    fn of(stored_symbol: &str) -> Self {
        match stored_symbol {
            "s" => Self { symbol: "ms".into(), scale: 1e3 },
            _ => Self { symbol: plain(stored_symbol), scale: 1.0 },
        }
    }
}

impl<'a> SettingEditor<'a> {
    /// For a setting of an engine or of a what-if.
    pub fn of_spec(spec: &SettingSpec) -> Self {
        let unit = match spec.unit {
            Unit::Share => ShownUnit { symbol: "%".into(), scale: 100.0 },
            unit => ShownUnit::of(unit.symbol()),
        };
        Self {
            label: spec.label.into(),
            help: format!("{}\n{}", spec.help, spec.native_name),
            range: spec.range.clone(),
            limits: spec.limits.clone(),
            is_integer: spec.kind == Kind::Integer,
            unit,
            choices: &[],
        }
    }

    /// For a setting that a game declared.
    pub fn of_tunable(tunable: &'a Tunable) -> Self {
        let usable = |number: Option<f64>| number.filter(|number| number.abs() <= MAX_LIMIT);
        let min = usable(tunable.min);
        let max = usable(tunable.max);
        let size = usable(tunable.value.as_number()).unwrap_or(0.0).abs();
        let reach = (UNLIMITED_REACH * size).max(1.0);
        let start = min.unwrap_or(-reach);
        let help = plain(tunable.help.as_deref().unwrap_or_default());
        Self {
            label: plain(tunable.label.as_ref().unwrap_or(&tunable.key)),
            help: format!("{help}\n{}", plain(&tunable.key)).trim().into(),
            range: start..=max.unwrap_or(reach).max(start),
            limits: min.unwrap_or(-MAX_LIMIT)..=max.unwrap_or(MAX_LIMIT).max(start),
            is_integer: tunable.integer,
            unit: ShownUnit::of(tunable.unit.as_deref().unwrap_or_default()),
            choices: &tunable.choices,
        }
    }

    /// Gives the new value if the user changed it, or [`Value::Unset`] for a return to `base`.
    pub fn ui(&self, ui: &mut Ui, value: &Value, base: &Value) -> Option<Value> {
        let mut edited = value.clone();
        let mut is_reset = false;
        let palette = Palette::of(ui);
        let colour = if value == base { palette.text } else { palette.replay };
        let name =
            |ui: &mut Ui| ui.add(Label::new(&self.label).truncate()).on_hover_text(&self.help);
        let field = |ui: &mut Ui| {
            ui.visuals_mut().override_text_color = Some(colour);
            self.field(ui, &mut edited);
            is_reset = value != base && self.reset_button(ui, base).clicked();
        };
        // Labels may repeat, but the help ends in the setting's own key.
        ui.push_id(&self.help, |ui| Sides::new().shrink_left().show(ui, name, field));
        if let Value::Number(number) = &mut edited {
            ui.push_id((&self.help, "slider"), |ui| self.slider(ui, number, base.as_number()));
        }
        ui.add_space(2.0);
        if is_reset { Some(Value::Unset) } else { (edited != *value).then_some(edited) }
    }

    /// A value in the unit shown, such as `100 ms`.
    pub fn text(&self, value: &Value) -> String {
        match value.as_number() {
            Some(number) => format!("{} {}", shortened(number * self.unit.scale), self.unit.symbol),
            None => plain(&value.to_string()),
        }
    }

    fn reset_button(&self, ui: &mut Ui, base: &Value) -> Response {
        ui.add(Button::new(RichText::new("↺").weak()).frame(false))
            .accessible_name(format!("Reset {}", self.label))
            .on_hover_text(format!("Back to {}", self.text(base)))
    }

    fn field(&self, ui: &mut Ui, value: &mut Value) {
        let response = match value {
            Value::Number(number) => self.number_field(ui, number),
            Value::Flag(is_on) => ui.checkbox(is_on, ""),
            Value::Text(text) if self.choices.is_empty() => {
                ui.add(TextEdit::singleline(text).desired_width(110.0))
            }
            Value::Text(text) => {
                let list = ComboBox::from_id_salt("choices").selected_text(plain(text));
                let choices = |ui: &mut Ui| {
                    for choice in self.choices {
                        ui.selectable_value(text, choice.clone(), plain(choice));
                    }
                };
                list.show_ui(ui, choices).response
            }
            _ => return,
        };
        response.accessible_name(format!("{} value", self.label));
    }

    fn number_field(&self, ui: &mut Ui, number: &mut f64) -> Response {
        let ShownUnit { symbol, scale } = &self.unit;
        ui.style_mut().drag_value_text_style = TextStyle::Monospace;
        ui.spacing_mut().button_padding = vec2(4.0, 1.0);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        let field = DragValue::from_get_set(|typed| self.get_or_set(number, typed))
            .speed((self.range.end() - self.range.start()) * scale / DRAG_POINTS)
            .update_while_editing(false)
            .custom_formatter(|number, _| shortened(number))
            .custom_parser(|text| self.parse(text))
            .suffix(if symbol.is_empty() { String::new() } else { format!(" {symbol}") });
        ui.add(field)
    }

    fn slider(&self, ui: &mut Ui, number: &mut f64, base: Option<f64>) {
        let palette = Palette::of(ui);
        let (start, end) = self.range.clone().into_inner();
        ui.spacing_mut().interact_size.y = 12.0;
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().slider_width = ui.available_width();
        // A slider is as thick as a line of text.
        ui.style_mut().text_styles.insert(TextStyle::Body, FontId::proportional(11.0));
        ui.visuals_mut().selection.bg_fill = palette.replay;
        let shown_range = start * self.unit.scale..=end * self.unit.scale;
        let slider = Slider::from_get_set(shown_range, |moved| self.get_or_set(number, moved))
            .show_value(false)
            .trailing_fill(true)
            .clamping(SliderClamping::Never);
        // The tick goes behind the slider, whose place is not known until it has been added.
        let tick = ui.painter().add(Shape::Noop);
        let rect = ui.add(slider).accessible_name(&self.label).rect;
        if let Some(base) = base
            && self.range.contains(&base)
            && start < end
        {
            let handle_radius = rect.height() / 2.5;
            let share = (base - start) / (end - start);
            let x = egui::lerp(rect.x_range().shrink(handle_radius), share as f32);
            let y_range = Rangef::point(rect.center().y).expand(8.0);
            ui.painter().set(tick, Shape::vline(x, y_range, (2.0, palette.recorded)));
        }
    }

    /// Gives a stored number in the unit shown, after setting it to `shown` if that is new.
    fn get_or_set(&self, stored: &mut f64, shown: Option<f64>) -> f64 {
        let scale = self.unit.scale;
        if let Some(shown) = shown
            && shown.is_finite()
            && shown != *stored * scale
        {
            let wanted = if self.is_integer { (shown / scale).round() } else { shown / scale };
            *stored = wanted.max(*self.limits.start()).min(*self.limits.end());
        }
        *stored * scale
    }

    /// Reads a number with the unit or without, with either decimal mark, and with `s` where `ms` is
    /// shown.
    fn parse(&self, text: &str) -> Option<f64> {
        let text = text.trim().replace(',', ".");
        let before = |suffix: &str| text.strip_suffix(suffix)?.trim().parse::<f64>().ok();
        match before(&self.unit.symbol).or(before("")) {
            None if self.unit.symbol == "ms" => before("s").map(|seconds| seconds * 1e3),
            number => number,
        }
    }
}

/// At most four digits that matter, but all of a whole number's.
fn shortened(number: f64) -> String {
    let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}
