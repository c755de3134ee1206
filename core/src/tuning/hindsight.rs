//! The cheapest sequence of lags, exactly and in linear time.
//!
//! Take the least cost of all frames so far, as a function of the lag in the last one. That function
//! is convex and piecewise linear, so it can be kept as a list of the kinks in its slope. One more
//! frame changes the list only at its ends and around its minimum. This is known as the "slope trick".
//!
//! A pass forwards builds the function, and notes at each frame which lags are worth having before
//! it. A pass backwards then picks the lags, starting from the cheapest last one.

use std::collections::VecDeque;

/// One frame. It costs `delay_price × lag + stutter_price × max(0, |Δlag| − free_change)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameCost {
    /// The age of its newest sample. No interpolating clock can be closer.
    pub(super) least_lag: f64,
    /// How much the lag may change without counting as stutter.
    pub(super) free_change: f64,
    pub(super) delay_price: f64,
    pub(super) stutter_price: f64,
}

/// The best lags: first for the frame before `frames`, where it is at least `least_lag`, and then for
/// each of them.
pub(super) fn cheapest_lags(least_lag: f64, frames: &[FrameCost]) -> Vec<f64> {
    let mut cost =
        CostFunction { wall: least_lag, below: Kinks::default(), above: Kinks::default() };
    let ranges: Vec<_> = frames.iter().map(|frame| cost.step(frame)).collect();
    let mut lags = vec![cost.minimum(); frames.len() + 1];
    for (index, (frame, range)) in frames.iter().zip(ranges).enumerate().rev() {
        let next = lags[index + 1];
        let without_stutter =
            range.best.max(next - frame.free_change).min(next + frame.free_change);
        lags[index] = without_stutter.min(range.highest).max(range.lowest);
    }
    lags
}

/// The lags that are worth having in a frame. `best` is the cheapest for the frames so far. Rather
/// than go beyond `lowest` or `highest` to suit the next frame, it is cheaper to stutter.
struct LagRange {
    lowest: f64,
    best: f64,
    highest: f64,
}

/// The least cost so far, as a convex function of the last lag. It is infinite below `wall`.
struct CostFunction {
    wall: f64,
    below: Kinks,
    above: Kinks,
}

/// The kinks on one side of the minimum.
#[derive(Default)]
struct Kinks {
    /// The nearest to the minimum is first.
    kinks: VecDeque<Kink>,
    /// Added to every kink's lag, so that all can be moved at once.
    shift: f64,
    /// The sum of their slopes.
    slope: f64,
}

/// A lag at which the function gets steeper, and by how much.
struct Kink {
    lag: f64,
    slope: f64,
}

impl CostFunction {
    fn minimum(&self) -> f64 {
        self.below.nearest().unwrap_or(self.wall)
    }

    /// Adds a frame, and says which lags are worth having in the one before it.
    fn step(&mut self, frame: &FrameCost) -> LagRange {
        // A change of lag costs `stutter_price` at most, so no slope stays steeper than that.
        let best = self.minimum();
        let lowest = self.below.flatten(frame.stutter_price).unwrap_or_else(|| {
            self.below.push_farthest(self.wall, frame.stutter_price - self.below.slope);
            self.wall
        });
        let highest = self.above.flatten(frame.stutter_price).unwrap_or(f64::INFINITY);
        // A small change is free, which widens the minimum.
        self.below.shift -= frame.free_change;
        self.above.shift += frame.free_change;
        self.raise_wall(frame.least_lag);
        self.tilt(frame.delay_price);
        LagRange { lowest, best, highest }
    }

    fn raise_wall(&mut self, wall: f64) {
        self.wall = wall;
        while self.below.farthest().is_some_and(|lag| lag <= wall) {
            self.below.take_farthest(f64::INFINITY);
        }
        let mut slope = 0.0;
        while self.above.nearest().is_some_and(|lag| lag <= wall) {
            slope += self.above.take_nearest(f64::INFINITY);
        }
        self.above.push_nearest(wall, slope);
    }

    /// Adds `slope` everywhere. The minimum moves to a lower lag, past kinks that add up to that slope.
    fn tilt(&mut self, mut slope: f64) {
        while slope > 0.0 {
            let lag = self.minimum();
            let taken =
                if self.below.kinks.is_empty() { slope } else { self.below.take_nearest(slope) };
            self.above.push_nearest(lag, taken);
            slope -= taken;
        }
    }
}

impl Kinks {
    fn nearest(&self) -> Option<f64> {
        Some(self.kinks.front()?.lag + self.shift)
    }

    fn farthest(&self) -> Option<f64> {
        Some(self.kinks.back()?.lag + self.shift)
    }

    fn push_nearest(&mut self, lag: f64, slope: f64) {
        if slope > 0.0 {
            self.kinks.push_front(Kink { lag: lag - self.shift, slope });
            self.slope += slope;
        }
    }

    fn push_farthest(&mut self, lag: f64, slope: f64) {
        if slope > 0.0 {
            self.kinks.push_back(Kink { lag: lag - self.shift, slope });
            self.slope += slope;
        }
    }

    fn take_nearest(&mut self, most: f64) -> f64 {
        self.take(0, most)
    }

    fn take_farthest(&mut self, most: f64) -> f64 {
        self.take(self.kinks.len() - 1, most)
    }

    /// Takes up to `most` of a kink's slope, and says how much it took.
    fn take(&mut self, index: usize, most: f64) -> f64 {
        let taken = self.kinks[index].slope.min(most);
        self.kinks[index].slope -= taken;
        if self.kinks[index].slope <= 0.0 {
            self.kinks.remove(index);
        }
        self.slope -= taken;
        taken
    }

    /// Limits the slope to `most`, and gives the lag at which it was cut, if it was.
    fn flatten(&mut self, most: f64) -> Option<f64> {
        let mut excess = self.slope - most;
        let mut cut = None;
        while excess > 0.0 && !self.kinks.is_empty() {
            cut = self.farthest();
            excess -= self.take_farthest(excess);
        }
        cut
    }
}
