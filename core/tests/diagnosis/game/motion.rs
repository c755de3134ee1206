//! How entities truly move, in metres with y up.

use std::f64::consts::TAU;

use snapscope_core::{DQuat, DVec3};

use super::{Dice, Spell, spell_at};

#[derive(Clone, Debug)]
pub enum Shape {
    Still,
    Line,
    Circle,
    Eight,
    Wander,
    /// Side to side, smoothly, this many times a second.
    Strafe(f64),
    /// Side to side with instant turns, this many seconds a leg.
    Zigzag(f64),
    Bounce,
    /// Goes round for the first time, then rests for the second.
    StopGo(f64, f64),
}

#[derive(Clone, Debug)]
pub struct Motion {
    pub shape: Shape,
    pub speed: f64,
    pub phase_s: f64,
    /// Radians a second.
    pub spin: f64,
    /// When it leaps 50 m.
    pub teleports: Vec<f64>,
    /// The index of the entity that it rides on.
    pub rides: Option<usize>,
    /// In these it is neither sent nor drawn.
    pub out_of_view: Vec<Spell>,
    /// A shot exists only for this spell, and is drawn from its trajectory.
    pub flight: Option<Spell>,
}

impl Motion {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            speed: 5.0,
            phase_s: 0.0,
            spin: 1.0,
            teleports: Vec::new(),
            rides: None,
            out_of_view: Vec::new(),
            flight: None,
        }
    }

    /// One that never stops.
    pub fn random(dice: &mut Dice) -> Self {
        let sideways = [Shape::Strafe(dice.within(0.3..0.7)), Shape::Zigzag(dice.within(0.7..2.0))];
        let sideways = dice.pick(&sideways);
        let shapes = [Shape::Circle, Shape::Eight, Shape::Wander, Shape::Bounce, sideways];
        Self::of(dice.pick(&shapes), dice)
    }

    pub fn of(shape: Shape, dice: &mut Dice) -> Self {
        Self {
            speed: dice.within(2.0..15.0),
            phase_s: dice.within(0.0..20.0),
            spin: dice.pick(&[-1.0, 1.0]) * dice.within(0.8..3.0),
            ..Self::new(shape)
        }
    }

    pub fn is_in_view(&self, time_s: f64) -> bool {
        let exists = self.flight.is_none_or(|flight| spell_at(&[flight], time_s).is_some());
        exists && spell_at(&self.out_of_view, time_s).is_none()
    }

    pub fn leaps_by(&self, time_s: f64) -> usize {
        self.teleports.iter().filter(|&&at| at <= time_s).count()
    }

    pub fn pos(&self, time_s: f64) -> DVec3 {
        let t = time_s + self.phase_s;
        let round = |t: f64| DVec3::new((0.8 * t).cos(), 0.0, (0.8 * t).sin()) / 0.8;
        let at_unit_speed = match &self.shape {
            Shape::Still => DVec3::ONE,
            Shape::Line => DVec3::X * t,
            Shape::Circle => round(t),
            Shape::Eight => DVec3::new(2.0 * (0.5 * t).sin(), 0.0, 0.7 * t.sin()),
            Shape::Wander => {
                round(t) + round(-0.37 * t) * 1.3 + DVec3::new(0.1, 0.08, 0.0) * (2.3 * t).sin()
            }
            Shape::Strafe(hz) => DVec3::X * (TAU * hz * t).sin() / (TAU * hz),
            Shape::Zigzag(leg_s) => DVec3::Z * (t.rem_euclid(2.0 * leg_s) - leg_s).abs(),
            Shape::Bounce => {
                let flight = t.rem_euclid(1.3);
                round(0.5 * t) * 1.6 + DVec3::Y * flight * (1.3 - flight)
            }
            Shape::StopGo(go_s, rest_s) => {
                let cycle_s = go_s + rest_s;
                round((t / cycle_s).floor() * go_s + t.rem_euclid(cycle_s).min(*go_s))
            }
        };
        at_unit_speed * self.speed + DVec3::new(40.0, 0.0, 30.0) * self.leaps_by(time_s) as f64
    }

    pub fn yaw(&self, time_s: f64) -> f64 {
        (self.spin * (time_s + self.phase_s)).rem_euclid(TAU)
    }
}

pub fn facing(yaw: f64) -> DQuat {
    DQuat::from_xyzw(0.0, (0.5 * yaw).sin(), 0.0, (0.5 * yaw).cos())
}
