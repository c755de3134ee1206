//! The newest stamp of a stream or an entity, and how often stamps come.

use crate::engine::timing::Arrival;

/// The gap between stamps that is assumed until two snapshots have come.
const FIRST_GAP_S: f64 = 0.05;
/// The usual gap is a mean over about this many.
const GAPS_AVERAGED: u32 = 20;
/// No gap counts for more than this many usual ones, so that an outage barely moves the mean.
const LONGEST_GAPS: f64 = 2.0;
/// The sender's clock has restarted once `RESTART_COUNT` stamps in a row, spread over
/// `RESTART_AFTER_S`, are all `RESTART_BEHIND_S` older than the newest. No reordering does that, and
/// waiting for the stamps to catch up would freeze the game.
const RESTART_COUNT: u32 = 10;
const RESTART_AFTER_S: f64 = 1.0;
const RESTART_BEHIND_S: f64 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PacketTimes {
    pub(super) at: f64,
    pub(super) sent: f64,
}

impl PacketTimes {
    /// Includes the offset between the two clocks.
    pub(super) fn transit_s(self) -> f64 {
        self.at - self.sent
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StampOrder {
    Newer,
    Older,
    Restarted,
}

#[derive(Clone, Debug)]
pub(super) struct Arrivals {
    pub(super) newest: Option<PacketTimes>,
    pub(super) usual_gap_s: f64,
    pub(super) last_gap_s: f64,
    gap_count: u32,
    /// While stamps keep coming far behind the newest: when the first of them arrived, and how many
    /// there have been.
    far_behind: Option<(f64, u32)>,
}

impl Default for Arrivals {
    fn default() -> Self {
        Self {
            newest: None,
            usual_gap_s: FIRST_GAP_S,
            last_gap_s: 0.0,
            gap_count: 0,
            far_behind: None,
        }
    }
}

impl Arrivals {
    /// Notes an arrival, and says how its stamp compares with the newest before it.
    pub(super) fn admit(&mut self, arrival: &Arrival) -> StampOrder {
        let packet = PacketTimes { at: arrival.at, sent: arrival.sent };
        let Some(newest) = self.newest else {
            self.newest = Some(packet);
            return StampOrder::Newer;
        };
        let gap_s = packet.sent - newest.sent;
        if gap_s > 0.0 {
            self.gap_count = GAPS_AVERAGED.min(self.gap_count + 1);
            let counted_s = gap_s.min(LONGEST_GAPS * self.usual_gap_s);
            self.usual_gap_s += (counted_s - self.usual_gap_s) / f64::from(self.gap_count);
            self.newest = Some(packet);
            self.last_gap_s = gap_s;
            self.far_behind = None;
            return StampOrder::Newer;
        }
        if gap_s < -RESTART_BEHIND_S {
            let (since, count) = self.far_behind.get_or_insert((packet.at, 0));
            *count = count.saturating_add(1);
            if *count >= RESTART_COUNT && packet.at - *since >= RESTART_AFTER_S {
                *self = Self { newest: Some(packet), ..Self::default() };
                return StampOrder::Restarted;
            }
        }
        StampOrder::Older
    }
}
