//! Finds stretches in which the samples are rough before anything has been drawn.
//!
//! Each sample is compared with the cubic through two neighbours on either side, which honest movement
//! follows closely even at low send rates.

use std::ops::Range;

use glam::DVec3;

use super::{Detail, Episode};
use crate::{
    diagnosis::thresholds::STEP_DAMAGE,
    event::Mode,
    observe::Motion,
    stats::{Fit, median, median_of, quantiles_of, share},
    timeline::Approach,
};

/// Kicks, bounces and stairs make a short stretch of honest movement look rough, but not one this long.
const STRETCH_S: f64 = 25.0;
/// Evidence needs this many samples behind it.
const LEAST_SAMPLES: usize = 40;
/// The size of the wobbles is that which this share of them keep within.
const HIGH_SHARE: f64 = 0.9;
/// Samples that are mistimed by less are not seen to be.
const LEAST_ERROR_S: f64 = 0.0025;
/// Other stamps explain the wobbles if they leave less than this share of them.
const EXPLAINED_SHARE: f64 = 0.35;
/// The wobbles are not seen if less than this share of them is drawn.
const UNSEEN_SHARE: f64 = 0.15;
/// A grid is seen when a step spans fewer of its lines than this.
const LINES_A_STEP: f64 = 5.0;
/// A pause with no step to make up for it is a repeat only if it is this short.
const BLINK_S: f64 = 0.11;
/// Repeats are the sender's habit once they follow this share of the steps.
const RECURRING_SHARE: f64 = 0.04;
const LEAST_FLIPS: usize = 6;

#[derive(Debug, Default)]
pub(in crate::diagnosis) struct RoughSamples {
    /// How far samples are off along the path, which is what an error of timing does.
    pub error_s: f64,
    /// They are off along the path far more than across it, each speeding one step up and slowing the next.
    pub is_mistimed: bool,
    /// Whether they would be smooth if evenly spaced, if timed by `tick`, and if timed by `origin`.
    pub is_even_by_count: bool,
    pub is_even_by_tick: Option<bool>,
    pub is_even_by_origin: Option<bool>,
    /// The ratio of the two lengths that steps have, if they have just two.
    pub two_lengths: Option<f64>,
    /// How closely the errors repeat in a fixed pattern.
    pub periodicity: f64,
    /// The share of the samples that repeat the one before, in mid-movement.
    pub repeated_share: f64,
    /// Whether the repeated samples repeat their `tick` too.
    pub repeats_ticks: bool,
    pub grid: Option<Grid>,
    pub usual_step: f64,
}

/// Steps along an axis are whole multiples of one length.
#[derive(Clone, Copy, Debug)]
pub(in crate::diagnosis) struct Grid {
    pub size: f64,
    /// At one speed in one direction, whole ticks of time make such a grid too. This is their length.
    pub or_tick_s: Option<f64>,
}

/// A position that flips between two values this far apart.
#[derive(Debug)]
pub(in crate::diagnosis) struct Dither {
    pub flips: usize,
    pub distance: f64,
}

/// How far one sample is from where its neighbours put it.
#[derive(Clone, Copy)]
struct Wobble {
    sample: usize,
    along_s: f64,
    across_s: f64,
    velocity: DVec3,
}

impl Wobble {
    fn off_s(&self) -> f64 {
        self.along_s.hypot(self.across_s)
    }
}

pub(super) fn rough(motion: &Motion<'_>) -> Vec<Episode> {
    // Movement that was borrowed to show a link is not what is being judged.
    let is_borrowed = motion.run.header().simulated.iter().any(|part| part == "poses");
    // What is drawn from a trajectory is not drawn through its samples.
    let is_extrapolated =
        share(motion.some_frames().map(|frame| {
            motion.mode(frame) == Some(Mode::Extrapolated) && frame.starved_on.is_none()
        })) > 0.5;
    if is_borrowed || is_extrapolated {
        return Vec::new();
    }
    let count = motion.path.sample_count();
    let stretches =
        ((count as f64 * motion.path.interval_s() / STRETCH_S) as usize).clamp(1, count);
    let stretch =
        |index: usize| rough_in(motion, count * index / stretches..count * (index + 1) / stretches);
    let dithering = (0..3).flat_map(|axis| dithers(motion, axis));
    (0..stretches).filter_map(stretch).chain(dithering).collect()
}

fn rough_in(motion: &Motion<'_>, samples: Range<usize>) -> Option<Episode> {
    let path = &motion.path;
    let sent = |sample: usize| Some(path.sent(sample));
    let point = |sample: usize| path.pos(sample);
    let on_course = samples.clone().filter(|&sample| keeps_course(motion, sample));
    let wobbles: Vec<_> = on_course.filter_map(|sample| wobble(sample, &sent, &point)).collect();
    // Stopping and starting are as abrupt as any error of timing.
    let is_at_rest =
        |to: usize| motion.step_into(to) == DVec3::ZERO && motion.step_into(to + 1) == DVec3::ZERO;
    let is_under_way = |wobble: &Wobble| !(wobble.sample - 2..wobble.sample + 3).any(is_at_rest);
    let telling: Vec<_> = wobbles.iter().copied().filter(is_under_way).collect();
    let error_s = high(telling.iter().map(|wobble| wobble.along_s));
    let usual_step = median_of(wobbles.iter().map(|wobble| wobble.velocity.length()))
        .unwrap_or(0.0)
        * path.interval_s();
    let (repeated_share, repeated_s) = repeats(motion, samples.clone());
    let mut rough = RoughSamples {
        error_s,
        is_mistimed: telling.len() >= LEAST_SAMPLES
            && error_s > LEAST_ERROR_S.min(path.interval_s() / 8.0)
            && error_s > 2.0 * high(telling.iter().map(|wobble| wobble.across_s))
            && pace_rebounds(motion, &telling),
        repeated_share,
        grid: (0..3).find_map(|axis| grid(motion, &samples, &wobbles, axis, usual_step)),
        usual_step,
        ..RoughSamples::default()
    };
    let frames = motion.frames_of(samples.clone());
    if !rough.is_mistimed && rough.grid.is_none() && repeated_s == 0.0 {
        return None;
    }

    // The share of the wobbles that is left with other stamps or other points. It is taken of
    // distances, since the other stamps may be in ticks.
    let left_with = |stamp: &dyn Fn(usize) -> Option<f64>,
                     point: &dyn Fn(usize) -> Option<DVec3>| {
        let others: Vec<_> =
            telling.iter().filter_map(|own| wobble(own.sample, stamp, point)).collect();
        let size = |wobbles: &[Wobble]| {
            high(wobbles.iter().map(|wobble| wobble.along_s * wobble.velocity.length()))
        };
        (others.len() >= LEAST_SAMPLES).then(|| size(&others) / size(&telling))
    };
    // A game may play by a better clock than the stamps.
    if rough.is_mistimed
        && left_with(&sent, &|sample| drawn_when_due(motion, sample))
            .is_some_and(|left| left < UNSEEN_SHARE)
    {
        return None;
    }
    let is_even_by = |stamp: &dyn Fn(usize) -> Option<f64>| {
        left_with(stamp, &point).map(|left| left < EXPLAINED_SHARE)
    };
    rough.is_even_by_count = is_even_by(&|sample| Some(sample as f64)) == Some(true);
    rough.is_even_by_tick = is_even_by(&|sample| Some(motion.packet(sample).tick? as f64));
    rough.is_even_by_origin = is_even_by(&|sample| motion.entity?.samples.origin(path.row(sample)));
    let repeated = samples.clone().filter(|&to| to > 0 && motion.step_into(to) == DVec3::ZERO);
    rough.repeats_ticks = share(repeated.map(|to| {
        motion.packet(to).tick.is_some() && motion.packet(to).tick == motion.packet(to - 1).tick
    })) > 0.5;
    rough.two_lengths = two_lengths(motion, &telling);
    rough.periodicity = periodicity(&samples, &telling);
    let off_s: f64 = wobbles.iter().map(|wobble| wobble.off_s().min(path.interval_s())).sum();
    let is_wobbling = rough.is_mistimed || rough.grid.is_some();
    let damage_s = repeated_s.max(if is_wobbling { STEP_DAMAGE * off_s } else { 0.0 });
    Episode::new(motion, frames, error_s, damage_s, Detail::RoughSamples(Box::new(rough)))
}

fn high(values: impl Iterator<Item = f64>) -> f64 {
    quantiles_of(values.map(f64::abs), [HIGH_SHARE]).map_or(0.0, |[high]| high)
}

/// Where the entity was drawn at the time that a sample was due on screen.
fn drawn_when_due(motion: &Motion<'_>, sample: usize) -> Option<DVec3> {
    let newest_then =
        &motion.frames[motion.frames_of(sample..sample + 1).start.min(motion.frames.len() - 1)];
    let at = motion.path.sent(sample) + motion.run.floor.at(newest_then.at) + motion.usual_delay_s;
    let next = motion.frames.partition_point(|frame| frame.at < at);
    let frame = motion.frames.get(next).filter(|frame| frame.step_s > 0.0)?;
    Some(frame.pos - frame.velocity() * (frame.at - at))
}

/// Whether the entity neither turns back, teleports nor stops around a sample.
fn keeps_course(motion: &Motion<'_>, sample: usize) -> bool {
    let path = &motion.path;
    if sample < 3 || sample + 3 >= path.sample_count() {
        return false;
    }
    let course = motion.point(sample + 2) - motion.point(sample - 2);
    let is_regular = |to: usize| {
        path.segment(to).is_some_and(|way| {
            way.approach == Approach::Moves
                && way.to_sent - way.from_sent < 1.9 * path.interval_s()
                && way.step().dot(course) >= 0.0
        })
    };
    path.is_brisk(course / (path.sent(sample + 2) - path.sent(sample - 2)))
        && (sample - 2..=sample + 3).all(is_regular)
        && course.length()
            > 0.7 * (sample - 1..=sample + 2).map(|to| motion.step_into(to).length()).sum::<f64>()
}

fn wobble(
    sample: usize,
    stamp: &dyn Fn(usize) -> Option<f64>,
    point: &dyn Fn(usize) -> Option<DVec3>,
) -> Option<Wobble> {
    let beside = [sample - 2, sample - 1, sample + 1, sample + 2];
    let own = stamp(sample)?;
    let [first, second, third, fourth] = beside.map(|other| Some(stamp(other)? - own));
    let times = [first?, second?, third?, fourth?];
    // Lagrange's weights, at the sample's own time.
    let mut off = DVec3::ZERO;
    for (index, other) in beside.into_iter().enumerate() {
        let others = (0..4).filter(|&rest| rest != index).map(|rest| times[rest]);
        let weight: f64 = others.map(|time| time / (time - times[index])).product();
        off += (point(sample)? - point(other)?) * weight;
    }
    let velocity = (point(sample + 2)? - point(sample - 2)?) / (times[3] - times[0]);
    let along_s = off.dot(velocity) / velocity.length_squared();
    let across_s = (off - velocity * along_s).length() / velocity.length();
    along_s.is_finite().then_some(Wobble { sample, along_s, across_s, velocity })
}

/// A mistimed sample speeds up one step and slows the next. Honest changes of speed last.
fn pace_rebounds(motion: &Motion<'_>, wobbles: &[Wobble]) -> bool {
    let change_at = |wobble: &Wobble, sample: usize| {
        let change = motion.velocity_into(sample + 1) - motion.velocity_into(sample);
        (change.dot(wobble.velocity) / wobble.velocity.length_squared()).clamp(-2.0, 2.0)
    };
    // Hard acceleration would drown the rebound, so what the neighbours share is taken off.
    let sudden_change = |wobble: &Wobble| {
        let mut around = [0, 1, 2, 3, 4].map(|index| change_at(wobble, wobble.sample - 2 + index));
        change_at(wobble, wobble.sample) - median(&mut around).unwrap_or(0.0)
    };
    let persistence = |of: &dyn Fn(&Wobble) -> f64| {
        let pairs = wobbles.windows(2).filter(|pair| pair[1].sample == pair[0].sample + 1);
        pairs.map(|pair| (of(&pair[0]), of(&pair[1]))).collect::<Fit>().correlation()
    };
    persistence(&|wobble| wobble.along_s) < -0.4
        && (persistence(&|wobble| change_at(wobble, wobble.sample)) < -0.15
            || persistence(&sudden_change) < -0.35)
}

/// The share of the samples that repeat a position between steps that go the same way, and the time
/// that they stand for. A real stop lasts, and no step makes up for it.
fn repeats(motion: &Motion<'_>, samples: Range<usize>) -> (f64, f64) {
    let path = &motion.path;
    let is_still = |to: usize| path.segment(to).is_some_and(|way| way.step() == DVec3::ZERO);
    let mut found = Vec::new();
    for first in samples.clone().filter(|&to| to > 1 && is_still(to) && !is_still(to - 1)) {
        let count = (first..samples.end).take_while(|&to| is_still(to)).count();
        let [before, after, next] =
            [first - 1, first + count, first + count + 1].map(|to| motion.step_into(to));
        let span_s = path.sent(first + count - 1) - path.sent(first - 1);
        let is_single = path
            .segment(first + count)
            .is_some_and(|way| way.to_sent - way.from_sent < 1.5 * path.interval_s());
        let made_up =
            if is_single { after.length() / before.length().max(next.length()) } else { 0.0 };
        let is_made_up = (1.0 + 0.4 * count as f64..2.0 + 1.5 * count as f64).contains(&made_up);
        let is_brisk = path.is_brisk(before / path.interval_s());
        if is_brisk && before.dot(after) > 0.0 && (is_made_up || count == 1 || span_s <= BLINK_S) {
            found.push((count, span_s, is_made_up));
        }
    }
    let moving = samples.clone().filter(|&to| !is_still(to)).count();
    let is_recurring = found.len() as f64 > (RECURRING_SHARE * moving as f64).max(4.0);
    found.retain(|&(_, _, is_made_up)| is_recurring || is_made_up);
    // One short repeat may be an honest stumble.
    if found.iter().map(|&(count, ..)| count).sum::<usize>() < 3 {
        found.clear();
    }
    let repeated: usize = found.iter().map(|&(count, ..)| count).sum();
    (repeated as f64 / samples.len() as f64, found.iter().map(|&(_, span_s, _)| span_s).sum())
}

/// The grid that the steps along an axis keep to, if it is coarse and accounts for the wobbles.
fn grid(
    motion: &Motion<'_>,
    samples: &Range<usize>,
    wobbles: &[Wobble],
    axis: usize,
    usual_step: f64,
) -> Option<Grid> {
    let path = &motion.path;
    // At one speed, lost packets make steps of whole multiples too.
    let is_single =
        |&to: &usize| to > 0 && path.sent(to) - path.sent(to - 1) < 1.3 * path.interval_s();
    let steps: Vec<_> =
        samples.clone().filter(is_single).map(|to| motion.step_into(to)[axis]).collect();
    let changes = steps.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let changes: Vec<_> = changes.filter(|&change| change > usual_step / 1000.0).collect();
    if changes.len() < LEAST_SAMPLES.max(wobbles.len() / 10) || wobbles.len() < LEAST_SAMPLES {
        return None;
    }
    let is_grid = |&size: &f64| {
        let lines = steps.iter().map(|step| step.abs() / size).filter(|&lines| lines > 0.01);
        size * LINES_A_STEP > usual_step
            && share(lines.map(|lines| lines > 0.9 && (lines - lines.round()).abs() < 0.02)) > 0.9
    };
    let size = quantiles_of(changes, [0.5, 0.1])?.into_iter().find(is_grid)?;
    let off = high(wobbles.iter().map(|wobble| wobble.off_s() * wobble.velocity.length()));
    (size / 5.0..2.0 * size).contains(&off).then_some(())?;

    // Rounding moves samples off the path, and holds at any speed. Ticks do neither.
    let is_one_speed = [4, 8].into_iter().all(|len| {
        let lengths =
            steps.windows(len).map(|steps| steps.iter().map(|step| step.abs()).sum::<f64>());
        quantiles_of(lengths, [0.2, 0.9]).is_some_and(|[short, long]| long - short < 1.5 * size)
    });
    let is_along_path = high(wobbles.iter().map(|wobble| wobble.across_s))
        < high(wobbles.iter().map(|wobble| wobble.along_s)) / 10.0;
    let speed = wobbles.iter().map(|wobble| wobble.velocity[axis].abs()).sum::<f64>()
        / wobbles.len() as f64;
    Some(Grid { size, or_tick_s: (is_one_speed && is_along_path).then(|| size / speed) })
}

fn two_lengths(motion: &Motion<'_>, wobbles: &[Wobble]) -> Option<f64> {
    let ratio = |wobble: &Wobble| {
        motion.step_into(wobble.sample + 1).length() / motion.step_into(wobble.sample).length()
    };
    let changes = wobbles.iter().map(|wobble| ratio(wobble).ln().abs());
    let [large] = quantiles_of(changes.clone(), [0.95])?;
    let usual = median_of(changes.clone().filter(|&change| change > large / 2.0))?;
    let is_either = |change: f64| change < 0.15 * usual || (change / usual - 1.0).abs() < 0.15;
    (usual.exp() < 2.2 && share(changes.map(is_either)) > 0.9).then(|| usual.exp())
}

fn periodicity(samples: &Range<usize>, wobbles: &[Wobble]) -> f64 {
    const LONGEST_PERIOD: usize = 32;
    let mut errors_s = vec![None; samples.len()];
    for wobble in wobbles {
        errors_s[wobble.sample - samples.start] = Some(wobble.along_s);
    }
    let fit_at = |period: usize| {
        let pairs = errors_s.iter().zip(errors_s.iter().skip(period));
        pairs.filter_map(|(one, other)| one.zip(*other)).collect::<Fit>()
    };
    let fits = (2..LONGEST_PERIOD).map(fit_at).filter(|fit| fit.count >= LEAST_SAMPLES);
    fits.map(|fit| fit.correlation()).fold(0.0, f64::max)
}

/// Each run of samples in which the entity only flips to and fro along an axis.
fn dithers(motion: &Motion<'_>, axis: usize) -> Vec<Episode> {
    let mut episodes = Vec::new();
    let mut start = 0;
    let mut flips = 0;
    let mut last = 0.0_f64;
    for to in 1..=motion.path.sample_count() {
        let step = motion.path.segment(to).map_or(DVec3::NAN, |segment| segment.step());
        let is_small = step.length() <= 2.0 * last.abs();
        if step[axis] == 0.0 && is_small {
            continue;
        } else if is_small && (step[axis] + last).abs() < last.abs() / 100.0 {
            flips += 1;
        } else {
            if flips >= LEAST_FLIPS {
                let size_s = motion.in_seconds(last.abs());
                let detail = Detail::Dither(Dither { flips, distance: last.abs() });
                let damage_s = STEP_DAMAGE * flips as f64 * size_s;
                let frames = motion.frames_of(start..to);
                episodes.extend(Episode::new(motion, frames, size_s, damage_s, detail));
            }
            start = to - 1;
            flips = 0;
        }
        last = step[axis];
    }
    episodes
}
