//! The lag follows each packet's transit, since samples are timed by when they came.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "arrival-timed",
    title: "Timed by arrival",
    owner: Owner::Game,
    summary: "Samples are timed by when they came, so jitter goes straight into speed.",
    fix: "Stamp each state when it is sampled, and interpolate by that stamp on an even clock.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["sent"]),
};

/// The correlation at which the lag follows each packet's transit.
const ECHO: Limit = Limit(0.5, 0.7);
/// A lag of this share of the gap between samples would mostly do.
const ROOM_SHARE: f64 = 0.8;

fn weigh(features: &Features<'_>) -> Option<Support> {
    // Without stamps the path is itself timed by arrival, so a game that follows it draws its roughness.
    if let Some(rough) = features.rough_samples().filter(|rough| {
        rough.is_mistimed && !features.run.has_stamps && features.habits.has_buffer()
    }) {
        return support!(
            LIKELY,
            "Samples are played as far apart as they came, so up to {} of jitter reaches the screen.",
            time(rough.error_s)
        );
    }
    let habits = features.habits;
    let echo = habits.response.echo()?;
    // No way of timing the samples would have bridged a lag that is shorter than their interval.
    let has_room = features
        .underrun()
        .is_none_or(|wait| habits.lag_s.is_none_or(|lag_s| lag_s > wait.gap_s * ROOM_SHARE));
    support!(
        VERY_LIKELY
            * given(features.is_uneven_on_a_usual_link() && has_room)
            * above(echo, ECHO)
            * below(habits.standing, SOME)
            * not(above(habits.pushed, NEARLY_ALL))
            * not(above(habits.lands_on_sample, MOST)),
        "The shown moment follows the time at which each packet is read ({} correlation), and not an even clock.",
        percent(echo)
    )
}
