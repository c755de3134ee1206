//! Times move in whole multiples of a power of two that is too large for a frame.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "f32-time",
    title: "32-bit time",
    owner: Owner::Receiver,
    summary: "Time is kept in a 32-bit float, which has grown too coarse.",
    fix: "Keep time in 64-bit floats or integers.",
    evidence: TrackId::Rate,
    rule: Rule::new(Habit, weigh),
};

/// A 32-bit float has steps of this share of its size.
const PRECISION: f64 = f32::EPSILON as f64;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let grid = features.habits.time_grid?;
    let grid_s = grid.size_s;
    let shows = match &features.episode.detail {
        Detail::Tremor => true,
        Detail::RoughSamples(rough) => {
            grid.is_of_stamps && rough.repeated_share == 0.0 && rough.error_s < 2.0 * grid_s
        }
        Detail::BadSteps(steps, _) => {
            !steps.is_disturbed() && steps.worst_error_s.max(steps.stood_s / 2.0) < 2.0 * grid_s
        }
        _ => false,
    };
    let is_a_tick = features.run.tick_s == Some(grid_s) || grid_s == features.habits.interval_s;
    // A grid finer than a frame is no tick that a game would step by.
    let strength = if grid.fits_f32 {
        CERTAIN
    } else if is_a_tick {
        0.0
    } else if grid_s < features.run.frame_s {
        LIKELY
    } else {
        POSSIBLE
    };
    support!(
        strength * given(shows),
        "Time moves in steps of {}, as a 32-bit float does from {:.1} hours on; a frame is {}.",
        time(grid_s),
        grid_s / PRECISION / 3600.0,
        time(features.run.frame_s)
    )
}
