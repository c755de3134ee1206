//! Asks which column of a CSV is which, where the importer cannot tell.

use egui::{ScrollArea, Ui};

use super::modal::{Dialog, close_button};
use crate::{
    figures::plain,
    import::{Column, Doubt, Role},
    window::state::{Action, Actions, Document, File, Origin, file_name},
};

pub struct WhichColumn {
    file: File,
    doubt: Doubt,
}

impl WhichColumn {
    pub fn new(file: &File, doubt: &Doubt) -> Self {
        Self { file: file.clone(), doubt: doubt.clone() }
    }

    /// Opens the file again with the doubt settled. An empty name means that it has no such column.
    fn answer(&self, column_name: &str) -> Action {
        let role = self.doubt.role;
        let mut file = self.file.clone();
        file.import.columns.retain(|column| column.role != role);
        file.import.columns.push(Column { role, name: column_name.into() });
        Action::Open(Origin::File(file))
    }
}

impl Dialog for WhichColumn {
    fn title(&self) -> String {
        let what = match self.doubt.role {
            Role::Arrived => "arrival time",
            Role::Sent => "send time",
            Role::Seq => "packet number",
            Role::Rtt => "round-trip time",
            Role::Delay => "one-way delay",
            Role::Bytes => "size",
        };
        format!("Which column is the {what}?")
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Document>, actions: &mut Actions) {
        ui.weak(plain(&format!("{}: {}.", file_name(&self.file.path), self.doubt.question)));
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for name in &self.doubt.columns {
                    if ui.button(plain(name)).clicked() {
                        actions.push(self.answer(name));
                    }
                }
                if ui.button("None of them").clicked() {
                    actions.push(self.answer(""));
                }
            });
        });
        close_button(ui);
    }
}
