//! Replaces the engine's pose for entities that are owned, near an owned one, or held by the game.
//!
//! The engine goes on interpolating them all the while, so there is always a pose to ease back to.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::{
    Drawn, Settings, ease::Ease, lance::Lance, pose_engine::PoseEngine, switching::Switching,
    timing::FrameTime,
};
use crate::{
    Pose,
    event::{Id, Mode},
};

/// An entity's drawn speed is taken to be at most this many times that of the frame before, plus the
/// allowance, which lets it start from rest. The step of a teleport is no speed to carry on at.
const MAX_SPEED_GROWTH: f64 = 2.0;
const SPEED_ALLOWANCE_UNITS_PER_S: f64 = 1.0;

#[derive(Clone)]
pub(super) struct Overlay {
    /// The local player's entities. Prediction switching measures distances from the first.
    pub(super) owned: Vec<Id>,
    /// The entities that the game has taken out of interpolation.
    pub(super) held: HashSet<Id>,
    /// The game's own poses for the coming frame.
    pub(super) placed: HashMap<Id, Pose>,
    /// Predicts what the game does not place. An engine that extrapolates needs none.
    pub(super) predictor: Option<Lance>,
    /// What is finally drawn, by slot.
    pub(super) drawn: Vec<Option<Drawn>>,
    predicted: Vec<Option<Drawn>>,
    entities: Vec<EntityOverlay>,
    switching: Switching,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum PoseSource {
    #[default]
    Engine,
    Prediction,
    Hold,
}

#[derive(Clone, Copy, Default)]
struct EntityOverlay {
    source: PoseSource,
    ease: Ease,
    /// It has been held or predicted, so it may be far from the server's pose. If the engine gives
    /// nothing, it must go to that pose and not stay stranded.
    was_overlaid: bool,
    /// How fast it was drawn moving in the last frame.
    drawn_vel: DVec3,
    /// The position that the game gave in the last frame, if that was used.
    placed: Option<DVec3>,
}

/// All that an entity could be drawn from in one frame.
struct Candidates<'a> {
    from_engine: &'a Drawn,
    predicted: &'a Drawn,
    placed: Option<Pose>,
    /// The newest pose from the server.
    confirmed: Pose,
}

impl Overlay {
    /// Carries on from what the engine last drew.
    pub(super) fn new(settings: &Settings, from_engine: &[Option<Drawn>]) -> Self {
        let predictor = (!settings.engine().extrapolates()).then(|| {
            let mut predictor = Lance::new(Settings::prediction);
            predictor.configure(settings);
            predictor
        });
        Self {
            owned: Vec::new(),
            held: HashSet::new(),
            placed: HashMap::new(),
            predictor,
            drawn: from_engine.to_vec(),
            predicted: Vec::new(),
            entities: Vec::new(),
            switching: Switching::new(settings),
        }
    }

    pub(super) fn configure(&mut self, settings: &Settings) {
        self.switching = Switching::new(settings);
        if let Some(predictor) = &mut self.predictor {
            predictor.configure(settings);
        }
    }

    pub(super) fn forget(&mut self, slot: usize) {
        if slot < self.entities.len() {
            self.predicted[slot] = None;
            self.entities[slot] = EntityOverlay::default();
        }
        if let Some(drawn) = self.drawn.get_mut(slot) {
            *drawn = None;
        }
    }

    /// The position that the game gave for a slot in the last frame, if it was used.
    pub(super) fn placed_at(&self, slot: usize) -> Option<DVec3> {
        self.entities.get(slot)?.placed
    }

    /// `centre` is where the owned entity was drawn in the last frame: a switch is decided in one
    /// frame and made in the next.
    pub(super) fn draw(
        &mut self,
        frame: FrameTime,
        from_engine: &[Option<Drawn>],
        centre: Option<DVec3>,
        confirmed: impl Fn(usize) -> Pose,
    ) {
        self.drawn.resize(from_engine.len(), None);
        self.predicted.resize(from_engine.len(), None);
        self.entities.resize(from_engine.len(), EntityOverlay::default());
        if let Some(predictor) = &mut self.predictor {
            for (predicted, from_engine) in self.predicted.iter_mut().zip(from_engine) {
                if predicted.is_none()
                    && let Some(from_engine) = from_engine
                {
                    *predicted = Some(Drawn::new(from_engine.id.clone()));
                }
            }
            predictor.draw(frame, &mut self.predicted);
        }
        for (slot, from_engine) in from_engine.iter().enumerate() {
            let Some(from_engine) = from_engine else { continue };
            let candidates = Candidates {
                from_engine,
                predicted: self.predicted[slot].as_ref().unwrap_or(from_engine),
                placed: self.placed.get(&from_engine.id).copied(),
                confirmed: confirmed(slot),
            };
            let before = self.drawn[slot].as_ref().and_then(|drawn| drawn.pose);
            let distance = centre.zip(before).map(|(centre, pose)| centre.distance(pose.pos));
            let source = self.source_of(&candidates, self.entities[slot].source, distance);
            let transition_s = self.switching.transition_s;
            let drawn =
                self.entities[slot].draw(source, &candidates, before, frame.dt, transition_s);
            self.drawn[slot] = Some(drawn);
        }
        self.placed.clear();
    }

    fn source_of(
        &self,
        candidates: &Candidates<'_>,
        source: PoseSource,
        distance: Option<f64>,
    ) -> PoseSource {
        let id = &candidates.from_engine.id;
        let is_near = |distance| {
            let has_velocity = candidates.confirmed.vel.is_some();
            candidates.predicted.pose.is_some()
                && self.switching.predicts(distance, source == PoseSource::Prediction, has_velocity)
        };
        if self.held.contains(id) {
            PoseSource::Hold
        } else if self.owned.contains(id) || distance.is_some_and(is_near) {
            PoseSource::Prediction
        } else {
            PoseSource::Engine
        }
    }
}

impl EntityOverlay {
    fn draw(
        &mut self,
        source: PoseSource,
        candidates: &Candidates<'_>,
        before: Option<Pose>,
        dt: f64,
        transition_s: f64,
    ) -> Drawn {
        let mut drawn = self.choose(source, candidates, before);
        let old_source = std::mem::replace(&mut self.source, source);
        if source == PoseSource::Hold {
            self.ease = Ease::default();
        } else if source != old_source
            && let Some(before) = before
            && let Some(pose) = drawn.pose
        {
            // The ease starts from where the entity would have been drawn. Unity starts from the
            // simulated pose, which makes a switch during a transition jump.
            let carried =
                if old_source == PoseSource::Hold { DVec3::ZERO } else { self.drawn_vel * dt };
            self.ease = Ease::between(&Pose { pos: before.pos + carried, ..before }, &pose);
        }
        self.ease.advance(dt, transition_s);
        if !self.ease.is_over() {
            drawn.shown = None;
            drawn.is_fresh = true;
            drawn.is_off_track = true;
            drawn.unbent += self.ease.remaining();
            drawn.pose = drawn.pose.map(|pose| self.ease.apply(pose));
        }
        let vel = before.zip(drawn.pose).map(|(before, pose)| (pose.pos - before.pos) / dt);
        let max_speed = MAX_SPEED_GROWTH * self.drawn_vel.length() + SPEED_ALLOWANCE_UNITS_PER_S;
        self.drawn_vel =
            vel.filter(|vel| vel.is_finite()).unwrap_or_default().clamp_length_max(max_speed);
        drawn
    }

    fn choose(
        &mut self,
        source: PoseSource,
        candidates: &Candidates<'_>,
        before: Option<Pose>,
    ) -> Drawn {
        let Candidates { from_engine, predicted, placed, confirmed } = *candidates;
        let is_overlaid = source != PoseSource::Engine;
        self.placed = if is_overlaid { placed.map(|pose| pose.pos) } else { None };
        self.was_overlaid |= is_overlaid;
        let replaced = |mode, pose: Option<Pose>| Drawn {
            pose: pose.or(Some(confirmed)),
            is_fresh: true,
            mode,
            shown: None,
            steps_ahead: if mode == Mode::Predicted { predicted.steps_ahead } else { None },
            rollback: None,
            unbent: DVec3::ZERO,
            is_off_track: true,
            ..from_engine.clone()
        };
        match source {
            PoseSource::Hold => replaced(Mode::Held, placed.or(before)),
            PoseSource::Prediction if placed.is_some() => replaced(Mode::Predicted, placed),
            PoseSource::Prediction => Drawn {
                rollback: predicted.rollback,
                unbent: predicted.unbent,
                ..replaced(Mode::Predicted, predicted.pose)
            },
            PoseSource::Engine if self.was_overlaid && !from_engine.is_fresh => {
                Drawn { pose: Some(confirmed), is_fresh: true, ..from_engine.clone() }
            }
            PoseSource::Engine => from_engine.clone(),
        }
    }
}
