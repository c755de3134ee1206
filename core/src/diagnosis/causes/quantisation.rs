//! Positions lie on a grid that is coarse beside a step, or flicker between two of its lines.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "quantisation",
    title: "Quantisation",
    owner: Owner::Sender,
    summary: "Positions are rounded too coarsely for the speed at which things move.",
    fix: "Use a finer grid or a local origin, and add hysteresis so that rest stays at rest.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["tick"]),
};

/// Rounding at changing speeds makes no pattern. Errors that repeat this closely come from a clock.
const PERIODIC: f64 = 0.8;
/// A grid is that of the declared ticks if their lengths differ by less than this share.
const SAME_TICK_SHARE: f64 = 0.03;

fn weigh(features: &Features<'_>) -> Option<Support> {
    if let Detail::Dither(dither) = &features.episode.detail {
        return support!(
            LIKELY,
            "At rest, its position flipped {} times between two values {} apart.",
            dither.flips,
            number(dither.distance)
        );
    }
    let rough = features.rough_samples()?;
    let grid = rough.grid.filter(|_| !rough.repeats_ticks)?;
    let score = match (grid.or_tick_s, features.run.tick_s) {
        _ if rough.is_even_by_tick == Some(true) || rough.is_even_by_origin == Some(true) => 0.0,
        (None, _) if rough.is_mistimed && rough.periodicity > PERIODIC => POSSIBLE,
        (None, _) => CERTAIN,
        // A step that is a whole number of the grid's ticks cannot have been made by them.
        (Some(tick_s), Some(declared_s))
            if (tick_s / declared_s - 1.0).abs() > SAME_TICK_SHARE
                && (tick_s / features.habits.interval_s - 1.0).abs() > SAME_TICK_SHARE =>
        {
            CERTAIN
        }
        (Some(_), _) => PROBABLE,
    };
    support!(
        score,
        "Positions lie on a grid of {}, and a step is only {}.",
        number(grid.size),
        number(rough.usual_step)
    )
}
