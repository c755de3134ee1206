//! Finds a smoothing filter between the interpolator and the screen, and takes it out again.
//!
//! A filter `x += α (input - x)` trails its input by `c` seconds, so `input = x + c × velocity`. Pure
//! delay trails too, but only the filter cuts corners: it shows as a `c` for which those inputs lie
//! on the trail far better than the drawn positions do.

use glam::DVec3;

use super::{Shot, Trail};
use crate::stats::{median_of, quantiles_of};

const BLOCKS: usize = 16;
const BLOCK_S: f64 = 0.6;
const SHOTS_A_BLOCK: usize = 20;
/// The lags that are tried: each is this many times the one before.
const LEAST_LAG_S: f64 = 0.012;
const LAG_RATIO: f64 = 1.5;
const LAGS: i32 = 10;

/// How a game works out `α` from the frame time.
#[derive(Clone, Copy, Debug)]
enum Gain {
    Proportional,
    Exponential,
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::diagnosis) struct Filter {
    pub lag_s: f64,
    gain: Gain,
    frame_s: f64,
}

impl Filter {
    /// The filter that turns `raw`, the interpolator's own output, into the shots.
    pub(super) fn from_raw(
        shots: &[Shot],
        frame_s: f64,
        raw: impl Fn(&Shot) -> Option<DVec3>,
    ) -> Option<Self> {
        let (mut velocities, mut trailings, mut products) = (0.0, 0.0, 0.0);
        for pair in shots.windows(2).filter(|pair| pair[1].is_judged) {
            let velocity = (pair[1].pos - pair[0].pos) / pair[1].step_s;
            let trailing = raw(&pair[1]).map_or(DVec3::ZERO, |raw| raw - pair[1].pos);
            // Directions only, so that no teleport outweighs the rest.
            let weight = velocity.length_squared().max(trailing.length_squared() / 0.01).recip();
            if weight.is_finite() {
                velocities += weight * velocity.length_squared();
                trailings += weight * trailing.length_squared();
                products += weight * velocity.dot(trailing);
            }
        }
        let lag_s = products / velocities;
        let fits = lag_s > 0.5 * LEAST_LAG_S && lag_s * products > 0.8 * trailings;
        fits.then_some(Self { lag_s, gain: Gain::Proportional, frame_s })
    }

    /// The filter that the shots give away by themselves.
    pub(super) fn from_shape(trail: &Trail, shots: &[Shot], frame_s: f64) -> Option<Self> {
        let block_len = ((BLOCK_S / frame_s) as usize).max(8);
        let stride = (shots.len() / block_len / BLOCKS).max(1);
        let blocks = shots.chunks_exact(block_len).step_by(stride);
        let none = Self { lag_s: 0.0, gain: Gain::Constant, frame_s };
        let telling: Vec<_> = blocks
            .filter(|block| block.iter().all(|shot| shot.is_judged && !shot.is_held))
            .map(|block| (block, none.misfit_s(trail, block)))
            .filter(|&(_, misfit_s)| misfit_s > 1e-4)
            .collect();
        let fit = |gain: Gain| {
            let fits = telling.iter().map(|&(block, unfiltered_s)| {
                let (filter, misfit_s) = Self { gain, ..none }.fitted(trail, block);
                (filter.lag_s, misfit_s / unfiltered_s)
            });
            let good: Vec<_> = fits.filter(|&(_, left)| left < 0.4).collect();
            let [low, lag_s, high] = quantiles_of(good.iter().map(|it| it.0), [0.25, 0.5, 0.75])?;
            let agree = good.len() >= 2 && 2 * good.len() >= telling.len() && high < 1.5 * low;
            let left = median_of(good.iter().map(|it| it.1))?;
            (agree && lag_s > 0.2 * trail.interval_s)
                .then_some((Self { lag_s, gain, frame_s }, left))
        };
        let fits = [Gain::Proportional, Gain::Exponential, Gain::Constant].map(fit);
        fits.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    /// What went into the filter in a frame.
    pub(super) fn input(&self, before: &Shot, shot: &Shot) -> DVec3 {
        let shorter_s = self.frame_s - shot.step_s;
        let steps = match self.gain {
            _ if shot.step_s <= 0.0 => 0.0,
            Gain::Proportional => (self.lag_s + shorter_s) / shot.step_s,
            Gain::Exponential => (self.lag_s + 0.5 * shorter_s) / shot.step_s,
            Gain::Constant => self.lag_s / self.frame_s,
        };
        shot.pos + (shot.pos - before.pos) * steps.max(0.0)
    }

    fn fitted(self, trail: &Trail, block: &[Shot]) -> (Self, f64) {
        let tried = |lag_s: f64| {
            let filter = Self { lag_s, ..self };
            (filter, filter.misfit_s(trail, block))
        };
        let better = |a: (Self, f64), b: (Self, f64)| if b.1 < a.1 { b } else { a };
        let coarse = (1..LAGS).map(|power| tried(LEAST_LAG_S * LAG_RATIO.powi(power)));
        (1..7).fold(coarse.fold(tried(LEAST_LAG_S), better), |best, halvings| {
            let ratio = LAG_RATIO.powf(0.5_f64.powi(halvings));
            [best.0.lag_s * ratio, best.0.lag_s / ratio].map(tried).into_iter().fold(best, better)
        })
    }

    /// How far the inputs are from a steady walk along the trail, at the best lag and rate.
    fn misfit_s(&self, trail: &Trail, block: &[Shot]) -> f64 {
        let pairs = block.windows(2).step_by((block.len() / SHOTS_A_BLOCK).max(1));
        let middle = &block[block.len() / 2];
        let lag_s = median_of(pairs.clone().map(|it| it[1].at - it[1].shown)).unwrap_or(0.0);
        let (mut start, mut rate, mut squares) = (middle.at - lag_s + self.lag_s, 1.0, 0.0);
        for _ in 0..3 {
            let [mut w, mut wt, mut wtt, mut r, mut rt] = [0.0; 5];
            squares = 0.0;
            for pair in pairs.clone() {
                let t = pair[1].at - middle.at;
                let off =
                    (self.input(&pair[0], &pair[1]) - trail.at(start + rate * t)) / trail.speed;
                let pace = trail.velocity_at(start + rate * t) / trail.speed;
                let (weight, along) = (pace.length_squared(), off.dot(pace));
                (w, wt, wtt) = (w + weight, wt + weight * t, wtt + weight * t * t);
                (r, rt, squares) = (r + along, rt + along * t, squares + off.length_squared());
            }
            let determinant = w * wtt - wt * wt;
            if determinant > 1e-9 {
                start += (r * wtt - rt * wt) / determinant;
                rate = (rate + (rt * w - r * wt) / determinant).clamp(0.95, 1.05);
            }
        }
        (squares / pairs.count() as f64).sqrt()
    }
}
