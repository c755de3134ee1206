//! Finds a smoothing filter between the interpolator and the screen.
//!
//! A filter `x += α (input - x)` trails its input by some lag, so `input = x + lag × velocity`. Plain
//! delay trails too, but only a filter cuts corners. So where the input was not recorded, a filter
//! shows as a lag for which those inputs follow the path far better than the drawn positions do.

use glam::{DMat2, DVec2, DVec3};

use crate::{
    diagnosis::thresholds::MOST,
    observe::{DrawnFrame, Motion},
    stats::{Fit, median_of, quantiles_of, share},
};

/// The lags that are tried. A shorter one is not felt.
const LEAST_LAG_S: f64 = 0.008;
const LONGEST_LAG_S: f64 = 0.5;
/// The pose must trail the recorded input at least this closely in step with its velocity.
const RAW_CORRELATION: f64 = 0.85;
/// The movement is fitted in blocks this long, of which so many are used, each by so many frames.
const BLOCK_S: f64 = 0.6;
const MOST_BLOCKS: usize = 24;
const FRAMES_A_BLOCK: usize = 20;
/// A block that follows its path this well has no corner that could tell.
const TELLING_MISFIT_S: f64 = 1e-4;
/// Undoing the filter must leave no more than this share of a block's misfit, in half the blocks.
const MISFIT_LEFT: f64 = 0.45;
/// And their lags must be within this ratio.
const AGREEING_RATIO: f64 = 1.6;

/// The filter's lag, if there is one.
pub(super) fn lag_s(motion: &Motion<'_>) -> Option<f64> {
    let is_where_clock_says =
        |frame: &DrawnFrame| frame.clock.is_some() && frame.off_path_s.length() < LEAST_LAG_S / 4.0;
    let follows_clock =
        share(motion.some_frames().filter(|frame| !frame.stands()).map(is_where_clock_says))
            > MOST.1;
    if !motion.has_poses || motion.run.is_replayed() || follows_clock {
        return None;
    }
    // A pose that trails its clock and is off the path is not merely late.
    let by_clock =
        |frame: &DrawnFrame| Some(motion.place(frame.clock?.min(motion.path.sent(frame.newest))));
    let lag_s = match motion.raw(motion.frames.last()?) {
        Some(_) => trailing_s(motion, |frame| motion.raw(frame)),
        None => from_shape(motion).or_else(|| trailing_s(motion, by_clock)),
    };
    lag_s.filter(|&lag_s| lag_s > LEAST_LAG_S)
}

fn trailing_s(motion: &Motion<'_>, input: impl Fn(&DrawnFrame) -> Option<DVec3>) -> Option<f64> {
    let mut fit = Fit::default();
    for frame in motion.some_frames().filter(|frame| !frame.stands()) {
        let trailing = input(frame)? - frame.pos;
        // Scaled alike, so that no teleport outweighs the rest.
        let speed = frame.velocity().length().max(motion.path.usual_speed());
        let scale = speed.max(trailing.length() / LONGEST_LAG_S);
        fit.add_vectors(frame.velocity() / scale, trailing / scale);
    }
    (fit.correlation() > RAW_CORRELATION).then(|| fit.slope())
}

fn from_shape(motion: &Motion<'_>) -> Option<f64> {
    let block_len = ((BLOCK_S / motion.run.frame_s) as usize).max(8);
    let is_calm =
        |frame: &DrawnFrame| frame.is_judged && !frame.stands() && frame.starved_on.is_none();
    let blocks: Vec<_> =
        motion.frames.chunks_exact(block_len).filter(|block| block.iter().all(is_calm)).collect();
    let blocks = blocks.iter().step_by(1 + blocks.len() / (4 * MOST_BLOCKS));
    let with_misfit = blocks.map(|block| (block, misfit_s(motion, block, 0.0)));
    let telling: Vec<_> = with_misfit
        .filter(|&(_, misfit_s)| misfit_s > TELLING_MISFIT_S)
        .take(MOST_BLOCKS)
        .collect();
    let fitted = telling.iter().filter_map(|&(block, unfiltered_s)| {
        let (lag_s, misfit_s) = best_lag_s(motion, block);
        (misfit_s < MISFIT_LEFT * unfiltered_s).then_some(lag_s)
    });
    let lags_s: Vec<_> = fitted.collect();
    let is_common = lags_s.len() >= 2 && 2 * lags_s.len() >= telling.len();
    let [low_s, lag_s, high_s] = quantiles_of(lags_s, [0.25, 0.5, 0.75])?;
    (is_common && high_s < AGREEING_RATIO * low_s && lag_s > motion.path.interval_s() / 5.0)
        .then_some(lag_s)
}

/// The lag that fits a block best, and its misfit: by even ratios first, and then by ever smaller ones.
fn best_lag_s(motion: &Motion<'_>, block: &[DrawnFrame]) -> (f64, f64) {
    let tried = |lag_s: f64| (lag_s, misfit_s(motion, block, lag_s));
    let better = |best: (f64, f64), other: (f64, f64)| if other.1 < best.1 { other } else { best };
    let mut ratio = 1.5_f64;
    let coarse = std::iter::successors(Some(LEAST_LAG_S), |lag_s| {
        Some(lag_s * ratio).filter(|&next_s| next_s < LONGEST_LAG_S)
    });
    let mut best = coarse.map(tried).fold((0.0, f64::INFINITY), better);
    for _ in 0..5 {
        ratio = ratio.sqrt();
        best = [best.0 * ratio, best.0 / ratio].map(tried).into_iter().fold(best, better);
    }
    best
}

/// How far the inputs that a lag implies are from a steady walk along the path, at the best delay and rate.
fn misfit_s(motion: &Motion<'_>, block: &[DrawnFrame], lag_s: f64) -> f64 {
    const ROUNDS: usize = 3;
    const MOST_DRIFT: f64 = 0.05;
    let speed = motion.path.usual_speed();
    let frames = block.iter().step_by((block.len() / FRAMES_A_BLOCK).max(1));
    let middle_at = block[block.len() / 2].at;
    let behind_s = median_of(frames.clone().map(|frame| frame.at - frame.shown)).unwrap_or(0.0);
    // A filter whose gain is in proportion to the frame time trails less after a longer frame.
    let input = |frame: &DrawnFrame| {
        let trailing_s =
            if lag_s > 0.0 { lag_s + (motion.run.frame_s - frame.step_s) * 0.75 } else { 0.0 };
        frame.pos + frame.velocity() * trailing_s
    };
    let mut middle_sent = middle_at - behind_s + lag_s;
    let mut rate = 1.0;
    let mut squares = 0.0;
    // Gauss-Newton: each round fits a line in time to how far along the path the inputs are off.
    for _ in 0..ROUNDS {
        let mut normal = DMat2::ZERO;
        let mut along = DVec2::ZERO;
        squares = 0.0;
        for frame in frames.clone() {
            let since_s = frame.at - middle_at;
            let sent = middle_sent + rate * since_s;
            let off_s = (input(frame) - motion.place(sent)) / speed;
            let pace = motion.path.velocity_at(sent) / speed;
            let line = DVec2::new(1.0, since_s);
            normal += DMat2::from_cols(line, line * since_s) * pace.length_squared();
            along += line * off_s.dot(pace);
            squares += off_s.length_squared();
        }
        if normal.determinant() > 1e-9 {
            let correction = normal.inverse() * along;
            middle_sent += correction.x;
            rate = (rate + correction.y).clamp(1.0 - MOST_DRIFT, 1.0 + MOST_DRIFT);
        }
    }
    (squares / frames.count() as f64).sqrt()
}
