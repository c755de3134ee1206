//! Finds where an entity is sent again and again without having moved, as its samples come in.

use std::ops::Range;

use glam::{DQuat, DVec3};

use crate::event::EntityState;

/// Equal samples for less time than this are more likely a stale state than a stop.
pub(crate) const LEAST_REST_S: f64 = 0.2;

/// Where a sample stands in the stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) snapshot: usize,
    pub(crate) sent: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StillSpans {
    /// Each from the snapshot that brought the first of the equal samples to that of the last.
    pub(crate) ended: Vec<Range<usize>>,
    pub(crate) has_moved: bool,
    last: Option<(Place, DVec3, Option<DQuat>)>,
    still_since: Option<Place>,
}

impl StillSpans {
    pub(super) fn observe(&mut self, place: Place, state: &EntityState) {
        let Some((before, old_pos, old_rot)) = self.last else {
            self.last = state.pos.map(|pos| (place, pos, state.rot));
            return;
        };
        if place.sent <= before.sent {
            return;
        }
        let pos = state.pos.unwrap_or(old_pos);
        let rot = state.rot.or(old_rot);
        self.last = Some((place, pos, rot));
        if pos == old_pos && rot == old_rot {
            self.still_since.get_or_insert(before);
            return;
        }
        self.has_moved = true;
        if let Some(since) = self.still_since.take()
            && before.sent - since.sent >= LEAST_REST_S
        {
            self.ended.push(since.snapshot..before.snapshot);
        }
    }

    /// The newest sample that differs from the one before it, or else the first.
    pub(crate) fn last_change(&self) -> Option<Place> {
        self.still_since.or(self.last.map(|(place, ..)| place))
    }
}
