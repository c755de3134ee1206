//! Lance 4's two sync strategies: a [`Predictor`] whose objects only coast.
//!
//! Lance calls a snapshot a *sync*.

use super::{
    Drawn, Engine, Method, Role, SettingSpec, Settings, Unit,
    pose_engine::{PoseEngine, Received},
    reckoning::DeadReckoning,
    statement,
    timing::{Arrival, FrameTime},
};
use crate::{
    Pose,
    event::Mode,
    predict::{Notice, Object, Predictor, PredictorConfig, Strategy},
};

pub(super) static EXTRAPOLATE: Engine = Engine {
    name: "lance-extrapolate",
    title: "Lance, extrapolating",
    summary: "Simulates on from the newest sync, and bends what it shows towards each new one.",
    settings: &[
        STEPS_AHEAD.role(Role::Main),
        remote_bending(&PredictorConfig::extrapolate()),
        local_bending(&PredictorConfig::extrapolate()),
        increments(&PredictorConfig::extrapolate()),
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
    write_statement,
};

pub(super) static INTERPOLATE: Engine = Engine {
    name: "lance-interpolate",
    title: "Lance, interpolating",
    summary: "Keeps no buffer, and bends what it shows straight towards each sync.",
    settings: &[
        increments(&PredictorConfig::interpolate()).role(Role::Main),
        remote_bending(&PredictorConfig::interpolate()),
        local_bending(&PredictorConfig::interpolate()),
        STEP_RATE,
    ],
    build: || Box::new(Lance::new(interpolating)),
    method: Method::SimulateBehind,
    implied_options: &[("sync", "interpolate")],
    write_statement: statement::assignment,
};

/// The drift thresholds are a table of leads and lags, which a number must not replace.
fn write_statement(spec: &SettingSpec, value: &crate::event::Value) -> String {
    if spec.key == STEPS_AHEAD.key {
        format!("// Steps ahead: {value}, by the leads and lags in {}", spec.native_name)
    } else {
        statement::assignment(spec, value)
    }
}

/// The limit of every setting that counts steps: ten seconds at Lance's rate. It bounds a frame's work.
const MAX_STEPS: f64 = 600.0;

/// Lance's own step rate, and the rates that can be simulated in its place.
pub(super) const DEFAULT_STEP_HZ: f64 = PredictorConfig::extrapolate().step_rate;
pub(super) const LEAST_STEP_HZ: f64 = 1.0;
pub(super) const MOST_STEP_HZ: f64 = 1000.0;

const STEP_RATE: SettingSpec =
    SettingSpec::rate("step_rate", |settings| settings.tick_rate.unwrap_or(DEFAULT_STEP_HZ))
        .limits(LEAST_STEP_HZ..=MOST_STEP_HZ)
        .described("Step rate", "stepRate", "Simulation steps a second.");

pub(super) const STEPS_AHEAD: SettingSpec =
    SettingSpec::integer("steps_ahead", 0.0, 0.0..=30.0, Unit::Steps)
        .limits(0.0..=MAX_STEPS)
        .described(
            "Steps ahead",
            "STEP_DRIFT_THRESHOLDS",
            "How far ahead of the newest sync to simulate.",
        );

pub(super) const fn remote_bending(config: &PredictorConfig) -> SettingSpec {
    bending("remote_obj_bending", config.remote_bending).described(
        "Remote bending",
        "remoteObjBending",
        "The share of a remote object's error that each sync corrects.",
    )
}

pub(super) const fn local_bending(config: &PredictorConfig) -> SettingSpec {
    bending("local_obj_bending", config.local_bending).role(Role::Fixed).described(
        "Local bending",
        "localObjBending",
        "The share of an owned object's error that each sync corrects.",
    )
}

const fn bending(key: &'static str, default: f64) -> SettingSpec {
    SettingSpec::number(key, default, 0.0..=1.0, Unit::Share).limits(0.0..=1.0)
}

pub(super) const fn increments(config: &PredictorConfig) -> SettingSpec {
    let default = config.bending_increments as f64;
    SettingSpec::integer("bending_increments", default, 1.0..=30.0, Unit::Steps)
        .limits(1.0..=MAX_STEPS)
        .described(
            "Bending steps",
            "bendingIncrements",
            "The steps over which a correction is spread.",
        )
}

pub(super) fn extrapolating(settings: &Settings) -> PredictorConfig {
    PredictorConfig {
        steps_ahead: settings.number("steps_ahead") as u32,
        max_reenacted_steps: settings.number("max_re_enact_steps") as u32,
        ..with_bending(PredictorConfig::extrapolate(), settings)
    }
}

fn interpolating(settings: &Settings) -> PredictorConfig {
    with_bending(PredictorConfig::interpolate(), settings)
}

fn with_bending(defaults: PredictorConfig, settings: &Settings) -> PredictorConfig {
    PredictorConfig {
        step_rate: settings.number("step_rate"),
        local_bending: settings.number("local_obj_bending"),
        remote_bending: settings.number("remote_obj_bending"),
        bending_increments: settings.number("bending_increments") as u32,
        ..defaults
    }
}

/// Either strategy. An entity's slot serves as its object's id in the predictor.
#[derive(Clone)]
pub(super) struct Lance {
    config_of: fn(&Settings) -> PredictorConfig,
    predictor: Predictor,
    /// By slot.
    entities: Vec<Option<SimulatedEntity>>,
    /// The step of the snapshots that are being gathered into one sync.
    gathering: Option<f64>,
    /// Added to every step, since the predictor's are unsigned and stamps may start below zero.
    step_offset: Option<f64>,
}

#[derive(Clone)]
struct SimulatedEntity {
    reckoning: DeadReckoning,
    is_owned: bool,
    /// Its stamp and pose in the sync that is being gathered.
    gathered: Option<(f64, Pose)>,
}

impl Lance {
    pub(super) fn new(config_of: fn(&Settings) -> PredictorConfig) -> Self {
        let predictor = Predictor::new(PredictorConfig::extrapolate());
        Self { config_of, predictor, entities: Vec::new(), gathering: None, step_offset: None }
    }

    fn step_of(&self, arrival: &Arrival) -> f64 {
        (arrival.sent * self.predictor.tuning.step_rate).round()
    }

    /// Gives the predictor the sync that has been gathered.
    ///
    /// Lance sends every moving object in every sync, and on a step. Other games do neither, so
    /// each entity's newest sample is brought to the step.
    fn deliver(&mut self) {
        let Some(step) = self.gathering.take() else { return };
        let PredictorConfig { step_rate, strategy, .. } = self.predictor.tuning;
        let time = step / step_rate;
        let objects = self.entities.iter_mut().enumerate().filter_map(|(slot, entity)| {
            let SimulatedEntity { reckoning, is_owned, gathered } = entity.as_mut()?;
            let given =
                gathered.take().and_then(|(sent, pose)| reckoning.project(sent, &pose, time));
            let body =
                given.unwrap_or_else(|| reckoning.guess(time, strategy == Strategy::Extrapolate));
            let mut object = Object::new(slot, body, ());
            object.is_local = *is_owned;
            object.teleports = reckoning.teleports;
            Some(object)
        });
        // Twice what the first step needs leaves room for an earlier packet that comes late.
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
        let config = (self.config_of)(settings);
        if config.step_rate != self.predictor.tuning.step_rate {
            self.predictor = Predictor::new(config);
            self.step_offset = None;
        }
        self.predictor.tuning = config;
    }

    fn receive(&mut self, arrival: &Arrival) {
        let step = Some(self.step_of(arrival));
        if step != self.gathering {
            self.deliver();
        }
        self.gathering = step;
    }

    fn insert(&mut self, slot: usize, arrival: &Arrival, received: &Received) {
        if slot >= self.entities.len() {
            self.entities.resize(slot + 1, None);
        }
        if self.entities[slot].as_ref().is_some_and(|entity| entity.gathered.is_some()) {
            self.deliver();
            self.gathering = Some(self.step_of(arrival));
        }
        let entity = self.entities[slot].get_or_insert_with(|| {
            let reckoning = DeadReckoning::new(arrival.sent, received.pose);
            SimulatedEntity { reckoning, is_owned: false, gathered: None }
        });
        entity.reckoning.observe(arrival.sent, *received);
        entity.gathered = Some((arrival.sent, received.pose));
    }

    fn own(&mut self, slot: usize) {
        if let Some(Some(entity)) = self.entities.get_mut(slot) {
            entity.is_owned = true;
        }
    }

    fn forget(&mut self, slot: usize) {
        if self.entities.get_mut(slot).and_then(Option::take).is_some() {
            self.predictor.remove(slot);
        }
    }

    fn draw(&mut self, frame: FrameTime, slots: &mut [Option<Drawn>]) {
        self.deliver();
        self.predictor.advance(frame.at, |step, _, objects| {
            for object in objects.iter_mut() {
                object.body.coast(step.dt_s);
            }
        });
        let predictor = &self.predictor;
        let clock = (predictor.step() as f64 - self.step_offset.unwrap_or(0.0))
            / predictor.tuning.step_rate;
        for (slot, (drawn, entity)) in slots.iter_mut().zip(&self.entities).enumerate() {
            let (Some(drawn), Some(entity)) = (drawn, entity) else { continue };
            drawn.buffered = predictor.waiting_syncs() as u32;
            drawn.rollback = None;
            let Some(object) = predictor.objects().get(slot) else { continue };
            let body = object.body;
            drawn.pose = Some(Pose {
                pos: body.pos,
                rot: body.rot,
                vel: Some(body.vel),
                ..entity.reckoning.newest
            });
            drawn.is_fresh = true;
            drawn.mode = self.mode_of(object);
            drawn.clock = Some(clock);
            drawn.steps_ahead = predictor.steps_ahead();
            drawn.unbent = object.unbent();
        }
        for notice in predictor.notices() {
            if let Notice::Corrected { id, depth, error } = notice
                && let Some(slot) = id.as_number()
                && let Some(Some(drawn)) = slots.get_mut(slot as usize)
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
