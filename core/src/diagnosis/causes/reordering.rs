//! The entity goes back or skips, and only where a packet came out of order or twice.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Glitch, Shot},
        words::{count, time},
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "reordering",
    title: "Reordering",
    owner: Owner::Network,
    summary: "Packets came out of order or twice, and the game played them as they came.",
    fix: "Insert snapshots by stamp, and drop duplicates.",
    evidence: TrackId::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    if actor.stream.disorder_ats.is_empty() {
        return;
    }
    let reach_s = actor.usual_lag_s.unwrap_or(0.0).max(0.0) + 2.0 * actor.trail.interval_s;
    let disorder_near = |shot: &Shot| {
        actor.stream.disorder_in(shot.at - reach_s - shot.step_s..shot.at + actor.trail.interval_s)
    };
    let back = |(before, shot): &(&Shot, &Shot)| before.shown - shot.shown > 0.001;
    let reversals = docket.open().flat_map(|glitch| glitch.jolts(actor)).filter(back);
    let reverses_there = share(reversals.map(|(_, shot)| disorder_near(shot) > 0)) > 0.9;
    // Mere skips count where there are several, and disorder is too rare for that to be chance.
    let onset = |glitch: &Glitch<'_>| &actor.shots[glitch.shots.start];
    let skips_there = docket.unforced().count() >= 3
        && share(docket.unforced().map(|it| disorder_near(onset(it)) > 0)) > 0.9
        && share(actor.judged().map(|shot| disorder_near(shot) > 0)) < 0.6;
    docket.blame(|glitch| {
        let reversal = glitch.jolts(actor).find(back).filter(|_| reverses_there);
        let reversal = reversal
            .filter(|(before, _)| before.shown < actor.trail.keys[before.newest].stamp + 0.001);
        let shot = reversal
            .map(|it| it.1)
            .or((skips_there && glitch.is_unforced()).then(|| onset(glitch)))?;
        let packets = Some(disorder_near(shot)).filter(|&count| count > 0)?;
        Some(format!(
            "{} came out of order or twice in the {} before; the path itself goes straight on.",
            count(packets, "packet"),
            time(reach_s)
        ))
    });
}
