//! Order statistics.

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

/// The correlation of pairs of deviations from zero. It is 0 where they say nothing.
pub(crate) fn correlation(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let add = |[xx, xy, yy]: [f64; 3], (x, y): (f64, f64)| [xx + x * x, xy + x * y, yy + y * y];
    let [xx, xy, yy] = pairs.into_iter().fold([0.0; 3], add);
    Some(xy / (xx * yy).sqrt()).filter(|it| it.is_finite()).unwrap_or(0.0)
}

/// The second of each pair over the first, by least squares.
pub(crate) fn slope(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (xx, xy) = pairs.into_iter().fold((0.0, 0.0), |(xx, xy), (x, y)| (xx + x * x, xy + x * y));
    xy / xx
}

/// The share of `answers` that are yes. It is 0 where there are none.
pub(crate) fn share(answers: impl IntoIterator<Item = bool>) -> f64 {
    let add = |(yes, all): (usize, usize), answer| (yes + usize::from(answer), all + 1);
    let (yes, all) = answers.into_iter().fold((0, 0), add);
    yes as f64 / all.max(1) as f64
}
