//! One entity's path through a [`Motion`](super::Motion).

use glam::DVec3;

use super::numbering::stamp_or_arrival;
use crate::{
    Pose,
    capture::{Capture, Entity},
    event::{EntityState, Id, Spawn},
};

/// In bare positions, a step is a teleport if it is this long, and this many times the usual one.
const JUMP_METRES: f64 = 10.0;
const JUMP_STEPS: f64 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct Track {
    pub(super) spawn: Spawn,
    /// In order of time, and never empty.
    keys: Vec<Key>,
    has_rotation: bool,
    has_scale: bool,
    /// It is gone outside its keys. Otherwise it rests there.
    is_mortal: bool,
}

#[derive(Clone, Copy, Debug)]
struct Key {
    time: f64,
    pose: Pose,
    /// How many teleports there have been, up to and including this key.
    teleports: usize,
}

/// Time, pose, and whether the entity teleported there.
type Sample = (f64, Pose, bool);

impl Track {
    fn new(spawn: Spawn, mut samples: Vec<Sample>) -> Self {
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by_key(|sample| sample.0);
        let mut teleports = 0;
        let key = |(time, pose, is_teleport)| {
            teleports += usize::from(is_teleport);
            Key { time, pose, teleports }
        };
        let keys: Vec<Key> = samples.into_iter().map(key).collect();
        let has_scale = keys.iter().any(|key| key.pose.scale != DVec3::ONE);
        Self { spawn, keys, has_scale, has_rotation: false, is_mortal: false }
    }

    pub(super) fn from_positions(id: Id, mut path: Vec<(f64, DVec3)>) -> Self {
        path.sort_by(|a, b| a.0.total_cmp(&b.0));
        let step_to = |index: usize| path[index].1.distance(path[index.saturating_sub(1)].1);
        let mut steps: Vec<f64> = (0..path.len()).map(step_to).collect();
        steps.sort_by(f64::total_cmp);
        let longest_step = JUMP_METRES.max(JUMP_STEPS * steps[steps.len() / 2]);
        let sample = |(index, &(time, pos))| (time, Pose::at(pos), step_to(index) > longest_step);
        let spawn = Spawn::new(0.0, &id).name(id.to_string());
        Self::new(spawn, path.iter().enumerate().map(sample).collect())
    }

    pub(super) fn of(capture: &Capture, entity: &Entity, is_mortal: bool) -> Self {
        let samples = &entity.samples;
        let sample = |(row, &snapshot): (usize, &u32)| {
            let stamp = stamp_or_arrival(capture, &capture.snapshots()[snapshot as usize]);
            samples.pos(row).map(|_| (stamp, samples.pose(row), samples.is_teleport(row)))
        };
        let spawn = entity.spawn.clone().unwrap_or_else(|| Spawn::new(0.0, &entity.id));
        Self {
            has_rotation: samples.has_rotations(),
            is_mortal,
            ..Self::new(spawn, samples.snapshots().iter().enumerate().filter_map(sample).collect())
        }
    }

    pub(super) fn span(&self) -> (f64, f64) {
        (self.keys[0].time, self.keys[self.keys.len() - 1].time)
    }

    pub(super) fn is_present(&self, time: f64) -> bool {
        !self.is_mortal || (self.span().0..=self.span().1).contains(&time)
    }

    pub(super) fn teleports_between(&self, from: f64, to: f64) -> bool {
        self.around(from).0.teleports != self.around(to).0.teleports
    }

    /// The keys on either side of `time`, or the nearest one twice.
    fn around(&self, time: f64) -> (&Key, &Key) {
        let next = self.keys.partition_point(|key| key.time <= time);
        (&self.keys[next.saturating_sub(1)], &self.keys[next.min(self.keys.len() - 1)])
    }

    pub(super) fn state_at(&self, time: f64) -> EntityState {
        let (from, to) = self.around(time);
        let pose = if from.time < to.time && from.teleports == to.teleports {
            from.pose.blend(&to.pose, (time - from.time) / (to.time - from.time))
        } else {
            from.pose
        };
        EntityState {
            pos: Some(pose.pos),
            rot: self.has_rotation.then_some(pose.rot),
            scale: self.has_scale.then_some(pose.scale),
            vel: pose.vel,
            spin: pose.spin,
            ..EntityState::new(&self.spawn.id)
        }
    }
}
