//! A teleport is drawn on its way, too soon or more than once; or an ordinary step is taken for one.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "teleport",
    title: "Teleport threshold",
    owner: Owner::Settings,
    summary: "Teleports and ordinary movement are mistaken for each other.",
    fix: "Flag teleports in the snapshot and apply them on the timeline; test speed, not distance.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh),
};

/// A step that was snapped across is this many times as long as any that is drawn.
const TIMES_LONGEST_DRAWN: Limit = Limit(1.02, 1.1);

fn weigh(features: &Features<'_>) -> Option<Support> {
    if let Detail::Flight(flight) = &features.episode.detail {
        let back =
            if flight.is_taken_back { "shown on arrival, taken back, and then " } else { "" };
        return support!(
            LIKELY,
            "A teleport of {} was {back}drawn over {}.",
            number(flight.distance),
            count(flight.frames, "frame")
        );
    }
    let steps = features.steps_with_samples()?;
    if steps.waits_after_teleport {
        return support!(
            ALMOST_CERTAIN,
            "A teleport was shown on arrival. The entity then stood for {}, until its time came.",
            time(steps.stood_s)
        );
    }
    let (length, longest) = steps.snapped?;
    support!(
        ALMOST_CERTAIN * above(length / longest, TIMES_LONGEST_DRAWN),
        "A step of {} was snapped across, at an ordinary speed; steps of up to {} are drawn.",
        number(length),
        number(longest)
    )
}
