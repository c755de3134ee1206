//! Whether a replay may stand for the game.

use serde::Serialize;

use super::{distance::Distance, excerpt::Excerpt};
use crate::{
    engine::Settings,
    measure::{Measures, Scoring},
    playback::Playback,
    replay::Replay,
};

/// A replay is close within these. They are about what a player could tell apart.
const DELAY_TOLERANCE_MS: f64 = 15.0;
const STUTTER_TOLERANCE_SHARE: f64 = 0.3;
const STUTTER_TOLERANCE_MS_PER_S: f64 = 5.0;

/// How far a replay's stutter may be from a recorded one.
pub(super) fn stutter_tolerance(recorded_ms_per_s: f64) -> f64 {
    (STUTTER_TOLERANCE_SHARE * recorded_ms_per_s).max(STUTTER_TOLERANCE_MS_PER_S)
}

/// A replay beside what the game drew, on one capture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Closeness {
    /// Which capture, as an index into those given.
    #[serde(skip)]
    pub capture: usize,
    /// The mean distance between the moments that the two show, in the stretches that were fitted.
    pub error_ms: f64,
    /// The game's figures.
    pub recorded: Measures,
    /// The replay's.
    pub replayed: Measures,
    /// Whether the error and the delay are within 15 ms, and the stutter within 30 % or 5 ms/s.
    pub is_close: bool,
}

impl Closeness {
    /// From session time `since` on. It is `None` if the capture has no excerpt.
    pub(super) fn of(
        settings: &Settings,
        capture: usize,
        recorded: &Playback,
        since: f64,
        excerpts: &[Excerpt],
    ) -> Option<Self> {
        let mut own = excerpts.iter().filter(|excerpt| excerpt.capture == capture).peekable();
        own.peek()?;
        let error_ms = Distance::of(settings, own).error_ms;
        let scoring = Scoring::new().within(since..f64::INFINITY);
        let replayed = Replay::new(recorded.timeline(), settings).playback().measures_by(&scoring);
        let recorded = recorded.measures_by(&scoring);
        let is_close = error_ms <= DELAY_TOLERANCE_MS && Self::figures_agree(&recorded, &replayed);
        Some(Self { capture, error_ms, recorded, replayed, is_close })
    }

    /// Whether a replay's delay and stutter are within the tolerances of the game's.
    pub fn figures_agree(recorded: &Measures, replayed: &Measures) -> bool {
        let delays = recorded.delay_ms.zip(replayed.delay_ms);
        let stutters = recorded.stutter_ms_per_s.zip(replayed.stutter_ms_per_s);
        delays.is_some_and(|(game, model)| (game - model).abs() <= DELAY_TOLERANCE_MS)
            && stutters.is_some_and(|(game, model)| (game - model).abs() <= stutter_tolerance(game))
    }
}
