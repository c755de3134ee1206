//! One packet's transit is a lone peak.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "late-packet",
    title: "Late packet",
    owner: Owner::Network,
    summary: "Single packets came much later than the rest.",
    fix: "Set the delay from a high quantile of the jitter, not from its mean.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["sent"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.underrun()?;
    let support = support!(
        POSSIBLE * above(wait.late_part, DECISIVE),
        "A packet took {} longer than the fastest, where {} is usual; frames were steady.",
        time(wait.late_s),
        time(features.stream.usual_jitter_s)
    );
    Some(support?.unless(features.habits.has_buffer(), ADD_A_BUFFER))
}
