//! Headings, sentences and code.

use egui::{
    Align, Color32, FontId, Frame, Label, Layout, RichText, TextFormat, Ui, text::LayoutJob,
};

use super::theme::Palette;
use crate::figures::{plain, with_units_joined};

/// The small capitals above a part of a panel.
pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).small().weak().extra_letter_spacing(0.4)
}

/// Starts a part of a panel.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(12.0);
    ui.label(caption(title));
}

/// A sentence from `core`, in which names stand between backticks.
pub fn prose(ui: &mut Ui, text: &str, size: f32, colour: Color32) {
    let mut job = LayoutJob::default();
    for (index, part) in with_units_joined(&plain(text)).split('`').enumerate() {
        let is_name = index % 2 == 1;
        let font = if is_name { FontId::monospace(size - 1.5) } else { FontId::proportional(size) };
        let format = TextFormat { valign: Align::Center, ..TextFormat::simple(font, colour) };
        job.append(part, 0.0, format);
    }
    ui.label(job);
}

/// A problem in its first line, and in any further ones what a program printed.
pub fn problem(ui: &mut Ui, text: &str, size: f32, colour: Color32) {
    let (sentence, printed) = text.split_once('\n').unwrap_or((text, ""));
    prose(ui, sentence, size, colour);
    if !printed.is_empty() {
        ui.with_layout(Layout::top_down(Align::Min), |ui| code(ui, printed));
    }
}

/// A box of code that can be selected and copied.
pub fn code(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    let frame = Frame::NONE.fill(palette.panel).stroke((1.0, palette.raised));
    frame.corner_radius(6).inner_margin(10).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(text).monospace()).selectable(true));
    });
}
