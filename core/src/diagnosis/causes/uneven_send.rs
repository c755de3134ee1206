//! Stamps are further apart than they should be, though no packet is missing.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Culprit},
        words::time,
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "uneven-send",
    title: "Uneven sending",
    owner: Owner::Sender,
    summary: "The sender sent late or too seldom; the network delivered what it was given.",
    fix: "Send on absolute deadlines, so that work time does not add to the interval.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    if !actor.scene.run.has_stamps {
        return;
    }
    let interval_s = actor.stream.interval_s;
    docket.blame_droughts(Culprit::Gap, |drought| {
        let (gap, usual) = (time(drought.gap_s), time(interval_s));
        let text =
            format!("The sender let {gap} pass between two snapshots, where {usual} is usual.");
        Some(match (drought.lost, drought.held.tick) {
            (None, _) => Note::doubtful(text, &[&super::loss::CAUSE], "seq"),
            (_, None) => Note::doubtful(text, &[&super::dropped_before_wire::CAUSE], "tick"),
            _ => text.into(),
        })
    });

    // The interval that was meant: as configured, or else what an uneven sender manages at best.
    let (short_s, long_s) = (actor.stream.short_gap_s, actor.stream.long_gap_s);
    let configured_s = actor.scene.timeline.capture().header().send_rate.map(f64::recip);
    let is_uneven = long_s > 1.25 * short_s && !actor.stream.keeps_time;
    let Some(meant_s) = configured_s.or(is_uneven.then_some(short_s)) else { return };
    docket.blame_droughts(Culprit::Routine, |drought| {
        let would_do = drought.lag_s.is_some_and(|lag_s| lag_s > meant_s + drought.late_s - 0.002);
        (would_do && drought.gap_s > 1.05 * meant_s).then(|| {
            let (gap, meant) = (time(drought.gap_s), time(meant_s));
            format!("Snapshots were {gap} apart, not {meant}, for which the delay would do.")
        })
    });
}
