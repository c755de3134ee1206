//! Times move in whole multiples of a power of two that is too large for a frame.

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Shot},
        words::time,
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "f32-time",
    title: "32-bit time",
    owner: Owner::Receiver,
    summary: "Time is kept in a 32-bit float, which has grown too coarse.",
    fix: "Keep time in 64-bit floats or integers.",
    evidence: TrackId::Rate,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (frame_s, keys) = (actor.scene.frame_s, &actor.trail.keys);
    let steps_s = |read: fn(&Shot) -> Option<f64>| {
        let steps = actor.all_steps().step_by(1 + actor.shots.len() / 2001);
        Vec::from_iter(steps.filter_map(|(before, shot)| Some(read(shot)? - read(before)?)))
    };
    let last = &actor.shots[actor.shots.len() - 1];
    let clocks = [
        ("`sent`", Vec::from_iter(keys.windows(2).take(2000).map(|it| it[1].stamp - it[0].stamp))),
        ("`at`", steps_s(|shot| Some(shot.at))),
        (
            "The render clock",
            steps_s(|shot| {
                shot.moment().or((shot.is_held && shot.error_s > 0.0).then_some(shot.shown))
            }),
        ),
    ];
    let played = if actor.scene.is_replayed() { 1 } else { clocks.len() };
    for (name, steps_s) in clocks.into_iter().take(played) {
        let Some(grid_s) = grid_s(&steps_s, frame_s) else { continue };
        // At that size a float has just this grid. Otherwise it may be that of 32 or 64 ticks a second.
        let fits = |size: f64| (0.99..4.0).contains(&(size.abs() / grid_s / 23_f64.exp2()));
        let is_certain = fits(last.at) || fits(last.shown);
        let tick_s = actor.scene.timeline.capture().header().tick_rate.map(f64::recip);
        let ticks_s = [tick_s, Some(actor.trail.interval_s), Some(1.0 / 32.0), Some(1.0 / 64.0)];
        let may_be_ticks = name == "`sent`" || ticks_s.contains(&Some(grid_s));
        let is_even = steps_s.iter().all(|step_s| (step_s - steps_s[0]).abs() < 0.5 * grid_s);
        let is_coarse = grid_s > frame_s.max(0.02) || name == "The render clock" && is_certain;
        if (is_certain || !may_be_ticks) && (!is_even || is_certain && is_coarse) {
            let text = format!(
                "{name} moves in steps of {}, as a 32-bit float does from {:.1} hours on; a frame is {}.",
                time(grid_s),
                grid_s * 23_f64.exp2() / 3600.0,
                time(frame_s)
            );
            let damage_s = 0.15 * (grid_s / frame_s).min(2.0) * actor.moving_s();
            docket.blame_all(&text.clone().into());
            docket.blame_samples(|it| (name == "`sent`").then(|| (text.clone(), it.damage_s())));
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
fn grid_s(steps_s: &[f64], frame_s: f64) -> Option<f64> {
    let moving: Vec<_> = steps_s.iter().copied().filter(|&step_s| step_s.abs() > 1e-4).collect();
    let is_multiple = |step_s: f64, grid_s: f64| {
        let multiple = (step_s / grid_s).round();
        multiple != 0.0 && (step_s - multiple * grid_s).abs() < (0.01 * grid_s).min(5e-5)
    };
    let grids_s = (1..12).map(|power| 0.5_f64.powi(power)).take_while(|&it| it > 0.1 * frame_s);
    grids_s
        .filter(|_| moving.len() >= 20)
        .find(|&grid_s| share(moving.iter().map(|&it| is_multiple(it, grid_s))) > 0.9)
}
