//! Tries a remedy in a replay before it is promised: more delay, or the link without its fault.

use std::ops::Range;

use super::{
    Finding, Owner,
    events::{Event, Underrun},
    words::time,
};
use crate::{
    capture::Capture,
    engine::{Role, Settings, Unit},
    event::{Header, Snapshot},
    replay::Replay,
    stats::{median_of, quantiles_of},
    timeline::{Subject, Timeline},
};

/// Nobody would add more delay than this.
const MOST_S: f64 = 0.3;
/// Advice is in steps of this, and leaves this much to spare.
const STEP_S: f64 = 0.005;
const SPARE_S: f64 = 0.001;
/// The delay that is tried would bridge this share of the underruns.
const BRIDGED_SHARE: f64 = 0.8;
/// An engine that is still catching up on one stall meets the next with more delay than it is set to,
/// so its setting may have to rise by this many times the shortfall.
const LONGER_TRIALS: [f64; 2] = [1.5, 2.5];
/// So many samples are enough to replay a perfect link, since nothing in it changes.
const CONFIRMING_SAMPLES: usize = 600;

/// Sentences on what would help against a finding.
pub(super) fn tried(
    timeline: &Timeline,
    settings: Option<&Settings>,
    finding: &Finding,
    events: &[Event],
) -> Vec<String> {
    let events: Vec<_> =
        events.iter().filter(|event| event.cause_name() == finding.cause.name).collect();
    let underruns: Vec<_> =
        events.iter().filter_map(|event| Some((*event, event.underrun?))).collect();
    let beyond_delay = underruns.iter().filter(|(_, underrun)| underrun.is_beyond_delay).count();
    // Delay only helps an entity that waits for a sample.
    if events.iter().any(|event| !event.has_delay)
        || (finding.owner == Owner::Game && !underruns.is_empty())
    {
        return Vec::new();
    }
    if 2 * (underruns.len() - beyond_delay) <= events.len() {
        let is_beyond_delay = beyond_delay > 0
            || matches!(finding.owner, Owner::Game | Owner::Sender | Owner::Receiver);
        return Vec::from_iter(is_beyond_delay.then(|| "More delay will not help.".into()));
    }
    let confirmation = undone(timeline, &underruns).filter(|_| finding.owner == Owner::Network);
    confirmation
        .into_iter()
        .chain(more_delay(timeline, settings, &underruns, events.len()))
        .collect()
}

/// Replays the same delay over a link that delivers every packet as quickly as most.
fn undone(timeline: &Timeline, underruns: &[(&Event, Underrun)]) -> Option<String> {
    let (event, underrun) =
        underruns.iter().max_by(|(_, a), (_, b)| a.shortfall_s.total_cmp(&b.shortfall_s))?;
    let run = &timeline.runs()[event.run];
    let path = timeline.clock_path(underrun.subject).filter(|_| run.has_stamps)?;
    let transit_s = timeline.link().figures.transit_ms?.p50 / 1e3;
    let snapshots = (0..path.sample_count().min(CONFIRMING_SAMPLES)).map(|sample| {
        let sent = sample as f64 * path.interval_s();
        Snapshot::new(sent + transit_s).sent(sent).into()
    });
    let mended = Timeline::new(Capture::from_events(Header::new(), snapshots)).ok()?;
    let settings = Settings::new("fixed").ok()?.with("delay", underrun.delay_s - transit_s).ok()?;
    let replay = Replay::new(&mended, &settings);
    let still_starves = replay.playback().measures().starved_percent? > 0.0;
    let outcome = if still_starves { "still runs" } else { "does not run" };
    Some(format!("With every packet on time, a replay at this delay {outcome} dry."))
}

fn more_delay(
    timeline: &Timeline,
    settings: Option<&Settings>,
    underruns: &[(&Event, Underrun)],
    event_count: usize,
) -> Option<String> {
    let shortfalls_s = underruns.iter().map(|(_, underrun)| underrun.shortfall_s);
    let [least_s, most_s] = quantiles_of(shortfalls_s.clone(), [0.0, BRIDGED_SHARE])?;
    let Some(short_s) =
        shortfalls_s.filter(|&short_s| short_s <= most_s.min(MOST_S)).reduce(f64::max)
    else {
        return Some(format!("More delay will not help, short of {} more.", time(least_s)));
    };
    let trial = |short_s: f64| {
        let more_s = ((short_s.max(0.0) + SPARE_S) / STEP_S).ceil() * STEP_S;
        let (later, more_s) =
            settings.and_then(|settings| delayed(timeline, settings, more_s)).or_else(|| {
                let delay_s =
                    median_of(underruns.iter().map(|(_, underrun)| underrun.delay_s))? + more_s;
                Some((fixed(timeline, underruns[0].0, delay_s)?, more_s))
            })?;
        let replay = Replay::new(timeline, &later);
        let is_hidden = |(event, underrun): &&(&Event, Underrun)| {
            !underrun.is_beyond_delay
                && !starves(
                    &replay,
                    underrun.subject,
                    event.run,
                    event.ats.start..event.ats.end + more_s,
                )
        };
        Some(Trial {
            hidden: underruns.iter().filter(is_hidden).count(),
            more_s,
            engine: later.engine().name,
        })
    };
    let mut best = trial(short_s)?;
    for longer_s in LONGER_TRIALS.map(|times| (times * short_s).min(MOST_S)) {
        if 2 * best.hidden <= event_count && longer_s > best.more_s {
            best = trial(longer_s).filter(|longer| longer.hidden > best.hidden).unwrap_or(best);
        }
    }
    let Trial { hidden, more_s, engine } = best;
    let which = match hidden {
        0 => {
            return Some(format!(
                "In a replay with `{engine}`, {} more delay hid nothing.",
                time(more_s)
            ));
        }
        1 if event_count == 1 => "it".into(),
        _ if hidden == event_count => "them all".into(),
        _ => format!("{} of it", super::words::percent(hidden as f64 / event_count as f64)),
    };
    Some(format!("{} more delay would hide {which}, by a replay with `{engine}`.", time(more_s)))
}

/// How many events some more delay hid.
struct Trial {
    hidden: usize,
    more_s: f64,
    engine: &'static str,
}

/// The same settings with at least `more_s` more delay, and how much that is.
fn delayed(timeline: &Timeline, settings: &Settings, more_s: f64) -> Option<(Settings, f64)> {
    let main = settings.engine().settings().find(|spec| spec.role == Role::Main)?;
    let (more, unit_s) = match main.unit {
        Unit::Seconds => (more_s, 1.0),
        Unit::Millis => (more_s * 1e3, 1e-3),
        Unit::Intervals => ((more_s * timeline.send_rate()?).ceil(), timeline.send_rate()?.recip()),
        _ => return None,
    };
    let later = settings.clone().with(main.key, settings.number(main.key) + more).ok()?;
    Some((later, more * unit_s))
}

/// The `fixed` engine, set to run this far behind the floor at an event. It counts its own delay from
/// the run's first packet.
fn fixed(timeline: &Timeline, event: &Event, delay_s: f64) -> Option<Settings> {
    let run = &timeline.runs()[event.run];
    let delay_s = delay_s + run.floor.at(event.ats.start) - timeline.first_offset_s(run)?;
    Settings::new("fixed").ok()?.with("delay", delay_s).ok()
}

fn starves(replay: &Replay, subject: Subject, run: usize, ats: Range<f64>) -> bool {
    let timeline = replay.playback().timeline();
    let run = &timeline.runs()[run];
    let frames = timeline.frames_in(run.time_of(ats.start)..run.time_of(ats.end));
    replay.playback().moments(subject, frames).any(|(_, moment)| moment.is_starved())
}
