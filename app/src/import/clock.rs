//! Times of day, as loggers write them.
//!
//! Dates come in too many orders and languages to be read safely, and are not needed: each time is
//! put on the day that brings it nearest to the one before.

const DAY_S: f64 = 86_400.0;

/// Counts seconds from the midnight before the first time that it reads.
#[derive(Default)]
pub(super) struct Calendar {
    last: Option<f64>,
}

impl Calendar {
    /// The first `H:MM:SS` in `text`, with its fraction, AM or PM and time zone.
    pub(super) fn read(&mut self, text: &str) -> Option<f64> {
        let time = time_of_day(text)?;
        let days = self.last.map_or(0.0, |last| ((last - time) / DAY_S).round());
        Some(*self.last.insert(time + days * DAY_S))
    }
}

pub(super) fn time_of_day(text: &str) -> Option<f64> {
    text.match_indices(':').find_map(|(colon, _)| at_colon(text, colon))
}

fn at_colon(text: &str, colon: usize) -> Option<f64> {
    let (before, after) = (&text[..colon], &text[colon + 1..]);
    let date = before.trim_end_matches(|it: char| it.is_ascii_digit());
    // Not part of an IPv6 or a hardware address.
    if date.ends_with(|it: char| it == ':' || it.is_ascii_hexdigit()) {
        return None;
    }
    let mut hours = number(&before[date.len()..], 24)?;
    let minutes = number(after.get(..2)?, 60)?;
    let rest = after.get(2..)?.strip_prefix(':')?;
    let mut seconds = number(rest.get(..2)?, 61)?;
    let mut rest = &rest[2..];
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        rest = fraction.trim_start_matches(|it: char| it.is_ascii_digit());
        seconds += format!("0.{}", &fraction[..fraction.len() - rest.len()]).parse().unwrap_or(0.0);
    } else if rest.strip_prefix(':').unwrap_or(rest).starts_with(|it: char| it.is_ascii_hexdigit())
    {
        let is_morning = rest.get(..2).is_some_and(|it| it.eq_ignore_ascii_case("am"));
        is_morning.then_some(())?;
    }

    let word = rest.trim_start().split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
    match word.to_ascii_lowercase().as_str() {
        "am" => hours %= 12.0,
        "pm" => hours = hours % 12.0 + 12.0,
        _ => {}
    }
    Some(hours * 3600.0 + minutes * 60.0 + seconds - zone_s(rest).unwrap_or(0.0))
}

/// `+02:00` or `-0500`.
fn zone_s(text: &str) -> Option<f64> {
    let text = text.strip_prefix(' ').unwrap_or(text);
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = minutes.strip_prefix(':').unwrap_or(minutes).get(..2)?;
    Some(sign * (number(hours, 15)? * 3600.0 + number(minutes, 60)? * 60.0))
}

fn number(digits: &str, below: u8) -> Option<f64> {
    let is_digits = digits.len() <= 2 && digits.bytes().all(|it| it.is_ascii_digit());
    digits.parse::<u8>().ok().filter(|&it| is_digits && it < below).map(f64::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_as_loggers_write_them() {
        for (text, seconds) in [
            ("2024-01-02T01:02:03.5Z", Some(3723.5)),
            ("2024-01-02T03:02:03+02:00", Some(3723.0)),
            ("02.01.2024 1:02:03,25", Some(3723.25)),
            ("1/2/2024 12:00:01 AM - Reply", Some(1.0)),
            ("1:00:00 PM", Some(46_800.0)),
            ("TIME: Thu Aug  4 00:00:09 2011", Some(9.0)),
            ("00:00:09: 64 bytes", Some(9.0)),
            ("fe80::10:20:30", None),
            ("2001:10:20:30::1", None),
            ("12:30", None),
        ] {
            assert_eq!(time_of_day(text), seconds, "{text}");
        }
    }

    #[test]
    fn counts_on_past_midnight() {
        let mut calendar = Calendar::default();
        let times = ["23:59:59", "00:00:01", "23:59:58"].map(|text| calendar.read(text).unwrap());
        assert_eq!(times, [86_399.0, 86_401.0, 86_398.0]);
    }
}
