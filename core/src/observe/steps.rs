//! One entity in each frame: where it was drawn, whether it starved, and how far its step was off.

use std::ops::Range;

use glam::DVec3;

use super::{INSTANT_S, LONGEST_FLIGHT_S, Motion, OFF_PATH_S, UNSEEN_STEP_S, UNSEEN_STEP_SHARE};
use crate::{
    event::Mode,
    measure::{Freeze, is_frozen},
    timeline::CURVE_SLACK_SHARE,
};

/// One entity in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DrawnFrame {
    pub frame: usize,
    pub at: f64,
    /// The time since the frame before, or 0 where that did not draw the entity.
    pub step_s: f64,
    pub pos: DVec3,
    /// The movement since the frame before.
    pub step: DVec3,
    pub shown: f64,
    /// The render clock, if one was recorded that says what is drawn.
    pub clock: Option<f64>,
    /// The newest sample at hand.
    pub newest: usize,
    /// The sample that it cannot get past for want of a later one.
    pub starved_on: Option<usize>,
    /// From the path at the shown moment to the pose, in seconds of movement.
    pub off_path_s: DVec3,
    /// By how much its step is visibly off.
    pub error_s: f64,
    pub is_judged: bool,
    /// It is judged, and does not rest.
    pub is_scored: bool,
    /// It is part of a freeze that the measures count.
    pub is_frozen: bool,
    /// It moves briskly along the path between samples, so `shown` is exact and is the render clock.
    pub is_gliding: bool,
}

impl DrawnFrame {
    /// The render clock, as recorded or as the position gives it away.
    pub fn known_clock(&self) -> Option<f64> {
        self.clock.or(self.is_gliding.then_some(self.shown))
    }

    /// By how much more the shown moment moved than time did.
    pub fn slip_s(&self, before: &Self) -> f64 {
        self.shown - before.shown - self.step_s
    }

    pub fn stands(&self) -> bool {
        self.step == DVec3::ZERO
    }

    pub fn is_bad(&self) -> bool {
        self.error_s > 0.0 || self.is_frozen
    }

    pub fn velocity(&self) -> DVec3 {
        if self.step_s > 0.0 { self.step / self.step_s } else { DVec3::ZERO }
    }
}

/// The first `most_frames` that draw the entity, but for those in which it is predicted.
pub(super) fn of(motion: &Motion<'_>, freezes: &[Freeze], most_frames: usize) -> Vec<DrawnFrame> {
    let mut frames = drawn_frames(motion, most_frames);
    let path = &motion.path;
    let despawns = motion.entity.is_some_and(|entity| entity.ended_at.is_some());
    let mut teleport_sent = f64::NEG_INFINITY;
    let mut teleporting_at = f64::NEG_INFINITY;
    for index in 1..frames.len() {
        let before = frames[index - 1];
        let frame = &mut frames[index];
        if frame.newest > before.newest
            && path.teleports_in(path.sent(before.newest)..path.sent(frame.newest))
        {
            teleport_sent = path.sent(frame.newest);
        }
        // Games may show a teleport at any time from its arrival to its stamp, and some slide there.
        if before.shown.min(frame.shown) <= teleport_sent + path.interval_s() {
            teleporting_at = frame.at;
        }
        let is_off_path = before.off_path_s.length().max(frame.off_path_s.length()) > OFF_PATH_S;
        let is_teleporting =
            frame.at <= teleporting_at + if is_off_path { LONGEST_FLIGHT_S } else { 0.0 };
        // They also take a shot off the screen in ways of their own, once they know that it is gone.
        let is_going = despawns && !frame.is_scored && motion.is_last(frame.newest);

        let freeze =
            freezes.get(freezes.partition_point(|freeze| freeze.frames.end <= frame.frame));
        frame.is_frozen = frame.is_scored
            && is_frozen(frame.shown - before.shown, frame.step_s)
            && freeze.is_some_and(|freeze| freeze.frames.contains(&frame.frame));
        frame.starved_on = starved_on(motion, &before, frame);
        if frame.is_judged && !is_teleporting && !is_going {
            frame.error_s = error_s(motion, &before, frame);
        }
    }
    frames
}

fn drawn_frames(motion: &Motion<'_>, most_frames: usize) -> Vec<DrawnFrame> {
    let Motion { subject, ref path, .. } = *motion;
    let playback = motion.run.playback;
    let Some(life) = playback.timeline().life(subject) else { return Vec::new() };
    let is_in = |spans: &[Range<usize>], frame: usize| {
        let next = spans.get(spans.partition_point(|span| span.end <= frame));
        next.is_some_and(|span| span.start <= frame)
    };
    // A resting entity shows its pose, but not its clock.
    let judged = if motion.has_poses { &life.judged } else { &life.scored };
    let has_clock = playback.has_clock(subject);
    let mut frames = Vec::<DrawnFrame>::new();
    let mut newest = 0;
    for (frame, moment) in playback.moments(subject, life.frames.clone()).take(most_frames) {
        let is_predicted =
            moment.is_off_clock() || playback.mode(subject, frame) == Some(Mode::Predicted);
        let Some(shown) = moment.shown().filter(|_| !is_predicted) else { continue };
        let before = frames.last().filter(|before| before.frame + 1 == frame);
        let pos = match motion.has_poses {
            // An engine that gives no pose leaves the entity where it was.
            true => playback.pos(subject, frame).or(before.map(|before| before.pos)),
            false => Some(DVec3::X * (shown - path.sent(0))),
        };
        let Some(pos) = pos else { continue };
        while motion.reached_frames.get(newest + 1).is_some_and(|&reached| reached <= frame) {
            newest += 1;
        }
        let at = playback.timeline().frames()[frame].at;
        let step_s = before.map_or(0.0, |before| (at - before.at).max(0.0));
        let step = before.map_or(DVec3::ZERO, |before| pos - before.pos);
        let off_path_s = (pos - motion.place(shown)) / path.usual_speed();
        frames.push(DrawnFrame {
            frame,
            at,
            step_s,
            pos,
            step,
            shown,
            clock: moment.clock().filter(|_| has_clock),
            newest,
            off_path_s,
            is_judged: step_s > 0.0 && is_in(judged, frame),
            is_scored: step_s > 0.0 && is_in(&life.scored, frame),
            is_gliding: step != DVec3::ZERO
                && shown < path.sent(newest) - INSTANT_S
                && off_path_s.length() < 2.0 * OFF_PATH_S
                && path.is_brisk(path.velocity_at(shown)),
            ..DrawnFrame::default()
        });
    }
    frames
}

fn starved_on(motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) -> Option<usize> {
    // A game that reads its packets after drawing uses them one frame later than it could.
    let wanted = frame.clock.unwrap_or(before.shown + frame.step_s);
    let has_not_read = frame.newest > before.newest
        && wanted > motion.path.sent(before.newest) + INSTANT_S
        && motion.is_on_sample(frame, before.newest)
        && !motion.is_on_sample(frame, frame.newest);
    let waiting = if has_not_read { before } else { frame };
    let newest_sent = motion.path.sent(frame.newest);
    // Some libraries give no pose once they run out, which leaves it short of the newest sample.
    let stops_short =
        frame.stands() && (wanted > newest_sent || before.starved_on == Some(frame.newest));
    let has_run_out = match frame.clock {
        Some(clock) => clock.max(frame.shown) >= newest_sent - INSTANT_S / 100.0,
        None => frame.shown >= newest_sent - INSTANT_S || stops_short,
    };
    ((has_not_read || has_run_out) && !motion.expects_no_sample(waiting)).then_some(waiting.newest)
}

/// By how much the drawn step differs from the true one, beyond what nobody sees.
fn error_s(motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) -> f64 {
    let path = &motion.path;
    // At a corner or the end of a rest, either the step from the last moment or that to this one is right.
    let mut onward = motion.place(before.shown + frame.step_s) - motion.place(before.shown);
    let mut hither = motion.place(frame.shown) - motion.place(frame.shown - frame.step_s);
    if frame.stands() {
        let is_at_the_end =
            frame.shown + frame.step_s > path.sent(frame.newest) - path.interval_s();
        if is_at_the_end && motion.expects_no_sample(frame) {
            return 0.0;
        }
        // Where the sender stopped, the path only creeps. A player expects the entity to go on.
        let goes_on =
            |&sample: &usize| motion.is_last(sample) || motion.step_into(sample + 1) != DVec3::ZERO;
        if let Some(sample) = frame.starved_on.filter(|_| frame.is_scored).filter(goes_on) {
            let carried_on = motion.velocity_into(sample) * frame.step_s;
            onward = if carried_on.length() > onward.length() { carried_on } else { onward };
            hither = onward;
        }
    }
    let off = frame.step.distance(onward).min(frame.step.distance(hither));
    let mut unseen = UNSEEN_STEP_SHARE * onward.length() + UNSEEN_STEP_S * path.usual_speed();
    let is_plain = |drawn: &DrawnFrame| drawn.stands() || drawn.starved_on.is_some();
    if off > unseen && !frame.is_frozen && !is_plain(before) && !is_plain(frame) {
        // A curve through the samples rounds corners off, and in a long frame may take a whole one early or late.
        let slack = path.curve_slack_at(before.shown).max(path.curve_slack_at(frame.shown));
        unseen += slack * (frame.step_s / (CURVE_SLACK_SHARE * path.interval_s())).max(1.0);
    }
    (off - unseen).max(0.0) / path.usual_speed().max(onward.length() / frame.step_s)
}
