//! The entities that are alive at the cursor, and the state of each.

use egui::{Label, RichText, ScrollArea, Sides, Ui};
use snapscope_core::{event::Mode, timeline::Subject};

use crate::{
    figures::plain,
    window::{
        analysis::Picture,
        session::Focus,
        theme::{self, Palette},
    },
};

const ROW_HEIGHT: f32 = 22.0;
const MAX_ROWS: f32 = 8.5;

pub fn ui(ui: &mut Ui, picture: &Picture, focus: &mut Focus) {
    let timeline = &picture.scene.timeline;
    let Some(frame) =
        timeline.frame_at(focus.view.cursor).filter(|_| !timeline.capture().entities().is_empty())
    else {
        return;
    };
    let alive: Vec<_> =
        picture.scene.alive_in(frame).filter(|&it| timeline.entity(it).is_some()).collect();
    let selected = picture.subject_in(frame);
    theme::section(ui, "Entities");
    // Its height does not follow the cursor, or all below it would jump as shots come and go.
    let height = ROW_HEIGHT * (timeline.capture().entities().len() as f32).min(MAX_ROWS);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical()
            .id_salt("cast")
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height);
        list.show_rows(ui, ROW_HEIGHT, alive.len(), |ui, rows| {
            for &subject in &alive[rows] {
                if ui
                    .push_id(subject, |ui| {
                        row(ui, picture, subject, frame, selected == Some(subject))
                    })
                    .inner
                {
                    focus.subject = Some(subject);
                }
            }
        });
    });
}

/// Says whether it was clicked.
fn row(ui: &mut Ui, picture: &Picture, subject: Subject, frame: usize, is_selected: bool) -> bool {
    let (timeline, palette) = (&picture.scene.timeline, Palette::of(ui));
    let (name, playback) = (plain(&timeline.label(subject)), &picture.truest().playback);
    let is_starved = playback.moment(subject, frame).is_some_and(|moment| moment.is_starved());
    let state = match playback.mode(subject, frame) {
        _ if timeline.entity(subject).is_some_and(|entity| entity.is_owned()) => {
            RichText::new("owned").weak()
        }
        Some(mode) if mode.runs_ahead() => RichText::new(mode.name()).weak(),
        _ if is_starved => RichText::new("starved").color(palette.bad),
        Some(Mode::Held) => RichText::new("held").weak(),
        _ => RichText::new(""),
    };
    let colour = if is_selected { palette.replay } else { palette.text };
    let label = |ui: &mut Ui| ui.add(Label::new(RichText::new(&name).color(colour)).truncate());
    theme::row(ui, &name, false, |ui| {
        _ = Sides::new().shrink_left().height(16.0).show(ui, label, |ui| ui.label(state))
    })
    .clicked()
}
