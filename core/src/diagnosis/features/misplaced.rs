//! Finds where an entity is drawn in the wrong place, however smoothly: on its way through a teleport,
//! short of where it rests, behind its interpolator, or off its parent.

use glam::DVec3;

use super::{Detail, Episode, Habits};
use crate::{
    diagnosis::thresholds::MISPLACED_DAMAGE,
    observe::{DrawnFrame, LONGEST_FLIGHT_S, Motion, OFF_PATH_S},
    stats::{Fit, median_of},
    timeline::Approach,
};

/// A pose is on its way through a teleport once it is this share of the distance from both ends.
const ON_THE_WAY_SHARE: f64 = 0.02;
/// It must also be this many times as fast as usual, since a pose that trails is off its path too.
const FLYING_TIMES_USUAL: f64 = 3.0;
/// A flagged teleport of fewer usual steps is too short to be seen sliding.
const LEAST_FLIGHT_STEPS: f64 = 5.0;
/// Stopping short by less of a step, or for less time, is not seen.
const LEAST_SHORT_SHARE: f64 = 0.04;
const LEAST_REST_S: f64 = 0.2;
/// A rider that is off by less of its parent's travel is within a frame's rounding.
const LEAST_SLIDE_S: f64 = 0.006;
const SLIDE_CORRELATION: f64 = 0.6;
const LEAST_RIDING_FRAMES: usize = 20;

/// A teleport that was drawn over several frames.
#[derive(Debug)]
pub(in crate::diagnosis) struct Flight {
    pub distance: f64,
    pub frames: usize,
    pub is_taken_back: bool,
    pub changes_parent: bool,
}

/// A rest at some distance from the last sample.
#[derive(Debug)]
pub(in crate::diagnosis) struct Rest {
    pub distance: f64,
    pub length_s: f64,
}

pub(super) fn all(motion: &Motion<'_>, habits: &Habits) -> Vec<Episode> {
    let path = &motion.path;
    let is_teleport =
        |&to: &usize| path.segment(to).is_some_and(|way| way.approach == Approach::Teleports);
    let flights = (1..path.sample_count()).filter(is_teleport).filter_map(|to| flight(motion, to));
    let last_before_rests =
        path.rest_ends().iter().map(|end| end - 1).chain([path.sample_count() - 1]);
    let mut episodes: Vec<_> =
        flights.chain(last_before_rests.filter_map(|last| rest(motion, last))).collect();
    let lasting =
        [(habits.smoothing_s, Detail::Trailing), (habits.ahead_of_parent_s, Detail::OffParent)];
    episodes.extend(lasting.into_iter().filter_map(|(off_s, detail)| {
        let size_s = off_s?.abs();
        let damage_s = MISPLACED_DAMAGE * size_s * motion.moving_s;
        Episode::new(motion, 0..motion.frames.len(), size_s, damage_s, detail)
    }));
    episodes
}

/// The episode of the teleport to a sample, if it was drawn on its way.
fn flight(motion: &Motion<'_>, to: usize) -> Option<Episode> {
    let teleport = motion.path.segment(to)?;
    let distance = teleport.step().length();
    let first = motion.frames_of(to..to + 1).start;
    let until = motion.frames.get(first)?.at
        + motion.usual_lag_s.unwrap_or(LONGEST_FLIGHT_S)
        + LONGEST_FLIGHT_S / 2.0;
    let frames = first..first + motion.frames[first..].partition_point(|frame| frame.at < until);
    let progress = |pos: DVec3| (pos - teleport.from).dot(teleport.step()) / (distance * distance);
    let is_on_the_way =
        |pos: DVec3| (ON_THE_WAY_SHARE..1.0 - ON_THE_WAY_SHARE).contains(&progress(pos));
    let is_off_path =
        |off_path_s: DVec3| off_path_s.length() > motion.in_seconds(ON_THE_WAY_SHARE * distance);
    let is_flying =
        |frame: &DrawnFrame| motion.in_seconds(frame.velocity().length()) > FLYING_TIMES_USUAL;
    let steps = motion.steps(frames.clone());
    let flying = steps.clone().map(|(_, frame)| frame).filter(|frame| is_flying(frame));
    let sliding =
        flying.filter(|frame| is_off_path(frame.off_path_s) && is_on_the_way(frame.pos)).count();
    let newest_sent = motion.path.sent(motion.frames[frames.end - 1].newest);
    let is_alone = !motion.path.teleports_in(teleport.to_sent..newest_sent);
    let is_taken_back = is_alone
        && steps.clone().any(|(before, frame)| progress(frame.pos) < progress(before.pos) - 0.4);
    let size_s = motion.in_seconds(distance);
    if (sliding == 0 && !is_taken_back) || size_s < LEAST_FLIGHT_STEPS * motion.path.interval_s() {
        return None;
    }
    let parent = |sample: usize| motion.entity?.samples.parent(motion.path.row(sample));
    let changes_parent = parent(to) != parent(to - 1);
    let flight = Flight { distance, frames: sliding + 1, is_taken_back, changes_parent };
    Episode::new(motion, frames, size_s, size_s.min(LONGEST_FLIGHT_S), Detail::Flight(flight))
}

/// The episode of the rest after a sample, if the entity stood somewhere else.
fn rest(motion: &Motion<'_>, last: usize) -> Option<Episode> {
    let frames = motion.frames_of(last..last + 1);
    let end = motion.frames[frames.clone()].last().filter(|end| motion.expects_no_sample(end))?;
    let standing = motion.frames[frames.clone()].iter().rev().take_while(|frame| frame.stands());
    let rest_s: f64 = standing.clone().map(|frame| frame.step_s).sum();
    let distance = end.pos.distance(motion.point(last));
    let size_s = motion.in_seconds(distance);
    // A model may be drawn at a fixed offset from the position that is sent.
    let is_usually_on_path = || {
        median_of(motion.some_frames().map(|frame| frame.off_path_s.length()))
            < Some(OFF_PATH_S.max(size_s / 2.0))
    };
    let is_seen = size_s >= LEAST_SHORT_SHARE * motion.path.interval_s() && rest_s >= LEAST_REST_S;
    (is_seen && is_usually_on_path()).then_some(())?;
    let detail = Detail::RestsAmiss(Rest { distance, length_s: rest_s });
    let frames = frames.end - standing.count()..frames.end;
    Episode::new(motion, frames, size_s, size_s * rest_s.min(1.0), detail)
}

/// How far a rider is ahead of its place, in seconds of its parent's travel, if it is so throughout.
pub(super) fn ahead_of_parent_s(motion: &Motion<'_>) -> Option<f64> {
    let entity = motion.entity.filter(|entity| motion.has_poses && entity.samples.has_parents())?;
    let timeline = motion.run.timeline();
    let mut fit = Fit::default();
    let mut off_paths_s = Vec::new();
    let playback = motion.run.playback;
    let velocity_and_offset = |frame: &DrawnFrame| {
        let parent = timeline.parent_in_row(entity, motion.path.row(frame.newest))?;
        let path = timeline.path(parent)?;
        let shown = playback.moment(parent, frame.frame)?.shown()?;
        // Whatever moves the parent off its own path, such as smoothing, should move the rider too.
        let parent_off = playback.pos(parent, frame.frame)? - path.at(shown)?;
        Some((path.velocity_at(shown), frame.pos - motion.place(shown) - parent_off))
    };
    let fed = motion.some_frames().filter(|frame| frame.starved_on.is_none());
    for (velocity, off) in fed.filter_map(velocity_and_offset) {
        fit.add_vectors(velocity, off.clamp_length_max(LONGEST_FLIGHT_S / 2.0 * velocity.length()));
        off_paths_s.push(motion.in_seconds(off.length()));
    }
    let is_sliding =
        fit.slope().abs() > LEAST_SLIDE_S && fit.correlation().abs() > SLIDE_CORRELATION;
    let is_elsewhere = median_of(off_paths_s) > Some(LONGEST_FLIGHT_S);
    let ahead_s = if is_elsewhere { LONGEST_FLIGHT_S } else { fit.slope() };
    (fit.count >= LEAST_RIDING_FRAMES && (is_sliding || is_elsewhere)).then_some(ahead_s)
}
