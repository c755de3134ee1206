//! Finds where an entity rests, as its samples come in. Nobody can see a resting entity's clock, so
//! the measures leave those spans out.

use glam::{DQuat, DVec3};

use crate::event::EntityState;

/// Fewer equal samples than this are more likely a stale state than a stop.
const MIN_STILL_S: f64 = 0.2;
/// A gap of this many usual intervals, while packets flow, means that the sender left the entity out.
const IDLE_INTERVALS: f64 = 3.0;
/// Across an idle gap the entity covers little ground; one that is merely sent seldom covers plenty.
const IDLE_SPEED_SHARE: f64 = 0.35;
const SMOOTHING: f64 = 0.1;

/// A rest between the arrivals of two snapshots, by their indices.
pub(crate) type Rest = (usize, usize);

/// Where a sample stands in the stream.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) snapshot: usize,
    pub(super) sent: f64,
    /// The snapshot is numbered right after the one before it, so nothing was lost between them.
    pub(super) follows_on: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rests {
    ended: Vec<Rest>,
    last: Option<(Place, DVec3, Option<DQuat>)>,
    still_since: Option<Place>,
    usual_interval_s: Option<f64>,
    usual_speed: Option<f64>,
}

impl Rests {
    pub(super) fn observe(&mut self, place: Place, state: &EntityState) {
        let Some((before, old_pos, old_rot)) = self.last else {
            self.last = state.pos.map(|pos| (place, pos, state.rot));
            return;
        };
        let gap_s = place.sent - before.sent;
        if gap_s <= 0.0 {
            return;
        }
        let (pos, rot) = (state.pos.unwrap_or(old_pos), state.rot.or(old_rot));
        self.last = Some((place, pos, rot));
        if pos == old_pos && rot == old_rot {
            self.still_since.get_or_insert(before);
            return;
        }
        if let Some(since) = self.still_since.take()
            && before.sent - since.sent >= MIN_STILL_S
        {
            self.ended.push((since.snapshot, before.snapshot));
        }

        let speed = pos.distance(old_pos) / gap_s;
        let nothing_lost = place.follows_on || place.snapshot > before.snapshot + 2;
        let is_long = self.usual_interval_s.is_some_and(|usual| gap_s > IDLE_INTERVALS * usual);
        let is_slow = self.usual_speed.is_some_and(|usual| speed < IDLE_SPEED_SHARE * usual);
        if nothing_lost && is_long && is_slow {
            self.ended.push((before.snapshot, place.snapshot));
        } else if !state.teleport {
            let smooth =
                |usual: Option<f64>, now| usual.map_or(now, |was| was + SMOOTHING * (now - was));
            self.usual_interval_s = Some(smooth(self.usual_interval_s, gap_s));
            self.usual_speed = Some(smooth(self.usual_speed, speed));
        }
    }

    /// All rests, given the run's newest stamp. One that has not ended lasts to `usize::MAX`.
    pub(crate) fn all(&self, newest_sent: f64) -> impl Iterator<Item = Rest> {
        let open = self.last.and_then(|(last, ..)| {
            let since = self.still_since.unwrap_or(last);
            let silence_s = IDLE_INTERVALS * self.usual_interval_s.unwrap_or(0.0);
            let never_moved = self.usual_speed.is_none() && self.still_since.is_some();
            (never_moved || newest_sent - since.sent > silence_s.max(MIN_STILL_S))
                .then_some((since.snapshot, usize::MAX))
        });
        self.ended.iter().copied().chain(open)
    }
}
