use std::{ops::Range, sync::Arc};

use crate::stats::median;

/// The finest blocks hold this many values, and each coarser one two finer ones.
const BLOCK_LEN: usize = 8;
/// The time of every 32nd value is also kept in a short list. A plot reads one time for each block, and
/// in the full list of an hour each such read would miss the cache.
const COARSE_STRIDE: usize = 32;
/// [`Series::bands`] takes a block whole if it spans less than this share of a part. Wider ones would
/// leave parts empty.
const WIDEST_BLOCK: f64 = 0.85;
/// The usual value is the median of about this many, which is close enough for a scale.
const USUAL_SAMPLES: usize = 2048;

/// Values over session time, which can be summed up for any zoom without losing a single outlier. A
/// plot of an hour costs no more than one of a minute. Clones are cheap.
///
/// ```
/// use snapscope_core::tracks::Series;
/// let series = Series::from_iter((0..1000).map(|at| (at.into(), if at == 700 { 9.0 } else { 1.0 })));
/// let bands = series.bands(0.0..1000.0, 2);
/// assert_eq!(bands.iter().map(|band| band.max).collect::<Vec<_>>(), [1.0, 9.0]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Series {
    times: Arc<[f64]>,
    coarse_times: Arc<[f64]>,
    /// NaN where there is none.
    values: Arc<[f32]>,
    /// The band of each block of values. Each level has blocks twice as long, up to a single one.
    levels: Arc<[Vec<Band>]>,
}

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// The least.
    pub min: f32,
    /// The greatest.
    pub max: f32,
}

impl Band {
    /// The band of no values.
    pub const EMPTY: Self = Self { min: f32::INFINITY, max: f32::NEG_INFINITY };

    /// Whether it stands for no values.
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The band that holds both.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        // Written so that a NaN on the right changes nothing.
        Self {
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
        }
    }

    #[inline]
    pub(super) fn with(self, value: f32) -> Self {
        self.union(Self { min: value, max: value })
    }
}

impl FromIterator<(f64, f64)> for Series {
    /// Takes times and values in any order. A NaN value is a gap.
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(points: I) -> Self {
        let mut points: Vec<_> = points.into_iter().collect();
        points.sort_by(|(time, _), (other_time, _)| time.total_cmp(other_time));
        let times = points.iter().map(|&(time, _)| time).collect();
        let values = points.iter().map(|&(_, value)| value as f32).collect();
        Self::new(times, values)
    }
}

impl Series {
    pub(super) fn new(times: Arc<[f64]>, values: Vec<f32>) -> Self {
        let block = |values: &[f32]| values.iter().copied().fold(Band::EMPTY, Band::with);
        let coarser = |finer: &Vec<Band>| {
            let pairs = finer.chunks(2).map(|pair| pair[0].union(pair[pair.len() - 1]));
            (finer.len() > 1).then(|| pairs.collect())
        };
        let finest = Some(values.chunks(BLOCK_LEN).map(block).collect());
        Self {
            levels: std::iter::successors(finest, coarser).collect(),
            coarse_times: times.iter().copied().step_by(COARSE_STRIDE).collect(),
            times,
            values: values.into(),
        }
    }

    /// The band of all its values.
    pub fn band(&self) -> Band {
        self.levels.last().and_then(|top| top.first()).copied().unwrap_or(Band::EMPTY)
    }

    /// Whether it has no values.
    pub fn is_empty(&self) -> bool {
        self.band().is_empty()
    }

    /// The points within `times`, and one more at each end. A gap is `None`.
    pub fn points(&self, times: Range<f64>) -> impl ExactSizeIterator<Item = (f64, Option<f32>)> {
        let start = self.times.partition_point(|&time| time < times.start).saturating_sub(1);
        let end = self.times.partition_point(|&time| time <= times.end) + 1;
        (start..end.min(self.values.len())).map(|index| self.point(index))
    }

    /// The last point at or before `time`.
    pub fn at(&self, time: f64) -> Option<(f64, f32)> {
        let index = self.times.partition_point(|&own| own <= time).checked_sub(1)?;
        let (time, value) = self.point(index);
        Some((time, value?))
    }

    /// The last point at just `time`, or else the first after it.
    pub(super) fn at_or_after(&self, time: f64) -> Option<(f64, f32)> {
        let after = self.times.partition_point(|&own| own <= time);
        let at = after.checked_sub(1).filter(|&index| self.times[index] == time);
        let (own_time, value) = self.point(at.or((after < self.values.len()).then_some(after))?);
        Some((own_time, value?))
    }

    /// The point nearest to `time`, if it is within `reach_s`.
    pub fn near(&self, time: f64, reach_s: f64) -> Option<(f64, f32)> {
        let distance_s = |&(own_time, _): &(f64, Option<f32>)| (own_time - time).abs();
        let neighbours = self.points(time..time);
        let nearest = neighbours.min_by(|a, b| distance_s(a).total_cmp(&distance_s(b)))?;
        let (own_time, value) = nearest;
        (distance_s(&nearest) <= reach_s).then_some((own_time, value?))
    }

    /// Cuts `times` into `count` equal parts, and gives each one's band. A value within half a part of
    /// a neighbour may land there.
    pub fn bands(&self, times: Range<f64>, count: usize) -> Vec<Band> {
        let mut bands = vec![Band::EMPTY; count];
        if self.is_empty() || times.is_empty() || count == 0 {
            return bands;
        }
        let parts_per_s = count as f64 / (times.end - times.start);
        let part_of = |time| (time - times.start) * parts_per_s;
        let first = self.times.partition_point(|&time| time < times.start);
        let end = self.times.partition_point(|&time| time < times.end);
        // The coarsest blocks that, with evenly spaced values, need not be split.
        let blocks_per_part = WIDEST_BLOCK * (end - first) as f64 / (count * BLOCK_LEN) as f64;
        let level = ((blocks_per_part as usize).max(1).ilog2() as usize).min(self.levels.len() - 1);
        for index in first / (BLOCK_LEN << level)..end.div_ceil(BLOCK_LEN << level) {
            self.add_block(level, index, &part_of, &mut bands);
        }
        bands
    }

    /// Adds a block to the band of the part that it lies in. One that spans several is split.
    fn add_block(
        &self,
        level: usize,
        index: usize,
        part_of: &impl Fn(f64) -> f64,
        bands: &mut [Band],
    ) {
        let Some(&band) = self.levels[level].get(index).filter(|band| !band.is_empty()) else {
            return;
        };
        let start = (index * BLOCK_LEN) << level;
        let rows = start..(start + (BLOCK_LEN << level)).min(self.values.len());
        let [first, last] = self.times_around(&rows).map(part_of);
        let end = bands.len() as f64;
        if first >= 0.0 && last < end && last - first < WIDEST_BLOCK {
            let part = &mut bands[first.midpoint(last) as usize];
            *part = part.union(band);
        } else if last < 0.0 || first >= end {
            // It is out of view.
        } else if level > 0 {
            self.add_block(level - 1, 2 * index, part_of, bands);
            self.add_block(level - 1, 2 * index + 1, part_of, bands);
        } else {
            for (&time, &value) in self.times[rows.clone()].iter().zip(&self.values[rows]) {
                let part = part_of(time);
                if (0.0..end).contains(&part) {
                    bands[part as usize] = bands[part as usize].with(value);
                }
            }
        }
    }

    /// The time of a block's first value, and that of its last or of the one after.
    fn times_around(&self, rows: &Range<usize>) -> [f64; 2] {
        let is_coarse = rows.len().is_multiple_of(COARSE_STRIDE) && rows.end < self.times.len();
        if is_coarse {
            [rows.start, rows.end].map(|row| self.coarse_times[row / COARSE_STRIDE])
        } else {
            [self.times[rows.start], self.times[rows.end - 1]]
        }
    }

    /// The median of the values above zero.
    pub(super) fn usual_positive(&self) -> Option<f64> {
        // An odd stride does not keep to one phase of a pattern that repeats every two or four frames.
        let stride = (self.values.len() / USUAL_SAMPLES) | 1;
        let sampled = self.values.iter().copied().step_by(stride);
        median(&mut Vec::from_iter(sampled.filter(|&value| value > 0.0)))
    }

    fn point(&self, index: usize) -> (f64, Option<f32>) {
        (self.times[index], Some(self.values[index]).filter(|value| !value.is_nan()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::config;

    proptest! {
        #![proptest_config(config(64))]

        #[test]
        fn no_value_is_lost_or_made_up_at_any_zoom(
            points in prop::collection::vec((0.0..100.0, prop_oneof![9 => -9.0..9.0, 1 => Just(f64::NAN)]), 0..600),
            (start, span, count) in (-10.0..90.0, 0.1..120.0, 1..40_usize),
        ) {
            let bands = Series::from_iter(points.clone()).bands(start..start + span, count);
            let part_of = |time: f64| (time - start) * count as f64 / span;
            for (part, band) in bands.iter().enumerate().filter(|(_, band)| !band.is_empty()) {
                let is_near = |time| (-0.5..1.5).contains(&(part_of(time) - part as f64));
                for end in [band.min, band.max] {
                    prop_assert!(points.iter().any(|&(time, value)| is_near(time) && value as f32 == end));
                }
            }
            for &(time, value) in points.iter().filter(|(_, value)| !value.is_nan()) {
                let part = part_of(time);
                let holds = |part: f64| bands.get(part as usize).is_some_and(|band| (band.min..=band.max).contains(&(value as f32)));
                prop_assert!(!(0.0..count as f64).contains(&part) || [-0.5, 0.0, 0.5].into_iter().any(|by| holds(part + by)));
            }
        }
    }
}
