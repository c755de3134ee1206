//! The server's faults.

use fastrand::Rng;
use snapscope_core::DVec3;

use super::Fault;
use crate::demo::{
    arena::{self, FIRST_BOT, Kind, TICK_RATE, Thing},
    between,
    bots::Habits,
    link::Episodes,
    wire::Update,
};

/// Where the second bot sits on the first, when it rides.
pub(super) const SADDLE: DVec3 = DVec3::new(0.0, 1.8, 0.0);
const GRID: f64 = 0.2;

pub(in crate::demo) struct Sending {
    fault: Option<Fault>,
    rng: Rng,
    throttle: Episodes,
    /// As they truly were at the last update.
    before: Vec<Thing>,
    was_stale: bool,
}

impl Sending {
    pub(in crate::demo) fn new(fault: Option<Fault>, rng: Rng) -> Self {
        Self { fault, rng, throttle: Episodes::default(), before: Vec::new(), was_stale: false }
    }

    /// How long the server has been up when the client joins.
    pub(in crate::demo) fn uptime_s(&self) -> f64 {
        if self.fault == Some(Fault::F32Time) { 4.0 * 86_400.0 } else { 100.0 }
    }

    pub(in crate::demo) fn clock_speed(&self) -> f64 {
        if self.fault == Some(Fault::ClockSkew) { 0.997 } else { 1.0 }
    }

    pub(in crate::demo) fn habits(&self) -> Habits {
        match self.fault {
            Some(Fault::IdleGap) => Habits { rest: 0.9, strafe: 0.0, respawn: 0.0 },
            Some(Fault::Teleport) => Habits { respawn: 0.5, ..Habits::USUAL },
            Some(Fault::Overshoot) => Habits { strafe: 0.7, ..Habits::USUAL },
            Some(Fault::Parent | Fault::Camera | Fault::Rotation) => {
                Habits { rest: 0.0, strafe: 0.0, respawn: 0.0 }
            }
            _ => Habits::USUAL,
        }
    }

    pub(in crate::demo) fn ticks_to_next(&mut self) -> f64 {
        if self.fault == Some(Fault::UnevenSend) && self.rng.f64() < 0.15 {
            return self.rng.u8(6..=9).into();
        }
        TICK_RATE / Fault::send_rate(self.fault)
    }

    /// The update as it is sent, if it is.
    pub(in crate::demo) fn spoil(&mut self, mut update: Update) -> Option<Update> {
        let Some(fault) = self.fault else { return Some(update) };
        let before = std::mem::replace(&mut self.before, update.things.clone());
        let things = &mut update.things;
        match fault {
            Fault::StaleState => {
                self.was_stale = !self.was_stale && self.rng.f64() < 0.2;
                if let Some(stale) = before.first().filter(|_| self.was_stale) {
                    things[0].clone_from(stale);
                }
            }
            Fault::WrongStamp => update.stamp += between(&mut self.rng, -0.015, 0.015),
            Fault::IdleGap if update.seq > 0 => things.retain(|thing| {
                // The last stretch of a stop is never sent, nor the first of the next run.
                let is_creeping = thing.body.vel.length() < 2.5;
                Kind::of(thing.id()) != Kind::Bot || !is_creeping
            }),
            Fault::SlowEntity if !update.seq.is_multiple_of(5) => {
                things.retain(|thing| arena::number(thing.id()) != FIRST_BOT);
            }
            Fault::Quantisation => {
                for thing in things.iter_mut().filter(|thing| !thing.is_local) {
                    thing.body.pos = (thing.body.pos / GRID).round() * GRID;
                }
            }
            Fault::DroppedBeforeWire => {
                let now = update.stamp - self.uptime_s();
                let is_throttled =
                    self.throttle.end(now, (24.0, 0.22, 0.0), &mut self.rng).is_some();
                return (!is_throttled).then_some(update);
            }
            Fault::Parent => {
                things[1].body = things[0].body;
                things[1].body.pos += SADDLE;
            }
            _ => {}
        }
        Some(update)
    }
}
