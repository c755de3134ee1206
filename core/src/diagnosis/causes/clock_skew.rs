//! The margin drifts steadily one way, or sits far from where the game means it to be.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Shot},
        words::time,
    },
    stats::{median_of, quantiles_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "clock-skew",
    title: "Clock skew or bad offset",
    owner: Owner::Receiver,
    summary: "The game's idea of the sender's clock is off, and nothing corrects it.",
    fix: "Keep estimating the offset from arrivals, on a monotonic clock.",
    evidence: TrackId::Margin,
    detect,
};

/// Less drift of the lag is not felt.
const LEAST_GROWTH_S: f64 = 0.04;
/// Nobody sets a longer delay on purpose.
const LONGEST_DELAY_S: f64 = 1.2;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let drift = actor.stream.drift;
    let slope = lag_slope(actor).map(|(slope, _)| slope);
    if let Some(skew) = Some(drift).filter(|&it| it != 0.0).or(slope.map(|slope| -slope)) {
        let text = format!(
            "The render clock and the stamps drift apart by {} a minute ({:.0} ppm).",
            time(skew.abs() * 60.0),
            skew.abs() * 1e6
        );
        report_growing_lag(actor, docket, &text);
        let start_at = actor.scene.run.start_at;
        let jolts_are_rare = share(actor.judged().map(|shot| shot.error_s > 0.0)) < 0.02;
        docket.blame(|glitch| {
            let drifted_s = skew * (glitch.ats(actor).start - start_at);
            let is_due_to_it = match &glitch.drought {
                Some(drought) => {
                    let was_enough =
                        drought.lag_s.is_none_or(|lag_s| lag_s + drifted_s > actor.needed_lag_s());
                    drifted_s > 0.005 && was_enough && !glitch.is_stall()
                }
                // A game that takes the offset anew when it is too far off jumps once in a while.
                None => {
                    glitch.jolts(actor).count() <= 8
                        && drifted_s.abs() > glitch.damage_s
                        && jolts_are_rare
                }
            };
            is_due_to_it.then(|| text.clone())
        });
    }
    report_bad_offset(actor, docket);
}

/// How fast the lag grows and for how long, if it does so throughout at one pace.
fn lag_slope(actor: &Actor<'_>) -> Option<(f64, f64)> {
    let lag =
        |shot: &Shot| Some((shot.at, shot.at - shot.moment()? - actor.stream.drifted_s(shot.at)));
    let lags: Vec<_> = actor.shots.iter().filter_map(lag).collect();
    let middle = |part: &[(f64, f64)]| {
        median_of(part.iter().map(|it| it.0)).zip(median_of(part.iter().map(|it| it.1)))
    };
    let points: Vec<_> = lags.chunks(lags.len().div_ceil(12).max(1)).filter_map(middle).collect();
    let slopes = points.windows(2).map(|it| (it[1].1 - it[0].1) / (it[1].0 - it[0].0));
    let [low, slope, high] = quantiles_of(slopes, [0.15, 0.5, 0.85])?;
    let span_s = lags.last()?.0 - lags.first()?.0;
    (high - low < 0.5 * slope.abs() && slope.abs() * span_s > 0.01).then_some((slope, span_s))
}

/// Reports lag that piles up, for a cause that makes it do so.
pub(super) fn report_growing_lag(actor: &Actor<'_>, docket: &mut Docket<'_>, text: &str) {
    let lags_s = actor.shots.iter().filter_map(|shot| actor.lag_s(shot));
    let [least_s, most_s] = quantiles_of(lags_s.clone(), [0.01, 0.99]).unwrap_or_default();
    let first_s = median_of(lags_s.take(30)).unwrap_or(0.0);
    let growth_s = most_s - first_s.max(least_s);
    let is_steady = lag_slope(actor).is_some_and(|(slope, _)| slope > 0.0);
    if growth_s > if is_steady { LEAST_GROWTH_S } else { 0.15 } && !docket.has_lag() {
        let text = format!("{text} The lag grew by {}.", time(growth_s));
        docket.report_lag(0..actor.shots.len(), growth_s, 0.5 * growth_s, text);
    }
}

fn report_bad_offset(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (Some(lag_s), Some(last)) = (actor.usual_lag_s, actor.shots.last()) else { return };
    let first_late_s = actor.stream.first_transit_s - actor.packet(last.newest).1.floor_s;
    let spare_s = lag_s - actor.needed_lag_s();
    if lag_s < super::delay_too_high::ample_s(actor) || docket.has_lag() {
        return;
    }
    let was_held_up = docket.has_stall_in(f64::MIN..f64::MAX) || actor.trail.has_rests();
    let note = match actor.scene.declared_delay_s(last.frame) {
        _ if first_late_s > 0.5 * spare_s => format!(
            "The first snapshot came {} late, and the clock never made that up.",
            time(first_late_s)
        )
        .into(),
        _ if was_held_up => return,
        Some(delay_s) if lag_s - delay_s > 0.5 * spare_s => format!(
            "The game aims at a delay of {}, but draws {} behind.",
            time(delay_s),
            time(lag_s)
        )
        .into(),
        None if spare_s > LONGEST_DELAY_S => {
            let text =
                format!("It is drawn {} behind, which is too long to be meant.", time(lag_s));
            Note::doubtful(text, &[&super::delay_too_high::CAUSE], "delay")
        }
        _ => return,
    };
    // The offset of an engine that only stands in for the game's must not hide what the link did.
    let is_stand_in = actor.scene.is_replayed() && actor.scene.timeline.recorded_engine().is_none();
    let weight = if is_stand_in { 0.02 } else { 1.0 };
    docket.report_lag(0..actor.shots.len(), spare_s, weight * spare_s, note);
}
