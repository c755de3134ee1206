//! `dt`, the stamps or the playback run over 2 % off real time, and the margin ramps.

use std::ops::Range;

use crate::{
    diagnosis::{
        Cause, Evidence, Owner,
        docket::Docket,
        evidence::{Actor, Shot},
        words::{number, time},
    },
    stats::{median_of, share},
};

pub(super) static CAUSE: Cause = Cause {
    name: "time-scale",
    title: "Time scale",
    owner: Owner::Receiver,
    summary: "Playback and the sender run at different speeds.",
    fix: "Use the same unscaled time on both sides.",
    evidence: Evidence::Rate,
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
    for ramp in ramps(actor) {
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
        if has_scaled_dt && span_s > 0.7 || ends_badly && !is_forced {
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
            docket.blame(|glitch| {
                let is_after = (first.at - WINDOW_S..until).contains(&glitch.ats(actor).start);
                (is_after && !glitch.is_stall()).then(|| text.clone())
            });
            if ramp_s > LEAST_RAMP_S {
                docket.report_lag(ramp.shots, ramp_s, 0.5 * ramp_s, text);
            }
        }
    }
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
