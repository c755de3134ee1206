//! The tracks, which share one time axis, and the gestures on them.

mod catalogue;
mod lane;
mod overlay;
mod plot;
mod strips;

use std::ops::Range;

use egui::{
    Align, PointerButton, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder,
    vec2,
};
use snapscope_core::{diagnosis::Diagnosis, timeline::Subject, tracks::Band};

use self::{
    catalogue::{Layer, TRACKS},
    lane::Lane,
    plot::{Axis, Plot},
};
use super::{
    analysis::{Flag, Picture, Survey},
    session::Focus,
    theme::Palette,
    view::View,
};

const GUTTER: f32 = 42.0;
const OVERVIEW_HEIGHT: f32 = 28.0;
const RULER_HEIGHT: f32 = 20.0;
const GAP: f32 = 4.0;
const MIN_TRACK_HEIGHT: f32 = 56.0;
/// The rest are scrolled to.
const MAX_TRACKS_IN_VIEW: usize = 7;

/// What the scales were fitted to: the times, the scene's revision, the subject and the engine. Its
/// settings are not among that, so a slider moves no scale.
type Fitting = (Range<f64>, u64, Option<Subject>, &'static str);

#[derive(Default)]
pub struct Tracks {
    fitted_to: Option<Fitting>,
    scales: [Option<[f32; 2]>; TRACKS.len()],
    /// Where a selection began.
    anchor: Option<f64>,
    /// The time under the pointer, about which keys zoom.
    pub hovered: Option<f64>,
}

/// What the tracks show.
pub struct Content<'a> {
    pub picture: &'a Picture,
    pub survey: &'a Survey,
    pub diagnosis: Option<&'a Diagnosis>,
    pub marks: &'a [Flag],
}

impl Tracks {
    pub fn ui(&mut self, ui: &mut Ui, content: &Content<'_>, focus: &mut Focus) {
        let whole = ui.available_rect_before_wrap();
        let (overview, rest) = whole.split_top_bottom_at_y(whole.top() + OVERVIEW_HEIGHT);
        let (stack, ruler) =
            rest.with_min_y(rest.top() + GAP).split_top_bottom_at_y(whole.bottom() - RULER_HEIGHT);
        if stack.width() < 2.0 * GUTTER || stack.height() < GAP {
            return;
        }
        let inset = |rect: Rect| rect.with_min_x(rect.left() + GUTTER);
        strips::overview(ui, inset(overview), content.picture, content.diagnosis, &mut focus.view);
        let axis = Axis { rect: inset(stack), times: focus.view.times.clone() };
        strips::ruler(ui, &axis.with_rect(inset(ruler)), &mut focus.view);
        let fitted_to = Some((
            axis.times.clone(),
            content.picture.scene.revision,
            content.picture.subject,
            content.picture.given.engine().name,
        ));
        if std::mem::replace(&mut self.fitted_to, fitted_to) != self.fitted_to {
            self.scales = Default::default();
        }
        ui.scope_builder(UiBuilder::new().max_rect(stack), |ui| {
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| self.stack(ui, &axis, content, focus));
        });

        let (painter, palette) = (ui.painter_at(axis.rect), Palette::of(ui));
        overlay::flags(&painter, &axis, &content.picture.scene.flags, content.marks, palette);
        overlay::cursor(&painter, &axis, &focus.view, palette);
        if let Some(time) = self.hovered {
            painter.vline(
                axis.x(time),
                axis.rect.y_range(),
                Stroke::new(1.0, palette.weak.gamma_multiply(0.5)),
            );
        }
    }

    fn stack(&mut self, ui: &mut Ui, axis: &Axis, content: &Content<'_>, focus: &mut Focus) {
        let (picture, palette) = (content.picture, Palette::of(ui));
        let layers = TRACKS.iter().map(|track| track.layers(picture, content.survey, palette));
        let shown: Vec<_> = layers.enumerate().filter(|(_, layers)| !layers.is_empty()).collect();
        let fitting = (axis.rect.height() / MIN_TRACK_HEIGHT)
            .floor()
            .clamp(1.0, shown.len().clamp(1, MAX_TRACKS_IN_VIEW) as f32);
        // Half a track at the bottom says that there are more.
        let pitch =
            axis.rect.height() / if fitting < shown.len() as f32 { fitting + 0.4 } else { fitting };
        let size = vec2(ui.available_width(), pitch * shown.len() as f32);
        let (all, _) = ui.allocate_exact_size(size, Sense::hover());
        let response = strips::interact(ui, all.with_min_x(axis.rect.left()), "Tracks");
        self.gestures(ui, &response, axis, &mut focus.view);

        for (row, (index, layers)) in shown.iter().enumerate() {
            let (track, top) = (&TRACKS[*index], all.top() + pitch * row as f32);
            let rect = Rect::from_x_y_ranges(axis.rect.x_range(), top..=top + pitch - GAP);
            if focus.wanted_track.take_if(|wanted| Some(*wanted) == track.evidence).is_some() {
                ui.scroll_to_rect(rect, None::<Align>);
            }
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let painter = ui.painter_at(rect);
            let plot = Plot {
                painter: &painter,
                axis: axis.with_rect(rect),
                scale: self.scale(ui, *index, layers, axis, picture),
            };
            painter.rect_filled(rect, 0.0, palette.panel);
            for time in strips::ticks(axis).1 {
                painter.vline(axis.x(time), rect.y_range(), Stroke::new(1.0, palette.grid));
            }
            content.diagnosis.inspect(|it| overlay::incidents(&painter, &plot.axis, it, palette));
            let lane = Lane { track, layers, picture, plot, palette };
            lane.paint_scale(ui.painter());
            lane.paint();
            if focus.incident.as_ref().is_some_and(|it| Some(it.track) == track.evidence) {
                painter.rect_stroke(
                    rect,
                    2.0,
                    Stroke::new(1.0, palette.bad.gamma_multiply(0.7)),
                    StrokeKind::Inside,
                );
            }
            if let Some(pointer) =
                response.hover_pos().filter(|&it| rect.contains(it) && !response.dragged())
            {
                response
                    .clone()
                    .on_hover_ui_at_pointer(|ui| lane.describe(ui, axis.time(pointer.x)));
            }
        }
    }

    /// The scale stays put, unless a slider has been let go with the replay wholly off it.
    fn scale(
        &mut self,
        ui: &Ui,
        index: usize,
        layers: &[Layer<'_>],
        axis: &Axis,
        picture: &Picture,
    ) -> [f32; 2] {
        let band = |layer: &Layer<'_>| layer.series.bands(axis.times.clone(), 1)[0];
        let is_at_rest = !ui.input(|input| input.pointer.any_down());
        let is_lost = |scale: &mut [f32; 2]| {
            layers
                .last()
                .map(band)
                .is_some_and(|it| !it.is_empty() && (it.min > scale[1] || it.max < scale[0]))
        };
        self.scales[index].take_if(|scale| is_at_rest && is_lost(scale));
        let fit =
            || TRACKS[index].scale(layers.iter().map(band).fold(Band::EMPTY, Band::union), picture);
        *self.scales[index].get_or_insert_with(fit)
    }

    fn gestures(&mut self, ui: &Ui, response: &Response, axis: &Axis, view: &mut View) {
        let time_of = |pos: egui::Pos2| axis.time(pos.x).clamp(0.0, view.duration_s());
        let (pressed, pointed) = (
            ui.input(|it| it.pointer.press_origin()).map(time_of),
            response.interact_pointer_pos().map(time_of),
        );
        self.hovered = response.hover_pos().map(time_of);
        if response.drag_started_by(PointerButton::Primary) {
            self.anchor = pressed;
        }
        match (pointed, self.anchor) {
            _ if response.double_clicked() => view.show_all(),
            (Some(time), _) if response.clicked() => view.seek(time),
            (Some(time), Some(anchor)) if response.dragged_by(PointerButton::Primary) => {
                view.selection =
                    Some(time.min(anchor)..time.max(anchor)).filter(|it| !it.is_empty());
                view.is_following = false;
            }
            _ if response.dragged() => view.pan(-axis.seconds(response.drag_delta().x)),
            _ => {}
        }
        if let Some(time) = self.hovered {
            let (zoom, scroll) =
                ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta.x));
            if zoom != 1.0 {
                view.zoom(zoom.into(), time);
            } else if scroll != 0.0 {
                view.pan(-axis.seconds(scroll));
            }
        }
    }

    /// Every track's values at a time, as text to paste.
    pub fn values_at(time: f64, picture: &Picture, survey: &Survey, palette: &Palette) -> String {
        let mut text = format!("Time\t\t{}\n", crate::figures::clock(time, 3));
        for track in &TRACKS {
            for layer in track.layers(picture, survey, palette) {
                let value = layer.series.at(time).map(|(_, value)| track.text(value, picture));
                text.extend(
                    value.map(|value| {
                        format!("{}\t{}\t{value}\n", track.title(picture), layer.name)
                    }),
                );
            }
        }
        text
    }
}
