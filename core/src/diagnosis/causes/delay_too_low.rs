//! Ordinary packets come too late for the render clock.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "delay-too-low",
    title: "Delay too low",
    owner: Owner::Settings,
    summary: "The delay does not cover the send interval and ordinary jitter.",
    fix: "Set the delay to the send interval × (1 + losses to survive) + jitter + one frame.",
    evidence: TrackId::Margin,
    rule: Rule::new(Habit, weigh).needs(&["clock", "send_rate"]),
};

/// A lag below this share of the send interval is too short even on a perfect link.
const SHORT_SHARE: f64 = 0.9;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let habits = Some(features.habits).filter(|habits| !habits.eases())?;
    let (lag_s, is_routine) = match features.underrun().filter(|wait| !wait.is_final) {
        Some(wait) => (wait.lag_s.or(habits.declared_delay_s), above(wait.routine_part, DECISIVE)),
        // Waits for a part of a frame are each too slight to count.
        None if matches!(features.episode.detail, Detail::Tremor) && habits.has_delay() => {
            let is_all = below(habits.bad, A_FEW) * below(habits.ahead, SOME);
            (habits.lag_s, above(habits.starved, SOME) * is_all)
        }
        None => return None,
    };
    let is_short_for_any_packet =
        lag_s.is_some_and(|lag_s| lag_s < habits.interval_s * SHORT_SHARE);
    let strength = if is_short_for_any_packet { PLAUSIBLE } else { POSSIBLE };
    support!(
        strength * is_routine,
        "{} does not cover {} between samples and {} of jitter; {} of frames starve.",
        lag_s.map_or("The delay".into(), |lag_s| format!("A delay of {}", time(lag_s.max(0.0)))),
        time(habits.interval_s),
        time(features.stream.high_jitter_s),
        percent(habits.starved.get().unwrap_or(0.0))
    )
}
