//! One entity in one frame, and whether its step was off.

use glam::DVec3;

use super::{INSTANT_S, Scene, Trail};
use crate::{event::Mode, timeline::Subject};

/// A step may be off by this share of itself, and by this much more, before anyone sees it.
const UNSEEN_SHARE: f64 = 0.2;
const UNSEEN_S: f64 = 0.001;
/// An entity that is not drawn for longer was out of sight, and not frozen.
const MAX_ABSENCE_S: f64 = 1.0;
/// A new entity's buffer needs this long to fill.
const SPAWN_S: f64 = 0.5;
const ASTRAY_S: f64 = 10.0;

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
    let (mut has_clock, mut was_predicted) = (false, false);
    for (frame, moment) in playback.moments(subject, scene.run.frames.clone()) {
        if moment.is_off_clock() || playback.mode(subject, frame) == Some(Mode::Predicted) {
            was_predicted = true;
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
        has_clock = has_clock || shots.len() < 60 && moment.clock().as_ref().is_some_and(is_near);
        shots.push(Shot { clock: moment.clock().filter(|_| has_clock), ..shot });
    }
    let from_at = scene.judged_from_at.max(shots.first().map_or(0.0, |first| first.at + SPAWN_S));
    let mut pauses = scene.pauses_of(subject).into_iter().peekable();
    for index in 1..shots.len() {
        let (before, shot) = (shots[index - 1], &mut shots[index]);
        while pauses.next_if(|pause| pause.end < shot.at).is_some() {}
        if shot.frame == before.frame + 1 {
            shot.step_s = (shot.at - before.at).max(0.0);
        }
        let is_paused = pauses.peek().is_some_and(|pause| pause.start <= shot.at);
        shot.is_judged = shot.step_s > 0.0 && shot.at >= from_at && !is_paused;
    }
    shots
}

/// Finds where shots that have been followed along `trail` are starved, and how far they are off.
pub(super) fn judge(trail: &Trail, shots: &mut [Shot]) {
    for index in 1..shots.len() {
        let (before, shot) = (shots[index - 1], &mut shots[index]);
        shot.starved_on = starved_on(trail, &before, shot);
        // Games may show a teleport at any time from its arrival to its stamp.
        let leapt = trail.keys[shot.newest].leap_stamp + trail.interval_s;
        let is_leaping = before.shown.min(shot.shown) <= leapt;
        let has_stopped = shot.is_held && shot.starved_on.is_some_and(|key| trail.idles_after(key));
        let counts = shot.is_judged && !is_leaping && !has_stopped;
        shot.error_s = if counts { error_s(trail, &before, shot) } else { 0.0 };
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
    if is_unread { Some(before.newest) } else { has_run_out.then_some(shot.newest) }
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
    let turn = |shot: &Shot| {
        let key = trail.locate(shot.shown);
        trail.keys[key].turn.max(trail.keys[key + 1].turn)
    };
    let rounding_s = if is_plain { 0.0 } else { shot.step_s.max(0.15 * trail.interval_s) };
    let rounding = turn(before).max(turn(shot)) * rounding_s;
    (off - unseen - rounding).max(0.0) / trail.speed.max(onward.length() / shot.step_s)
}
