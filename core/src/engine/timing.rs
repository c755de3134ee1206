//! An interpolating engine is only its timing: which two samples a frame blends, and how far.
//!
//! It never looks inside a pose, so a long replay runs it over row numbers, once for all entities
//! that share their arrivals, and works out poses only for what is on screen.

use std::cmp::Ordering;

use super::{Settings, buffer::Buffer};
use crate::event::{Id, Mode};

/// A snapshot, as it is handed to an engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub(crate) at: f64,
    /// The `at` of the frame that it is handed over before.
    pub(crate) frame_at: f64,
    pub(crate) sent: f64,
    /// Its stamp against the newest that its stream had brought before.
    pub(crate) order: Ordering,
}

/// The newest stamp of each stream, which gives an [`Arrival`] its `order`.
#[derive(Clone, Debug, Default)]
pub(crate) struct StreamOrder(std::collections::BTreeMap<Option<Id>, f64>);

impl StreamOrder {
    pub(crate) fn admit(&mut self, stream: &Option<Id>, sent: f64) -> Ordering {
        let newest = self.0.entry(stream.clone()).or_insert(f64::NEG_INFINITY);
        let order = sent.partial_cmp(newest).unwrap_or(Ordering::Less);
        *newest = newest.max(sent);
        order
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FrameTime {
    pub(crate) at: f64,
    /// Never negative.
    pub(crate) dt: f64,
}

/// Two indices into a buffer, and how far to blend from one to the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) fraction: f64,
}

/// What an engine does with one entity in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// Indices into the buffer as the step leaves it. None where there is no output.
    pub(crate) pair: Option<Pair>,
    pub(crate) clock: Option<f64>,
    pub(crate) rate: Option<f64>,
    /// What the engine counts as buffered, where that is not the entity's buffer.
    pub(crate) buffered: Option<usize>,
}

/// For each frame an engine gets, in this order: `receive` and then its `insert`s for each
/// snapshot, `advance`, and a `step` for each entity.
pub(crate) trait Timing: Clone + Default + Send + Sync + 'static {
    /// What it keeps for each entity, beside the buffer.
    type PerEntity: Clone + Default + Send + Sync;

    /// Takes new settings, before the first snapshot or between frames.
    fn configure(&mut self, settings: &Settings);

    /// A clip starts in the middle of a run whose first snapshot had this `at - sent`.
    #[cfg_attr(not(feature = "analysis"), expect(dead_code))]
    fn resume(&mut self, _first_offset_s: f64) {}

    fn receive(&mut self, _arrival: &Arrival) {}

    fn insert<P>(
        &mut self,
        entity: &mut Self::PerEntity,
        buffer: &mut Buffer<P>,
        arrival: &Arrival,
        payload: P,
    );

    fn advance(&mut self, _frame: FrameTime) {}

    fn step<P>(
        &self,
        entity: &mut Self::PerEntity,
        buffer: &mut Buffer<P>,
        frame: FrameTime,
    ) -> Step;

    /// Two samples further apart than this are not blended: the later one is shown at once.
    fn snap_distance(&self) -> f64 {
        f64::INFINITY
    }

    /// The jitter that the engine itself reports.
    fn jitter_s(&self, _track: &Self::PerEntity) -> Option<f64> {
        None
    }

    /// How far the render clock is behind the newest tick, in engines that count ticks.
    fn ticks_behind(&self) -> f64 {
        0.0
    }
}

/// Two samples by their payloads, and how far to blend from one to the other. In a replay the
/// payloads are rows of the entity's samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) fraction: f64,
}

/// A [`Step`] with its samples looked up.
pub(crate) struct Outcome {
    pub(crate) blend: Option<Blend>,
    pub(crate) shown: Option<f64>,
    pub(crate) mode: Mode,
    pub(crate) clock: Option<f64>,
    pub(crate) rate: Option<f64>,
    pub(crate) buffered: usize,
}

/// A [`Timing`], with the state and the buffer of the entity in each slot.
#[derive(Clone)]
pub(crate) struct TimedEntities<T: Timing> {
    pub(super) timing: T,
    pub(super) slots: Vec<(T::PerEntity, Buffer<u32>)>,
}

impl<T: Timing> TimedEntities<T> {
    pub(super) fn new(timing: T) -> Self {
        Self { timing, slots: Vec::new() }
    }

    #[inline]
    fn make_room(&mut self, slot: usize) {
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, Default::default);
        }
    }

    #[inline]
    pub(super) fn insert_payload(&mut self, slot: usize, arrival: &Arrival, payload: u32) {
        self.make_room(slot);
        let (entity, buffer) = &mut self.slots[slot];
        self.timing.insert(entity, buffer, arrival, payload);
    }

    #[inline(always)]
    pub(super) fn outcome(&mut self, slot: usize, frame: FrameTime) -> Outcome {
        self.make_room(slot);
        let (entity, buffer) = &mut self.slots[slot];
        let step = self.timing.step(entity, buffer, frame);
        let blend = step.pair.map(|pair| (&buffer[pair.from], &buffer[pair.to], pair.fraction));
        let is_between = |pair: Pair| {
            pair.from != pair.to && (pair.fraction < 1.0 || pair.to + 1 < buffer.len())
        };
        Outcome {
            blend: blend.map(|(from, to, fraction)| Blend {
                from: from.payload,
                to: to.payload,
                fraction,
            }),
            shown: blend
                .map(|(from, to, _)| step.clock.unwrap_or(from.sent).max(from.sent).min(to.sent)),
            mode: if step.pair.is_some_and(is_between) { Mode::Interpolated } else { Mode::Held },
            clock: step.clock,
            rate: step.rate,
            buffered: step.buffered.unwrap_or(buffer.len()),
        }
    }
}

/// Any engine's timing over row numbers, for the replay.
#[cfg(feature = "analysis")]
pub(crate) trait DynTiming: Send + Sync {
    fn configure(&mut self, settings: &Settings);
    fn resume(&mut self, first_offset_s: f64);
    fn receive(&mut self, arrival: &Arrival);
    fn insert(&mut self, slot: usize, arrival: &Arrival, row: u32);
    fn advance(&mut self, frame: FrameTime);
    fn step(&mut self, slot: usize, frame: FrameTime) -> Outcome;
    fn snap_distance(&self) -> f64;
    /// A copy in which each slot continues the given slot of this one, or starts afresh.
    fn forked(&self, sources: &[Option<usize>]) -> Box<dyn DynTiming>;
}

#[cfg(feature = "analysis")]
impl<T: Timing> DynTiming for TimedEntities<T> {
    fn configure(&mut self, settings: &Settings) {
        self.timing.configure(settings);
    }

    fn resume(&mut self, first_offset_s: f64) {
        self.timing.resume(first_offset_s);
    }

    fn receive(&mut self, arrival: &Arrival) {
        self.timing.receive(arrival);
    }

    fn insert(&mut self, slot: usize, arrival: &Arrival, row: u32) {
        self.insert_payload(slot, arrival, row);
    }

    fn advance(&mut self, frame: FrameTime) {
        self.timing.advance(frame);
    }

    fn step(&mut self, slot: usize, frame: FrameTime) -> Outcome {
        self.outcome(slot, frame)
    }

    fn snap_distance(&self) -> f64 {
        self.timing.snap_distance()
    }

    fn forked(&self, sources: &[Option<usize>]) -> Box<dyn DynTiming> {
        let copy = |source: &Option<usize>| {
            source.and_then(|slot| self.slots.get(slot)).cloned().unwrap_or_default()
        };
        Box::new(Self { timing: self.timing.clone(), slots: sources.iter().map(copy).collect() })
    }
}
