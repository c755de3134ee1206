//! Maps the game's space to the screen.

use egui::{Pos2, Rect, Vec2, vec2};
use snapscope_core::{DVec3, tracks::Bounds};

/// A view of everything fills this share of the panel.
const FILL_SHARE: f64 = 0.8;
/// For a capture in which nothing moves.
const FALLBACK_ZOOM: f64 = 40.0;
/// What is further from the middle is drawn here: off any screen, yet exact in `f32`.
pub const MAX_OFFSET: f64 = 1e5;

/// A world is flat if from above it has less than this share of the area that it has from a side.
const FLAT_SHARE: f64 = 0.01;

/// The side from which the world is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plane {
    Top,
    Front,
    Side,
}

impl Plane {
    pub const ALL: [Self; 3] = [Self::Top, Self::Front, Self::Side];

    /// From above, unless that would show a flat world, as of a platform game, on edge.
    pub fn facing(bounds: &Bounds) -> Self {
        let area = |plane: Self| plane.size_of(bounds).iter().product::<f64>();
        let upright = if area(Self::Side) > area(Self::Front) { Self::Side } else { Self::Front };
        if area(Self::Top) < FLAT_SHARE * area(upright) { upright } else { Self::Top }
    }

    /// The width and the height of `bounds` as seen from here, in the game's units.
    fn size_of(self, bounds: &Bounds) -> [f64; 2] {
        self.directions(bounds.up).map(|direction| direction.dot(bounds.max - bounds.min).abs())
    }

    /// The game's directions that point right and up on screen.
    fn directions(self, up: usize) -> [DVec3; 2] {
        let (right, away) = match up {
            0 => (DVec3::Y, DVec3::Z),
            1 => (DVec3::X, DVec3::NEG_Z),
            _ => (DVec3::X, DVec3::Y),
        };
        match self {
            Self::Top => [right, away],
            Self::Front => [right, DVec3::AXES[up]],
            Self::Side => [away, DVec3::AXES[up]],
        }
    }

    /// Its name and axes, such as `top (x, z)`.
    pub fn label(self, up: usize) -> String {
        let [right, upward] =
            self.directions(up).map(|direction| ['x', 'y', 'z'][direction.abs().max_position()]);
        format!("{self:?} ({right}, {upward})").to_lowercase()
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub rect: Rect,
    pub centre: DVec3,
    /// Points on screen for each of the game's units.
    pub zoom: f64,
    /// The game's directions that point right and up on screen.
    pub directions: [DVec3; 2],
}

impl Camera {
    /// A camera that sees all of `bounds`.
    pub fn showing(bounds: &Bounds, plane: Plane, rect: Rect) -> Self {
        let directions = plane.directions(bounds.up);
        let [width, height] = plane.size_of(bounds);
        let fitting = (f64::from(rect.width()) / width).min(f64::from(rect.height()) / height);
        let zoom = if fitting.is_normal() { fitting * FILL_SHARE } else { FALLBACK_ZOOM };
        Self { rect, centre: bounds.min.midpoint(bounds.max), zoom, directions }
    }

    pub fn to_screen(self, pos: DVec3) -> Pos2 {
        let [right, up] = self.directions.map(|direction| {
            let offset = direction.dot(pos - self.centre) * self.zoom;
            if offset.is_nan() { MAX_OFFSET } else { offset.clamp(-MAX_OFFSET, MAX_OFFSET) }
        });
        self.rect.center() + vec2(right as f32, -up as f32)
    }

    /// The move in the game's space that a move on screen stands for.
    pub fn move_in_game(self, by: Vec2) -> DVec3 {
        (self.directions[0] * f64::from(by.x) - self.directions[1] * f64::from(by.y)) / self.zoom
    }
}

#[cfg(test)]
mod tests {
    use snapscope_core::{
        capture::Capture,
        event::{EntityState, Header, Snapshot},
    };

    use super::*;

    #[test]
    fn a_flat_world_is_not_seen_on_edge() {
        let plane_for = |size: [f64; 3]| {
            let snapshot = |step: u32| {
                let ball = EntityState::new("ball").pos(size.map(|side| side * f64::from(step)));
                Snapshot::new(step.into()).entities([ball]).into()
            };
            let capture = Capture::from_events(Header::new().up("y"), (0..10).map(snapshot));
            Plane::facing(&Bounds::of(&capture).unwrap())
        };
        let sizes = [[4.0, 1.0, 0.0], [0.0, 1.0, 4.0], [1.0, 4.0, 1.0], [4.0, 0.0, 0.0]];
        assert_eq!(sizes.map(plane_for), [Plane::Front, Plane::Side, Plane::Top, Plane::Top]);
    }
}
