//! Asks where a running game is.

use egui::{Grid, Ui};

use super::modal::{Dialog, confirm_or_cancel, focus_by_default, text_field};
use crate::{
    live,
    window::state::{Action, Actions, Document, Origin},
};

#[derive(Default)]
pub struct Attach {
    listens: bool,
    address: String,
    token: String,
    allowed_origins: String,
}

impl Attach {
    fn fields(&mut self, ui: &mut Ui) {
        let default_address = live::Source::default().full_address();
        focus_by_default(&text_field(ui, "Address", &mut self.address, &default_address));
        text_field(ui, "Token", &mut self.token, "needed for any address but loopback");
        if self.listens {
            let hint = "of pages besides localhost, such as https://example.com";
            text_field(ui, "Origins", &mut self.allowed_origins, hint);
        }
    }

    fn game(&self) -> live::Source {
        let token = self.token.trim();
        let allowed_origins = self.allowed_origins.replace(',', " ");
        live::Source {
            address: self.address.clone(),
            listens: self.listens,
            token: (!token.is_empty()).then(|| token.into()),
            allowed_origins: allowed_origins.split_whitespace().map(String::from).collect(),
        }
    }
}

impl Dialog for Attach {
    fn title(&self) -> String {
        "Attach to a game".into()
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Document>, actions: &mut Actions) {
        let listen = "Listen for a game that dials in: a browser, phone or console";
        ui.radio_value(&mut self.listens, false, "Dial a game that serves viewers");
        ui.radio_value(&mut self.listens, true, listen);
        ui.add_space(4.0);
        Grid::new("attach").num_columns(2).show(ui, |ui| self.fields(ui));
        if confirm_or_cancel(ui, if self.listens { "Listen" } else { "Attach" }) {
            actions.push(Action::Open(Origin::Game(self.game())));
        }
    }
}
