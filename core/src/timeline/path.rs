use std::{cell::Cell, ops::Range};

use glam::DVec3;

use crate::capture::Samples;

/// A sample's place on the path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub(super) sent: f64,
    pub(super) row: usize,
}

/// Where an entity truly went: straight lines through every sample that ever arrived, however late,
/// in order of stamp. Its knots are those samples.
///
#[doc = include_str!("../example.md")]
/// let path = timeline.path(Subject::Entity(0)).unwrap();
/// assert!((path.at(5.0).unwrap().x - 5.0).abs() < 1e-9);
/// ```
#[derive(Clone, Debug)]
pub struct Path<'a> {
    samples: &'a Samples,
    knots: &'a [Knot],
    /// Most look-ups are near the one before.
    hint: Cell<usize>,
}

impl<'a> Path<'a> {
    pub(super) fn new(samples: &'a Samples, knots: &'a [Knot]) -> Self {
        Self { samples, knots, hint: Cell::new(0) }
    }

    /// How many knots it has.
    pub fn knot_count(&self) -> usize {
        self.knots.len()
    }

    /// A knot's stamp.
    #[inline]
    pub fn sent(&self, knot: usize) -> f64 {
        self.knots[knot].sent
    }

    /// A knot's row among the entity's [`Samples`].
    #[inline]
    pub fn row(&self, knot: usize) -> usize {
        self.knots[knot].row
    }

    /// A knot's position, unless none had been sent by then.
    #[inline]
    pub fn pos(&self, knot: usize) -> Option<DVec3> {
        self.samples.pos(self.row(knot))
    }

    /// Whether the entity jumped to a knot, by the game's own word.
    #[inline]
    pub fn is_teleport(&self, knot: usize) -> bool {
        self.samples.is_teleport(self.row(knot))
    }

    /// How many knots are stamped `sent` or earlier.
    #[inline]
    pub(crate) fn count_up_to(&self, sent: f64) -> usize {
        let fits = |&count: &usize| {
            self.knots.get(count.wrapping_sub(1)).is_some_and(|before| before.sent <= sent)
                && self.knots.get(count).is_none_or(|after| after.sent > sent)
        };
        let hint = self.hint.get();
        let near = [hint, hint + 1, hint.wrapping_sub(1)].into_iter().find(fits);
        self.hint.set(near.unwrap_or_else(|| self.knots.partition_point(|knot| knot.sent <= sent)));
        self.hint.get()
    }

    /// The knots stamped after the start of `sents`, up to its end.
    pub fn knots_in(&self, sents: Range<f64>) -> Range<usize> {
        let start = self.count_up_to(sents.start);
        start..self.count_up_to(sents.end).max(start)
    }

    /// The position at a moment on the sender's clock. Outside the knots it is that of the nearest.
    #[inline]
    pub fn at(&self, sent: f64) -> Option<DVec3> {
        let to = self.count_up_to(sent);
        if to == 0 || to == self.knots.len() || self.is_teleport(to) {
            return self.pos(to.saturating_sub(1));
        }
        let fraction = (sent - self.sent(to - 1)) / (self.sent(to) - self.sent(to - 1));
        Some(self.pos(to - 1)?.lerp(self.pos(to)?, fraction))
    }
}
