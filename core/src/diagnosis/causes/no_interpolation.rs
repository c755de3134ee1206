//! Each frame moves the entity a fixed share of the way to its newest sample, or all of it.

use glam::DVec3;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::{Docket, Note},
        evidence::{Actor, INSTANT_S, Shot},
        words::{percent, time},
    },
    stats::{correlation, share, slope},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "no-interpolation",
    title: "No interpolation",
    owner: Owner::Game,
    summary: "The game moves entities to, or towards, the newest snapshot as it arrives.",
    fix: "Buffer snapshots by stamp, and draw between two of them.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keys = &actor.trail.keys;
    let is_at_newest =
        |shot: &Shot| shot.pos.distance(keys[shot.newest].pos) <= INSTANT_S * actor.trail.speed;
    // An interpolator that always starves looks the same, unless it says what it meant to do.
    let last = actor.shots.len() - 1;
    let is_starving =
        share(actor.judged().map(|shot| {
            shot.clock.is_some_and(|clock| clock > keys[shot.newest].stamp + INSTANT_S)
        })) > 0.2
            || actor
                .scene
                .declared_delay_s(actor.shots[last].frame)
                .is_some_and(|it| it < actor.needed_lag_s())
                && actor.shots[last].clock.is_none();
    if is_starving || actor.entity.is_none() && actor.scene.is_replayed() {
        return;
    }
    if let Some(filter) = actor.filter.filter(|_| share(actor.judged().map(is_at_newest)) > 0.9) {
        let text = format!("It eases towards the newest sample, {} behind.", time(filter.lag_s));
        return docket.blame_all(&text.into());
    }
    let snapped = share(actor.shots.iter().map(is_at_newest));
    let has_glided =
        actor.shots.iter().filter(|shot| shot.is_free).count() > 3 + actor.shots.len() / 200;
    if snapped > 0.9 && !has_glided {
        let text = format!("It stands on its newest sample in {} of frames.", percent(snapped));
        let starved = [&super::delay_too_low::CAUSE, &super::wrong_timeline::CAUSE];
        let has_clock = actor.shots[last].clock.is_some();
        return docket.blame_all(&if has_clock {
            text.into()
        } else {
            Note::doubtful(text, &starved, "clock")
        });
    }

    if let Some(time_constant_s) = easing_s(actor) {
        let text = format!(
            "Its speed peaks at each arrival and then decays: it eases towards the newest sample, over {}.",
            time(time_constant_s)
        );
        docket.blame_all(&text.clone().into());
        docket.report(0..last + 1, Symptom::UnevenSpeed, 0.0, 0.1 * actor.moving_s(), text);
    }
}

/// The time constant with which the entity closes on its newest sample, if it does. Its velocity is
/// then in proportion to the way left to go, and so is each ripple of its velocity.
fn easing_s(actor: &Actor<'_>) -> Option<f64> {
    let (keys, speed) = (&actor.trail.keys, actor.trail.speed);
    let fours = actor.shots.windows(4).filter(|it| it[1..].iter().all(|shot| shot.is_judged));
    let samples = fours.step_by(1 + actor.shots.len() / 3001).map(|it| {
        let velocities = [1, 2, 3].map(|to| (it[to].pos - it[to - 1].pos) / it[to].step_s / speed);
        (velocities, [1, 2, 3].map(|to| (keys[it[to].newest].pos - it[to - 1].pos) / speed))
    });
    let samples: Vec<_> =
        samples.filter(|(velocities, _)| velocities.iter().all(|it| it.length() < 5.0)).collect();
    let ripple = |[a, b, c]: [DVec3; 3]| a - 2.0 * b + c;
    let fit = |of: &dyn Fn([DVec3; 3]) -> DVec3| {
        let axes =
            samples.iter().flat_map(|&(a, b)| of(a).to_array().into_iter().zip(of(b).to_array()));
        (correlation(axes.clone()), slope(axes))
    };
    let ((ripple_fit, ripple_s), (_, level_s)) = (fit(&ripple), fit(&|it| it[1]));
    let is_seen = share(samples.iter().map(|it| ripple(it.0).length() > 0.06)) > 0.04;
    let arrives = share(actor.judged().map(|it| !it.is_held && it.pos == keys[it.newest].pos));
    // Strafing can happen to keep the same proportion, but is played at an even rate.
    let is_even = |(before, shot): (&Shot, &Shot)| shot.slip_s(before).abs() < 0.005 * shot.step_s;
    if share(actor.all_steps().map(is_even)) > 0.9 {
        return None;
    }
    let is_gradual = level_s > 1.3 * actor.scene.frame_s && arrives < 0.02;
    (ripple_fit > 0.95 && is_seen && is_gradual && (0.8..1.25).contains(&(ripple_s / level_s)))
        .then_some(level_s)
}
