//! What a panel can ask of the app.

use std::path::PathBuf;

use super::{
    dialogs::{Dialog, Purpose},
    notice::Notice,
    source::Origin,
};

pub enum Action {
    Open(Origin),
    Close,
    /// Asks the user for a file.
    Pick(Purpose),
    Picked(Purpose, PathBuf),
    /// Deletes a spool.
    Discard(PathBuf),
    Show(Box<dyn Dialog>),
    Tell(Notice),
}

/// They are carried out after the frame is drawn.
pub type Actions = Vec<Action>;

impl Action {
    pub fn show(dialog: impl Dialog + 'static) -> Self {
        Self::Show(Box::new(dialog))
    }
}
