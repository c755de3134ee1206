//! Dead reckoning, which stands in for the game's code: a capture holds no step function.

use glam::DVec3;

use super::pose_engine::Received;
use crate::{Pose, pose::turn_between, predict::Body};

/// An entity that is left out for this many of its usual intervals has stopped.
const IDLE_INTERVALS: f64 = 3.0;
/// The interval that is assumed until one has been measured.
const FIRST_INTERVAL_S: f64 = 0.1;
/// The share of the usual interval that each new gap replaces, so that it settles in a few samples.
const INTERVAL_SMOOTHING: f64 = 0.25;

/// An entity's newest sample, and the velocity that was sent or that its last two imply.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeadReckoning {
    pub(super) newest: Pose,
    pub(super) teleports: u32,
    sent: f64,
    /// The stamp of its last teleport.
    teleport_sent: f64,
    /// The usual time between its samples.
    interval_s: f64,
    estimated_vel: DVec3,
    estimated_spin: DVec3,
}

impl DeadReckoning {
    pub(super) fn new(sent: f64, pose: Pose) -> Self {
        Self {
            newest: pose,
            teleports: 0,
            sent,
            teleport_sent: f64::NEG_INFINITY,
            interval_s: FIRST_INTERVAL_S,
            estimated_vel: DVec3::ZERO,
            estimated_spin: DVec3::ZERO,
        }
    }

    pub(super) fn observe(&mut self, sent: f64, Received { pose, teleport }: Received) {
        let gap_s = sent - self.sent;
        if gap_s < 0.0 {
            return;
        }
        let vel = (pose.pos - self.newest.pos) / gap_s;
        let spin = turn_between(self.newest.rot, pose.rot) / gap_s;
        if teleport && gap_s > 0.0 {
            self.teleports = self.teleports.wrapping_add(1);
            self.teleport_sent = sent;
            self.estimated_vel = DVec3::ZERO;
            self.estimated_spin = DVec3::ZERO;
        } else if (vel + spin).is_finite() {
            self.estimated_vel = vel;
            self.estimated_spin = spin;
            let usual_s = gap_s.min(IDLE_INTERVALS * self.interval_s);
            self.interval_s += INTERVAL_SMOOTHING * (usual_s - self.interval_s);
        }
        self.sent = sent;
        self.newest = pose;
    }

    /// The body at `time` according to one sample, unless the entity has teleported since.
    pub(super) fn project(&self, sent: f64, pose: &Pose, time: f64) -> Option<Body> {
        let mut body = Body {
            vel: pose.vel.unwrap_or(self.estimated_vel),
            spin: pose.spin.unwrap_or(self.estimated_spin),
            ..at_rest(pose)
        };
        body.coast(time - sent);
        (sent >= self.teleport_sent).then_some(body)
    }

    /// The body at `time` of an entity that a snapshot left out.
    pub(super) fn guess(&self, time: f64, extrapolates: bool) -> Body {
        let is_moving = extrapolates && time - self.sent < IDLE_INTERVALS * self.interval_s;
        if is_moving && let Some(body) = self.project(self.sent, &self.newest, time) {
            return body;
        }
        at_rest(&self.newest)
    }
}

fn at_rest(pose: &Pose) -> Body {
    Body { rot: pose.rot, ..Body::at(pose.pos) }
}
