//! The camera's velocity jerks from frame to frame while the entity's does not.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "camera",
    title: "Camera judder",
    owner: Owner::Game,
    summary: "Entities move smoothly, but the camera does not.",
    fix: "Update camera and entities on one clock, the camera last.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let Detail::Judder(share) = features.episode.detail else { return None };
    support!(
        LIKELY,
        "It moves evenly through the world, but jerks against the camera in {} of frames.",
        percent(share)
    )
}
