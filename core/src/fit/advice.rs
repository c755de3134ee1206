//! Turns the tuning of a fitted model into a change to make in the game.
//!
//! Each game counts its delay from a point of its own, so only the difference carries over.

use serde::Serialize;

use super::tunable::DelayTunable;
use crate::{diagnosis::words::time, engine::Settings, timeline::Timeline};

/// A smaller change is no change.
const LEAST_CHANGE_S: f64 = 5e-4;

/// A change to a game, counted from what it has now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// The model's setting: `delay`, or in a game that has none, `smoothing` or `tween`.
    pub key: &'static str,
    /// How much to add to it. It may be negative.
    pub change_ms: f64,
    /// The same in words, such as "45 ms more delay".
    pub text: String,
    /// What to send to the game, if it declared a [`Tunable`](crate::event::Tunable) for its delay.
    pub tunable: Option<TunableChange>,
}

/// A new value for one of a game's own settings, in its own unit and within its own limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TunableChange {
    /// The game's key.
    pub key: String,
    /// Its value now.
    pub from: f64,
    /// The value to give it.
    pub to: f64,
    /// Whether the game's limits cut the change short.
    pub is_limited: bool,
}

impl Advice {
    /// The change from the general model as it was `fitted` to a capture of the game, to the model as
    /// it is `wanted`. It is `None` unless they differ in their main setting, and in no other: that
    /// might move the point from which the delay counts.
    pub fn between(fitted: &Settings, wanted: &Settings, timeline: &Timeline) -> Option<Self> {
        let is_general = fitted.engine().is_general() && wanted.engine().is_general();
        let key = fitted.main().filter(|_| is_general)?.key;
        let change_s = wanted.number(key) - fitted.number(key);
        let mut specs = fitted.engine().settings();
        let differs_otherwise = specs.any(|spec| {
            !["send_rate", key].contains(&spec.key) && fitted.get(spec.key) != wanted.get(spec.key)
        });
        if change_s.abs() < LEAST_CHANGE_S || differs_otherwise {
            return None;
        }
        let direction = if change_s > 0.0 { "more" } else { "less" };
        let what = if key == "tween" { "time for each tween" } else { key };
        let declared = DelayTunable::of(timeline).filter(|_| key == "delay");
        Some(Self {
            key,
            change_ms: (change_s * 1e4).round() / 10.0,
            text: format!("{} {direction} {what}", time(change_s.abs())),
            tunable: declared.and_then(|declared| changed(declared, change_s)),
        })
    }
}

fn changed(DelayTunable { tunable, unit_s }: DelayTunable, change_s: f64) -> Option<TunableChange> {
    let from = tunable.value.as_number()?;
    let exact = ((from + change_s / unit_s) * 1e4).round() / 1e4;
    // Too little delay costs far more than too much.
    let wanted = if tunable.integer { exact.ceil() } else { exact };
    let to = wanted.min(tunable.max.unwrap_or(f64::MAX)).max(tunable.min.unwrap_or(f64::MIN));
    (to != from).then_some(TunableChange { key: tunable.key, from, to, is_limited: to != wanted })
}
