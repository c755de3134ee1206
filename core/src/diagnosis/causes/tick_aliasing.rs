//! Under even stamps, steps are now one number of ticks long and now the next.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::{Actor, Rough, Trail},
        words::{number, time},
    },
    stats::{correlation, median_of, quantiles_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "tick-aliasing",
    title: "Tick aliasing",
    owner: Owner::Sender,
    summary: "Snapshots hold a varying number of simulation ticks under even stamps, so speed pulses.",
    fix: "Stamp each state with its simulation tick, or send at a divisor of the tick rate.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let trail = &actor.trail;
    docket.blame_samples(|stretch| {
        // Even steps under uneven stamps are the stamps' fault.
        if !stretch.is_mistimed
            || stretch.is_smooth_by(trail, |key| Some(key as f64 * trail.interval_s))
        {
            return None;
        }
        let by_tick = |key| Some(actor.packet(key).1.tick? as f64);
        let ticks = (stretch.keys.start..stretch.keys.end - 1)
            .filter_map(|key| Some(by_tick(key + 1)? - by_tick(key)?));
        let tick_s = median_of(ticks).map(|ticks| trail.interval_s / ticks.max(1.0));
        let is_told = tick_s
            .is_some_and(|tick_s| stretch.is_smooth_by(trail, |key| Some(by_tick(key)? * tick_s)));
        let ratio = two_lengths(trail, stretch);
        let pattern = ratio.map_or("The error repeats in a fixed pattern".into(), |ratio| {
            format!("Steps are of two lengths, one {} times the other", number(ratio))
        });
        let text =
            format!("{pattern}, so samples are up to {} off their stamps.", time(stretch.error_s));
        let note = if is_told {
            text.into()
        } else {
            Note::doubtful(text, &[&super::wrong_stamp::CAUSE], "tick")
        };
        (is_told || ratio.is_some() || is_periodic(stretch)).then(|| (note, stretch.damage_s()))
    });
}

/// The ratio of the two lengths that steps have, if they have just two.
fn two_lengths(trail: &Trail, stretch: &Rough) -> Option<f64> {
    let changes =
        stretch.wobbles.iter().map(|it| (trail.step(it.key) / trail.step(it.key - 1)).ln().abs());
    let [high] = quantiles_of(changes.clone(), [0.95])?;
    let change = median_of(changes.clone().filter(|&it| it > 0.5 * high))?;
    let is_either = |it: f64| it < 0.15 * change || (it / change - 1.0).abs() < 0.15;
    (change < 0.8 && share(changes.map(is_either)) > 0.9).then(|| change.exp())
}

fn is_periodic(stretch: &Rough) -> bool {
    let mut errors_s = vec![None; stretch.keys.len()];
    stretch.wobbles.iter().for_each(|it| errors_s[it.key - stretch.keys.start] = Some(it.along_s));
    (2..32).any(|period| {
        let pairs =
            || errors_s.iter().zip(errors_s.iter().skip(period)).filter_map(|(a, b)| a.zip(*b));
        pairs().count() >= 20 && correlation(pairs()) > 0.8
    })
}
