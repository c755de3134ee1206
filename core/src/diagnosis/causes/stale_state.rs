//! A position is repeated in mid-movement. A real stop lasts, and no step makes up for it.

use std::ops::Range;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::{Docket, Note},
        evidence::{Actor, Approach, Trail},
        words::{count, percent, time},
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "stale-state",
    title: "Stale state",
    owner: Owner::Sender,
    summary: "The sender repeated old states under new stamps.",
    fix: "Forward the stamp of whoever sampled the state, and send no faster than you simulate.",
    evidence: TrackId::Speed,
    detect,
};

/// A pause with no make-up step is stale only if it is this short, and recurs this often.
const BLINK_S: f64 = 0.11;
const RECURRING_SHARE: f64 = 0.04;

/// Keys that repeat the one before them, between steps that go the same way.
struct Repeat {
    keys: Range<usize>,
    span_s: f64,
    is_made_up: bool,
}

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let trail = &actor.trail;
    let Some(entity) = actor.entity else { return };
    if docket.has_blamed(&super::quantisation::CAUSE) || docket.has_blamed(&super::f32_time::CAUSE)
    {
        return;
    }
    let repeats = repeats(trail);
    let has_origin = entity.samples.origin(0).is_some();
    let note = |text| {
        if has_origin {
            Note::from(text)
        } else {
            Note::doubtful(text, &[&super::quantisation::CAUSE], "origin")
        }
    };
    let within = |keys: &Range<usize>| {
        let first_from = |key: usize| repeats.partition_point(|it| it.keys.start < key);
        &repeats[first_from(keys.start)..first_from(keys.end)]
    };
    docket.blame_samples(|stretch| {
        let stale = || {
            within(&stretch.keys)
                .iter()
                .filter(|it| it.is_made_up || it.span_s <= BLINK_S.max(1.1 * trail.interval_s))
        };
        let moving = stretch.keys.clone().filter(|&key| trail.step(key) > 0.0).count();
        let is_recurring = stale().count() as f64 > (RECURRING_SHARE * moving as f64).max(4.0);
        let repeated =
            stale().map(|it| it.keys.len()).sum::<usize>() as f64 / stretch.keys.len() as f64;
        let text =
            format!("{} of its samples repeat the one before, in mid-movement.", percent(repeated));
        is_recurring.then(|| (note(text), stale().map(|it| it.span_s).sum()))
    });
    docket.blame_samples(|stretch| {
        let origin = |key: usize| entity.samples.origin(trail.keys[key].row);
        let text = format!(
            "Samples are up to {} older or newer than their stamps say; by `origin` they are even.",
            time(stretch.error_s)
        );
        let is_relayed =
            |key: usize| origin(key).is_some_and(|origin| trail.keys[key].stamp - origin > 0.001);
        let is_stale = stretch.is_mistimed && share(stretch.keys.clone().map(is_relayed)) > 0.9;
        (is_stale && stretch.is_smooth_by(trail, origin)).then(|| (text, stretch.damage_s()))
    });
    let is_rare = !docket.has_blamed(&CAUSE);
    for repeat in repeats.iter().filter(|it| is_rare && it.is_made_up) {
        let text = format!(
            "{} repeated one position for {}, and the next made up for it.",
            count(repeat.keys.len(), "sample"),
            time(repeat.span_s)
        );
        let shown =
            |key: usize| actor.shots.partition_point(|shot| shot.shown < trail.keys[key].stamp);
        let shots =
            shown(repeat.keys.start - 1)..shown(repeat.keys.end).max(shown(repeat.keys.start - 1));
        docket.report(shots, Symptom::Freeze, repeat.span_s, repeat.span_s, note(text));
    }
    docket
        .excuse_samples(|stretch| is_rare && within(&stretch.keys).iter().any(|it| it.is_made_up));
}

fn repeats(trail: &Trail) -> Vec<Repeat> {
    let (keys, mut repeats, mut start) = (&trail.keys, Vec::new(), 0);
    for key in 2..keys.len().saturating_sub(1) {
        let (repeats_now, repeated) = (trail.step(key - 1) == 0.0, trail.step(key - 2) == 0.0);
        if repeats_now && !repeated {
            start = key;
        } else if repeated && !repeats_now && start > 0 && keys[key - 1].approach == Approach::Moves
        {
            let span_s = keys[key - 1].stamp - keys[start - 1].stamp;
            let [before, after, next] = [start - 2, key - 1, key].map(|it| keys[it].velocity);
            let is_brisk = before.length() > 0.3 * trail.speed;
            let leaps = keys[key].approach == Approach::Leaps;
            let after =
                if leaps { (keys[key].pos - keys[key - 1].pos) / trail.interval_s } else { after };
            let (pace, missed) = (before.length().max(next.length()), span_s / trail.interval_s);
            let is_made_up =
                (1.0 + 0.4 * missed..2.0 + 1.5 * missed).contains(&(after.length() / pace));
            if is_brisk && before.dot(after) > 0.0 {
                repeats.push(Repeat { keys: start..key, span_s, is_made_up });
            }
        }
    }
    repeats
}
