//! A setting as a number from 0 to 1, which is all that a search needs to know of it.

use crate::{
    engine::{Kind, Role, SettingSpec},
    event::Value,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Dial(pub(super) &'static SettingSpec);

impl Dial {
    pub(super) fn is_main(self) -> bool {
        self.0.role == Role::Main
    }

    /// How far it turns. The main one goes to 16 times its slider's range, which a bad link may need.
    pub(super) fn reach(self) -> f64 {
        if self.is_main() { 4.0 } else { 1.0 }
    }

    /// The value at a position, with no more digits than a person would type. The main dial is finer
    /// at its low end, where stutter changes quickly.
    pub(super) fn value(self, position: f64) -> Value {
        let SettingSpec { range, limits, kind, .. } = self.0;
        let position = position.clamp(0.0, self.reach());
        let share = if self.is_main() { position * position } else { position };
        let span = range.end() - range.start();
        let number = range.start() + share * span;
        let number = match kind {
            Kind::Flag => return (share >= 0.5).into(),
            Kind::Integer => number.round(),
            Kind::Number => {
                let digits = 3.0 - number.abs().max(span / 100.0).log10().ceil().min(3.0);
                let scale = 10_f64.powi(digits as i32);
                (number * scale).round() / scale
            }
        };
        // Adding zero turns -0 into 0.
        (number.clamp(*limits.start(), *limits.end()) + 0.0).into()
    }

    pub(super) fn position(self, value: &Value) -> f64 {
        let range = &self.0.range;
        let number = value.as_number().or(value.as_flag().map(f64::from)).unwrap_or(0.0);
        let share = ((number - range.start()) / (range.end() - range.start())).max(0.0);
        if self.is_main() { share.sqrt() } else { share }
    }
}
