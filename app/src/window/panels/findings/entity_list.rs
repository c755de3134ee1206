//! The entities that are alive at the cursor, and the state of each.

use egui::{Label, Response, RichText, ScrollArea, Sides, Ui};
use snapscope_core::{event::Mode, timeline::Subject};

use crate::{
    figures::plain,
    window::{
        analysis::AnalysisResult,
        state::Document,
        widgets::{clickable, text, theme::Palette},
    },
};

const ROW_HEIGHT: f32 = 22.0;
/// The half row says that there are more.
const MAX_ROWS: f32 = 8.5;

pub fn ui(ui: &mut Ui, result: &AnalysisResult, document: &mut Document) {
    let timeline = result.timeline();
    let entity_count = timeline.capture().entities().len();
    let Some(frame) = timeline.frame_at(document.view.cursor) else { return };
    if entity_count == 0 {
        return;
    }
    let alive = result.capture.alive_in(frame);
    let alive = Vec::from_iter(alive.filter(|&subject| timeline.entity(subject).is_some()));
    let selected = result.subject_in(frame);
    text::section(ui, "Entities");
    // Its height does not follow the cursor, or all below it would jump as entities come and go.
    let height = ROW_HEIGHT * (entity_count as f32).min(MAX_ROWS);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical()
            .id_salt("entities")
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height);
        list.show_rows(ui, ROW_HEIGHT, alive.len(), |ui, visible| {
            for &subject in &alive[visible] {
                let is_selected = selected == Some(subject);
                let row = ui.push_id(subject, |ui| row(ui, result, subject, frame, is_selected));
                if row.inner.clicked() {
                    document.selection.subject = Some(subject);
                }
            }
        });
    });
}

fn row(
    ui: &mut Ui,
    result: &AnalysisResult,
    subject: Subject,
    frame: usize,
    is_selected: bool,
) -> Response {
    let palette = Palette::of(ui);
    let name = plain(&result.timeline().label(subject));
    let playback = &result.recorded_or_replay().playback;
    let entity = result.timeline().entity(subject);
    let is_owned = entity.is_some_and(|entity| entity.is_owned());
    let kind = entity.and_then(|entity| entity.kind());
    let is_left_out = kind.is_some_and(|kind| result.request.choices.left_out_kinds.contains(kind));
    // One that rests gets no samples in a game that sends only changes, and lacks nothing.
    let is_judged = playback.scored(subject).any(|frames| frames.contains(&frame));
    let is_starved =
        is_judged && playback.moment(subject, frame).is_some_and(|moment| moment.is_starved());
    let state = match playback.mode(subject, frame) {
        _ if is_owned => RichText::new("owned").weak(),
        _ if is_left_out => RichText::new("left out").weak(),
        Some(mode) if mode.runs_ahead() => RichText::new(mode.name()).weak(),
        _ if is_starved => RichText::new("starved").color(palette.bad),
        Some(Mode::Held) => RichText::new("held").weak(),
        _ => RichText::new(""),
    };
    let colour = if is_selected { palette.replay } else { palette.text };
    let label = Label::new(RichText::new(&name).color(colour)).truncate();
    clickable::row(ui, &name, false, |ui| {
        Sides::new().shrink_left().height(16.0).show(ui, |ui| ui.add(label), |ui| ui.label(state));
    })
}
