//! The entity goes back or skips, and only where a packet came out of order or twice.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "reordering",
    title: "Reordering",
    owner: Owner::Network,
    summary: "Packets came out of order or twice, and the game played them as they came.",
    fix: "Insert snapshots by stamp, and drop duplicates.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["seq"]),
};

/// Where this share of all frames follows packets out of order, a bad step that does may be chance.
const BY_CHANCE: Limit = Limit(0.55, 0.75);
/// A smaller step backwards is rounding.
const WENT_BACK_S: f64 = 0.001;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps =
        features.steps().filter(|steps| steps.disordered > 0 && steps.long_frame.is_none())?;
    let habits = features.habits;
    let went_back = steps.went_back_s > WENT_BACK_S && steps.ran_on_s < WENT_BACK_S;
    let is_no_chance = given(went_back)
        .max(below(habits.disorder_chance, BY_CHANCE) * given(!steps.has_starved()));
    let only_then = above(habits.after_disorder, NEARLY_ALL).max(
        given(went_back)
            * above(habits.back_after_disorder, NEARLY_ALL)
            * below(habits.disorder_chance, BY_CHANCE),
    );
    support!(
        ALMOST_CERTAIN * only_then * is_no_chance,
        "{} came out of order or twice just before; the path itself goes straight on.",
        count(steps.disordered, "packet")
    )
}
