//! Works out how much more delay would hide the freezes, and runs a replay to see if it does.

use super::{Cause, Owner, Symptom, docket::Claim, incidents::Event, words::time};
use crate::{
    engine::{Role, Settings, Unit},
    replay::Replay,
    stats::{median_of, quantiles_of},
    timeline::Timeline,
};

/// Nobody would add more delay than this.
const MOST_S: f64 = 0.3;
const STEP_S: f64 = 0.005;

/// A sentence on whether more delay would help against `cause`.
pub(super) fn more_delay(
    timeline: &Timeline,
    settings: Option<&Settings>,
    cause: &Cause,
    events: &[Event],
) -> Option<String> {
    const NO_HELP: &str = "More delay will not help.";
    let claims = events.iter().map(|event| &event.claim).filter(|claim| claim.cause == cause);
    let claims: Vec<_> = claims.collect();
    // Delay only helps an entity that waits for a sample.
    let waiting = || {
        claims
            .iter()
            .filter(|claim| claim.worst.symptom != Symptom::LongFrame && cause.name != "reordering")
    };
    let shortfalls = || waiting().filter_map(|claim| claim.shortfall);
    if 2 * shortfalls().count() < claims.len() {
        let is_beyond_delay = matches!(cause.owner, Owner::Game | Owner::Sender | Owner::Receiver);
        return is_beyond_delay.then(|| NO_HELP.into());
    }
    let [least_s, most_s] = quantiles_of(shortfalls().map(|it| it.0), [0.0, 0.8])?;
    let within_reach = shortfalls().map(|it| it.0).filter(|&short_s| short_s <= most_s.min(MOST_S));
    let Some(short_s) = within_reach.reduce(f64::max) else {
        return Some(format!("More delay will not help, short of {} more.", time(least_s)));
    };
    let trial = |short_s: f64| {
        let more_s = (short_s / STEP_S + 0.2).ceil() * STEP_S;
        let (later, more_s) =
            settings.and_then(|it| delayed(timeline, it, more_s)).or_else(|| {
                let behind_s = median_of(shortfalls().map(|it| it.1))? + more_s;
                Some((fixed(timeline, claims[0].run, behind_s)?, more_s))
            })?;
        let replay = Replay::new(timeline, &later);
        let hidden = claims.iter().filter(|claim| !starves(&replay, claim, more_s)).count();
        Some((hidden, more_s, later.engine().name))
    };
    // An engine that is still catching up on one stall meets the next with more delay than it is set to,
    // so its setting may have to rise by more than the shortfall.
    let mut best = trial(short_s)?;
    for longer_s in [1.5 * short_s, 2.5 * short_s].map(|it| it.min(MOST_S)) {
        if 2 * best.0 <= claims.len() && longer_s > best.1 {
            best = trial(longer_s).filter(|longer| longer.0 > best.0).unwrap_or(best);
        }
    }
    let (hidden, more, engine) = (best.0, time(best.1), best.2);
    let which = match (hidden, claims.len()) {
        (0, _) => {
            return Some(format!("In a replay with `{engine}`, {more} more delay hid nothing."));
        }
        (1, 1) => "it".into(),
        (hidden, all) if hidden == all => "them all".into(),
        (hidden, all) => format!("{hidden} of {all}"),
    };
    Some(format!("{more} more delay would hide {which}, by a replay with `{engine}`."))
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

/// The `fixed` engine, set to run with this `at - clock` in a run.
fn fixed(timeline: &Timeline, run: usize, behind_s: f64) -> Option<Settings> {
    let first = timeline.deliveries().get(timeline.runs()[run].snapshots.start)?.arrival;
    let clipped_s = timeline.capture().header().first_offset.filter(|_| run == 0);
    let delay_s = behind_s - clipped_s.unwrap_or(first.at - first.sent);
    Settings::new("fixed").ok()?.with("delay", delay_s).ok()
}

fn starves(replay: &Replay, claim: &Claim, more_s: f64) -> bool {
    let timeline = replay.playback().timeline();
    let run = &timeline.runs()[claim.run];
    let frames =
        timeline.frames_in(run.time_of(claim.ats.start)..run.time_of(claim.ats.end + more_s));
    replay.playback().moments(claim.subject, frames).any(|(_, moment)| moment.is_starved())
}
