//! What is drawn across the tracks: incidents, flags, the selection and the cursor.

use egui::{Align2, FontId, Painter, Rect, Shape, Stroke, pos2, vec2};
use snapscope_core::diagnosis::Diagnosis;

use super::plot::Axis;
use crate::window::{
    analysis::{Flag, FlagKind},
    theme::Palette,
    view::View,
};

/// More would hide the tracks.
const MAX_INCIDENTS: usize = 40;
const ALWAYS_TINTED_S: f64 = 2.0;
const MAX_FLAGS: usize = 40;
const MAX_FLAG_CHARS: usize = 48;

pub fn incidents(painter: &Painter, axis: &Axis, diagnosis: &Diagnosis, palette: &Palette) {
    // One that goes on all the time would only tint the whole.
    let longest_s = (axis.times.end - axis.times.start) / 2.0;
    let in_view = diagnosis.incidents.iter().filter(|it| {
        it.end_s >= axis.times.start
            && it.start_s <= axis.times.end
            && (it.end_s - it.start_s < ALWAYS_TINTED_S || it.end_s - it.start_s < longest_s)
    });
    for incident in in_view.take(MAX_INCIDENTS) {
        let colour = palette.severity(incident.severity).gamma_multiply(0.14);
        painter.rect_filled(axis.span(&(incident.start_s..incident.end_s)), 0.0, colour);
    }
}

/// `recorded` is in order of time. Labels go along the top, where there is room.
pub fn flags(painter: &Painter, axis: &Axis, recorded: &[Flag], own: &[Flag], palette: &Palette) {
    let bound = |time: f64| recorded.partition_point(|flag| flag.time < time);
    let in_view = &recorded[bound(axis.times.start)..bound(axis.times.end)];
    let mut labels = Vec::<Rect>::new();
    for flag in own.iter().chain(in_view.iter().step_by(in_view.len().div_ceil(MAX_FLAGS).max(1))) {
        let colour = match flag.kind {
            FlagKind::Mark => palette.warning,
            FlagKind::Setting => palette.good,
            FlagKind::Break => palette.weak,
        };
        let (x, rect) = (axis.x(flag.time), axis.rect);
        let line = [pos2(x, rect.top()), pos2(x, rect.bottom())];
        painter.extend(Shape::dashed_line(&line, Stroke::new(1.0, colour), 6.0, 6.0));
        let text = flag.text.chars().take(MAX_FLAG_CHARS).collect();
        let galley = painter.layout_no_wrap(text, FontId::proportional(11.0), palette.panel);
        let fits = x + galley.size().x + 6.0 < rect.right();
        let anchor = if fits { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
        let row = |row: f32| {
            anchor.anchor_size(
                pos2(x, rect.top() + 19.0 + 15.0 * row),
                galley.size() + vec2(6.0, 0.0),
            )
        };
        if let Some(label) = [0.0, 1.0, 2.0]
            .map(row)
            .into_iter()
            .find(|it| labels.iter().all(|other| !other.intersects(*it)))
        {
            painter.rect_filled(label, 2.0, colour);
            painter.galley(label.min + vec2(3.0, 0.0), galley, palette.panel);
            labels.push(label);
        }
    }
}

pub fn cursor(painter: &Painter, axis: &Axis, view: &View, palette: &Palette) {
    if let Some(selection) = &view.selection {
        painter.rect_filled(axis.span(selection), 0.0, palette.replay.gamma_multiply(0.14));
    }
    painter.vline(axis.x(view.cursor), axis.rect.y_range(), Stroke::new(1.3, palette.text));
}
