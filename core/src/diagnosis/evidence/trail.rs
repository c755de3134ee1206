//! The path through all of an entity's samples, as it should have been drawn.

use std::cell::Cell;

use glam::DVec3;

use super::{INSTANT_S, Scene};
use crate::{stats::median_of, timeline::Subject};

/// A step this many times the usual, and far faster than its neighbours, is a teleport.
const LEAP_STEPS: f64 = 8.0;
const LONGEST_TURN_S: f64 = 0.7;

/// How an entity gets to a key from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::diagnosis) enum Approach {
    Moves,
    Leaps,
    /// The sender left it out while it rested. This key is ours, and marks the end of the rest.
    Rests,
}

#[derive(Clone, Copy)]
pub(in crate::diagnosis) struct Key {
    pub stamp: f64,
    pub pos: DVec3,
    pub approach: Approach,
    pub snapshot: usize,
    /// Its row among the entity's samples.
    pub row: usize,
    /// The first frame that has it.
    pub read_frame: usize,
    /// The first frame that has it or a later one.
    pub(super) reached_frame: usize,
    /// The velocity from here to the next key.
    pub velocity: DVec3,
    /// By how much the velocity changes here.
    turn: f64,
    /// The stamp of the latest leap up to here.
    pub leap_stamp: f64,
}

#[derive(Clone)]
pub(in crate::diagnosis) struct Trail {
    /// At least two, in order of stamp.
    pub keys: Vec<Key>,
    /// The usual time between keys.
    pub interval_s: f64,
    /// The usual speed, while it moves.
    pub speed: f64,
    hint: Cell<usize>,
}

impl Trail {
    /// A key for each of a subject's samples that `sample` gives a stamp and a position for, from its
    /// row and its stamp as sent. None if they never move.
    pub(super) fn new(
        scene: &Scene<'_>,
        subject: Subject,
        mut sample: impl FnMut(usize, usize, f64) -> Option<(f64, DVec3)>,
    ) -> Option<Self> {
        let capture = scene.timeline.capture();
        let samples = scene.timeline.entity(subject).map(|entity| &entity.samples);
        let snapshots: Vec<usize> = match samples {
            Some(samples) => samples.snapshots().iter().map(|&index| index as usize).collect(),
            None => scene.run.snapshots.clone().collect(),
        };
        let key = |(row, snapshot): (usize, usize)| {
            let recorded = &capture.snapshots()[snapshot];
            let (stamp, pos) =
                sample(row, snapshot, capture.stamp_of(recorded).unwrap_or(recorded.at))?;
            let read_frame = scene.timeline.frame_of_snapshot(snapshot).unwrap_or(usize::MAX);
            let is_flagged = samples.is_some_and(|samples| samples.is_teleport(row));
            Some(Key {
                stamp,
                pos,
                approach: if is_flagged { Approach::Leaps } else { Approach::Moves },
                snapshot,
                row,
                read_frame,
                reached_frame: read_frame,
                velocity: DVec3::ZERO,
                turn: 0.0,
                leap_stamp: f64::NEG_INFINITY,
            })
        };
        let mut keys: Vec<_> = snapshots.into_iter().enumerate().filter_map(key).collect();
        keys.sort_by(|a, b| a.stamp.total_cmp(&b.stamp));
        keys.dedup_by(|later, first| later.stamp - first.stamp < 1e-6);

        let interval_s = median_of(keys.windows(2).map(|it| it[1].stamp - it[0].stamp))?;
        let speed = median_of(keys.windows(2).map(speed_over).filter(|&speed| speed > 0.0))?;
        let mut trail = Self { keys, interval_s, speed, hint: Cell::new(0) };
        trail.find_leaps();
        trail.find_rests(scene);
        trail.link_keys();
        speed.is_normal().then_some(trail)
    }

    /// The key that begins the segment in which a moment lies, or the nearest such.
    #[inline]
    pub fn locate(&self, stamp: f64) -> usize {
        let (hint, last) = (self.hint.get(), self.keys.len() - 2);
        let holds = |&key: &usize| {
            key <= last && self.keys[key].stamp <= stamp && stamp < self.keys[key + 1].stamp
        };
        let search = || self.keys.partition_point(|key| key.stamp <= stamp).clamp(1, last + 1) - 1;
        self.hint.set(
            [hint, hint + 1, hint.wrapping_sub(1)].into_iter().find(holds).unwrap_or_else(search),
        );
        self.hint.get()
    }

    /// The position at a moment on the sender's clock.
    #[inline]
    pub fn at(&self, stamp: f64) -> DVec3 {
        let key = self.locate(stamp);
        let (from, to) = (&self.keys[key], &self.keys[key + 1]);
        if stamp >= to.stamp {
            to.pos
        } else {
            from.pos + from.velocity * (stamp - from.stamp).max(0.0)
        }
    }

    #[inline]
    pub fn velocity_at(&self, stamp: f64) -> DVec3 {
        self.keys[self.locate(stamp)].velocity
    }

    pub fn is_on_key(&self, stamp: f64) -> bool {
        let key = self.locate(stamp);
        stamp <= self.keys[key].stamp + INSTANT_S || stamp >= self.keys[key + 1].stamp - INSTANT_S
    }

    /// The greater change of velocity at the ends of the segment in which a moment lies.
    pub fn turn_at(&self, stamp: f64) -> f64 {
        let key = self.locate(stamp);
        self.keys[key].turn.max(self.keys[key + 1].turn)
    }

    /// How far a smooth curve through the keys may be from the trail there, in time.
    pub fn slack_s(&self, stamp: f64) -> f64 {
        0.15 * self.interval_s * self.turn_at(stamp) / self.velocity_at(stamp).length()
    }

    /// The length of the segment that begins at a key.
    pub fn step(&self, key: usize) -> f64 {
        self.keys.get(key + 1).map_or(0.0, |next| next.pos.distance(self.keys[key].pos))
    }

    /// Whether the sender falls silent about the entity after a key.
    pub fn idles_after(&self, key: usize) -> bool {
        self.keys.get(key + 1).is_none_or(|next| next.approach == Approach::Rests)
    }

    pub fn has_rests(&self) -> bool {
        self.keys.iter().any(|key| key.approach == Approach::Rests)
    }

    fn find_leaps(&mut self) {
        let speeds: Vec<_> = self.keys.windows(2).map(speed_over).collect();
        for (from, &speed) in speeds.iter().enumerate() {
            let beside = [from.wrapping_sub(1), from + 1].map(|it| *speeds.get(it).unwrap_or(&0.0));
            let is_far = self.step(from) > LEAP_STEPS * self.speed * self.interval_s;
            if is_far && speed > 3.0 * self.speed && speed > 4.0 * beside[0].max(beside[1]) {
                self.keys[from + 1].approach = Approach::Leaps;
            }
        }
    }

    fn find_rests(&mut self, scene: &Scene<'_>) {
        let mut keys = Vec::with_capacity(self.keys.len());
        for (from, pair) in self.keys.windows(2).enumerate() {
            keys.push(pair[0]);
            let gap_s = pair[1].stamp - pair[0].stamp;
            if gap_s <= 3.0 * self.interval_s {
                continue;
            }
            let [(stream, before), (_, after)] = [0, 1].map(|it| scene.place_of(pair[it].snapshot));
            let lost = |place: usize| stream.packets.get(place).map(|it| it.lost_before);
            let others_flowed = after > before + (0.5 * gap_s / stream.interval_s) as usize;
            let none_lost =
                if stream.is_numbered { lost(before) == lost(after) } else { gap_s > 0.4 };
            let [came, goes] = [from.wrapping_sub(1), from + 1].map(|key| {
                let pair = self.keys.get(key..key.wrapping_add(2));
                pair.map_or(DVec3::ZERO, |it| (it[1].pos - it[0].pos) / (it[1].stamp - it[0].stamp))
            });
            // A short gap in the middle of a turn ends near where it began, too.
            let is_long = gap_s > LONGEST_TURN_S;
            let turns_back = came.dot(goes) < 0.0
                && goes.length() > 0.3 * came.length()
                && came.length() > 0.3 * goes.length();
            let pace = goes.length().max(if is_long { self.speed } else { came.length() });
            let is_near = self.step(from) < pace * (0.35 * gap_s).min(2.5 * self.interval_s);
            if (others_flowed || none_lost) && is_near && (is_long || !turns_back) {
                let stamp = pair[1].stamp - self.interval_s;
                keys.push(Key { stamp, pos: pair[0].pos, approach: Approach::Rests, ..pair[1] });
            }
        }
        keys.extend(self.keys.last());
        self.keys = keys;
    }

    fn link_keys(&mut self) {
        for to in 1..self.keys.len() {
            let (from, next) = (self.keys[to - 1], &mut self.keys[to]);
            let leaps = next.approach == Approach::Leaps;
            next.leap_stamp = if leaps { next.stamp } else { from.leap_stamp };
            let step = if leaps { DVec3::ZERO } else { next.pos - from.pos };
            self.keys[to - 1].velocity = step / (next.stamp - from.stamp);
        }
        for to in (1..self.keys.len()).rev() {
            let (next, from) = (self.keys[to], &mut self.keys[to - 1]);
            from.reached_frame = from.reached_frame.min(next.reached_frame);
            self.keys[to].turn = next.velocity.distance(from.velocity);
        }
    }
}

fn speed_over(pair: &[Key]) -> f64 {
    pair[1].pos.distance(pair[0].pos) / (pair[1].stamp - pair[0].stamp)
}
