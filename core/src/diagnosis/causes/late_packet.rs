//! One packet's transit is a lone peak.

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
    name: "late-packet",
    title: "Late packet",
    owner: Owner::Network,
    summary: "Single packets came much later than the rest.",
    fix: "Set the delay from a high quantile of the jitter, not from its mean.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(_: &Actor<'_>, docket: &mut Docket<'_>) {
    docket.blame_droughts(Culprit::Lateness, |drought| {
        Some(format!(
            "A packet took {} longer than the fastest, where {} is usual; frames were steady.",
            time(drought.late_s),
            time(drought.stream.usual_jitter_s)
        ))
    });
}
