//! The fastest transit moves, at once or along a ramp, and stays.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Culprit, Drought, Glitch},
        words::time,
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "route-change",
    title: "Route change or queue",
    owner: Owner::Network,
    summary: "The path's latency shifted and stayed there, as after a route change or while a queue fills.",
    fix: "Re-anchor the clock on recent arrivals and slew to it; if it is a queue, send less.",
    evidence: TrackId::Arrivals,
    detect,
};

/// A smaller step is lost in the jitter.
const LEAST_STEP_S: f64 = 0.01;
/// The new level must last this long.
const STAYS_S: f64 = 0.5;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    docket.blame(|glitch| {
        let rise_s = match &glitch.drought {
            Some(drought) if drought.culprit == Culprit::Lateness => fresh_rise_s(drought),
            Some(drought) if drought.culprit == Culprit::Routine => {
                old_rise_s(actor, drought).or_else(|| queue_s(actor, drought))
            }
            Some(_) => None,
            None => step_before_s(actor, glitch),
        };
        let rise_s = rise_s.filter(|rise_s| rise_s.abs() > LEAST_STEP_S)?;
        let way = if rise_s > 0.0 { "longer" } else { "less" };
        Some(format!("Even the fastest packets took {} {way} than before.", time(rise_s.abs())))
    });
}

/// The rise that made a packet late, if those sent after it had arrived are late too, or those before.
fn fresh_rise_s(drought: &Drought<'_>) -> Option<f64> {
    let stream = drought.stream;
    let from = stream.packets[drought.next].stamp + drought.late_s.min(2.0);
    let after_s = stream.fastest_s(from..from + STAYS_S.max(4.0 * stream.interval_s));
    let before_s = stream.fastest_s(drought.held.stamp - STAYS_S..drought.held.stamp + 1e-9);
    let rise_s = after_s.into_iter().chain(before_s).reduce(f64::max)? - drought.held.floor_s;
    (rise_s > 0.5 * drought.late_s).then_some(rise_s)
}

/// An earlier rise that the render clock has not followed.
fn old_rise_s(actor: &Actor<'_>, drought: &Drought<'_>) -> Option<f64> {
    let rise_s = drought.held.floor_s - drought.held.lowest_floor_s;
    let needed_s = actor.needed_lag_s();
    let was_enough = match drought.lag_s {
        Some(lag_s) => lag_s + rise_s > needed_s && lag_s < needed_s.max(rise_s),
        None => actor.usual_lag_s.is_some(),
    };
    let stands_out = rise_s
        > actor.stream.usual_jitter_s
            + 0.5 * actor.scene.frame_s * f64::from(actor.scene.is_polled);
    (was_enough && stands_out).then_some(rise_s)
}

/// The wait that all packets around had in a queue, if without it they would have been in time.
fn queue_s(actor: &Actor<'_>, drought: &Drought<'_>) -> Option<f64> {
    let (stream, next) = (drought.stream, &drought.stream.packets[drought.next]);
    let reach_s = (0.5 * STAYS_S).max(4.0 * stream.interval_s);
    let empty_s = drought.held.lowest_floor_s;
    let queue_s = stream.fastest_s(next.stamp - reach_s..next.stamp + reach_s)? - empty_s;
    let spare_s = drought.lag_s? + drought.held.floor_s - empty_s - actor.trail.interval_s;
    let is_shared = queue_s > 0.5 * (next.transit_s - empty_s);
    (is_shared && (0.25 * stream.interval_s..queue_s).contains(&spare_s)).then_some(queue_s)
}

/// A step of the floor just before a glitch, which the clock has then followed abruptly.
fn step_before_s(actor: &Actor<'_>, glitch: &Glitch<'_>) -> Option<f64> {
    let stamp = actor.trail.keys[actor.shots[glitch.shots.start].newest].stamp;
    let after_s = actor.stream.fastest_s(stamp..stamp + 1.0)?;
    let step_s = after_s - actor.stream.fastest_s(stamp - 3.0..stamp - 2.0)?;
    let slip_s: f64 = glitch.jolts(actor).map(|(before, shot)| shot.slip_s(before)).sum();
    let stands_out = step_s.abs() > 2.0 * LEAST_STEP_S + 2.0 * actor.stream.usual_jitter_s;
    (stands_out && slip_s * step_s < 0.0).then_some(step_s)
}
