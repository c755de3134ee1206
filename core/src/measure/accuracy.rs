//! The figures that need every pose: error, pops and switches.

use std::ops::Range;

use rayon::prelude::*;

use super::{Measures, SubjectSpans};
use crate::{
    event::Mode,
    playback::Playback,
    stats::{median, quantile},
    timeline::Subject,
};

/// A pop is off the true step by this share of the median moving step.
const POP_SHARE: f64 = 0.5;

#[derive(Default)]
struct Tally {
    scored_s: f64,
    /// Summed over time.
    error: f64,
    errors: Vec<f32>,
    pops: usize,
    /// None where no mode is known.
    switches: Option<usize>,
}

pub(super) fn measure(playback: &Playback, spans: &[SubjectSpans], measures: &mut Measures) {
    let tallies: Vec<_> =
        spans.par_iter().filter_map(|(subject, spans)| tally(playback, *subject, spans)).collect();
    let scored_s: f64 = tallies.iter().map(|tally| tally.scored_s).sum();
    let error: f64 = tallies.iter().map(|tally| tally.error).sum();
    if !(scored_s > 0.0 && error.is_finite()) {
        return;
    }
    let per_min = |count: usize| count as f64 * 60.0 / scored_s;
    measures.error = Some(error / scored_s);
    measures.pops_per_min = Some(per_min(tallies.iter().map(|tally| tally.pops).sum()));
    measures.switches_per_min =
        tallies.iter().filter_map(|tally| tally.switches).reduce(|a, b| a + b).map(per_min);
    let mut errors: Vec<_> = tallies.into_iter().flat_map(|tally| tally.errors).collect();
    measures.error_p95 = quantile(&mut errors, 0.95);
}

fn tally(playback: &Playback, subject: Subject, spans: &[Range<usize>]) -> Option<Tally> {
    let path = playback.true_path(subject)?;
    let frames = playback.timeline().frames();
    let is_predicted = |frame| playback.mode(subject, frame).map(|mode| mode == Mode::Predicted);
    let mut total = Tally::default();
    let mut true_steps = Vec::<f32>::new();
    let mut step_errors = Vec::<f32>::new();
    for span in spans {
        let mut last_pos = playback.pos(subject, span.start - 1);
        let mut was_predicted = is_predicted(span.start - 1);
        for (frame, moment) in playback.moments(subject, span.clone()) {
            let pos = playback.pos(subject, frame);
            let pos_before = std::mem::replace(&mut last_pos, pos);
            if let Some((was, is)) =
                std::mem::replace(&mut was_predicted, is_predicted(frame)).zip(was_predicted)
            {
                *total.switches.get_or_insert(0) += usize::from(was != is);
            }
            let step_s = (frames[frame].at - frames[frame - 1].at).max(0.0);
            let Some((pos, shown)) = pos.zip(moment.shown()) else { continue };
            let Some((true_before, true_pos)) = path.at(shown - step_s).zip(path.at(shown)) else {
                continue;
            };
            // The clock may pass a teleport a frame sooner or later than real time would.
            if path.teleports_in(shown - 2.0 * step_s..shown + step_s) {
                continue;
            }
            let true_step = true_pos - true_before;
            let error = path.error_of(pos, shown)?;
            total.scored_s += step_s;
            total.error += step_s * error;
            total.errors.push(error as f32);
            true_steps.extend(Some(true_step.length() as f32).filter(|&length| length > 0.0));
            step_errors.extend(pos_before.map(|before| (pos - before).distance(true_step) as f32));
        }
    }
    let limit = median(&mut true_steps).map_or(f64::INFINITY, |step| POP_SHARE * step);
    total.pops = step_errors.into_iter().filter(|&error| f64::from(error) > limit).count();
    Some(total)
}
