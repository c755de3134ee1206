//! The sender leaves a resting entity out, and the game stops short of the last sample or jumps at
//! the first new one.

use crate::diagnosis::{
    Cause, Evidence, Owner, Symptom,
    docket::Docket,
    evidence::{Actor, Approach},
    words::{number, percent, time},
};

pub(super) static CAUSE: Cause = Cause {
    name: "idle-gap",
    title: "Idle gap",
    owner: Owner::Sender,
    summary: "Resting entities are left out of snapshots, and the game mishandles the gap.",
    fix: "Send a final state at rest, and insert a hold key one interval before the first new sample.",
    evidence: Evidence::Speed,
    detect,
};

/// Stopping short by less of the last step is not seen.
const LEAST_SHARE: f64 = 0.04;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keys = &actor.trail.keys;
    docket.blame(|glitch| {
        let (_, first) = glitch.jolts(actor).next().filter(|_| !glitch.is_stall())?;
        let near = actor.trail.locate(first.shown).saturating_sub(1)..=first.newest;
        let rest = near.take(4).find(|&key| key > 0 && keys[key].approach == Approach::Rests)?;
        let gap = time(keys[rest + 1].stamp - keys[rest - 1].stamp);
        Some(format!("It was left out of snapshots for {gap} while it rested, and its first step was then spread over that gap."))
    });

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
                percent(off / step.max(off)),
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
