//! Packets are lost in runs that chance alone would not make.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "burst-loss",
    title: "Burst loss",
    owner: Owner::Network,
    summary: "Several packets in a row were lost.",
    fix: "Extrapolate for a capped time, and blend back when packets return.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["seq", "tick"]),
};

/// How much likelier a packet is to be lost after another than twice the usual chance.
const CLUSTERING: Limit = Limit(0.1, 0.25);
/// The number of runs this long that chance alone would have made in the capture, as a power of ten.
const EXPECTED_BY_CHANCE: Limit = Limit(-2.5, -1.5);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.wait()?;
    let run = Some(wait.lost.unwrap_or(wait.skipped).min(wait.skipped)).filter(|&run| run >= 2)?;
    let stream = features.stream;
    let after_one_that_came = stream.lost_runs / stream.received as f64;
    let after_a_loss = 1.0 - stream.lost_runs / stream.lost;
    let by_chance = stream.received as f64 * after_one_that_came.powf(run as f64);
    let is_no_chance = above(after_a_loss - 2.0 * after_one_that_came, CLUSTERING)
        .max(below(by_chance.log10(), EXPECTED_BY_CHANCE));
    let score = LIKELY
        * wait.felt()
        * above(wait.gap_part, DECISIVE)
        * above(wait.lost_share(), LOST_SHARE)
        * is_no_chance;
    let support = support!(
        score,
        "{run} packets in a row {}, a gap of {}. After a loss, {} of packets are lost too, against {} otherwise.",
        if wait.lost.is_some() { "never came" } else { "seemed to go missing" },
        time(wait.gap_s),
        percent(after_a_loss.max(0.0)),
        percent(after_one_that_came)
    );
    let fix = "Repeat recent states in each packet, and blend back when packets return; if a queue overflows, send less.";
    Some(support?.unless(features.habits.capped.get().is_none(), fix))
}
