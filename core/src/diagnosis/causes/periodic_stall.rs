//! Four or more stalls or bursts of loss at even spacing.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Culprit, Drought},
        words::time,
    },
    stats::{median_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "periodic-stall",
    title: "Periodic stall",
    owner: Owner::Network,
    summary: "The link stalls at regular intervals, which is consistent with Wi-Fi scanning or satellite handovers.",
    fix: "Use a cable or turn off background scans; ride the stalls out without raising the delay.",
    evidence: TrackId::Arrivals,
    detect,
};

/// Quicker rhythms are those of a sender's batching, not of a radio.
const LEAST_PERIOD_S: f64 = 0.9;
/// Stalls closer than this are parts of one.
const TOGETHER_S: f64 = 0.5;
/// How far beyond a short-lived entity's own time the rhythm is sought.
const CONTEXT_S: f64 = 120.0;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let size_s = |drought: &Drought<'_>| match drought.culprit {
        Culprit::Lateness => Some(drought.late_s),
        _ => drought.is_loss().then_some(drought.gap_s - drought.stream.interval_s),
    };
    let sizes_s = docket.open().filter_map(|glitch| size_s(glitch.drought.as_ref()?));
    let Some(usual_s) = median_of(sizes_s) else { return };
    let stamps = stalls(actor, (0.6 * usual_s).max(1.2 * actor.stream.interval_s));
    let spacings_s = || stamps.windows(2).map(|pair| pair[1] - pair[0]);
    let Some(period_s) = median_of(spacings_s()).filter(|&it| it >= LEAST_PERIOD_S) else { return };
    let is_even = |spacing_s: f64| {
        (spacing_s - period_s).abs()
            < (0.06 * period_s).max(0.02 * period_s + actor.stream.interval_s)
    };
    let even = spacings_s().filter(|&it| is_even(it)).count();
    if even < 3 || share(spacings_s().map(is_even)) < 0.76 {
        return;
    }
    docket.blame(|glitch| {
        let drought = glitch.drought.as_ref().filter(|it| size_s(it).is_some())?;
        let next = stamps.partition_point(|&stamp| stamp < drought.held.stamp - TOGETHER_S);
        stamps.get(next).filter(|&&stamp| stamp < drought.held.stamp + TOGETHER_S)?;
        Some(format!(
            "Nothing came for {}. The link stalled {} times, every {}.",
            time(drought.silence_s),
            stamps.len(),
            time(period_s)
        ))
    });
}

/// The stamps after which the link lost or held up at least `least_s` of packets.
fn stalls(actor: &Actor<'_>, least_s: f64) -> Vec<f64> {
    let (stream, keys) = (actor.stream, &actor.trail.keys);
    let packets = stream.stamped(keys[0].stamp - CONTEXT_S..keys[keys.len() - 1].stamp + CONTEXT_S);
    let stalling = packets.windows(2).filter(|pair| {
        let is_lossy = !stream.is_numbered || pair[1].lost_before > pair[0].lost_before;
        let lost_s = if is_lossy { pair[1].stamp - pair[0].stamp - stream.interval_s } else { 0.0 };
        lost_s + pair[1].transit_s - pair[0].transit_s > least_s
    });
    let mut stamps: Vec<_> = stalling.map(|pair| pair[0].stamp).collect();
    stamps.dedup_by(|later, first| *later - *first < TOGETHER_S);
    stamps
}
