//! The shown moment stands, leaps or steps back from frame to frame, with samples at hand.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::{Docket, Note},
        evidence::Actor,
        words::{number, time},
    },
    stats::{quantiles_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "stepped-clock",
    title: "Stepped clock",
    owner: Owner::Receiver,
    summary: "The render clock moves in steps although snapshots are at hand.",
    fix: "Take tick and fraction from one clock, and advance it every frame.",
    evidence: TrackId::Rate,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let jolts = docket.unforced().flat_map(|glitch| glitch.jolts(actor));
    let rates = jolts.clone().map(|(before, shot)| (shot.shown - before.shown) / shot.step_s);
    let Some([slow, fast]) = quantiles_of(rates, [0.1, 0.9]) else { return };
    let is_on_trail =
        share(jolts.clone().map(|(_, shot)| shot.miss_s < 0.3 * shot.error_s + 0.002)) > 0.7;
    if jolts.count() < 6 || !is_on_trail || slow > 1.0 && fast < 1.5 {
        return;
    }
    let tick = tick_s(actor, docket)
        .map_or(String::new(), |tick_s| format!(", in ticks of {}", time(tick_s)));
    let text = format!(
        "With samples at hand, the shown moment moved at {} to {} times real time from frame to frame{tick}.",
        number((slow * 100.0).round() / 100.0),
        number(fast)
    );
    let has_clock = actor.shots[actor.shots.len() - 1].clock.is_some();
    let note = if has_clock {
        text.into()
    } else {
        Note::doubtful(text, &[&super::two_writers::CAUSE], "clock")
    };
    docket.blame(|glitch| glitch.is_unforced().then(|| note.clone()));
}

/// The tick by which the shown moment is off in the open glitches, or in which it moves.
pub(super) fn tick_s(actor: &Actor<'_>, docket: &Docket<'_>) -> Option<f64> {
    let jolts = docket.unforced().flat_map(|glitch| glitch.jolts(actor)).take(2000);
    let declared = actor.scene.timeline.capture().header().tick_rate;
    let rates = declared.into_iter().chain([
        actor.scene.frame_s.recip(),
        20.0,
        30.0,
        50.0,
        60.0,
        64.0,
        120.0,
        128.0,
    ]);
    rates.map(f64::recip).find(|&tick_s| {
        let is_tick = |step_s: f64| (step_s.abs() / tick_s - 1.0).abs() < 0.03;
        let is_whole = |step_s: f64| {
            step_s > -1e-4 && (step_s / tick_s - (step_s / tick_s).round()).abs() < 0.02
        };
        share(jolts.clone().map(|(before, shot)| is_tick(shot.slip_s(before)))) > 0.7
            || share(jolts.clone().map(|(before, shot)| is_whole(shot.shown - before.shown))) > 0.9
    })
}
