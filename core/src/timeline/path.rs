use std::{cell::Cell, ops::Range};

use glam::DVec3;

use crate::capture::Samples;

/// A sample's place on the path.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathSample {
    pub(super) sent: f64,
    pub(super) row: usize,
}

/// Where an entity truly went: straight lines through every sample that ever arrived, however late,
/// in order of stamp. Its methods number those samples in that order, from 0.
///
#[doc = include_str!("../example.md")]
/// let path = timeline.path(Subject::Entity(0)).unwrap();
/// assert!((path.at(5.0).unwrap().x - 5.0).abs() < 1e-9);
/// ```
#[derive(Clone, Debug)]
pub struct Path<'a> {
    samples: &'a Samples,
    by_stamp: &'a [PathSample],
    /// Most look-ups are near the one before.
    hint: Cell<usize>,
}

impl<'a> Path<'a> {
    pub(super) fn new(samples: &'a Samples, by_stamp: &'a [PathSample]) -> Self {
        Self { samples, by_stamp, hint: Cell::new(0) }
    }

    /// How many samples it has.
    pub fn sample_count(&self) -> usize {
        self.by_stamp.len()
    }

    /// The earlier name of [`sample_count`](Self::sample_count).
    #[doc(hidden)]
    pub fn knot_count(&self) -> usize {
        self.sample_count()
    }

    /// A sample's stamp.
    #[inline]
    pub fn sent(&self, sample: usize) -> f64 {
        self.by_stamp[sample].sent
    }

    /// A sample's row among the entity's [`Samples`].
    #[inline]
    pub fn row(&self, sample: usize) -> usize {
        self.by_stamp[sample].row
    }

    /// A sample's position, unless none had been sent by then.
    #[inline]
    pub fn pos(&self, sample: usize) -> Option<DVec3> {
        self.samples.pos(self.row(sample))
    }

    /// Whether the entity jumped to a sample, by the game's own word.
    #[inline]
    pub fn is_teleport(&self, sample: usize) -> bool {
        self.samples.is_teleport(self.row(sample))
    }

    /// How many samples are stamped `sent` or earlier.
    #[inline]
    pub(crate) fn count_up_to(&self, sent: f64) -> usize {
        let fits = |&count: &usize| {
            self.by_stamp.get(count.wrapping_sub(1)).is_some_and(|before| before.sent <= sent)
                && self.by_stamp.get(count).is_none_or(|after| after.sent > sent)
        };
        let hint = self.hint.get();
        let near = [hint, hint + 1, hint.wrapping_sub(1)].into_iter().find(fits);
        self.hint.set(
            near.unwrap_or_else(|| self.by_stamp.partition_point(|sample| sample.sent <= sent)),
        );
        self.hint.get()
    }

    /// The samples stamped after the start of `sents`, up to its end.
    pub fn samples_in(&self, sents: Range<f64>) -> Range<usize> {
        let start = self.count_up_to(sents.start);
        start..self.count_up_to(sents.end).max(start)
    }

    /// The earlier name of [`samples_in`](Self::samples_in).
    #[doc(hidden)]
    pub fn knots_in(&self, sents: Range<f64>) -> Range<usize> {
        self.samples_in(sents)
    }

    /// The position at a moment on the sender's clock. Outside the samples it is that of the nearest.
    #[inline]
    pub fn at(&self, sent: f64) -> Option<DVec3> {
        let to = self.count_up_to(sent);
        if to == 0 || to == self.by_stamp.len() || self.is_teleport(to) {
            return self.pos(to.saturating_sub(1));
        }
        let fraction = (sent - self.sent(to - 1)) / (self.sent(to) - self.sent(to - 1));
        Some(self.pos(to - 1)?.lerp(self.pos(to)?, fraction))
    }
}
