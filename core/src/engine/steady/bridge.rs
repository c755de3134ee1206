//! Carries entities past their newest sample, and bends them back when the truth arrives.
//!
//! A new sample moves the curve under an entity. The entity stays where it was drawn, and the
//! difference is worked off too slowly to be seen as a pop.

use glam::{DQuat, DVec3};

use super::{Steady, course::Course};
use crate::{
    Pose,
    engine::{
        Drawn, Settings,
        buffer::{Buffer, Ordered},
        pose_engine::{Blender, PoseEngine, Received, blend},
        store::Store,
        timing::{Arrival, FrameTime},
    },
    event::Mode,
};

/// An offset is worked off at this share of the entity's usual speed, or within `LONGEST_BEND_S`.
const BEND_SPEED: f64 = 0.35;
const LONGEST_BEND_S: f64 = 0.3;
/// An error of rotation fades over this long.
const UNTWIST_S: f64 = 0.08;
/// A correction too large to hide in this time is a kick or a bounce: a jolt in the real motion too,
/// and hiding it would leave the entity wrong for long. It is shown at once, unless it ends a gap.
const HIDDEN_KICK_S: f64 = 0.03;
/// Extrapolation for longer than this many send intervals is a gap.
const GAP_INTERVALS: f64 = 1.5;

#[derive(Clone, Default)]
pub(super) struct Bridge {
    blender: Blender<Steady>,
    bends: Vec<Option<Bend>>,
}

#[derive(Clone)]
struct Bend {
    course: Course,
    /// The clock of the frame before, how far it was past the newest sample, and the curve there.
    before: Option<(f64, f64, Pose)>,
    offset: DVec3,
    /// In units a second.
    closing_speed: f64,
    twist: DQuat,
}

impl Bridge {
    fn extrapolates(&self) -> bool {
        self.blender.entities.timing.config.max_extrapolation_s > 0.0
    }
}

impl PoseEngine for Bridge {
    fn configure(&mut self, settings: &Settings) {
        self.blender.configure(settings);
        if !self.extrapolates() {
            self.bends.clear();
        }
    }

    fn receive(&mut self, arrival: &Arrival) {
        self.blender.receive(arrival);
    }

    fn insert(&mut self, slot: usize, arrival: &Arrival, received: &Received) {
        self.blender.insert(slot, arrival, received);
        if !self.extrapolates() {
            return;
        }
        if slot >= self.bends.len() {
            self.bends.resize(slot + 1, None);
        }
        let entity = &self.blender.entities.slots[slot].0;
        let is_newest = entity.heard.newest.is_some_and(|newest| newest.sent == arrival.sent);
        match &mut self.bends[slot] {
            Some(bend) if !is_newest || arrival.sent == bend.course.sent => {}
            Some(bend) if arrival.sent > bend.course.sent && !received.teleport => {
                bend.course.follow(arrival.sent, received.pose);
            }
            bend => *bend = Some(Bend::new(Course::new(arrival.sent, received.pose))),
        }
    }

    fn forget(&mut self, slot: usize) {
        self.blender.forget(slot);
        if let Some(bend) = self.bends.get_mut(slot) {
            *bend = None;
        }
    }

    fn draw(&mut self, frame: FrameTime, slots: &mut [Option<Drawn>]) {
        for (bend, (entity, buffer)) in self.bends.iter_mut().zip(&self.blender.entities.slots) {
            if let Some(bend) = bend {
                bend.absorb(buffer, &self.blender.store, entity.heard.usual_gap_s);
            }
        }
        self.blender.draw(frame, slots);
        let reach_s = self.blender.entities.timing.config.max_extrapolation_s;
        for ((bend, drawn), (entity, _)) in
            self.bends.iter_mut().zip(slots).zip(&self.blender.entities.slots)
        {
            if let (Some(bend), Some(drawn)) = (bend, drawn) {
                bend.draw(drawn, frame.dt, if entity.is_resting { 0.0 } else { reach_s });
            }
        }
    }

    fn boxed_clone(&self) -> Box<dyn PoseEngine> {
        Box::new(self.clone())
    }

    #[cfg(feature = "analysis")]
    fn dyn_timing(&self) -> Option<Box<dyn crate::engine::timing::DynTiming>> {
        self.blender.dyn_timing().filter(|_| !self.extrapolates())
    }
}

impl Bend {
    fn new(course: Course) -> Self {
        Self {
            course,
            before: None,
            offset: DVec3::ZERO,
            closing_speed: 0.0,
            twist: DQuat::IDENTITY,
        }
    }

    /// Takes up whatever new samples have changed about the frame before.
    fn absorb(&mut self, buffer: &Buffer<u32>, store: &Store, gap_s: f64) {
        let Some((clock, lead_s, was)) = self.before else { return };
        let now = match buffer.around(clock) {
            Some(pair) if clock <= self.course.sent => {
                let (from, to) =
                    (&store[buffer[pair.from].payload], &store[buffer[pair.to].payload]);
                blend(&from.pose, to, pair.fraction, f64::INFINITY)
            }
            _ => self.course.ahead(clock - self.course.sent),
        };
        let hidden = BEND_SPEED * self.course.usual_speed * HIDDEN_KICK_S;
        let is_kick = lead_s < GAP_INTERVALS * gap_s && was.pos.distance(now.pos) > hidden;
        self.shift(&Pose { pos: if is_kick { now.pos } else { was.pos }, ..was }, &now);
    }

    /// Keeps the entity where it is while its curve moves.
    fn shift(&mut self, from: &Pose, to: &Pose) {
        if from.pos != to.pos {
            self.offset += from.pos - to.pos;
            self.closing_speed =
                (BEND_SPEED * self.course.usual_speed).max(self.offset.length() / LONGEST_BEND_S);
        }
        if from.rot != to.rot {
            self.twist = (self.twist * from.rot * to.rot.conjugate()).normalize();
        }
    }

    fn draw(&mut self, drawn: &mut Drawn, dt: f64, reach_s: f64) {
        let (Some(clock), Some(mut pose)) = (drawn.clock, drawn.pose) else { return };
        let shown = clock.min(self.course.sent + reach_s);
        let lead_s = shown - self.course.sent;
        if lead_s > 0.0 {
            pose = self.course.ahead(lead_s);
            drawn.shown = Some(shown);
            if self.before.is_none_or(|(before, ..)| shown > before) {
                drawn.mode = Mode::Extrapolated;
            }
        }
        // An entity that has come to rest goes back to where it was last seen.
        if let Some((before, ..)) = self.before.filter(|&(before, ..)| before > shown) {
            self.shift(&self.course.ahead(before - self.course.sent), &pose);
        }
        self.before = Some((shown, lead_s, pose));

        self.offset = self.offset.move_towards(DVec3::ZERO, self.closing_speed * dt);
        if self.twist != DQuat::IDENTITY {
            self.twist = self.twist.lerp(DQuat::IDENTITY, dt / (dt + UNTWIST_S));
            if self.twist.xyz().length_squared() < 1e-12 {
                self.twist = DQuat::IDENTITY;
            }
        }
        let bent = Pose { pos: pose.pos + self.offset, rot: self.twist * pose.rot, ..pose };
        if bent.is_finite() {
            drawn.pose = Some(bent);
        } else {
            *self = Self::new(Course::new(self.course.sent, drawn.pose.unwrap_or_default()));
        }
    }
}
