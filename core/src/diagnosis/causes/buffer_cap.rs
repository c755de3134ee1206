//! Each arrival pushes out a sample that was still needed, so the entity skips to the oldest left.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, INSTANT_S, Shot},
        words::{percent, time},
    },
    stats::{median_of, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "buffer-cap",
    title: "Buffer cap",
    owner: Owner::Settings,
    summary: "The buffer is too small for the delay, so snapshots are thrown away unplayed.",
    fix: "Size the buffer in time: the delay plus the longest burst.",
    evidence: TrackId::Buffer,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let (trail, keys) = (&actor.trail, &actor.trail.keys);
    // How many samples there are from the one that a shot stands on to the newest.
    let held = |shot: &Shot| {
        let key = trail.locate(shot.shown + INSTANT_S);
        let is_on_key = (shot.shown - keys[key].stamp).abs() < INSTANT_S && shot.miss_s < INSTANT_S;
        (is_on_key && key < shot.newest).then(|| (shot.newest - key + 1) as f64)
    };
    let jumps = docket.unforced().flat_map(|glitch| glitch.jolts(actor));
    let jumps = jumps.filter(|(before, shot)| shot.slip_s(before) > 0.0);
    let on_arrival =
        |(before, shot): (&Shot, &Shot)| held(shot).filter(|_| shot.newest > before.newest);
    let cap = median_of(jumps.clone().filter_map(on_arrival));
    let landed = share(jumps.map(|jump| cap.is_some() && on_arrival(jump) == cap));
    if let Some(cap) = cap.filter(|_| landed > 0.6 && !is_the_clock(actor, docket)) {
        let text = format!(
            "{} of its jumps come with a packet, and land on the oldest of the last {cap} samples: {} of history.",
            percent(landed),
            time((cap - 1.0) * trail.interval_s)
        );
        return docket.blame(|glitch| glitch.is_unforced().then(|| text.clone()));
    }

    // A buffer that refuses new samples instead says so by being full when more have come.
    if docket.open().all(|glitch| glitch.is_stall()) {
        return;
    }
    let buffered = |shot: &Shot| actor.scene.recorded(shot.frame)?.buffered;
    let Some(cap) = actor.judged().filter_map(buffered).max() else { return };
    let unplayed =
        |shot: &Shot| shot.newest.saturating_sub(trail.locate(shot.clock.unwrap_or(shot.shown)));
    docket.blame(|glitch| {
        let recent = glitch.shots.start.saturating_sub((0.5 / actor.scene.frame_s) as usize)
            ..glitch.shots.end;
        let full = actor.shots[recent].iter().filter(|shot| buffered(shot) == Some(cap));
        let waiting =
            full.map(unplayed).max().filter(|&waiting| waiting > cap as usize + 1 && cap > 1)?;
        (!glitch.is_stall())
            .then(|| format!("The buffer was full at {cap}, with {waiting} samples yet to play."))
    });
}

/// A clock that steps in time with the packets lands on samples too. A full buffer leaves the clock
/// alone, or at most pushes it on, and never slows it.
fn is_the_clock(actor: &Actor<'_>, docket: &Docket<'_>) -> bool {
    let jolts = docket.unforced().flat_map(|glitch| glitch.jolts(actor));
    let jumps = jolts.filter(|(before, shot)| shot.slip_s(before) > 0.0);
    let is_shown = |shot: &Shot| shot.clock.is_some_and(|it| (it - shot.shown).abs() < INSTANT_S);
    let clock_jumps = share(jumps.map(|(before, shot)| is_shown(before) && is_shown(shot))) > 0.6;
    let slows = |(before, shot): (&Shot, &Shot)| {
        shot.slip_s(before) < -0.1 * shot.step_s && !before.is_held
    };
    clock_jumps && share(actor.all_steps().map(slows)) > 0.1
}
