//! What is drawn across the tracks: incidents, annotations, the selection and the cursor.

use egui::{Align2, FontId, Painter, Rect, Shape, Stroke, pos2, vec2};
use snapscope_core::diagnosis::Incident;

use super::axis::TimeAxis;
use crate::{
    figures::diagnosis::is_shaded,
    window::{
        state::{Annotation, AnnotationKind, Document},
        widgets::theme::Palette,
    },
};

/// More would hide the tracks.
const MAX_INCIDENTS: usize = 40;
const MAX_ANNOTATIONS: usize = 40;
const MAX_LABEL_CHARS: usize = 48;
/// A label takes the first of these distances from the top at which it covers no other.
const LABEL_OFFSETS: [f32; 3] = [19.0, 34.0, 49.0];

pub fn incidents(painter: &Painter, axis: &TimeAxis, incidents: &[Incident], palette: &Palette) {
    let tinted = incidents.iter().filter(|incident| is_shaded(incident, &axis.times));
    for incident in tinted.take(MAX_INCIDENTS) {
        let colour = palette.severity(incident.severity).gamma_multiply(0.14);
        painter.rect_filled(axis.rect_of(&(incident.start_s..incident.end_s)), 0.0, colour);
    }
}

/// A dashed line for each, with its label where there is room. `recorded` is in order of time.
pub fn annotations(
    painter: &Painter,
    axis: &TimeAxis,
    recorded: &[Annotation],
    users_marks: &[Annotation],
    palette: &Palette,
) {
    let count_before = |time: f64| recorded.partition_point(|annotation| annotation.time < time);
    let in_view = &recorded[count_before(axis.times.start)..count_before(axis.times.end)];
    let stride = in_view.len().div_ceil(MAX_ANNOTATIONS).max(1);
    let mut labels = Vec::<Rect>::new();
    for annotation in users_marks.iter().chain(in_view.iter().step_by(stride)) {
        let colour = match annotation.kind {
            AnnotationKind::Mark => palette.warning,
            AnnotationKind::Setting => palette.good,
            AnnotationKind::Interruption => palette.weak,
        };
        let x = axis.x(annotation.time);
        let line = [pos2(x, axis.rect.top()), pos2(x, axis.rect.bottom())];
        painter.extend(Shape::dashed_line(&line, Stroke::new(1.0, colour), 6.0, 6.0));

        let text = annotation.text.chars().take(MAX_LABEL_CHARS).collect();
        let galley = painter.layout_no_wrap(text, FontId::proportional(11.0), palette.panel);
        let size = galley.size() + vec2(6.0, 0.0);
        let anchor =
            if x + size.x < axis.rect.right() { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
        let places =
            LABEL_OFFSETS.map(|offset| anchor.anchor_size(pos2(x, axis.rect.top() + offset), size));
        let is_free = |place: &Rect| labels.iter().all(|label| !label.intersects(*place));
        if let Some(place) = places.into_iter().find(is_free) {
            painter.rect_filled(place, 2.0, colour);
            painter.galley(place.min + vec2(3.0, 0.0), galley, palette.panel);
            labels.push(place);
        }
    }
}

pub fn cursor_and_selection(
    painter: &Painter,
    axis: &TimeAxis,
    document: &Document,
    palette: &Palette,
) {
    if let Some(selected) = &document.selection.times {
        painter.rect_filled(axis.rect_of(selected), 0.0, palette.replay.gamma_multiply(0.14));
    }
    let x = axis.x(document.view.cursor);
    painter.vline(x, axis.rect.y_range(), Stroke::new(1.3, palette.text));
}
