//! Tries more delay against the spells in which a game ran out of samples.

use std::ops::Range;

use super::Fitter;
use crate::{
    engine::{Settings, Unit, fitted::has_buffer},
    measure::is_frozen,
    playback::{Playback, overlap},
    replay::Replay,
    timeline::{Subject, Timeline},
};

/// A fitted model must run dry in this share of the spells in which the game did.
const LEAST_REPRODUCED_SHARE: f64 = 0.5;

/// A span of session time in which a subject ran out of samples, once or again and again.
pub(crate) struct DrySpell {
    pub(crate) subject: Subject,
    pub(crate) times: Range<f64>,
}

/// A replay that stands for what was drawn, before any delay is added.
pub(crate) struct DelayTrials<'a> {
    timeline: &'a Timeline,
    pub(crate) settings: Settings,
    /// Each with the number of times that its subject waits in that replay.
    spells: Vec<(DrySpell, usize)>,
}

/// What some more delay did.
pub(crate) struct DelayTrial {
    /// It may be more than was asked for, where an engine counts in whole intervals.
    pub(crate) more_s: f64,
    /// The share of a spell's waits that are gone, on average.
    pub(crate) hidden_share: f64,
}

impl<'a> DelayTrials<'a> {
    /// With the engine that drew it.
    pub(crate) fn new(timeline: &'a Timeline, settings: Settings, spells: Vec<DrySpell>) -> Self {
        let replay = Replay::new(timeline, &settings);
        let with_waits = |spell| {
            let waits = waits(replay.playback(), &spell, 0.0);
            (spell, waits)
        };
        Self { timeline, settings, spells: spells.into_iter().map(with_waits).collect() }
    }

    /// With the general model, if it can be fitted closely and runs dry where the game did.
    pub(crate) fn fitted(recorded: &'a Playback, spells: Vec<DrySpell>) -> Option<Self> {
        let fit = Fitter::new().general_only().run_on_recorded(recorded).ok()?;
        if !fit.is_close() || !has_buffer(&fit.settings) {
            return None;
        }
        let least_count = LEAST_REPRODUCED_SHARE * spells.len() as f64;
        let mut trials = Self::new(recorded.timeline(), fit.settings, spells);
        trials.spells.retain(|&(_, waits)| waits > 0);
        (trials.spells.len() as f64 >= least_count).then_some(trials)
    }

    /// Replays with at least `more_s` more delay, unless the engine has no delay to set, or fails.
    pub(crate) fn run(&self, more_s: f64) -> Option<DelayTrial> {
        let (later, more_s) = delayed(self.timeline, &self.settings, more_s)?;
        let replay = Replay::new(self.timeline, &later);
        if replay.failure().is_some() {
            return None;
        }
        let hidden = |(spell, before): &(DrySpell, usize)| {
            let after = waits(replay.playback(), spell, more_s);
            (1.0 - after as f64 / (*before).max(1) as f64).max(0.0)
        };
        let hidden_share = self.spells.iter().map(hidden).sum::<f64>() / self.spells.len() as f64;
        Some(DelayTrial { more_s, hidden_share })
    }
}

/// The same settings with at least `more_s` more delay, and how much that is.
pub(crate) fn delayed(
    timeline: &Timeline,
    settings: &Settings,
    more_s: f64,
) -> Option<(Settings, f64)> {
    let main = settings.main()?;
    let (more, unit_s) = match main.unit {
        Unit::Seconds => (more_s, 1.0),
        Unit::Millis => (more_s * 1e3, 1e-3),
        Unit::Intervals => ((more_s * timeline.send_rate()?).ceil(), timeline.send_rate()?.recip()),
        _ => return None,
    };
    let later = settings.clone().with(main.key, settings.number(main.key) + more).ok()?;
    Some((later, more * unit_s))
}

/// How often the subject begins to wait during a spell, in a replay that is `more_s` later.
fn waits(replayed: &Playback, spell: &DrySpell, more_s: f64) -> usize {
    let frames = replayed.timeline().frames_in(spell.times.start..spell.times.end + more_s);
    // An entity that rests has no samples either, but then it is not scored.
    let scored = replayed.scored(spell.subject).flat_map(|span| overlap(span, frames.clone()));
    let waiting =
        Vec::from_iter(scored.filter_map(|frame| is_waiting(replayed, spell.subject, frame)));
    waiting.chunk_by(bool::eq).filter(|alike| alike[0]).count()
}

/// Whether it is out of samples, or stands although it has some. One frame of that is only a step of
/// the clock.
fn is_waiting(replayed: &Playback, subject: Subject, frame: usize) -> Option<bool> {
    let frames = replayed.timeline().frames();
    let shown = |frame| replayed.moment(subject, frame)?.shown();
    let stands = |frame: usize| {
        let before = frame.checked_sub(1)?;
        Some(is_frozen(shown(frame)? - shown(before)?, frames[frame].at - frames[before].at))
    };
    Some(replayed.moment(subject, frame)?.is_starved() || (stands(frame)? && stands(frame - 1)?))
}
