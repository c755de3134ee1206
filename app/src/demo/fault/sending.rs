//! The server's faults.

use std::collections::BTreeSet;

use fastrand::Rng;
use snapscope_core::DVec3;

use super::Fault;
use crate::demo::{
    arena::{self, FIRST_BOT, GameObject, Kind, TICK_RATE},
    between,
    bots::BotBehaviour,
    network::Episodes,
    wire::StateUpdate,
};

/// Where the second bot sits on the first, when it rides.
pub(super) const SADDLE: DVec3 = DVec3::new(0.0, 1.8, 0.0);
const GRID: f64 = 0.2;
/// Half a bot's running speed.
const IDLE_SPEED: f64 = 2.5;

pub(in crate::demo) struct SendFaults {
    fault: Option<Fault>,
    rng: Rng,
    throttle: Episodes,
    /// As they truly were at the last update.
    before: Vec<GameObject>,
    was_stale: bool,
    idle_bots: BTreeSet<i64>,
}

impl SendFaults {
    pub(in crate::demo) fn new(fault: Option<Fault>, rng: Rng) -> Self {
        Self {
            fault,
            rng,
            throttle: Episodes::default(),
            before: Vec::new(),
            was_stale: false,
            idle_bots: BTreeSet::new(),
        }
    }

    /// How long the server has been up when the client joins.
    pub(in crate::demo) fn uptime_s(&self) -> f64 {
        if self.fault == Some(Fault::F32Time) { 4.0 * 86_400.0 } else { 100.0 }
    }

    pub(in crate::demo) fn clock_speed(&self) -> f64 {
        if self.fault == Some(Fault::ClockSkew) { 0.997 } else { 1.0 }
    }

    pub(in crate::demo) fn behaviour(&self) -> BotBehaviour {
        match self.fault {
            Some(Fault::IdleGap) => BotBehaviour { rest: 0.9, strafe: 0.0, respawn: 0.0 },
            Some(Fault::Teleport) => BotBehaviour { respawn: 0.5, ..BotBehaviour::USUAL },
            Some(Fault::Overshoot) => BotBehaviour { strafe: 0.7, ..BotBehaviour::USUAL },
            Some(Fault::RemoteMisprediction) => {
                BotBehaviour { strafe: 0.7, rest: 0.1, respawn: 0.0 }
            }
            Some(Fault::Parent | Fault::Camera | Fault::Rotation) => {
                BotBehaviour { rest: 0.0, strafe: 0.0, respawn: 0.0 }
            }
            _ => BotBehaviour::USUAL,
        }
    }

    pub(in crate::demo) fn ticks_to_next(&mut self) -> f64 {
        match self.fault {
            Some(Fault::ServerStall) if self.rng.f64() < 0.02 => self.rng.u8(14..=25).into(),
            Some(Fault::UnevenSend) => self.rng.u8(2..=7).into(),
            _ => TICK_RATE / Fault::send_rate(self.fault),
        }
    }

    /// Whether the server stands still for the `ticks` to its next update, and then catches up.
    pub(in crate::demo) fn stalls_for(&self, ticks: f64) -> bool {
        self.fault == Some(Fault::ServerStall) && ticks > TICK_RATE / Fault::send_rate(self.fault)
    }

    /// The update as it is sent, if it is.
    pub(in crate::demo) fn apply(&mut self, mut update: StateUpdate) -> Option<StateUpdate> {
        let Some(fault) = self.fault else { return Some(update) };
        let before = std::mem::replace(&mut self.before, update.objects.clone());
        let objects = &mut update.objects;
        match fault {
            Fault::StaleState => {
                self.was_stale = !self.was_stale && self.rng.f64() < 0.2;
                if self.was_stale
                    && let Some(stale) = before.first()
                {
                    objects[0].clone_from(stale);
                }
            }
            Fault::WrongStamp => update.stamp += between(&mut self.rng, -0.015, 0.015),
            Fault::IdleGap if update.seq > 0 => objects.retain(|object| {
                // The last stretch of a stop is never sent, nor the first of the next run.
                let id = arena::number(object.id());
                if object.body.vel.length() >= IDLE_SPEED {
                    self.idle_bots.remove(&id);
                } else if Kind::of(object.id()) == Kind::Bot && object.state.wish == DVec3::ZERO {
                    self.idle_bots.insert(id);
                }
                !self.idle_bots.contains(&id)
            }),
            Fault::SlowEntity if !update.seq.is_multiple_of(5) => {
                objects.retain(|object| arena::number(object.id()) != FIRST_BOT);
            }
            Fault::Quantisation => {
                for object in objects.iter_mut().filter(|object| !object.is_local) {
                    object.body.pos = (object.body.pos / GRID).round() * GRID;
                }
            }
            Fault::DroppedBeforeWire => {
                let now = update.stamp - self.uptime_s();
                let is_throttled =
                    self.throttle.end(now, (24.0, 0.22, 0.0), &mut self.rng).is_some();
                return (!is_throttled).then_some(update);
            }
            Fault::Parent => {
                objects[1].body = objects[0].body;
                objects[1].body.pos += SADDLE;
            }
            _ => {}
        }
        Some(update)
    }
}
