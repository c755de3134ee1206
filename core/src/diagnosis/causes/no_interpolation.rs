//! Each frame moves the entity a fixed share of the way to its newest sample, or all of it.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "no-interpolation",
    title: "No interpolation",
    owner: Owner::Game,
    summary: "The game moves entities to, or towards, the newest snapshot as it arrives.",
    fix: "Buffer snapshots by stamp, and draw between two of them.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["clock"]),
};

/// The correlation at which each ripple of its velocity follows the way left to the newest sample.
const EASING: Limit = Limit(0.85, 0.95);
/// An interpolator that has ever glided for this share of its frames has only come to starve.
const GLIDING_SHARE: Limit = Limit(0.003, 0.01);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let habits = features.habits;
    let is_timed_by_arrival = features.rough_samples().is_some() && !features.run.has_stamps;
    let shows = features.is_uneven_on_a_usual_link()
        || is_timed_by_arrival
        || matches!(features.episode.detail, Detail::Tremor | Detail::Trailing);
    // An interpolator that always starves looks the same, unless it says what it meant to do.
    let means_to_interpolate = habits.has_clock
        || habits
            .declared_delay_s
            .is_some_and(|delay_s| delay_s < habits.interval_s + features.stream.usual_jitter_s);
    let snaps = above(habits.on_newest, NEARLY_ALL)
        * not(above(habits.gliding, GLIDING_SHARE))
        * given(!means_to_interpolate);
    let by_snapping = support!(
        PROBABLE * given(shows && !matches!(features.episode.detail, Detail::Tremor)) * snaps,
        "It stands on its newest sample in {} of frames.",
        percent(habits.on_newest.get().unwrap_or(0.0))
    );
    let (eases, closing_s) = match habits.easing() {
        Some((correlation, closing_s)) => (above(correlation, EASING), closing_s),
        None => (0.0, habits.smoothing_s.unwrap_or(0.0)),
    };
    by_snapping.or(support!(
        CERTAIN
            * given(shows)
            * eases.max(LIKELY * given(habits.filters_newest()))
            * below(habits.ahead, MOST),
        "Each frame takes it part of the way to the newest sample, which it would reach in {}.",
        time(closing_s)
    ))
}
