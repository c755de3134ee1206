//! Chooses how an entity's shown moments are read from what the game recorded.

use super::estimate::Search;
use crate::{
    capture::Entity,
    event::Mode,
    stats::share,
    timeline::{Path, Subject, Timeline},
};

/// So many of an entity's frames are looked at, to tell whether its clock says what was drawn.
const PROBES: usize = 48;
/// A pose within this much movement of the clock's place agrees with the clock.
const AGREES_S: f64 = 0.003;
/// A pose within this much movement of the path is on it.
const ON_THE_PATH_S: f64 = 5e-4;
/// The clock is set aside only if this share of the poses is on the path at other moments.
const ELSEWHERE_SHARE: f64 = 0.6;
const LEAST_PROBES: usize = 8;

/// Where a subject's shown moments come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Method {
    /// The frames' clock alone, which serves a whole arrival group.
    #[default]
    SharedClock,
    /// The clock, corrected by the entity's own modes and poses.
    OwnClock,
    /// Its drawn positions. No clock was recorded, or it is a simulation's.
    Positions,
    /// Its drawn positions, which contradict the recorded clock.
    PositionsAgainstClock,
}

impl Method {
    pub(super) fn is_estimated(self) -> bool {
        matches!(self, Self::Positions | Self::PositionsAgainstClock)
    }
}

/// What the whole capture recorded.
pub(super) struct Recorded<'a> {
    timeline: &'a Timeline,
    frames_have_clock: bool,
    frames_list_entities: bool,
    clock_is_a_simulations: bool,
    /// By run, whether the clock is on another timeline than the stamps.
    stray_clocks: Vec<bool>,
}

impl<'a> Recorded<'a> {
    pub(super) fn in_timeline(timeline: &'a Timeline) -> Self {
        let capture = timeline.capture();
        let mut entities = capture.entities().iter();
        Self {
            timeline,
            frames_have_clock: capture.frames().iter().rev().any(|frame| frame.clock.is_some()),
            frames_list_entities: entities
                .any(|entity| !entity.drawn.is_empty() && !entity.samples.is_empty()),
            clock_is_a_simulations: timeline
                .recorded_engine()
                .is_some_and(|engine| engine.simulates()),
            stray_clocks: (timeline.runs().iter())
                .map(|run| timeline.stray_clock_s(run).is_some())
                .collect(),
        }
    }

    /// None if nothing says what was shown of the subject.
    pub(super) fn method_for(&self, subject: Subject) -> Option<Method> {
        let life = self.timeline.life(subject).filter(|life| life.group.is_some())?;
        let has_stamps = self.timeline.runs()[life.run].has_stamps;
        let Some(entity) = self.timeline.entity(subject).filter(|_| self.frames_list_entities)
        else {
            return (self.frames_have_clock && has_stamps).then_some(Method::SharedClock);
        };
        let drawn = Some(&entity.drawn).filter(|drawn| !drawn.is_empty())?;
        let path = self.timeline.path(subject);
        let has_clock = has_stamps && (self.frames_have_clock || drawn.has_clocks());
        if !has_clock || self.clock_is_a_simulations {
            return path.map(|_| Method::Positions);
        }
        if self.stray_clocks[life.run] && path.is_some() {
            return Some(Method::PositionsAgainstClock);
        }
        if path.is_some_and(|path| {
            path.usual_speed() > 0.0 && self.is_drawn_at_other_moments(subject, entity, &path)
        }) {
            return Some(Method::PositionsAgainstClock);
        }
        let is_plain = drawn.is_unbroken() && !drawn.has_clocks() && !drawn.ever_runs_ahead();
        Some(if is_plain { Method::SharedClock } else { Method::OwnClock })
    }

    /// Whether an entity is mostly on its path, but not where the clock says. One that is off its path
    /// has been moved by something else, which is no reason to doubt the clock.
    fn is_drawn_at_other_moments(
        &self,
        subject: Subject,
        entity: &Entity,
        path: &Path<'_>,
    ) -> bool {
        let drawn = &entity.drawn;
        let is_elsewhere = |row: usize| {
            let pos = drawn.raw(row).unwrap_or(drawn.pos(row));
            let heading = drawn.pos(row) - drawn.pos(row - 1);
            if heading.length() == 0.0 || drawn.mode(row) == Some(Mode::Predicted) {
                return None;
            }
            let frame = drawn.frames()[row] as usize;
            let clock = drawn.clock(row).or(self.timeline.capture().frames()[frame].clock)?;
            let newest_sent = self.timeline.newest_stamps(subject, frame).next()??;
            let agrees = |moment| {
                path.at(moment).is_some_and(|place| {
                    pos.distance(place)
                        <= AGREES_S * path.usual_speed() + path.curve_slack_at(moment)
                })
            };
            if agrees(clock) || agrees(clock.min(newest_sent)) {
                return Some(false);
            }
            let pass = Search { path, pos, heading, newest_sent }.best_pass(None)?;
            Some(pass.distance <= ON_THE_PATH_S * path.usual_speed() && pass.shown <= newest_sent)
        };
        let rows = (1..drawn.len()).step_by((drawn.len() / PROBES) | 1);
        let answers: Vec<bool> = rows.filter_map(is_elsewhere).collect();
        answers.len() >= LEAST_PROBES && share(answers) > ELSEWHERE_SHARE
    }
}
