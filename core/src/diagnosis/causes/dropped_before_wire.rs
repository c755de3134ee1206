//! Whole snapshots are missing by their ticks, yet the packets' numbers run on.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Culprit},
        words::{count, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "dropped-before-wire",
    title: "Dropped before the wire",
    owner: Owner::Sender,
    summary: "The sender discarded snapshots before it numbered them; the network lost none.",
    fix: "Check the transport's throttle and bandwidth limits.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keeps_rhythm = actor.stream.keeps_rhythm;
    docket.blame_droughts(Culprit::Gap, |drought| {
        let ticks = drought.stream.packets[drought.next].tick?.checked_sub(drought.held.tick?)?;
        (keeps_rhythm && drought.lost == Some(0) && drought.skipped > 0 && ticks > drought.skipped)
            .then(|| {
                format!(
                    "`tick` and the stamps skip {}, or {}, but `seq` runs on.",
                    count(drought.skipped, "snapshot"),
                    time(drought.gap_s)
                )
            })
    });
}
