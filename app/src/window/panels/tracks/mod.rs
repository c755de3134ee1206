//! The tracks, which share one time axis, and the gestures on them.

mod axis;
mod overlay;
mod plot;
mod plot_row;
mod rows;
mod scales;
mod strips;

use egui::{
    Align, PointerButton, Pos2, Rect, Response, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2,
};

pub use self::rows::values_at;
use self::{axis::TimeAxis, plot::Plot, plot_row::PlotRow, scales::Scales};
use super::shown::Shown;
use crate::window::{
    analysis::AnalysisResult,
    state::Document,
    widgets::{clickable, theme::Palette},
};

/// Room for the labels of the scales, on the left.
const GUTTER: f32 = 42.0;
const OVERVIEW_HEIGHT: f32 = 28.0;
const RULER_HEIGHT: f32 = 20.0;
const GAP: f32 = 4.0;
const MIN_ROW_HEIGHT: f32 = 56.0;
/// The rest are scrolled to.
const MAX_ROWS_IN_VIEW: usize = 7;
/// This share of one more row shows at the bottom, to say that there are more.
const PEEKING_SHARE: f32 = 0.4;

#[derive(Default)]
pub struct TracksPanel {
    scales: Scales,
    /// The time at which the drag that selects began.
    drag_start_time: Option<f64>,
    pub hovered_time: Option<f64>,
}

impl TracksPanel {
    pub fn ui(&mut self, ui: &mut Ui, shown: &mut Shown<'_>, result: &AnalysisResult) {
        let whole = ui.available_rect_before_wrap();
        let (overview, rest) = whole.split_top_bottom_at_y(whole.top() + OVERVIEW_HEIGHT);
        let rest = rest.with_min_y(rest.top() + GAP);
        let (stack, ruler) = rest.split_top_bottom_at_y(whole.bottom() - RULER_HEIGHT);
        if stack.width() < 2.0 * GUTTER || stack.height() < GAP {
            return;
        }
        let past_gutter = |rect: Rect| rect.with_min_x(rect.left() + GUTTER);
        strips::overview(ui, past_gutter(overview), shown, result);
        let axis = TimeAxis { rect: past_gutter(stack), times: shown.document.view.times.clone() };
        strips::ruler(ui, &axis.with_rect(past_gutter(ruler)), shown.document);
        self.scales.forget_if_stale(&axis.times, result);
        ui.scope_builder(UiBuilder::new().max_rect(stack), |ui| {
            let scrolled = ScrollArea::vertical().auto_shrink(false);
            scrolled.show(ui, |ui| self.stack(ui, &axis, shown, result));
        });

        let painter = ui.painter_at(axis.rect);
        let palette = Palette::of(ui);
        overlay::annotations(
            &painter,
            &axis,
            &result.capture.annotations,
            &shown.document.marks,
            palette,
        );
        overlay::cursor_and_selection(&painter, &axis, shown.document, palette);
        if let Some(time) = self.hovered_time {
            let stroke = Stroke::new(1.0, palette.weak.gamma_multiply(0.5));
            painter.vline(axis.x(time), axis.rect.y_range(), stroke);
        }
    }

    /// The rows, one above another.
    fn stack(
        &mut self,
        ui: &mut Ui,
        axis: &TimeAxis,
        shown: &mut Shown<'_>,
        result: &AnalysisResult,
    ) {
        let rows = rows::rows(result, &shown.analysis.trade_offs);
        let pitch = row_pitch(axis.rect.height(), rows.len());
        let size = vec2(ui.available_width(), pitch * rows.len() as f32);
        let (all, _) = ui.allocate_exact_size(size, Sense::hover());
        let response = clickable::canvas(ui, all.with_min_x(axis.rect.left()), "Tracks");
        self.gestures(ui, &response, axis, shown.document);

        let incidents = shown.incidents();
        let selection = &mut shown.document.selection;
        let evidence = selection.incident.as_ref().map(|incident| incident.track);
        let is_dragging = ui.input(|input| input.pointer.any_down());
        for (index, row) in rows.iter().enumerate() {
            let top = all.top() + pitch * index as f32;
            let rect = Rect::from_x_y_ranges(axis.rect.x_range(), top..=top + pitch - GAP);
            let is_evidence = evidence == Some(row.track.id);
            if is_evidence && std::mem::take(&mut selection.reveals_incident) {
                ui.scroll_to_rect(rect, None::<Align>);
            }
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let painter = ui.painter_at(rect);
            let scale = self.scales.of(row, &axis.times, is_dragging);
            let plot = Plot { painter: &painter, axis: axis.with_rect(rect), scale };
            let plot_row = PlotRow { row, plot, palette: Palette::of(ui) };
            plot_row.paint(ui.painter(), incidents, is_evidence);
            if let Some(pointer) = response.hover_pos()
                && rect.contains(pointer)
                && !response.dragged()
            {
                let describe =
                    |ui: &mut Ui| plot_row.describe(ui, axis.time(pointer.x), result.timeline());
                response.clone().on_hover_ui_at_pointer(describe);
            }
        }
    }

    fn gestures(&mut self, ui: &Ui, response: &Response, axis: &TimeAxis, document: &mut Document) {
        let view = &mut document.view;
        let time_of = |pos: Pos2| axis.time(pos.x).clamp(0.0, view.duration_s());
        self.hovered_time = response.hover_pos().map(time_of);
        if response.drag_started_by(PointerButton::Primary) {
            self.drag_start_time = ui.input(|input| input.pointer.press_origin()).map(time_of);
        }
        match (response.interact_pointer_pos().map(time_of), self.drag_start_time) {
            _ if response.double_clicked() => view.show_all(),
            (Some(time), _) if response.clicked() => view.seek(time),
            (Some(time), Some(start)) if response.dragged_by(PointerButton::Primary) => {
                document.selection.times =
                    (time != start).then(|| time.min(start)..time.max(start));
                view.is_following = false;
            }
            _ if response.dragged() => view.pan(-axis.seconds(response.drag_delta().x)),
            _ => {}
        }
        if let Some(time) = self.hovered_time {
            let zoom = ui.input(|input| input.zoom_delta());
            let scroll = ui.input(|input| input.smooth_scroll_delta.x);
            if zoom != 1.0 {
                view.zoom(zoom.into(), time);
            } else if scroll != 0.0 {
                view.pan(-axis.seconds(scroll));
            }
        }
    }
}

/// The height of a row and the gap below it.
fn row_pitch(room: f32, row_count: usize) -> f32 {
    let with_room = (room / MIN_ROW_HEIGHT) as usize;
    let in_view = with_room.min(row_count).clamp(1, MAX_ROWS_IN_VIEW);
    let peeking = if in_view < row_count { PEEKING_SHARE } else { 0.0 };
    room / (in_view as f32 + peeking)
}
