//! The list of keys and gestures.

use egui::{Grid, Ui};

use super::modal::{Dialog, close_button};
use crate::window::state::{Actions, Document};

/// Each input, with what it does.
pub struct KeyHelp(pub &'static [(&'static str, &'static str)]);

impl Dialog for KeyHelp {
    fn title(&self) -> String {
        "Keys and gestures".into()
    }

    fn width(&self) -> f32 {
        580.0
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Document>, _: &mut Actions) {
        let command_key = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };
        Grid::new("keys").spacing([24.0, 4.0]).show(ui, |ui| {
            for &(keys, effect) in self.0 {
                ui.label(keys.replace("Ctrl", command_key));
                ui.weak(effect);
                ui.end_row();
            }
        });
        close_button(ui);
    }
}
