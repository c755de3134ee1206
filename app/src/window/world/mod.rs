//! The world at the cursor, seen along one axis.

mod actors;
mod camera;

use egui::{
    Align, Align2, ComboBox, FontId, Layout, Painter, Rect, Response, Role, Sense, Stroke, Ui,
    UiBuilder, WidgetInfo, vec2,
};
use snapscope_core::{DVec3, engine::Settings, tracks::Stage};

use self::{
    actors::{Actors, TRAIL_S},
    camera::{Camera, Plane},
};
use super::{
    analysis::Picture,
    marker::Marker,
    session::Focus,
    theme::{self, Palette},
};

const HEADER_HEIGHT: f32 = 28.0;
const GRID_PITCH: f64 = 70.0;
const PICK_REACH: f32 = 18.0;

pub struct World {
    plane: Plane,
    is_following: bool,
    is_apart: bool,
    /// Where the user has put the camera. What is not set follows the capture.
    centre: Option<DVec3>,
    zoom: Option<f64>,
}

impl World {
    pub fn new(is_following: bool) -> Self {
        Self { plane: Plane::Top, is_following, is_apart: true, centre: None, zoom: None }
    }

    /// `settings` are the replay's at the cursor, and `hint` is a line for the corner.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        picture: &Picture,
        settings: &Settings,
        hint: Option<&str>,
        focus: &mut Focus,
    ) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER_HEIGHT);
        let (painter, palette) = (ui.painter_at(body), Palette::of(ui));
        ui.painter().rect_filled(rect, 0.0, palette.panel);
        let note = |place, anchor, text: &str| {
            painter.text(place, anchor, text, FontId::proportional(12.0), palette.weak)
        };
        let (Some(stage), true) = (&picture.scene.stage, body.is_positive()) else {
            note(
                body.center(),
                Align2::CENTER_CENTER,
                "No positions were recorded. Record pos to see the world.",
            );
            return;
        };
        let response = ui.interact(body, ui.scope_id().with("world"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "World"));
        let frame = picture.scene.timeline.frame_at(focus.view.cursor);
        let camera = self.camera(stage, body, picture, frame);
        let step = paint_grid(&painter, &camera, palette);
        let is_apart = self.is_apart && self.is_following;
        let actors = frame.map(|frame| Actors {
            painter: &painter,
            camera,
            picture,
            palette,
            frame,
            is_apart,
        });
        let places = actors.map(|actors| actors.paint(settings)).unwrap_or_default();
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let near = places
                .iter()
                .map(|&(subject, place)| (subject, place.distance(pointer)))
                .filter(|it| it.1 < PICK_REACH);
            focus.subject =
                near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0).or(focus.subject);
        }
        self.gestures(ui, &response, &camera);

        let header_info = picture.scene.timeline.capture().header();
        let step = header_info
            .units_per_metre
            .map_or(format!("{} units", step as f32), |it| format!("{} m", (step / it) as f32));
        let simulated = if header_info.simulated.iter().any(|it| it == "poses") {
            "simulated movement  ·  "
        } else {
            ""
        };
        note(
            body.right_bottom() + vec2(-8.0, -4.0),
            Align2::RIGHT_BOTTOM,
            &format!("{simulated}grid {step}"),
        );
        hint.map(|hint| note(body.left_bottom() + vec2(8.0, -4.0), Align2::LEFT_BOTTOM, hint));
        self.header(ui, header, picture, stage);
    }

    fn camera(&self, stage: &Stage, rect: Rect, picture: &Picture, frame: Option<usize>) -> Camera {
        let mut camera = Camera::over(stage, self.plane, rect);
        if self.is_following {
            let scale = picture.scene.timeline.capture().header().units_per_metre.unwrap_or(1.0);
            // Room for a trail at the usual speed, whichever way it points.
            let reach = picture.truest().tracks.usual_speed.map(|speed| speed * scale * TRAIL_S);
            let room = f64::from(rect.width() * 0.3).min(f64::from(rect.height()) * 0.9);
            camera.zoom =
                reach.map(|reach| room / reach).filter(|it| it.is_normal()).unwrap_or(camera.zoom);
            // The middle of the trail moves smoothly, even where the entity itself stutters.
            let middle = frame.and_then(|frame| {
                let (timeline, subject) = (&picture.scene.timeline, picture.subject_in(frame)?);
                let (at, head) = (timeline.frames()[frame].at, picture.pos(subject, frame)?);
                let sent = at - timeline.run_of_frame(frame).floor.at(at) - 0.4 * TRAIL_S;
                let middle = timeline.path(subject).and_then(|path| path.at(sent));
                let is_near = |it: &DVec3| {
                    rect.shrink(30.0).contains(
                        Camera { centre: *it, zoom: self.zoom.unwrap_or(camera.zoom), ..camera }
                            .screen(head),
                    )
                };
                Some(middle.filter(is_near).unwrap_or(head))
            });
            camera.centre = middle.unwrap_or(camera.centre);
        }
        Camera {
            centre: self.centre.unwrap_or(camera.centre),
            zoom: self.zoom.unwrap_or(camera.zoom),
            ..camera
        }
    }

    fn gestures(&mut self, ui: &Ui, response: &Response, camera: &Camera) {
        if response.double_clicked() {
            (self.centre, self.zoom) = (None, None);
        } else if response.dragged() {
            self.centre = Some(camera.centre - camera.shift(response.drag_delta()));
            (self.zoom, self.is_following) = (Some(camera.zoom), false);
        }
        let factor = f64::from(
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp()),
        );
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            self.zoom = Some((camera.zoom * factor).clamp(1e-9, 1e9));
            let towards = camera.shift(pointer - camera.rect.center()) * (1.0 - 1.0 / factor);
            self.centre = (!self.is_following).then(|| camera.centre + towards);
        }
    }

    fn header(&mut self, ui: &mut Ui, rect: Rect, picture: &Picture, stage: &Stage) {
        let builder = UiBuilder::new()
            .max_rect(rect.shrink2(vec2(6.0, 2.0)))
            .layout(Layout::right_to_left(Align::Center));
        let mut row = ui.new_child(builder);
        let planes =
            ComboBox::from_id_salt("plane").width(0.0).selected_text(self.plane.label(stage.up));
        let planes = planes.show_ui(&mut row, |ui| {
            for plane in Plane::ALL {
                ui.selectable_value(&mut self.plane, plane, plane.label(stage.up));
            }
        });
        planes.response.accessible_name("Plane");
        if row
            .toggle_value(&mut self.is_following, "Follow")
            .on_hover_text("Keep the selected entity in view")
            .changed()
        {
            (self.centre, self.zoom) = (None, None);
        }
        if self.is_following {
            row.toggle_value(&mut self.is_apart, "Apart")
                .on_hover_text("Draw the trails beside the path, so that none hides another");
        }

        let (painter, palette) =
            (ui.painter_at(rect.with_max_x(row.min_rect().left())), Palette::of(ui));
        let mut next = Marker::Square.paint_legend(
            &painter,
            rect.left_center() + vec2(10.0, 0.0),
            "snapshots",
            palette.weak,
        );
        for (_, (name, colour)) in
            picture.takes().into_iter().zip(palette.takes()).filter(|it| it.0.is_some())
        {
            next = Marker::Dot.paint_legend(&painter, next, name, colour);
        }
        next = Marker::Ring.paint_legend(&painter, next, "held", palette.weak);
        if picture.takes().into_iter().flatten().any(|take| !take.tracks.steps_ahead.is_empty()) {
            next = Marker::Diamond.paint_legend(&painter, next, "predicted", palette.weak);
            Marker::Triangle.paint_legend(&painter, next, "extrapolated", palette.weak);
        }
    }
}

/// Gives the distance between its lines.
fn paint_grid(painter: &Painter, camera: &Camera, palette: &Palette) -> f64 {
    let (step, rect, stroke) = (
        crate::figures::round_step(GRID_PITCH / camera.zoom),
        camera.rect,
        Stroke::new(1.0, palette.grid),
    );
    for (index, direction) in camera.directions.into_iter().enumerate() {
        let (middle, reach) =
            (direction.dot(camera.centre), f64::from(rect.size()[index]) / camera.zoom / 2.0);
        for level in theme::multiples(step, middle - reach, middle + reach) {
            let place = camera.screen(camera.centre + direction * (level - middle));
            match index {
                0 => painter.vline(place.x, rect.y_range(), stroke),
                _ => painter.hline(rect.x_range(), place.y, stroke),
            };
        }
    }
    step
}
