//! The render clock is ahead of even the fastest packets, or keeps time with another stream.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Culprit},
        words::time,
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "wrong-timeline",
    title: "Wrong timeline",
    owner: Owner::Receiver,
    summary: "The render clock follows another timeline than the snapshots that it plays.",
    fix: "Drive the render clock from the stream that it plays.",
    evidence: TrackId::Margin,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let needed_s = actor.needed_lag_s();

    if docket.open().next().is_none() || actor.usual_lag_s.is_some_and(|lag_s| lag_s > needed_s) {
        return;
    }
    let later_s = actor.stream.usual_floor_s - actor.scene.earliest_floor_s;
    docket.blame_droughts(Culprit::Routine, |drought| {
        let frame = actor.shots[drought.shot].frame;
        let declared_s = actor.scene.declared_delay_s(frame);
        let lag_s = drought.lag_s.or(actor.usual_lag_s);
        if later_s > 0.01 && lag_s.is_none_or(|lag_s| lag_s + later_s > needed_s) {
            return Some(format!(
                "Its stream arrives {} later than another, which the render clock keeps time with.",
                time(later_s)
            ));
        }
        let lag_s = lag_s?;
        let is_ahead = match declared_s {
            Some(delay_s) if delay_s < needed_s => false,
            Some(delay_s) => {
                lag_s < -0.002 || delay_s - lag_s > 0.05 && delay_s > 1.9 * actor.trail.interval_s
            }
            None => lag_s < -0.002 - actor.stream.high_jitter_s - polled_s(actor),
        };
        is_ahead.then(|| match declared_s {
            Some(delay_s) => format!(
                "The render clock is {} further ahead than its delay of {} would put it.",
                time(delay_s - lag_s),
                time(delay_s)
            ),
            None => {
                format!("The render clock is {} ahead of even the fastest packets.", time(-lag_s))
            }
        })
    });
}

fn polled_s(actor: &Actor<'_>) -> f64 {
    if actor.scene.is_polled { actor.scene.frame_s } else { 0.0 }
}
