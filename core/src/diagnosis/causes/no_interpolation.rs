//! Each frame moves the entity a fixed share of the way to its newest sample, or all of it.

use crate::{
    diagnosis::{
        Cause, Evidence, Owner, Symptom,
        docket::{Docket, Note},
        evidence::{Actor, INSTANT_S, Shot},
        words::{percent, time},
    },
    stats::{correlation, share},
};

pub(super) static CAUSE: Cause = Cause {
    name: "no-interpolation",
    title: "No interpolation",
    owner: Owner::Game,
    summary: "The game moves entities to, or towards, the newest snapshot as it arrives.",
    fix: "Buffer snapshots by stamp, and draw between two of them.",
    evidence: Evidence::Speed,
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

    // When easing, a change of velocity is in proportion to the change in the way left to go.
    let changes =
        actor.shots.windows(3).filter(|it| it[1].is_judged && it[2].is_judged).map(|it| {
            let velocity = |to: usize| (it[to].pos - it[to - 1].pos) / it[to].step_s;
            let to_go = |to: usize| keys[it[to].newest].pos - it[to - 1].pos;
            (
                (velocity(2) - velocity(1)) / actor.trail.speed,
                (to_go(2) - to_go(1)) / actor.trail.speed,
            )
        });
    let changes = changes
        .filter(|(velocity, _)| velocity.length() < 5.0)
        .step_by(1 + actor.shots.len() / 5000);
    let fit = correlation(changes.clone().flat_map(|(a, b)| (0..3).map(move |it| (a[it], b[it]))));
    let ripple = share(changes.map(|(velocity, _)| velocity.length() > 0.04));
    if fit > 0.95
        && ripple > 0.04
        && share(actor.judged().map(is_at_newest)) < 0.9
        && actor.filter.is_none()
    {
        let text = format!(
            "Its speed peaks at each arrival and then decays: it eases towards the newest sample ({} correlation).",
            percent(fit)
        );
        docket.blame_all(&text.clone().into());
        docket.report(0..last + 1, Symptom::UnevenSpeed, 0.0, 0.1 * actor.moving_s(), text);
    }
}
