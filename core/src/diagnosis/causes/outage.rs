//! A long silence while frames run, after which the numbering jumps.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "outage",
    title: "Outage",
    owner: Owner::Network,
    summary: "The link went dead, and what was sent meanwhile was lost.",
    fix: "Hold the last pose, tell the player, and snap once when packets return.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["seq"]),
};

/// A shorter silence is a burst of loss.
const SILENCE_S: Limit = Limit(0.45, 0.6);
/// On a link that loses many runs of packets, one of them may well last this long.
const AMONG_BURSTS_S: Limit = Limit(0.7, 1.6);
const MANY_RUNS: f64 = 4.0;
/// A capture may well go on for a moment after its last packet.
const FINAL_SILENCE_S: Limit = Limit(1.0, 2.5);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.underrun()?;
    if wait.is_final {
        return support!(
            LIKELY * above(wait.silence_s, FINAL_SILENCE_S),
            "Nothing came in the last {}, while frames ran.",
            time(wait.silence_s)
        );
    }
    let stream = features.stream;
    let other_runs = stream.lost_runs - 1.0;
    let is_among_bursts =
        other_runs >= MANY_RUNS && stream.lost - wait.skipped as f64 >= 2.0 * other_runs;
    let is_long = above(wait.gap_s, if is_among_bursts { AMONG_BURSTS_S } else { SILENCE_S });
    let lost = wait.lost.map(|lost| format!(", and {} never did", count(lost, "packet")));
    support!(
        CERTAIN * above(wait.gap_part, DECISIVE) * above(wait.lost_share(), LOST_SHARE) * is_long,
        "Nothing came for {} while frames ran{}.",
        time(wait.silence_s),
        lost.unwrap_or_default()
    )
}
