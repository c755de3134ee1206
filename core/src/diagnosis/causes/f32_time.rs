//! Times move in whole multiples of a power of two that is too large for a frame.

use crate::{
    diagnosis::{
        Cause, Evidence, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Shot},
        words::time,
    },
    stats::share,
};

pub(super) static CAUSE: Cause = Cause {
    name: "f32-time",
    title: "32-bit time",
    owner: Owner::Receiver,
    summary: "Time is kept in a 32-bit float, which has grown too coarse.",
    fix: "Keep time in 64-bit floats or integers.",
    evidence: Evidence::Rate,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    type Reading = fn(&Shot) -> Option<f64>;
    let clocks: [(&str, Reading); 3] = [
        ("`at`", |shot| Some(shot.at)),
        ("The render clock", |shot| shot.clock),
        ("The shown moment", |shot| {
            (shot.is_free || shot.is_held && shot.starved_on.is_none()).then_some(shot.shown)
        }),
    ];
    let frame_s = actor.scene.frame_s;
    for (name, read) in clocks.into_iter().filter(|_| !actor.scene.is_replayed()) {
        let steps = actor
            .all_steps()
            .filter_map(|(before, shot)| Some((read(shot)? - read(before)?, shot.step_s)));
        let steps: Vec<_> = steps.step_by(1 + actor.shots.len() / 2000).collect();
        let Some(grid_s) = grid_s(&steps, frame_s) else { continue };
        // At that size a float has just this grid. Otherwise it could be ticks, at 32 or 64 a second.
        let size = actor.shots.last().and_then(read).or(actor.shots.last().map(|shot| shot.shown));
        let is_certain =
            size.is_some_and(|size| (0.99..4.0).contains(&(size.abs() / grid_s / 23_f64.exp2())));
        let tick_rate = actor.scene.timeline.capture().header().tick_rate;
        let is_tick = |tick_s: f64| (tick_s / grid_s - 1.0).abs() < 0.01;
        let is_ticks =
            is_tick(actor.trail.interval_s) || tick_rate.is_some_and(|rate| is_tick(rate.recip()));
        let is_uneven =
            share(steps.iter().map(|it| (it.0 - frame_s).abs() > 0.5 * grid_s.min(frame_s))) > 0.02;
        if is_certain || is_uneven && !is_ticks {
            let text = format!(
                "{name} moves in steps of {}, as a 32-bit float does from {:.1} hours on; a frame is {}.",
                time(grid_s),
                grid_s * 23_f64.exp2() / 3600.0,
                time(frame_s)
            );
            let damage_s = 0.15 * (grid_s / frame_s).min(2.0) * actor.moving_s();
            docket.blame_all(&text.clone().into());
            return docket.report(
                0..actor.shots.len(),
                Symptom::UnevenSpeed,
                grid_s,
                damage_s,
                text,
            );
        }
    }
}

/// The coarsest power of two that nearly all steps are multiples of, down to a tenth of a frame.
fn grid_s(steps: &[(f64, f64)], frame_s: f64) -> Option<f64> {
    let moving: Vec<_> =
        steps.iter().map(|it| it.0).filter(|&step_s| step_s.abs() > 1e-4).collect();
    let is_multiple = |step_s: f64, grid_s: f64| {
        let multiple = (step_s / grid_s).round();
        multiple != 0.0 && (step_s - multiple * grid_s).abs() < (0.01 * grid_s).min(5e-5)
    };
    let grids_s = (1..12).map(|power| 0.5_f64.powi(power)).take_while(|&it| it > 0.1 * frame_s);
    grids_s
        .filter(|_| moving.len() >= 20)
        .find(|&grid_s| share(moving.iter().map(|&it| is_multiple(it, grid_s))) > 0.9)
}
