//! What can be done with the settings: tune, compare, pin, reset, send and copy.

use egui::{Button, TextWrapMode, Ui};
use snapscope_core::{engine::Settings, tuning};

use super::game;
use crate::window::{
    analysis::AnalysisResult,
    state::{
        Action, Actions, Choices, DialogRequest, Document, Notice, SettingValues, SettingsAtCursor,
    },
    widgets::clickable::main_button,
};

pub const HEIGHT: f32 = 24.0;

pub fn ui(
    ui: &mut Ui,
    document: &mut Document,
    result: &AnalysisResult,
    settings: &SettingsAtCursor,
    drafts: &mut SettingValues,
    actions: &mut Actions,
) {
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding.x = 2.0;
    first_row(ui, &mut document.choices, settings, actions);
    if document.origin.is_live() {
        let unsent = game::unsent(drafts, &settings.chosen, document.model.as_deref(), result);
        send_button(ui, document, unsent, result, actions);
    }
    // The general model's settings are in no game's code.
    if !settings.chosen.engine().is_general() {
        copy_button(ui, settings, actions);
    }
}

fn first_row(
    ui: &mut Ui,
    choices: &mut Choices,
    settings: &SettingsAtCursor,
    actions: &mut Actions,
) {
    let chosen = &settings.chosen;
    ui.columns_const(|[tune, compare, pin, reset]| {
        if is_clicked(tune, true, Button::new("Tune"), "Search for the best settings") {
            actions.push(Action::ShowDialog(DialogRequest::Tune));
        }
        if is_clicked(compare, true, Button::new("Compare"), "Every engine on this capture") {
            actions.push(Action::ShowDialog(DialogRequest::Compare));
        }
        let is_pinned = choices.pinned.is_some();
        let help = "Keep this replay on screen, to compare the next with it";
        if is_clicked(pin, true, Button::new(if is_pinned { "Unpin" } else { "Pin" }), help) {
            choices.pinned = if is_pinned { None } else { Some(chosen.clone()) };
        }
        let help = "Back to the game's settings. Ctrl+Z undoes one change";
        if is_clicked(reset, settings.has_changes(), Button::new("Reset"), help) {
            choices.settings = Some(chosen.engine().into());
        }
    });
}

fn send_button(
    ui: &mut Ui,
    document: &Document,
    unsent: SettingValues,
    result: &AnalysisResult,
    actions: &mut Actions,
) {
    const TEXT: &str = "Send to game";
    let is_connected = document.status.is_connected();
    let can_send = is_connected && !unsent.is_empty();
    let button = if can_send { main_button(ui, TEXT) } else { Button::new(TEXT) };
    if is_clicked(ui, can_send, button, &game::send_help(&unsent, is_connected)) {
        actions.push(match game::check_limits(&unsent, result) {
            Ok(()) => Action::SendToGame(document.id, unsent),
            Err(error) => Action::Notify(Notice::error(&error)),
        });
    }
}

/// It copies what the user changed or, if that is nothing, all the settings.
fn copy_button(ui: &mut Ui, settings: &SettingsAtCursor, actions: &mut Actions) {
    let title = settings.chosen.engine().title;
    let button = Button::new(format!("Copy as {title} settings"));
    if is_clicked(ui, true, button, "As code, in the engine's own names") {
        let copied = if settings.has_changes() {
            settings.chosen.clone()
        } else {
            with_defaults_given(&settings.current)
        };
        ui.copy_text(tuning::as_code(&copied));
        let notice = Notice::success(format!("Copied the settings as code for {title}"));
        actions.push(Action::Notify(notice));
    }
}

/// Adds a button that is as wide as the room.
fn is_clicked(ui: &mut Ui, is_enabled: bool, button: Button<'_>, help: &str) -> bool {
    let button = button.wrap_mode(TextWrapMode::Extend);
    let add = |ui: &mut Ui| ui.add_sized([ui.available_width(), HEIGHT], button);
    let response = ui.add_enabled_ui(is_enabled, add).inner;
    response.on_hover_text(help).on_disabled_hover_text(help).clicked()
}

fn with_defaults_given(settings: &Settings) -> Settings {
    let mut all = settings.clone();
    for (spec, value) in settings.in_use() {
        all = all.clone().with(spec.key, value).unwrap_or(all);
    }
    all
}
