//! Positions lie on a grid that is coarse beside a step, or flicker between two of its lines.

use std::{f64::consts::FRAC_1_SQRT_2, ops::Range};

use glam::DVec3;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Rough, Trail, Wobble},
        words::number,
    },
    stats::{median_of, quantiles_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "quantisation",
    title: "Quantisation",
    owner: Owner::Sender,
    summary: "Positions are rounded too coarsely for the speed at which things move.",
    fix: "Use a finer grid or a local origin, and add hysteresis so that rest stays at rest.",
    evidence: TrackId::Speed,
    detect,
};

/// A grid is seen when a step spans fewer of its lines than this.
const LINES_A_STEP: f64 = 5.0;
const LEAST_FLIPS: usize = 6;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let trail = &actor.trail;
    docket.blame_samples(|stretch| {
        let step =
            median_of(stretch.wobbles.iter().map(|it| it.velocity.length()))? * trail.interval_s;
        let (axis, grid) =
            (0..3).find_map(|axis| Some((axis, grid(trail, stretch, axis, step)?)))?;
        let offs =
            stretch.wobbles.iter().map(|it| it.along_s.hypot(it.across_s) * it.velocity.length());
        let [off] = quantiles_of(offs, [0.9])?;
        let is_its_doing = stretch.wobbles.len() >= 20 && (0.2 * grid..2.0 * grid).contains(&off);
        (is_its_doing && !is_lattice_of_ticks(actor, stretch, axis, grid)).then(|| {
            let text = format!(
                "Positions lie on a grid of {}, and a step is only {}.",
                number(grid),
                number(step)
            );
            (text, stretch.damage_s())
        })
    });

    for (keys, flips, distance) in
        (0..3).flat_map(|axis| dithers(trail, axis)).filter(|_| actor.entity.is_some())
    {
        let text = format!(
            "At rest, its position flipped {flips} times between two values {} apart.",
            number(distance)
        );
        let damage_s = 0.5 * flips as f64 * distance / trail.speed;
        docket.report(
            actor.shots_of(keys),
            Symptom::Judder,
            distance / trail.speed,
            damage_s,
            text,
        );
    }
}

/// The grid that the steps along an axis keep to, if it is coarse.
fn grid(trail: &Trail, stretch: &Rough, axis: usize, step: f64) -> Option<f64> {
    let steps: Vec<_> = trail.keys[stretch.keys.clone()]
        .windows(2)
        // At one speed, lost packets make steps of whole multiples too.
        .filter(|it| it[1].stamp - it[0].stamp < 1.3 * trail.interval_s)
        .map(|it| it[1].pos[axis] - it[0].pos[axis])
        .collect();
    let changes = steps.windows(2).map(|it| (it[1] - it[0]).abs()).filter(|&it| it > 1e-3 * step);
    let candidates = quantiles_of(changes, [0.5, 0.1])?;
    candidates.into_iter().filter(|&grid| grid * LINES_A_STEP > step).find(|&grid| {
        let lines = steps.iter().map(|step| step.abs() / grid).filter(|&lines| lines > 0.01);
        share(lines.map(|lines| lines > 0.9 && (lines - lines.round()).abs() < 0.02)) > 0.75
    })
}

/// At one speed along an axis, whole ticks of time make a grid too.
fn is_lattice_of_ticks(actor: &Actor<'_>, stretch: &Rough, axis: usize, grid: f64) -> bool {
    // Rounding moves a sample along the axes, and an error of timing moves it along the path.
    let is_oblique = |it: &&Wobble| {
        let cosine = it.velocity[axis].abs() / it.velocity.length();
        cosine < 0.985 && (cosine - FRAC_1_SQRT_2).abs() > 0.001
    };
    let is_off = |it: &&Wobble| it.along_s.hypot(it.across_s) * it.velocity.length() > 0.2 * grid;
    let telling = stretch.wobbles.iter().filter(is_oblique).filter(is_off);
    if telling.clone().count() >= 20 {
        return share(telling.map(|it| it.across_s < 0.1 * it.along_s.abs())) > 0.6;
    }
    let speeds = stretch.wobbles.iter().map(|it| it.velocity[axis].abs());
    let rate = speeds.clone().sum::<f64>() / stretch.wobbles.len() as f64 / grid;
    let [slow, fast] = quantiles_of(speeds, [0.1, 0.9]).unwrap_or_default();
    let is_steady = (fast - slow) * 4.0 * actor.trail.interval_s < 2.2 * grid;
    let declared = actor.scene.timeline.capture().header().tick_rate;
    let mut rates = declared
        .into_iter()
        .chain([1.0, 0.5].map(|it| it / actor.trail.interval_s))
        .chain([50.0, 60.0, 64.0]);
    is_steady
        && (rates.any(|known| (known / rate - 1.0).abs() < 0.012)
            || !is_round(grid) && is_tick_rate(rate))
}

/// Whether it is a number that someone would choose: a power of two, or one of few digits.
fn is_round(grid: f64) -> bool {
    let is_whole = |number: f64| (number - number.round()).abs() < 0.002;
    is_whole(grid.log2())
        || is_whole(grid.recip()) && grid < 1.0
        || is_whole(grid / 10_f64.powf(grid.log10().floor()))
}

fn is_tick_rate(rate: f64) -> bool {
    [10.0, 15.0, 20.0, 25.0, 30.0, 32.0, 40.0, 100.0, 120.0, 128.0]
        .iter()
        .any(|known| (known / rate - 1.0).abs() < 0.012)
}

/// Each run of keys in which the entity only flips to and fro along an axis: how often, and how far.
fn dithers(trail: &Trail, axis: usize) -> Vec<(Range<usize>, usize, f64)> {
    let (mut found, mut start, mut flips, mut last) = (Vec::new(), 0, 0, 0.0_f64);
    for key in 1..=trail.keys.len() {
        let step = trail.keys.get(key).map_or(DVec3::NAN, |to| to.pos - trail.keys[key - 1].pos);
        let is_small = step.length() <= 2.0 * last.abs();
        if step[axis] == 0.0 && is_small {
            continue;
        } else if is_small && (step[axis] + last).abs() < 0.01 * last.abs() {
            flips += 1;
        } else {
            found.extend((flips >= LEAST_FLIPS).then_some((start..key, flips, last.abs())));
            (start, flips) = (key - 1, 0);
        }
        last = step[axis];
    }
    found
}
