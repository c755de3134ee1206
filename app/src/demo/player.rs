//! The client's half of the player: inputs, and the prediction of the player, its shots and the ball.

use std::collections::BTreeSet;

use fastrand::Rng;
use snapscope_core::{
    DVec3, Pose,
    event::{self, Correction, Despawn, DrawnEntity, Id, Mode, Spawn, Tunable},
    predict::{Input, Notice, Predictor, PredictorConfig, Scheduler},
};
use snapscope_recorder::Recorder;

use super::{
    Controls,
    arena::{self, Action, BALL, Kind, ObjectState, PLAYER, Side},
    bots::Autopilot,
    options::GameSettings,
    wire::StateUpdate,
};

pub(super) const INPUT_DELAY: &str = "input_delay";
pub(super) const MAX_INPUT_DELAY: u32 = 30;
/// The bot takes over this long after the last key.
const IDLE_S: f64 = 5.0;
const RELOAD_S: f64 = 0.5;
/// Less than this is only the rounding on the wire.
const LEAST_ERROR: f64 = 1e-3;

pub(super) struct Player {
    predictor: Predictor<ObjectState, Action>,
    autopilot: Autopilot,
    pub(super) keys: Controls,
    pressed_at: f64,
    fired_at: f64,
    wish: DVec3,
    shadows: BTreeSet<Id>,
}

impl Player {
    pub(super) fn new(rng: Rng) -> Self {
        Self {
            predictor: Predictor::new(PredictorConfig::extrapolate()),
            autopilot: Autopilot::new(rng),
            keys: Controls::default(),
            pressed_at: f64::NEG_INFINITY,
            fired_at: 0.0,
            wish: DVec3::ZERO,
            shadows: BTreeSet::new(),
        }
    }

    pub(super) fn tunable(settings: &GameSettings) -> Tunable {
        Tunable::new(0.0, INPUT_DELAY, f64::from(settings.input_delay))
            .min(0.0)
            .max(MAX_INPUT_DELAY.into())
            .integer(true)
            .label("Input delay")
            .unit("steps")
            .help("Steps between a key and its effect, which give the input time to travel.")
    }

    pub(super) fn configure(&mut self, settings: &GameSettings) {
        let tuning = &mut self.predictor.tuning;
        *tuning = settings.engine.prediction();
        tuning.scheduler = Scheduler::Fixed;
        tuning.input_delay = settings.input_delay;
    }

    /// Bots are left to the engine: nobody knows what they will do next.
    pub(super) fn receive(&mut self, update: &StateUpdate) {
        let objects = update.objects.iter().filter(|object| Kind::of(object.id()) != Kind::Bot);
        self.predictor.receive(update.tick, objects.cloned());
    }

    pub(super) fn remove(&mut self, id: &Id) {
        self.predictor.remove(id);
    }

    /// Reads the keys, and gives the inputs to send.
    pub(super) fn read_keys(&mut self, now: f64, recorder: &Recorder) -> Vec<Input<Action>> {
        let Some((player, ball)) = self.pose(PLAYER).zip(self.pose(BALL)) else {
            return Vec::new();
        };
        if self.keys != Controls::default() {
            self.pressed_at = now;
        }
        let is_idle = now > self.pressed_at + IDLE_S;
        let keys =
            if is_idle { self.autopilot.controls(now, player.pos, ball.pos) } else { self.keys };
        let wish = DVec3::new(keys.x, 0.0, keys.z).normalize_or_zero();
        let turns = std::mem::replace(&mut self.wish, wish) != wish;
        let fires = keys.fire && now >= self.fired_at + RELOAD_S;
        if fires {
            self.fired_at = now;
        }
        let mut inputs = Vec::new();
        for (is_due, action, name) in
            [(turns, Action::Run(wish), "run"), (fires, Action::Fire, "fire")]
        {
            if is_due {
                let input = self.predictor.input(action);
                let event = event::Input::new(now).id(PLAYER).seq(input.seq).tick(input.step);
                recorder.event(event.name(name));
                inputs.push(input);
            }
        }
        inputs
    }

    /// `is_shown` tells whose prediction is on screen, and so whose corrections can be seen.
    pub(super) fn advance(
        &mut self,
        now: f64,
        recorder: &Recorder,
        is_shown: impl Fn(&Id) -> bool,
    ) {
        self.predictor.advance(now, |step, inputs, objects| {
            arena::step(Side::Client, step, inputs, objects);
        });
        for notice in self.predictor.notices() {
            if let Notice::Corrected { id, depth, error, .. } = notice
                && *error > LEAST_ERROR
                && is_shown(id)
            {
                recorder.event(Correction::new(now).id(id).depth(*depth).error(*error));
            }
        }
        let objects = self.predictor.objects();
        for gone in self.shadows.extract_if(.., |id| objects.get(id).is_none()) {
            recorder.event(Despawn::new(now, gone));
        }
        for shadow in objects.iter().filter(|object| object.is_shadow()) {
            if let Some(seq) = shadow.input
                && self.shadows.insert(shadow.id().clone())
            {
                recorder.event(Spawn::new(now, shadow.id()).kind("Shadow").input(seq).owned(true));
            }
        }
    }

    pub(super) fn pose(&self, id: i64) -> Option<Pose> {
        let body = self.predictor.drawn(id)?;
        let mut pose = Pose::at(body.pos);
        pose.rot = arena::heading(body.angle_deg);
        Some(pose)
    }

    pub(super) fn shots(&self) -> impl Iterator<Item = DrawnEntity> {
        let shots =
            self.predictor.objects().iter().filter(|object| Kind::of(object.id()) == Kind::Shot);
        shots.filter_map(|shot| {
            Some(
                DrawnEntity::new(shot.id(), self.predictor.drawn(shot.id())?.pos)
                    .mode(Mode::Predicted),
            )
        })
    }
}
