//! Asks for the note of a new mark.

use egui::{Grid, Ui};

use super::modal::{Dialog, confirm_or_cancel, focus_by_default, text_field};
use crate::{
    figures,
    window::state::{Actions, Document},
};

pub struct NewMark {
    time: f64,
    note: String,
}

impl NewMark {
    pub fn at(time: f64) -> Self {
        Self { time, note: String::new() }
    }
}

impl Dialog for NewMark {
    fn title(&self) -> String {
        format!("Mark at {}", figures::clock(self.time, 3))
    }

    fn ui(&mut self, ui: &mut Ui, document: Option<&mut Document>, _: &mut Actions) {
        Grid::new("mark").num_columns(2).show(ui, |ui| {
            focus_by_default(&text_field(ui, "Note", &mut self.note, "what you saw"));
        });
        ui.weak("Marks are saved with a clip.");
        if confirm_or_cancel(ui, "Add mark")
            && let Some(document) = document
        {
            document.add_mark(self.time, &self.note);
        }
    }
}
