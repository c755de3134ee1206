//! Packets wait for a frame, and the game starves in that wait or steers its clock by it.

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Culprit},
        words::{number, percent, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "frame-polling",
    title: "Frame polling",
    owner: Owner::Receiver,
    summary: "Packets wait for the next frame to be read, which the game takes for jitter.",
    fix: "Read and stamp packets at the socket before drawing, and allow one frame in the delay.",
    evidence: TrackId::Jitter,
    detect,
};

/// Below this frame rate the frames themselves are the fault.
const SLIDE_SHOW_S: f64 = 0.2;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (scene, frame) = (actor.scene, time(actor.scene.frame_s));
    let per_poll = scene.frame_s / actor.trail.interval_s;
    if per_poll > 2.5 && scene.frame_s > 0.08 {
        let text = format!(
            "At {frame} a frame, every poll brings {} snapshots at once.",
            number(per_poll)
        );
        docket.blame_all(&text.clone().into());
        if scene.frame_s > SLIDE_SHOW_S {
            docket.report(
                0..actor.shots.len(),
                Symptom::LongFrame,
                scene.frame_s,
                actor.moving_s(),
                text,
            );
        }
    }

    docket.blame_droughts(Culprit::Routine, |drought| {
        let next = &drought.stream.packets[drought.next];
        let starved_at = actor.shots[drought.shot].at;
        let is_hidden = scene.is_polled && drought.stream.high_jitter_s < scene.frame_s + 0.003;
        let would_do = drought.lag_s.is_some_and(|lag_s| lag_s > drought.gap_s);
        if next.at <= starved_at {
            Some(format!(
                "The next snapshot had been at the socket for {}, unread.",
                time(starved_at - next.at)
            ))
        } else {
            (is_hidden && would_do).then(|| {
                format!(
                    "Packets are read once in {frame}, and the next one was {} late by that.",
                    time(drought.late_s)
                )
            })
        }
    });

    if docket.unforced().next().is_some() {
        let (at_socket, at_poll) =
            (actor.echo(|packet_at, _| packet_at), actor.echo(|_, frame_at| frame_at));
        let is_calm = actor.stream.high_jitter_s < scene.frame_s + 0.003;
        if at_poll > 0.66 && is_calm && (scene.is_polled || at_poll > at_socket) {
            let text = format!(
                "The shown moment follows the time at which each packet is polled ({} correlation), which is up to {frame} late.",
                percent(at_poll)
            );
            docket.blame_all(&text.into());
        }
    }
}
