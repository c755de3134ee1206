//! How an engine describes a setting. Sliders, `--set`, the tuner and the docs all follow from it.

use std::ops::RangeInclusive;

use super::Settings;
use crate::event::Value;

/// Describes one setting of an engine.
///
/// ```
/// use snapscope_core::engine::{Engine, Role, Unit};
/// let delay = Engine::named("fixed").unwrap().setting("delay").unwrap();
/// assert_eq!((delay.unit, delay.role), (Unit::Seconds, Role::Main));
/// ```
#[derive(Debug)]
pub struct SettingSpec {
    /// Its key in commands and captures.
    pub key: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Its name in the real engine.
    pub native_name: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// Its type.
    pub kind: Kind,
    /// The unit of its number.
    pub unit: Unit,
    /// How a tuner treats it.
    pub role: Role,
    /// The numbers worth trying, which a slider spans.
    pub range: RangeInclusive<f64>,
    /// The numbers allowed.
    pub limits: RangeInclusive<f64>,
    default: DefaultValue,
    /// Whether the game that some settings describe has this one to tune.
    is_tuned: fn(&Settings) -> bool,
}

impl PartialEq for SettingSpec {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The type of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// On or off.
    Flag,
    /// Text.
    Text,
}

/// How a tuner treats a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The one that trades delay against stutter.
    Main,
    /// One that shapes the timing.
    Timing,
    /// A fact about the game, or one that leaves the timing alone. A tuner does not touch it.
    Fixed,
}

/// The unit of a setting's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A plain number.
    None,
    /// Seconds.
    Seconds,
    /// Milliseconds.
    Millis,
    /// Times a second.
    Hertz,
    /// A gain: so much a second for each unit of error.
    PerSecond,
    /// A share, where 1 is all.
    Share,
    /// Send intervals.
    Intervals,
    /// Snapshots.
    Snapshots,
    /// Simulation steps.
    Steps,
    /// The game's units of position.
    Distance,
    /// Times a minute.
    PerMinute,
    /// Parts per million.
    Ppm,
}

impl Unit {
    /// What follows the number as it is stored.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::None | Self::Share => "",
            Self::Seconds => "s",
            Self::Millis => "ms",
            Self::Hertz => "Hz",
            Self::PerSecond => "/s",
            Self::Intervals => "intervals",
            Self::Snapshots => "snapshots",
            Self::Steps => "steps",
            Self::Distance => "units",
            Self::PerMinute => "/min",
            Self::Ppm => "ppm",
        }
    }
}

#[derive(Debug)]
enum DefaultValue {
    Number(f64),
    Flag(bool),
    #[cfg(feature = "analysis")]
    Text(&'static str),
    Unset,
    /// A number that follows from other settings, or from the game's rates.
    Derived(fn(&Settings) -> f64),
    /// A flag that follows from other settings.
    OnWhen(fn(&Settings) -> bool),
}

/// More than any setting needs, and small enough that products of settings stay finite.
const NO_LIMIT: f64 = 1e12;

impl SettingSpec {
    pub(crate) const fn number(
        key: &'static str,
        default: f64,
        range: RangeInclusive<f64>,
        unit: Unit,
    ) -> Self {
        Self {
            key,
            label: key,
            native_name: key,
            help: "",
            kind: Kind::Number,
            unit,
            role: Role::Timing,
            limits: if *range.start() < 0.0 { -NO_LIMIT } else { 0.0 }..=NO_LIMIT,
            range,
            default: DefaultValue::Number(default),
            is_tuned: |_| true,
        }
    }

    pub(crate) const fn integer(
        key: &'static str,
        default: f64,
        range: RangeInclusive<f64>,
        unit: Unit,
    ) -> Self {
        Self { kind: Kind::Integer, ..Self::number(key, default, range, unit) }
    }

    pub(crate) const fn flag(key: &'static str, default: bool) -> Self {
        Self {
            kind: Kind::Flag,
            default: DefaultValue::Flag(default),
            ..Self::number(key, 0.0, 0.0..=1.0, Unit::None)
        }
    }

    pub(super) const fn text(key: &'static str) -> Self {
        Self { kind: Kind::Text, default: DefaultValue::Unset, ..Self::flag(key, false) }
    }

    #[cfg(feature = "analysis")]
    pub(super) const fn text_or(key: &'static str, default: &'static str) -> Self {
        Self { default: DefaultValue::Text(default), ..Self::text(key) }
    }

    /// A rate of the game's, which defaults to the capture's.
    pub(super) const fn rate(key: &'static str, default: fn(&Settings) -> f64) -> Self {
        Self::number(key, 0.0, 1.0..=128.0, Unit::Hertz)
            .limits(1e-3..=1e5)
            .role(Role::Fixed)
            .derived(default)
    }

    pub(crate) const fn described(
        self,
        label: &'static str,
        native_name: &'static str,
        help: &'static str,
    ) -> Self {
        Self { label, native_name, help, ..self }
    }

    pub(crate) const fn limits(self, limits: RangeInclusive<f64>) -> Self {
        Self { limits, ..self }
    }

    pub(super) const fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(super) const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) const fn derived(self, default: fn(&Settings) -> f64) -> Self {
        Self { default: DefaultValue::Derived(default), ..self }
    }

    pub(super) const fn on_when(self, default: fn(&Settings) -> bool) -> Self {
        Self { default: DefaultValue::OnWhen(default), ..self }
    }

    pub(super) const fn tuned_when(self, is_tuned: fn(&Settings) -> bool) -> Self {
        Self { is_tuned, ..self }
    }

    /// Whether a tuner that starts from `settings` may change it.
    pub fn is_tuned_in(&self, settings: &Settings) -> bool {
        self.role != Role::Fixed && (self.is_tuned)(settings)
    }

    pub(super) const fn unlimited(self) -> Self {
        self.limits(-NO_LIMIT..=NO_LIMIT)
    }

    /// The same setting under another key, for the tuner to leave alone.
    pub(super) const fn fixed_as(self, key: &'static str) -> Self {
        Self { key, role: Role::Fixed, ..self }
    }

    /// Whether it belongs to prediction switching, and not to the engine beneath.
    #[doc(hidden)]
    pub fn is_for_switching(&self) -> bool {
        super::switching::SETTINGS.contains(self)
    }

    /// Whether its default follows the capture's rates.
    #[doc(hidden)]
    pub fn follows_capture(&self) -> bool {
        matches!(self.default, DefaultValue::Derived(_))
    }

    pub(super) fn default_in(&self, settings: &Settings) -> Value {
        match self.default {
            DefaultValue::Number(number) => number.into(),
            DefaultValue::Flag(flag) => flag.into(),
            #[cfg(feature = "analysis")]
            DefaultValue::Text(text) => text.into(),
            DefaultValue::Unset => Value::Unset,
            DefaultValue::OnWhen(is_on) => is_on(settings).into(),
            DefaultValue::Derived(derive) => {
                derive(settings).clamp(*self.limits.start(), *self.limits.end()).into()
            }
        }
    }

    pub(crate) fn allows(&self, value: &Value) -> bool {
        match (self.kind, value) {
            (_, Value::Unset) | (Kind::Flag, Value::Flag(_)) | (Kind::Text, Value::Text(_)) => true,
            (Kind::Number, Value::Number(number)) => self.limits.contains(number),
            (Kind::Integer, Value::Number(number)) => {
                self.limits.contains(number) && number.fract() == 0.0
            }
            _ => false,
        }
    }

    /// Its default, unless that depends on other settings.
    #[cfg(feature = "analysis")]
    pub(crate) fn plain_default(&self) -> Value {
        match self.default {
            DefaultValue::Number(number) => number.into(),
            DefaultValue::Flag(flag) => flag.into(),
            _ => Value::Unset,
        }
    }

    /// Reads a value as a person types it. It may not be one that is allowed.
    pub(crate) fn parse(spec: Option<&Self>, text: &str) -> Value {
        let text = text.trim();
        let is_flag = spec.is_some_and(|spec| spec.kind == Kind::Flag);
        // Each suffix, and how many of it make one of the stored unit.
        let suffixes: &[_] = match spec.map(|spec| spec.unit) {
            Some(Unit::Seconds) => &[("ms", 1e3), ("s", 1.0)],
            Some(Unit::Millis) => &[("ms", 1.0), ("s", 1e-3)],
            Some(Unit::Share) => &[("%", 1e2)],
            Some(Unit::Hertz) => &[("Hz", 1.0)],
            Some(Unit::PerMinute) => &[("/min", 1.0)],
            Some(Unit::Ppm) => &[("ppm", 1.0)],
            _ => &[],
        };
        let number = suffixes.iter().chain(&[("", 1.0)]).find_map(|(suffix, per_unit)| {
            text.strip_suffix(suffix)?.trim().parse().ok().map(|number: f64| number / per_unit)
        });
        match text.to_ascii_lowercase().as_str() {
            "null" | "none" | "" => Value::Unset,
            _ if spec.is_some_and(|spec| spec.kind == Kind::Text) => text.into(),
            "true" | "on" | "1" if is_flag => true.into(),
            "false" | "off" | "0" if is_flag => false.into(),
            _ => number.map_or(text.into(), Value::Number),
        }
    }

    /// The values allowed, in words.
    pub fn allowed(&self) -> String {
        let kind = match self.kind {
            Kind::Flag => return "true or false".into(),
            Kind::Text => return "text".into(),
            Kind::Integer => "a whole number",
            Kind::Number => "a number",
        };
        let limits = match (*self.limits.start(), *self.limits.end()) {
            (least, _) if least == -NO_LIMIT => String::new(),
            (least, NO_LIMIT) => format!(" from {least} up"),
            (least, most) => format!(" from {least} to {most}"),
        };
        let unit = self.unit.symbol();
        if unit.is_empty() {
            format!("{kind}{limits}")
        } else {
            format!("{kind}{limits}, in {unit}")
        }
    }
}

/// Several engines sit behind a transport that lets only the newest packet through.
pub(super) const DROP_STALE: SettingSpec =
    SettingSpec::flag("drop_stale", true).role(Role::Fixed).described(
        "Drop stale packets",
        "sequenced channel",
        "The transport discards a packet that is not the newest so far.",
    );
