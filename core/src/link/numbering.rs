//! Turns the numbers on the wire into numbers that only grow.
//!
//! A number that drops has wrapped, is late, or starts over after a reconnect. The time that has
//! passed tells which: it says about how far the numbering should have gone.

/// A packet is taken for late, and not for a fresh start, when it is at most this many behind.
const MAX_MISORDER: i128 = 64;
/// A step from the top of the range to the bottom that is no longer than this is a wrap.
const PLAIN_WRAP: i128 = 4;
/// A leap this far beyond what time explains is a fresh start at a random number.
const MAX_LEAP: f64 = 3000.0;

/// A packet's place: the stretch of unbroken numbering that it belongs to, and its number there.
pub(super) type Place = (u32, i128);

pub(super) struct Numbering {
    modulus: i128,
    interval_s: f64,
    has_stamps: bool,
    has_wrapped: bool,
    /// The `seq`, stamp and place of the highest packet so far.
    highest: Option<(u64, f64, Place)>,
    lowest: i128,
}

impl Numbering {
    pub(super) fn new(greatest_seq: u64, interval_s: Option<f64>, has_stamps: bool) -> Self {
        Self {
            modulus: (u128::from(greatest_seq) + 1).next_power_of_two().max(16) as i128,
            interval_s: interval_s.unwrap_or(f64::INFINITY),
            has_stamps,
            has_wrapped: false,
            highest: None,
            lowest: 0,
        }
    }

    /// None for a straggler from before a fresh start.
    pub(super) fn place(&mut self, seq: u64, sent: f64) -> Option<Place> {
        let Some((highest_seq, highest_sent, (stretch, highest))) = self.highest else {
            return Some(self.start(seq, sent, 0));
        };
        let expected = (sent - highest_sent) / self.interval_s;
        let step = self.unwrapped(i128::from(seq) - i128::from(highest_seq), expected);
        let is_newer = sent > highest_sent;
        // With stamps, a newer packet under a number that has been used cannot be a late one.
        let starts_over =
            self.has_stamps && expected > 0.5 && highest + step <= self.lowest && step < -1;
        let leaps = step as f64 > MAX_LEAP + 10.0 * expected.abs();
        if is_newer && (step < -MAX_MISORDER || starts_over || leaps) {
            return Some(self.start(seq, sent, stretch + 1));
        } else if sent < highest_sent && step > MAX_MISORDER && stretch > 0 {
            return None;
        }
        let place = (stretch, highest + step);
        if step > 0 {
            self.has_wrapped |= seq < highest_seq;
            self.highest = Some((seq, sent, place));
        }
        Some(place)
    }

    fn start(&mut self, seq: u64, sent: f64, stretch: u32) -> Place {
        let place = (stretch, seq.into());
        (self.highest, self.lowest) = (Some((seq, sent, place)), seq.into());
        place
    }

    fn unwrapped(&self, step: i128, expected: f64) -> i128 {
        let laps = ((expected - step as f64) / self.modulus as f64).round().clamp(-1e9, 1e9);
        let lapped = step + laps as i128 * self.modulus;
        let fits = (lapped as f64 - expected).abs() <= 2.0 + 0.25 * expected.abs();
        let is_straggler = step > self.modulus / 2 && self.modulus - step <= MAX_MISORDER;
        if fits && (self.has_wrapped || step < -self.modulus / 2) {
            lapped
        } else if step + self.modulus <= PLAIN_WRAP {
            step + self.modulus
        } else if self.has_wrapped && is_straggler && expected < step as f64 / 2.0 {
            step - self.modulus
        } else {
            step
        }
    }
}
