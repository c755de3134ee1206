//! What is drawn across the tracks: incidents, the selection and the cursor.

use egui::{Color32, Mesh, Painter, Rect, Stroke, emath::GuiRounding};
use snapscope_core::diagnosis::Incident;

use crate::{
    figures::diagnosis::is_shaded,
    window::{
        state::Document,
        widgets::{theme::Palette, time_axis::TimeAxis},
    },
};

/// More would hide the tracks.
const MAX_INCIDENTS: usize = 40;
const WORST_WIDTH: f32 = 12.0;
const WORST_OPACITY: f32 = 0.25;

pub fn incidents(painter: &Painter, axis: &TimeAxis, incidents: &[Incident], palette: &Palette) {
    let tinted = incidents.iter().filter(|incident| is_shaded(incident, &axis.times));
    let tints = tinted.take(MAX_INCIDENTS).map(|incident| {
        let colour = palette.severity(incident.severity).gamma_multiply(0.14);
        (axis.rect_of(&(incident.start_s..incident.end_s)), colour)
    });
    fill_all(painter, tints);
}

/// As one shape, since a long session has hundreds.
pub fn fill_all(painter: &Painter, rects: impl Iterator<Item = (Rect, Color32)>) {
    let mut mesh = Mesh::default();
    for (rect, colour) in rects {
        mesh.add_colored_rect(rect.round_to_pixels(painter.pixels_per_point()), colour);
    }
    painter.add(mesh);
}

/// A band at the selected incident's worst moment. One that goes on and on has no tint of its own.
pub fn worst_moment(painter: &Painter, axis: &TimeAxis, document: &Document, palette: &Palette) {
    if let Some(incident) = &document.selection.incident
        && !is_shaded(incident, &axis.times)
    {
        let colour = palette.severity(incident.severity).gamma_multiply(WORST_OPACITY);
        let stroke = Stroke::new(WORST_WIDTH, colour);
        painter.vline(axis.x(incident.worst_s), axis.rect.y_range(), stroke);
    }
}

/// What lies outside the selection is dimmed. A tint on the inside would change the colours there.
pub fn selection(painter: &Painter, axis: &TimeAxis, document: &Document, palette: &Palette) {
    if let Some(selected) = &document.selection.times {
        let inside = axis.rect_of(selected);
        for outside in [axis.rect.with_max_x(inside.left()), axis.rect.with_min_x(inside.right())] {
            if outside.is_positive() {
                painter.rect_filled(outside, 0.0, palette.backdrop.gamma_multiply(0.45));
            }
        }
        for x in [inside.left(), inside.right()] {
            painter.vline(x, axis.rect.y_range(), Stroke::new(1.0, palette.replay));
        }
    }
}

pub fn cursor(painter: &Painter, axis: &TimeAxis, document: &Document, palette: &Palette) {
    let x = axis.x(document.view.cursor);
    painter.vline(x, axis.rect.y_range(), Stroke::new(1.3, palette.text));
}
