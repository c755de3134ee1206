//! A setting as a position along an axis, which is all that a search needs to know of it.

use crate::{
    engine::{Kind, Role, SettingSpec},
    event::Value,
};

/// The end of the main axis. That is 16 times its slider's range, which a bad link may need.
const MAIN_AXIS_END: f64 = 4.0;
/// Values are rounded to this many significant digits, which is as many as a person would type.
const DIGITS: f64 = 3.0;
/// Values near zero get no more decimals than one that is the slider's range divided by this.
const RANGE_PER_LEAST_VALUE: f64 = 100.0;

/// Positions from 0 to 1 span the setting's slider. The main setting grows with the square of its
/// position, so that steps are finer at the low end, where stutter changes quickly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchAxis {
    pub(super) spec: &'static SettingSpec,
}

impl SearchAxis {
    pub(crate) fn new(spec: &'static SettingSpec) -> Self {
        Self { spec }
    }

    pub(super) fn is_main(self) -> bool {
        self.spec.role == Role::Main
    }

    /// The greatest position.
    pub(super) fn end(self) -> f64 {
        if self.is_main() { MAIN_AXIS_END } else { 1.0 }
    }

    /// The value at a position, rounded.
    pub(crate) fn value(self, position: f64) -> Value {
        let SettingSpec { range, limits, kind, .. } = self.spec;
        let position = position.clamp(0.0, self.end());
        let share = if self.is_main() { position * position } else { position };
        let span = range.end() - range.start();
        let number = range.start() + share * span;
        let number = match kind {
            Kind::Flag => return (share >= 0.5).into(),
            Kind::Text => return Value::Unset,
            Kind::Integer => number.round(),
            Kind::Number => {
                let size = number.abs().max(span / RANGE_PER_LEAST_VALUE);
                let decimals = DIGITS - size.log10().ceil().min(DIGITS);
                let scale = 10_f64.powi(decimals as i32);
                (number * scale).round() / scale
            }
        };
        // Adding zero turns -0 into 0.
        (number.clamp(*limits.start(), *limits.end()) + 0.0).into()
    }

    pub(super) fn position(self, value: &Value) -> f64 {
        let range = &self.spec.range;
        let number = value.as_number().or(value.as_flag().map(f64::from)).unwrap_or(0.0);
        let share = ((number - range.start()) / (range.end() - range.start())).max(0.0);
        if self.is_main() { share.sqrt() } else { share }
    }
}
