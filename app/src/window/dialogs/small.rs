//! The list of keys, and the note of a new mark.

use egui::{Grid, Ui};

use super::{Dialog, field, footer, start_in};
use crate::{
    figures,
    window::{action::Actions, keys, session::Session},
};

pub struct Keys;

impl Dialog for Keys {
    fn title(&self) -> String {
        "Keys and gestures".into()
    }

    fn width(&self) -> f32 {
        580.0
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Session>, _: &mut Actions) {
        Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
            for (keys, effect) in keys::HELP {
                ui.label(if cfg!(target_os = "macos") {
                    keys.replace("Ctrl", "Cmd")
                } else {
                    keys.to_string()
                });
                ui.weak(*effect);
                ui.end_row();
            }
        });
        footer(ui, None);
    }
}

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

    fn ui(&mut self, ui: &mut Ui, session: Option<&mut Session>, _: &mut Actions) {
        Grid::new("mark")
            .num_columns(2)
            .show(ui, |ui| start_in(&field(ui, "Note", &mut self.note, "what you saw")));
        ui.weak("Marks are saved with a clip.");
        if footer(ui, Some("Add mark"))
            && let Some(session) = session
        {
            session.add_mark(self.time, &self.note);
        }
    }
}
