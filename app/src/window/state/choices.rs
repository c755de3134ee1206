//! What the user has asked to have replayed and judged, and the way back from it.

use snapscope_core::{
    engine::Settings, event::Value, measure::DEFAULT_SMOOTHNESS, timeline::Timeline,
};

use super::what_if::SharedWhatIf;
use crate::kinds::Kinds;

#[derive(Clone, PartialEq)]
pub struct Choices {
    /// The engine to replay with, and the settings that the user changed. `None` for the engine that
    /// the capture suggests, as recorded.
    pub settings: Option<Settings>,
    /// Those of a second replay, which is kept on screen for comparison.
    pub pinned: Option<Settings>,
    pub what_if: SharedWhatIf,
    pub smoothness: f64,
    /// Entities of these kinds are neither measured nor diagnosed.
    pub left_out_kinds: Kinds,
}

/// The chosen engine's settings at one moment. The game may have changed its own as it ran.
pub struct SettingsAtCursor {
    /// As recorded or fitted, or else the defaults.
    pub base: Settings,
    /// What the user changed, on top of `unchanged`.
    pub chosen: Settings,
    /// `base`, with `chosen` on top.
    pub current: Settings,
    /// What `chosen` is until the user changes something: the fitted settings, or else none.
    pub unchanged: Settings,
}

/// Earlier choices, oldest first.
#[derive(Default)]
pub(super) struct UndoHistory(Vec<Choices>);

impl Default for Choices {
    fn default() -> Self {
        Self {
            settings: None,
            pinned: None,
            what_if: SharedWhatIf::default(),
            smoothness: DEFAULT_SMOOTHNESS,
            left_out_kinds: Kinds::new(),
        }
    }
}

impl Choices {
    /// What to replay this capture with.
    pub fn settings_for(&self, timeline: &Timeline) -> Settings {
        self.settings.clone().unwrap_or_else(|| timeline.likeliest_engine().into())
    }
}

impl SettingsAtCursor {
    pub fn has_changes(&self) -> bool {
        self.chosen != self.unchanged
    }

    /// The choice after the user has given a setting a value, or put it back with [`Value::Unset`].
    pub fn with(&self, key: &str, value: Value) -> Option<Settings> {
        let fitted =
            self.unchanged.given().find(|(given, _)| *given == key && value == Value::Unset);
        let value = fitted.map_or(value, |(_, fitted)| fitted.clone());
        let changed = self.chosen.clone().with(key, value).ok()?;
        Some(if changed == self.unchanged { changed.engine().into() } else { changed })
    }
}

impl UndoHistory {
    pub(super) fn record(&mut self, choices: &Choices) {
        if self.0.last() != Some(choices) {
            self.0.push(choices.clone());
        }
    }

    /// Gives the choices that came before `current`.
    pub(super) fn undo(&mut self, current: &Choices) -> Choices {
        self.0.pop_if(|last| last == current);
        self.0.last().cloned().unwrap_or_default()
    }
}
