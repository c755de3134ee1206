//! The bar along the top: menus, the source and its state, and the transport.

use egui::{
    Align, Button, ComboBox, DragValue, Frame, Label, Layout, Margin, MenuBar, Panel, ProgressBar,
    RichText, Ui, vec2,
};

use super::{
    action::{Action, Actions},
    app::Shelf,
    dialogs::Purpose,
    menus,
    session::Session,
    source::{Origin, file_name},
    theme::{self, Palette},
};
use crate::{
    figures::{self, plain},
    live::State,
};

pub fn ui(ui: &mut Ui, mut session: Option<&mut Session>, shelf: &Shelf, actions: &mut Actions) {
    let frame = Frame::NONE.fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(10, 8));
    Panel::top("top bar").frame(frame).resizable(false).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.set_min_height(24.0);
            ui.allocate_ui(vec2(135.0, 24.0), |ui| {
                MenuBar::new().ui(ui, |ui| menus::ui(ui, session.as_deref_mut(), shelf, actions));
            });
            let Some(session) = session else { return };
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if session.analysis.picture.is_some() {
                    transport(ui, session, actions);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    source(ui, session, shelf, actions)
                });
            });
        });
    });
}

/// From right to left.
fn transport(ui: &mut Ui, session: &mut Session, actions: &mut Actions) {
    let view = &mut session.focus.view;
    let what = if view.selection.is_some() {
        "the selection"
    } else {
        "everything; drag in a track to select less"
    };
    if ui.button("Save clip").on_hover_text(format!("Save {what}")).clicked() {
        actions.push(Action::Pick(Purpose::SaveClip));
    }
    if session.source.live.is_some()
        && ui
            .add(Button::new("Follow live").selected(view.is_following))
            .on_hover_text("End")
            .clicked()
    {
        if view.is_following { view.toggle_play() } else { view.follow() }
    }
    if ui
        .add(Button::new("Loop").selected(view.is_looping))
        .on_hover_text("Play the selection over and over (L)")
        .clicked()
    {
        view.toggle_loop();
    }
    ui.add_space(8.0);
    ui.monospace(format!(
        "{} / {}",
        figures::clock(view.cursor, 3),
        figures::clock(view.duration_s(), 1)
    ));
    let step = view.speed * 0.02;
    let speed = DragValue::new(&mut view.speed).range(0.001..=1000.0).speed(step).suffix("×");
    let speed = ui.add_sized(
        [52.0, 22.0],
        speed.custom_formatter(|speed, _| format!("{}", (speed * 1e3).round() / 1e3)),
    );
    speed.accessible_name("Speed").on_hover_text("Playback speed: drag, type, or press [ and ]");

    ui.spacing_mut().item_spacing.x = 4.0;
    let is_moving = view.is_playing || view.is_following;
    let press = |ui: &mut Ui, button: Button<'_>, name: &str, key: &str| {
        ui.add_sized([32.0, 24.0], button)
            .accessible_name(name)
            .on_hover_text(format!("{name} ({key})"))
            .clicked()
    };
    if press(ui, Button::new("⏭"), "Next snapshot", "Shift+Right") {
        session.step(true, true);
    }
    if press(ui, Button::new("⏵"), "Next frame", "Right") {
        session.step(true, false);
    }
    let (sign, name) = if is_moving { ("⏸", "Pause") } else { ("▶", "Play") };
    if press(ui, theme::main_button(ui, sign), name, "Space") {
        session.focus.view.toggle_play();
    }
    if press(ui, Button::new("⏴"), "Previous frame", "Left") {
        session.step(false, false);
    }
    if press(ui, Button::new("⏮"), "Previous snapshot", "Shift+Left") {
        session.step(false, true);
    }
    ui.add_space(8.0);
}

fn source(ui: &mut Ui, session: &mut Session, shelf: &Shelf, actions: &mut Actions) {
    let (palette, picture) = (Palette::of(ui), session.picture());
    let source = &mut session.source;
    ui.spacing_mut().item_spacing.x = 6.0;
    let mut parts = vec![source.name()];
    if let Some(status) = source.live.as_ref().map(|live| live.connection().status()) {
        let (state, colour) = match status.state {
            State::Connected(_) if status.problem.is_some() => ("⚠ live", palette.warning),
            State::Connected(_) => ("● live", palette.good),
            State::Waiting => ("○ waiting", palette.warning),
            State::Ended => ("○ game ended", palette.weak),
            State::Lost => ("○ reconnecting", palette.warning),
            State::Refused(_) => ("⚠ refused", palette.bad),
        };
        ui.colored_label(colour, state).on_hover_text(plain(&status.to_string()));
    } else if let Some(loading) = &source.loading {
        ui.add(ProgressBar::new(loading.fraction()).desired_width(120.0).show_percentage());
        if picture.is_some()
            && ui.button("Stop").on_hover_text("Keep what has been read so far").clicked()
        {
            source.loading = None;
        }
    } else if !source.is_whole {
        ui.colored_label(palette.warning, "⚠ partly read");
    }
    if shelf.siblings.len() > 1 && source.origin.file().is_some_and(|open| shelf.is_sibling(open)) {
        let files =
            ComboBox::from_id_salt("siblings").selected_text(parts.remove(0)).show_ui(ui, |ui| {
                let chosen = shelf.siblings.iter().filter(|it| {
                    ui.selectable_label(source.origin.file() == Some(it), file_name(&it.path))
                        .clicked()
                });
                actions.extend(chosen.map(|file| Action::Open(Origin::File(file.clone()))));
            });
        files.response.accessible_name("Open files");
    }
    if let Some(scene) = picture.as_ref().map(|picture| &picture.scene) {
        let header = scene.timeline.capture().header();
        if !header.simulated.is_empty() {
            let badge = RichText::new(" SIMULATED ")
                .small()
                .color(palette.panel)
                .background_color(palette.warning);
            ui.label(badge).on_hover_text(plain(&format!(
                "Not recorded, but made up: {}.",
                header.simulated.join(", ")
            )));
        }
        parts.extend(header.game.as_deref().map(plain));
        parts.extend(scene.facts.iter().cloned());
    }
    ui.add(Label::new(parts.join("  ·  ")).truncate());
}
