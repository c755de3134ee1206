//! A silence, and then the packets that were due in it, all together and in order.

use super::prelude::*;
use crate::timeline::TOGETHER_S;

pub(super) static CAUSE: Cause = Cause {
    name: "bunching",
    title: "Bunching",
    owner: Owner::Network,
    summary: "Packets were held up and then arrived together.",
    fix: "Flush every tick. On a reliable channel, turn off Nagle's algorithm or use an unreliable one. If neither applies, the link itself stalls.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["sent"]),
};

/// The silence before the bunch, in send intervals. Packets that are read once a frame get one frame more.
const SILENCE_INTERVALS: Limit = Limit(1.3, 1.7);
/// A link always bunches if this share of its packets come together.
const TOGETHER_SHARE: Limit = Limit(0.25, 0.4);
/// A shorter hold-up may be plain jitter.
const STALL_S: f64 = 0.1;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.underrun()?;
    let interval_s = features.stream.interval_s;
    let polled_s = features.run.poll_wait_s();
    // Two are a bunch only if they came together, and the first was not much later than the second.
    let is_a_bunch = wait.bunch > 2
        || (wait.bunch == 2 && wait.bunch_s < TOGETHER_S && wait.late_s < 2.0 * interval_s);
    // A link that stalls all the time has no late packet that stands out.
    let is_usual_here = above(wait.together_share, TOGETHER_SHARE)
        .max(given(wait.late_s > STALL_S.max(2.0 * interval_s)));
    let is_held_up =
        above(wait.late_part, DECISIVE).max(is_usual_here * above(wait.routine_part, DECISIVE));
    let after_silence = above((wait.silence_s - polled_s) / interval_s, SILENCE_INTERVALS);
    let in_a_bunch = support!(
        LIKELY * given(is_a_bunch) * is_held_up * after_silence,
        "{} snapshots arrived within {} after {} of silence; frames were steady.",
        wait.bunch,
        time(wait.bunch_s.max(TOGETHER_S)),
        time(wait.silence_s)
    );
    let is_behind_others = wait.late_before_s > STALL_S.max(wait.late_s / 2.0);
    in_a_bunch.or(support!(
        LIKELY * is_held_up * given(is_behind_others),
        "A packet came {} late, behind others that were held up.",
        time(wait.late_s)
    ))
}
