//! One entity's path through a [`Motion`](super::Motion).

use glam::DVec3;

use super::numbering::stamp_or_arrival;
use crate::{
    Pose,
    capture::{Capture, Entity},
    event::{EntityState, Id, Spawn},
};

/// Where only positions are given, a step is taken for a teleport if it is longer than both this
/// distance and this many median steps. The second keeps a fast entity from teleporting all the time.
const JUMP_METRES: f64 = 10.0;
const JUMP_STEPS: f64 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct EntityPath {
    pub(super) spawn: Spawn,
    /// In order of time, and never empty.
    samples: Vec<TimedPose>,
    has_rotation: bool,
    has_scale: bool,
    /// It exists only from its first sample to its last. Otherwise it rests before and after them.
    despawns: bool,
    /// After its last sample it is out of view, and not destroyed.
    pub(super) leaves_view: bool,
}

#[derive(Clone, Debug)]
struct TimedPose {
    time: f64,
    pose: Pose,
    /// The parent that `pose` is relative to.
    space: Option<Id>,
    /// How many teleports there have been, up to and including this sample.
    teleports: usize,
}

impl EntityPath {
    /// Each row is a time, a pose, its space, and whether the entity teleported there.
    fn new(spawn: Spawn, mut rows: Vec<(f64, Pose, Option<Id>, bool)>) -> Self {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows.dedup_by_key(|&mut (time, ..)| time);
        let mut samples = Vec::with_capacity(rows.len());
        let mut teleports = 0;
        for (time, pose, space, is_teleport) in rows {
            teleports += usize::from(is_teleport);
            samples.push(TimedPose { time, pose, space, teleports });
        }
        let has_scale = samples.iter().any(|sample| sample.pose.scale != DVec3::ONE);
        Self { spawn, samples, has_scale, has_rotation: false, despawns: false, leaves_view: false }
    }

    pub(super) fn from_positions(id: Id, mut path: Vec<(f64, DVec3)>) -> Self {
        path.sort_by(|a, b| a.0.total_cmp(&b.0));
        let step_to = |index: usize| path[index].1.distance(path[index.saturating_sub(1)].1);
        let mut steps: Vec<f64> = (0..path.len()).map(step_to).collect();
        steps.sort_by(f64::total_cmp);
        let longest_step = JUMP_METRES.max(JUMP_STEPS * steps[steps.len() / 2]);
        let sample =
            |(index, &(time, pos))| (time, Pose::at(pos), None, step_to(index) > longest_step);
        let spawn = Spawn::new(0.0, &id).name(id.to_string());
        Self::new(spawn, path.iter().enumerate().map(sample).collect())
    }

    pub(super) fn of(capture: &Capture, entity: &Entity, despawns: bool) -> Self {
        let samples = &entity.samples;
        let sample = |(row, &snapshot): (usize, &u32)| {
            let stamp = stamp_or_arrival(capture, &capture.snapshots()[snapshot as usize]);
            let space = samples.parent(row).filter(|_| samples.is_local(row));
            samples.pos(row).map(|_| (stamp, samples.pose(row), space, samples.is_teleport(row)))
        };
        let spawn = entity.spawn.clone().unwrap_or_else(|| Spawn::new(0.0, &entity.id));
        Self {
            has_rotation: samples.has_rotations(),
            despawns,
            leaves_view: entity.is_out_of_view,
            ..Self::new(spawn, samples.snapshots().iter().enumerate().filter_map(sample).collect())
        }
    }

    pub(super) fn start(&self) -> f64 {
        self.samples[0].time
    }

    pub(super) fn end(&self) -> f64 {
        self.samples[self.samples.len() - 1].time
    }

    pub(super) fn is_present(&self, time: f64) -> bool {
        !self.despawns || (self.start()..=self.end()).contains(&time)
    }

    pub(super) fn teleports_between(&self, from: f64, to: f64) -> bool {
        self.around(from).0.teleports != self.around(to).0.teleports
    }

    /// The samples on either side of `time`, or the nearest one twice.
    fn around(&self, time: f64) -> (&TimedPose, &TimedPose) {
        let next = self.samples.partition_point(|sample| sample.time <= time);
        (&self.samples[next.saturating_sub(1)], &self.samples[next.min(self.samples.len() - 1)])
    }

    pub(super) fn state_at(&self, time: f64) -> EntityState {
        let (from, to) = self.around(time);
        let is_smooth = from.teleports == to.teleports && from.space == to.space;
        let pose = if from.time < to.time && is_smooth {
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
            parent: from.space.clone(),
            local: from.space.is_some(),
            ..EntityState::new(&self.spawn.id)
        }
    }
}
