//! Finds the time, and the date before it, in a line of a log or a cell of a table.

use jiff::{
    civil::{Date, Time},
    fmt::strtime::BrokenDownTime,
};

const DAY_S: f64 = 86_400.0;

/// Some dates fit several of these, such as `03/05/2024`. See [`days_between`].
const DATE_FORMATS: [&str; 8] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d-%b-%Y",
];

/// Reads the timestamps of one file, as seconds from the midnight before the first.
#[derive(Default)]
pub(super) struct TimestampReader {
    last_s: Option<f64>,
    /// The last date that was read, and how many days it is after the first timestamp's.
    last_date: Option<(String, f64)>,
}

impl TimestampReader {
    /// The first timestamp in `text`. With no date, it is put on the day that brings it nearest to
    /// the one before.
    pub(super) fn read(&mut self, text: &str) -> Option<f64> {
        let Timestamp { date, time_s } = Timestamp::find(text)?;
        let nearest_day = self.last_s.map_or(0.0, |last_s| ((last_s - time_s) / DAY_S).round());
        let day = self.day_of(date, nearest_day);
        Some(*self.last_s.insert(time_s + day * DAY_S))
    }

    fn day_of(&mut self, date: &str, nearest_day: f64) -> f64 {
        let day = match &self.last_date {
            Some((last, day)) if last == date => return *day,
            _ if days_between(date, date).is_none() => return nearest_day,
            Some((last, day)) => days_between(last, date).map_or(nearest_day, |days| day + days),
            None => nearest_day,
        };
        self.last_date = Some((date.into(), day));
        day
    }
}

/// `None` unless one format fits both. Of several, the one that puts them closest together is taken,
/// since they are neighbours in one log.
fn days_between(from: &str, to: &str) -> Option<f64> {
    let days = |format| {
        let from = Date::strptime(format, from).ok()?;
        let to = Date::strptime(format, to).ok()?;
        Some(to.duration_since(from).as_secs_f64() / DAY_S)
    };
    DATE_FORMATS.into_iter().filter_map(days).min_by(|a, b| a.abs().total_cmp(&b.abs()))
}

pub(super) struct Timestamp<'a> {
    /// The word before the time, which may be its date.
    date: &'a str,
    /// Seconds from midnight, less the offset of the time zone if that is given.
    time_s: f64,
}

impl<'a> Timestamp<'a> {
    /// The first `H:MM:SS` in `text`, with its fraction, AM or PM and time zone.
    pub(super) fn find(text: &'a str) -> Option<Self> {
        text.match_indices(':').find_map(|(colon, _)| {
            let before = text[..colon].trim_end_matches(|digit: char| digit.is_ascii_digit());
            let (time, after) = split_time(&text[before.len()..])?;
            if is_inside_address(before, after) {
                return None;
            }
            let time_s = time.duration_since(Time::midnight()).as_secs_f64();
            let time_s = on_24_hour_clock(time_s, after) - zone_offset_s(after).unwrap_or(0.0);
            Some(Self { date: last_word(before), time_s })
        })
    }
}

/// The time that `text` starts with, and what follows it.
fn split_time(text: &str) -> Option<(Time, &str)> {
    let is_in_time = |character: &char| character.is_ascii_digit() || ":.,".contains(*character);
    let written = String::from_iter(text.chars().take_while(is_in_time)).replace(',', ".");
    let (time, length) = BrokenDownTime::parse_prefix("%H:%M:%S%.f", &written)
        .or_else(|_| BrokenDownTime::parse_prefix("%H:%M:%S", &written))
        .ok()?;
    Some((time.to_time().ok()?, &text[length..]))
}

/// IPv6 and hardware addresses have digits between colons too.
fn is_inside_address(before: &str, after: &str) -> bool {
    let is_hex = |character: char| character.is_ascii_hexdigit();
    let is_am = after.get(..2).is_some_and(|word| word.eq_ignore_ascii_case("am"));
    before.ends_with(':')
        || before.ends_with(is_hex)
        || (after.strip_prefix(':').unwrap_or(after).starts_with(is_hex) && !is_am)
}

fn on_24_hour_clock(time_s: f64, after: &str) -> f64 {
    const HALF_DAY_S: f64 = DAY_S / 2.0;
    let mut words = after.trim_start().split(|character: char| !character.is_alphabetic());
    match words.next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "am" => time_s % HALF_DAY_S,
        "pm" => time_s % HALF_DAY_S + HALF_DAY_S,
        _ => time_s,
    }
}

/// The `+02:00` or `-0500` that `after` starts with.
fn zone_offset_s(after: &str) -> Option<f64> {
    let after = after.strip_prefix(' ').unwrap_or(after);
    if !after.starts_with(['+', '-']) {
        return None;
    }
    let (zone, _) = BrokenDownTime::parse_prefix("%:z", after)
        .or_else(|_| BrokenDownTime::parse_prefix("%z", after))
        .ok()?;
    Some(zone.offset()?.seconds().into())
}

fn last_word(before_time: &str) -> &str {
    let is_in_date = |character: char| character.is_alphanumeric() || "-/.".contains(character);
    let text = before_time.trim_end_matches(['T', 't', ' ', '\t', ',', '_', '-']);
    text.rsplit(|character| !is_in_date(character)).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_as_loggers_write_them() {
        for (text, seconds) in [
            ("2024-01-02T01:02:03.5Z", Some(3723.5)),
            ("2024-01-02T03:02:03+02:00", Some(3723.0)),
            ("2024-01-02 00:02:03 -0100", Some(3723.0)),
            ("02.01.2024 1:02:03,25", Some(3723.25)),
            ("1/2/2024 12:00:01 AM - Reply", Some(1.0)),
            ("1:00:00 PM", Some(46_800.0)),
            ("TIME: Thu Aug  4 00:00:09 2011", Some(9.0)),
            ("00:00:09: 64 bytes", Some(9.0)),
            ("00:00:09, Reply", Some(9.0)),
            ("fe80::10:20:30", None),
            ("2001:10:20:30::1", None),
            ("12:30", None),
        ] {
            assert_eq!(Timestamp::find(text).map(|found| found.time_s), seconds, "{text}");
        }
    }

    #[test]
    fn counts_on_past_midnight() {
        let mut reader = TimestampReader::default();
        let times = ["23:59:59", "00:00:01", "23:59:58"].map(|text| reader.read(text).unwrap());
        assert_eq!(times, [86_399.0, 86_401.0, 86_398.0]);
    }

    #[test]
    fn dates_give_gaps_of_any_length() {
        for (first, second, hours) in [
            ("2024-03-05T08:00:00Z", "2024-03-05T21:00:00Z", 13.0),
            ("[2024-02-28 08:00:00]", "[2024-03-01 08:00:00]", 48.0),
            ("2024-03-31T01:00:00+01:00", "2024-03-31T15:00:00+02:00", 13.0),
            ("2023/12/31 20:00:00", "2024/01/01 09:00:00", 13.0),
            ("05.03.2024, 08:00:00", "05.03.2024, 21:00:00", 13.0),
            ("3/5/2024 8:00:00 PM", "3/6/2024 9:00:00 AM", 13.0),
            ("05/03/24 20:00:00", "06/03/24 09:00:00", 13.0),
            ("05-Mar-2024 20:00:00", "06-Mar-2024 09:00:00", 13.0),
            ("2024-03-05 21:00:00", "2024-03-05 08:00:00", -13.0),
        ] {
            let mut reader = TimestampReader::default();
            let first_s = reader.read(first).unwrap();
            assert_eq!((reader.read(second).unwrap() - first_s) / 3600.0, hours, "{second}");
        }
    }
}
