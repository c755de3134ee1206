//! Notices times that were recorded in other units, or on another clock. Whatever is worked out from
//! them is nonsense, so the measures withhold their figures and the diagnosis says what to mend.

use std::ops::Range;

use super::{Run, Timeline};
use crate::stats::median_of;

/// A time that runs this many times as fast as another is in other units.
pub(crate) const OTHER_UNITS_RATE: f64 = 8.0;
/// Stamps that run at less than this share of `at` are in seconds, where `at` is not.
const OTHER_UNITS_SHARE: f64 = 0.01;
/// No frame is this many seconds long, but many are this many milliseconds.
const LONGEST_FRAME_S: f64 = 2.0;
/// The same for a game's send interval, and for that of a probe such as ping.
const LONGEST_SEND_INTERVAL_S: f64 = 8.0;
const LONGEST_PROBE_INTERVAL_S: f64 = 15.0;
/// A render clock that is not this far behind the stamps is on another timeline.
pub(crate) const CLOCK_DELAY_S: Range<f64> = -1.0..10.0;
/// So many events from the start of a run tell its units.
const UNIT_EVENTS: usize = 4000;
/// A clock that is merely fast or slow begins in the right place, so only this many frames tell its timeline.
const CLOCK_FRAMES: usize = 60;

/// A time that is not in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum OtherUnits {
    /// `at` moves on by this much from one event to the next.
    At { step: f64 },
    /// Another field runs this many times as fast as `at`.
    Field { name: &'static str, pace: f64 },
}

impl OtherUnits {
    /// Whether figures rest on it. None does on `dt`.
    pub(crate) fn is_fatal(self) -> bool {
        !matches!(self, Self::Field { name: "dt", .. })
    }
}

impl Timeline {
    /// The run with the most snapshots.
    pub(crate) fn longest_run(&self) -> &Run {
        let longest = self.runs().iter().max_by_key(|run| run.snapshots.len());
        longest.expect("there is at least one run")
    }

    /// The first field that is not in seconds, going by the longest run.
    pub(crate) fn other_units(&self) -> Option<OtherUnits> {
        let run = self.longest_run();
        let capture = self.capture();
        let snapshots = || capture.snapshots().range(run.snapshots.clone()).take(UNIT_EVENTS);
        let frames = || capture.frames().range(run.frames.clone()).take(UNIT_EVENTS);
        let frame_step = usual_step(frames().map(|frame| frame.at));
        let snapshot_step = usual_step(snapshots().map(|snapshot| snapshot.at));
        let sent_pace = pace(snapshots().map(|snapshot| (snapshot.at, snapshot.sent)));
        let is_slow = match frame_step {
            Some(step) => step > LONGEST_FRAME_S || snapshot_step > Some(LONGEST_SEND_INTERVAL_S),
            None => snapshot_step > Some(LONGEST_PROBE_INTERVAL_S),
        };
        if is_slow || sent_pace.is_some_and(|pace| pace.abs() < OTHER_UNITS_SHARE) {
            let step = frame_step.into_iter().chain(snapshot_step).fold(0.0, f64::max);
            return Some(OtherUnits::At { step });
        }
        let paces = [
            ("sent", sent_pace),
            ("clock", pace(frames().map(|frame| (frame.at, frame.clock)))),
            ("dt", median_of(frames().filter_map(|frame| Some(frame.dt? / frame_step?)))),
        ];
        let (name, pace) = paces.into_iter().find(|&(_, pace)| pace > Some(OTHER_UNITS_RATE))?;
        Some(OtherUnits::Field { name, pace: pace? })
    }

    /// How far a run's render clock is behind the stamps, if that puts it on another timeline.
    pub(crate) fn stray_clock_s(&self, run: &Run) -> Option<f64> {
        let frames = self.capture().frames().range(run.frames.clone()).filter(|_| run.has_stamps);
        let delays_s = frames.filter_map(|frame| Some(run.floor.delay_s(frame.at, frame.clock?)));
        median_of(delays_s.take(CLOCK_FRAMES)).filter(|delay_s| !CLOCK_DELAY_S.contains(delay_s))
    }
}

fn usual_step(ats: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    median_of(ats.clone().zip(ats.skip(1)).map(|(at, next_at)| next_at - at))
}

/// How fast a value runs against the `at` that it comes with.
fn pace(values: impl Iterator<Item = (f64, Option<f64>)>) -> Option<f64> {
    let known: Vec<_> = values.filter_map(|(at, value)| Some((at, value?))).collect();
    let apart = known.iter().zip(&known[known.len() / 4..]);
    let paces = apart.map(|((at, value), (later_at, later))| (later - value) / (later_at - at));
    median_of(paces.filter(|pace| pace.is_normal()))
}
