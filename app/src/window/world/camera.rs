//! Maps the game's space to the screen.

use egui::{Pos2, Rect, Vec2, vec2};
use snapscope_core::{DVec3, tracks::Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plane {
    Top,
    Front,
    Side,
}

impl Plane {
    pub const ALL: [Self; 3] = [Self::Top, Self::Front, Self::Side];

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
            self.directions(up).map(|it| ['x', 'y', 'z'][it.abs().max_position()]);
        format!("{self:?} ({right}, {upward})").to_lowercase()
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    pub rect: Rect,
    pub centre: DVec3,
    /// Points on screen for each of the game's units.
    pub zoom: f64,
    pub directions: [DVec3; 2],
}

impl Camera {
    /// A camera that sees the whole stage.
    pub fn over(stage: &Stage, plane: Plane, rect: Rect) -> Self {
        let directions = plane.directions(stage.up);
        let [width, height] = directions.map(|it| it.dot(stage.max - stage.min).abs());
        let zoom = (f64::from(rect.width()) / width).min(f64::from(rect.height()) / height) * 0.8;
        let zoom = if zoom.is_normal() { zoom } else { 40.0 };
        Self { rect, centre: stage.min.midpoint(stage.max), zoom, directions }
    }

    pub fn screen(&self, pos: DVec3) -> Pos2 {
        // Far enough off screen, and near enough for single precision.
        let [right, up] = self
            .directions
            .map(|it| (it.dot(pos - self.centre) * self.zoom).clamp(-1e5, 1e5) as f32)
            .map(|it| if it.is_nan() { 1e5 } else { it });
        self.rect.center() + vec2(right, -up)
    }

    /// The move in the game's space that a move on screen stands for.
    pub fn shift(&self, by: Vec2) -> DVec3 {
        (self.directions[0] * f64::from(by.x) - self.directions[1] * f64::from(by.y)) / self.zoom
    }
}
