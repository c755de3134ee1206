//! One step of the client: read syncs, keep pace, simulate, bend, and correct.

use super::{
    Drift, Input, Object, Objects, Strategy, Tuning,
    inbox::{Inbox, Sync},
    input::InputLog,
    objects::Spawning,
    schedule::{Pace, Turn},
};
use crate::event::Id;

/// What a step function is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its number. The objects are as they were at its start.
    pub number: u64,
    /// The seconds to simulate.
    pub dt_s: f64,
    /// It has been run before, so it should play no sound and count no score.
    pub is_reenactment: bool,
    /// It is only a frame between two render-driven steps: move things, and do nothing else.
    pub is_physics_only: bool,
}

impl Step {
    /// A step as a server runs it.
    pub fn new(number: u64, dt_s: f64) -> Self {
        Self { number, dt_s, is_reenactment: false, is_physics_only: false }
    }
}

/// Something that a sync, or the lack of one, did in the last frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// An object was compared with the server's state.
    #[non_exhaustive]
    Corrected {
        /// Which.
        id: Id,
        /// How many steps were re-enacted.
        depth: u32,
        /// How far it was from where it should have been. It is zero for a perfect prediction.
        error: f64,
    },
    /// A shadow gave way to the server's object, which carries on from where the shadow was.
    #[non_exhaustive]
    Matched {
        /// The shadow, which is gone.
        shadow: Id,
        /// The server's object.
        twin: Id,
    },
    /// The server never confirmed this shadow, which is gone.
    Expired(Id),
}

/// The game's step function.
pub(super) type Rules<'a, S, I> = dyn FnMut(Step, &[Input<I>], &mut Objects<S>) + 'a;

#[derive(Clone, Debug)]
pub(super) struct Simulation<S, I> {
    pub(super) objects: Objects<S>,
    pub(super) inbox: Inbox<S>,
    pub(super) inputs: InputLog<I>,
    pub(super) notices: Vec<Notice>,
    /// The next step to run.
    pub(super) step: u64,
    pub(super) newest_heard: Option<u64>,
    /// Where a partial sync is re-enacted, so that what is shown is left alone.
    rolled_back: Objects<S>,
}

impl<S: Clone, I> Simulation<S, I> {
    pub(super) fn new() -> Self {
        Self {
            objects: Objects::default(),
            inbox: Inbox::new(),
            inputs: InputLog::new(),
            notices: Vec::new(),
            step: 0,
            newest_heard: None,
            rolled_back: Objects::default(),
        }
    }

    pub(super) fn run(
        &mut self,
        turn: Turn,
        tuning: &Tuning,
        ask: &mut dyn FnMut(Pace),
        rules: &mut Rules<'_, S, I>,
    ) {
        let ms = match turn {
            Turn::Step { ms } => ms,
            Turn::PhysicsOnly { ms } => {
                let step = Step { is_physics_only: true, ..Step::new(self.step, ms / 1e3) };
                self.objects.spawning = Spawning::Shadow { step: self.step };
                return rules(step, &[], &mut self.objects);
            }
        };
        self.keep_pace(tuning, ask);
        self.objects.iter_mut().for_each(|object| object.previous = object.body);
        self.objects.spawning = Spawning::Shadow { step: self.step };
        let inputs = self.inputs.enact(self.step);
        let extrapolates = tuning.strategy == Strategy::Extrapolate;
        if extrapolates {
            rules(Step::new(self.step, ms / 1e3), inputs, &mut self.objects);
        }
        self.step += 1;
        for object in self.objects.iter_mut() {
            object.bend.apply(&mut object.body, ms / tuning.period_ms());
        }

        while let Some(mut sync) = self.inbox.take(if extrapolates { self.step } else { u64::MAX })
        {
            if extrapolates {
                let depth = self.reenact(&mut sync, tuning, rules);
                self.correct(sync, depth, tuning);
            } else if sync.step > self.step || sync.is_required {
                self.correct(sync, 0, tuning);
            } else {
                self.inbox.recycle(sync);
            }
        }
        self.inputs.forget_before(self.step.saturating_sub(tuning.max_reenacted_steps.into()));
        self.expire_shadows(tuning);
    }

    fn keep_pace(&mut self, tuning: &Tuning, ask: &mut dyn FnMut(Pace)) {
        let (ahead, reset) = (u64::from(tuning.steps_ahead), u64::from(tuning.reset_steps));
        while let Some(heard) = self.inbox.read(&self.objects) {
            let aim = heard + ahead;
            // A client may have been running for longer than its server.
            let started_early = self.newest_heard.is_none() && self.step > aim + reset;
            if aim > self.step + reset || started_early {
                self.step = aim;
                ask(Pace::Reset);
            }
            self.newest_heard = self.newest_heard.max(Some(heard));
            self.drift(tuning.drift_on_sync, ahead).into_iter().for_each(&mut *ask);
        }
        self.drift(tuning.drift_on_step, ahead).into_iter().for_each(ask);
    }

    fn drift(&self, allowed: Drift, ahead: u64) -> Option<Pace> {
        let aim = self.newest_heard.filter(|&heard| heard > 0)? + ahead;
        let lead = self.step as i64 - aim as i64;
        if lead > allowed.lead.into() {
            Some(Pace::Delay)
        } else {
            (-lead > allowed.lag.into()).then_some(Pace::Hurry)
        }
    }

    /// Brings the sync's objects up to the present, and says how many steps that took.
    fn reenact(&mut self, sync: &mut Sync<S>, tuning: &Tuning, rules: &mut Rules<'_, S, I>) -> u32 {
        let depth = (self.step - sync.step).min(tuning.max_reenacted_steps.into());
        let mut run = |objects: &mut Objects<S>| {
            objects.spawning = Spawning::Refused;
            for number in self.step - depth..self.step {
                let step =
                    Step { is_reenactment: true, ..Step::new(number, 1.0 / tuning.step_rate) };
                rules(step, self.inputs.of_step(number), objects);
            }
        };
        if sync.is_full {
            run(&mut sync.objects);
            return depth as u32;
        }
        // What a partial sync omits has not changed, and is there to be bumped into.
        let unchanged = self.objects.iter().filter(|object| !object.is_shadow());
        self.rolled_back.sorted.clear();
        for object in unchanged.chain(sync.objects.iter()) {
            self.rolled_back.put(object.clone());
        }
        run(&mut self.rolled_back);
        sync.objects.sorted.retain_mut(|object| match self.rolled_back.get(object.id()) {
            Some(result) => {
                object.clone_from(result);
                true
            }
            None => {
                self.objects.take(object.id());
                false
            }
        });
        depth as u32
    }

    /// Bends each object towards its state in the sync.
    fn correct(&mut self, mut sync: Sync<S>, depth: u32, tuning: &Tuning) {
        if sync.is_full {
            self.objects.retain(|it| it.is_shadow() || sync.objects.get(it.id()).is_some());
        }
        for mut object in sync.objects.sorted.drain(..) {
            let target = object.body;
            (object.previous, object.bend) = (target, Default::default());
            let shadow = self.take_shadow_of(&object);
            let shown = shadow.as_ref().or_else(|| self.objects.get(object.id()));
            if let Some(shown) = shown.filter(|shown| shown.teleports == object.teleports) {
                let is_local = object.is_local;
                let factor = if is_local { tuning.local_bending } else { tuning.remote_bending };
                let (id, error) = (object.id().clone(), shown.body.pos.distance(target.pos));
                self.notices.push(Notice::Corrected { id, depth, error });
                (object.previous, object.body) = (shown.previous, shown.body);
                let increments = tuning.bending_increments;
                object.bend =
                    object.bending.plan(&mut object.body, &target, factor, increments, is_local);
                if object.body.pos != shown.body.pos {
                    object.previous = object.body;
                }
            }
            self.objects.put(object);
        }
        self.inbox.applied(sync);
    }

    fn take_shadow_of(&mut self, twin: &Object<S>) -> Option<Object<S>> {
        let input = twin.input.filter(|_| self.objects.get(twin.id()).is_none())?;
        let shadow = self.objects.iter().find(|it| it.is_shadow() && it.input == Some(input))?;
        let shadow = shadow.id().clone();
        let taken = self.objects.take(&shadow);
        self.notices.push(Notice::Matched { shadow, twin: twin.id().clone() });
        taken
    }

    fn expire_shadows(&mut self, tuning: &Tuning) {
        let lifetime = u64::from(tuning.shadow_lifetime_steps);
        self.objects.retain(|object| {
            let is_over = object.shadow_since.is_some_and(|since| self.step > since + lifetime);
            if is_over {
                self.notices.push(Notice::Expired(object.id().clone()));
            }
            !is_over
        });
    }
}
