//! The margin never comes near zero.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "delay-too-high",
    title: "Delay too high",
    owner: Owner::Settings,
    summary: "Entities are drawn much later than this link calls for.",
    fix: "Lower the delay slowly, and check it on worse links.",
    evidence: TrackId::Margin,
    rule: Rule::new(Habit, weigh).needs(&["delay"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let lag = features.lag().filter(|lag| lag.steady_growth.is_none())?;
    support!(
        LIKELY,
        "At least {} of samples lay unplayed all the time, on this link.",
        time(lag.spare_s)
    )
}
