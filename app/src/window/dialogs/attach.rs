//! Asks where a running game is.

use egui::{Grid, Ui};

use super::{Dialog, field, footer, start_in};
use crate::{
    live,
    window::{
        action::{Action, Actions},
        session::Session,
        source::Origin,
    },
};

#[derive(Default)]
pub struct Attach {
    game: live::Source,
    token: String,
    origins: String,
}

impl Dialog for Attach {
    fn title(&self) -> String {
        "Attach to a game".into()
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Session>, actions: &mut Actions) {
        ui.radio_value(&mut self.game.listens, false, "Dial a game that serves viewers");
        ui.radio_value(
            &mut self.game.listens,
            true,
            "Listen for a game that dials in: a browser, phone or console",
        );
        ui.add_space(4.0);
        Grid::new("attach").num_columns(2).show(ui, |ui| {
            start_in(&field(
                ui,
                "Address",
                &mut self.game.address,
                &live::Source::default().full_address(),
            ));
            field(ui, "Token", &mut self.token, "needed for any address but loopback");
            if self.game.listens {
                field(
                    ui,
                    "Origins",
                    &mut self.origins,
                    "of pages besides localhost, such as https://example.com",
                );
            }
        });
        if footer(ui, Some(if self.game.listens { "Listen" } else { "Attach" })) {
            let token = Some(self.token.trim().to_owned()).filter(|token| !token.is_empty());
            let allowed_origins =
                self.origins.replace(',', " ").split_whitespace().map(String::from).collect();
            actions.push(Action::Open(Origin::Game(live::Source {
                token,
                allowed_origins,
                ..self.game.clone()
            })));
        }
    }
}
