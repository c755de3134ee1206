//! The line at the bottom of the window.

use std::time::Instant;

use egui::{Frame, Label, Panel, RichText, Sides, TextWrapMode, Ui};

use crate::window::{state::Notice, widgets::theme::Palette};

/// Shows the notice, and clears it once it has expired or is dismissed.
pub fn ui(ui: &mut Ui, slot: &mut Option<Notice>) {
    let Some(notice) = slot else { return };
    let palette = Palette::of(ui);
    let (sign, colour) = match notice.expires {
        Some(_) => ("✔", palette.good),
        None => ("⚠", palette.bad),
    };
    let frame = Frame::side_top_panel(ui.style())
        .fill(palette.panel.lerp_to_gamma(colour, 0.18))
        .inner_margin(8);
    let mut is_over = false;
    Panel::bottom("notice").resizable(false).frame(frame).show(ui, |ui| {
        let text = |ui: &mut Ui| {
            ui.label(RichText::new(sign).color(colour));
            ui.add(Label::new(&notice.text).selectable(true));
        };
        let dismiss = |ui: &mut Ui| is_over = ui.button("Dismiss").clicked();
        Sides::new().shrink_left().wrap_mode(TextWrapMode::Wrap).show(ui, text, dismiss);
    });
    if let Some(expires) = notice.expires {
        let time_left = expires.saturating_duration_since(Instant::now());
        ui.request_repaint_after(time_left);
        is_over |= time_left.is_zero();
    }
    if is_over {
        *slot = None;
    }
}
