//! `dt`, the stamps or the playback run over 2 % off real time, and the margin ramps.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "time-scale",
    title: "Time scale",
    owner: Owner::Receiver,
    summary: "Playback and the sender run at different speeds.",
    fix: "Use the same unscaled time on both sides.",
    evidence: TrackId::Rate,
    rule: Rule::new(Habit, weigh).needs(&["clock"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let habits = features.habits;
    let stamp_rate = 1.0 - features.run.skew;
    let differ = |one: f64, other: f64| (one - other).abs() > INEXACT_SHARE.0;
    // An entity that is extrapolated tells the time only while it catches up.
    let clock_rate =
        habits.clock_rate.filter(|_| habits.has_clock || habits.ahead.get() < Some(MOST.0));
    // A game that plays at the stamps' own rate is right, whatever that rate is.
    let follows_stamps = clock_rate.is_some_and(|rate| !differ(rate, stamp_rate));
    let rates = [
        ("The stamps advance", Some(stamp_rate).filter(|_| !follows_stamps)),
        ("`dt` adds up to", habits.dt_rate),
        ("The render clock advances", clock_rate.filter(|_| !follows_stamps)),
    ];
    let mut known = rates.into_iter().filter_map(|(what, rate)| Some((what, rate?)));
    let (what, rate) = known.find(|&(_, rate)| differ(rate, 1.0))?;
    let shows = (features.lag().is_some() || features.is_uneven_on_a_usual_link())
        && habits.easing().is_none_or(|_| habits.has_buffer());
    support!(
        CERTAIN * given(shows) * above((rate - 1.0).abs(), INEXACT_SHARE),
        "{what} {} s in each second.",
        number(rate)
    )
}
