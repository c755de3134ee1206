//! Another frame rate.

use super::{MAX_FPS, WhatIfError, time_of};
use crate::{
    capture::Capture,
    event::{Event, Frame},
    stats::median,
};

/// A day at 60 frames a second.
const MAX_FRAMES: f64 = 5e6;

/// The usual rate of the recorded frames, to the nearest whole number.
pub(super) fn rate(capture: &Capture) -> Option<f64> {
    let ats = capture.frames().iter().map(|frame| frame.at);
    let mut steps_s: Vec<_> = ats.clone().zip(ats.skip(1)).map(|(from, to)| to - from).collect();
    let fps = median(&mut steps_s)?.recip().round();
    (1.0..=MAX_FPS).contains(&fps).then_some(fps)
}

/// Gives each run even frames in place of its own.
pub(super) fn replace(runs: &mut [Vec<Event>], fps: f64) -> Result<(), WhatIfError> {
    let mut frames_left = MAX_FRAMES;
    for events in runs {
        let times = || events.iter().filter_map(time_of);
        let Some(first_at) = times().reduce(f64::min) else { continue };
        let last_at = times().fold(first_at, f64::max);
        let count = ((last_at - first_at) * fps).floor() + 1.0;
        frames_left -= count;
        if frames_left < 0.0 {
            return Err(WhatIfError::TooLarge);
        }
        let mut ats = (0..count as u32).map(|step| first_at + f64::from(step) / fps).peekable();
        for event in std::mem::take(events) {
            let now = time_of(&event).unwrap_or(f64::NEG_INFINITY);
            let due = std::iter::from_fn(|| ats.next_if(|&at| at < now));
            events.extend(due.map(|at| Event::from(Frame::new(at))));
            if !matches!(event, Event::Frame(_)) {
                events.push(event);
            }
        }
        events.extend(ats.map(|at| Event::from(Frame::new(at))));
    }
    Ok(())
}
