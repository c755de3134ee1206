//! Figures as words, so that the window, the commands and the HTML page say the same.

use snapscope_core::{
    diagnosis::{Diagnosis, Doubt},
    engine::{Role, SettingSpec, Unit},
    event::Event,
    link::LinkFigures,
    measure::Measures,
    replay::Fidelity,
    timeline::Timeline,
    tuning::{Comparison, Tuned},
};

/// What stands in for a figure that is not known.
pub const UNKNOWN: &str = "–";

/// One row of a table of figures.
pub struct Figure<T> {
    pub label: &'static str,
    pub help: &'static str,
    pub text: fn(&T) -> Option<String>,
}

const fn figure<T>(
    label: &'static str,
    help: &'static str,
    text: fn(&T) -> Option<String>,
) -> Figure<T> {
    Figure { label, help, text }
}

pub const MEASURES: &[Figure<Measures>] = &[
    figure("Delay", "How far the screen is behind the fastest packet", |measures| {
        millis(measures.delay_ms)
    }),
    figure("Stutter", "Time frozen, skipped or rushed, beyond a 5 % change of speed", |measures| {
        Some(format!("{:.1} ms/s", measures.stutter_ms_per_s?))
    }),
    figure("Cost", "Delay + smoothness × stutter; lower is better", |measures| {
        Some(format!("{:.0}", measures.cost?))
    }),
    figure(
        "Margin",
        "How far the newest stamp is ahead of the render clock, on average",
        |measures| millis(measures.margin_ms),
    ),
    figure("Starved", "The time spent with no margin left", |measures| {
        Some(format!("{:.1} %", measures.starved_percent?))
    }),
    figure("Freezes", "Times that something stood for 25 ms or more", |measures| {
        Some(measures.freezes?.to_string())
    }),
    figure("Longest", "The time lost in the worst freeze", |measures| {
        if measures.freezes? > 0 { millis(measures.longest_freeze_ms) } else { None }
    }),
    figure("Long frames", "Frames that took over twice as long as usual", |measures| {
        measures.long_frames.filter(|&count| count > 0).map(|count| count.to_string())
    }),
    figure("Error", "The mean distance from the true path, in the game's units", |measures| {
        measures.error.map(distance)
    }),
    figure(
        "Pops",
        "Steps that are off the true step by half a usual one, for each entity",
        |measures| Some(format!("{:.1} /min", measures.pops_per_min?)),
    ),
    figure("Switches", "Changes to or from prediction, for each entity", |measures| {
        measures.switches_per_min.filter(|&rate| rate > 0.0).map(|rate| format!("{rate:.1} /min"))
    }),
];

pub const LINK: &[Figure<LinkFigures>] = &[
    figure("Received", "Distinct packets", |link| Some(link.received.to_string())),
    figure("Rate", "Distinct packets a second", |link| Some(format!("{:.1} Hz", link.rate_hz?))),
    figure("Lost", "Packets that never came; it takes `seq` to know", |link| {
        let known = link
            .lost
            .zip(link.loss_percent)
            .map(|(lost, percent)| format!("{lost} ({percent:.2} %)"));
        Some(known.unwrap_or("unknown".into()))
    }),
    figure("Bursts", "Times that two or more in a row were lost, and the most in a row", |link| {
        Some(format!(
            "{} (up to {})",
            link.bursts.filter(|&bursts| bursts > 0)?,
            link.longest_burst?
        ))
    }),
    figure("Duplicates", "Further copies of a packet", |link| Some(link.duplicates.to_string())),
    figure("Reordered", "Packets that came after one sent later", |link| {
        Some(link.reordered.to_string())
    }),
    figure("Jitter", "The mean of the RFC 3550 jitter", |link| millis(link.jitter_ms)),
    figure("Transit p50", "The median transit above the fastest", |link| {
        millis(Some(link.transit_ms?.p50))
    }),
    figure("Transit p95", "95 % were at most this much slower than the fastest", |link| {
        millis(Some(link.transit_ms?.p95))
    }),
    figure("Transit p99", "99 % were at most this much slower than the fastest", |link| {
        millis(Some(link.transit_ms?.p99))
    }),
    figure("Transit max", "The slowest, above the fastest", |link| {
        millis(Some(link.transit_ms?.max))
    }),
    figure("Silence", "The longest time without an arrival", |link| {
        millis(link.longest_silence_ms)
    }),
    figure("Round trip", "The fastest round trip", |link| millis(link.least_round_trip_ms)),
    figure("Clock skew", "What the receiver's clock gains on the sender's", |link| {
        Some(format!("{:+.0} ppm", link.skew_ppm?))
    }),
    figure("Bandwidth", "Snapshot bytes a second", |link| {
        Some(format!("{:.1} kB/s", link.bytes_per_s? / 1e3))
    }),
];

/// Each figure that any of `columns` knows, with a cell for every column.
pub fn rows<'a, T>(
    figures: &'static [Figure<T>],
    columns: &'a [Option<&T>],
) -> impl Iterator<Item = (&'static Figure<T>, Vec<String>)> + use<'a, T> {
    figures.iter().filter_map(|figure| {
        let cells: Vec<_> = columns.iter().map(|column| column.and_then(figure.text)).collect();
        if cells.iter().all(Option::is_none) {
            return None;
        }
        Some((figure, cells.into_iter().map(|cell| cell.unwrap_or(UNKNOWN.into())).collect()))
    })
}

/// The measures with these labels, for a table that has a column for each.
pub fn cells(labels: &[&str], measures: &Measures) -> Vec<String> {
    let text = |label| (MEASURES.iter().find(|figure| figure.label == label)?.text)(measures);
    labels.iter().map(|&label| text(label).unwrap_or(UNKNOWN.into())).collect()
}

/// Headings, the bound, the engines and the game. An engine that is not ranked has `*` for its place.
pub fn comparison(comparison: &Comparison) -> Vec<Vec<String>> {
    const COLUMNS: [&str; 6] = ["Delay", "Stutter", "Cost", "Freezes", "Error", "Pops"];
    let row = |place: String, name: &str, measures: &Measures, times_bound: Option<f64>| {
        let cells = cells(&COLUMNS, measures);
        let times_bound = times_bound.map_or(UNKNOWN.into(), |times| format!("{times:.2}"));
        Vec::from_iter([place, name.into(), times_bound].into_iter().chain(cells))
    };
    let headings = ["", "", "× bound"].iter().chain(&COLUMNS).map(ToString::to_string);
    let mut rows =
        vec![headings.collect(), row(String::new(), "bound", &comparison.bound, Some(1.0))];
    for entry in &comparison.entries {
        let mark = if entry.trial.extrapolates { "*" } else { "" };
        let place = entry.rank.map_or(mark.into(), |rank| rank.to_string());
        rows.push(row(place, entry.engine().name, &entry.trial.measures, entry.times_bound));
    }
    if let Some(recorded) = &comparison.recorded {
        let times_bound =
            recorded.cost.zip(comparison.bound.cost).map(|(cost, least)| cost / least);
        let name = format!("game, {}", recorded.basis.name());
        rows.push(row(
            String::new(),
            &name,
            recorded,
            times_bound.filter(|ratio| ratio.is_finite()),
        ));
    }
    rows
}

/// What else a cause could be.
pub fn doubt(doubt: &Doubt) -> String {
    let names = Vec::from_iter(doubt.candidates.iter().map(|cause| cause.name)).join(" or ");
    format!("It could also be {names}; record `{}` to decide.", doubt.deciding_field)
}

/// A warning about tuned settings that leave the clock with no way to correct itself.
pub fn uncorrected_clock(tuned: &Tuned) -> Option<String> {
    let is_gain = |spec: &SettingSpec| {
        spec.role == Role::Timing && matches!(spec.unit, Unit::Share | Unit::PerSecond)
    };
    let zeroed = tuned.changes.given().filter(|(_, value)| value.as_number() == Some(0.0));
    let spec = zeroed
        .filter_map(|(key, _)| tuned.changes.engine().setting(key))
        .find(|spec| is_gain(spec))?;
    Some(format!(
        "{} is turned off, which suits only a link with no clock skew or route change. Tune on longer play, or lock it.",
        spec.label
    ))
}

fn millis(ms: Option<f64>) -> Option<String> {
    ms.map(|ms| if ms.abs() < 9.95 { format!("{ms:.1} ms") } else { format!("{ms:.0} ms") })
}

/// A distance to about three digits, in whatever unit the game has.
pub fn distance(distance: f64) -> String {
    match distance.abs() {
        ..5e-5 => "0".into(),
        size => format!("{distance:.*}", (2.0 - size.log10().floor()).clamp(0.0, 4.0) as usize),
    }
}

/// The round step, of 1, 2 or 5 times a power of ten, that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// A session time, such as `1:41.283`.
pub fn clock(time: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    let time = (time.max(0.0) * scale).round() / scale;
    let minutes = (time / 60.0) as u64;
    let seconds = time % 60.0;
    let width = if decimals == 0 { 2 } else { decimals + 3 };
    match minutes / 60 {
        0 => format!("{minutes}:{seconds:0width$.decimals$}"),
        hours => format!("{hours}:{:02}:{seconds:0width$.decimals$}", minutes % 60),
    }
}

/// Such as `1 entity` or `7 entities`.
pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The facts that head a capture, such as `20 Hz`, `60 fps` and `7 entities`.
pub fn facts(timeline: &Timeline) -> Vec<String> {
    let entities = timeline.capture().entities().len();
    let runs = timeline.runs().len();
    let rate =
        |rate: f64| format!("{:.*} Hz", usize::from((rate - rate.round()).abs() >= 0.05), rate);
    let made_up = if timeline.simulated_fps().is_some() { " (simulated)" } else { "" };
    let facts = [
        timeline.send_rate().map(rate),
        timeline.fps().map(|fps| format!("{fps:.0} fps{made_up}")),
        (entities > 0).then(|| count(entities, "entity", "entities")),
        (runs > 1).then(|| count(runs, "run", "runs")),
    ];
    facts.into_iter().flatten().collect()
}

/// How far a replay with the recorded settings is from the recording.
pub fn fidelity(fidelity: &Fidelity) -> String {
    let clock = fidelity.clock_ms.map(|difference| (difference, " ms"));
    let position = fidelity.position.map(|difference| (difference, " in position"));
    if fidelity.matches
        && let Some((gap, unit)) = clock.or(position)
    {
        let most = if gap.max > 0.001 { distance(gap.max) } else { "0.001".into() };
        return format!("Replay matches the recording to {most}{unit}");
    }
    let means =
        [clock, position].into_iter().flatten().map(|(gap, unit)| distance(gap.mean) + unit);
    format!("Replay is off the recording by {} on average", means.collect::<Vec<_>>().join(" and "))
}

/// Each mark's session time and text, with the incident that it is most likely about.
pub fn marks_in<'a>(
    timeline: &'a Timeline,
    diagnosis: &'a Diagnosis,
) -> impl Iterator<Item = (f64, &'a str, String)> + Clone {
    timeline.capture().others().iter().filter_map(|logged| {
        let Event::Mark(mark) = &logged.event else { return None };
        let time = timeline.runs()[logged.run].time_of(mark.at);
        let before = diagnosis.before_mark(time).first().map(|&index| &diagnosis.incidents[index]);
        let about = before.map_or("no incident just before".into(), |incident| {
            format!("{} at {}: {}", incident.title, clock(incident.start_s, 1), incident.cause.name)
        });
        Some((time, &*mark.text, about))
    })
}

/// Text from a capture, without the characters that could control a terminal or reverse a line.
pub fn plain(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_unsafe, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_carries_when_it_rounds() {
        let clocks = [clock(41.2834, 3), clock(59.96, 1), clock(3725.0, 0)];
        assert_eq!(clocks, ["0:41.283", "1:00.0", "1:02:05"]);
    }
}
