//! The general model, as it was fitted to what a document's game drew.

use snapscope_core::{
    engine::Settings,
    fit::{Advice, Fit},
    timeline::Timeline,
};

pub struct GameModel {
    pub fit: Fit,
    /// The capture as it was then. A live game may have been given another delay since.
    pub timeline: Timeline,
}

impl GameModel {
    /// The change to the game as it was fitted that would make it work as `wanted`.
    pub fn advice(&self, wanted: &Settings) -> Option<Advice> {
        Advice::between(&self.fit.settings, wanted, &self.timeline)
    }
}
