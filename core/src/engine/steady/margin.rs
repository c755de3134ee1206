//! How much margin pays for itself.
//!
//! A millisecond of margin costs a millisecond of delay all the time, and saves a millisecond of
//! stutter whenever a wait outlasts it. So it is worth having if waits outlast it more often than
//! once in `smoothness` seconds.
//!
//! The possible margin is cut into bands, and each band counts the waits that reached into it. The
//! weights and memories here were fitted on the traces that docs/tuning.md lists.

/// Bands widen as they go, so that this many are fine enough for jitter and still reach 3 s.
const BANDS: usize = 64;
const FIRST_BAND_S: f32 = 0.00225;
/// Each band is this many times as wide as the one before.
const BAND_GROWTH: f32 = 1.075;

const EDGES_S: [f32; BANDS + 1] = {
    let mut edges = [0.0; BANDS + 1];
    let mut band = 0;
    while band < BANDS {
        edges[band + 1] = edges[band] * BAND_GROWTH + FIRST_BAND_S;
        band += 1;
    }
    edges
};

/// Trouble comes in bursts, so the rate of waits to expect is a weighted sum of two rates: that of the
/// last few seconds, and that of about the last minute.
const SHORT_MEMORY_S: f64 = 2.5;
const LONG_MEMORY_S: f64 = 40.0;
const SHORT_WEIGHT: f64 = 0.22;
const LONG_WEIGHT: f64 = 1.1;
/// The memories are as long as stated at this smoothness, and grow with its square root.
const BASE_SMOOTHNESS: f64 = 10.0;
/// Calm that is assumed before the start, so that one early stall does not set the rate.
const PRIOR_CALM_S: f64 = 15.0;
/// A wait this long counts half: outages say less about the next minute than hiccups do.
const HALF_COUNTED_S: f64 = 1.5;
/// Keeps faded counts clear of subnormal numbers, which are slow.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone)]
pub(super) struct MarginEstimator {
    /// The waits in each band, fading over the short memory and over the long one.
    short: [f32; BANDS],
    long: [f32; BANDS],
    /// The time that the long counts cover.
    watched_s: f64,
}

impl Default for MarginEstimator {
    fn default() -> Self {
        Self { short: [0.0; BANDS], long: [0.0; BANDS], watched_s: 0.0 }
    }
}

impl MarginEstimator {
    /// Counts a wait that used up the margin from `from_s` to `to_s`.
    pub(super) fn count(&mut self, from_s: f64, to_s: f64) {
        let weight = (1.0 + to_s.max(0.0) / HALF_COUNTED_S).recip() as f32;
        for band in 0..BANDS {
            let low = EDGES_S[band];
            let high = EDGES_S[band + 1];
            let share = (high.min(to_s as f32) - low.max(from_s as f32)).max(0.0) / (high - low);
            self.short[band] += weight * share;
            self.long[band] += weight * share;
        }
    }

    /// Lets time pass, and gives the margin to use now.
    pub(super) fn margin_after_s(&mut self, elapsed_s: f64, smoothness: f64) -> f64 {
        let memory_scale = (smoothness / BASE_SMOOTHNESS).sqrt();
        let short_s = SHORT_MEMORY_S * memory_scale;
        let long_s = LONG_MEMORY_S * memory_scale;
        let short_kept = short_s / (short_s + elapsed_s);
        let long_kept = long_s / (long_s + elapsed_s);
        self.watched_s = (self.watched_s + elapsed_s) * long_kept;
        let short_worth = (smoothness * SHORT_WEIGHT / short_s) as f32;
        let long_worth = (smoothness * LONG_WEIGHT / (self.watched_s + PRIOR_CALM_S)) as f32;

        // What each band saves in stutter, divided by what it costs in delay.
        let mut worth = [0.0; BANDS];
        for (worth, (short, long)) in
            worth.iter_mut().zip(self.short.iter_mut().zip(&mut self.long))
        {
            *short = (*short * short_kept as f32).max(NEGLIGIBLE);
            *long = (*long * long_kept as f32).max(NEGLIGIBLE);
            *worth = *short * short_worth + *long * long_worth;
        }
        // A margin that includes a band includes all below it, so each is worth the best above it.
        let mut best = 0.0_f32;
        let mut margin_s = 0.0;
        for band in (0..BANDS).rev() {
            best = if worth[band] > best { worth[band] } else { best };
            // A band pays for itself from a worth of 1. That rests on few counts, so the share of it
            // that is taken rises smoothly around there.
            let odds = (best * best) * (best * best);
            margin_s += (EDGES_S[band + 1] - EDGES_S[band]) * (1.0 - (1.0 + odds).recip());
        }
        margin_s.into()
    }
}
