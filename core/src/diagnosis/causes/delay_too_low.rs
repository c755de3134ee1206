//! Ordinary packets come too late for the render clock.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Culprit},
        words::{percent, time},
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "delay-too-low",
    title: "Delay too low",
    owner: Owner::Settings,
    summary: "The delay does not cover the send interval and ordinary jitter.",
    fix: "Set the delay to the send interval × (1 + losses to survive) + jitter + one frame.",
    evidence: TrackId::Margin,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let moving = actor.judged().filter(|shot| shot.error_s > 0.0 || !shot.is_held);
    let starved = percent(share(moving.map(|shot| shot.starved_on.is_some())));
    let (interval, jitter) = (time(actor.trail.interval_s), time(actor.stream.high_jitter_s));
    let knows_send_rate =
        actor.scene.timeline.capture().header().send_rate.is_some() || actor.scene.is_replayed();
    docket.blame_droughts(Culprit::Routine, |drought| {
        let declared_s = actor.scene.declared_delay_s(actor.shots[drought.shot].frame);
        let text = |delay: String| {
            format!("{delay} does not cover {interval} between samples and {jitter} of jitter; {starved} of frames starve.")
        };
        Some(match drought.lag_s.or(declared_s) {
            Some(lag_s) => {
                let text = text(format!("A delay of {}", time(lag_s.max(0.0))));
                let may_send_slowly = lag_s < drought.gap_s && !knows_send_rate;
                if may_send_slowly { Note::doubtful(text, &[&super::uneven_send::CAUSE], "send_rate") } else { text.into() }
            }
            None => Note::doubtful(text("The delay".into()), &[&super::wrong_timeline::CAUSE], "clock"),
        })
    });
}
