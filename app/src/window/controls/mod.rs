//! The right panel: what to replay with, what comes of it, and what to do with the result.

mod engine;
mod game;
mod knob;
mod scores;
mod trade_off;
mod what_if;

use std::collections::BTreeMap;

use egui::{Button, Frame, Panel, ScrollArea, Ui};
use snapscope_core::{engine::Settings, event::Value, measure::DEFAULT_SMOOTHNESS, tuning};

pub use self::what_if::Changes;
use super::{
    action::{Action, Actions},
    analysis::{Analysis, Picture},
    dialogs::{Compare, Tune},
    notice::Notice,
    source::Source,
    theme,
};

const BUTTON_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct Controls {
    pub choices: Choices,
    /// The choices as they were when no button was last down, and those before.
    history: Vec<Choices>,
    /// Values for the game's own settings that it has not yet taken.
    drafts: BTreeMap<String, Value>,
    tab: Option<Tab>,
}

/// What the user has asked to see. It can be undone.
#[derive(Clone, PartialEq)]
pub struct Choices {
    /// `None` for the engine that the capture suggests, as recorded.
    pub given: Option<Settings>,
    pub pinned: Option<Settings>,
    pub changes: Changes,
    pub smoothness: f64,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            given: None,
            pinned: None,
            changes: Changes::default(),
            smoothness: DEFAULT_SMOOTHNESS,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Engine,
    Game,
    WhatIf,
}

/// One engine's settings at one moment.
pub struct Layers {
    /// As recorded, or else the defaults.
    pub base: Settings,
    /// What the user changed.
    pub given: Settings,
    /// The one over the other.
    pub current: Settings,
}

impl Controls {
    pub fn settings_at(&self, picture: &Picture, time: f64) -> Layers {
        let timeline = &picture.scene.timeline;
        let given = self.choices.given.clone().unwrap_or(timeline.likeliest_engine().into());
        let base = timeline.settings_at(given.engine(), timeline.frame_at(time).unwrap_or(0));
        Layers { current: base.clone().overlaid(&given), base, given }
    }

    pub fn undo(&mut self) {
        self.history.pop_if(|last| *last == self.choices);
        self.choices = self.history.last().cloned().unwrap_or_default();
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        picture: &Picture,
        analysis: &Analysis,
        source: &Source,
        cursor: f64,
        actions: &mut Actions,
    ) {
        let layers = self.settings_at(picture, cursor);
        let plot_height = (0.2 * ui.available_height()).clamp(90.0, 220.0);
        Panel::bottom("outcome").frame(Frame::NONE).resizable(false).show(ui, |ui| {
            ui.add_space(6.0);
            scores::ui(ui, picture, &analysis.review.answer);
            if let Some(chosen) = trade_off::ui(ui, plot_height, picture, &analysis.survey.answer) {
                self.choices.given = Some(chosen);
            }
            self.buttons(ui, picture, &layers, source, actions);
        });
        let tab = self.tabs(ui, picture);
        ScrollArea::vertical().id_salt(tab as u8).auto_shrink(false).show(ui, |ui| {
            theme::spare_scroll_bar(ui);
            match tab {
                Tab::Engine => {
                    engine::ui(ui, &mut self.choices, &layers, picture, &analysis.review.answer)
                }
                Tab::Game => game::ui(ui, &mut self.drafts, picture, source.is_connected()),
                Tab::WhatIf => self.choices.changes.ui(ui, actions),
            }
        });
        if !ui.input(|input| input.pointer.any_down()) && self.history.last() != Some(&self.choices)
        {
            self.history.push(self.choices.clone());
        }
    }

    fn tabs(&mut self, ui: &mut Ui, picture: &Picture) -> Tab {
        let has_own_settings = game::own_settings(picture).next().is_some();
        let what_if = if self.choices.changes.is_empty() { "What if" } else { "What if ●" };
        let tabs = [(Tab::Engine, "Engine"), (Tab::Game, "Game"), (Tab::WhatIf, what_if)];
        let tabs = Vec::from_iter(
            tabs.into_iter().filter(|(tab, _)| has_own_settings || *tab != Tab::Game),
        );
        let current = self.tab.unwrap_or(Tab::Engine);
        ui.columns(tabs.len(), |columns| {
            for (ui, (tab, name)) in columns.iter_mut().zip(tabs) {
                if ui
                    .add_sized(
                        [ui.available_width(), BUTTON_HEIGHT],
                        Button::selectable(tab == current, name),
                    )
                    .clicked()
                {
                    self.tab = Some(tab);
                }
            }
        });
        ui.add_space(4.0);
        current
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        picture: &Picture,
        layers: &Layers,
        source: &Source,
        actions: &mut Actions,
    ) {
        let is_changed = layers.given.given().next().is_some();
        let pin = if self.choices.pinned.is_some() { "Unpin" } else { "Pin" };
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.columns_const(|[tune, compare, pins, reset]| {
            if press(tune, true, Button::new("Tune"), "Search for the best settings") {
                actions.push(Action::show(Tune::start(picture, &layers.given, tune.ctx())));
            }
            if press(compare, true, Button::new("Compare"), "Every engine on this capture") {
                actions.push(Action::show(Compare::start(picture, compare.ctx())));
            }
            if press(
                pins,
                true,
                Button::new(pin),
                "Keep this replay on screen, to compare the next with it",
            ) {
                self.choices.pinned = self.choices.pinned.is_none().then(|| layers.given.clone());
            }
            if press(
                reset,
                is_changed,
                Button::new("Reset"),
                "Back to the recorded settings. Ctrl+Z undoes one change",
            ) {
                self.choices.given = Some(layers.given.engine().into());
            }
        });
        if let Some(live) = &source.live {
            let unsent = game::unsent(&mut self.drafts, &layers.given, picture);
            let help = game::describe(&unsent, source.is_connected());
            let can_send = source.is_connected() && !unsent.is_empty();
            let button = if can_send {
                theme::main_button(ui, "Send to game")
            } else {
                Button::new("Send to game")
            };
            if press(ui, can_send, button, &help) {
                let sent = game::send(&unsent, picture, live.connection());
                actions.extend(sent.err().map(|error| Action::Tell(Notice::error(&error))));
            }
        }
        let title = layers.given.engine().title;
        if press(
            ui,
            true,
            Button::new(format!("Copy as {title} settings")).truncate(),
            "As code, in the engine's own names",
        ) {
            ui.copy_text(tuning::as_code(&if is_changed {
                layers.given.clone()
            } else {
                spelt_out(&layers.current)
            }));
            actions.push(Action::Tell(Notice::good(format!(
                "Copied the settings as code for {title}"
            ))));
        }
    }
}

fn press(ui: &mut Ui, is_enabled: bool, button: Button<'_>, help: &str) -> bool {
    let add = |ui: &mut Ui| {
        ui.add_sized(
            [ui.available_width(), BUTTON_HEIGHT],
            button.wrap_mode(egui::TextWrapMode::Extend),
        )
    };
    ui.add_enabled_ui(is_enabled, add)
        .inner
        .on_hover_text(help)
        .on_disabled_hover_text(help)
        .clicked()
}

/// The same settings, with the defaults given too.
fn spelt_out(settings: &Settings) -> Settings {
    settings.in_use().fold(settings.clone(), |all, (spec, value)| {
        all.clone().with(spec.key, value).unwrap_or(all)
    })
}
