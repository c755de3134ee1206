//! Whether the game's clocks run at the right speed, and finely enough.

use super::habits::OWN_HABITS_S;
use crate::{
    diagnosis::thresholds::{MOST, NEARLY_ALL},
    observe::{DrawnFrame, Motion},
    stats::{quantiles_of, share},
};

/// The rate of the clock is taken over blocks this long, which even out its steps, and needs so many.
const BLOCK_S: f64 = 0.2;
const LEAST_BLOCKS: usize = 8;
/// A clock that is off real time matters once the delay has moved by this much. One that is only
/// steered, or set anew by each packet, never gets so far.
const ADDS_UP_S: f64 = 0.1;
/// A time is on a grid if it is within this much of a multiple. So many times are looked at.
const ON_GRID_S: f64 = 5e-5;
const TIMES: std::ops::Range<usize> = 30..2000;
/// A grid is coarse from this share of a frame on.
const COARSE_SHARE: f64 = 0.1;

/// One of the times moves in whole multiples of a power of two.
#[derive(Clone, Copy, Debug)]
pub(in crate::diagnosis) struct TimeGrid {
    pub size_s: f64,
    /// A 32-bit float of that time's size has just this grid.
    pub fits_f32: bool,
    pub is_of_stamps: bool,
}

/// The speed of the render clock, if it keeps to one.
pub(super) fn clock_rate(motion: &Motion<'_>) -> Option<f64> {
    let rate = |block: &[DrawnFrame]| {
        let [first, .., last] = block else { return None };
        let is_unbroken =
            block[1..].iter().all(|frame| frame.step_s > 0.0 && frame.known_clock().is_some());
        is_unbroken.then_some((last.known_clock()? - first.known_clock()?) / (last.at - first.at))
    };
    let block_len = ((BLOCK_S / motion.run.frame_s) as usize).max(4);
    let rates: Vec<_> = motion.frames.chunks_exact(block_len).filter_map(rate).collect();
    let delays_s =
        quantiles_of(motion.some_frames().filter_map(|frame| motion.delay_s(frame)), [0.02, 0.98]);
    let adds_up = rates.len() >= LEAST_BLOCKS
        && delays_s.is_some_and(|[least_s, most_s]| most_s - least_s > ADDS_UP_S);
    // A fast clock soon runs dry for good, and shows its rate only before that.
    let has_run_dry = motion.frames.len() as f64 * motion.run.frame_s > OWN_HABITS_S
        && share(motion.some_frames().map(|frame| frame.starved_on.is_some())) > MOST.1;
    let [slow, usual, fast] =
        quantiles_of(rates, [0.25, 0.5, 0.75]).filter(|_| adds_up || has_run_dry)?;
    (fast - slow < (usual - 1.0).abs() / 2.0).then_some(usual)
}

/// What the game's `dt` makes of a second, away from long frames.
pub(super) fn dt_rate(motion: &Motion<'_>) -> Option<f64> {
    let usual =
        motion.frames.iter().filter(|frame| frame.step_s > 0.0 && motion.is_usual_length(frame));
    let steps_s =
        usual.filter_map(|frame| Some((frame.step_s, motion.run.recorded(frame.frame)?.dt?)));
    let (real_s, game_s) =
        steps_s.fold((0.0, 0.0), |(real_s, game_s), (step_s, dt)| (real_s + step_s, game_s + dt));
    Some(game_s / real_s).filter(|&rate| rate > 0.0 && rate < crate::timeline::OTHER_UNITS_RATE)
}

/// The grid of the stamps, the render clock or the frame times, if one is coarse.
pub(super) fn time_grid(motion: &Motion<'_>) -> Option<TimeGrid> {
    let frames = || motion.frames.iter().filter(|_| !motion.run.is_replayed());
    grid_of(motion, (0..motion.path.sample_count()).map(|sample| motion.path.sent(sample)), true)
        .or_else(|| grid_of(motion, frames().filter_map(DrawnFrame::known_clock), false))
        .or_else(|| grid_of(motion, frames().map(|frame| frame.at), false))
}

fn grid_of(
    motion: &Motion<'_>,
    times: impl Iterator<Item = f64>,
    is_of_stamps: bool,
) -> Option<TimeGrid> {
    let mut times: Vec<_> = times.take(TIMES.end).collect();
    times.dedup();
    let last = times.last().filter(|_| times.len() >= TIMES.start)?;
    let is_coarse =
        |size_s: &f64| *size_s > (COARSE_SHARE * motion.run.frame_s).max(10.0 * ON_GRID_S);
    let fits = |size_s: f64, origin: f64| {
        let is_on = |time: f64| (time - (time / size_s).round() * size_s).abs() < ON_GRID_S;
        share(times.iter().map(|time| is_on(time - origin))) > NEARLY_ALL.1
    };
    let f32_size_s = last.abs().log2().floor().exp2() * f64::from(f32::EPSILON);
    if is_coarse(&f32_size_s) && fits(f32_size_s, 0.0) {
        return Some(TimeGrid { size_s: f32_size_s, fits_f32: true, is_of_stamps });
    }
    // A recorder that takes an origin off its times hides their size, but not their grid. Stamps and
    // even steps may be on one by design.
    let is_uneven =
        times.windows(3).any(|times| (times[0] - 2.0 * times[1] + times[2]).abs() > ON_GRID_S);
    let mut sizes_s = (1..).map(|power| 0.5_f64.powi(power)).take_while(is_coarse);
    let size_s = sizes_s.find(|&size_s| is_uneven && !is_of_stamps && fits(size_s, times[0]))?;
    Some(TimeGrid { size_s, fits_f32: false, is_of_stamps })
}
