//! The floor is the line under all transits, from which every delay is counted.
//!
//! A route change or a filling queue tilts that line as a clock skew does, so it keeps its slope only
//! if each third of the run has the same one.

/// The slight skew of two crystals is believed only in a run of this length.
const MIN_SKEW_SPAN_S: f64 = 60.0;
/// A clock that is plainly wrong shows sooner: it adds up to this much, over at least this long.
const GROSS_DRIFT_S: f64 = 0.015;
const MIN_GROSS_SPAN_S: f64 = 5.0;
/// How far each third's slope may be from the whole's, as a share of it.
const AGREEMENT: f64 = 0.25;
/// A smaller drift over the whole run changes no figure.
const MIN_DRIFT_S: f64 = 1e-3;

/// The least `at - sent` of a run: the clocks' offset plus the fastest transit.
///
/// One side alone cannot tell these two apart, so it is not the one-way latency.
///
#[doc = include_str!("../example.md")]
/// let floor = &timeline.runs()[0].floor;
/// assert!((floor.at(5.0) - 0.03).abs() < 1e-9 && floor.skew().is_none());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Floor {
    origin_at: f64,
    offset_s: f64,
    skew: Option<f64>,
}

/// An arrival time, and its `at - sent`.
type Transit = (f64, f64);

impl Floor {
    pub(super) fn under(mut transits: Vec<Transit>, is_round_trip: bool) -> Self {
        transits.retain(|(_, transit_s)| transit_s.is_finite());
        transits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(origin_at, _)) = transits.first() else { return Self::default() };
        let skew = if is_round_trip { None } else { agreed_slope(&transits) };
        let level = |&(at, transit_s): &Transit| transit_s - skew.unwrap_or(0.0) * (at - origin_at);
        Self { origin_at, offset_s: transits.iter().map(level).fold(f64::INFINITY, f64::min), skew }
    }

    /// Its height at a moment on the receiver's clock.
    #[inline]
    pub fn at(&self, at: f64) -> f64 {
        self.offset_s + self.skew.unwrap_or(0.0) * (at - self.origin_at)
    }

    /// The delay of a frame: how far the moment that it shows is behind the fastest packet.
    #[inline]
    pub(crate) fn delay_s(&self, at: f64, shown: f64) -> f64 {
        at - self.at(at) - shown
    }

    /// The seconds a second that the receiver's clock gains on the sender's, where that is certain.
    pub fn skew(&self) -> Option<f64> {
        self.skew
    }
}

fn agreed_slope(transits: &[Transit]) -> Option<f64> {
    let first_at = transits.first()?.0;
    let span_s = transits.last()?.0 - first_at;
    let slope = slope_under(transits).filter(|_| span_s >= MIN_GROSS_SPAN_S)?;
    let least_drift_s = if span_s >= MIN_SKEW_SPAN_S { MIN_DRIFT_S } else { GROSS_DRIFT_S };
    let border =
        |third: f64| transits.partition_point(|&(at, _)| at < first_at + span_s * third / 3.0);
    let agrees = |part: &[Transit]| {
        slope_under(part).is_some_and(|own| (own - slope).abs() <= AGREEMENT * slope.abs())
    };
    let [one, two] = [1.0, 2.0].map(border);
    let thirds = [&transits[..one], &transits[one..two], &transits[two..]];
    (slope.abs() * span_s >= least_drift_s && thirds.into_iter().all(agrees)).then_some(slope)
}

/// Of all lines under the points, the closest on average is the lower hull's edge at their middle.
fn slope_under(transits: &[Transit]) -> Option<f64> {
    let mut hull = Vec::<Transit>::new();
    for &next in transits {
        while let [.., a, b] = hull[..]
            && (b.0 - a.0) * (next.1 - a.1) <= (b.1 - a.1) * (next.0 - a.0)
        {
            hull.pop();
        }
        hull.push(next);
    }
    let middle_at = transits.first()?.0.midpoint(transits.last()?.0);
    let edge = hull.windows(2).find(|edge| edge[1].0 > middle_at)?;
    Some((edge[1].1 - edge[0].1) / (edge[1].0 - edge[0].0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floor(seconds: u32, is_round_trip: bool, base_s: impl Fn(f64) -> f64) -> Floor {
        let transit = |index: u32| {
            let at = f64::from(index) / 20.0;
            (at, base_s(at) + f64::from(index * 7 % 5) * 0.002)
        };
        Floor::under((0..seconds * 20).map(transit).collect(), is_round_trip)
    }

    #[test]
    fn follows_a_skew_that_lasts() {
        let floor = floor(90, false, |at| 5.0 - 2e-4 * at);
        assert!((floor.skew().unwrap() + 2e-4).abs() < 1e-9);
        assert!((floor.at(50.0) - 4.99).abs() < 1e-9);
    }

    #[test]
    fn follows_a_gross_drift_even_in_a_short_run() {
        assert!((floor(10, false, |at| 0.04 * at).skew().unwrap() - 0.04).abs() < 1e-9);
    }

    #[test]
    fn stays_level_for_short_runs_round_trips_and_route_changes() {
        assert_eq!(floor(50, false, |at| 2e-4 * at).skew(), None);
        assert_eq!(floor(90, true, |at| 2e-4 * at).skew(), None);
        let rerouted = floor(90, false, |at| if at < 40.0 { 0.02 } else { 0.06 });
        assert_eq!((rerouted.skew(), rerouted.at(80.0)), (None, 0.02));
    }
}
