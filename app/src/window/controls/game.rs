//! The settings that the game declared, and the way back to it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use egui::Ui;
use snapscope_core::{
    engine::Settings,
    event::{Tunable, Value},
};

use super::knob::Knob;
use crate::{figures::plain, live::Connection, window::analysis::Picture};

type Values = BTreeMap<String, Value>;

/// Those that the engine's sliders do not cover.
pub fn own_settings(picture: &Picture) -> impl Iterator<Item = &Tunable> {
    let engine = picture.scene.timeline.recorded_engine();
    picture
        .scene
        .tunables
        .iter()
        .filter(move |it| engine.is_none_or(|engine| engine.setting(&it.key).is_none()))
}

pub fn ui(ui: &mut Ui, drafts: &mut Values, picture: &Picture, is_connected: bool) {
    ui.weak(if is_connected {
        "The game's own. They take effect when sent."
    } else {
        "The game's own, as it left them."
    });
    ui.add_enabled_ui(is_connected, |ui| {
        for tunable in own_settings(picture) {
            match Knob::of_tunable(tunable).ui(
                ui,
                drafts.get(&tunable.key).unwrap_or(&tunable.value),
                &tunable.value,
            ) {
                Some(Value::Unset) => _ = drafts.remove(&tunable.key),
                Some(value) => _ = drafts.insert(tunable.key.clone(), value),
                None => {}
            }
        }
    });
}

/// What the user has changed, the game has declared, and the game does not have yet.
pub fn unsent(drafts: &mut Values, given: &Settings, picture: &Picture) -> Values {
    let is_news = |key: &str, value: &Value| {
        picture.scene.tunables.iter().any(|it| it.key == key && !is_same(&it.value, value))
    };
    drafts.retain(|key, value| is_news(key, value));
    let is_the_games = picture.scene.timeline.recorded_engine() == Some(given.engine());
    let of_engine = given.given().filter(|(key, value)| is_the_games && is_news(key, value));
    of_engine.map(|(key, value)| (key.into(), value.clone())).chain(drafts.clone()).collect()
}

/// A game may keep a number in single precision.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other
        || one
            .as_number()
            .zip(other.as_number())
            .is_some_and(|(one, other)| one as f32 == other as f32)
}

pub fn describe(unsent: &Values, is_connected: bool) -> String {
    match (is_connected, unsent.is_empty()) {
        (false, _) => "No game is connected".into(),
        (_, true) => "Change a setting of the game's own engine, or one under Game".into(),
        _ => Vec::from_iter(unsent.iter().map(|(key, value)| plain(&format!("{key} = {value}"))))
            .join("\n"),
    }
}

/// Sends all or nothing, since the game would silently refuse what is out of range.
pub fn send(values: &Values, picture: &Picture, connection: &Connection) -> Result<()> {
    for Tunable { key, min, max, .. } in &picture.scene.tunables {
        let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
        let number = values.get(key).and_then(Value::as_number);
        ensure!(
            number.is_none_or(|it| (min..=max).contains(&it)),
            "nothing was sent: the game takes {key} only from {min} to {max}"
        );
    }
    values.iter().try_for_each(|(key, value)| connection.send(key, value))
}
