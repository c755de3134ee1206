//! A rider is off its place on its parent, by the parent's velocity times a constant, or by the
//! parent's whole position.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "parent",
    title: "Parent mismatch",
    owner: Owner::Game,
    summary: "A rider and what it rides on are drawn at different moments or in different spaces.",
    fix: "Interpolate in the parent's space, on the parent's timeline.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let changes_parent = match &features.episode.detail {
        Detail::Flight(flight) => flight.changes_parent,
        _ => features.steps_with_samples().is_some_and(|steps| steps.changes_parent),
    };
    let on_changing = support!(
        ALMOST_CERTAIN * given(changes_parent),
        "It was thrown off its path as it got on or off its parent, as if samples in two spaces were blended."
    );
    on_changing.or_else(|| {
        let ahead_s = features.habits.ahead_of_parent_s?;
        let shows = features.is_uneven_on_a_usual_link()
            || matches!(features.episode.detail, Detail::OffParent | Detail::Trailing);
        let side = if ahead_s > 0.0 { "ahead of" } else { "behind" };
        support!(
            CERTAIN * given(shows),
            "It is drawn {} of travel {side} its place on its parent.",
            time(ahead_s.abs())
        )
    })
}
