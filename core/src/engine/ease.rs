//! Hides the jump between an interpolated pose and a predicted one, as Unity's Netcode for
//! Entities does.

use glam::{DQuat, DVec3};

use crate::{Pose, pose::turn_between};

/// An offset that is measured once, at the jump, and then shrinks evenly. It is not a cross-fade
/// of two paths.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ease {
    jump: DVec3,
    turn: DVec3,
    /// From 1 down to 0.
    share_left: f64,
}

impl Ease {
    pub(super) fn between(from: &Pose, to: &Pose) -> Self {
        Self { jump: to.pos - from.pos, turn: turn_between(to.rot, from.rot), share_left: 1.0 }
    }

    pub(super) fn advance(&mut self, dt: f64, duration_s: f64) {
        self.share_left =
            if duration_s > 0.0 { (self.share_left - dt / duration_s).max(0.0) } else { 0.0 };
    }

    pub(super) fn is_over(&self) -> bool {
        self.share_left == 0.0
    }

    /// How far the drawn position is short of the true one.
    pub(super) fn remaining(&self) -> DVec3 {
        self.jump * self.share_left
    }

    pub(super) fn apply(&self, pose: Pose) -> Pose {
        if self.is_over() {
            return pose;
        }
        let rot = DQuat::from_scaled_axis(self.turn * self.share_left) * pose.rot;
        Pose { pos: pose.pos - self.remaining(), rot, ..pose }
    }
}
