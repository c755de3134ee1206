//! The cheapest sequence of lags, exactly and in linear time.
//!
//! The least cost of ending a frame at lag `x` is convex and piecewise linear in `x`, so it is known by
//! the kinks in its slope, and a frame changes those only at the ends and at the minimum (the "slope
//! trick"). A pass forwards notes what each frame would want of the one before; a pass back obeys.

use std::collections::VecDeque;

/// One frame. It costs `delay_price × lag + stutter_price × max(0, |Δlag| − free)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) least_lag: f64,
    pub(super) free: f64,
    pub(super) delay_price: f64,
    pub(super) stutter_price: f64,
}

/// The best lag for a frame before the first, which is at least `least_lag`, and for each frame.
pub(super) fn cheapest_lags(least_lag: f64, frames: &[Terms]) -> Vec<f64> {
    let mut cost = Convex { wall: least_lag, below: Side::default(), above: Side::default() };
    let wishes: Vec<_> = frames.iter().map(|terms| cost.step(terms)).collect();
    let mut lags = vec![cost.minimum(); frames.len() + 1];
    for (index, (terms, wish)) in frames.iter().zip(wishes).enumerate().rev() {
        let next = lags[index + 1];
        let unpaid = wish.best.max(next - terms.free).min(next + terms.free);
        lags[index] = unpaid.min(wish.highest).max(wish.lowest);
    }
    lags
}

/// A frame's best lag, and those beyond which it is cheaper to stutter into the next frame.
struct Wish {
    lowest: f64,
    best: f64,
    highest: f64,
}

/// A convex function that is infinite below `wall`.
struct Convex {
    wall: f64,
    below: Side,
    above: Side,
}

/// The kinks on one side of the minimum, nearest first: where each is, and how much slope it adds.
#[derive(Default)]
struct Side {
    kinks: VecDeque<(f64, f64)>,
    shift: f64,
    slope: f64,
}

impl Convex {
    fn minimum(&self) -> f64 {
        self.below.nearest().unwrap_or(self.wall)
    }

    fn step(&mut self, terms: &Terms) -> Wish {
        // A change of lag costs `stutter_price` at most, so no slope stays steeper than that.
        let best = self.minimum();
        let lowest = self.below.flatten(terms.stutter_price).unwrap_or_else(|| {
            self.below.push_farthest(self.wall, terms.stutter_price - self.below.slope);
            self.wall
        });
        let highest = self.above.flatten(terms.stutter_price).unwrap_or(f64::INFINITY);
        self.below.shift -= terms.free;
        self.above.shift += terms.free;
        self.raise_wall(terms.least_lag);
        self.tilt(terms.delay_price);
        Wish { lowest, best, highest }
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

    /// Adds `slope` everywhere, which moves the minimum down past as much of it.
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

impl Side {
    fn nearest(&self) -> Option<f64> {
        Some(self.kinks.front()?.0 + self.shift)
    }

    fn farthest(&self) -> Option<f64> {
        Some(self.kinks.back()?.0 + self.shift)
    }

    fn push_nearest(&mut self, lag: f64, slope: f64) {
        if slope > 0.0 {
            self.kinks.push_front((lag - self.shift, slope));
            self.slope += slope;
        }
    }

    fn push_farthest(&mut self, lag: f64, slope: f64) {
        if slope > 0.0 {
            self.kinks.push_back((lag - self.shift, slope));
            self.slope += slope;
        }
    }

    fn take_nearest(&mut self, most: f64) -> f64 {
        self.take(0, most)
    }

    fn take_farthest(&mut self, most: f64) -> f64 {
        self.take(self.kinks.len() - 1, most)
    }

    fn take(&mut self, index: usize, most: f64) -> f64 {
        let taken = self.kinks[index].1.min(most);
        self.kinks[index].1 -= taken;
        if self.kinks[index].1 <= 0.0 {
            self.kinks.remove(index);
        }
        self.slope -= taken;
        taken
    }

    /// Limits the slope to `most`, and gives the lag at which it was cut, if it was.
    fn flatten(&mut self, most: f64) -> Option<f64> {
        let (mut excess, mut cut) = (self.slope - most, None);
        while excess > 0.0 && !self.kinks.is_empty() {
            cut = self.farthest();
            excess -= self.take_farthest(excess);
        }
        cut
    }
}
