//! The interpolator runs evenly and has samples, yet the drawn pose jolts away from its output.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Glitch, Shot},
        words::{number, percent},
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "two-writers",
    title: "Two writers",
    owner: Owner::Game,
    summary: "Something other than the interpolator also moves the entity.",
    fix: "Give the transform one owner, and make remote bodies kinematic.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    if docket.open().next().is_none() || actor.entity.is_none() || actor.scene.is_replayed() {
        return;
    }
    let trail = &actor.trail;
    let output = |shot: &Shot| {
        let by_clock = || Some(trail.at(shot.clock?.min(trail.keys[shot.newest].stamp)));
        actor.raw(shot.frame).or_else(by_clock)
    };
    // By how much something else moved it in a frame.
    let push = |(before, shot): (&Shot, &Shot)| {
        Some(((shot.pos - output(shot)?) - (before.pos - output(before)?)).length())
    };
    // Without a clock, an entity that is put on its newest sample seems to have starved.
    let last = &actor.shots[actor.shots.len() - 1];
    let is_suspect =
        |glitch: &Glitch<'_>| glitch.is_unforced() || last.clock.is_none() && !glitch.is_stall();
    let jolts = docket.open().filter(|it| is_suspect(it)).flat_map(|glitch| glitch.jolts(actor));
    let is_pushed = |jolt: (&Shot, &Shot)| match push(jolt) {
        Some(push) => push > 0.5 * jolt.1.error_s * trail.speed,
        None => jolt.0.miss_s.max(jolt.1.miss_s) > 0.3 * jolt.1.error_s + 0.002,
    };
    let is_known = output(last).is_some();
    let pushed = share(jolts.clone().map(is_pushed));
    let goes_back =
        share(jolts.clone().map(|(before, shot)| shot.shown < before.shown - 0.002)) > 0.15;
    let is_by_itself =
        !is_known && goes_back && super::stepped_clock::tick_s(actor, docket).is_none();
    if jolts.count() < 4 || pushed < 0.5 && !is_by_itself {
        return;
    }
    let often = percent(share(actor.judged().map(|shot| shot.error_s > 0.0)));
    docket.blame(|glitch: &Glitch<'_>| {
        let size = |jolt: (&Shot, &Shot)| push(jolt).unwrap_or(jolt.1.error_s * trail.speed);
        let worst = glitch.jolts(actor).map(size).fold(0.0, f64::max);
        let text = format!(
            "Something moved it by up to {} on top of the interpolation, in {often} of frames.",
            number(worst)
        );
        is_suspect(glitch).then(|| match actor.raw(last.frame) {
            Some(_) => text.into(),
            None => Note::doubtful(text, &[&super::stepped_clock::CAUSE], "raw"),
        })
    });
}
