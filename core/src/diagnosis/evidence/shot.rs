//! One entity in one frame, and whether its step was off.

use glam::DVec3;

use super::{INSTANT_S, Scene, Trail};
use crate::{event::Mode, playback::Basis, timeline::Subject};

/// A step may be off by this share of itself, and by this much more, before anyone sees it.
const UNSEEN_SHARE: f64 = 0.2;
const UNSEEN_S: f64 = 0.001;
/// An entity that is not drawn for longer was out of sight, and not frozen.
const MAX_ABSENCE_S: f64 = 1.0;
/// A new entity's buffer needs this long to fill.
const SPAWN_S: f64 = 0.5;
/// Without a clock to show when it is over, easing back from prediction is given this long.
const EASE_S: f64 = 1.0;
const ASTRAY_S: f64 = 10.0;
/// A teleport that is drawn on its way is over within this time.
const MAX_FLIGHT_S: f64 = 0.5;

#[derive(Clone, Copy, Default)]
pub(in crate::diagnosis) struct Shot {
    pub frame: usize,
    pub at: f64,
    /// The time since the shot before, or 0 where that was not in the frame before.
    pub step_s: f64,
    /// The position, with any smoothing taken out.
    pub pos: DVec3,
    pub clock: Option<f64>,
    /// The moment at which the trail passes closest.
    pub shown: f64,
    /// How far off the trail it is.
    pub miss_s: f64,
    /// The newest key at hand.
    pub newest: usize,
    /// The key that it cannot get past for want of a later one.
    pub starved_on: Option<usize>,
    /// By how much its step is visibly off.
    pub error_s: f64,
    pub is_judged: bool,
    /// The game did not draw it, so that it stayed where it was.
    pub is_absent: bool,
    pub is_held: bool,
    /// It moves briskly along the trail between keys, so `shown` is exact and is the render clock.
    pub is_free: bool,
}

impl Shot {
    /// The render clock, as recorded or as the position gives it away.
    pub fn moment(&self) -> Option<f64> {
        self.clock.or(self.is_free.then_some(self.shown))
    }

    /// By how much the shown moment moved more than time did.
    pub fn slip_s(&self, before: &Self) -> f64 {
        self.shown - before.shown - self.step_s
    }
}

/// A shot for each frame that has a position, but for the time before the first sample.
pub(super) fn take(
    scene: &Scene<'_>,
    subject: Subject,
    pos: impl Fn(usize) -> Option<DVec3>,
) -> Vec<Shot> {
    let playback = scene.playback;
    let mut shots = Vec::<Shot>::with_capacity(playback.frames(subject).len());
    let (mut has_clock, mut was_predicted, mut predicted_at) = (false, false, f64::NEG_INFINITY);
    let is_trusted = playback.basis() != Basis::Estimated;
    for (frame, moment) in playback.moments(subject, scene.run.frames.clone()) {
        if moment.is_off_clock() || playback.mode(subject, frame) == Some(Mode::Predicted) {
            (was_predicted, predicted_at) = (true, scene.frames[frame].at);
            continue;
        } else if moment.clock().is_none() && scene.frames[frame].at < predicted_at + EASE_S {
            continue;
        }
        let Some(pos) = pos(frame) else { continue };
        let shot = Shot { frame, at: scene.frames[frame].at, pos, ..Shot::default() };
        let last = shots.last().filter(|_| !std::mem::take(&mut was_predicted));
        if let Some(&last) = last.filter(|last| shot.at - last.at < MAX_ABSENCE_S) {
            let absent =
                |frame| Shot { frame, at: scene.frames[frame].at, is_absent: true, ..last };
            shots.extend((last.frame + 1..frame).map(absent).map(|it| Shot { clock: None, ..it }));
        }
        // A clock that is nowhere near the stamps is on some other timeline.
        let is_near = |_: &f64| moment.margin_s().is_some_and(|margin_s| margin_s.abs() < ASTRAY_S);
        has_clock = has_clock
            || is_trusted && shots.len() < 60 && moment.clock().as_ref().is_some_and(is_near);
        shots.push(Shot { clock: moment.clock().filter(|_| has_clock), ..shot });
    }
    let from_at = scene.judged_from_at.max(shots.first().map_or(0.0, |first| first.at + SPAWN_S));

    for index in 1..shots.len() {
        let (before, shot) = (shots[index - 1], &mut shots[index]);

        if shot.frame == before.frame + 1 {
            shot.step_s = (shot.at - before.at).max(0.0);
        }

        shot.is_judged =
            shot.step_s > 0.0 && shot.at >= from_at && !scene.is_paused(subject, shot.at);
    }
    shots
}

/// Finds where shots that have been followed along `trail` are starved, and how far they are off.
pub(super) fn judge(trail: &Trail, shots: &mut [Shot]) {
    let mut leapt_at = f64::NEG_INFINITY;
    for index in 1..shots.len() {
        let (before, shot) = (shots[index - 1], &mut shots[index]);
        shot.starved_on = starved_on(trail, &before, shot);
        // Games may show a teleport at any time from its arrival to its stamp.
        let leapt = trail.keys[shot.newest].leap_stamp + trail.interval_s;
        if before.shown.min(shot.shown) <= leapt {
            leapt_at = shot.at;
        }
        let is_in_flight =
            shot.at < leapt_at + MAX_FLIGHT_S && before.miss_s.max(shot.miss_s) > 0.005;
        let is_leaping = leapt_at == shot.at || is_in_flight;
        let is_at_the_end =
            shot.shown > trail.keys[shot.newest].stamp - trail.interval_s - shot.step_s;
        let has_stopped = shot.is_held && is_at_the_end && trail.idles_after(shot.newest);
        let counts = shot.is_judged && !is_leaping && !has_stopped;
        let error_s = || error_s(trail, &before, shot).max(waiting_s(trail, shot));
        shot.error_s = if counts { error_s() } else { 0.0 };
    }
}

fn starved_on(trail: &Trail, before: &Shot, shot: &Shot) -> Option<usize> {
    let stamp = |key: usize| trail.keys[key].stamp;
    let is_on = |shot: &Shot, key: usize| (shot.shown - stamp(key)).abs() < INSTANT_S;
    let newest = stamp(shot.newest);
    let steady = before.clock.unwrap_or(before.shown) + shot.step_s;
    let has_run_out = match shot.clock {
        Some(clock) => clock >= newest - 1e-6 || (shot.is_held && steady > newest),
        None => {
            let keeps_up = is_on(before, before.newest) && is_on(shot, shot.newest);
            keeps_up || (steady > newest && shot.shown >= before.shown.min(newest) - INSTANT_S)
        }
    };
    // A game that reads its packets after drawing uses them one frame later than it could.
    let is_unread = is_on(shot, before.newest) && steady > stamp(before.newest) + INSTANT_S;
    let waits_on = shot.is_held && before.starved_on == Some(shot.newest);
    let has_run_out = has_run_out || waits_on;
    if is_unread { Some(before.newest) } else { has_run_out.then_some(shot.newest) }
}

/// Frames that happen to be in step with arrivals hide that an entity waits on its newest sample, but
/// only for as long as they are.
fn waiting_s(trail: &Trail, shot: &Shot) -> f64 {
    let key = &trail.keys[shot.newest];
    let waited_s = shot.clock.map_or(0.0, |clock| clock - key.stamp);
    let is_waiting = waited_s > UNSEEN_S
        && shot.pos.distance(key.pos) <= INSTANT_S * trail.speed
        && key.velocity.length() > 0.3 * trail.speed;
    if is_waiting { UNSEEN_SHARE * waited_s.min(shot.step_s) } else { 0.0 }
}

fn error_s(trail: &Trail, before: &Shot, shot: &Shot) -> f64 {
    let step = shot.pos - before.pos;
    let onward = trail.at(before.shown + shot.step_s) - trail.at(before.shown);
    let unseen = UNSEEN_SHARE * onward.length() + UNSEEN_S * trail.speed;
    if step.distance_squared(onward) <= unseen * unseen {
        return 0.0;
    }
    // At the end of a rest only the step that led here says what to expect.
    let hither = trail.at(shot.shown) - trail.at(shot.shown - shot.step_s);
    let off = step.distance(onward).min(step.distance(hither));
    // Curves may be drawn through the keys, which round off the trail's corners.
    let is_plain = [before, shot].iter().any(|it| it.is_held || it.starved_on.is_some());
    let rounding_s = if is_plain { 0.0 } else { shot.step_s.max(0.15 * trail.interval_s) };
    let rounding = trail.turn_at(before.shown).max(trail.turn_at(shot.shown)) * rounding_s;
    (off - unseen - rounding).max(0.0) / trail.speed.max(onward.length() / shot.step_s)
}
