//! A line at the bottom of the window. Good news goes by itself, and an error stays.

use std::time::{Duration, Instant};

use egui::{Frame, Label, Panel, RichText, Sides, Ui};

use super::theme::Palette;
use crate::figures::plain;

const GOOD_NEWS_LASTS: Duration = Duration::from_secs(5);

pub struct Notice {
    text: String,
    expires: Option<Instant>,
}

impl Notice {
    pub fn good(text: impl AsRef<str>) -> Self {
        Self { text: plain(text.as_ref()), expires: Some(Instant::now() + GOOD_NEWS_LASTS) }
    }

    pub fn error(error: &anyhow::Error) -> Self {
        let mut text = plain(&format!("{error:#}"));
        text.get_mut(..1).map(str::make_ascii_uppercase);
        Self { text, expires: None }
    }

    /// Says whether it is to stay.
    pub fn ui(&self, ui: &mut Ui) -> bool {
        let palette = Palette::of(ui);
        let (sign, colour) =
            if self.expires.is_some() { ("✔", palette.good) } else { ("⚠", palette.bad) };
        let frame = Frame::side_top_panel(ui.style())
            .fill(palette.panel.lerp_to_gamma(colour, 0.18))
            .inner_margin(8);
        let is_dismissed = Panel::bottom("notice").resizable(false).frame(frame).show(ui, |ui| {
            let text = |ui: &mut Ui| {
                ui.label(RichText::new(sign).color(colour));
                ui.add(Label::new(&self.text).selectable(true));
            };
            Sides::new()
                .shrink_left()
                .wrap_mode(egui::TextWrapMode::Wrap)
                .show(ui, text, |ui| ui.button("Dismiss").clicked())
                .1
        });
        let left = self.expires.map(|expires| expires.saturating_duration_since(Instant::now()));
        left.inspect(|&left| ui.request_repaint_after(left));
        !is_dismissed.inner && left != Some(Duration::ZERO)
    }
}
