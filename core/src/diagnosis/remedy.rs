//! Tries a remedy in a replay before it is promised: more delay, or the link without its fault.

use super::{
    Finding, Owner,
    events::{Event, Underrun},
    words::{percent, time},
};
use crate::{
    capture::Capture,
    engine::Settings,
    event::{Header, Snapshot},
    fit::delay_trials::{DelayTrial, DelayTrials, DrySpell, delayed},
    playback::Playback,
    replay::Replay,
    stats::{median_of, quantiles_of},
    timeline::Timeline,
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
/// A shortfall is seen in whole frames, so it may be about this even where it seems less.
const FRAME_S: f64 = 0.016;
/// A trial that hides more than this share of a finding is good enough.
const ENOUGH_SHARE: f64 = 0.5;
/// Less than the first share is as good as nothing, and the second as good as all.
const NOTHING_SHARE: f64 = 0.05;
const ALL_SHARE: f64 = 0.995;
/// So many samples are enough to replay a perfect link, since nothing in it changes.
const CONFIRMING_SAMPLES: usize = 600;

/// Sentences on what would help against a finding.
pub(super) fn tried(
    playback: &Playback,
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
    let confirmation =
        undone(playback.timeline(), &underruns).filter(|_| finding.owner == Owner::Network);
    confirmation
        .into_iter()
        .chain(more_delay(playback, settings, &underruns, events.len()))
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
    let outcome = if still_starves { "too short even for" } else { "enough for" };
    Some(format!("The delay is {outcome} packets of the usual speed."))
}

fn more_delay(
    playback: &Playback,
    settings: Option<&Settings>,
    underruns: &[(&Event, Underrun)],
    event_count: usize,
) -> Option<String> {
    let shortfalls_s = underruns.iter().map(|(_, underrun)| underrun.shortfall_s);
    let [least_s, most_s] = quantiles_of(shortfalls_s.clone(), [0.0, BRIDGED_SHARE])?;
    let Some(short_s) =
        shortfalls_s.filter(|&short_s| short_s <= most_s.min(MOST_S)).reduce(f64::max)
    else {
        return Some(format!("More delay will not help: it would take {} more.", time(least_s)));
    };
    let in_steps = |short_s: f64| ((short_s.max(0.0) + SPARE_S) / STEP_S).ceil() * STEP_S;
    let curable = underruns.iter().filter(|(_, underrun)| !underrun.is_beyond_delay).copied();
    let curable = Vec::from_iter(curable);
    let Some(trials) = trials(playback, settings, &curable) else {
        return Some("No model follows this game closely enough to try more delay.".into());
    };
    let hidden =
        |trial: &DelayTrial| trial.hidden_share * curable.len() as f64 / event_count as f64;
    let mut best = trials.run(in_steps(short_s))?;
    for longer_s in LONGER_TRIALS.map(|times| (times * short_s.max(FRAME_S)).min(MOST_S)) {
        if hidden(&best) <= ENOUGH_SHARE && longer_s > best.more_s {
            let longer = trials.run(in_steps(longer_s));
            best = longer.filter(|longer| hidden(longer) > hidden(&best)).unwrap_or(best);
        }
    }
    let model = match trials.settings.engine() {
        engine if engine.is_general() => "a model of the game".into(),
        engine => format!("`{}`", engine.name),
    };
    let outcome = match hidden(&best) {
        ..NOTHING_SHARE => {
            return Some(format!("More delay does not help, by a replay with {model}."));
        }
        ..ENOUGH_SHARE => "would leave most of it".into(),
        ALL_SHARE.. => "would hide it".into(),
        share => format!("would hide {} of it", percent(share)),
    };
    Some(format!("{} more delay {outcome}, by a replay with {model}.", time(best.more_s)))
}

/// With the engine that drew it, or `fixed` if that has no delay to set, or else a fitted model.
fn trials<'a>(
    playback: &'a Playback,
    known: Option<&Settings>,
    underruns: &[(&Event, Underrun)],
) -> Option<DelayTrials<'a>> {
    let timeline = playback.timeline();
    let spell = |(event, underrun): &(&Event, Underrun)| {
        let run = &timeline.runs()[event.run];
        let times = run.time_of(event.ats.start)..run.time_of(event.ats.end);
        DrySpell { subject: underrun.subject, times }
    };
    let spells = underruns.iter().map(spell).collect();
    let settings = match known {
        None => return DelayTrials::fitted(playback, spells),
        Some(known) if delayed(timeline, known, 0.0).is_some() => known.clone(),
        Some(_) => fixed(timeline, underruns)?,
    };
    Some(DelayTrials::new(timeline, settings, spells))
}

/// The `fixed` engine, set to run as far behind the floor as the game did in these underruns. It counts
/// its own delay from the run's first packet.
fn fixed(timeline: &Timeline, underruns: &[(&Event, Underrun)]) -> Option<Settings> {
    let delay_s = median_of(underruns.iter().map(|(_, underrun)| underrun.delay_s))?;
    let (event, _) = underruns[0];
    let run = &timeline.runs()[event.run];
    let delay_s = delay_s + run.floor.at(event.ats.start) - timeline.first_offset_s(run)?;
    Settings::new("fixed").ok()?.with("delay", delay_s).ok()
}
