//! How much margin pays for itself.
//!
//! A millisecond of margin costs a millisecond of delay all the time, and saves a millisecond of
//! stutter whenever a wait outlasts it. So it is worth holding if waits outlast it more often than
//! once in `smoothness` seconds. This counts such waits for each millisecond, in bands.

const BANDS: usize = 64;

/// Bands are 2 ms wide at first and each 7.5 % wider than the last, which reaches 3 s.
const EDGES_S: [f32; BANDS + 1] = {
    let mut edges = [0.0; BANDS + 1];
    let mut band = 0;
    while band < BANDS {
        edges[band + 1] = edges[band] * 1.075 + 0.00225;
        band += 1;
    }
    edges
};

/// Trouble comes in bursts, so the rate ahead is a blend of the last moments' and the last minute's.
/// These are for a smoothness of 10, and grow with its square root.
const SHORT_MEMORY_S: f64 = 2.5;
const LONG_MEMORY_S: f64 = 40.0;
const SHORT_WEIGHT: f64 = 0.22;
const LONG_WEIGHT: f64 = 1.1;
/// Calm that is assumed before the start, so that one early stall does not set the rate.
const PRIOR_CALM_S: f64 = 15.0;
/// A wait this long counts half: outages say less about the next minute than hiccups do.
const HALF_COUNTED_S: f64 = 1.5;
/// Keeps faded counts clear of subnormal numbers, which are slow.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone)]
pub(super) struct Risk {
    short: [f32; BANDS],
    long: [f32; BANDS],
    /// The time that the long counts cover.
    watched_s: f64,
}

impl Default for Risk {
    fn default() -> Self {
        Self { short: [0.0; BANDS], long: [0.0; BANDS], watched_s: 0.0 }
    }
}

impl Risk {
    /// Counts a wait that used up the margin from `from_s` to `to_s`.
    pub(super) fn count(&mut self, from_s: f64, to_s: f64) {
        let weight = (1.0 + to_s.max(0.0) / HALF_COUNTED_S).recip() as f32;
        for band in 0..BANDS {
            let (low, high) = (EDGES_S[band], EDGES_S[band + 1]);
            let share = (high.min(to_s as f32) - low.max(from_s as f32)).max(0.0) / (high - low);
            self.short[band] += weight * share;
            self.long[band] += weight * share;
        }
    }

    /// Lets time pass, and gives the margin to hold now.
    pub(super) fn margin_after_s(&mut self, elapsed_s: f64, smoothness: f64) -> f64 {
        let patience = (smoothness / 10.0).sqrt();
        let (short_s, long_s) = (SHORT_MEMORY_S * patience, LONG_MEMORY_S * patience);
        let (short_kept, long_kept) =
            (short_s / (short_s + elapsed_s), long_s / (long_s + elapsed_s));
        self.watched_s = (self.watched_s + elapsed_s) * long_kept;
        let short_worth = (smoothness * SHORT_WEIGHT / short_s) as f32;
        let long_worth = (smoothness * LONG_WEIGHT / (self.watched_s + PRIOR_CALM_S)) as f32;

        // What each band saves over what it costs. To hold one is to hold all those below it.
        let mut worth = [0.0; BANDS];
        for (worth, (short, long)) in
            worth.iter_mut().zip(self.short.iter_mut().zip(&mut self.long))
        {
            *short = (*short * short_kept as f32).max(NEGLIGIBLE);
            *long = (*long * long_kept as f32).max(NEGLIGIBLE);
            *worth = *short * short_worth + *long * long_worth;
        }
        let (mut best, mut margin_s) = (0.0_f32, 0.0);
        for band in (0..BANDS).rev() {
            best = if worth[band] > best { worth[band] } else { best };
            // The counts are few, so the threshold at 1 is a soft one.
            let odds = (best * best) * (best * best);
            margin_s += (EDGES_S[band + 1] - EDGES_S[band]) * (1.0 - (1.0 + odds).recip());
        }
        margin_s.into()
    }
}
