//! The usual ways to write a setting as a statement in an engine's own language.

use super::{Kind, SettingSpec};
use crate::event::Value;

/// Writes the statement that gives a setting a value.
pub(super) type WriteStatement = fn(&SettingSpec, &Value) -> String;

/// `name = value;`
pub(super) fn assignment(spec: &SettingSpec, value: &Value) -> String {
    format!("{} = {value};", spec.native_name)
}

/// `name = 0.5f;`, for C++ and C#, where a literal without the suffix would be a double.
pub(super) fn float_assignment(spec: &SettingSpec, value: &Value) -> String {
    match (spec.kind, value) {
        (Kind::Number, Value::Number(number)) => format!("{} = {number:?}f;", spec.native_name),
        _ => assignment(spec, value),
    }
}

/// `settings.set("name", 0.5)?;`, for the engines that a game takes from this crate.
pub(super) fn set_call(spec: &SettingSpec, value: &Value) -> String {
    match (spec.kind, value) {
        (Kind::Number, Value::Number(number)) => {
            format!("settings.set({:?}, {number:?})?;", spec.native_name)
        }
        _ => assignment(spec, value),
    }
}

/// `// name: value`, for what cannot be assigned, such as a template's or a constructor's argument.
pub(super) fn comment(spec: &SettingSpec, value: &Value) -> String {
    format!("// {}: {value}", spec.native_name)
}
