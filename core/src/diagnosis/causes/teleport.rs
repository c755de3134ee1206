//! A teleport is drawn on its way or more than once; or an ordinary step is taken for one.

use std::ops::Range;

use glam::DVec3;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Approach, INSTANT_S},
        words::{count, number},
    },
    stats::quantiles_of,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "teleport",
    title: "Teleport threshold",
    owner: Owner::Settings,
    summary: "Teleports and ordinary movement are mistaken for each other.",
    fix: "Flag teleports in the snapshot and apply them on the timeline; test speed, not distance.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let keys = &actor.trail.keys;
    let leaps = (1..keys.len()).filter(|&key| keys[key].approach == Approach::Leaps);
    let slides = Vec::from_iter(leaps.filter_map(|key| report_slide(actor, docket, key)));
    docket.blame_during(&slides);
    if docket.unforced().next().is_none() {
        return;
    }
    // The threshold shows as a length up to which segments are drawn, and beyond which they are not.
    let trail = &actor.trail;
    let is_between = |shown: f64| !trail.is_on_key(shown);
    let gliding = actor.judged().filter(|shot| !shot.is_held && is_between(shot.shown));
    let lengths: Vec<_> = gliding.map(|shot| trail.step(trail.locate(shot.shown))).collect();
    let is_common = 5 * lengths.len() > actor.shots.len();
    let Some([longest]) = quantiles_of(lengths, [0.998]).filter(|_| is_common) else { return };
    docket.blame(|glitch| {
        let mut jumps = glitch.jolts(actor).filter(|(before, shot)| shot.slip_s(before) > 0.0);
        let (_, landing) = jumps.find(|(_, shot)| shot.miss_s < INSTANT_S)?;
        let crossed = trail.locate(landing.shown - INSTANT_S);
        let skipped = if is_between(landing.shown) { crossed.checked_sub(1)? } else { crossed };
        let length = trail.step(skipped);
        let speed = length / (keys[skipped + 1].stamp - keys[skipped].stamp);
        (glitch.is_unforced() && length > 1.03 * longest).then(|| {
            format!(
                "A step of {} was snapped across, at an ordinary {} a second; steps of up to {} are drawn.",
                number(length),
                number(speed),
                number(longest)
            )
        })
    });
}

/// Reports a leap that was drawn on its way, and gives when that was and the evidence.
fn report_slide(
    actor: &Actor<'_>,
    docket: &mut Docket<'_>,
    key: usize,
) -> Option<(Range<f64>, String)> {
    let (from, to) = (&actor.trail.keys[key - 1], &actor.trail.keys[key]);
    let leap = to.pos - from.pos;
    let first = actor.shots.partition_point(|shot| shot.frame < to.read_frame).saturating_sub(1);
    let since = actor.shots.get(first)?.at;
    let until = since + actor.usual_lag_s.unwrap_or(0.3) + 0.2;
    let shots = first..first + actor.shots[first..].partition_point(|shot| shot.at < until);
    let progress = |pos: DVec3| (pos - from.pos).dot(leap) / leap.length_squared();
    let (mut sliding, mut returns) = (0, 0);
    for (before, shot) in actor.steps(shots.clone()) {
        let is_off_trail = shot.miss_s * actor.trail.speed > 0.02 * leap.length();
        sliding += usize::from(is_off_trail && (0.02..0.98).contains(&progress(shot.pos)));
        let is_alone = actor.trail.keys[shot.newest].leap_stamp == to.stamp;
        returns += usize::from(is_alone && progress(shot.pos) < progress(before.pos) - 0.4);
    }
    let is_far = leap.length() > 5.0 * actor.trail.speed * actor.trail.interval_s;
    (is_far && sliding + returns > 0).then(|| {
        let back = if returns > 0 { "shown on arrival, taken back, and then " } else { "" };
        let text = format!(
            "A teleport of {} was {back}drawn over {}.",
            number(leap.length()),
            count(sliding + 1, "frame")
        );
        let size_s = leap.length() / actor.trail.speed;
        docket.report(shots, Symptom::OffPath, size_s, size_s.min(0.5), text.clone());
        (since..until, text)
    })
}
