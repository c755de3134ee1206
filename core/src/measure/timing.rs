//! The figures that need only the clock. Subjects that share a frame series are measured once, and
//! weighed.

use std::{collections::BTreeMap, ops::Range};

use rayon::prelude::*;

use super::{Measures, stutter_s};
use crate::{
    playback::{Basis, FrameSeries, Playback},
    stats::median,
    timeline::{Subject, Timeline},
};

/// A frame is frozen below this share of real time.
const FROZEN_SPEED: f64 = 0.5;
/// A shorter freeze is hard to see.
const MIN_FREEZE_S: f64 = 0.025;
const LONG_FRAME_TIMES: f64 = 2.0;
const LONG_FRAME_EXTRA_S: f64 = 0.02;
/// The usual frame time is the median of about this many frames.
const USUAL_FRAME_SAMPLES: usize = 1024;

/// Sums over time, and what cannot be summed.
#[derive(Default)]
struct Tally {
    scored_s: f64,
    delay: f64,
    stutter_s: f64,
    margin: f64,
    starved_s: f64,
    least_margin_s: Option<f64>,
    /// Each with the time that it lost.
    freezes: Vec<(Range<usize>, f64)>,
}

pub(super) fn measure(
    playback: &Playback,
    spans: &[(Subject, Vec<Range<usize>>)],
    measures: &mut Measures,
) {
    let mut spans_of_series = BTreeMap::<usize, Vec<Range<usize>>>::new();
    for (subject, spans) in spans {
        if let Some(index) = playback.series_index_of(*subject) {
            spans_of_series.entry(index).or_default().extend_from_slice(spans);
        }
    }
    let tallies: Vec<_> = (spans_of_series.par_iter())
        .map(|(&index, spans)| tally(playback.timeline(), &playback.series[index], spans))
        .collect();
    let sum = |part: fn(&Tally) -> f64| tallies.iter().map(part).sum::<f64>();
    let scored_s = sum(|tally| tally.scored_s);
    if !(scored_s > 0.0 && (sum(|it| it.delay) + sum(|it| it.stutter_s)).is_finite()) {
        return;
    }
    let mean_ms = |part| sum(part) / scored_s * 1e3;
    let (delay_ms, stutter) = (mean_ms(|tally| tally.delay), mean_ms(|tally| tally.stutter_s));
    let freezes = merged(tallies.iter().flat_map(|tally| tally.freezes.iter().cloned()).collect());
    let least_margin_s = tallies.iter().filter_map(|tally| tally.least_margin_s).reduce(f64::min);
    *measures = Measures {
        delay_ms: Some(delay_ms),
        stutter_ms_per_s: Some(stutter),
        cost: Some(delay_ms + measures.smoothness * stutter),
        margin_ms: Some(mean_ms(|tally| tally.margin)).filter(|it| it.is_finite()),
        least_margin_ms: least_margin_s.map(|margin_s| margin_s * 1e3),
        starved_percent: Some(100.0 * sum(|tally| tally.starved_s) / scored_s),
        freezes: Some(freezes.len() as u64),
        longest_freeze_ms: Some(freezes.iter().map(|it| it.1 * 1e3).fold(0.0, f64::max)),
        long_frames: (playback.basis() != Basis::Replayed)
            .then(|| long_frames(playback.timeline(), spans_of_series.into_values().flatten())),
        scored_s,
        ..measures.clone()
    };
}

fn tally(timeline: &Timeline, series: &FrameSeries, spans: &[Range<usize>]) -> Tally {
    let mut total = Tally::default();
    for (frames, subjects) in layered(spans) {
        let floor = timeline.run_of_frame(frames.start).floor;
        let with_before = frames.start - 1..frames.end;
        let mut steps =
            timeline.frames()[with_before.clone()].iter().zip(series.moments(with_before));
        let Some(mut before) = steps.next() else { continue };
        let mut least_margin_s = f32::INFINITY;
        for (frame, now) in frames.zip(steps) {
            let ((times_before, moment_before), (times, moment)) = (before, now);
            before = now;
            let (step_s, shown_step_s) =
                (times.at - times_before.at, moment.shown - moment_before.shown);
            if step_s < 0.0 || shown_step_s.is_nan() {
                continue;
            }
            let weight_s = step_s * subjects;
            total.scored_s += weight_s;
            total.delay += weight_s * (times.at - floor.at(times.at) - moment.shown);
            let is_off_clock = moment.is_off_clock || moment_before.is_off_clock;
            let shown_step_s = if is_off_clock { step_s } else { shown_step_s };
            total.stutter_s += subjects * stutter_s(shown_step_s, step_s);
            total.margin += weight_s * f64::from(moment.margin_s);
            total.starved_s += if moment.is_starved() && !is_off_clock { weight_s } else { 0.0 };
            least_margin_s = least_margin_s.min(moment.margin_s);
            if shown_step_s < FROZEN_SPEED * step_s {
                total.freeze(frame, step_s - shown_step_s.max(0.0));
            }
        }
        let least =
            [total.least_margin_s, Some(least_margin_s.into()).filter(|it: &f64| it.is_finite())];
        total.least_margin_s = least.into_iter().flatten().reduce(f64::min);
    }
    total.freezes.retain(|&(_, lost_s)| lost_s >= MIN_FREEZE_S);
    total
}

impl Tally {
    fn freeze(&mut self, frame: usize, lost_s: f64) {
        match self.freezes.last_mut() {
            Some((frames, total_s)) if frames.end == frame => {
                (frames.end, *total_s) = (frame + 1, *total_s + lost_s);
            }
            _ => self.freezes.push((frame..frame + 1, lost_s)),
        }
    }
}

/// Cuts overlapping spans into pieces, in order, each with the number of spans that cover it.
pub(crate) fn layered(spans: &[Range<usize>]) -> Vec<(Range<usize>, f64)> {
    let mut edges: Vec<_> =
        spans.iter().flat_map(|span| [(span.start, 1), (span.end, -1)]).collect();
    edges.sort_unstable();
    let mut depth = 0;
    let piece = |pair: &[(usize, i32)]| {
        depth += pair[0].1;
        (depth > 0 && pair[0].0 < pair[1].0).then(|| (pair[0].0..pair[1].0, depth.into()))
    };
    edges.windows(2).filter_map(piece).collect()
}

/// Freezes that overlap become one, as long as the longest.
fn merged(mut freezes: Vec<(Range<usize>, f64)>) -> Vec<(Range<usize>, f64)> {
    freezes.sort_by_key(|(frames, _)| frames.start);
    freezes.dedup_by(|(frames, lost_s), kept| {
        let overlaps = frames.start < kept.0.end;
        if overlaps {
            *kept = (kept.0.start..kept.0.end.max(frames.end), kept.1.max(*lost_s));
        }
        overlaps
    });
    freezes
}

fn long_frames(timeline: &Timeline, spans: impl Iterator<Item = Range<usize>>) -> u64 {
    let frames = timeline.frames();
    let steps_s =
        |stride| (1..frames.len()).step_by(stride).map(|it| frames[it].at - frames[it - 1].at);
    let mut sample: Vec<_> = steps_s((frames.len() / USUAL_FRAME_SAMPLES) | 1).collect();
    let usual_s = median(&mut sample).unwrap_or(0.0);
    let limit_s = (usual_s * LONG_FRAME_TIMES).max(usual_s + LONG_FRAME_EXTRA_S);
    let scored = layered(&spans.collect::<Vec<_>>()).into_iter().flat_map(|(frames, _)| frames);
    scored.filter(|&frame| frames[frame].at - frames[frame - 1].at > limit_s).count() as u64
}
