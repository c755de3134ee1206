//! Finds where an entity moves evenly through the world, but jerks on screen because the camera does.

use glam::DVec3;

use super::{Detail, Episode};
use crate::{
    diagnosis::thresholds::STEP_DAMAGE,
    observe::{DrawnFrame, Motion},
    stats::share,
};

/// A jerk of this share of the speed is seen, if it keeps coming in this share of the frames.
const SEEN_JERK: f64 = 0.12;
const LEAST_SHARE: f64 = 0.08;
/// The camera is to blame only if the jerk on screen is this many times the entity's own.
const TIMES_OWN_JERK: f64 = 3.0;
/// It is judged in stretches this long, of at least this many frames.
const STRETCH_S: f64 = 3.0;
const LEAST_FRAMES: usize = 20;

pub(super) fn judder(motion: &Motion<'_>) -> Vec<Episode> {
    let camera = |frame: &DrawnFrame| motion.run.recorded(frame.frame)?.camera;
    if camera(&motion.frames[motion.frames.len() / 2]).is_none() {
        return Vec::new();
    }
    let on_screen = |pos: DVec3, frame: &DrawnFrame| {
        let camera = camera(frame)?;
        let from_camera = pos - camera.pos.unwrap_or_default();
        Some(camera.rot.map_or(from_camera, |rot| crate::pose::unit(rot).inverse() * from_camera))
    };
    let seen_jerk = |frames: &[DrawnFrame]| {
        let (own, speed) = jerk(frames, |frame| Some(frame.pos))?;
        let (seen, seen_speed) = jerk(frames, |frame| on_screen(frame.pos, frame))?;
        // A smooth camera also brings out the corners of a path, but makes no fixed point jerk.
        let (of_fixed_point, _) = jerk(frames, |frame| on_screen(frames[0].pos, frame))?;
        let seen = seen.min(of_fixed_point);
        let speed = speed.max(seen_speed).max(motion.path.usual_speed());
        Some(if seen > TIMES_OWN_JERK * own { seen / speed } else { 0.0 })
    };
    let stretch_len = ((STRETCH_S / motion.run.frame_s) as usize).max(LEAST_FRAMES);
    let episode = |(index, stretch): (usize, &[DrawnFrame])| {
        let is_judged = |frames: &&[DrawnFrame]| frames[1..].iter().all(|frame| frame.is_judged);
        let jerks: Vec<_> = stretch.windows(6).filter(is_judged).filter_map(seen_jerk).collect();
        let share = share(jerks.iter().map(|&jerk| jerk > SEEN_JERK));
        (share > LEAST_SHARE && 2 * jerks.len() > stretch_len).then_some(())?;
        let error_s: f64 = jerks
            .iter()
            .map(|jerk| (jerk - SEEN_JERK / 2.0).clamp(0.0, 1.0) * motion.run.frame_s)
            .sum();
        let frames = index * stretch_len..index * stretch_len + stretch.len();
        Episode::new(motion, frames, 0.0, STEP_DAMAGE * error_s, Detail::Judder(share))
    };
    motion.frames.chunks(stretch_len).enumerate().filter_map(episode).collect()
}

/// By how much the middle one of five velocities jerks, and the mean speed there. An honest turn leaves
/// it between its neighbours, and an honest peak on the curve through them.
fn jerk(frames: &[DrawnFrame], pos: impl Fn(&DrawnFrame) -> Option<DVec3>) -> Option<(f64, f64)> {
    let velocity =
        |to: usize| Some((pos(&frames[to])? - pos(&frames[to - 1])?) / frames[to].step_s);
    let [first, before, middle, after, last] =
        [velocity(1)?, velocity(2)?, velocity(3)?, velocity(4)?, velocity(5)?];
    let from_between = middle.distance(before) + middle.distance(after) - before.distance(after);
    let on_curve = (4.0 * (before + after) - first - last) / 6.0;
    let speed = (before + middle + after).length() / 3.0;
    Some(((from_between / 2.0).min(middle.distance(on_curve)), speed))
}
