//! The newest stamp of a stream or an entity, and how often stamps come.

use crate::engine::timing::Arrival;

/// Assumed until two snapshots have come.
const FIRST_GAP_S: f64 = 0.05;
/// The usual gap is a mean over this many, none counted as more than `LONGEST_GAPS` of it.
const GAPS_AVERAGED: u32 = 20;
const LONGEST_GAPS: f64 = 2.0;
/// The sender's clock has started again once this many stamps in a row, over this long, are this far
/// in the past. No reordering does that, and waiting for the old stamps would freeze the game.
const RESTART_COUNT: u32 = 10;
const RESTART_AFTER_S: f64 = 1.0;
const RESTART_BEHIND_S: f64 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Packet {
    pub(super) at: f64,
    pub(super) sent: f64,
}

impl Packet {
    /// Includes the offset between the two clocks.
    pub(super) fn transit_s(self) -> f64 {
        self.at - self.sent
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Newer,
    Older,
    Restarted,
}

#[derive(Clone, Debug)]
pub(super) struct Heard {
    pub(super) newest: Option<Packet>,
    pub(super) usual_gap_s: f64,
    pub(super) last_gap_s: f64,
    gaps: u32,
    /// When the present run of far older stamps began, and its length.
    behind: Option<(f64, u32)>,
}

impl Default for Heard {
    fn default() -> Self {
        Self { newest: None, usual_gap_s: FIRST_GAP_S, last_gap_s: 0.0, gaps: 0, behind: None }
    }
}

impl Heard {
    pub(super) fn admit(&mut self, arrival: &Arrival) -> Order {
        let packet = Packet { at: arrival.at, sent: arrival.sent };
        let Some(newest) = self.newest else {
            self.newest = Some(packet);
            return Order::Newer;
        };
        let gap_s = packet.sent - newest.sent;
        if gap_s > 0.0 {
            self.gaps = GAPS_AVERAGED.min(self.gaps + 1);
            let counted_s = gap_s.min(LONGEST_GAPS * self.usual_gap_s);
            self.usual_gap_s += (counted_s - self.usual_gap_s) / f64::from(self.gaps);
            (self.newest, self.last_gap_s, self.behind) = (Some(packet), gap_s, None);
            return Order::Newer;
        }
        if gap_s < -RESTART_BEHIND_S {
            let (since, count) = self.behind.get_or_insert((packet.at, 0));
            *count = count.saturating_add(1);
            if *count >= RESTART_COUNT && packet.at - *since >= RESTART_AFTER_S {
                *self = Self { newest: Some(packet), ..Self::default() };
                return Order::Restarted;
            }
        }
        Order::Older
    }
}
