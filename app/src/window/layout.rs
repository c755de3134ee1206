//! Where a session's panels go, and what stands in for them until there is something to show.

use egui::{Align2, CentralPanel, FontId, Frame, Id, LayerId, Margin, Order, Panel, RichText, Ui};

use super::{
    action::{Action, Actions},
    findings,
    session::Session,
    theme::Palette,
    tracks::Content,
    welcome,
};

/// A frame that took longer than this moves the playhead no further, so that no hitch is skipped.
const MAX_STEP_S: f32 = 0.1;
const STEERING_HINT: &str = "Arrow keys steer, X shoots";

pub fn ui(ui: &mut Ui, session: &mut Session, actions: &mut Actions) {
    let Some(picture) = session
        .picture()
        .filter(|it| session.source.live.is_none() || !it.scene.timeline.frames().is_empty())
    else {
        CentralPanel::default().show(ui, |ui| waiting(ui, session, actions));
        return;
    };
    if session.focus.view.advance(ui.input(|input| input.stable_dt).min(MAX_STEP_S).into()) {
        ui.request_repaint();
    }
    let palette = Palette::of(ui);
    let side = Frame::NONE.fill(palette.panel).inner_margin(Margin::symmetric(12, 10));
    Panel::left("findings").frame(side).default_size(270.0).size_range(200.0..=480.0).show(
        ui,
        |ui| {
            findings::ui(ui, session, &picture, actions);
        },
    );
    Panel::right("controls").frame(side).default_size(272.0).size_range(250.0..=480.0).show(
        ui,
        |ui| {
            session.controls.ui(
                ui,
                &picture,
                &session.analysis,
                &session.source,
                session.focus.view.cursor,
                actions,
            );
        },
    );
    CentralPanel::default().frame(Frame::NONE.fill(palette.backdrop).inner_margin(6)).show(
        ui,
        |ui| {
            let (height, below) = (ui.available_height(), Margin { bottom: 6, ..Margin::ZERO });
            let world = Panel::top(picture.scene.stage.is_some())
                .frame(Frame::NONE.inner_margin(below))
                .show_separator_line(false);
            let world = match picture.scene.stage {
                Some(_) => world
                    .resizable(true)
                    .default_size(0.32 * height)
                    .size_range(60.0..=(0.8 * height).max(60.0)),
                None => world.exact_size(40.0),
            };
            world.show(ui, |ui| {
                let settings =
                    session.controls.settings_at(&picture, session.focus.view.cursor).current;
                let hint = session.steerable_demo().map(|_| STEERING_HINT);
                session.world.ui(ui, &picture, &settings, hint, &mut session.focus);
            });
            let diagnosis = session.diagnosis();
            let survey = &session.analysis.survey.answer;
            let content = Content {
                picture: &picture,
                survey,
                diagnosis: diagnosis.as_deref(),
                marks: &session.marks,
            };
            session.tracks.ui(ui, &content, &mut session.focus);
        },
    );
}

fn waiting(ui: &mut Ui, session: &Session, actions: &mut Actions) {
    ui.add_space(0.25 * ui.available_height());
    ui.vertical_centered(|ui| {
        ui.set_max_width(640.0);
        ui.spacing_mut().item_spacing.y = 12.0;
        let status = session.source.live.as_ref().map(|live| live.connection().status());
        if let Some(error) = &session.analysis.error {
            ui.label(RichText::new(error).color(Palette::of(ui).bad));
        } else if let Some(status) = &status {
            ui.heading(crate::figures::plain(&status.to_string()));
            status.problem.iter().for_each(|it| {
                _ = ui.colored_label(Palette::of(ui).warning, crate::figures::plain(it))
            });
            if session.source.is_connected() {
                ui.weak("The game has recorded no snapshot or frame yet.");
            } else if session.source.demo.is_none() {
                ui.weak("Start the game when you like. In Rust, it needs this line:");
                welcome::code(ui, &welcome::starter(status));
            }
        } else {
            ui.heading(format!("Opening {}", session.source.name()));
        }
        if ui.button("Cancel").clicked() {
            actions.push(Action::Close);
        }
    });
}

/// Dims the window while a file is dragged over it.
pub fn drop_target(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop target")));
        let (rect, palette) = (ui.content_rect(), Palette::of(ui));
        painter.rect_filled(rect, 0.0, palette.backdrop.gamma_multiply(0.85));
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            FontId::proportional(24.0),
            palette.text,
        );
    }
}
