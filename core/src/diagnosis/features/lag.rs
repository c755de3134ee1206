//! Finds lag that is more than the link calls for, and lag that swings to and fro.

use super::{Detail, Episode, Habits, wait};
use crate::{
    diagnosis::thresholds::{LAG_DAMAGE, STEP_DAMAGE},
    observe::{Motion, OFF_PATH_S},
    stats::{median_of, quantiles_of, share},
};

/// A margin to spare is prudence up to this much, or up to this many send intervals.
const PRUDENT_S: f64 = 0.24;
const PRUDENT_INTERVALS: f64 = 2.5;
/// A shorter life has not seen what the link can do.
const LEAST_SPAN_S: f64 = 5.0;
/// Less growth of the lag is not felt.
const LEAST_GROWTH_S: f64 = 0.04;
/// The lag's growth is steady if it is much the same in each of this many parts.
const PARTS: usize = 10;

/// The lag must turn back by this much to count as having turned.
const LEAST_SWING_S: f64 = 0.012;
/// A clock that runs less than this far off real time is not seen to.
const LEAST_SWING_RATE: f64 = 0.06;
/// A swing is gradual if no frame has more than this share of it.
const GRADUAL_SHARE: f64 = 0.45;
/// Fewer turns than this are a correction, and no oscillation.
const LEAST_LEGS: usize = 3;

/// An entity is drawn later than need be.
#[derive(Debug)]
pub(in crate::diagnosis) struct Lag {
    /// The samples that lay unplayed all the time.
    pub spare_s: f64,
    /// The seconds a second by which the lag grows, if it does so throughout.
    pub steady_growth: Option<f64>,
}

/// The lag goes up and down by turns, while the link is steady.
#[derive(Debug)]
pub(in crate::diagnosis) struct Swing {
    pub size_s: f64,
    /// How far playback is off real time meanwhile.
    pub rate: f64,
    pub period_s: f64,
}

/// A frame, and the lag in it.
type Point = (usize, f64);

pub(super) fn needless(motion: &Motion<'_>, habits: &Habits) -> Option<Episode> {
    let moving_s = Some(motion.moving_s).filter(|&moving_s| moving_s > LEAST_SPAN_S)?;
    let moving =
        motion.some_frames().filter(|frame| !frame.stands() && !motion.expects_no_sample(frame));
    let margins_s = moving.map(|frame| {
        motion.path.sent(frame.newest) - frame.shown - habits.smoothing_s.unwrap_or(0.0)
    });
    let [spare_s] = quantiles_of(margins_s, [0.002])?;
    // One delay often serves all entities, so the one that is sent least often sets it.
    let prudent_s = PRUDENT_S
        .max(PRUDENT_INTERVALS * motion.run.slowest_interval_s.max(motion.path.interval_s()));
    let steady_growth = steady_growth(motion);
    let growth_s = steady_growth.unwrap_or(0.0) * moving_s;
    if spare_s < prudent_s && growth_s < LEAST_GROWTH_S {
        return None;
    }
    let size_s = spare_s.max(growth_s);
    let mean_s = spare_s.max(growth_s / 2.0);
    let detail = Detail::Lag(Lag { spare_s, steady_growth });
    Episode::new(motion, 0..motion.frames.len(), size_s, LAG_DAMAGE * mean_s * moving_s, detail)
}

fn points(motion: &Motion<'_>) -> impl Iterator<Item = Point> {
    let frames = motion.frames.iter().enumerate();
    frames.filter_map(|(index, frame)| Some((index, motion.delay_s(frame)?)))
}

fn steady_growth(motion: &Motion<'_>) -> Option<f64> {
    let points: Vec<_> = points(motion).collect();
    let middle = |part: &[Point]| {
        let (frame, _) = part[part.len() / 2];
        Some((motion.frames[frame].at, median_of(part.iter().map(|&(_, lag_s)| lag_s))?))
    };
    let middles: Vec<_> =
        points.chunks(points.len().div_ceil(PARTS).max(1)).filter_map(middle).collect();
    let slopes = middles.windows(2).map(|pair| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0));
    let [low, usual, high] = quantiles_of(slopes, [0.15, 0.5, 0.85])?;
    (high - low < usual / 2.0).then_some(usual)
}

/// The lag's way from one turning point to the next.
struct Leg {
    from: usize,
    to: usize,
    size_s: f64,
    rate: f64,
}

pub(super) fn swings(motion: &Motion<'_>) -> Vec<Episode> {
    // A curve through the samples is ahead of the path and behind it by turns, where that bends.
    let is_exact = |&(index, _): &Point| {
        let frame = &motion.frames[index];
        frame.clock.is_some()
            || motion.path.curve_slack_at(frame.shown)
                < OFF_PATH_S * motion.path.velocity_at(frame.shown).length()
    };
    let all: Vec<_> = points(motion).collect();
    if turns(&all).len() <= LEAST_LEGS {
        return Vec::new();
    }
    let points: Vec<_> = all.into_iter().filter(is_exact).collect();
    let legs: Vec<_> =
        turns(&points).windows(2).map(|pair| leg(motion, &points[pair[0]..=pair[1]])).collect();
    let episode = |row: &[Option<Leg>]| {
        let legs = row.iter().flatten();
        let frames = legs.clone().next()?.from..legs.clone().next_back()?.to + 1;
        let count = row.len() as f64;
        let swung_s: f64 = legs.clone().map(|leg| leg.size_s).sum();
        let span_s = motion.frames[frames.end - 1].at - motion.frames[frames.start].at;
        let rate = legs.map(|leg| leg.rate).sum::<f64>() / count;
        let swing = Swing { size_s: swung_s / count, rate, period_s: 2.0 * span_s / count };
        Episode::new(motion, frames, swing.size_s, STEP_DAMAGE * swung_s, Detail::Swing(swing))
    };
    legs.split(Option::is_none).filter(|row| row.len() >= LEAST_LEGS).filter_map(episode).collect()
}

/// The places among `points` at which the lag turns.
fn turns(points: &[Point]) -> Vec<usize> {
    let mut turns = Vec::new();
    let mut extreme = 0;
    let mut direction = 0.0;
    for (place, &(_, lag_s)) in points.iter().enumerate() {
        let moved_s = lag_s - points[extreme].1;
        if moved_s * direction > 0.0 {
            extreme = place;
        } else if moved_s.abs() > LEAST_SWING_S {
            turns.push(extreme);
            extreme = place;
            direction = moved_s.signum();
        }
    }
    turns.extend((direction != 0.0).then_some(extreme));
    turns
}

/// A leg, if it is gradual, quick enough to see, and no answer to anything that the link did.
fn leg(motion: &Motion<'_>, points: &[Point]) -> Option<Leg> {
    let &(from, first_s) = points.first()?;
    let &(to, last_s) = points.last()?;
    let size_s = last_s - first_s;
    let passing = |share: f64| points.iter().find(|(_, lag_s)| (lag_s - first_s) / size_s >= share);
    let &(early, early_s) = passing(0.15)?;
    let &(late, late_s) = passing(0.85)?;
    let rate = (late_s - early_s).abs() / (motion.frames[late].at - motion.frames[early].at);
    let steps = points
        .windows(2)
        .filter(|pair| pair[1].0 == pair[0].0 + 1)
        .map(|pair| (pair[1].1 - pair[0].1) / size_s);
    let is_gradual = late >= early + 2
        && steps.clone().all(|step| step < GRADUAL_SHARE)
        && share(steps.map(|step| step < -0.01)) < 0.15;

    // A stall in the second before may have set it off.
    let since = motion.path.count_up_to(motion.path.sent(motion.frames[from].newest) - 1.0);
    let is_disturbed = |sample: usize| {
        let waited_s =
            motion.reached_at(sample + 1).map_or(0.0, |at| at - motion.packet(sample).at);
        wait::stands_out(motion, sample)
            && waited_s > motion.path.interval_s() + motion.run.frame_s + size_s.abs() / 2.0
    };
    let is_calm = !(since..motion.frames[to].newest).any(is_disturbed);
    let leg = Leg { from, to, size_s: size_s.abs(), rate };
    (is_gradual && is_calm && rate > LEAST_SWING_RATE).then_some(leg)
}
