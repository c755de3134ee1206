//! Each arrival pushes out a sample that was still needed, so the entity skips to the oldest left.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "buffer-cap",
    title: "Buffer cap",
    owner: Owner::Settings,
    summary: "The buffer is too small for the delay, so snapshots are thrown away unplayed.",
    fix: "Size the buffer in time: the delay plus the longest burst.",
    evidence: TrackId::Buffer,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps = features.steps().filter(|steps| !steps.is_disturbed())?;
    let habits = features.habits;
    // A clock that steps in time with the packets lands on samples too. A full buffer leaves it alone.
    let kept = habits.samples_kept as f64;
    let by_landing = support!(
        ALMOST_CERTAIN
            * above(habits.lands_on_sample, MOST)
            * given(steps.clock_stood_s == 0.0 && !steps.has_starved()),
        "{} of its jumps come with a packet, and land on the oldest of the last {kept:.0} samples: {} of history.",
        percent(habits.lands_on_sample.get().unwrap_or(0.0)),
        time((kept - 1.0) * habits.interval_s)
    );
    by_landing.or_else(|| {
        let (unplayed, buffered) = steps.overflow?;
        support!(
            VERY_LIKELY,
            "The buffer was full at {buffered}, with {unplayed} samples yet to play."
        )
    })
}
