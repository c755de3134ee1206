//! The render clock jumps once in a while and goes on from there, or leaps by more than any tick.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "clock-step",
    title: "Clock step",
    owner: Owner::Receiver,
    summary: "The render clock jumps when it is corrected.",
    fix: "Slew the clock towards its target, never let it go back, and ignore time from packets that were overtaken.",
    evidence: TrackId::Rate,
    rule: Rule::new(Either, weigh).needs(&["clock"]),
};

/// The share of the jump that lasts. A clock that only stumbles is back where it was at once.
const LASTING_SHARE: Limit = Limit(0.4, 0.7);
/// A smaller jump is a trim that nobody sees.
const JUMP_S: Limit = Limit(0.003, 0.006);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps = features.steps_with_samples()?;
    let (jump_s, strength) = match steps.clock_slip_s {
        Some(slip_s) => (slip_s, VERY_LIKELY),
        None => (steps.worst_slip_s, PLAUSIBLE * given(steps.off_path_s < OFF_PATH_S)),
    };
    // A clock that is upset by a missing sample is that sample's doing.
    let strength = if features.wait().is_some() { FAINT.min(strength) } else { strength };
    let lasts = above(steps.net_slip_s / jump_s, LASTING_SHARE);
    let is_rare = not(above(features.habits.slipping, SOME));
    // A clock that is set by each late packet is set back by the next, however often they come.
    let was_set =
        (lasts * is_rare).max(ALMOST_CERTAIN * above(steps.leap_s(), LONGER_THAN_A_TICK_S));
    let way = if jump_s > 0.0 { "forwards" } else { "back" };
    support!(
        strength * above(jump_s.abs(), JUMP_S) * was_set,
        "The render clock was set {way} by {} in one frame.",
        time(jump_s.abs())
    )
}
