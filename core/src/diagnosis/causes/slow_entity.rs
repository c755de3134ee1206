//! Packets flow, but one entity is in too few of them.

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
    name: "slow-entity",
    title: "Slow entity",
    owner: Owner::Sender,
    summary: "Some entities are sent too seldom for the delay that they are drawn with.",
    fix: "Give each class of entity its own delay, or raise its send priority.",
    evidence: TrackId::Margin,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let usual_s = match actor.scene.subjects.len() {
        // Without poses, only other entities can tell a slow entity from a slow sender.
        1 if actor.entity.is_none() => return,
        1 => actor.scene.briskest_s.min(actor.stream.interval_s),
        _ => actor.scene.briskest_s,
    };
    docket.blame(|glitch| {
        let drought = glitch.drought.as_ref().filter(|it| it.culprit != Culprit::Lateness)?;
        let is_passed_over = drought.passed_over > 0 || actor.trail.interval_s > 1.5 * usual_s;
        let others_are_fine =
            drought.lag_s.or(actor.usual_lag_s).is_none_or(|lag_s| lag_s > usual_s);
        (is_passed_over && others_are_fine && drought.gap_s > 1.5 * usual_s).then(|| {
            let (own, usual) = (time(drought.gap_s), time(usual_s));
            format!("Its samples were {own} apart, while snapshots came every {usual}.")
        })
    });
}
