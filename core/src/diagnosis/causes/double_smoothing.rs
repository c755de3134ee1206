//! The drawn pose trails the interpolator's output and cuts its corners, as a filter's output does.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "double-smoothing",
    title: "Double smoothing",
    owner: Owner::Game,
    summary: "A second filter smooths the interpolated pose, which adds lag and cuts corners.",
    fix: "Keep one smoother: draw the interpolator's output as it is.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["raw"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    // Without a buffer, the filter is all the interpolation that there is.
    let lag_s = features.habits.smoothing_s.filter(|_| features.habits.has_buffer())?;
    let shows = matches!(features.episode.detail, Detail::Trailing);
    // What is left of a filter's lag and corners looks like bad steps, but so does any other fault under it.
    let strength = if shows {
        LIKELY
    } else {
        PROBABLE * given(features.is_uneven_on_a_usual_link() && features.underrun().is_none())
    };
    support!(
        strength,
        "Each frame closes only part of the way to the interpolated pose, which adds {} of lag.",
        time(lag_s)
    )
}
