use glam::{DQuat, DVec3};

use crate::pose::rotation_of;

/// The part of an object's state that is bent, not replaced, when a prediction was wrong.
///
/// ```
/// let mut body = snapscope_core::predict::Body::at([0.0, 0.0, 0.0]).vel([2.0, 0.0, 0.0]);
/// body.coast(0.5);
/// assert_eq!(body.pos.x, 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Position.
    pub pos: DVec3,
    /// Velocity, in units a second.
    pub vel: DVec3,
    /// Heading in degrees, for a game that turns about one axis.
    pub angle_deg: f64,
    /// Rotation, for a game that turns about all three.
    pub rot: DQuat,
    /// Angular velocity: the axis, times radians a second. It takes the server's value at once.
    pub spin: DVec3,
}

impl Body {
    /// A body at rest.
    pub fn at(pos: impl Into<DVec3>) -> Self {
        Self { pos: pos.into(), ..Self::default() }
    }

    /// Sets [`vel`](field@Self::vel).
    #[must_use]
    pub fn vel(self, vel: impl Into<DVec3>) -> Self {
        Self { vel: vel.into(), ..self }
    }

    /// Moves and turns it for `dt_s` seconds, with no force on it.
    #[inline]
    pub fn coast(&mut self, dt_s: f64) {
        self.pos += self.vel * dt_s;
        self.turn(self.spin * dt_s);
    }

    #[inline]
    pub(super) fn turn(&mut self, scaled_axis: DVec3) {
        if scaled_axis != DVec3::ZERO {
            self.rot = (rotation_of(scaled_axis) * self.rot).normalize();
        }
    }

    pub(super) fn blend(&self, to: &Self, fraction: f64) -> Self {
        Self {
            pos: self.pos.lerp(to.pos, fraction),
            angle_deg: self.angle_deg + turn_deg(self.angle_deg, to.angle_deg) * fraction,
            rot: self.rot.slerp(to.rot, fraction),
            ..*to
        }
    }
}

/// The short way round, for angles that are within one turn of each other.
pub(super) fn turn_deg(from: f64, to: f64) -> f64 {
    match to - from {
        turn if turn < -180.0 => turn + 360.0,
        turn if turn > 180.0 => turn - 360.0,
        turn => turn,
    }
}
