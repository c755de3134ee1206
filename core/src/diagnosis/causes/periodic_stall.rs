//! Four or more stalls or bursts of loss at even spacing.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "periodic-stall",
    title: "Periodic stall",
    owner: Owner::Network,
    summary: "The link stalls at regular intervals, which is consistent with Wi-Fi scanning or satellite handovers.",
    fix: "Use a cable or turn off background scans; ride the stalls out without raising the delay.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh),
};

/// Quicker rhythms are those of a sender's batching, not of a radio.
const PERIOD_S: Limit = Limit(0.7, 0.9);
/// Fewer stalls than this may be evenly spaced by chance.
const LEAST_STALLS: usize = 4;
const EVEN_SHARE: Limit = Limit(0.7, 0.85);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.underrun().filter(|wait| wait.even_stalls >= LEAST_STALLS)?;
    let score =
        CERTAIN * above(wait.even_stall_share, EVEN_SHARE) * above(wait.stall_period_s, PERIOD_S);
    support!(
        score,
        "Nothing came for {}. The link stalled {} times, every {}.",
        time(wait.silence_s),
        wait.even_stalls,
        time(wait.stall_period_s)
    )
}
