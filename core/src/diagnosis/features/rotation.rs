//! Finds where an entity turns far more than its samples do, or against its recorded spin.

use std::{
    f64::consts::{FRAC_PI_4, PI},
    ops::Range,
};

use glam::DQuat;

use super::{Detail, Episode};
use crate::observe::{DrawnFrame, Motion};

/// Turning this much more than the samples allow is seen.
const LEAST_EXCESS_RADIANS: f64 = FRAC_PI_4;
/// A frame may turn this many times as fast as the fastest sample around, and by this much more.
const TIMES_FASTEST: f64 = 1.5;
const SLACK_RADIANS: f64 = 0.02;
/// A radian of needless turning does as much damage as this much movement.
const RADIAN_S: f64 = 0.03;
/// Spin that is drawn wrong for less time than this is not reported.
const LEAST_WRONG_SPIN_S: f64 = 0.5;
/// Bounds the work for a frame.
const MOST_SAMPLES: usize = 32;

pub(super) fn wrong_turns(motion: &Motion<'_>) -> Vec<Episode> {
    let is_drawn_turning =
        |entity: &&crate::capture::Entity| entity.drawn.has_rotations() || motion.run.is_replayed();
    let Some(entity) =
        motion.entity.filter(|entity| entity.samples.has_rotations()).filter(is_drawn_turning)
    else {
        return Vec::new();
    };
    let path = &motion.path;
    let sent = |sample: usize| entity.samples.pose(path.row(sample));
    let drawn = |frame: &DrawnFrame| {
        let is_given = motion.run.is_replayed()
            || entity.drawn.rot(entity.drawn.row_of(frame.frame)?).is_some();
        Some(motion.run.playback.pose(motion.subject, frame.frame)?.rot).filter(|_| is_given)
    };
    let rot = |sample: usize| path.carried_rot(sample).unwrap_or_else(|| sent(sample).rot);
    let arcs: Vec<_> = (1..path.sample_count()).map(|to| angle(rot(to - 1), rot(to))).collect();

    // Each run of frames that turn too far, with the excess so far.
    let mut turns = Vec::<(Range<usize>, f64)>::new();
    let mut wrong_spin_s = 0.0;
    let mut wrong_spin_radians = 0.0;
    for index in (1..motion.frames.len()).filter(|&index| motion.frames[index].is_judged) {
        let [before, frame] = [&motion.frames[index - 1], &motion.frames[index]];
        let Some((from, to)) = drawn(before).zip(drawn(frame)) else { continue };
        // Over half a turn between samples, the shortest arc is itself the wrong way.
        if let Some(spin) =
            sent(frame.newest).spin.filter(|spin| spin.length() * path.interval_s() > PI)
        {
            let turn = (to * from.inverse()).normalize();
            let off = angle(turn, DQuat::from_scaled_axis(spin * frame.step_s));
            if off > spin.length() * frame.step_s / 2.0 {
                wrong_spin_s += frame.step_s;
                wrong_spin_radians += off;
            }
            continue;
        }
        let first =
            path.count_up_to(before.shown.min(frame.shown)).saturating_sub(2).min(arcs.len());
        let around =
            &arcs[first..frame.newest.max(first + 3).min(first + MOST_SAMPLES).min(arcs.len())];
        let fastest = around.iter().copied().fold(0.0, f64::max);
        let crossed = (frame.shown - before.shown).abs().max(frame.step_s) / path.interval_s();
        let allowed = if frame.error_s > 0.0 || before.stands() {
            fastest * (crossed + 1.0)
        } else {
            TIMES_FASTEST * fastest * crossed
        };
        let excess = angle(from, to) - allowed;
        let is_followed =
            crossed < MOST_SAMPLES as f64 / 2.0 && frame.off_path_s.length() < path.interval_s();
        if excess < SLACK_RADIANS
            || !is_followed
            || path.teleports_in(before.shown - path.interval_s()..path.sent(frame.newest))
        {
            continue;
        }
        let reach_s = path.interval_s().max(2.0 * frame.step_s);
        let is_near =
            |frames: &Range<usize>| frame.at - motion.frames[frames.end - 1].at <= reach_s;
        match turns.last_mut().filter(|(frames, _)| is_near(frames)) {
            Some((frames, total)) => {
                frames.end = index + 1;
                *total += excess;
            }
            // Snapping to a sample turns by a whole arc at once, and is no wrong turn.
            None => turns.push((index..index + 1, excess - fastest)),
        }
    }
    turns.retain(|&(_, excess)| excess > LEAST_EXCESS_RADIANS);
    let episode = |frames: Range<usize>, radians: f64, detail: Detail| {
        Episode::new(motion, frames, 0.0, RADIAN_S * radians, detail)
    };
    let lost_spin = episode(0..motion.frames.len(), wrong_spin_radians, Detail::LostSpin);
    let excess_turn = |(frames, radians)| episode(frames, radians, Detail::ExcessTurn(radians));
    let excess_turns = turns.into_iter().filter_map(excess_turn);
    excess_turns.chain(lost_spin.filter(|_| wrong_spin_s > LEAST_WRONG_SPIN_S)).collect()
}

fn angle(from: DQuat, to: DQuat) -> f64 {
    2.0 * from.dot(to).abs().min(1.0).acos()
}
