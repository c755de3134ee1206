//! Catches mistakes in how a game records, before they are taken for faults in how it plays.

use super::{
    Check,
    entity::EntityResult,
    features::OTHER_UNITS_RATE,
    words::{count, number, time},
};
use crate::{
    capture::Entity,
    event::Event,
    stats::median_of,
    timeline::{Run, Timeline},
};

/// No frame or send interval is this many seconds long, but many are this many milliseconds.
const IMPLAUSIBLE_S: f64 = 2.0;

/// A render clock that is not this far behind the stamps is on another timeline.
const CLOCK_DELAY_S: std::ops::Range<f64> = -1.0..10.0;

/// The checks of the clocks, on the longest run.
pub(super) fn of_times(timeline: &Timeline) -> Vec<Check> {
    let longest = timeline.runs().iter().max_by_key(|run| run.snapshots.len());
    let checks = [units, stamps, clock, drops];
    longest.into_iter().flat_map(|run| checks.map(|check| check(timeline, run))).flatten().collect()
}

/// The checks that need the entities to have been looked at.
pub(super) fn of_entities(timeline: &Timeline, results: &[EntityResult]) -> Vec<Check> {
    let label = |result: &EntityResult| timeline.label(result.subject);
    let other_space = results.iter().find(|result| result.is_in_other_space).map(|result| {
        let message = format!(
            "{} is drawn nowhere near where its snapshots put it, so it was not judged. Record both \
             in the same space and units.",
            label(result)
        );
        Check { name: "wrong-space", message, is_fatal: results.iter().all(|other| other.is_in_other_space) }
    });
    let is_on_timeline = |lead_s: &f64| CLOCK_DELAY_S.contains(&lead_s.abs());
    let lead = results
        .iter()
        .find_map(|result| Some((result, result.clock_lead_s.filter(is_on_timeline)?)));
    let lead = lead.map(|(result, lead_s)| {
        let side = if lead_s > 0.0 { "ahead of" } else { "behind" };
        let message = format!(
            "`clock` is always {} {side} the moment at which {} is drawn. Record the time that the \
             interpolator samples at, after the delay is taken off.",
            time(lead_s.abs()),
            label(result)
        );
        Check { name: "clock-offset", message, is_fatal: false }
    });
    let header = timeline.capture().header();
    let is_undeclared = header.arrival_time.as_deref() != Some("poll");
    let polled = (is_undeclared && results.iter().any(|result| result.is_polled)).then(|| Check {
        name: "poll-times",
        message:
            "Arrivals fall on frame times, so they are poll times, and jitter under one frame \
                  cannot be seen. Take `at` at the socket, and record the poll as `polled`."
                .into(),
        is_fatal: false,
    });
    [ids(timeline), other_space, lead, polled].into_iter().flatten().collect()
}

/// How fast `value` runs against the `at` that it comes with.
fn pace(values: impl Iterator<Item = (f64, Option<f64>)>) -> Option<f64> {
    let known: Vec<_> = values.filter_map(|(at, value)| Some((at, value?))).collect();
    let apart = known.iter().zip(&known[known.len() / 4..]);
    median_of(apart.map(|(a, b)| (b.1 - a.1) / (b.0 - a.0)).filter(|pace| pace.is_normal()))
}

fn units(timeline: &Timeline, run: &Run) -> Option<Check> {
    let capture = timeline.capture();
    let snapshots = || capture.snapshots().range(run.snapshots.clone());
    let frames = || capture.frames().range(run.frames.clone());
    let usual_gap = |ats: Vec<f64>| median_of(ats.windows(2).map(|pair| pair[1] - pair[0]));
    let frame_gap = usual_gap(frames().map(|frame| frame.at).collect());
    let snapshot_gap =
        usual_gap(snapshots().map(|snapshot| snapshot.at).collect()).filter(|&gap| gap > 0.0);
    let sent_pace = pace(snapshots().map(|snapshot| (snapshot.at, snapshot.sent)));
    let dt_pace = median_of(frames().filter_map(|frame| Some(frame.dt? / frame_gap?)));
    let clock_pace = pace(frames().map(|frame| (frame.at, frame.clock)));
    // A ping every five seconds is slow, but in seconds. Without frames only a long gap is certain.
    let is_slow = frame_gap.map_or(snapshot_gap > Some(15.0), |gap| gap > IMPLAUSIBLE_S)
        || frame_gap.is_some() && snapshot_gap > Some(4.0 * IMPLAUSIBLE_S);
    let runs_fast = [("sent", sent_pace), ("clock", clock_pace), ("dt", dt_pace)];
    let (field, symptom) = if is_slow || sent_pace.is_some_and(|pace| pace.abs() < 0.01) {
        let gap = frame_gap.into_iter().chain(snapshot_gap).fold(0.0, f64::max);
        ("at", format!("moves on by {} from one event to the next", number(gap)))
    } else {
        let (field, pace) =
            runs_fast.into_iter().find(|&(_, pace)| pace > Some(OTHER_UNITS_RATE))?;
        (field, format!("runs {} times as fast as `at`", number(pace?)))
    };
    let message = format!(
        "`{field}` {symptom}, so it is in milliseconds or ticks. Record every time in seconds."
    );
    Some(Check { name: "milliseconds", message, is_fatal: field != "dt" })
}

fn stamps(timeline: &Timeline, run: &Run) -> Option<Check> {
    let draws = !timeline.capture().frames().is_empty();
    (draws && !run.has_stamps && !run.snapshots.is_empty()).then(|| Check {
        name: "no-stamps",
        message:
            "Snapshots have no `sent` from the sender, so a slow network cannot be told from a \
                  slow sender. Record the sender's time, or `tick` and `tick_rate`."
                .into(),
        is_fatal: false,
    })
}

fn clock(timeline: &Timeline, run: &Run) -> Option<Check> {
    let frames = timeline.capture().frames().range(run.frames.clone()).filter(|_| run.has_stamps);
    let delays_s = frames.filter_map(|frame| Some(run.floor.delay_s(frame.at, frame.clock?)));
    // A clock that is merely fast or slow begins in the right place.
    let delay_s =
        median_of(delays_s.take(60)).filter(|delay_s| !CLOCK_DELAY_S.contains(delay_s))?;
    let side = if delay_s < 0.0 { "ahead of" } else { "behind" };
    let message = format!(
        "`clock` is {} {side} the stamps, so it is on another timeline. Record it on the sender's \
         clock, as `sent` is.",
        time(delay_s.abs())
    );
    Some(Check { name: "clock-timeline", message, is_fatal: false })
}

fn drops(timeline: &Timeline, _: &Run) -> Option<Check> {
    let others = timeline.capture().others().iter();
    let times = others.filter(|logged| matches!(logged.event, Event::Dropped(_))).count();
    let message = format!(
        "Events are missing from the recording in {}, which were not judged. They are not packet loss.",
        count(times, "place")
    );
    (times > 0).then_some(Check { name: "dropped-events", message, is_fatal: false })
}

fn ids(timeline: &Timeline) -> Option<Check> {
    let entities = || timeline.capture().entities().iter().filter(|entity| !entity.is_owned());
    let is_shadow =
        |entity: &Entity| entity.spawn.as_ref().is_some_and(|spawn| spawn.input.is_some());
    let unsent = entities().find(|entity| {
        entity.samples.is_empty() && !entity.drawn.is_empty() && !is_shadow(entity)
    })?;
    let undrawn =
        entities().find(|entity| entity.drawn.is_empty() && !entity.samples.is_empty())?;
    let quoted = |entity: &Entity| match entity.id.as_name() {
        Some(name) => format!("{name:?}"),
        None => entity.id.to_string(),
    };
    let message = format!(
        "Frames draw the id {}, which no snapshot has, and never {}, which snapshots have. Record \
         the same id, of the same type, in both.",
        quoted(unsent),
        quoted(undrawn)
    );
    let is_fatal = entities().all(|entity| entity.samples.is_empty() || entity.drawn.is_empty());
    Some(Check { name: "unmatched-ids", message, is_fatal })
}
