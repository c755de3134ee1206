//! Turns the `Tunable`s that an engine declares into settings, for sliders and the tuner.

use super::EngineError;
use crate::{
    engine::{Kind, Role, SettingSpec, Unit},
    event::{Tunable, Value},
};

pub(super) fn specs_of(
    tunables: impl IntoIterator<Item = Tunable>,
) -> Result<Vec<SettingSpec>, EngineError> {
    let mut specs = Vec::<SettingSpec>::new();
    for tunable in tunables {
        let problem = |what| EngineError::new(format!("the setting `{}` {what}", tunable.key));
        if specs.iter().any(|spec| spec.key == tunable.key) {
            return Err(problem("is declared twice; remove one"));
        }
        specs.push(spec_of(&tunable).map_err(problem)?);
    }
    choose_main(&mut specs);
    Ok(specs)
}

fn spec_of(tunable: &Tunable) -> Result<SettingSpec, &'static str> {
    if tunable.key.is_empty() || tunable.key.contains(|c: char| c.is_control() || c == '=') {
        return Err("cannot be typed as KEY=VALUE; give it another key");
    }
    let key = leak(&tunable.key);
    let spec = match &tunable.value {
        Value::Flag(default) => SettingSpec::flag(key, *default),
        Value::Number(default) => number_spec(key, *default, tunable)?,
        Value::Text(default) => SettingSpec::text_or(key, leak(default)).role(Role::Fixed),
        Value::Unset => return Err("has no default; give it a `value`"),
    };
    let label = tunable.label.as_deref().map_or(key, leak);
    Ok(spec.described(label, key, tunable.help.as_deref().map_or("", leak)))
}

fn number_spec(
    key: &'static str,
    default: f64,
    tunable: &Tunable,
) -> Result<SettingSpec, &'static str> {
    /// Where an end is not declared, the slider reaches this many times the default beyond that.
    const GUESSED_REACH: f64 = 3.0;
    let reach = if default == 0.0 { 1.0 } else { GUESSED_REACH * default.abs() };
    let least = tunable.min.unwrap_or(if default < 0.0 { default - reach } else { 0.0 });
    let most = tunable.max.unwrap_or(default + reach);
    if !(most - least).is_finite() || !(least..=most).contains(&default) {
        return Err("has a default outside its range; give finite numbers with min ≤ value ≤ max");
    }
    if tunable.integer && default.fract() != 0.0 {
        return Err("is an integer with a fractional default; round it");
    }
    let unit = unit_of(tunable.unit.as_deref().unwrap_or_default());
    let make = if tunable.integer { SettingSpec::integer } else { SettingSpec::number };
    let spec = make(key, default, least..=most, unit).unlimited();
    let limits =
        tunable.min.unwrap_or(*spec.limits.start())..=tunable.max.unwrap_or(*spec.limits.end());
    let has_range = tunable.min.is_some() && tunable.max.is_some() && least < most;
    Ok(spec.limits(limits).role(if has_range { Role::Timing } else { Role::Fixed }))
}

/// A unit that is not one of these is left out.
fn unit_of(symbol: &str) -> Unit {
    let units = [
        Unit::Seconds,
        Unit::Millis,
        Unit::Hertz,
        Unit::PerSecond,
        Unit::Intervals,
        Unit::Snapshots,
    ];
    units.into_iter().find(|unit| unit.symbol() == symbol.trim()).unwrap_or(Unit::None)
}

/// Of the numbers with a range, the main one is the first that is named for delay, or else the first.
fn choose_main(specs: &mut [SettingSpec]) {
    let numbers =
        specs.iter_mut().filter(|spec| spec.role == Role::Timing && spec.kind != Kind::Flag);
    if let Some(main) = numbers.min_by_key(|spec| !spec.key.to_lowercase().contains("delay")) {
        main.role = Role::Main;
    }
}

/// Names are printed as they are, so they must not hold what a terminal would obey.
pub(super) fn leak(text: &str) -> &'static str {
    text.replace(char::is_control, " ").leak()
}
