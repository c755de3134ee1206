//! An engine with poses, as an [`Interpolator`](super::Interpolator) drives it.

use glam::DVec3;

use super::{
    Settings,
    store::Store,
    timing::{Arrival, Blend, FrameTime, TimedEntities, Timing},
};
use crate::{
    Pose,
    event::{Id, Mode},
};

/// One entity as an engine draws it, with the engine's read-outs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawn {
    /// Which entity.
    pub id: Id,
    /// Where to draw it. It stays as it was when the engine gives nothing, and is `None` at first.
    pub pose: Option<Pose>,
    /// Whether the engine gave a pose in this frame.
    pub is_fresh: bool,
    /// How the pose was made.
    pub mode: Mode,
    /// Its render clock, on the sender's clock.
    pub clock: Option<f64>,
    /// The stamp of the pose, on the sender's clock. A simulated or eased pose has none.
    pub shown: Option<f64>,
    /// The speed of its render clock, in engines that have such a number.
    pub rate: Option<f64>,
    /// Samples in its buffer.
    pub buffered: u32,
    /// How far its render clock is behind its newest sample.
    pub delay_s: Option<f64>,
    /// The jitter that the engine itself reports, if it does.
    pub jitter_s: Option<f64>,
    /// How far its simulation is ahead of the newest step heard, where it is simulated.
    pub steps_ahead: Option<i64>,
    /// What a sync did to its simulation in this frame.
    pub rollback: Option<Rollback>,
    /// The part of a correction or a switch that is still to be bent or eased in.
    pub unbent: DVec3,
    /// It is held or predicted in place of what its engine gives, or is being eased back.
    pub is_off_track: bool,
}

/// A simulated entity was compared with the server's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rollback {
    /// How many steps were re-enacted.
    pub depth: u32,
    /// How far the entity was from where it should have been.
    pub error: f64,
}

impl Drawn {
    pub(super) fn new(id: Id) -> Self {
        Self {
            id,
            pose: None,
            is_fresh: false,
            mode: Mode::Held,
            clock: None,
            shown: None,
            rate: None,
            buffered: 0,
            delay_s: None,
            jitter_s: None,
            steps_ahead: None,
            rollback: None,
            unbent: DVec3::ZERO,
            is_off_track: false,
        }
    }
}

/// A received pose, with its absent components filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Received {
    pub(crate) pose: Pose,
    pub(crate) teleport: bool,
}

/// Entities are slots, small numbers that are used again after `forget`.
pub(crate) trait PoseEngine: Send + Sync {
    fn configure(&mut self, settings: &Settings);

    /// See [`Timing::resume`].
    #[cfg(feature = "analysis")]
    fn resume(&mut self, _first_offset_s: f64) {}

    fn receive(&mut self, arrival: &Arrival);

    /// One entity of the snapshot last received.
    fn insert(&mut self, slot: usize, arrival: &Arrival, received: &Received);

    /// The local player controls the slot that was just inserted into.
    fn own(&mut self, _slot: usize) {}

    fn forget(&mut self, slot: usize);

    /// Updates every slot that is in use.
    fn draw(&mut self, frame: FrameTime, slots: &mut [Option<Drawn>]);

    fn ticks_behind(&self) -> f64 {
        0.0
    }

    fn boxed_clone(&self) -> Box<dyn PoseEngine>;

    /// A fresh engine's timing alone, unless with these settings it needs poses.
    #[cfg(feature = "analysis")]
    fn dyn_timing(&self) -> Option<Box<dyn super::timing::DynTiming>> {
        None
    }
}

/// The engine that blends poses as `T` says.
#[derive(Clone)]
pub(super) struct Blender<T: Timing> {
    pub(super) entities: TimedEntities<T>,
    pub(super) store: Store,
}

impl<T: Timing> Default for Blender<T> {
    fn default() -> Self {
        Self { entities: TimedEntities::new(T::default()), store: Store::default() }
    }
}

pub(super) fn timed<T: Timing>() -> Box<dyn PoseEngine> {
    Box::new(Blender::<T>::default())
}

/// Every engine honours a flagged teleport: it waits at the old place until the new one is due.
#[inline(always)]
pub(crate) fn blend(from: &Pose, to: &Received, fraction: f64, snap_distance: f64) -> Pose {
    if from.pos.distance_squared(to.pose.pos) > snap_distance * snap_distance || fraction >= 1.0 {
        to.pose
    } else if to.teleport {
        *from
    } else {
        from.blend(&to.pose, fraction)
    }
}

impl<T: Timing> PoseEngine for Blender<T> {
    fn configure(&mut self, settings: &Settings) {
        self.entities.timing.configure(settings);
    }

    #[cfg(feature = "analysis")]
    fn resume(&mut self, first_offset_s: f64) {
        self.entities.timing.resume(first_offset_s);
    }

    fn receive(&mut self, arrival: &Arrival) {
        self.entities.timing.receive(arrival);
    }

    fn insert(&mut self, slot: usize, arrival: &Arrival, received: &Received) {
        let samples = self.entities.slots.iter().flat_map(|(_, buffer)| buffer);
        let place = self.store.keep(received, samples.map(|sample| sample.payload));
        self.entities.insert_payload(slot, arrival, place);
    }

    fn forget(&mut self, slot: usize) {
        if let Some((entity, buffer)) = self.entities.slots.get_mut(slot) {
            *entity = Default::default();
            buffer.clear();
        }
    }

    fn draw(&mut self, frame: FrameTime, slots: &mut [Option<Drawn>]) {
        self.entities.timing.advance(frame);
        let snap_distance = self.entities.timing.snap_distance();
        for (slot, drawn) in slots.iter_mut().enumerate() {
            let Some(drawn) = drawn else { continue };
            let outcome = self.entities.outcome(slot, frame);
            if let Some(Blend { from, to, fraction }) = outcome.blend {
                let (from, to) = (&self.store[from].pose, &self.store[to]);
                drawn.pose = Some(blend(from, to, fraction, snap_distance));
                drawn.shown = outcome.shown;
            }
            (drawn.is_fresh, drawn.mode) = (outcome.blend.is_some(), outcome.mode);
            (drawn.clock, drawn.rate, drawn.buffered) =
                (outcome.clock, outcome.rate, outcome.buffered as u32);
            let (entity, buffer) = &self.entities.slots[slot];
            drawn.delay_s =
                buffer.back().zip(drawn.clock).map(|(newest, clock)| newest.sent - clock);
            drawn.jitter_s = self.entities.timing.jitter_s(entity);
        }
    }

    fn ticks_behind(&self) -> f64 {
        self.entities.timing.ticks_behind()
    }

    fn boxed_clone(&self) -> Box<dyn PoseEngine> {
        Box::new(self.clone())
    }

    #[cfg(feature = "analysis")]
    fn dyn_timing(&self) -> Option<Box<dyn super::timing::DynTiming>> {
        Some(Box::new(TimedEntities::new(self.entities.timing.clone())))
    }
}

impl Clone for Box<dyn PoseEngine> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}
