//! Paints the entities at one frame.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use snapscope_core::{engine::Settings, event::Mode, playback::Playback, timeline::Subject};

use super::camera::Camera;
use crate::{
    figures::plain,
    window::{analysis::Picture, marker::Marker, theme::Palette},
};

/// The trail of dots reaches this far back, and the true path this far to either side.
pub const TRAIL_S: f64 = 1.0;
const PATH_S: f64 = 1.6;
const MAX_DOTS: usize = 300;
const MAX_ENTITIES: usize = 1000;
const MAX_LABELS: usize = 24;
/// The selected entity's takes are set this far off the path, so that none hides another.
const APART: [Vec2; 3] = [vec2(-7.0, -10.0), vec2(14.0, 20.0), vec2(7.0, 10.0)];

pub struct Actors<'a> {
    pub painter: &'a Painter,
    pub camera: Camera,
    pub picture: &'a Picture,
    pub palette: &'a Palette,
    pub frame: usize,
    pub is_apart: bool,
}

/// The shape that tells an entity's state.
fn marker(playback: &Playback, subject: Subject, frame: usize) -> Marker {
    match playback.mode(subject, frame) {
        Some(Mode::Predicted) => Marker::Diamond,
        Some(Mode::Extrapolated) => Marker::Triangle,
        Some(Mode::Held) => Marker::Ring,
        None if playback.moment(subject, frame).is_some_and(|it| it.is_starved()) => Marker::Ring,
        _ => Marker::Dot,
    }
}

impl Actors<'_> {
    /// Paints them all, and gives where each is.
    pub fn paint(&self, settings: &Settings) -> Vec<(Subject, Pos2)> {
        let selected = self.picture.subject_in(self.frame);
        let place =
            |subject| Some((subject, self.camera.screen(self.picture.pos(subject, self.frame)?)));
        let places: Vec<_> =
            self.picture.scene.alive_in(self.frame).filter_map(place).take(MAX_ENTITIES).collect();
        selected.and_then(|subject| self.paint_path(subject));
        for &(subject, place) in &places {
            self.paint_ties(subject, place, &places, settings);
            if Some(subject) != selected && self.camera.rect.expand(20.0).contains(place) {
                self.paint_takes(subject, false);
            }
        }
        selected.inspect(|&subject| self.paint_takes(subject, true));
        self.paint_labels(&places, selected);
        places
    }

    /// The selected entity's comes first, and one that would cover another is left out.
    fn paint_labels(&self, places: &[(Subject, Pos2)], selected: Option<Subject>) {
        let in_view = places.iter().filter(|(_, place)| self.camera.rect.contains(*place));
        let (chosen, others): (Vec<_>, Vec<_>) =
            in_view.partition(|(subject, _)| Some(*subject) == selected);
        let others = if others.len() <= MAX_LABELS { others } else { Vec::new() };
        let mut taken = Vec::<Rect>::new();
        for &(subject, place) in chosen.into_iter().chain(others) {
            let (colour, lift) = if Some(subject) == selected {
                (self.palette.text, 20.0)
            } else {
                (self.palette.weak, 8.0)
            };
            let label = plain(&self.picture.scene.timeline.label(subject));
            let galley = self.painter.layout_no_wrap(label, FontId::proportional(11.0), colour);
            let rect = Align2::CENTER_BOTTOM.anchor_size(place - vec2(0.0, lift), galley.size());
            if taken.iter().all(|other| !other.intersects(rect)) {
                self.painter.rect_filled(
                    rect.expand2(vec2(2.0, 0.0)),
                    2.0,
                    self.palette.panel.gamma_multiply(0.7),
                );
                self.painter.galley(rect.min, galley, colour);
                taken.push(rect);
            }
        }
    }

    /// The true path, with a square for each snapshot: bright once it has arrived.
    fn paint_path(&self, subject: Subject) -> Option<()> {
        let timeline = &self.picture.scene.timeline;
        let (path, samples) = (timeline.path(subject)?, &timeline.entity(subject)?.samples);
        let shown = self
            .picture
            .takes()
            .into_iter()
            .flatten()
            .find_map(|it| it.playback.moment(subject, self.frame)?.shown())?;
        let knots = path.knots_in(shown - PATH_S..shown + PATH_S);
        let knots = knots.clone().step_by(knots.len().div_ceil(MAX_DOTS).max(1));
        let places: Vec<_> =
            knots.filter_map(|knot| Some((knot, self.camera.screen(path.pos(knot)?)))).collect();
        for pair in places.windows(2).filter(|pair| !path.is_teleport(pair[1].0)) {
            self.painter
                .line_segment([pair[0].1, pair[1].1], Stroke::new(5.0, self.palette.raised));
        }
        let mut last = None::<Pos2>;
        for (knot, place) in places {
            let seen_in = timeline.frame_of_snapshot(samples.snapshots()[path.row(knot)] as usize);
            let opacity = if seen_in.is_some_and(|it| it <= self.frame) { 1.0 } else { 0.3 };
            if last.is_none_or(|last| last.distance(place) > 4.0) {
                Marker::Square.paint(
                    self.painter,
                    *last.insert(place),
                    3.6,
                    self.palette.weak.gamma_multiply(opacity),
                );
            }
        }
        Some(())
    }

    /// The selected entity has a dot for each frame, so that uneven speed shows in a still picture.
    fn paint_takes(&self, subject: Subject, is_selected: bool) {
        let timeline = &self.picture.scene.timeline;
        let time = timeline.frames()[self.frame].time;
        let trail = timeline.frames_in(time - if is_selected { TRAIL_S } else { 0.0 }..time);
        for ((take, (_, colour)), apart) in
            self.picture.takes().into_iter().zip(self.palette.takes()).zip(APART)
        {
            let Some(playback) = take.map(|take| &take.playback) else { continue };
            let offset = if is_selected && self.is_apart { apart } else { Vec2::ZERO };
            let place = |frame| Some(self.camera.screen(playback.pos(subject, frame)?) + offset);
            for dot in (trail.start..self.frame).rev().take(MAX_DOTS).filter_map(place) {
                self.painter.circle_filled(dot, 1.9, colour);
            }
            let Some(head) = place(self.frame) else { continue };
            let radius = if is_selected { 7.0 } else { 4.5 }
                + if colour == self.palette.recorded { 1.0 } else { 0.0 };
            self.paint_correction(playback, subject, head, offset, colour);
            marker(playback, subject, self.frame).paint(self.painter, head, radius, colour);
        }
    }

    /// A line from the pose to where it is going: what is left to bend away.
    fn paint_correction(
        &self,
        playback: &Playback,
        subject: Subject,
        head: Pos2,
        offset: Vec2,
        colour: Color32,
    ) -> Option<()> {
        let goal = playback.pos(subject, self.frame)? + playback.unbent(subject, self.frame)?;
        let goal = self.camera.screen(goal) + offset;
        self.painter.line_segment([head, goal], Stroke::new(1.5, self.palette.bad));
        (head.distance(goal) > 6.0).then(|| Marker::Cross.paint(self.painter, goal, 2.5, colour))
    }

    /// The radii of prediction around an owned entity, and a line from a shadow to its twin.
    fn paint_ties(
        &self,
        subject: Subject,
        place: Pos2,
        places: &[(Subject, Pos2)],
        settings: &Settings,
    ) -> Option<()> {
        let timeline = &self.picture.scene.timeline;
        let spawn = timeline.entity(subject)?.spawn.as_ref()?;
        if let Some((inner, outer)) =
            settings.prediction_radii().filter(|_| spawn.owned && spawn.input.is_none())
        {
            for (radius, opacity) in [(inner, 0.6), (outer, 0.25)] {
                let stroke = Stroke::new(1.0, self.palette.replay.gamma_multiply(opacity));
                self.painter.circle_stroke(
                    place,
                    (radius * self.camera.zoom).min(1e5) as f32,
                    stroke,
                );
            }
        }
        spawn.shadow_of.is_some().then_some(0).or(spawn.input)?;
        let twin = self.picture.replay.playback.twin_of(subject)?;
        let twin =
            places.iter().find(|it| it.0 == twin).filter(|twin| twin.1.distance(place) < 4000.0)?;
        self.painter.extend(Shape::dashed_line(
            &[place, twin.1],
            Stroke::new(1.0, self.palette.warning),
            4.0,
            3.0,
        ));
        Some(())
    }
}
