//! A position is repeated in mid-movement. A real stop lasts, and no step makes up for it.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "stale-state",
    title: "Stale state",
    owner: Owner::Sender,
    summary: "The sender repeated old states under new stamps.",
    fix: "Forward the stamp of whoever sampled the state, and send no faster than you simulate.",
    evidence: TrackId::Speed,
    rule: Rule::new(Either, weigh).needs(&["origin"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let rough = features.rough_samples()?;
    let is_relayed = rough.is_mistimed && rough.is_even_by_origin == Some(true);
    let by_origin = support!(
        CERTAIN * given(is_relayed),
        "Samples are up to {} older or newer than their stamps say; by `origin` they are even.",
        time(rough.error_s)
    );
    // Rounding repeats a slow entity's position too.
    let is_rounded =
        rough.grid.is_some_and(|grid| grid.or_tick_s.is_none()) && !rough.repeats_ticks;
    let strength = if is_rounded { POSSIBLE } else { CERTAIN };
    by_origin.or(support!(
        strength * given(rough.repeated_share > 0.0),
        "{} of its samples repeat the one before, in mid-movement.",
        percent(rough.repeated_share)
    ))
}
