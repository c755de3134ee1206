//! Colours and spacing, light and dark. State is always told by shape or words as well.

use egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontFamily, FontId, Frame, Margin, Response,
    RichText, Role, Sense, Stroke, Style, TextFormat, TextStyle, Theme, Ui, UiBuilder, WidgetInfo,
    style::HandleShape, text::LayoutJob, vec2,
};
use snapscope_core::diagnosis::Severity;

pub struct Palette {
    pub backdrop: Color32,
    pub panel: Color32,
    pub raised: Color32,
    pub grid: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub recorded: Color32,
    pub replay: Color32,
    pub pinned: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub bad: Color32,
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub static DARK: Palette = Palette {
    backdrop: hex(0x15171b),
    panel: hex(0x1d2026),
    raised: hex(0x2e333d),
    grid: hex(0x2a2e37),
    text: hex(0xe6e9ee),
    weak: hex(0xa0a7b4),
    recorded: hex(0x8a919e),
    replay: hex(0x4db4ff),
    pinned: hex(0xc792ff),
    good: hex(0x5fd6a2),
    warning: hex(0xf5c451),
    bad: hex(0xff7a59),
};

static LIGHT: Palette = Palette {
    backdrop: hex(0xe4e7ec),
    panel: hex(0xfafbfc),
    raised: hex(0xdfe3ea),
    grid: hex(0xe6e9ee),
    text: hex(0x14171c),
    weak: hex(0x535b69),
    recorded: hex(0x8a919e),
    replay: hex(0x0a6fd1),
    pinned: hex(0x8a3fd6),
    good: hex(0x0d7a4d),
    warning: hex(0x9c6a00),
    bad: hex(0xd13d17),
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    /// The name and colour of each of a picture's takes.
    pub fn takes(&self) -> [(&'static str, Color32); 3] {
        [("recorded", self.recorded), ("pinned", self.pinned), ("replay", self.replay)]
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        if severity == Severity::Slight { self.warning } else { self.bad }
    }

    fn dress(&self, style: &mut Style) {
        let sizes = [
            (TextStyle::Small, 11.0),
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Heading, 20.0),
        ];
        style.text_styles.extend(sizes.map(|(style, size)| (style, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.spacing.item_spacing = vec2(8.0, 4.0);
        style.spacing.button_padding = vec2(9.0, 3.0);
        style.spacing.slider_rail_height = 4.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.3;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (self.panel, self.panel);
        (visuals.extreme_bg_color, visuals.faint_bg_color) = (self.backdrop, self.grid);
        (visuals.warn_fg_color, visuals.error_fg_color) = (self.warning, self.bad);
        (visuals.weak_text_color, visuals.hyperlink_color) = (Some(self.weak), self.replay);
        visuals.window_stroke = Stroke::new(1.0, self.raised);
        visuals.selection.bg_fill = self.panel.lerp_to_gamma(self.replay, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, self.text);
        (visuals.handle_shape, visuals.indent_has_left_vline) = (HandleShape::Circle, false);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.grid);
        widgets.noninteractive.fg_stroke.color = self.text;
        let states =
            [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open];
        for (state, light) in states.into_iter().zip([0.0, 0.1, 0.2, 0.1]) {
            let fill = self.raised.lerp_to_gamma(self.text, light);
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, self.text);
            state.corner_radius = CornerRadius::same(4);
        }
    }
}

pub fn install(ctx: &Context) {
    // Of the bundled fonts, only the monospace one has arrows and geometric shapes.
    let mut fonts = FontDefinitions::default();
    let monospace = fonts.families[&FontFamily::Monospace][0].clone();
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, monospace);
    ctx.set_fonts(fonts);
    ctx.style_mut_of(Theme::Dark, |style| DARK.dress(style));
    ctx.style_mut_of(Theme::Light, |style| LIGHT.dress(style));
}

/// The small capitals above a part of a panel.
pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(0.4)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(12.0);
    ui.label(caption(title));
}

/// A button in the colour of the replay, for the likeliest next step.
pub fn main_button<'a>(ui: &Ui, text: &str) -> egui::Button<'a> {
    let palette = Palette::of(ui);
    egui::Button::new(RichText::new(text).color(palette.panel)).fill(palette.replay)
}

/// Leaves room for a scroll bar, which floats over what it scrolls.
pub fn spare_scroll_bar(ui: &mut Ui) {
    ui.set_max_width((ui.available_width() - 8.0).max(0.0));
}

/// A sentence from `core`, in which names stand between backticks.
pub fn prose(ui: &mut Ui, text: &str, size: f32, colour: Color32) {
    let mut job = LayoutJob::default();
    for (index, part) in crate::figures::plain(text).split('`').enumerate() {
        let font =
            if index % 2 == 0 { FontId::proportional(size) } else { FontId::monospace(size - 1.5) };
        job.append(
            part,
            0.0,
            TextFormat { valign: egui::Align::Center, ..TextFormat::simple(font, colour) },
        );
    }
    ui.label(job);
}

/// A box that can be clicked as a whole.
pub fn card(ui: &mut Ui, name: &str, fill: Color32, contents: impl FnOnce(&mut Ui)) -> Response {
    clickable(ui, name, Frame::NONE.fill(fill).inner_margin(10), contents)
}

/// A line of a list, which can be clicked as a whole.
pub fn row(ui: &mut Ui, name: &str, is_chosen: bool, contents: impl FnOnce(&mut Ui)) -> Response {
    let fill =
        if is_chosen { Palette::of(ui).replay.gamma_multiply(0.12) } else { Color32::TRANSPARENT };
    let margin = Margin::symmetric(6, if is_chosen { 7 } else { 2 });
    clickable(ui, name, Frame::NONE.fill(fill).inner_margin(margin), contents)
}

fn clickable(ui: &mut Ui, name: &str, frame: Frame, contents: impl FnOnce(&mut Ui)) -> Response {
    let scope = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
        let is_lit = ui.response().hovered() || ui.response().has_focus();
        let fill = if is_lit {
            frame.fill.blend(Palette::of(ui).text.gamma_multiply(0.06))
        } else {
            frame.fill
        };
        frame.fill(fill).corner_radius(5).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.vertical(contents);
        });
    });
    scope.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    scope.response
}

/// The multiples of `step` from `from` to `to`. There are never more than fit on a screen.
pub fn multiples(step: f64, from: f64, to: f64) -> impl Iterator<Item = f64> {
    let first = (from / step).ceil();
    (0..500)
        .map(move |index| (first + f64::from(index)) * step + 0.0)
        .take_while(move |&it| it <= to)
}

/// The decimals that tell multiples of `step` apart.
pub fn decimals(step: f64) -> usize {
    (-(step * 1.001).log10().floor()).clamp(0.0, 9.0) as usize
}
