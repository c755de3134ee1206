use std::ops::Range;

use super::{Run, TimelineError};
use crate::capture::Capture;

/// Four days at 60 frames a second.
pub(super) const MAX_FRAMES: usize = 20_000_000;
/// Frames are made up for this long into a silence; then one long frame leads to the next arrival.
const MAX_SILENCE_S: f64 = 60.0;

/// When a frame was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameTimes {
    /// On the receiver's clock.
    pub at: f64,
    /// The frame time that engines get: as recorded, or else since the frame before. Never negative.
    pub dt: f64,
    /// In session time.
    pub time: f64,
}

/// The recorded frames. If there are none, they are made up and `runs` are told of them.
pub(super) fn of(
    capture: &Capture,
    runs: &mut [Run],
    fps: f64,
) -> Result<Vec<FrameTimes>, TimelineError> {
    let mut frames = Vec::with_capacity(capture.frames().len());
    if !capture.frames().is_empty() {
        for run in runs {
            let recorded = capture.frames().range(run.frames.clone());
            append(&mut frames, run, recorded.map(|frame| (frame.at, frame.dt)));
        }
        return Ok(frames);
    }
    let grids: Vec<_> = runs.iter().map(|run| grid(capture, run, fps)).collect();
    let counts = grids
        .iter()
        .flat_map(|(_, stretches)| stretches)
        .map(|stretch| stretch.end - stretch.start);
    if counts.fold(0, u64::saturating_add) > MAX_FRAMES as u64 {
        return Err(TimelineError::TooLong);
    }
    for (run, (first_at, stretches)) in runs.iter_mut().zip(grids) {
        let start = frames.len();
        let ats = stretches.into_iter().flatten().map(|step| first_at + step as f64 / fps);
        let first_dt = |index| (index == 0).then_some(fps.recip());
        append(&mut frames, run, ats.enumerate().map(|(index, at)| (at, first_dt(index))));
        run.frames = start..frames.len();
    }
    Ok(frames)
}

fn append(frames: &mut Vec<FrameTimes>, run: &Run, new: impl Iterator<Item = (f64, Option<f64>)>) {
    let (mut before_at, mut time) = (None, run.start_time);
    frames.extend(new.map(|(at, dt)| {
        let since_s = at - before_at.replace(at).unwrap_or(at);
        time = time.max(run.time_of(at));
        FrameTimes { at, dt: dt.unwrap_or(since_s).clamp(0.0, 1e12), time }
    }));
}

/// The first arrival, and the steps of `1 / fps` from it that get a frame.
fn grid(capture: &Capture, run: &Run, fps: f64) -> (f64, Vec<Range<u64>>) {
    let mut ats = Vec::from_iter(
        capture.snapshots().range(run.snapshots.clone()).map(|snapshot| snapshot.at),
    );
    ats.sort_by(f64::total_cmp);
    let (Some(&first_at), Some(&last_at)) = (ats.first(), ats.last()) else { return (0.0, vec![]) };
    let step_of = |at: f64| ((at - first_at) * fps + 1e-6) as u64;
    let mut stretches = Vec::<Range<u64>>::new();
    for &at in &ats {
        let end = step_of((at + MAX_SILENCE_S).min(last_at)).saturating_add(1);
        match stretches.last_mut() {
            Some(stretch) if stretch.end >= step_of(at) => stretch.end = end,
            _ => stretches.push(step_of(at)..end),
        }
    }
    (first_at, stretches)
}

/// The first of a run's frames that is not earlier than `at`, or else the run's end.
pub(crate) fn first_from(frames: &[FrameTimes], run: &Run, at: f64) -> usize {
    run.frames.start + frames[run.frames.clone()].partition_point(|frame| frame.at < at)
}
