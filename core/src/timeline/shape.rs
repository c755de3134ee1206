//! Works out an entity's [`Path`] from its samples, the first time that it is asked for.

use glam::DVec3;

use super::{
    Path, Subject, Timeline,
    path::{PathSample, PathShape, WorldPose},
    rests,
};
use crate::{capture::Entity, event::Id, stats::median_of};

/// So many samples are compared with what was drawn, to tell which space they are in.
const SPACE_PROBES: usize = 32;
/// The drawn position is compared with this many of the samples before it.
const RECENT_ROWS: usize = 16;
/// A longer chain of parents is taken for a circle.
const MAX_NESTING: usize = 8;

impl Timeline {
    /// Where an entity truly went, if snapshots gave its position.
    #[inline]
    pub fn path(&self, subject: Subject) -> Option<Path<'_>> {
        let Subject::Entity(index) = subject else { return None };
        let entity = self.entity(subject).filter(|entity| entity.samples.has_positions())?;
        let by_stamp = self.path_samples(subject)?;
        let shape = self.0.shapes[index].get_or_init(|| self.shape_of(entity, by_stamp));
        Some(Path::new(Some(&entity.samples), by_stamp, shape))
    }

    /// A path that stands for a subject's clock: a straight line at one unit a second. It lets what
    /// has no positions be judged like what has.
    pub(crate) fn clock_path(&self, subject: Subject) -> Option<Path<'_>> {
        let by_stamp = self.path_samples(subject)?;
        let shape = self.group_of(subject)?.clock_shape.get_or_init(|| {
            let interval_s = Path::new(None, by_stamp, &PathShape::default()).measure_interval_s();
            PathShape { interval_s, speed: 1.0, ..PathShape::default() }
        });
        Some(Path::new(None, by_stamp, shape))
    }

    /// What an entity rides on in a row of its samples.
    pub(crate) fn parent_in_row(&self, entity: &Entity, row: usize) -> Option<Subject> {
        let id = entity.samples.parent(row).filter(|id| *id != entity.id)?;
        self.bearer_of(&id, entity.samples.snapshots()[row])
    }

    /// Whether an entity ever rides on one that snapshots describe.
    pub(crate) fn has_known_parent(&self, entity: &Entity) -> bool {
        entity.samples.has_parents()
            && (0..entity.samples.len()).any(|row| self.parent_in_row(entity, row).is_some())
    }

    /// The entity that had an id when a snapshot came.
    fn bearer_of(&self, id: &Id, snapshot: u32) -> Option<Subject> {
        let entities = self.capture().entities();
        let bearers = self.0.bearers.get_or_init(|| {
            let mut bearers = std::collections::HashMap::<Id, Vec<usize>>::new();
            for (index, entity) in entities.iter().enumerate() {
                if !entity.samples.is_empty() {
                    bearers.entry(entity.id.clone()).or_default().push(index);
                }
            }
            bearers
        });
        let bearers = bearers.get(id)?;
        let born =
            bearers.partition_point(|&index| entities[index].samples.snapshots()[0] <= snapshot);
        Some(Subject::Entity(bearers[born.saturating_sub(1)]))
    }

    fn path_samples(&self, subject: Subject) -> Option<&[PathSample]> {
        Some(self.group_of(subject)?.path_samples(self.capture(), self.runs()))
    }

    fn shape_of(&self, entity: &Entity, by_stamp: &[PathSample]) -> PathShape {
        let samples = Some(&entity.samples);
        let mut shape = PathShape { world_poses: self.world_poses(entity), ..PathShape::default() };
        shape.interval_s = Path::new(samples, by_stamp, &shape).measure_interval_s();
        // Then every snapshot of its stream says where it is, however seldom it moves.
        if self.capture().header().changes_only
            && let Some(sample) = by_stamp.last()
            && let Some(stream_s) = self.link().packets[sample.snapshot as usize].interval_s
        {
            shape.interval_s = shape.interval_s.min(stream_s);
        }
        shape.speed = Path::new(samples, by_stamp, &shape).measure_speed();
        shape.rest_ends = rests::unsent(self, entity, &Path::new(samples, by_stamp, &shape));
        shape
    }

    /// Empty unless the entity was sent in its parent's space and drawn in the world's. One that was
    /// also drawn in its parent's is best judged there, as it was recorded.
    fn world_poses(&self, entity: &Entity) -> Vec<Option<WorldPose>> {
        let samples = &entity.samples;
        if !self.has_known_parent(entity) {
            return Vec::new();
        }
        let is_flagged = (0..samples.len()).any(|row| samples.is_local(row));
        let may_be_local = |row: usize| samples.is_local(row) || !is_flagged;
        let riding: Vec<_> = (0..samples.len())
            .filter(|&row| may_be_local(row) && samples.parent(row).is_some())
            .collect();
        let gain_by_carrying = |&row: &usize| {
            let frame = self.frame_of_snapshot(samples.snapshots()[row] as usize)?;
            let drawn = entity.drawn.pos(entity.drawn.row_of(frame)?);
            // It is drawn some samples late.
            let nearest = |pos_of: &dyn Fn(usize) -> Option<DVec3>| {
                let recent = (row.saturating_sub(RECENT_ROWS)..=row).filter_map(pos_of);
                recent.map(|pos| pos.distance(drawn)).reduce(f64::min)
            };
            let as_sent = nearest(&|row| samples.pos(row))?;
            Some(as_sent - nearest(&|row| Some(self.carried(entity, row)?.pos))?)
        };
        let probes = riding.iter().step_by(1 + riding.len() / SPACE_PROBES);
        let gain = median_of(probes.filter_map(gain_by_carrying));
        if !gain.map_or(is_flagged, |gain| gain > 0.0) {
            return Vec::new();
        }
        let in_world = |row: usize| {
            let as_sent = WorldPose { pos: samples.pos(row)?, rot: samples.pose(row).rot };
            Some(self.carried(entity, row).filter(|_| may_be_local(row)).unwrap_or(as_sent))
        };
        (0..samples.len()).map(in_world).collect()
    }

    /// Where a row's pose is in the world, if it is in the parent's space.
    fn carried(&self, entity: &Entity, row: usize) -> Option<WorldPose> {
        let snapshot = &self.capture().snapshots()[entity.samples.snapshots()[row] as usize];
        let sent = self.capture().stamp_or_arrival(snapshot);
        let mut pos = entity.samples.pos(row)?;
        let mut rot = entity.samples.pose(row).rot;
        let mut carrier = self.parent_in_row(entity, row)?;
        // A carrier's own shape is not asked for, since a damaged capture may have a circle of them.
        let plain = PathShape::default();
        for _ in 0..MAX_NESTING {
            let parent = self.entity(carrier)?;
            let path = Path::new(Some(&parent.samples), self.path_samples(carrier)?, &plain);
            let parent_row = path.row(path.count_up_to(sent).saturating_sub(1));
            let parent_pose = parent.samples.pose(parent_row);
            pos = path.at(sent)? + parent_pose.rot * (parent_pose.scale * pos);
            rot = parent_pose.rot * rot;
            if !parent.samples.is_local(parent_row) {
                return Some(WorldPose { pos, rot });
            }
            carrier = self.parent_in_row(parent, parent_row)?;
        }
        None
    }
}
