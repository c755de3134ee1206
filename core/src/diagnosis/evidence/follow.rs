//! Follows the drawn positions along the trail, which tells the shown moment whatever drew them.
//!
//! A trail may pass one place many times. Among close passes, the one wins that is nearest to where a
//! steady clock would be, and that heads the way in which the entity goes next.

use std::ops::Range;

use glam::DVec3;

use super::{INSTANT_S, Shot, Trail};
use crate::stats::quantiles_of;

/// Being a second from the expected moment weighs as much as missing the trail by this many.
const STEADINESS: f64 = 0.015;
/// Heading the wrong way weighs as much as being this far from the expected moment.
const WRONG_WAY_S: f64 = 0.15;
/// How far around the expected moments a search reaches.
const REACH_S: f64 = 0.4;
/// An entity this far off the trail is sought all over the recent past, this often.
const LOST_S: f64 = 0.02;
const SOUGHT_EVERY_S: f64 = 0.25;
const RECENT_S: f64 = 10.0;
/// Bounds the work of a search, at any send rate.
const MAX_SEGMENTS: usize = 2000;

#[derive(Clone, Copy)]
struct Pass {
    shown: f64,
    miss_s: f64,
    cost: f64,
}

struct Search<'a> {
    trail: &'a Trail,
    pos: DVec3,
    /// Where the shown moment would be after a steady step, and at the accustomed lag.
    expected: [f64; 2],
    heading: DVec3,
    /// A later moment is one that the game has had no sample of, and is not running on to.
    latest: f64,
}

pub(super) fn follow(trail: &Trail, shots: &mut [Shot]) {
    let (mut newest, mut lag_s, mut sought_at) = (0, None::<f64>, f64::NEG_INFINITY);
    for index in 0..shots.len() {
        let shot = shots[index];
        let before = index.checked_sub(1).map(|it| shots[it]).filter(|_| shot.step_s > 0.0);
        while trail.keys.get(newest + 1).is_some_and(|key| key.reached_frame <= shot.frame) {
            newest += 1;
        }
        let newest_stamp = trail.keys[newest].stamp;
        let accustomed = shot.clock.or(lag_s.map(|lag_s| shot.at - lag_s));
        let accustomed = accustomed.unwrap_or(newest_stamp - trail.interval_s).min(newest_stamp);
        let last = before.map_or(accustomed, |before| before.shown);
        let steady = last + shot.step_s;
        let is_held = before.is_some_and(|before| before.pos == shot.pos);

        let mut search = Search {
            trail,
            pos: shot.pos,
            expected: [steady, accustomed],
            heading: DVec3::ZERO,
            latest: newest_stamp.max(steady) + trail.interval_s,
        };
        let mut pass = search.within(last..steady + 0.3 * shot.step_s);
        let is_steady = (pass.shown - steady).abs() < 0.3 * shot.step_s;
        let is_calm = is_steady && before.is_some_and(|it| pass.miss_s < 2.0 * it.miss_s + 5e-4);
        // Past its newest sample an entity that keeps its velocity is extrapolated, wherever that leads.
        let is_on_sample =
            trail.keys[newest.saturating_sub(2)..=newest].iter().any(|it| it.pos == shot.pos);
        let keeps_going = steady > newest_stamp
            && !is_on_sample
            && keeps_velocity(&shots[index.saturating_sub(2)..=index]);
        let stays_out =
            is_held && before.is_some_and(|it| it.shown > newest_stamp && it.miss_s > 0.001);
        if (keeps_going || stays_out) && !trail.idles_after(newest) {
            let shown = if stays_out { last } else { steady };
            pass =
                Pass { shown, miss_s: shot.pos.distance(trail.at(shown)) / trail.speed, cost: 0.0 };
            sought_at = shot.at;
        } else if !is_calm && !is_held {
            search.heading = shots.get(index + 1).map_or(DVec3::ZERO, |next| next.pos - shot.pos);
            let around = |moment: f64| search.within(moment - REACH_S..moment + REACH_S);
            let is_apart = |moment: &f64| (moment - steady).abs() > 0.5 * REACH_S;
            let others = [accustomed, newest_stamp].into_iter().filter(is_apart);
            pass = others.map(around).fold(around(steady), cheaper);
        }
        if pass.miss_s > LOST_S && shot.at - sought_at > SOUGHT_EVERY_S {
            sought_at = shot.at;
            let found = search.within(newest_stamp - RECENT_S..newest_stamp);
            pass = if found.miss_s < 0.05 * LOST_S { found } else { pass };
        }

        let is_brisk = trail.velocity_at(pass.shown).length() > 0.3 * trail.speed;
        let is_between = pass.shown < newest_stamp - INSTANT_S && pass.shown > trail.keys[0].stamp;
        let is_free = is_brisk && is_between && !is_held && pass.miss_s < 0.005;
        if is_free && is_calm {
            let own_s = shot.at - pass.shown;
            lag_s = Some(lag_s.map_or(own_s, |lag_s| lag_s + 0.1 * (own_s - lag_s)));
        }
        let Pass { shown, miss_s, .. } = pass;
        shots[index] = Shot { shown, miss_s, newest, is_held, is_free, ..shot };
    }
}

fn keeps_velocity(shots: &[Shot]) -> bool {
    let [first, second, third] = shots else { return false };
    let (was, is) =
        ((second.pos - first.pos) / second.step_s, (third.pos - second.pos) / third.step_s);
    was.distance(is) < 0.02 * was.length()
}

/// By how much the recorded clock is always ahead of what is drawn, if by a steady amount.
pub(super) fn clock_lead_s(trail: &Trail, shots: &[Shot]) -> Option<f64> {
    let glides = |shot: &Shot| shot.is_free && !trail.is_on_key(shot.shown);
    let calm = shots.windows(2).filter(|it| {
        it[0].is_free
            && it[1].is_free
            && (glides(&it[0]) || glides(&it[1]))
            && it[1].slip_s(&it[0]).abs() < 0.2 * it[1].step_s
    });
    let leads_s: Vec<_> = calm.filter_map(|it| Some(it[1].clock? - it[1].shown)).collect();
    let is_common = 4 * leads_s.len() > shots.iter().filter(|shot| !shot.is_held).count();
    let [low, usual, high] = quantiles_of(leads_s, [0.2, 0.5, 0.8])?;
    (is_common && usual.abs() > 0.003 && high - low < 0.3 * usual.abs()).then_some(usual)
}

impl Search<'_> {
    fn within(&self, stamps: Range<f64>) -> Pass {
        let (first, last) = (self.trail.locate(stamps.start), self.trail.locate(stamps.end));
        let keys = first.max(last.saturating_sub(MAX_SEGMENTS))..last;
        keys.map(|key| self.along(key)).fold(self.along(last), cheaper)
    }

    /// Where the segment that begins at `key` comes closest.
    #[inline]
    fn along(&self, key: usize) -> Pass {
        let (from, to) = (&self.trail.keys[key], &self.trail.keys[key + 1]);
        let offset = self.pos - from.pos;
        let (shown, miss) = if from.velocity != DVec3::ZERO {
            let into_s = offset.dot(from.velocity) / from.velocity.length_squared();
            let into_s = into_s.max(0.0).min(to.stamp - from.stamp);
            (from.stamp + into_s, offset - from.velocity * into_s)
        } else if self.pos.distance_squared(to.pos) < offset.length_squared() {
            (to.stamp, self.pos - to.pos)
        } else {
            (self.expected[0].max(from.stamp).min(to.stamp), offset)
        };
        let miss_s = miss.length() / self.trail.speed;
        let [steady_s, accustomed_s] = self.expected.map(|moment| (shown - moment).abs());
        let wrong_way_s = if from.velocity.dot(self.heading) < 0.0 { WRONG_WAY_S } else { 0.0 };
        let astray_s = steady_s.min(accustomed_s + 0.001) + wrong_way_s;
        // To stand exactly on a sample is no accident.
        let is_on_key =
            from.velocity != DVec3::ZERO && (self.pos == from.pos || self.pos == to.pos);
        let astray_s = astray_s.min(REACH_S + 0.01 * astray_s) * if is_on_key { 0.01 } else { 1.0 };
        let astray_s = astray_s + 4.0 * (shown - self.latest).max(0.0);
        Pass { shown, miss_s, cost: miss_s.powi(2) + (STEADINESS * astray_s).powi(2) }
    }
}

fn cheaper(one: Pass, other: Pass) -> Pass {
    if other.cost < one.cost { other } else { one }
}
