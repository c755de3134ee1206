//! No frames, or about one a second, for over a second; or the game said that it lost focus.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::Actor,
        words::time,
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "suspended",
    title: "Suspended",
    owner: Owner::Receiver,
    summary: "The game stopped drawing, as in a background tab, while snapshots piled up.",
    fix: "On return, drop the backlog and reset the clock and its filters.",
    evidence: TrackId::FrameTime,
    detect,
};

/// A frame this long is no hitch. Throttled tabs draw once a second.
const PAUSE_S: f64 = 0.95;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    docket.blame(|glitch| {
        let (ats, unfocused) = (glitch.ats(actor), &actor.scene.unfocused);
        let next = unfocused.get(unfocused.partition_point(|span| span.end < ats.start));
        let is_unfocused = next.is_some_and(|span| span.start <= ats.end);
        let Some(long_s) = glitch.long_frame_s else {
            let text = "The game was in the background.".to_owned();
            return (is_unfocused && !glitch.is_stall()).then_some(text.into());
        };
        let (before, shot) = actor.steps(glitch.shots.clone()).next()?;
        let text = format!(
            "No frame was drawn for {}, while {} snapshots came.",
            time(long_s),
            shot.newest - before.newest
        );
        if is_unfocused {
            return Some(Note::from(text + " The game had lost focus."));
        }
        (long_s >= PAUSE_S).then(|| Note::doubtful(text, &[&super::frame_hitch::CAUSE], "Focus"))
    });
}
