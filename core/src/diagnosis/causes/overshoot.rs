//! The entity is extrapolated as a matter of course, leaves the path, and is pulled back. Running on
//! through a stall belongs to whatever made the stall.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "overshoot",
    title: "Extrapolation overshoot",
    owner: Owner::Settings,
    summary: "Extrapolation ran on past the true path and was pulled back.",
    fix: "Cap the extrapolation, and let its error decay.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let habits = features.habits;
    let always_runs_ahead = above(habits.ahead, MOST) * not(below(habits.running_on, NEARLY_ALL));
    let steps =
        features.steps().filter(|steps| !steps.is_disturbed() && steps.unsent_rest_s.is_none());
    let keeps_running = |stood_s: f64| habits.running_on.get().unwrap_or(given(stood_s == 0.0));
    let ran_on = steps.map_or(0.0, |steps| {
        let is_from_trajectory =
            steps.is_extrapolated && (!steps.has_starved() || steps.stood_s == 0.0);
        let is_past_newest = given(steps.ran_on_s > INSTANT_S);
        given(is_from_trajectory)
            .max(is_past_newest * above(keeps_running(steps.stood_s), NEARLY_ALL))
    });
    let score = given(features.is_uneven_on_a_usual_link())
        * (ALMOST_CERTAIN * always_runs_ahead).max(VERY_LIKELY * ran_on);
    let support = match steps.filter(|steps| steps.ran_on_s > OFF_PATH_S) {
        Some(steps) => support!(
            score,
            "It ran on for {} past its newest sample, and was then corrected by {} of movement. Jitter reaches {}.",
            time(steps.ran_on_s),
            time(steps.worst_error_s),
            time(features.stream.high_jitter_s)
        ),
        None => support!(
            score,
            "It is drawn by extrapolation, and is jerked when a new sample corrects that."
        ),
    };
    let needs_a_cap = habits.capped.get().is_some_and(|share| share < MOST.0);
    Some(support?.unless(
        needs_a_cap,
        "Blend each correction in over several frames, or draw later so that less is extrapolated.",
    ))
}
