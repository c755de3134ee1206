//! Under even stamps, steps are now one number of ticks long and now the next.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "tick-aliasing",
    title: "Tick aliasing",
    owner: Owner::Sender,
    summary: "Snapshots hold a varying number of simulation ticks under even stamps, so speed pulses.",
    fix: "Stamp each state with its simulation tick, or send at a divisor of the tick rate.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["tick"]),
};

/// The correlation at which the errors repeat in a fixed pattern.
const PERIODICITY: Limit = Limit(0.7, 0.85);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let rough =
        features.rough_samples().filter(|rough| rough.is_mistimed && features.run.has_stamps)?;
    let has_ticks_grid = rough.grid.is_some_and(|grid| grid.or_tick_s.is_some());
    let has_pattern = above(rough.periodicity, PERIODICITY)
        .max(given(rough.two_lengths.is_some() || has_ticks_grid));
    let score = match rough.is_even_by_tick {
        // Even steps under uneven stamps are the stamps' fault.
        _ if rough.is_even_by_count => 0.0,
        Some(true) => ALMOST_CERTAIN,
        // The tick that was recorded may not be that of the physics.
        Some(false) => {
            POSSIBLE * has_pattern + (LIKELY - POSSIBLE) * has_pattern * given(rough.grid.is_none())
        }
        None => LIKELY * has_pattern,
    };
    let pattern = match rough.two_lengths {
        Some(ratio) => {
            format!("Steps are of two lengths, one {} times the other", number(ratio))
        }
        None => "The error repeats in a fixed pattern".into(),
    };
    support!(score, "{pattern}, so samples are up to {} off their stamps.", time(rough.error_s))
}
