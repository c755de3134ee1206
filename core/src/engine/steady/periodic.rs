//! Predicts stalls that come at even spacing, such as Wi-Fi scans and satellite hand-overs.
//!
//! After three evenly spaced stalls, with no other of their size between them, it expects a fourth.

/// How many past stalls are kept. The number is fixed, so that nothing is allocated.
const REMEMBERED: usize = 16;
/// Waits that start closer together than this are one stall.
const SAME_STALL_S: f64 = 1.0;
/// There is no time to give the delay back between stalls that come faster than this.
const LEAST_PERIOD_S: f64 = 2.0;
/// How far a stall may be from even spacing, and still make a pattern.
const TOLERANCE_S: f64 = 0.1;
/// How far a stall may be from its predicted start, and still be the one that was predicted.
const ON_TIME_S: f64 = 3.0 * TOLERANCE_S;
/// A stall is of another's size if it is more than this share of it.
const SAME_SIZE: f64 = 0.5;
/// A past stall's claim to be kept is its length, and has halved at this age.
const HALF_WORTH_AGE_S: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stall {
    /// Seconds since the render clock's first frame.
    pub(super) start_s: f64,
    pub(super) length_s: f64,
}

#[derive(Clone, Default)]
pub(super) struct PeriodicStalls {
    /// Oldest first. Those of no length are empty places.
    past: [Stall; REMEMBERED],
    next: Option<Stall>,
    /// The start of the stall from which `next` was predicted.
    predicted_from_s: f64,
}

impl PeriodicStalls {
    /// Notes a stall that has just ended, and says whether it is one of a periodic series.
    pub(super) fn note(&mut self, stall: Stall) -> bool {
        let was_predicted = self.next.is_some_and(|next| {
            let is_on_time = (stall.start_s - next.start_s).abs() < ON_TIME_S
                || stall.start_s - self.predicted_from_s < SAME_STALL_S;
            is_on_time && stall.length_s * SAME_SIZE < next.length_s
        });
        let completes_pattern = self.remember(stall) && self.predict_after(stall);
        was_predicted || completes_pattern
    }

    /// The stall that is due next, until it should be over.
    pub(super) fn next(&self, now_s: f64) -> Option<Stall> {
        let next = self.next.filter(|next| now_s < next.start_s + next.length_s + TOLERANCE_S)?;
        Some(Stall { start_s: next.start_s - TOLERANCE_S, ..next })
    }

    /// Keeps a stall, and says whether it did. The tail of a longer one is not kept.
    fn remember(&mut self, stall: Stall) -> bool {
        let last = self.past[REMEMBERED - 1];
        if stall.start_s - last.start_s >= SAME_STALL_S {
            // Long stalls are kept for longer, so that jitter does not crowd them out.
            let worth = |index: &usize| {
                let old = self.past[*index];
                old.length_s / (HALF_WORTH_AGE_S + stall.start_s - old.start_s)
            };
            let least_worth = (0..REMEMBERED).min_by(|a, b| worth(a).total_cmp(&worth(b)));
            self.past[least_worth.unwrap_or(0)..].rotate_left(1);
        } else if stall.length_s <= last.length_s {
            return false;
        }
        self.past[REMEMBERED - 1] = stall;
        true
    }

    /// Predicts the next stall if this one is the third of a pattern, and says whether it did.
    fn predict_after(&mut self, third: Stall) -> bool {
        let earlier = self.past[..REMEMBERED - 1].iter().rev();
        let mut similar = earlier.filter(|stall| stall.length_s > third.length_s * SAME_SIZE);
        let Some(second) = similar.next() else { return false };
        let Some(first) = similar.next() else { return false };
        let period_s = (third.start_s - first.start_s) / 2.0;
        let is_even = (first.start_s + period_s - second.start_s).abs() < TOLERANCE_S;
        let least_s = first.length_s.min(second.length_s).min(third.length_s);
        let expects_longer = self.next.is_some_and(|next| {
            next.start_s > third.start_s + SAME_STALL_S && next.length_s >= least_s
        });
        if period_s < LEAST_PERIOD_S || !is_even || expects_longer {
            return false;
        }
        let length_s = (first.length_s + second.length_s + third.length_s) / 3.0;
        self.next = Some(Stall { start_s: third.start_s + period_s, length_s });
        self.predicted_from_s = third.start_s;
        true
    }
}
