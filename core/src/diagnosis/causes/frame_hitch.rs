//! A frame far longer than its neighbours. What follows from it is not the network's doing.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "frame-hitch",
    title: "Frame hitch",
    owner: Owner::Receiver,
    summary: "The game itself stalled for a frame, which is not the network's doing.",
    fix: "Profile the long frames, and advance the render clock by real, unclamped time.",
    evidence: TrackId::FrameTime,
    rule: Rule::new(Mishap, weigh),
};

/// A `dt` below this share of the frame's length has been clamped.
const CLAMPED_SHARE: f64 = 0.9;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let long = features.long_frame()?;
    let dt = features
        .run
        .recorded(long.frame)
        .and_then(|frame| frame.dt)
        .filter(|&dt| dt < CLAMPED_SHARE * long.length_s);
    let clamp =
        dt.map(|dt| format!(" `dt` was clamped to {}, which leaves the clock behind.", time(dt)));
    let support = support!(
        LIKELY,
        "One frame took {}, where {} is usual.{}",
        time(long.length_s),
        time(features.run.frame_s),
        clamp.unwrap_or_default()
    );
    Some(support?.unless(dt.is_some(), "Profile the long frames."))
}
