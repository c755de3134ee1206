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
