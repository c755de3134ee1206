//! Small statistics.

use glam::DVec3;

/// The least value that `share` of them do not exceed. It reorders them.
pub(crate) fn quantile<T: Copy + Into<f64>>(values: &mut [T], share: f64) -> Option<f64> {
    let rank = ((share * values.len() as f64).ceil() as usize).max(1).min(values.len());
    let by_value = |a: &T, b: &T| (*a).into().total_cmp(&(*b).into());
    Some((*values.select_nth_unstable_by(rank.checked_sub(1)?, by_value).1).into())
}

/// The lower of the middle values. It reorders them.
pub(crate) fn median<T: Copy + Into<f64>>(values: &mut [T]) -> Option<f64> {
    quantile(values, 0.5)
}

/// The [`quantile`]s of some values, unless there are none.
pub(crate) fn quantiles_of<const N: usize>(
    values: impl IntoIterator<Item = f64>,
    shares: [f64; N],
) -> Option<[f64; N]> {
    let mut values = Vec::from_iter(values);
    (!values.is_empty()).then(|| shares.map(|share| quantile(&mut values, share).unwrap_or(0.0)))
}

/// The [`median`] of some values.
pub(crate) fn median_of(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    median(&mut Vec::from_iter(values))
}

/// The share of `answers` that are yes. It is 0 where there are none.
pub(crate) fn share(answers: impl IntoIterator<Item = bool>) -> f64 {
    let add = |(yes, all): (usize, usize), answer| (yes + usize::from(answer), all + 1);
    let (yes, all) = answers.into_iter().fold((0, 0), add);
    yes as f64 / all.max(1) as f64
}

/// A mean that is gathered piece by piece, and is unknown until it has `LEAST` values behind it. Of
/// yes and no, it is the share that is yes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mean<const LEAST: usize> {
    sum: f64,
    count: usize,
}

impl<const LEAST: usize> Mean<LEAST> {
    pub(crate) fn add(&mut self, value: impl Into<f64>) {
        self.sum += value.into();
        self.count += 1;
    }

    pub(crate) fn get(self) -> Option<f64> {
        (self.count >= LEAST).then(|| self.sum / self.count as f64)
    }
}

impl<const LEAST: usize> From<Mean<LEAST>> for Option<f64> {
    fn from(mean: Mean<LEAST>) -> Self {
        mean.get()
    }
}

/// The first value at which half of the weight is reached, from pairs of a value and its weight.
pub(crate) fn weighted_median(mut weighted: Vec<(f64, f64)>) -> Option<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut half: f64 = weighted.iter().map(|(_, weight)| weight / 2.0).sum();
    let middle = weighted.into_iter().find(|(_, weight)| {
        half -= weight;
        half < 0.0
    });
    middle.map(|(value, _)| value)
}

/// A line through the origin, `y = slope × x`, fitted to pairs by least squares.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fit {
    xx: f64,
    xy: f64,
    yy: f64,
    pub(crate) count: usize,
}

impl Fit {
    pub(crate) fn add(&mut self, x: f64, y: f64) {
        self.add_vectors(DVec3::X * x, DVec3::X * y);
    }

    pub(crate) fn add_vectors(&mut self, x: DVec3, y: DVec3) {
        self.xx += x.dot(x);
        self.xy += x.dot(y);
        self.yy += y.dot(y);
        self.count += 1;
    }

    pub(crate) fn slope(&self) -> f64 {
        self.xy / self.xx
    }

    /// From -1 to 1. It is 0 where the pairs say nothing.
    pub(crate) fn correlation(&self) -> f64 {
        let correlation = self.xy / (self.xx * self.yy).sqrt();
        if correlation.is_finite() { correlation } else { 0.0 }
    }
}

impl FromIterator<(f64, f64)> for Fit {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(pairs: I) -> Self {
        let mut fit = Self::default();
        pairs.into_iter().for_each(|(x, y)| fit.add(x, y));
        fit
    }
}
