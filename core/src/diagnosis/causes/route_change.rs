//! The fastest transit moves, at once or along a ramp, and stays.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "route-change",
    title: "Route change or queue",
    owner: Owner::Network,
    summary: "The path's latency shifted and stayed there, as after a route change or while a queue fills.",
    fix: "Re-anchor the clock on recent arrivals and slew to it; if it is a queue, send less.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["sent"]),
};

/// A smaller rise, beyond the usual jitter, is lost in it.
const RISE_S: Limit = Limit(0.003, 0.01);
/// The share of a packet's lateness that the rise accounts for.
const OF_LATENESS: Limit = Limit(0.4, 0.6);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps =
        features.steps().filter(|steps| steps.long_frame.is_none() && features.run.has_stamps)?;
    let noise_s = features.stream.outlier_s / 2.0;
    let (rise_s, explains_it) = match features.underrun() {
        Some(wait) if wait.is_unusual() => (
            wait.fresh_rise_s,
            above(wait.late_part, DECISIVE) * above(wait.fresh_rise_s / wait.late_s, OF_LATENESS),
        ),
        // The render clock has not followed an earlier rise, without which the lag would do.
        Some(wait) => {
            let lag_before_s = wait.lag_s.map(|lag_s| lag_s + wait.lasting_rise_s);
            let would_do = lag_before_s
                .map_or(features.habits.lag_s.is_some(), |lag_s| lag_s > wait.needed_lag_s);
            (
                wait.lasting_rise_s,
                given(would_do && wait.lasting_rise_s > wait.shortfall_s.unwrap_or(0.0) / 2.0),
            )
        }
        // The clock has followed one abruptly.
        None => (
            steps.latency_step_s,
            given(
                steps.net_slip_s * steps.latency_step_s < 0.0
                    && steps.latency_step_s.abs() > 2.0 * noise_s + RISE_S.1,
            ),
        ),
    };
    let way = if rise_s > 0.0 { "longer" } else { "less" };
    let support = support!(
        ALMOST_CERTAIN * explains_it * above(rise_s.abs() - noise_s, RISE_S),
        "Even the fastest packets took {} {way} than before.",
        time(rise_s.abs())
    );
    Some(support?.unless(features.habits.has_buffer(), ADD_A_BUFFER))
}
