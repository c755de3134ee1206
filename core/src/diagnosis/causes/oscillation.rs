//! The lag swings up and down at rates that can be seen, while the link is steady.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "oscillation",
    title: "Catch-up oscillation",
    owner: Owner::Settings,
    summary: "The render clock overcorrects, running fast and slow by turns on a steady link.",
    fix: "Give the correction a dead band and a proportional rate, and filter by time.",
    evidence: TrackId::Rate,
    rule: Rule::new(Habit, weigh).needs(&["clock"]),
};

/// How far ahead of its usual lag the clock has run by itself, beyond the jitter.
const OVERRUN_S: Limit = Limit(0.01, 0.02);

fn weigh(features: &Features<'_>) -> Option<Support> {
    if let Detail::Swing(swing) = &features.episode.detail {
        return support!(
            PLAUSIBLE,
            "Playback runs {} fast and slow by turns, every {}, so that the lag swings by {} on a steady link.",
            percent(swing.rate),
            time(swing.period_s),
            time(swing.size_s)
        );
    }
    // One overcorrection: the clock has run too far ahead, and is slow to come back.
    let wait = features.underrun().filter(|wait| !wait.is_unusual())?;
    let usual_s = features.habits.lag_s.filter(|&lag_s| lag_s > wait.needed_lag_s)?;
    let ahead_s = usual_s - wait.lag_s?;
    support!(
        PROBABLE
            * given(wait.follows_a_rush)
            * not(above(features.habits.starved, MOST))
            * above(ahead_s - features.stream.high_jitter_s - wait.late_s, OVERRUN_S),
        "The render clock had run {} ahead of its usual lag of {}, on a steady link.",
        time(ahead_s),
        time(usual_s)
    )
}
