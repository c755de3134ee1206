//! Whatever no cause has taken, with the candidates and the field that would decide.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::Actor,
        words::time,
    },
    tracks::TrackId,
};

pub(in crate::diagnosis) static CAUSE: Cause = Cause {
    name: "unknown",
    title: "Unknown",
    owner: Owner::Unknown,
    summary: "The capture does not hold enough to name the cause.",
    fix: "Record the field that would decide, and capture again.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    use super::{
        clock_skew, late_packet, loss, oscillation, parent, stepped_clock, two_writers, uneven_send,
    };
    docket.blame(|glitch| {
        let shot = &actor.shots[glitch.shots.start];
        let at_hand = || "Samples were at hand and frames were steady.".to_owned();
        let is_off_trail = glitch.jolts(actor).any(|(_, shot)| shot.miss_s > 0.002);
        Some(match &glitch.drought {
            Some(drought) => {
                let text = format!("Nothing came for {}.", time(drought.silence_s));
                Note::doubtful(
                    text,
                    &[&loss::CAUSE, &late_packet::CAUSE, &uneven_send::CAUSE],
                    "sent",
                )
            }
            None if is_off_trail => {
                let field = if actor.raw(shot.frame).is_some() { "parent" } else { "raw" };
                Note::doubtful(at_hand(), &[&two_writers::CAUSE, &parent::CAUSE], field)
            }
            None if shot.clock.is_none() => Note::doubtful(
                at_hand(),
                &[&stepped_clock::CAUSE, &oscillation::CAUSE, &two_writers::CAUSE],
                "clock",
            ),
            None => Note::doubtful(at_hand(), &[&clock_skew::CAUSE, &oscillation::CAUSE], "delay"),
        })
    });
}
