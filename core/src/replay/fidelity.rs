//! How far a replay is from what the game recorded. A what-if is worth only as much as this.

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::Replay;
use crate::{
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
struct Tally {
    count: u64,
    sum: f64,
    max: f64,
}

impl Tally {
    fn with(self, difference: Option<f64>) -> Self {
        difference.map_or(self, |it| self.and(Self { count: 1, sum: it, max: it }))
    }

    fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            max: self.max.max(other.max),
        }
    }

    fn difference(self) -> Option<Difference> {
        (self.count > 0).then(|| Difference { mean: self.sum / self.count as f64, max: self.max })
    }
}

impl Fidelity {
    /// As [`of`](Self::of), for the engine that the capture names, with the settings that it recorded.
    pub fn of_recorded_settings(timeline: &Timeline, frames: Range<usize>) -> Option<Self> {
        let engine = timeline.recorded_engine().filter(|_| timeline.simulated_fps().is_none())?;
        Self::of(Replay::new(timeline, &engine.into()).playback(), frames)
    }

    /// Compares a replay with its capture's own frames, among `frames`, after any lead-in. It is
    /// `None` if they have nothing in common.
    pub fn of(replay: &Playback, frames: Range<usize>) -> Option<Self> {
        let timeline = replay.timeline();
        let header = timeline.capture().header();
        let warm = timeline.frames_in(header.lead_in.unwrap_or(0.0)..f64::INFINITY);
        let frames = overlap(overlap(frames, warm), 0..timeline.capture().frames().len());
        let subjects: Vec<_> = timeline.subjects().collect();
        let tallies: Vec<_> =
            subjects.par_iter().map(|&subject| compare(replay, subject, frames.clone())).collect();
        let [clock_ms, position] = [0, 1].map(|part| {
            tallies.iter().map(|it| it[part]).fold(Tally::default(), Tally::and).difference()
        });
        let position_tolerance = POSITION_TOLERANCE_M * header.units_per_metre.unwrap_or(1.0);
        let matches = clock_ms.is_none_or(|it| it.mean <= CLOCK_TOLERANCE_MS)
            && position.is_none_or(|it| it.mean <= position_tolerance);
        clock_ms.or(position).map(|_| Self { clock_ms, position, matches })
    }
}

/// The differences in clock and in position.
fn compare(replay: &Playback, subject: Subject, frames: Range<usize>) -> [Tally; 2] {
    let timeline = replay.timeline();
    let entity = timeline.entity(subject);
    // What the game itself predicts, no replay can.
    if entity.is_some_and(|entity| entity.is_owned() || entity.samples.is_empty()) {
        return Default::default();
    }
    let drawn = entity.map(|entity| &entity.drawn).filter(|drawn| !drawn.is_empty());
    replay.moments(subject, frames).fold(
        Default::default(),
        |[clocks, positions], (frame, moment)| {
            let row = drawn.and_then(|drawn| Some((drawn, drawn.row_of(frame)?)));
            if drawn.is_some() && row.is_none() {
                return [clocks, positions];
            }
            let clock = row
                .and_then(|(drawn, row)| drawn.clock(row))
                .or(timeline.capture().frames()[frame].clock);
            // Where the game predicts, `raw` is before easing, which the replay does too.
            let is_predicted = moment.mode == Some(Mode::Predicted);
            let pos = row.map(|(drawn, row)| {
                drawn.raw(row).filter(|_| !is_predicted).unwrap_or(drawn.pos(row))
            });
            [
                clocks
                    .with(clock.zip(moment.clock()).map(|(one, other)| (one - other).abs() * 1e3)),
                positions.with(pos.and_then(|pos| Some(pos.distance(replay.pos(subject, frame)?)))),
            ]
        },
    )
}
