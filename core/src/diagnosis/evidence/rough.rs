//! Finds stretches in which the samples are rough before anything has been drawn.
//!
//! Each key is compared with the cubic through two neighbours on either side, which honest movement
//! follows closely even at low send rates.

use std::ops::Range;

use glam::DVec3;

use super::{Actor, Approach, Trail};
use crate::stats::{correlation, median, quantiles_of};

/// Kicks and bumps make a short stretch of honest movement look rough, but not one this long.
const STRETCH_S: f64 = 25.0;
const LEAST_KEYS: usize = 25;

/// How far one key is from where its neighbours put it.
#[derive(Clone, Copy)]
pub(in crate::diagnosis) struct Wobble {
    pub key: usize,
    /// Along the path, which is what an error of timing does.
    pub along_s: f64,
    pub across_s: f64,
    pub velocity: DVec3,
}

/// A stretch of keys.
pub(in crate::diagnosis) struct Rough {
    pub keys: Range<usize>,
    /// For each key at which the entity moves on briskly, in about one direction.
    pub wobbles: Vec<Wobble>,
    /// One wobble in fourteen is further along than this.
    pub error_s: f64,
    /// Whether the wobbles are large enough to see, and are errors of timing.
    pub is_mistimed: bool,
}

impl Rough {
    pub fn all_of(actor: &Actor<'_>) -> Vec<Self> {
        let trail = &actor.trail;
        let count = trail.keys.len();
        let stretches = ((count as f64 * trail.interval_s / STRETCH_S) as usize).clamp(1, count);
        let stretch =
            |index| Self::of(trail, count * index / stretches..count * (index + 1) / stretches);
        let has_poses = actor.entity.is_some();
        (0..stretches).filter(|_| has_poses).map(stretch).collect()
    }

    fn of(trail: &Trail, keys: Range<usize>) -> Self {
        let wobble = |key| wobble(trail, key, |key| Some(trail.keys[key].stamp));
        let steady = keys.clone().filter(|&key| keeps_course(trail, key));
        let wobbles: Vec<_> = steady.filter_map(wobble).collect();
        // Stopping and starting are as abrupt as any error of timing.
        let is_under_way =
            |it: &Wobble| !(it.key - 2..it.key + 2).any(|key| is_at_rest(trail, key));
        let telling = Vec::from_iter(wobbles.iter().copied().filter(is_under_way));
        let error_s = high(telling.iter().map(|it| it.along_s));
        let is_seen = error_s > (0.15 * trail.interval_s).clamp(0.002, 0.003);
        let is_mistimed = telling.len() >= LEAST_KEYS
            && is_seen
            && error_s > 2.0 * high(telling.iter().map(|it| it.across_s))
            && pace_rebounds(trail, &telling);
        Self { keys, wobbles, error_s, is_mistimed }
    }

    /// Whether the stretch would be smooth under other stamps.
    pub fn is_smooth_by(&self, trail: &Trail, stamp: impl Fn(usize) -> Option<f64> + Copy) -> bool {
        let others = self.wobbles.iter().filter_map(|it| wobble(trail, it.key, stamp));
        let others: Vec<_> = others.map(|it| it.along_s).collect();
        others.len() >= LEAST_KEYS && high(others.into_iter()) < 0.35 * self.error_s
    }

    pub fn damage_s(&self) -> f64 {
        0.5 * self.wobbles.iter().map(|it| it.along_s.hypot(it.across_s)).sum::<f64>()
    }
}

fn high(errors_s: impl Iterator<Item = f64>) -> f64 {
    quantiles_of(errors_s.map(f64::abs), [0.93]).map_or(0.0, |[high_s]| high_s)
}

/// Whether the entity neither turns back, leaps nor stops around a key.
fn keeps_course(trail: &Trail, key: usize) -> bool {
    let Some(near) = trail.keys.get(key.wrapping_sub(3)..key + 4) else { return false };
    let course = near[5].pos - near[1].pos;
    let length: f64 = (key - 2..key + 2).map(|key| trail.step(key)).sum();
    let is_regular = |pair: &[super::trail::Key]| {
        pair[1].approach == Approach::Moves
            && pair[1].stamp - pair[0].stamp < 1.9 * trail.interval_s
            && pair[0].velocity.dot(course) >= 0.0
    };
    near.windows(2).all(is_regular)
        && course.length() > 0.7 * length
        && course.length() > 0.3 * trail.speed * (near[5].stamp - near[1].stamp)
}

fn wobble(trail: &Trail, key: usize, stamp: impl Fn(usize) -> Option<f64>) -> Option<Wobble> {
    let (own, pos) = (stamp(key)?, trail.keys[key].pos);
    let beside = [key - 2, key - 1, key + 1, key + 2];
    let [a, b, c, d] = beside.map(|key| Some(stamp(key)? - own));
    let times = [a?, b?, c?, d?];
    let mut off = DVec3::ZERO;
    for (index, key) in beside.into_iter().enumerate() {
        let others = (0..4).filter(|&other| other != index);
        let weight: f64 = others.map(|it| times[it] / (times[it] - times[index])).product();
        off += (pos - trail.keys[key].pos) * weight;
    }
    let velocity = (trail.keys[key + 2].pos - trail.keys[key - 2].pos) / (times[3] - times[0]);
    let along_s = off.dot(velocity) / velocity.length_squared();
    let across_s = (off - velocity * along_s).length() / velocity.length();
    along_s.is_finite().then_some(Wobble { key, along_s, across_s, velocity })
}

/// A mistimed key speeds up one segment and slows the next. Honest changes of speed last.
fn pace_rebounds(trail: &Trail, wobbles: &[Wobble]) -> bool {
    let change_at = |it: &Wobble, key: usize| {
        let change = trail.keys[key].velocity - trail.keys[key - 1].velocity;
        (change.dot(it.velocity) / it.velocity.length_squared()).clamp(-2.0, 2.0)
    };
    let change = |it: &Wobble| change_at(it, it.key);
    // Hard acceleration would drown the rebound.
    let sudden_change = |it: &Wobble| {
        let mut near = [0, 1, 2, 3, 4].map(|index| change_at(it, it.key - 2 + index));
        change(it) - median(&mut near).unwrap_or(0.0)
    };
    let persistence = |of: &dyn Fn(&Wobble) -> f64| {
        let pairs = wobbles.windows(2).filter(|pair| pair[1].key == pair[0].key + 1);

        correlation(pairs.map(|pair| (of(&pair[0]), of(&pair[1]))))
    };
    persistence(&|it| it.along_s) < -0.4
        && (persistence(&change) < -0.15 || persistence(&sudden_change) < -0.35)
}

/// Whether the segment that begins at a key is part of a stop, and no mere repeated sample.
fn is_at_rest(trail: &Trail, key: usize) -> bool {
    trail.step(key) == 0.0 && (trail.step(key + 1) == 0.0 || trail.step(key - 1) == 0.0)
}
