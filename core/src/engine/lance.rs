//! Lance 4's two sync strategies: a [`Predictor`] whose objects only coast.

use super::{
    Drawn, Engine, Method, Role, SettingSpec, Settings, Unit,
    pose_engine::{PoseEngine, Received},
    reckoning::Reckoning,
    statement,
    timing::{Arrival, FrameTime},
};
use crate::{
    Pose,
    event::Mode,
    predict::{Notice, Object, Predictor, Strategy, Tuning},
};

pub(super) static EXTRAPOLATE: Engine = Engine {
    name: "lance-extrapolate",
    title: "Lance, extrapolating",
    summary: "Simulates on from the newest sync, and bends what it shows towards each new one.",
    settings: &[
        STEPS_AHEAD.role(Role::Main),
        remote_bending(&Tuning::extrapolate()),
        local_bending(&Tuning::extrapolate()),
        increments(&Tuning::extrapolate()),
        SettingSpec::integer("max_re_enact_steps", 60.0, 0.0..=120.0, Unit::Steps)
            .limits(0.0..=MAX_STEPS)
            .role(Role::Fixed)
            .described(
                "Most steps re-enacted",
                "maxReEnactSteps",
                "After a sync that is older than this, the earliest steps are skipped.",
            ),
        STEP_RATE,
    ],
    build: || Box::new(Lance::new(extrapolating)),
    method: Method::SimulateAhead,
    implied_options: &[("sync", "extrapolate")],
    write_statement: statement::assignment,
};

pub(super) static INTERPOLATE: Engine = Engine {
    name: "lance-interpolate",
    title: "Lance, interpolating",
    summary: "Keeps no buffer, and bends what it shows straight towards each sync.",
    settings: &[
        increments(&Tuning::interpolate()).role(Role::Main),
        remote_bending(&Tuning::interpolate()),
        local_bending(&Tuning::interpolate()),
        STEP_RATE,
    ],
    build: || Box::new(Lance::new(interpolating)),
    method: Method::SimulateBehind,
    implied_options: &[("sync", "interpolate")],
    write_statement: statement::assignment,
};

const MAX_STEPS: f64 = 600.0;

const STEP_RATE: SettingSpec =
    SettingSpec::rate("step_rate", |settings| settings.tick_rate.unwrap_or(60.0))
        .limits(1.0..=1000.0)
        .described("Step rate", "stepRate", "Simulation steps a second.");

pub(super) const STEPS_AHEAD: SettingSpec =
    SettingSpec::integer("steps_ahead", 0.0, 0.0..=30.0, Unit::Steps)
        .limits(0.0..=MAX_STEPS)
        .described(
            "Steps ahead",
            "STEP_DRIFT_THRESHOLDS",
            "How far ahead of the newest sync to simulate.",
        );

pub(super) const fn remote_bending(tuning: &Tuning) -> SettingSpec {
    bending("remote_obj_bending", tuning.remote_bending).described(
        "Remote bending",
        "remoteObjBending",
        "The share of a remote object's error that each sync corrects.",
    )
}

pub(super) const fn local_bending(tuning: &Tuning) -> SettingSpec {
    bending("local_obj_bending", tuning.local_bending).role(Role::Fixed).described(
        "Local bending",
        "localObjBending",
        "The share of an owned object's error that each sync corrects.",
    )
}

const fn bending(key: &'static str, default: f64) -> SettingSpec {
    SettingSpec::number(key, default, 0.0..=1.0, Unit::Share).limits(0.0..=1.0)
}

pub(super) const fn increments(tuning: &Tuning) -> SettingSpec {
    let default = tuning.bending_increments as f64;
    SettingSpec::integer("bending_increments", default, 1.0..=30.0, Unit::Steps)
        .limits(1.0..=MAX_STEPS)
        .described(
            "Bending steps",
            "bendingIncrements",
            "The steps over which a correction is spread.",
        )
}

pub(super) fn extrapolating(settings: &Settings) -> Tuning {
    Tuning {
        steps_ahead: settings.number("steps_ahead") as u32,
        max_reenacted_steps: settings.number("max_re_enact_steps") as u32,
        ..bent(Tuning::extrapolate(), settings)
    }
}

fn interpolating(settings: &Settings) -> Tuning {
    bent(Tuning::interpolate(), settings)
}

fn bent(defaults: Tuning, settings: &Settings) -> Tuning {
    Tuning {
        step_rate: settings.number("step_rate"),
        local_bending: settings.number("local_obj_bending"),
        remote_bending: settings.number("remote_obj_bending"),
        bending_increments: settings.number("bending_increments") as u32,
        ..defaults
    }
}

/// An object's id is its slot.
#[derive(Clone)]
pub(super) struct Lance {
    tuning_of: fn(&Settings) -> Tuning,
    predictor: Predictor,
    slots: Vec<Option<Slot>>,
    /// The step of the snapshots that are being gathered into one sync.
    gathering: Option<f64>,
    /// Added to steps, for a sender whose stamps start below zero.
    step_offset: Option<f64>,
}

#[derive(Clone)]
struct Slot {
    reckoning: Reckoning,
    is_owned: bool,
    /// Its sample in the sync that is being gathered.
    gathered: Option<(f64, Pose)>,
}

impl Lance {
    pub(super) fn new(tuning_of: fn(&Settings) -> Tuning) -> Self {
        let predictor = Predictor::new(Tuning::extrapolate());
        Self { tuning_of, predictor, slots: Vec::new(), gathering: None, step_offset: None }
    }

    fn step_of(&self, arrival: &Arrival) -> f64 {
        (arrival.sent * self.predictor.tuning.step_rate).round()
    }

    /// Lance sends every moving object in every sync, and on a step. Other games do neither, so
    /// each entity's newest sample is brought to the step.
    fn deliver(&mut self) {
        let Some(step) = self.gathering.take() else { return };
        let Tuning { step_rate, strategy, .. } = self.predictor.tuning;
        let time = step / step_rate;
        let objects = self.slots.iter_mut().enumerate().filter_map(|(index, slot)| {
            let Slot { reckoning, is_owned, gathered } = slot.as_mut()?;
            let given =
                gathered.take().and_then(|(sent, pose)| reckoning.project(sent, &pose, time));
            let body =
                given.unwrap_or_else(|| reckoning.guess(time, strategy == Strategy::Extrapolate));
            let mut object = Object::new(index, body, ());
            (object.is_local, object.teleports) = (*is_owned, reckoning.teleports);
            Some(object)
        });
        let offset = *self.step_offset.get_or_insert((-2.0 * step).max(0.0));
        self.predictor.receive((step + offset) as u64, objects);
    }

    fn mode_of(&self, object: &Object) -> Mode {
        match self.predictor.tuning.strategy {
            Strategy::Extrapolate if object.is_local => Mode::Predicted,
            Strategy::Extrapolate => Mode::Extrapolated,
            Strategy::Interpolate => Mode::Interpolated,
        }
    }
}

impl PoseEngine for Lance {
    fn configure(&mut self, settings: &Settings) {
        let tuning = (self.tuning_of)(settings);
        if tuning.step_rate != self.predictor.tuning.step_rate {
            (self.predictor, self.step_offset) = (Predictor::new(tuning), None);
        }
        self.predictor.tuning = tuning;
    }

    fn receive(&mut self, arrival: &Arrival) {
        let step = Some(self.step_of(arrival));
        if step != self.gathering {
            self.deliver();
        }
        self.gathering = step;
    }

    fn insert(&mut self, index: usize, arrival: &Arrival, received: &Received) {
        if index >= self.slots.len() {
            self.slots.resize(index + 1, None);
        }
        if self.slots[index].as_ref().is_some_and(|slot| slot.gathered.is_some()) {
            self.deliver();
            self.gathering = Some(self.step_of(arrival));
        }
        let slot = self.slots[index].get_or_insert_with(|| {
            let reckoning = Reckoning::new(arrival.sent, received.pose);
            Slot { reckoning, is_owned: false, gathered: None }
        });
        slot.reckoning.observe(arrival.sent, *received);
        slot.gathered = Some((arrival.sent, received.pose));
    }

    fn own(&mut self, index: usize) {
        if let Some(Some(slot)) = self.slots.get_mut(index) {
            slot.is_owned = true;
        }
    }

    fn forget(&mut self, index: usize) {
        if self.slots.get_mut(index).and_then(Option::take).is_some() {
            self.predictor.remove(index);
        }
    }

    fn draw(&mut self, frame: FrameTime, slots: &mut [Option<Drawn>]) {
        self.deliver();
        self.predictor.advance(frame.at, |step, _, objects| {
            objects.iter_mut().for_each(|object| object.body.coast(step.dt_s));
        });
        let predictor = &self.predictor;
        let clock = (predictor.step() as f64 - self.step_offset.unwrap_or(0.0))
            / predictor.tuning.step_rate;
        for (index, (drawn, slot)) in slots.iter_mut().zip(&self.slots).enumerate() {
            let (Some(drawn), Some(slot)) = (drawn, slot) else { continue };
            (drawn.buffered, drawn.rollback) = (predictor.waiting_syncs() as u32, None);
            let Some(object) = predictor.objects().get(index) else { continue };
            let body = object.body;
            drawn.pose = Some(Pose {
                pos: body.pos,
                rot: body.rot,
                vel: Some(body.vel),
                ..slot.reckoning.newest
            });
            (drawn.is_fresh, drawn.mode, drawn.clock) = (true, self.mode_of(object), Some(clock));
            (drawn.steps_ahead, drawn.unbent) = (predictor.steps_ahead(), object.unbent());
        }
        for notice in predictor.notices() {
            if let Notice::Corrected { id, depth, error } = notice
                && let Some(Some(drawn)) = id.as_number().and_then(|it| slots.get_mut(it as usize))
            {
                drawn.rollback = Some(super::Rollback { depth: *depth, error: *error });
            }
        }
    }

    fn ticks_behind(&self) -> f64 {
        self.predictor.steps_ahead().map_or(0.0, |ahead| -ahead as f64)
    }

    fn boxed_clone(&self) -> Box<dyn PoseEngine> {
        Box::new(self.clone())
    }
}
