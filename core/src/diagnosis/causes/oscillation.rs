//! The lag swings up and down at rates that can be seen, while the link is steady.

use std::ops::Range;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Culprit, Shot},
        words::{percent, time},
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "oscillation",
    title: "Catch-up oscillation",
    owner: Owner::Settings,
    summary: "The render clock overcorrects, running fast and slow by turns on a steady link.",
    fix: "Give the correction a dead band and a proportional rate, and filter by time.",
    evidence: TrackId::Rate,
    detect,
};

/// The lag must turn back by this much to count as having turned.
const LEAST_SWING_S: f64 = 0.012;
/// Slower corrections are not seen, unless they add up to a wide swing.
const LEAST_RATE: f64 = 0.045;
const WIDE_SWING_S: f64 = 0.04;

/// A shot, and the lag in it.
type Point = (usize, f64);

/// The lag's way from one turning point to the next.
struct Leg {
    shots: Range<usize>,
    swing_s: f64,
    /// How far playback was off real time along its middle.
    rate: f64,
}

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let lag = |(index, shot): (usize, &Shot)| {
        Some((index, shot.at - shot.moment()? - actor.stream.drifted_s(shot.at)))
    };
    // A curve through the keys is ahead of the trail and behind it by turns.
    let is_exact = |(_, shot): &(usize, &Shot)| {
        shot.clock.is_some() || actor.trail.slack_s(shot.shown) < 0.003
    };
    let points: Vec<_> = actor.shots.iter().enumerate().filter(is_exact).filter_map(lag).collect();
    let legs: Vec<_> =
        turns(&points).windows(2).map(|it| leg(actor, docket, &points[it[0]..=it[1]])).collect();
    let mut spells = Vec::new();
    for row in legs.split(Option::is_none).filter(|row| row.len() >= 3) {
        let row: Vec<_> = row.iter().flatten().collect();
        let shots = row[0].shots.start..row[row.len() - 1].shots.end;
        let ats = actor.shots[shots.start].at..actor.shots[shots.end - 1].at;
        let mean =
            |of: fn(&Leg) -> f64| row.iter().map(|leg| of(leg)).sum::<f64>() / row.len() as f64;
        let (swing_s, rate) = (mean(|leg| leg.swing_s), mean(|leg| leg.rate));
        let text = format!(
            "Playback runs {} fast and slow by turns, every {}, so that the lag swings by {} on a steady link.",
            percent(rate),
            time(2.0 * (ats.end - ats.start) / row.len() as f64),
            time(swing_s)
        );
        spells.push((ats.start - 1.5..ats.end + 1.5, text.clone()));
        docket.report(shots, Symptom::UnevenSpeed, swing_s, 0.5 * swing_s * row.len() as f64, text);
    }

    docket.blame_during(&spells);

    // One overcorrection: the clock has run too far ahead by itself, and is slow to come back.
    let Some(usual_s) = actor.usual_lag_s.filter(|&lag_s| lag_s > actor.needed_lag_s()) else {
        return;
    };
    docket.blame_droughts(Culprit::Routine, |drought| {
        let declared_s = actor.scene.declared_delay_s(actor.shots[drought.shot].frame);
        let ahead_s = usual_s - drought.lag_s.unwrap_or(0.0);
        let is_its_own = ahead_s > 0.015 + actor.stream.high_jitter_s + drought.late_s;
        (is_its_own && declared_s.is_none_or(|delay_s| delay_s > actor.needed_lag_s())).then(|| {
            format!(
                "The render clock had run {} ahead of its usual lag of {}, on a steady link.",
                time(ahead_s),
                time(usual_s)
            )
        })
    });
}

/// The places among `points` at which the lag turns.
fn turns(points: &[Point]) -> Vec<usize> {
    let (mut turns, mut extreme, mut way) = (Vec::new(), 0, 0.0);
    for (place, point) in points.iter().enumerate() {
        let moved_s = point.1 - points[extreme].1;
        if moved_s * way > 0.0 {
            extreme = place;
        } else if moved_s.abs() > LEAST_SWING_S {
            turns.push(extreme);
            (extreme, way) = (place, moved_s.signum());
        }
    }
    turns.extend((way != 0.0).then_some(extreme));
    turns
}

/// A leg, if it is gradual, quick enough to see, and no answer to anything that the link did.
fn leg(actor: &Actor<'_>, docket: &Docket<'_>, points: &[Point]) -> Option<Leg> {
    let (first, last) = (points.first()?, points.last()?);
    let (from, to) = (&actor.shots[first.0], &actor.shots[last.0]);
    let swing_s = last.1 - first.1;
    let passing = |share: f64| points.iter().find(|it| (it.1 - first.1) / swing_s >= share);
    let (early, late) = (passing(0.15)?, passing(0.85)?);
    let rate = (late.1 - early.1).abs() / (actor.shots[late.0].at - actor.shots[early.0].at);
    let steps = points
        .windows(2)
        .filter(|it| it[1].0 == it[0].0 + 1)
        .map(|it| (it[1].1 - it[0].1) / swing_s);
    let is_gradual = late.0 >= early.0 + 2
        && steps.clone().all(|step| step < 0.45)
        && share(steps.map(|step| step < -0.01)) < 0.15;
    let stamps = actor.trail.keys[from.newest].stamp - 1.0..actor.trail.keys[to.newest].stamp;
    // Where it ran out of samples, much less jitter than the swing is enough to have set it off.
    let has_starved = actor.shots[first.0..=last.0].iter().any(|shot| shot.starved_on.is_some());
    let harmless_s = match has_starved {
        true => (0.5 * swing_s.abs()).max(LEAST_SWING_S),
        false => swing_s.abs().max(actor.stream.late_s),
    };
    let is_calm = actor.stream.stamped(stamps.clone()).iter().all(|it| it.jitter_s() < harmless_s);
    let keys = &actor.trail.keys[actor.trail.locate(stamps.start)..=to.newest];
    let longest_gap_s = actor.trail.interval_s + swing_s.abs();
    let is_calm = is_calm && keys.windows(2).all(|it| it[1].stamp - it[0].stamp < longest_gap_s);
    let is_seen = rate > LEAST_RATE || rate > 0.4 * LEAST_RATE && swing_s.abs() > WIDE_SWING_S;
    let is_its_own = is_calm
        && !docket.has_explained(first.0..last.0)
        && !docket.has_stall_in(from.at - 1.0..to.at);
    (is_gradual && is_its_own && is_seen).then(|| Leg {
        shots: first.0..last.0 + 1,
        swing_s: swing_s.abs(),
        rate,
    })
}
