//! Numbers as they stand in sentences.

/// A length of time, in the unit that suits it.
pub(crate) fn time(seconds: f64) -> String {
    match seconds.abs() {
        size if size < 0.00995 => format!("{:.1} ms", seconds * 1e3),
        size if size < 0.9995 => format!("{:.0} ms", seconds * 1e3),
        size if size < 19.95 => format!("{seconds:.1} s"),
        _ => format!("{seconds:.0} s"),
    }
}

pub(crate) fn percent(share: f64) -> String {
    let decimals = usize::from(share.abs() < 0.0995);
    format!("{:.decimals$} %", share * 100.0)
}

/// A number of any size, to three digits.
pub(super) fn number(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// A count, and a noun in the number that goes with it.
pub(super) fn count(count: impl TryInto<u64>, noun: &str) -> String {
    match (count.try_into().unwrap_or(u64::MAX), noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (many, Some(stem)) => format!("{many} {stem}ies"),
        (many, None) => format!("{many} {noun}s"),
    }
}

/// "a, b and c".
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_only_the_digits_that_matter() {
        let times = [0.00426, 0.18, 0.9999, 41.2].map(time);
        assert_eq!(times, ["4.3 ms", "180 ms", "1.0 s", "41 s"]);
        assert_eq!([0.1, 0.031_25, 1200.0, 0.0].map(number), ["0.1", "0.0312", "1200", "0"]);
        assert_eq!([0.004, 0.5].map(percent), ["0.4 %", "50 %"]);
    }
}
