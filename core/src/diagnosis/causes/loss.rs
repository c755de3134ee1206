//! A packet never came, and the delay did not cover the gap.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Culprit},
        words::{count, percent, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "loss",
    title: "Packet loss",
    owner: Owner::Network,
    summary: "Packets were lost, one or two at a time, and the buffer ran dry.",
    fix: "Keep two send intervals plus jitter in the buffer, or repeat the previous state in each packet.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let lost = actor.stream.lost;
    let rate = percent(lost / (lost + actor.stream.packets.len() as f64));
    docket.blame_droughts(Culprit::Gap, |drought| {
        let text = format!(
            "{} never came, which left a gap of {}; {rate} are lost in all.",
            count(Some(drought.skipped).filter(|_| drought.is_loss())?, "packet"),
            time(drought.gap_s)
        );
        Some(match drought.lost {
            Some(_) => text.into(),
            None => Note::doubtful(text, &[&super::uneven_send::CAUSE], "seq"),
        })
    });
}
