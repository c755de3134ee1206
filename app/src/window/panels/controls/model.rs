//! What the fitted model says of the game, and what the sliders would change in it.

use egui::Ui;
use snapscope_core::engine::Settings;

use crate::window::{
    analysis::{Analysis, AnalysisResult, can_be_fitted},
    state::GameModel,
    widgets::{text, theme::Palette},
};

const SIZE: f32 = 11.5;

/// How the game works, how close the replay is, and what is not known; or why there is no model yet.
pub fn ui(ui: &mut Ui, model: Option<&GameModel>, result: &AnalysisResult, analysis: &Analysis) {
    let palette = Palette::of(ui);
    let Some(GameModel { fit, .. }) = model else {
        let status = match &analysis.fit_error {
            _ if !can_be_fitted(result) || result.settings.engine().is_custom() => return,
            Some(error) => format!("No model of the game: {error}."),
            None => "Fitting a model to what the game drew…".into(),
        };
        return text::prose(ui, &status, SIZE, palette.weak);
    };
    if result.settings.engine().is_general() {
        text::prose(ui, &fit.how_it_works(), SIZE, palette.text);
        let (sign, colour) =
            if fit.is_close() { ("✔", palette.good) } else { ("⚠", palette.warning) };
        text::prose(ui, &format!("{sign} {}", fit.how_close()), SIZE, colour);
        if let Some(unknown) = fit.what_is_unknown() {
            text::prose(ui, &unknown, SIZE, palette.weak);
        }
    }
}

/// The main slider as a change to the game. The line is always there, so that nothing moves in a drag.
pub fn change_line(ui: &mut Ui, model: &GameModel, chosen: &Settings) {
    let palette = Palette::of(ui);
    let (line, colour) = match model.advice(chosen) {
        Some(advice) => (format!("{} than the game had", advice.text), palette.replay),
        None if model.fit.settings == *chosen => ("As the game had it".into(), palette.weak),
        None => ("Changed from the fit".into(), palette.weak),
    };
    text::prose(ui, &line, SIZE, colour);
}
