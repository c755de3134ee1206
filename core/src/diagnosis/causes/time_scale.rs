//! `dt`, the stamps or the playback run over 2 % off real time, and the margin ramps.

use std::ops::Range;

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Shot},
        words::{number, time},
    },
    stats::{median_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "time-scale",
    title: "Time scale",
    owner: Owner::Receiver,
    summary: "Playback and the sender run at different speeds.",
    fix: "Use the same unscaled time on both sides.",
    evidence: TrackId::Rate,
    detect,
};

/// Clocks that are merely inexact are closer than this.
pub(super) const LEAST_ERROR: f64 = 0.018;
const WINDOW_S: f64 = 0.25;
/// A ramp of the lag shows from this size on.
const LEAST_RAMP_S: f64 = 0.1;

/// Shots in which playback runs steadily off real time.
struct Ramp {
    shots: Range<usize>,
    rate: f64,
    /// What the game's `dt` made of a second.
    dt_rate: Option<f64>,
}

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let drift = actor.stream.drift;
    if drift.abs() > LEAST_ERROR {
        let text = format!("The stamps advance {} s in each second.", number(1.0 - drift));
        super::clock_skew::report_growing_lag(actor, docket, &text);
        return docket.blame_all(&text.into());
    }
    let dt_rate = dt_rate(actor, &actor.shots);
    if let Some(rate) = dt_rate.filter(|rate| (rate - 1.0).abs() > LEAST_ERROR) {
        let text = format!("`dt` adds up to {} s in each second.", number(rate));
        super::clock_skew::report_growing_lag(actor, docket, &text);
        return docket.blame_all(&text.into());
    }
    let ramps = ramps(actor);
    let count = |is_fast: bool| ramps.iter().filter(|ramp| (ramp.rate > 1.0) == is_fast).count();
    let swings = count(true).min(count(false)) >= 2;
    let mut spells = Vec::new();
    for ramp in ramps {
        let (first, last) = (&actor.shots[ramp.shots.start], &actor.shots[ramp.shots.end - 1]);
        let span_s = last.at - first.at;
        let ramp_s = (1.0 - ramp.rate) * span_s;
        let has_scaled_dt =
            ramp.dt_rate.is_some_and(|it| (it - ramp.rate).abs() < 0.3 * (1.0 - ramp.rate).abs());
        let lags_s = actor.shots[ramp.shots.clone()].iter().filter_map(|shot| actor.lag_s(shot));
        let end_lag_s = lags_s.last().unwrap_or(0.0);
        // A clock that catches up or makes room also runs off real time, but ends in a sensible place.
        let ends_badly = if ramp_s > 0.0 {
            ramp_s > LEAST_RAMP_S
                && end_lag_s > super::delay_too_high::ample_s(actor)
                && span_s > 1.0
        } else {
            let after = &actor.shots[ramp.shots.end - 1..];
            let stays = after.iter().take_while(|shot| shot.at < last.at + 4.0);
            end_lag_s < actor.needed_lag_s() && share(stays.map(|it| it.is_free)) < 0.2
        };
        let is_forced = docket.has_stall_in(first.at - 1.0..first.at + WINDOW_S);
        if has_scaled_dt && span_s > 0.7
            || ends_badly && !is_forced && !swings && !is_steering(actor, &ramp)
        {
            let text = format!(
                "Playback ran at {} times real time for {}.",
                number(ramp.rate),
                time(span_s)
            );
            let until = if has_scaled_dt && ramp.shots.end < actor.shots.len() {
                last.at + 4.0 * span_s
            } else {
                f64::INFINITY
            };
            spells.push((first.at - WINDOW_S..until, text.clone()));
            if ramp_s > LEAST_RAMP_S {
                docket.report_lag(ramp.shots, ramp_s, 0.5 * ramp_s, text);
            }
        }
    }
    docket.blame_during(&spells);
}

/// Whether a clock is only making for its delay: it gets there from the start, or is held back at the
/// newest sample while `dt` is true.
fn is_steering(actor: &Actor<'_>, ramp: &Ramp) -> bool {
    let (first, last) = (&actor.shots[ramp.shots.start], &actor.shots[ramp.shots.end - 1]);
    let settles =
        first.at < actor.shots[0].at + 1.5 && last.at < actor.shots[actor.shots.len() - 1].at - 2.0;
    let has_true_dt = ramp.dt_rate.is_some_and(|rate| (rate - 1.0).abs() < LEAST_ERROR);
    let made_rate = (last.clock.unwrap_or(last.shown) - first.clock.unwrap_or(first.shown))
        / (last.at - first.at);
    let is_held_back = made_rate - 1.0 < 0.5 * (ramp.rate - 1.0);
    if ramp.rate < 1.0 { settles && ramp.rate > 0.85 } else { has_true_dt && is_held_back }
}

fn dt_rate(actor: &Actor<'_>, shots: &[Shot]) -> Option<f64> {
    let step = |shot: &Shot| Some((actor.scene.recorded(shot.frame)?.dt?, shot.step_s));
    let usual =
        shots.iter().filter(|shot| shot.step_s > 0.0 && shot.step_s < 2.0 * actor.scene.frame_s);
    let steps: Vec<_> = usual.filter_map(step).collect();
    let rate = |steps: &[(f64, f64)]| {
        steps.iter().map(|it| it.0).sum::<f64>() / steps.iter().map(|it| it.1).sum::<f64>()
    };
    median_of(steps.chunks(60).map(rate)).filter(|&rate| rate < 8.0)
}

fn ramps(actor: &Actor<'_>) -> Vec<Ramp> {
    let window = ((WINDOW_S / actor.scene.frame_s) as usize).max(4);
    let rate = |shots: &[Shot]| {
        let rates = shots.windows(2).filter(|pair| pair[1].step_s > 0.0);
        median_of(rates.filter_map(|it| Some((it[1].moment()? - it[0].moment()?) / it[1].step_s)))
    };
    let mut ramps = Vec::<Ramp>::new();
    let mut is_open = false;
    for (index, shots) in actor.shots.chunks(window).enumerate() {
        let Some(rate) = rate(shots) else { continue };
        let (start, is_off) = (index * window, (rate - 1.0).abs() > LEAST_ERROR && rate > 0.01);
        let is_same = |ramp: &&mut Ramp| (rate - ramp.rate).abs() < 0.3 * (ramp.rate - 1.0).abs();
        match ramps.last_mut().filter(is_same).filter(|_| is_open) {
            Some(ramp) => ramp.shots.end = start + shots.len(),
            None if is_off => {
                ramps.push(Ramp { shots: start..start + shots.len(), rate, dt_rate: None })
            }
            None => {}
        }
        is_open = is_off;
    }
    for ramp in &mut ramps {
        ramp.dt_rate = dt_rate(actor, &actor.shots[ramp.shots.clone()]);
    }
    ramps
}
