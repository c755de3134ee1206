//! The sender leaves a resting entity out, and the game stops short of the last sample or jumps at
//! the first new one.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "idle-gap",
    title: "Idle gap",
    owner: Owner::Sender,
    summary: "Resting entities are left out of snapshots, and the game mishandles the gap.",
    fix: "Send a final state at rest, and insert a held sample one interval before the first new one.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    if let Detail::RestsAmiss(rest) = &features.episode.detail {
        return support!(
            LIKELY,
            "It stood {} from its last sample, for {} in which it was not sent.",
            number(rest.distance),
            time(rest.length_s)
        );
    }
    let steps =
        features.steps().filter(|steps| !steps.is_disturbed() && !steps.has_clock_slipped())?;
    // In a game whose steps are often bad, one falls on any start.
    let stands_out = not(above(features.habits.bad, SOME));
    if let Some(rest_s) = steps.unsent_rest_s {
        return support!(
            FAINT + (LIKELY - FAINT) * stands_out,
            "It was left out of snapshots for {} while it rested, and did not stop or start as it was sent.",
            time(rest_s)
        );
    }
    let had_its_samples = !steps.has_starved() && !steps.is_extrapolated;
    support!(
        POSSIBLE * given(steps.starts_in_a_new_direction && had_its_samples) * stands_out,
        "It jumped as it began to move in a new direction, as if that coordinate had not been sent while it was unchanged."
    )
}
