//! The best clock that knows every arrival in advance.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;

use super::hindsight::{Terms, cheapest_lags};
use crate::{
    measure::{FREE_DRIFT, Measures, Scoring, layered},
    playback::{Basis, FrameSeries, FrameSeriesIndex, Moment, Playback},
    timeline::{ArrivalGroup, Timeline},
};

const CURVE_SMOOTHNESSES: [f64; 14] =
    [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 1.0, 2.0, 3.5, 5.0, 10.0, 20.0, 50.0, 1e4];

/// The clock of least cost among all that never pass the newest stamp received.
///
/// It has no poses, and no clock in frames that count for nobody. Entities that come in the same
/// snapshots share it, as they do under every interpolating engine. Measure it with the same
/// `smoothness`.
///
/// ```
/// use snapscope_core::{capture::Capture, event::*, timeline::Timeline, tuning};
///
/// let snapshot = |seq| Snapshot::new(f64::from(seq) / 20.0).sent(f64::from(seq) / 20.0).into();
/// let timeline = Timeline::new(Capture::from_events(Header::new(), (0..200).map(snapshot)))?;
/// // Even on a perfect link, it has to wait for the next snapshot.
/// assert!(tuning::bound(&timeline, 10.0).measures().delay_ms > Some(30.0));
/// # Ok::<(), snapscope_core::timeline::TimelineError>(())
/// ```
pub fn bound(timeline: &Timeline, smoothness: f64) -> Playback {
    let mut spans_of_group = vec![Vec::new(); timeline.arrival_groups().len()];
    for life in timeline.subjects().filter_map(|subject| timeline.life(subject)) {
        if let Some(group) = life.group {
            spans_of_group[group].extend_from_slice(&life.scored);
        }
    }
    let build = |(group, spans): (&ArrivalGroup, Vec<_>)| {
        Arc::new(best_series(timeline, group, &spans, smoothness))
    };
    Playback {
        timeline: timeline.clone(),
        basis: Basis::Replayed,
        series: timeline.arrival_groups().par_iter().zip(spans_of_group).map(build).collect(),
        series_index: FrameSeriesIndex::ByGroup,
        snap_distances: Vec::new(),
    }
}

/// The bound's measures at ever greater smoothness: the edge that no interpolating engine crosses.
///
#[doc = include_str!("../example.md")]
/// let smoothest = bound_curve(&timeline).into_iter().filter_map(|it| it.stutter_ms_per_s).reduce(f64::min);
/// assert!(smoothest < Some(0.1));
/// ```
pub fn bound_curve(timeline: &Timeline) -> Vec<Measures> {
    let points = CURVE_SMOOTHNESSES.par_iter().map(|&smoothness| measures(timeline, smoothness));
    points.filter(|measures| measures.cost.is_some()).collect()
}

pub(super) fn measures(timeline: &Timeline, smoothness: f64) -> Measures {
    bound(timeline, smoothness).measures_by(&Scoring::new().smoothness(smoothness))
}

fn best_series(
    timeline: &Timeline,
    group: &ArrivalGroup,
    spans: &[Range<usize>],
    smoothness: f64,
) -> FrameSeries {
    let (frames, first) = (timeline.frames(), group.frames.start);
    if spans.is_empty() {
        return FrameSeries::default();
    }
    let newest = timeline.newest_stamps(group.lead, first).take(group.frames.len());
    let newest: Vec<_> = newest.map(|sent| sent.unwrap_or(f64::NAN)).collect();
    let mut moments = vec![Moment::BLANK; newest.len()];

    for stretch in layered(spans).chunk_by(|(a, _), (b, _)| a.end == b.start) {
        let before = stretch[0].0.start - 1;
        // Lags are counted from the first, so that clocks of any origin keep their precision.
        let age_s = |frame: usize| frames[frame].at - newest[frame - first];
        let least_lag = |frame| age_s(frame) - age_s(before);
        let weighed =
            stretch.iter().flat_map(|(span, count)| span.clone().map(move |it| (it, count)));
        let terms = weighed.map(|(frame, &count)| {
            let step_s = frames[frame].at - frames[frame - 1].at;
            let (step_s, count) = if step_s < 0.0 { (0.0, 0.0) } else { (step_s, count) };
            Terms {
                least_lag: least_lag(frame),
                free: FREE_DRIFT * step_s,
                delay_price: count * step_s,
                stutter_price: count * smoothness,
            }
        });
        for (frame, lag) in (before..).zip(cheapest_lags(0.0, &terms.collect::<Vec<_>>())) {
            let newest = newest[frame - first];
            let clock = Some(newest - (lag - least_lag(frame)).max(0.0));
            moments[frame - first] = Moment::after(&Moment::BLANK, clock, clock, Some(newest));
        }
    }
    FrameSeries {
        first_frame: first,
        moments: moments.into_iter().collect(),
        ..FrameSeries::default()
    }
}
