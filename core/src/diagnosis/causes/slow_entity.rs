//! Packets flow, but one entity is in too few of them.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "slow-entity",
    title: "Slow entity",
    owner: Owner::Sender,
    summary: "Some entities are sent too seldom for the delay that they are drawn with.",
    fix: "Give each class of entity its own delay, or raise its send priority.",
    evidence: TrackId::Margin,
    rule: Rule::new(Either, weigh),
};

/// Its samples are this many times as far apart as the snapshots, or as another entity's samples.
const TIMES_AS_SELDOM: Limit = Limit(1.3, 1.7);
/// The share of its missing samples that were not sent, as opposed to lost.
const UNSENT_SHARE: Limit = Limit(0.3, 0.6);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.wait().filter(|wait| !wait.is_final && !wait.is_discarded)?;
    let usual_s = features.stream.interval_s.min(features.run.briskest_interval_s);
    let has_own_slow_stream =
        features.stream.interval_s > TIMES_AS_SELDOM.1 * usual_s && wait.lost.unwrap_or(0) == 0;
    let passed_over = wait.passed_over as f64;
    let was_not_sent = above(
        passed_over / (passed_over + wait.lost.unwrap_or(0) as f64).max(wait.skipped as f64),
        UNSENT_SHARE,
    )
    .max(given(has_own_slow_stream));
    let others_are_fine = wait.lag_s.or(features.habits.lag_s).is_none_or(|lag_s| lag_s > usual_s);
    let score = ALMOST_CERTAIN
        * wait.felt()
        * was_not_sent
        * given(
            wait.passed_over > 1
                || has_own_slow_stream
                || features.habits.sent_share < NEARLY_ALL.1,
        )
        * above(wait.gap_s / usual_s, TIMES_AS_SELDOM)
        * given(others_are_fine)
        * above(wait.gap_part, DECISIVE).max(given(wait.skipped == 0 && wait.late_part < 1.0));
    let support = support!(
        score,
        "Its samples were {} apart, while snapshots came every {}.",
        time(wait.gap_s),
        time(usual_s)
    );
    Some(support?.unless(features.habits.has_buffer(), "Raise its send priority."))
}
