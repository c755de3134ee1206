//! Asks which column of a CSV is which, where the importer cannot tell.

use egui::{ScrollArea, Ui};

use super::modal::{Dialog, close_button};
use crate::{
    figures::plain,
    import::{ColumnChoice, ColumnQuestion, ColumnRole},
    window::state::{Action, Actions, Document, File, Origin, file_name},
};

pub struct WhichColumn {
    file: File,
    question: ColumnQuestion,
}

impl WhichColumn {
    pub fn new(file: &File, question: &ColumnQuestion) -> Self {
        Self { file: file.clone(), question: question.clone() }
    }

    /// Opens the file again with the question settled. An empty name means that it has no such column.
    fn answer(&self, column_name: &str) -> Action {
        let role = self.question.role;
        let mut file = self.file.clone();
        file.import.columns.retain(|column| column.role != role);
        file.import.columns.push(ColumnChoice { role, name: column_name.into() });
        Action::Open(Origin::File(file))
    }
}

impl Dialog for WhichColumn {
    fn title(&self) -> String {
        let what = match self.question.role {
            ColumnRole::Arrived => "arrival time",
            ColumnRole::Sent => "send time",
            ColumnRole::Seq => "packet number",
            ColumnRole::Rtt => "round-trip time",
            ColumnRole::Delay => "one-way delay",
            ColumnRole::Bytes => "size",
        };
        format!("Which column is the {what}?")
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Document>, actions: &mut Actions) {
        ui.weak(plain(&format!("{}: {}.", file_name(&self.file.path), self.question.question)));
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for name in &self.question.columns {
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
