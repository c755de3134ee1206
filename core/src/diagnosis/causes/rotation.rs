//! The entity turns far more than its samples do, or against its recorded spin.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "rotation",
    title: "Wrong rotation",
    owner: Owner::Game,
    summary: "Rotations are not drawn the way that they turned.",
    fix: "Blend along the shortest arc with aligned quaternion signs; for fast spin, use angular velocity.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let Detail::WrongTurn { excess_radians } = features.episode.detail else { return None };
    let Some(degrees) = excess_radians.map(f64::to_degrees) else {
        return support!(
            LIKELY,
            "It spins over 180° between samples, and is drawn along the shortest arc."
        );
    };
    support!(LIKELY, "It turned {degrees:.0}° more than the shortest arc between its samples.")
}
