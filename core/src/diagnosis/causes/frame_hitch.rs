//! A frame far longer than its neighbours. What follows from it is not the network's doing.

use crate::{
    diagnosis::{Cause, Owner, docket::Docket, evidence::Actor, words::time},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "frame-hitch",
    title: "Frame hitch",
    owner: Owner::Receiver,
    summary: "The game itself stalled for a frame; the network is not to blame.",
    fix: "Profile the long frames, and advance the render clock by real, unclamped time.",
    evidence: TrackId::FrameTime,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    docket.blame(|glitch| {
        let long_s = glitch.long_frame_s?;
        let dt = actor.scene.recorded(actor.shots[glitch.shots.start].frame).and_then(|it| it.dt);
        let clamp = dt.filter(|&dt| dt < 0.9 * long_s).map_or(String::new(), |dt| {
            format!(" `dt` was clamped to {}, which leaves the clock behind.", time(dt))
        });
        let usual = time(actor.scene.frame_s);
        Some(format!("One frame took {}, where {usual} is usual.{clamp}", time(long_s)))
    });
}
