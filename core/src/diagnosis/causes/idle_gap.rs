//! The sender leaves a resting entity out, and the game stops short of the last sample or jumps at
//! the first new one.

use glam::DVec3;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Approach},
        words::{number, percent, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "idle-gap",
    title: "Idle gap",
    owner: Owner::Sender,
    summary: "Resting entities are left out of snapshots, and the game mishandles the gap.",
    fix: "Send a final state at rest, and insert a hold key one interval before the first new sample.",
    evidence: TrackId::Speed,
    detect,
};

/// Stopping short by less of the last step is not seen.
const LEAST_SHARE: f64 = 0.04;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keys = &actor.trail.keys;
    docket.blame(|glitch| {
        let (_, first) = glitch.jolts(actor).next().filter(|_| !glitch.is_stall())?;
        let is_beside = |&rest: &usize| {
            rest > 0 && keys[rest].approach == Approach::Rests && first.newest + 1 >= rest
        };
        let moments = [Some(first.shown), first.clock].into_iter().flatten();
        let near = |moment: f64| (actor.trail.locate(moment).saturating_sub(1)..keys.len()).take(4);
        let rest = moments.flat_map(near).find(is_beside)?;
        let gap = time(keys[rest + 1].stamp - keys[rest - 1].stamp);
        let mishap = if first.newest < rest {
            "it ran on past its last sample"
        } else {
            "its first step was then spread over that gap"
        };
        Some(format!("It was left out of snapshots for {gap} while it rested, and {mishap}."))
    });

    for rest in (1..keys.len()).filter(|&key| keys[key].approach == Approach::Rests) {
        report_false_start(actor, docket, rest);
    }
    for last in (1..keys.len()).filter(|&key| actor.trail.idles_after(key)) {
        let shots = actor.shots_of(last..last + 1);
        let Some(end) = actor.shots[shots.clone()].last() else { continue };
        let (off, step) = (end.pos.distance(keys[last].pos), actor.trail.step(last - 1));
        let still = actor.shots[shots.clone()].iter().rev().take_while(|shot| shot.is_held);
        let (count, still_s) =
            still.fold((0, 0.0), |sums, shot| (sums.0 + 1, sums.1 + shot.step_s));
        let is_off = off > LEAST_SHARE * step.max(0.5 * actor.trail.speed * actor.trail.interval_s);
        let is_seen = still_s > 0.2_f64.max(2.0 * actor.trail.interval_s);
        if is_off && is_seen && actor.usual_miss_s() < 0.002 {
            let text = format!(
                "It stood {} from its last sample, {} of a step, for {} in which it was not sent.",
                number(off),
                percent(off / step),
                time(still_s)
            );
            let size_s = off / actor.trail.speed;
            docket.report(
                shots.end - count..shots.end,
                Symptom::OffPath,
                size_s,
                size_s.max(0.005),
                text,
            );
        }
    }
}

/// Reports a first step that is mostly taken at once, and whose rest then takes far too long.
fn report_false_start(actor: &Actor<'_>, docket: &mut Docket<'_>, rest: usize) -> Option<()> {
    let (from, to) = (&actor.trail.keys[rest], &actor.trail.keys[rest + 1]);
    let step = to.pos - from.pos;
    let progress = |pos: DVec3| (pos - from.pos).dot(step) / step.length_squared();
    let first = actor.shots.partition_point(|shot| shot.frame < to.read_frame);
    let taken = progress(actor.shots.get(first)?.pos);
    let count =
        actor.shots[first..].iter().take(1000).position(|it| progress(it.pos) > 1.0 + 1e-3)?;
    let dwell_s = actor.shots[first + count].at - actor.shots[first].at;
    let due_s = (1.0 - taken) * actor.trail.interval_s + actor.scene.frame_s;
    let size_s = step.length() / actor.trail.speed;
    let is_seen = taken > 0.5 && dwell_s > 1.2 * due_s + 0.01 && size_s > 0.004;
    (is_seen && actor.trail.velocity_at(to.stamp).dot(step) > 0.0).then(|| {
        let text = format!(
            "After {} in which it rested and was not sent, it took {} of its first step at once and the rest over {}.",
            time(to.stamp - actor.trail.keys[rest - 1].stamp),
            percent(taken),
            time(dwell_s)
        );
        docket.report(first..first + count + 1, Symptom::Jump, size_s, size_s, text);
    })
}
