//! The entity stands, although its samples keep coming and move on.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "samples-ignored",
    title: "Samples ignored",
    owner: Owner::Game,
    summary: "Samples arrived, and the entity did not follow them.",
    fix: "Find what discards them: a stale sequence number or owner after a change of authority, or a disabled interpolator.",
    evidence: TrackId::Speed,
    rule: Rule::new(Either, weigh).needs(&["clock"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    if features.wait().is_some_and(|wait| wait.is_discarded) {
        return support!(CERTAIN, "The next snapshot had arrived, but the game discarded it.");
    }
    let steps = features.steps().filter(|steps| steps.is_stuck() && steps.long_frame.is_none())?;
    support!(
        CERTAIN * below(steps.clock_stood_s / steps.stood_s, MOST),
        "It stood for {}, while {} of it came and moved on.",
        time(steps.stood_s),
        count(steps.samples_while_standing, "sample")
    )
}
