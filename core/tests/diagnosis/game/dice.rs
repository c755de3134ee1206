//! Seeded randomness (SplitMix64).

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Dice(pub u64);

impl Dice {
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + self.unit() * (range.end - range.start)
    }

    pub fn around(&mut self, reach: f64) -> f64 {
        self.within(-reach..reach)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// One of the usual rates, in order, or as often any rate between the least and the greatest.
    pub fn rate(&mut self, usual: &[f64]) -> f64 {
        let any = self.within(usual[0].ln()..usual[usual.len() - 1].ln()).exp();
        if self.chance(0.5) { any } else { self.pick(usual) }
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[(self.unit() * options.len() as f64) as usize].clone()
    }
}
