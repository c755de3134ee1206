//! How far a replay is from what the game recorded. A replay with other settings can be trusted only
//! if the replay with the game's own settings is close.

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::Replay;
use crate::{
    engine::Engine,
    event::Mode,
    playback::{Playback, overlap},
    timeline::{Subject, Timeline},
};

/// Within these, a replay is said to match. Games round their clocks, and draw in single precision.
const CLOCK_TOLERANCE_MS: f64 = 1.0;
const POSITION_TOLERANCE_M: f64 = 0.01;

/// The distance between a replay and the recording, in what both give.
///
#[doc = include_str!("../example.md")]
/// // It has no frames to compare a replay with.
/// assert_eq!(Fidelity::of_recorded_settings(&timeline, 0..usize::MAX), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// Between the render clocks.
    pub clock_ms: Option<Difference>,
    /// Between the positions, in the game's units. The game's `raw` ones are used where recorded.
    pub position: Option<Difference>,
    /// Whether the replay stands for the game: on average within 1 ms and 1 cm.
    pub matches: bool,
}

/// An absolute difference, over frames and entities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Its mean.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
}

#[derive(Clone, Copy, Default)]
struct DifferenceSum {
    count: u64,
    sum: f64,
    max: f64,
}

impl DifferenceSum {
    fn add(&mut self, difference: f64) {
        self.merge(Self { count: 1, sum: difference, max: difference });
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.max = self.max.max(other.max);
    }

    fn difference(self) -> Option<Difference> {
        (self.count > 0).then(|| Difference { mean: self.sum / self.count as f64, max: self.max })
    }
}

#[derive(Default)]
struct Differences {
    clock_ms: DifferenceSum,
    position: DifferenceSum,
}

impl Fidelity {
    /// As [`of`](Self::of), for the engine that the capture names, with the settings that it recorded.
    pub fn of_recorded_settings(timeline: &Timeline, frames: Range<usize>) -> Option<Self> {
        Self::of_engine(timeline, timeline.recorded_engine()?, frames)
    }

    /// As [`of_recorded_settings`](Self::of_recorded_settings), for an engine that may be the user's own.
    /// It is `None` unless the game [ran](Timeline::ran) it.
    pub fn of_engine(
        timeline: &Timeline,
        engine: &'static Engine,
        frames: Range<usize>,
    ) -> Option<Self> {
        if timeline.simulated_fps().is_some() || !timeline.ran(engine) {
            return None;
        }
        Self::of(Replay::new(timeline, &engine.into()).playback(), frames)
    }

    /// Compares a replay with its capture's own frames, among `frames`, after any lead-in. It is
    /// `None` if they have nothing in common.
    pub fn of(replay: &Playback, frames: Range<usize>) -> Option<Self> {
        let timeline = replay.timeline();
        let header = timeline.capture().header();
        let after_lead_in = timeline.frames_in(header.lead_in.unwrap_or(0.0)..f64::INFINITY);
        let frames = overlap(overlap(frames, after_lead_in), 0..timeline.capture().frames().len());
        let subjects: Vec<_> = timeline.subjects().collect();
        let by_subject: Vec<_> =
            subjects.par_iter().map(|&subject| compare(replay, subject, frames.clone())).collect();
        let mut total = Differences::default();
        for differences in by_subject {
            total.clock_ms.merge(differences.clock_ms);
            total.position.merge(differences.position);
        }
        let clock_ms = total.clock_ms.difference();
        let position = total.position.difference();
        if clock_ms.is_none() && position.is_none() {
            return None;
        }
        let position_tolerance = POSITION_TOLERANCE_M * header.units_per_metre.unwrap_or(1.0);
        let matches = clock_ms.is_none_or(|difference| difference.mean <= CLOCK_TOLERANCE_MS)
            && position.is_none_or(|difference| difference.mean <= position_tolerance);
        Some(Self { clock_ms, position, matches })
    }
}

fn compare(replay: &Playback, subject: Subject, frames: Range<usize>) -> Differences {
    let timeline = replay.timeline();
    let entity = timeline.entity(subject);
    let mut differences = Differences::default();
    // No replay can reproduce what the game's own code moves.
    if entity.is_some_and(|entity| entity.is_owned() || entity.samples.is_empty()) {
        return differences;
    }
    let drawn = entity.map(|entity| &entity.drawn).filter(|drawn| !drawn.is_empty());
    // A replay leaves a rider in its parent's space, and knows nothing of made-up stamps.
    let is_in_same_space = !timeline.path(subject).is_some_and(|path| path.is_relative());
    let is_on_same_clock = !timeline.capture().header().stamps_made_up;
    for (frame, moment) in replay.moments(subject, frames) {
        let mut recorded_clock = timeline.capture().frames()[frame].clock;
        if let Some(drawn) = drawn {
            let Some(row) = drawn.row_of(frame) else { continue };
            recorded_clock = drawn.clock(row).or(recorded_clock);
            // `raw` is the interpolator's own output. For a predicted entity, though, it is the pose
            // before easing, and the replay eases too.
            let recorded_pos = match drawn.raw(row) {
                Some(raw) if moment.mode != Some(Mode::Predicted) => raw,
                _ => drawn.pos(row),
            };
            if let Some(pos) = replay.pos(subject, frame).filter(|_| is_in_same_space) {
                differences.position.add(recorded_pos.distance(pos));
            }
        }
        if let Some(recorded_clock) = recorded_clock
            && let Some(clock) = moment.clock().filter(|_| is_on_same_clock)
        {
            differences.clock_ms.add((recorded_clock - clock).abs() * 1e3);
        }
    }
    differences
}
