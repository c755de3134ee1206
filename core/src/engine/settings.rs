use std::collections::BTreeMap;

use super::{Engine, Kind, Role, SettingSpec, mirror_timeline::TimeMessages};
use crate::event::{Header, Tunable, Value};

/// An engine and values for its settings. Those that are not given have their defaults.
///
/// ```
/// use snapscope_core::engine::Settings;
/// let settings = Settings::new("plasma")?.with("interpolation_delay", 0.15)?;
/// assert_eq!(settings.number("max_playback_drift"), 0.05);
/// # Ok::<(), snapscope_core::engine::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    engine: &'static Engine,
    given: BTreeMap<&'static str, Value>,
    pub(super) send_rate: Option<f64>,
    pub(super) tick_rate: Option<f64>,
    /// Those of the capture that is replayed, if it has any.
    pub(crate) time_messages: Option<TimeMessages>,
}

/// Why an engine or a setting was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// No engine has this name.
    #[error("there is no engine `{}`; choose from {}", .0, list(Engine::all().map(|engine| engine.name)))]
    NoSuchEngine(String),
    /// The engine has no setting with this key.
    #[error("{} has no setting `{}`; choose from {}", .0.name, .1, list(.0.settings().map(|spec| spec.key)))]
    NoSuchSetting(&'static Engine, String),
    /// The value is of the wrong type, or out of range.
    #[error("`{key}` cannot be {value}; give {allowed}")]
    #[non_exhaustive]
    NotAllowed {
        /// The setting.
        key: &'static str,
        /// What was given.
        value: Value,
        /// What would do.
        allowed: String,
    },
}

fn list(names: impl Iterator<Item = &'static str>) -> String {
    let names = Vec::from_iter(names);
    if names.is_empty() {
        "those that it declares, which are none".into()
    } else {
        names.join(", ")
    }
}

impl From<&'static Engine> for Settings {
    fn from(engine: &'static Engine) -> Self {
        Self {
            engine,
            given: BTreeMap::new(),
            send_rate: None,
            tick_rate: None,
            time_messages: None,
        }
    }
}

impl Settings {
    /// The defaults of the engine of this name.
    pub fn new(engine: &str) -> Result<Self, SettingError> {
        Engine::named(engine).map(Self::from)
    }

    /// The engine that they are for.
    pub fn engine(&self) -> &'static Engine {
        self.engine
    }

    /// Gives the game's rates, from which some defaults follow.
    #[must_use]
    pub fn with_rates(self, send_rate: Option<f64>, tick_rate: Option<f64>) -> Self {
        let usable = |rate: &f64| rate.is_finite() && *rate > 0.0;
        Self { send_rate: send_rate.filter(usable), tick_rate: tick_rate.filter(usable), ..self }
    }

    /// As [`set`](Self::set), for chaining.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Result<Self, SettingError> {
        self.set(key, value)?;
        Ok(self)
    }

    /// Gives a setting a value. [`Value::Unset`] puts it back to its default.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), SettingError> {
        let value = value.into();
        let Some(spec) = self.engine.setting(key) else {
            if value == Value::Unset || self.is_implied(key, &value) {
                return Ok(());
            }
            return Err(SettingError::NoSuchSetting(self.engine, key.into()));
        };
        if !spec.allows(&value) {
            return Err(SettingError::NotAllowed { key: spec.key, value, allowed: spec.allowed() });
        }
        if value == Value::Unset {
            self.given.remove(spec.key);
        } else {
            self.given.insert(spec.key, value);
        }
        Ok(())
    }

    /// Sets a value as a person types it: `0.1`, `100ms`, `5%`, `true` or `null`.
    pub fn set_text(&mut self, key: &str, text: &str) -> Result<(), SettingError> {
        let value = SettingSpec::parse(self.engine.setting(key), text);
        self.set(key, value)
    }

    /// The settings that were given a value.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.given.iter().map(|(key, value)| (*key, value))
    }

    /// These settings, with those given in `changes` laid over them. Another engine's are ignored.
    #[must_use]
    pub fn overlaid(mut self, changes: &Self) -> Self {
        if changes.engine == self.engine {
            self.given.extend(changes.given.clone());
            if changes.asks_for_switching() {
                self.given.insert(super::switching::SWITCHING, true.into());
            }
        }
        self
    }

    /// A setting's value, given or default. It is [`Value::Unset`] where the engine has no such key.
    pub fn get(&self, key: &str) -> Value {
        let default = || self.engine.setting(key).map(|spec| spec.default_in(self));
        self.given.get(key).cloned().or_else(default).unwrap_or(Value::Unset)
    }

    /// A numeric setting's value, or NaN where the engine has no such number.
    pub fn number(&self, key: &str) -> f64 {
        self.get(key).as_number().unwrap_or(f64::NAN)
    }

    /// Whether a flag is on.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Value::Flag(true)
    }

    /// The setting that trades delay against stutter, unless these describe a game that has none.
    pub fn main(&self) -> Option<&'static SettingSpec> {
        self.engine.settings().find(|spec| spec.role == Role::Main && spec.is_tuned_in(self))
    }

    /// Every setting and its value, in the engine's order.
    pub fn values(&self) -> impl Iterator<Item = (&'static SettingSpec, Value)> {
        self.engine.settings().map(|spec| (spec, self.get(spec.key)))
    }

    /// A capture header that names this engine and these settings, so that a replay can be checked
    /// against what the game drew.
    pub fn header(&self) -> Header {
        let settings = self.in_use().map(|(spec, value)| (spec.key.to_owned(), value)).collect();
        Header {
            send_rate: self.send_rate,
            tick_rate: self.tick_rate,
            settings,
            ..Header::new().engine(self.engine.name)
        }
    }

    /// Declarations that let a viewer change these settings in a running game.
    pub fn tunables(&self, at: f64) -> impl Iterator<Item = Tunable> {
        self.in_use().map(move |(spec, value)| {
            let number = value.as_number();
            Tunable {
                min: number.map(|number| spec.range.start().min(number)),
                max: number.map(|number| spec.range.end().max(number)),
                unit: Some(spec.unit.symbol().to_owned()).filter(|unit| !unit.is_empty()),
                ..Tunable::new(at, spec.key, value)
                    .label(spec.label)
                    .help(spec.help)
                    .integer(spec.kind == Kind::Integer)
            }
        })
    }

    /// As [`values`](Self::values), leaving out what is unset, and prediction switching unless it
    /// is used.
    pub fn in_use(&self) -> impl Iterator<Item = (&'static SettingSpec, Value)> {
        let switches = self.asks_for_switching();
        self.values().filter(move |(spec, value)| {
            *value != Value::Unset
                && (switches || !spec.is_for_switching() || self.given.contains_key(spec.key))
        })
    }

    /// Whether this only repeats what choosing the engine has decided, as Lance's `sync` does.
    fn is_implied(&self, key: &str, value: &Value) -> bool {
        value.as_text().is_some_and(|text| self.engine.implied_options.contains(&(key, text)))
    }

    /// A fresh engine with these settings.
    pub(crate) fn build(&self) -> Box<dyn super::pose_engine::PoseEngine> {
        let mut engine = (self.engine.build)();
        engine.configure(self);
        engine
    }
}

impl serde::Serialize for Settings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.in_use().map(|(spec, value)| (spec.key, value)))
    }
}
