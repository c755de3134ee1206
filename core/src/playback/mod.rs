//! What was on screen, frame by frame: in the game, or in a replay. Measures, diagnosis and the window
//! read both through the same type.

pub(crate) mod estimate;
mod follower;
mod method;
mod moment;
mod prediction;
mod recorded;
mod resting;
mod shown;
mod waiting;

use std::{ops::Range, sync::Arc};

use glam::DVec3;
use serde::Serialize;

pub(crate) use self::prediction::Stored;
pub use self::{moment::Moment, prediction::Corrected};
use crate::{
    Pose,
    capture::Column,
    engine::{
        pose_engine::{Received, blend},
        timing::Blend,
    },
    event::Mode,
    replay::Subset,
    timeline::{Subject, Timeline},
};

/// A shown moment that is this close below a stamp has reached it, but for rounding.
pub(crate) const STAMP_TOLERANCE_S: f64 = 1e-6;

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// The game recorded its render clock.
    Recorded,
    /// The shown moment was worked out from where the game drew things.
    Estimated,
    /// An engine was run on the arrivals.
    Replayed,
}

impl Basis {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recorded => "recorded",
            Self::Estimated => "estimated",
            Self::Replayed => "replayed",
        }
    }
}

/// The clock and pose of every subject in every frame. Clones are cheap.
///
/// [`Playback::recorded`] gives the game's, and a [`Replay`](crate::replay::Replay) an engine's.
///
#[doc = include_str!("../example.md")]
/// let replay = Replay::new(&timeline, &Settings::new("fixed").unwrap());
/// let frame = timeline.frame_at(3.0).unwrap();
/// let pos = replay.playback().pos(Subject::Entity(0), frame).unwrap();
/// assert!((pos.x - 2.9).abs() < 0.02);
/// ```
#[derive(Clone, Debug)]
pub struct Playback {
    pub(crate) timeline: Timeline,
    pub(crate) basis: Basis,
    pub(crate) series: Vec<Arc<FrameSeries>>,
    pub(crate) series_index: FrameSeriesIndex,
    /// From which frame on which snap distance holds, for [`Poses::Blends`].
    pub(crate) snap_distances: Vec<(usize, f64)>,
    /// The arrival groups that were replayed, if not all were.
    pub(crate) subset: Option<Subset>,
}

/// Which frame series belongs to which subject.
#[derive(Clone, Debug)]
pub(crate) enum FrameSeriesIndex {
    /// Each arrival group has the series with its own index.
    ByGroup,
    /// By entity, and by run for streams.
    BySubject { entities: Vec<Option<usize>>, streams: Vec<Option<usize>> },
}

/// Frames in a row, for all the subjects that have the same timing.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameSeries {
    pub(crate) first_frame: usize,
    pub(crate) moments: Column<Moment>,
    pub(crate) poses: Poses,
    /// Whether a replay extrapolated or predicted in any of them.
    pub(crate) ever_runs_ahead: bool,
    /// Whether the shown moments were worked out from positions, for want of a render clock.
    pub(crate) is_estimated: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Poses {
    /// The series has not begun, or its engine gave only a clock.
    #[default]
    None,
    /// They are in the capture's frames.
    Recorded(Box<shown::ReadSoFar>),
    /// They are blended from the samples when asked for.
    Blends(Column<Option<Blend>>),
    Stored(Column<Option<Stored>>),
}

impl FrameSeries {
    /// How it was read, if it is the game's own.
    fn method(&self) -> Option<method::Method> {
        let Poses::Recorded(read) = &self.poses else { return None };
        Some(read.method)
    }

    /// Whether its moments were estimated from positions that are nowhere near the path.
    pub(crate) fn is_lost(&self) -> bool {
        matches!(&self.poses, Poses::Recorded(read) if read.follower.is_lost())
    }

    pub(crate) fn frames(&self) -> Range<usize> {
        self.first_frame..self.first_frame + self.moments.len()
    }

    /// The moments of `frames`, which must lie within its own.
    pub(crate) fn moments(&self, frames: Range<usize>) -> impl Iterator<Item = &Moment> + Clone {
        self.moments.range(frames.start - self.first_frame..frames.end - self.first_frame)
    }
}

impl Playback {
    /// The timeline that it plays on.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Where it comes from.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The frames in which a subject has a [`Moment`].
    pub fn frames(&self, subject: Subject) -> Range<usize> {
        let Some((series, life)) = self.series_of(subject).zip(self.timeline.life(subject)) else {
            return 0..0;
        };
        let mut frames = overlap(series.frames(), life.frames.clone());
        if self.basis != Basis::Replayed
            && let Some(drawn) = self.timeline.entity(subject).map(|entity| entity.drawn.frames())
            && let Some((&first, &last)) = drawn.get(0).zip(drawn.last())
        {
            frames = overlap(frames, first as usize..last as usize + 1);
        }
        frames
    }

    /// A subject's timing in one frame.
    #[inline]
    pub fn moment(&self, subject: Subject, frame: usize) -> Option<Moment> {
        let series = self.series_of(subject)?;
        self.timeline.life(subject)?.frames.contains(&frame).then_some(())?;
        series.moments.get(frame.checked_sub(series.first_frame)?).copied()
    }

    /// Each of a subject's moments within `frames`, with its frame.
    pub fn moments(
        &self,
        subject: Subject,
        frames: Range<usize>,
    ) -> impl Iterator<Item = (usize, Moment)> + Clone {
        let frames = overlap(frames, self.frames(subject));
        let series = self.series_of(subject).filter(|_| !frames.is_empty());
        frames
            .clone()
            .zip(series.into_iter().flat_map(move |series| series.moments(frames.clone()).copied()))
    }

    /// The frames that count for a subject and that it has moments in, each with one before it.
    pub fn scored(&self, subject: Subject) -> impl Iterator<Item = Range<usize>> {
        let own = self.frames(subject);
        let scored = self.timeline.life(subject).into_iter().flat_map(|life| &life.scored);
        scored
            .map(move |span| overlap(span.clone(), own.start + 1..own.end))
            .filter(|span| !span.is_empty())
    }

    /// Whether a subject's shown moments come from a render clock, and not from its positions.
    pub(crate) fn has_clock(&self, subject: Subject) -> bool {
        !self.series_of(subject).is_some_and(|series| series.is_estimated)
    }

    /// Whether a replay gave a subject any poses.
    pub(crate) fn has_poses(&self, subject: Subject) -> bool {
        self.series_of(subject).is_some_and(|series| !matches!(series.poses, Poses::None))
    }

    /// Whether an entity's poses have a rotation that the game gave.
    pub(crate) fn has_rotations(&self, subject: Subject) -> bool {
        self.timeline.entity(subject).is_some_and(|entity| {
            if self.is_as_recorded(entity) {
                entity.drawn.has_rotations()
            } else {
                entity.samples.has_rotations()
            }
        })
    }

    /// How far the screen is behind the fastest packet, for one subject in one frame.
    pub fn delay_s(&self, subject: Subject, frame: usize) -> Option<f64> {
        self.delay_of(frame, &self.moment(subject, frame)?)
    }

    /// The same, for a moment that is at hand.
    #[inline]
    pub(crate) fn delay_of(&self, frame: usize, moment: &Moment) -> Option<f64> {
        let at = self.timeline.frames().get(frame)?.at;
        Some(self.timeline.run_of_frame(frame).floor.delay_s(at, moment.shown()?))
    }

    /// Where an entity is on screen in a frame. In a replay it stays put when the engine gives nothing.
    #[inline]
    pub fn pos(&self, subject: Subject, frame: usize) -> Option<DVec3> {
        self.pose_from(subject, frame, |samples, row| samples.pos(row).map(Pose::at))
            .map(|pose| pose.pos)
    }

    /// As [`pos`](Self::pos), with the rest of the pose.
    pub fn pose(&self, subject: Subject, frame: usize) -> Option<Pose> {
        self.pose_from(subject, frame, |samples, row| Some(samples.pose(row)))
    }

    /// How an entity's pose in a frame was made, if that is known.
    pub fn mode(&self, subject: Subject, frame: usize) -> Option<Mode> {
        let Some(entity) =
            self.timeline.entity(subject).filter(|entity| self.is_as_recorded(entity))
        else {
            return self.moment(subject, frame)?.mode;
        };
        let row = entity.drawn.row_of(frame)?;
        entity.drawn.mode(row).or(entity.is_owned().then_some(Mode::Predicted))
    }

    /// The game's own code moves what the player owns, and no engine would change that.
    #[doc(hidden)]
    #[inline]
    pub fn is_as_recorded(&self, entity: &crate::capture::Entity) -> bool {
        self.basis != Basis::Replayed || (entity.is_owned() && !entity.drawn.is_empty())
    }

    /// Whether an entity is extrapolated or predicted in any frame.
    pub fn ever_runs_ahead(&self, subject: Subject) -> bool {
        if self.basis != Basis::Replayed {
            return self
                .timeline
                .entity(subject)
                .is_some_and(|entity| entity.drawn.ever_runs_ahead());
        }
        self.series_of(subject).is_some_and(|series| series.ever_runs_ahead)
    }

    #[inline(always)]
    fn pose_from(
        &self,
        subject: Subject,
        frame: usize,
        sample: impl Fn(&crate::capture::Samples, usize) -> Option<Pose>,
    ) -> Option<Pose> {
        let entity = self.timeline.entity(subject)?;
        if self.is_as_recorded(entity) {
            return Some(entity.drawn.pose(entity.drawn.row_of(frame)?));
        }
        let series = self.series_of(subject)?;
        self.timeline.life(subject)?.frames.contains(&frame).then_some(())?;
        // A series stops some time after the last sample, where the entity then stays.
        let has_stopped = self.timeline.group_of(subject).is_some_and(|group| {
            frame >= group.frames.end && series.frames().end >= group.frames.end
        });
        let frame = if has_stopped { series.frames().last()? } else { frame };
        let row = frame.checked_sub(series.first_frame)?;
        match &series.poses {
            Poses::None | Poses::Recorded(_) => None,
            Poses::Stored(poses) => poses.get(row)?.as_ref().map(Stored::pose),
            Poses::Blends(blends) => {
                let Blend { from, to, fraction } = (*blends.get(row)?)?;
                let samples = Some(&entity.samples)
                    .filter(|samples| samples.has_positions() || samples.has_rotations())?;
                let to = to as usize;
                let to = Received { pose: sample(samples, to)?, teleport: samples.is_teleport(to) };
                let from = sample(samples, from as usize).unwrap_or(to.pose);
                let changes = self.snap_distances.partition_point(|&(since, _)| since <= frame);
                Some(blend(&from, &to, fraction, self.snap_distances[changes.checked_sub(1)?].1))
            }
        }
    }

    /// Takes a series out for a replay to add to, and leaves an empty one until it is put back.
    pub(crate) fn take_series(&mut self, index: usize) -> FrameSeries {
        std::mem::take(Arc::make_mut(&mut self.series[index]))
    }

    pub(crate) fn put_series(&mut self, index: usize, series: FrameSeries) {
        *Arc::make_mut(&mut self.series[index]) = series;
    }

    #[inline]
    pub(crate) fn series_index_of(&self, subject: Subject) -> Option<usize> {
        match (&self.series_index, subject) {
            (FrameSeriesIndex::ByGroup, _) => self.timeline.life(subject)?.group,
            (FrameSeriesIndex::BySubject { entities, .. }, Subject::Entity(index)) => {
                *entities.get(index)?
            }
            (FrameSeriesIndex::BySubject { streams, .. }, Subject::Stream(run)) => {
                *streams.get(run)?
            }
        }
    }

    #[inline]
    pub(crate) fn series_of(&self, subject: Subject) -> Option<&FrameSeries> {
        self.series.get(self.series_index_of(subject)?).map(Arc::as_ref)
    }
}

/// What two ranges share. It may be empty, but never runs backwards.
pub(crate) fn overlap(one: Range<usize>, other: Range<usize>) -> Range<usize> {
    let start = one.start.max(other.start);
    start..one.end.min(other.end).max(start)
}
