//! The engine to replay with, and its sliders.

use egui::{CollapsingHeader, ComboBox, RichText, Ui};
use snapscope_core::engine::{Engine, Role, SettingSpec};

use super::{Choices, Layers, knob::Knob};
use crate::{
    figures::{self, plain},
    window::{
        analysis::{Picture, Review},
        theme::Palette,
    },
};

type Filter = fn(&SettingSpec) -> bool;

pub fn ui(ui: &mut Ui, choices: &mut Choices, layers: &Layers, picture: &Picture, review: &Review) {
    let (engine, recorded) = (layers.given.engine(), picture.scene.timeline.recorded_engine());
    let title = |it: &Engine| {
        if Some(it) == recorded { format!("{} (the game's)", it.title) } else { it.title.into() }
    };
    let picker = ComboBox::from_id_salt("engine")
        .width(ui.available_width())
        .height(400.0)
        .selected_text(title(engine));
    let picker = picker.show_ui(ui, |ui| {
        for other in Engine::all() {
            if ui
                .selectable_label(other == engine, title(other))
                .on_hover_text(other.summary)
                .clicked()
                && other != engine
            {
                choices.given = Some(other.into());
            }
        }
    });
    picker.response.accessible_name("Replay with").on_hover_text(engine.summary);
    // Widgets are told apart by how many come before them. Without a scope, a line that appears here
    // would take the caret from a field below.
    ui.scope(|ui| standing(ui, picture, review));

    let mut knobs = |ui: &mut Ui, is_wanted: Filter| {
        for spec in engine.settings().filter(|spec| is_wanted(spec)) {
            let value = Knob::of_spec(spec).ui(
                ui,
                &layers.current.get(spec.key),
                &layers.base.get(spec.key),
            );
            if let Some(given) =
                value.and_then(|value| layers.given.clone().with(spec.key, value).ok())
            {
                choices.given = Some(given);
            }
        }
    };
    knobs(ui, |spec| spec.role == Role::Main && !spec.is_for_switching());
    knobs(ui, |spec| spec.role == Role::Timing && !spec.is_for_switching());
    let groups: [(_, Filter); 2] = [
        ("More settings", |spec| spec.role == Role::Fixed && !spec.is_for_switching()),
        ("Prediction switching", SettingSpec::is_for_switching),
    ];
    for (title, is_in) in groups.into_iter().filter(|(_, is_in)| engine.settings().any(is_in)) {
        CollapsingHeader::new(RichText::new(title).weak())
            .show_unindented(ui, |ui| knobs(ui, is_in));
    }
    picture.notes.iter().for_each(|&note| _ = ui.label(RichText::new(note).size(11.5).weak()));
}

/// How far the replay can be trusted.
fn standing(ui: &mut Ui, picture: &Picture, review: &Review) {
    let (palette, timeline) = (Palette::of(ui), &picture.scene.timeline);
    let line = |text: String| RichText::new(text).size(11.5);
    let is_the_games = timeline.recorded_engine() == Some(picture.given.engine());
    match (
        review.fidelity.filter(|_| picture.recorded.is_some()),
        &timeline.capture().header().engine,
    ) {
        (Some(fidelity), _) if is_the_games => {
            let (sign, colour) =
                if fidelity.matches { ("✔", palette.good) } else { ("⚠", palette.warning) };
            let label =
                ui.label(line(format!("{sign} {}", figures::fidelity(&fidelity))).color(colour));
            label.on_hover_text("With the settings that the game recorded");
        }
        (_, Some(name)) if timeline.recorded_engine().is_none() => {
            ui.label(
                line(format!("The game runs {}, which snapscope has no model of.", plain(name)))
                    .weak(),
            );
        }
        _ => {}
    }
    ui.add_space(4.0);
}
