//! The shown moment stands, leaps or steps back from frame to frame, with samples at hand.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "stepped-clock",
    title: "Stepped clock",
    owner: Owner::Receiver,
    summary: "The render clock moves in steps although snapshots are at hand.",
    fix: "Take tick and fraction from one clock, and advance it every frame.",
    evidence: TrackId::Rate,
    rule: Rule::new(Habit, weigh).needs(&["clock"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps = features.steps_with_samples()?;
    let habits = features.habits;
    let is_the_clock = match steps.clock_slip_s {
        Some(_) => LIKELY * given(steps.has_clock_slipped()),
        // Without stamps, jitter makes the shown moment leap. Only standing gives the clock away.
        None => {
            POSSIBLE
                * below(habits.pushed, MOST)
                * above(habits.standing, A_FEW).max(given(features.run.has_stamps))
        }
    };
    support!(
        is_the_clock * above(habits.slipping, A_FEW) * below(steps.leap_s(), LONGER_THAN_A_TICK_S),
        "With samples at hand, the shown moment stood or leapt by up to {}, in {} of frames.",
        time(steps.worst_slip_s.abs()),
        percent(habits.slipping.get().unwrap_or(0.0))
    )
}
