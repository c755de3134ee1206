//! The entity turns far more than its samples do, or against its recorded spin.

use std::ops::Range;

use glam::DQuat;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Shot},
        words::time,
    },
    timeline::Subject,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "rotation",
    title: "Wrong rotation",
    owner: Owner::Game,
    summary: "Rotations are not drawn the way that they turned.",
    fix: "Blend along the shortest arc with aligned quaternion signs; for fast spin, use angular velocity.",
    evidence: TrackId::Speed,
    detect,
};

/// Turning this much more than the samples allow is seen.
const LEAST_EXCESS: f64 = std::f64::consts::FRAC_PI_4;
/// Bounds the work for a frame.
const MAX_KEYS: usize = 32;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (Subject::Entity(_), Some(entity)) =
        (actor.subject, actor.scene.timeline.entity(actor.subject))
    else {
        return;
    };
    if !entity.samples.has_rotations()
        || !entity.drawn.has_rotations() && !actor.scene.is_replayed()
    {
        return;
    }
    let keys = &actor.trail.keys;
    let sent = |key: usize| entity.samples.pose(keys[key].row);
    let arcs: Vec<_> = (1..keys.len()).map(|to| angle(sent(to - 1).rot, sent(to).rot)).collect();
    let drawn = |shot: &Shot| {
        let is_given =
            || entity.drawn.row_of(shot.frame).and_then(|row| entity.drawn.rot(row)).is_some();
        let pose = actor.scene.playback.pose(actor.subject, shot.frame)?;
        (actor.scene.is_replayed() || is_given()).then_some(pose.rot)
    };
    let (mut start, mut excess, mut last_at) = (0, 0.0, f64::NEG_INFINITY);
    let mut turns = Vec::new();
    for index in (1..actor.shots.len()).filter(|&index| actor.shots[index].is_judged) {
        let (before, shot) = (&actor.shots[index - 1], &actor.shots[index]);
        let Some(turned) = drawn(before).zip(drawn(shot)).map(|(from, to)| angle(from, to)) else {
            continue;
        };
        let first = actor.trail.locate(before.shown.min(shot.shown)).saturating_sub(1);
        let near = &arcs[first..shot.newest.max(first + 3).min(first + MAX_KEYS).min(arcs.len())];
        let crossed =
            1.0 + (shot.shown - before.shown).abs().max(shot.step_s) / actor.trail.interval_s;
        let fastest = near.iter().copied().fold(0.0, f64::max);
        let allowed =
            if shot.error_s > 0.0 { fastest * crossed } else { 1.5 * fastest * (crossed - 1.0) };
        let is_followed = before.miss_s.max(shot.miss_s) < 0.05 && crossed < MAX_KEYS as f64 / 2.0;
        if is_followed
            && turned > allowed + 0.02
            && keys[shot.newest].leap_stamp < before.shown - actor.trail.interval_s
        {
            if shot.at - last_at > actor.trail.interval_s.max(1.5 * shot.step_s) {
                (start, excess) = (index, -fastest);
            }
            (excess, last_at) = (excess + turned - allowed, shot.at);
            turns.pop_if(|(shots, _): &mut (Range<usize>, f64)| shots.start == start);
            turns.extend((excess > LEAST_EXCESS).then_some((start..index + 1, excess)));
        }
    }
    for (shots, excess) in turns {
        let span = time(actor.shots[shots.end - 1].at - actor.shots[shots.start - 1].at);
        let text = format!(
            "It turned {:.0}° more in {span} than the shortest arc between its samples.",
            excess.to_degrees()
        );
        docket.report(shots, Symptom::WrongRotation, 0.0, 0.03 * excess, text);
    }

    // Over half a turn between samples, the shortest arc is itself the wrong way.
    let spin = |key: usize| sent(key).spin.map_or(0.0, |spin| spin.length());
    let is_aliased =
        |shot: &Shot| spin(shot.newest) * actor.trail.interval_s > std::f64::consts::PI;
    let too_slow =
        actor.all_steps().filter(|(_, shot)| is_aliased(shot)).filter(|(before, shot)| {
            let turned =
                drawn(before).zip(drawn(shot)).map(|(from, to)| (to * from.inverse()).normalize());
            let meant =
                sent(shot.newest).spin.map(|spin| DQuat::from_scaled_axis(spin * shot.step_s));
            turned.zip(meant).is_some_and(|(turned, meant)| {
                angle(turned, meant) > 0.5 * spin(shot.newest) * shot.step_s
            })
        });
    let wrong_s: f64 = too_slow.map(|(_, shot)| shot.step_s).sum();
    if wrong_s > 0.5 {
        let text = format!(
            "It spins over 180° between samples for {}, and is drawn along the shortest arc.",
            time(wrong_s)
        );
        docket.report(0..actor.shots.len(), Symptom::WrongRotation, 0.0, 0.2 * wrong_s, text);
    }
}

fn angle(from: DQuat, to: DQuat) -> f64 {
    2.0 * from.dot(to).abs().min(1.0).acos()
}
