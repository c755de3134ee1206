//! The two strips around the tracks: the overview of the whole session, and the ruler.

use egui::{Align2, FontId, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2};
use snapscope_core::diagnosis::Diagnosis;

use super::{
    catalogue::Style,
    overlay,
    plot::{Axis, Plot},
};
use crate::{
    figures,
    window::{
        analysis::Picture,
        theme::{self, Palette},
        view::View,
    },
};

const MAX_INCIDENTS: usize = 200;
const TICK_PITCH: f32 = 80.0;

pub fn interact(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, name));
    response
}

pub fn overview(
    ui: &Ui,
    rect: Rect,
    picture: &Picture,
    diagnosis: Option<&Diagnosis>,
    view: &mut View,
) {
    let axis = Axis { rect, times: 0.0..view.duration_s().max(view.times.end) };
    let response = interact(ui, rect, "Overview");
    if let Some(pointer) = response.interact_pointer_pos() {
        let time = axis.time(pointer.x);
        view.pan(time - view.times.start.midpoint(view.times.end));
        view.seek(time);
    }

    let (painter, palette) = (ui.painter_at(rect), Palette::of(ui));
    painter.rect_filled(rect, 0.0, palette.panel);
    let arrivals = &picture.scene.tracks.arrivals_ms;
    let plot = Plot {
        painter: &painter,
        axis: axis.clone(),
        scale: [0.0, arrivals.band().max.clamp(50.0, 1e3)],
    };
    plot.columns(arrivals, Style::Stems, palette.raised.lerp_to_gamma(palette.weak, 0.3));
    let incidents = diagnosis.map_or(&[][..], |it| &it.incidents);
    for incident in incidents.iter().take(MAX_INCIDENTS).rev() {
        let share = (incident.damage_ms / incidents[0].damage_ms).sqrt().max(0.25) as f32;
        let colour = palette.severity(incident.severity);
        let bar = axis.span(&(incident.worst_s..incident.worst_s));
        painter.rect_filled(
            bar.with_min_y(rect.bottom() - share * (rect.height() - 3.0)),
            0.0,
            colour,
        );
        painter.rect_filled(
            axis.span(&(incident.start_s..incident.end_s)).with_min_y(rect.bottom() - 2.0),
            0.0,
            colour,
        );
    }
    let frame = Stroke::new(1.0, palette.replay.gamma_multiply(0.7));
    painter.rect(
        axis.span(&view.times),
        2.0,
        palette.replay.gamma_multiply(0.1),
        frame,
        StrokeKind::Inside,
    );
    overlay::cursor(&painter, &axis, view, palette);
    response.on_hover_text(
        "The whole session: transit in grey, incidents in colour. Click or drag to go there.",
    );
}

/// The times that get a label on the ruler and a line across the tracks, and their step.
pub fn ticks(axis: &Axis) -> (f64, impl Iterator<Item = f64> + use<>) {
    let least_s = axis.seconds(TICK_PITCH);
    let on_a_clock = [10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0];
    let step_s = on_a_clock.into_iter().find(|&it| it >= least_s).filter(|_| least_s > 5.0);
    let step_s = step_s.unwrap_or_else(|| figures::round_step(least_s));
    (step_s, theme::multiples(step_s, axis.times.start, axis.times.end))
}

pub fn ruler(ui: &Ui, axis: &Axis, view: &mut View) {
    let response = interact(ui, axis.rect, "Ruler");
    if let Some(pointer) = response.interact_pointer_pos() {
        view.seek(axis.time(pointer.x).clamp(axis.times.start, axis.times.end));
    }
    let (palette, font) = (Palette::of(ui), FontId::proportional(11.0));
    let (painter, y) = (ui.painter(), axis.rect.center().y);
    painter.text(
        pos2(axis.rect.left() - 5.0, y),
        Align2::RIGHT_CENTER,
        "local",
        font.clone(),
        palette.weak,
    );
    let (step_s, ticks) = ticks(axis);
    for time in ticks.filter(|&time| axis.rect.shrink(14.0).x_range().contains(axis.x(time))) {
        let label = figures::clock(time, theme::decimals(step_s));
        painter.text(
            pos2(axis.x(time), y),
            Align2::CENTER_CENTER,
            label,
            font.clone(),
            palette.weak,
        );
    }
    overlay::cursor(&ui.painter_at(axis.rect), axis, view, palette);
    response.on_hover_text("Time on the receiver's clock, from the first event. Drag to scrub.");
}
