//! Stamps keep being further apart than they should be, though no packet is missing.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "uneven-send",
    title: "Uneven sending",
    owner: Owner::Sender,
    summary: "The sender keeps sending late or too seldom; the network delivered what it was given.",
    fix: "Send on absolute deadlines, so that work time does not add to the interval.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Habit, weigh).needs(&["seq", "send_rate"]),
};

/// A sender is uneven if this share of its gaps are off the beat.
const OFF_BEAT_SHARE: Limit = Limit(0.15, 0.35);
/// One gap is too long for any delay to be blamed if it is this many times as long as meant.
const TIMES_AS_LONG: Limit = Limit(1.5, 1.9);
/// It is slow if its usual gap is this many times as long as meant.
const TIMES_INTENDED: Limit = Limit(1.03, 1.1);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.wait().filter(|wait| {
        features.run.has_stamps && wait.passed_over == 0 && wait.lost.unwrap_or(0) == 0
    })?;
    let stream = features.stream;
    let is_uneven = above(stream.off_beat_share, OFF_BEAT_SHARE);
    let intended_s = features.run.send_interval_s.unwrap_or(stream.short_gap_s);
    let would_do = wait.has_starved
        && wait.lag_s.is_some_and(|lag_s| lag_s > intended_s + stream.usual_jitter_s);
    let is_slow = given(would_do && wait.late_part < 1.0 && (wait.skipped == 0 || is_uneven > 0.0))
        * above(stream.interval_s / intended_s, TIMES_INTENDED)
            .max(above(wait.gap_s / intended_s, TIMES_AS_LONG));
    // Without the intended rate, a slow sender looks just like a delay that is too short.
    let may_be_slow = features.run.send_interval_s.is_none()
        && wait.has_starved
        && wait.lag_s.is_some_and(|lag_s| lag_s < wait.gap_s);
    let by_gap = wait.felt()
        * above(wait.gap_part, DECISIVE)
        * (POSSIBLE + (LIKELY - POSSIBLE) * is_uneven)
        * given(!wait.is_on_beat || is_uneven > 0.0);
    let by_rate =
        LIKELY * is_slow * if features.run.send_interval_s.is_some() { 1.0 } else { is_uneven };
    support!(
        by_gap.max(by_rate).max(FAINT * given(may_be_slow && !wait.is_unusual())),
        "Snapshots were {} apart, where {} is meant.",
        time(wait.gap_s),
        time(intended_s)
    )
}
