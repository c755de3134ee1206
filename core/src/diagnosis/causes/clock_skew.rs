//! The margin drifts steadily one way, or sits far from where the game means it to be.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "clock-skew",
    title: "Clock skew or bad offset",
    owner: Owner::Receiver,
    summary: "The game's idea of the sender's clock is off, and nothing corrects it.",
    fix: "Keep estimating the offset from arrivals, on a monotonic clock.",
    evidence: TrackId::Margin,
    rule: Rule::new(Habit, weigh).needs(&["delay"]),
};

/// Less drift than this starves nothing.
const DRIFTED_S: f64 = 0.005;
/// The share of the spare lag that a late first packet, or a missed target, accounts for.
const OF_SPARE: Limit = Limit(0.4, 0.6);
/// Nobody leaves more to spare on purpose.
const UNMEANT_SPARE_S: Limit = Limit(0.9, 1.3);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let drifting = |strength: f64, skew: f64| {
        support!(
            strength * below(skew.abs(), INEXACT_SHARE),
            "The render clock and the stamps drift apart by {} a minute ({:.0} ppm).",
            time(skew.abs() * 60.0),
            skew.abs() * 1e6
        )
    };
    let Some(lag) = features.lag() else {
        let skew = features.run.skew;
        let has_drifted = match (features.underrun(), features.steps_with_samples()) {
            (Some(wait), _) => {
                !wait.is_unusual()
                    && wait.drifted_s > DRIFTED_S
                    && wait.lag_s.is_none_or(|lag_s| lag_s + wait.drifted_s > wait.needed_lag_s)
            }
            // A game that takes the offset anew when it is too far off jumps once in a while.
            (_, Some(steps)) => {
                steps.net_slip_s * skew < 0.0 && features.habits.bad.get() < Some(A_FEW.0)
            }
            _ => false,
        };
        return drifting(ALMOST_CERTAIN * given(has_drifted), skew);
    };
    if let Some(growth) = lag.steady_growth {
        return drifting(ALMOST_CERTAIN, growth);
    }
    let first_late_s = features.stream.first_late_s;
    let by_first_packet = support!(
        ALMOST_CERTAIN * above(first_late_s / lag.spare_s, OF_SPARE),
        "The first snapshot came {} late, and the clock never made that up.",
        time(first_late_s)
    );
    let lag_s = features.habits.lag_s?;
    by_first_packet.or_else(|| match features.habits.declared_delay_s {
        Some(delay_s) => {
            support!(
                ALMOST_CERTAIN * above((lag_s - delay_s) / lag.spare_s, OF_SPARE),
                "The game aims at a delay of {}, but draws {} behind.",
                time(delay_s),
                time(lag_s)
            )
        }
        None => support!(
            POSSIBLE + (ALMOST_CERTAIN - POSSIBLE) * above(lag.spare_s, UNMEANT_SPARE_S),
            "It is drawn {} behind, which is too long to be meant.",
            time(lag_s)
        ),
    })
}
