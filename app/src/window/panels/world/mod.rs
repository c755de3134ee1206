//! The world at the cursor, seen along one axis.

mod camera;
mod entities;

use egui::{
    Align, Align2, ComboBox, FontId, Layout, Painter, Pos2, Rect, Response, Sense, Stroke, Ui,
    UiBuilder, vec2,
};
use snapscope_core::{
    DVec3,
    engine::Settings,
    event::Header,
    timeline::Subject,
    tracks::{Bounds, TrackId},
};

use self::{
    camera::{Camera, Plane},
    entities::{EntityPainter, Placed, TRAIL_S},
};
use crate::{
    figures,
    window::{
        analysis::AnalysisResult,
        state::Document,
        widgets::{clickable, marker::Marker, theme::Palette, ticks},
    },
};

const HEADER_HEIGHT: f32 = 28.0;
/// The least distance between two lines of the grid.
const GRID_PITCH: f64 = 70.0;
/// How far from an entity a click may be, to select it.
const PICK_REACH: f32 = 18.0;
/// Scrolling this far zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 200.0;
/// A camera that follows looks at where the entity was this long ago: about the middle of its trail.
const LOOK_BACK_S: f64 = 0.4 * TRAIL_S;
/// It keeps the entity at least this far from the edge.
const FOLLOW_MARGIN: f32 = 30.0;

pub struct WorldPanel {
    /// `None` until the user picks one.
    plane: Option<Plane>,
    follows_selected: bool,
    sets_trails_apart: bool,
    /// Where the user has put the camera. What is not set follows the capture.
    centre: Option<DVec3>,
    zoom: Option<f64>,
}

impl WorldPanel {
    pub fn new(follows_selected: bool) -> Self {
        Self { plane: None, follows_selected, sets_trails_apart: true, centre: None, zoom: None }
    }

    /// `settings` are the replay's at the cursor.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        result: &AnalysisResult,
        settings: &Settings,
    ) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER_HEIGHT);
        let painter = ui.painter_at(body);
        let palette = Palette::of(ui);
        ui.painter().rect_filled(rect, 0.0, palette.panel);
        let note = |place, anchor, text: &str| {
            painter.text(place, anchor, text, FontId::proportional(12.0), palette.weak);
        };
        let Some(bounds) = &result.capture.bounds else {
            let text = "No positions were recorded. Record pos to see the world.";
            return note(body.center(), Align2::CENTER_CENTER, text);
        };
        if !body.is_positive() {
            return;
        }

        let response = clickable::canvas(ui, body, "World");
        let frame = result.timeline().frame_at(document.view.cursor);
        let camera = self.camera(bounds, body, result, frame);
        // It is round in metres, if the capture gives their size.
        let unit = result.timeline().capture().header().units_per_metre.unwrap_or(1.0);
        let grid_step = unit * figures::round_step(GRID_PITCH / camera.zoom / unit);
        paint_grid(&painter, camera, grid_step, palette);
        if let Some(frame) = frame {
            let sets_trails_apart = self.sets_trails_apart && self.follows_selected;
            let entities = EntityPainter {
                painter: &painter,
                camera,
                result,
                palette,
                frame,
                sets_trails_apart,
            };
            let placed = entities.paint(settings);
            if response.clicked()
                && let Some(pointer) = response.interact_pointer_pos()
                && let Some(clicked) = entity_near(pointer, &placed)
            {
                document.selection.subject = Some(clicked);
            }
        }
        self.gestures(ui, &response, camera);

        let scale = scale_note(result.timeline().capture().header(), grid_step);
        note(body.right_bottom() + vec2(-8.0, -4.0), Align2::RIGHT_BOTTOM, &scale);
        if document.is_steering_demo() {
            let hint = "Arrow keys steer, X shoots";
            note(body.left_bottom() + vec2(8.0, -4.0), Align2::LEFT_BOTTOM, hint);
        } else if let Some((subject, frame)) = result.subject.zip(frame)
            && is_gone(result, frame)
        {
            let name = figures::plain(&result.timeline().label(subject));
            let hint = format!("{name} is not drawn at this moment");
            note(body.left_bottom() + vec2(8.0, -4.0), Align2::LEFT_BOTTOM, &hint);
        }
        let buttons_left = self.buttons(ui, header, bounds);
        paint_legend(&ui.painter_at(header.with_max_x(buttons_left)), header, result, palette);
    }

    fn plane(&self, bounds: &Bounds) -> Plane {
        self.plane.unwrap_or_else(|| Plane::facing(bounds))
    }

    fn camera(
        &self,
        bounds: &Bounds,
        rect: Rect,
        result: &AnalysisResult,
        frame: Option<usize>,
    ) -> Camera {
        let mut camera = Camera::showing(bounds, self.plane(bounds), rect);
        // While the selected entity is gone, a close view would most likely be of nothing.
        let followed = frame.filter(|&frame| self.follows_selected && !is_gone(result, frame));
        if followed.is_some() {
            camera.zoom = zoom_for_trail(rect, result).unwrap_or(camera.zoom);
        }
        camera.zoom = self.zoom.unwrap_or(camera.zoom);
        if let Some(frame) = followed {
            camera.centre = centre_on_selected(camera, result, frame).unwrap_or(camera.centre);
        }
        camera.centre = self.centre.unwrap_or(camera.centre);
        camera
    }

    fn reset_camera(&mut self) {
        self.centre = None;
        self.zoom = None;
    }

    fn gestures(&mut self, ui: &Ui, response: &Response, camera: Camera) {
        if response.double_clicked() {
            self.reset_camera();
        } else if response.dragged() {
            self.centre = Some(camera.centre - camera.move_in_game(response.drag_delta()));
            self.zoom = Some(camera.zoom);
            self.follows_selected = false;
        }
        let factor = f64::from(ui.input(|input| {
            input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_PER_ZOOM).exp()
        }));
        if factor != 1.0
            && let Some(pointer) = response.hover_pos()
        {
            self.zoom = Some((camera.zoom * factor).clamp(1e-9, 1e9));
            // What is under the pointer stays there, unless the camera follows an entity.
            let to_pointer = camera.move_in_game(pointer - camera.rect.center());
            let centre = camera.centre + to_pointer * (1.0 - 1.0 / factor);
            self.centre = if self.follows_selected { None } else { Some(centre) };
        }
    }

    /// They stand at the right end of `rect`. Gives the x at which they begin.
    fn buttons(&mut self, ui: &mut Ui, rect: Rect, bounds: &Bounds) -> f32 {
        let current = self.plane(bounds);
        let builder = UiBuilder::new()
            .max_rect(rect.shrink2(vec2(6.0, 2.0)))
            .layout(Layout::right_to_left(Align::Center));
        let mut row = ui.new_child(builder);
        let planes =
            ComboBox::from_id_salt("plane").width(0.0).selected_text(current.label(bounds.up));
        let planes = planes.show_ui(&mut row, |ui| {
            for plane in Plane::ALL {
                if ui.selectable_label(plane == current, plane.label(bounds.up)).clicked() {
                    self.plane = Some(plane);
                }
            }
        });
        planes.response.accessible_name("Plane");
        let follow = row.toggle_value(&mut self.follows_selected, "Follow");
        if follow.on_hover_text("Keep the selected entity in view").changed() {
            self.reset_camera();
        }
        if self.follows_selected {
            row.toggle_value(&mut self.sets_trails_apart, "Apart")
                .on_hover_text("Draw the trails beside the path, so that none hides another");
        }
        row.min_rect().left()
    }
}

/// Whether the selected entity is not drawn in a frame.
fn is_gone(result: &AnalysisResult, frame: usize) -> bool {
    result.subject_in(frame).and_then(|subject| result.pos(subject, frame)).is_none()
}

/// The zoom that leaves room for a trail at the usual speed, whichever way it points.
fn zoom_for_trail(rect: Rect, result: &AnalysisResult) -> Option<f64> {
    let usual_speed = result.recorded_or_replay().tracks.get(TrackId::Speed)?.usual_speed?;
    let units_per_metre = result.timeline().capture().header().units_per_metre.unwrap_or(1.0);
    let room = f64::from(rect.width() * 0.3).min(f64::from(rect.height()) * 0.9);
    let zoom = room / (usual_speed * units_per_metre * TRAIL_S);
    zoom.is_normal().then_some(zoom)
}

/// A point on the true path, which moves smoothly even where the entity stutters. If the entity would
/// be out of view from there, it is the entity's own position.
fn centre_on_selected(camera: Camera, result: &AnalysisResult, frame: usize) -> Option<DVec3> {
    let timeline = result.timeline();
    let subject = result.subject_in(frame)?;
    let pos = result.pos(subject, frame)?;
    let at = timeline.frames()[frame].at;
    let sent = at - timeline.run_of_frame(frame).floor.at(at) - LOOK_BACK_S;
    let centre = timeline.path(subject).and_then(|path| path.at(sent)).unwrap_or(pos);
    let place = Camera { centre, ..camera }.to_screen(pos);
    Some(if camera.rect.shrink(FOLLOW_MARGIN).contains(place) { centre } else { pos })
}

fn entity_near(pointer: Pos2, placed: &[Placed]) -> Option<Subject> {
    let distance = |entity: &Placed| entity.place.distance(pointer);
    let nearest = placed.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    (distance(nearest) < PICK_REACH).then_some(nearest.subject)
}

/// `step` is in the game's units.
fn paint_grid(painter: &Painter, camera: Camera, step: f64, palette: &Palette) {
    let stroke = Stroke::new(1.0, palette.grid);
    let lines_across = |direction: DVec3, length: f32| {
        let middle = direction.dot(camera.centre);
        let reach = f64::from(length) / camera.zoom / 2.0;
        let levels = ticks::multiples(step, middle - reach, middle + reach);
        levels.map(move |level| camera.to_screen(camera.centre + direction * (level - middle)))
    };
    let [right, up] = camera.directions;
    for place in lines_across(right, camera.rect.width()) {
        painter.vline(place.x, camera.rect.y_range(), stroke);
    }
    for place in lines_across(up, camera.rect.height()) {
        painter.hline(camera.rect.x_range(), place.y, stroke);
    }
}

/// Such as `grid 2 m`.
fn scale_note(header: &Header, grid_step: f64) -> String {
    // Single precision rounds off what a division leaves in the last digits.
    let grid = match header.units_per_metre {
        Some(units_per_metre) => format!("grid {} m", (grid_step / units_per_metre) as f32),
        None => format!("grid {} units", grid_step as f32),
    };
    let is_simulated = header.simulated.iter().any(|part| part == "poses");
    if is_simulated { format!("simulated movement  ·  {grid}") } else { grid }
}

fn paint_legend(painter: &Painter, rect: Rect, result: &AnalysisResult, palette: &Palette) {
    let mut next = rect.left_center() + vec2(10.0, 0.0);
    let mut add =
        |marker: Marker, name, colour| next = marker.paint_legend(painter, next, name, colour);
    add(Marker::Square, "snapshots", palette.weak);
    for shown in result.playbacks() {
        add(Marker::Dot, shown.kind.name(), palette.playback(shown.kind));
    }
    add(Marker::Ring, "held", palette.weak);
    if result.playbacks().any(|shown| shown.tracks.get(TrackId::StepsAhead).is_some()) {
        add(Marker::Diamond, "predicted", palette.weak);
        add(Marker::Triangle, "extrapolated", palette.weak);
    }
}
