//! The two strips around the tracks: the overview of the whole session, and the ruler.

use egui::{Align2, FontId, Painter, Rect, Stroke, StrokeKind, Ui, pos2};
use snapscope_core::{diagnosis::Incident, tracks::TrackId};

use super::{overlay, plot::Plot};
use crate::window::{
    analysis::AnalysisResult,
    panels::shown::Shown,
    state::Document,
    widgets::{clickable, theme::Palette, time_axis::TimeAxis},
};

const MAX_INCIDENTS: usize = 200;
/// The overview's scale reaches the slowest packet, but at least and at most this far.
const MIN_TRANSIT_SCALE_MS: f32 = 50.0;
const MAX_TRANSIT_SCALE_MS: f32 = 1000.0;
/// The mildest incident's bar is this share of the height of the worst.
const MIN_BAR_SHARE: f64 = 0.25;

pub fn overview(ui: &Ui, rect: Rect, shown: &mut Shown<'_>, result: &AnalysisResult) {
    let view = &mut shown.document.view;
    let axis = TimeAxis { rect, times: 0.0..view.duration_s().max(view.times.end) };
    let response = clickable::canvas(ui, rect, "Overview");
    if let Some(pointer) = response.interact_pointer_pos() {
        let time = axis.time(pointer.x);
        view.pan(time - view.times.start.midpoint(view.times.end));
        view.seek(time);
    }
    let in_view = axis.rect_of(&view.times);

    let painter = ui.painter_at(rect);
    let palette = Palette::of(ui);
    painter.rect_filled(rect, 0.0, palette.panel);
    if let Some(arrivals) = result.capture.tracks.get(TrackId::Arrivals) {
        let top = arrivals.series.band().max.clamp(MIN_TRANSIT_SCALE_MS, MAX_TRANSIT_SCALE_MS);
        let plot = Plot { painter: &painter, axis: axis.clone(), scale: [0.0, top] };
        plot.columns(arrivals, palette.raised.lerp_to_gamma(palette.weak, 0.3));
    }
    incident_bars(&painter, &axis, shown.incidents(), palette);
    let outline = Stroke::new(1.0, palette.replay.gamma_multiply(0.7));
    painter.rect(in_view, 2.0, palette.replay.gamma_multiply(0.1), outline, StrokeKind::Inside);
    overlay::selection(&painter, &axis, shown.document, palette);
    overlay::cursor(&painter, &axis, shown.document, palette);
    response.on_hover_text(
        "The whole session: transit in grey, incidents in colour. Click or drag to go there.",
    );
}

/// Each has a bar at its worst moment, as high as it is bad, and a line below for as long as it lasts.
fn incident_bars(painter: &Painter, axis: &TimeAxis, incidents: &[Incident], palette: &Palette) {
    let Some(worst) = incidents.first() else { return };
    let bottom = axis.rect.bottom();
    let bars = incidents.iter().take(MAX_INCIDENTS).rev().flat_map(|incident| {
        let share = (incident.damage_ms / worst.damage_ms).sqrt().max(MIN_BAR_SHARE);
        let height = share as f32 * (axis.rect.height() - 3.0);
        let colour = palette.severity(incident.severity);
        let bar = axis.rect_of(&(incident.worst_s..incident.worst_s));
        let duration = axis.rect_of(&(incident.start_s..incident.end_s));
        [(bar.with_min_y(bottom - height), colour), (duration.with_min_y(bottom - 2.0), colour)]
    });
    overlay::fill_all(painter, bars);
}

pub fn ruler(ui: &Ui, axis: &TimeAxis, document: &mut Document) {
    let response = clickable::canvas(ui, axis.rect, "Ruler");
    if let Some(pointer) = response.interact_pointer_pos() {
        document.view.seek(axis.time(pointer.x).clamp(axis.times.start, axis.times.end));
    }
    let palette = Palette::of(ui);
    let place = pos2(axis.rect.left() - 5.0, axis.rect.center().y);
    ui.painter().text(
        place,
        Align2::RIGHT_CENTER,
        "local",
        FontId::proportional(11.0),
        palette.weak,
    );
    axis.paint_labels(ui.painter(), palette);
    let painter = ui.painter_at(axis.rect);
    overlay::selection(&painter, axis, document, palette);
    overlay::cursor(&painter, axis, document, palette);
    response.on_hover_text("Time on the receiver's clock, from the first event. Drag to scrub.");
}
