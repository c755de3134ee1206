//! Foresees stalls that come by the clock, such as Wi-Fi scans and satellite hand-overs.
//!
//! Three stalls at even spacing, with nothing of their size between them, announce a fourth.

const REMEMBERED: usize = 16;
/// Waits that start closer together than this are one stall.
const SAME_STALL_S: f64 = 1.0;
/// There is no time to give the delay back between stalls that come faster than this.
const LEAST_PERIOD_S: f64 = 2.0;
/// How far a stall may be from its appointed time.
const TOLERANCE_S: f64 = 0.1;
/// A stall is of another's size if it is more than this share of it.
const SAME_SIZE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stall {
    /// Seconds since the pacer began.
    pub(super) start_s: f64,
    pub(super) length_s: f64,
}

#[derive(Clone, Default)]
pub(super) struct Rhythm {
    /// Oldest first. Those of no length are empty places.
    past: [Stall; REMEMBERED],
    next: Option<Stall>,
    /// The start of the stall that announced `next`.
    announced_s: f64,
}

impl Rhythm {
    /// Notes a stall that has just ended, and says whether it belongs to the rhythm.
    pub(super) fn note(&mut self, stall: Stall) -> bool {
        let was_foreseen = self.next.is_some_and(|next| {
            let is_on_time = (stall.start_s - next.start_s).abs() < 3.0 * TOLERANCE_S
                || stall.start_s - self.announced_s < SAME_STALL_S;
            is_on_time && stall.length_s * SAME_SIZE < next.length_s
        });
        let announces = self.remember(stall) && self.announce(stall);
        was_foreseen || announces
    }

    /// The stall that is due next, until it should be over.
    pub(super) fn next(&self, now_s: f64) -> Option<Stall> {
        let next = self.next.filter(|next| now_s < next.start_s + next.length_s + TOLERANCE_S)?;
        Some(Stall { start_s: next.start_s - TOLERANCE_S, ..next })
    }

    /// False for the tail of a longer stall.
    fn remember(&mut self, stall: Stall) -> bool {
        let last = self.past[REMEMBERED - 1];
        if stall.start_s - last.start_s >= SAME_STALL_S {
            // Long stalls are kept for longer, so that jitter does not crowd them out.
            let interest = |index: &usize| {
                let old = self.past[*index];
                old.length_s / (10.0 + stall.start_s - old.start_s)
            };
            let dullest = (0..REMEMBERED).min_by(|a, b| interest(a).total_cmp(&interest(b)));
            self.past[dullest.unwrap_or(0)..].rotate_left(1);
        } else if stall.length_s <= last.length_s {
            return false;
        }
        self.past[REMEMBERED - 1] = stall;
        true
    }

    fn announce(&mut self, third: Stall) -> bool {
        let earlier = self.past[..REMEMBERED - 1].iter().rev();
        let mut peers = earlier.filter(|stall| stall.length_s > third.length_s * SAME_SIZE);
        let (Some(second), Some(first)) = (peers.next(), peers.next()) else { return false };
        let period_s = (third.start_s - first.start_s) / 2.0;
        let is_even = (first.start_s + period_s - second.start_s).abs() < TOLERANCE_S;
        let least_s = first.length_s.min(second.length_s).min(third.length_s);
        let awaits_longer = self.next.is_some_and(|next| {
            next.start_s > third.start_s + SAME_STALL_S && next.length_s >= least_s
        });
        if period_s < LEAST_PERIOD_S || !is_even || awaits_longer {
            return false;
        }
        let length_s = (first.length_s + second.length_s + third.length_s) / 3.0;
        self.next = Some(Stall { start_s: third.start_s + period_s, length_s });
        self.announced_s = third.start_s;
        true
    }
}
