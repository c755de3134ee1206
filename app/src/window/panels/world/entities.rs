//! Paints the entities at one frame.

use egui::{Align2, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use snapscope_core::{engine::Settings, event::Mode, playback::Playback, timeline::Subject};

use super::camera::{Camera, MAX_OFFSET};
use crate::{
    figures::plain,
    window::{
        analysis::{AnalysisResult, PlaybackKind},
        widgets::{marker::Marker, theme::Palette},
    },
};

/// The selected entity's trail of dots reaches this far back.
pub const TRAIL_S: f64 = 1.0;
/// Its true path reaches this far to either side of the shown moment.
const PATH_S: f64 = 1.6;
/// More would take long to paint, and could not be told apart.
const MAX_DOTS: usize = 300;
const MAX_ENTITIES: usize = 1000;
const MAX_LABELS: usize = 24;
/// A longer dashed line is mostly off screen, and would take long to cut into dashes.
const MAX_DASHED_LENGTH: f32 = 4000.0;

pub struct EntityPainter<'a> {
    pub painter: &'a Painter,
    pub camera: Camera,
    pub result: &'a AnalysisResult,
    pub palette: &'a Palette,
    pub frame: usize,
    /// The selected entity's trails are set beside its path, so that none hides another.
    pub sets_trails_apart: bool,
}

/// An entity, and where it is on screen.
#[derive(Clone, Copy)]
pub struct Placed {
    pub subject: Subject,
    pub place: Pos2,
}

impl EntityPainter<'_> {
    /// Paints them all, and gives where each is. `settings` are the replay's.
    pub fn paint(&self, settings: &Settings) -> Vec<Placed> {
        let selected = self.result.subject_in(self.frame);
        let placed = self.result.capture.alive_in(self.frame).filter_map(|subject| {
            let place = self.camera.to_screen(self.result.pos(subject, self.frame)?);
            Some(Placed { subject, place })
        });
        let all = Vec::from_iter(placed.take(MAX_ENTITIES));
        if let Some(subject) = selected {
            self.paint_true_path(subject);
        }
        for &entity in &all {
            self.paint_prediction_radii(entity, settings);
            self.paint_line_to_twin(entity, &all);
            let is_in_view = self.camera.rect.expand(20.0).contains(entity.place);
            if is_in_view && Some(entity.subject) != selected {
                self.paint_playbacks(entity.subject, false);
            }
        }
        if let Some(subject) = selected {
            self.paint_playbacks(subject, true);
        }
        self.paint_labels(&all, selected);
        all
    }

    /// The selected entity's comes first, and one that would cover another is left out.
    fn paint_labels(&self, all: &[Placed], selected: Option<Subject>) {
        let in_view = all.iter().filter(|entity| self.camera.rect.contains(entity.place));
        let (mut labelled, others): (Vec<&Placed>, Vec<_>) =
            in_view.partition(|entity| Some(entity.subject) == selected);
        if others.len() <= MAX_LABELS {
            labelled.extend(others);
        }
        let backing = self.palette.panel.gamma_multiply(0.7);
        let mut taken = Vec::<Rect>::new();
        for &Placed { subject, place } in labelled {
            let is_selected = Some(subject) == selected;
            let colour = if is_selected { self.palette.text } else { self.palette.weak };
            let lift = if is_selected { 20.0 } else { 8.0 };
            let label = plain(&self.result.timeline().label(subject));
            let galley = self.painter.layout_no_wrap(label, FontId::proportional(11.0), colour);
            let rect = Align2::CENTER_BOTTOM.anchor_size(place - vec2(0.0, lift), galley.size());
            if taken.iter().all(|other| !other.intersects(rect)) {
                self.painter.rect_filled(rect.expand2(vec2(2.0, 0.0)), 2.0, backing);
                self.painter.galley(rect.min, galley, colour);
                taken.push(rect);
            }
        }
    }

    /// It has a square for each snapshot, which is faint until that has arrived.
    fn paint_true_path(&self, subject: Subject) {
        let timeline = self.result.timeline();
        let Some((path, entity)) = timeline.path(subject).zip(timeline.entity(subject)) else {
            return;
        };
        let mut playbacks = self.result.playbacks().map(|shown| &shown.playback);
        let shown = playbacks.find_map(|playback| playback.moment(subject, self.frame)?.shown());
        let Some(shown) = shown else { return };
        let samples = path.knots_in(shown - PATH_S..shown + PATH_S);
        let stride = samples.len().div_ceil(MAX_DOTS).max(1);
        let placed = |sample| Some((sample, self.camera.to_screen(path.pos(sample)?)));
        let places = Vec::from_iter(samples.step_by(stride).filter_map(placed));

        for &[(_, from), (sample, to)] in places.array_windows() {
            if !path.is_teleport(sample) {
                self.painter.line_segment([from, to], Stroke::new(5.0, self.palette.raised));
            }
        }
        let mut last_square = None::<Pos2>;
        for (sample, place) in places {
            if last_square.is_some_and(|last| last.distance(place) <= 4.0) {
                continue;
            }
            let snapshot = entity.samples.snapshots()[path.row(sample)] as usize;
            let has_arrived =
                timeline.frame_of_snapshot(snapshot).is_some_and(|frame| frame <= self.frame);
            let colour = self.palette.weak.gamma_multiply(if has_arrived { 1.0 } else { 0.3 });
            Marker::Square.paint(self.painter, place, 3.6, colour);
            last_square = Some(place);
        }
    }

    /// Paints an entity once for each playback. The selected one also has a dot for each recent frame,
    /// so that uneven speed shows in a still picture.
    fn paint_playbacks(&self, subject: Subject, is_selected: bool) {
        let timeline = self.result.timeline();
        let time = timeline.frames()[self.frame].time;
        let trail_s = if is_selected { TRAIL_S } else { 0.0 };
        let trail = timeline.frames_in(time - trail_s..time).start..self.frame;
        for shown in self.result.playbacks() {
            let playback = &shown.playback;
            let colour = self.palette.playback(shown.kind);
            let is_apart = is_selected && self.sets_trails_apart;
            let offset = if is_apart { trail_offset(shown.kind) } else { Vec2::ZERO };
            let place_of = |pos| self.camera.to_screen(pos) + offset;
            for frame in trail.clone().rev().take(MAX_DOTS) {
                if let Some(pos) = playback.pos(subject, frame) {
                    self.painter.circle_filled(place_of(pos), 1.9, colour);
                }
            }
            let Some(pos) = playback.pos(subject, self.frame) else { continue };
            let place = place_of(pos);
            // A line leads to where a correction that is still being eased in will take it.
            if let Some(remaining) = playback.unbent(subject, self.frame) {
                let goal = place_of(pos + remaining);
                self.painter.line_segment([place, goal], Stroke::new(1.5, self.palette.bad));
                if place.distance(goal) > 6.0 {
                    Marker::Cross.paint(self.painter, goal, 2.5, colour);
                }
            }
            // The recording is larger, so that it shows behind a replay that matches it.
            let rim = if shown.kind == PlaybackKind::Recorded { 1.0 } else { 0.0 };
            let radius = rim + if is_selected { 7.0 } else { 4.5 };
            marker_of(playback, subject, self.frame).paint(self.painter, place, radius, colour);
        }
    }

    /// Around the player's own entity: where others start to be predicted, and where they stop.
    fn paint_prediction_radii(&self, entity: Placed, settings: &Settings) {
        let spawn =
            self.result.timeline().entity(entity.subject).and_then(|entity| entity.spawn.as_ref());
        let is_player = spawn.is_some_and(|spawn| spawn.owned && spawn.input.is_none());
        if is_player && let Some((inner, outer)) = settings.prediction_radii() {
            for (radius, opacity) in [(inner, 0.6), (outer, 0.25)] {
                let stroke = Stroke::new(1.0, self.palette.replay.gamma_multiply(opacity));
                let on_screen = (radius * self.camera.zoom).min(MAX_OFFSET) as f32;
                self.painter.circle_stroke(entity.place, on_screen, stroke);
            }
        }
    }

    /// From a shadow, which the client made ahead of the server, to the entity that it stands in for.
    fn paint_line_to_twin(&self, entity: Placed, all: &[Placed]) {
        let spawn =
            self.result.timeline().entity(entity.subject).and_then(|entity| entity.spawn.as_ref());
        // Looking for a twin goes through all entities, so it is done only for what may be a shadow.
        if spawn.is_some_and(|spawn| spawn.shadow_of.is_some() || spawn.input.is_some())
            && let Some(twin) = self.result.replay.playback.twin_of(entity.subject)
            && let Some(twin) = all.iter().find(|other| other.subject == twin)
            && twin.place.distance(entity.place) < MAX_DASHED_LENGTH
        {
            let stroke = Stroke::new(1.0, self.palette.warning);
            self.painter.extend(Shape::dashed_line(&[entity.place, twin.place], stroke, 4.0, 3.0));
        }
    }
}

fn trail_offset(kind: PlaybackKind) -> Vec2 {
    match kind {
        PlaybackKind::Recorded => vec2(-7.0, -10.0),
        PlaybackKind::Replay => vec2(7.0, 10.0),
        PlaybackKind::Pinned => vec2(14.0, 20.0),
    }
}

/// The shape that tells how an entity's pose was made.
fn marker_of(playback: &Playback, subject: Subject, frame: usize) -> Marker {
    let is_starved = || playback.moment(subject, frame).is_some_and(|moment| moment.is_starved());
    match playback.mode(subject, frame) {
        Some(Mode::Predicted) => Marker::Diamond,
        Some(Mode::Extrapolated) => Marker::Triangle,
        Some(Mode::Held) => Marker::Ring,
        None if is_starved() => Marker::Ring,
        _ => Marker::Dot,
    }
}
