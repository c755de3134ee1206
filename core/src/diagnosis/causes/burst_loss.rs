//! Packets are lost in runs that chance alone would not make.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Culprit},
        words::{percent, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "burst-loss",
    title: "Burst loss",
    owner: Owner::Network,
    summary: "Several packets in a row were lost.",
    fix: "Extrapolate for a capped time, and blend back when packets return.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (count, lost) = (actor.stream.lost_runs, actor.stream.lost);
    let packets = actor.stream.packets.len() as f64;
    // The chance that a packet is lost after one that came, and after one that did not.
    let (first, again) = (count / packets, 1.0 - count / lost);
    let is_bursty = again > 0.15 + 2.0 * first;
    docket.blame_droughts(Culprit::Gap, |drought| {
        let run = drought.lost.unwrap_or(drought.skipped).min(drought.skipped);
        let is_unlikely = packets * first.powf(run as f64) < 0.01;
        (drought.is_loss() && run >= 2 && (is_bursty || is_unlikely)).then(|| {
            let text = format!(
                "{run} packets in a row never came, a gap of {}. After a loss, {} of packets are lost too, against {} otherwise.",
                time(drought.gap_s),
                percent(again.max(0.0)),
                percent(first)
            );
            match drought.held.tick {
                Some(_) => text.into(),
                None => Note::doubtful(text, &[&super::dropped_before_wire::CAUSE], "tick"),
            }
        })
    });
}
