//! What stands in for a document's panels until there is something to show.

use egui::Ui;

use super::shown::Shown;
use crate::{
    figures::plain,
    live,
    window::{
        state::{Action, Actions, Origin},
        widgets::{text, theme::Palette},
    },
};

pub fn ui(ui: &mut Ui, shown: &Shown<'_>, actions: &mut Actions) {
    let document = &shown.document;
    let palette = Palette::of(ui);
    ui.add_space(0.25 * ui.available_height());
    ui.vertical_centered(|ui| {
        ui.set_max_width(640.0);
        ui.spacing_mut().item_spacing.y = 12.0;
        if let Some(error) = &shown.analysis.error {
            text::problem(ui, error, 14.0, palette.bad);
        } else if let Some(connection) = document.status.connection() {
            ui.heading(plain(&connection.to_string()));
            if let Some(problem) = &connection.problem {
                ui.colored_label(palette.warning, plain(problem));
            }
            if document.status.is_connected() {
                ui.weak("The game has recorded no snapshot or frame yet.");
            } else if !document.status.is_demo_running() {
                ui.weak(if connection.listens {
                    "Start the game, with its add-on or recorder set to dial this address. In Rust:"
                } else {
                    "Start the game when you like. In Rust, it needs this line:"
                });
                text::code(ui, &recorder_line(connection, &document.origin));
            }
        } else {
            ui.heading(format!("Opening {}", document.origin.name()));
        }
        if ui.button("Cancel").clicked() {
            actions.push(Action::Close(document.id));
        }
    });
}

/// The line with which a Rust game meets this connection.
fn recorder_line(connection: &live::Status, origin: &Origin) -> String {
    let method = if connection.listens { "dial" } else { "serve_on" };
    let address = &connection.address;
    // The secret itself stays off the screen.
    let has_token = matches!(origin, Origin::Game(source) if source.token.is_some());
    let token = if has_token { ".token(secret)" } else { "" };
    format!("let recorder = Recorder::builder(header).{method}({address:?}){token}.start()?;")
}
