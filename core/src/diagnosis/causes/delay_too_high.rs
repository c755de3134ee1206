//! The margin never comes near zero.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Shot},
        words::time,
    },
    stats::quantiles_of,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "delay-too-high",
    title: "Delay too high",
    owner: Owner::Settings,
    summary: "Entities are drawn much later than this link calls for.",
    fix: "Lower the delay slowly, and check it on worse links.",
    evidence: TrackId::Margin,
    detect,
};

/// A margin to spare is prudence up to this much, or up to this many send intervals.
const PRUDENT_S: f64 = 0.24;
const PRUDENT_INTERVALS: f64 = 2.5;
/// A shorter capture has not seen what the link can do.
const LEAST_SPAN_S: f64 = 5.0;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keys = &actor.trail.keys;
    let margin_s = |shot: &Shot| keys[shot.newest].stamp - shot.shown;
    // A clock may begin at its first sample, and take a while to fall back to its delay.
    let half = &actor.shots[..actor.shots.len() / 2];
    let settled =
        half.iter().position(|shot| margin_s(shot) > prudent_s(actor) + actor.trail.interval_s);
    let from = settled.filter(|&from| !docket.has_stall_in(f64::MIN..half[from].at)).unwrap_or(0);
    let shots = from..actor.shots.len();
    let moving = actor.steps(shots.clone()).map(|(_, shot)| shot);
    let moving = moving.filter(|shot| !shot.is_held && !actor.trail.idles_after(shot.newest));
    let margins_s = moving.map(margin_s);
    let [spare_s] = quantiles_of(margins_s, [0.002]).unwrap_or_default();
    if spare_s > prudent_s(actor) && actor.moving_s() > LEAST_SPAN_S && !docket.has_lag() {
        let text = format!(
            "At least {} of samples lay unplayed all the time, on this link.",
            time(spare_s)
        );
        let is_declared = actor.scene.declared_delay_s(actor.shots[0].frame).is_some();
        let note = if is_declared {
            text.into()
        } else {
            Note::doubtful(text, &[&super::clock_skew::CAUSE], "delay")
        };
        docket.report_lag(shots, spare_s, spare_s, note);
    }
}

/// The greatest lag that is not needless.
pub(super) fn ample_s(actor: &Actor<'_>) -> f64 {
    actor.needed_lag_s() + prudent_s(actor)
}

/// One delay often serves all entities, so the one that is sent least often sets it.
fn prudent_s(actor: &Actor<'_>) -> f64 {
    PRUDENT_S.max(PRUDENT_INTERVALS * actor.scene.slowest_s.max(actor.trail.interval_s))
}
