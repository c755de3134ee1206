//! Takes entities off their engine's track, because they are owned, near an owned one, or held.
//!
//! The track keeps running all the while, so there is always somewhere to go back to.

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

#[derive(Clone)]
pub(super) struct Overlay {
    /// Distances are measured from the first.
    pub(super) owned: Vec<Id>,
    pub(super) held: HashSet<Id>,
    /// The game's own poses for the coming frame.
    pub(super) placed: HashMap<Id, Pose>,
    /// Predicts what the game does not place. An engine that extrapolates needs none.
    pub(super) predictor: Option<Lance>,
    /// What is finally drawn, by slot.
    pub(super) drawn: Vec<Option<Drawn>>,
    predicted: Vec<Option<Drawn>>,
    slots: Vec<Slot>,
    switching: Switching,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Source {
    #[default]
    Track,
    Prediction,
    Hold,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    source: Source,
    ease: Ease,
    /// It has been released, so a track with nothing to give must not leave it stranded.
    needs_last_word: bool,
    /// How fast it was drawn moving in the last frame.
    drawn_vel: DVec3,
    placed: Option<DVec3>,
}

/// All that an entity could be drawn from in one frame.
struct Choices<'a> {
    tracked: &'a Drawn,
    predicted: &'a Drawn,
    placed: Option<Pose>,
    last_word: Pose,
}

impl Overlay {
    /// Carries on from what the engine last drew.
    pub(super) fn new(settings: &Settings, tracked: &[Option<Drawn>]) -> Self {
        let mut predictor =
            (!settings.engine().extrapolates()).then(|| Lance::new(Settings::prediction));
        predictor.iter_mut().for_each(|predictor| predictor.configure(settings));
        Self {
            owned: Vec::new(),
            held: HashSet::new(),
            placed: HashMap::new(),
            predictor,
            drawn: tracked.to_vec(),
            predicted: Vec::new(),
            slots: Vec::new(),
            switching: Switching::new(settings),
        }
    }

    pub(super) fn configure(&mut self, settings: &Settings) {
        self.switching = Switching::new(settings);
        self.predictor.iter_mut().for_each(|predictor| predictor.configure(settings));
    }

    pub(super) fn forget(&mut self, index: usize) {
        if index < self.slots.len() {
            (self.predicted[index], self.slots[index]) = (None, Slot::default());
        }
        self.drawn.get_mut(index).map(Option::take);
    }

    /// The position that the game gave for a slot in the last frame, if it was used.
    pub(super) fn placed_at(&self, index: usize) -> Option<DVec3> {
        self.slots.get(index)?.placed
    }

    /// `centre` is where the owned entity was drawn in the last frame: a switch is decided in one
    /// frame and made in the next.
    pub(super) fn draw(
        &mut self,
        frame: FrameTime,
        tracked: &[Option<Drawn>],
        centre: Option<DVec3>,
        last_word: impl Fn(usize) -> Pose,
    ) {
        self.drawn.resize(tracked.len(), None);
        self.predicted.resize(tracked.len(), None);
        self.slots.resize(tracked.len(), Slot::default());
        if let Some(predictor) = &mut self.predictor {
            for (predicted, tracked) in self.predicted.iter_mut().zip(tracked) {
                if let (None, Some(tracked)) = (&predicted, tracked) {
                    *predicted = Some(Drawn::new(tracked.id.clone()));
                }
            }
            predictor.draw(frame, &mut self.predicted);
        }
        for (index, tracked) in tracked.iter().enumerate() {
            let Some(tracked) = tracked else { continue };
            let choices = Choices {
                tracked,
                predicted: self.predicted[index].as_ref().unwrap_or(tracked),
                placed: self.placed.get(&tracked.id).copied(),
                last_word: last_word(index),
            };
            let before = self.drawn[index].as_ref().and_then(|drawn| drawn.pose);
            let distance = centre.zip(before).map(|(centre, pose)| centre.distance(pose.pos));
            let source = self.source_of(&choices, self.slots[index].source, distance);
            let transition_s = self.switching.transition_s;
            let drawn = self.slots[index].draw(source, &choices, before, frame.dt, transition_s);
            self.drawn[index] = Some(drawn);
        }
        self.placed.clear();
    }

    fn source_of(&self, choices: &Choices<'_>, source: Source, distance: Option<f64>) -> Source {
        let id = &choices.tracked.id;
        let is_near = |distance| {
            let has_velocity = choices.last_word.vel.is_some();
            choices.predicted.pose.is_some()
                && self.switching.predicts(distance, source == Source::Prediction, has_velocity)
        };
        if self.held.contains(id) {
            Source::Hold
        } else if self.owned.contains(id) || distance.is_some_and(is_near) {
            Source::Prediction
        } else {
            Source::Track
        }
    }
}

impl Slot {
    fn draw(
        &mut self,
        source: Source,
        choices: &Choices<'_>,
        before: Option<Pose>,
        dt: f64,
        transition_s: f64,
    ) -> Drawn {
        let mut drawn = self.choose(source, choices, before);
        let was = std::mem::replace(&mut self.source, source);
        if source == Source::Hold {
            self.ease = Ease::default();
        } else if let Some((before, pose)) = before.zip(drawn.pose).filter(|_| source != was) {
            // Unity starts from the simulated pose, so a switch during a transition jumps.
            let carried = if was == Source::Hold { DVec3::ZERO } else { self.drawn_vel * dt };
            self.ease = Ease::between(&Pose { pos: before.pos + carried, ..before }, &pose);
        }
        self.ease.advance(dt, transition_s);
        if !self.ease.is_over() {
            (drawn.shown, drawn.is_fresh, drawn.is_off_track) = (None, true, true);
            drawn.unbent += self.ease.remaining();
            drawn.pose = drawn.pose.map(|pose| self.ease.apply(pose));
        }
        let step = before.zip(drawn.pose).map(|(before, pose)| (pose.pos - before.pos) / dt);
        // After a teleport this would be no speed to carry on at.
        let limit = 2.0 * self.drawn_vel.length() + 1.0;
        self.drawn_vel =
            step.filter(|it| it.is_finite()).unwrap_or_default().clamp_length_max(limit);
        drawn
    }

    fn choose(&mut self, source: Source, choices: &Choices<'_>, before: Option<Pose>) -> Drawn {
        let Choices { tracked, predicted, placed, last_word } = *choices;
        self.placed = placed.filter(|_| source != Source::Track).map(|pose| pose.pos);
        self.needs_last_word |= source != Source::Track;
        let off_track = |mode, pose: Option<Pose>| Drawn {
            pose: pose.or(Some(last_word)),
            is_fresh: true,
            mode,
            shown: None,
            steps_ahead: predicted.steps_ahead.filter(|_| mode == Mode::Predicted),
            rollback: None,
            unbent: DVec3::ZERO,
            is_off_track: true,
            ..tracked.clone()
        };
        match source {
            Source::Hold => off_track(Mode::Held, placed.or(before)),
            Source::Prediction if placed.is_some() => off_track(Mode::Predicted, placed),
            Source::Prediction => Drawn {
                rollback: predicted.rollback,
                unbent: predicted.unbent,
                ..off_track(Mode::Predicted, predicted.pose)
            },
            Source::Track if self.needs_last_word && !tracked.is_fresh => {
                Drawn { pose: Some(last_word), is_fresh: true, ..tracked.clone() }
            }
            Source::Track => tracked.clone(),
        }
    }
}
