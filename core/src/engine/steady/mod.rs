//! Our own engine, which finds the delay by itself.
//!
//! It minimises `delay + smoothness × stutter` from the past alone. [`risk`] says how much margin
//! pays for itself, [`rhythm`] foresees stalls that recur, and a [`pacer`] steers a clock by both.
//! Where extrapolation is allowed, [`bridge`] carries entities along their [`course`] through gaps.
//!
//! Entities that are in every snapshot share one clock, so they stay in step with each other. One
//! that is sent less often, or over another link, gets a clock of its own.

mod bridge;
mod course;
mod heard;
mod pacer;
mod rhythm;
mod risk;
#[cfg(test)]
mod tests;

use self::{
    heard::{Heard, Order},
    pacer::{Config, Pacer},
};
use super::{
    Engine, Method, Role, SettingSpec, Settings, Unit,
    buffer::{Buffer, Ordered, Sample},
    statement,
    timing::{Arrival, FrameTime, Step, Timing},
};

pub(super) static ENGINE: Engine = Engine {
    name: "steady",
    title: "Steady",
    summary: "Learns how long packets keep it waiting, and holds just the delay that pays for itself.",
    settings: &[
        SettingSpec::number("smoothness", 10.0, 0.5..=100.0, Unit::None)
            .limits(0.01..=1e4)
            .role(Role::Main)
            .described(
                "Smoothness",
                "smoothness",
                "The ms of delay worth paying to save 1 ms/s of stutter: 2 for a shooter, 50 for a spectator.",
            ),
        SettingSpec::number("max_extrapolation", 0.0, 0.0..=0.25, Unit::Seconds)
            .limits(0.0..=10.0)
            .described(
                "Max extrapolation",
                "max_extrapolation",
                "How far past the newest snapshot to carry on. Delay falls by up to as much.",
            ),
    ],
    build: || Box::new(bridge::Bridge::default()),
    method: Method::Blend,
    implied_options: &[],
    write_statement: statement::set_call,
};

/// Bounds the memory when stamps come far faster than time passes.
const MAX_SAMPLES: usize = 4096;
/// An entity is at rest once snapshots have left it out for this long, and for several of its gaps.
const REST_S: f64 = 0.25;
const REST_GAPS: f64 = 2.5;
/// Transits that differ by more than this are taken to be from different senders' clocks.
const SAME_TIMELINE_S: f64 = 1.0;

#[derive(Clone, Default)]
struct Steady {
    config: Config,
    heard: Heard,
    shared: Pacer,
    /// As the frame before left it, which is where an entity that parts from the others starts.
    shared_before: Pacer,
}

#[derive(Clone, Default)]
struct PerEntity {
    heard: Heard,
    own: Option<Pacer>,
    clock: Option<f64>,
    is_resting: bool,
}

impl Timing for Steady {
    type PerEntity = PerEntity;

    fn configure(&mut self, settings: &Settings) {
        self.config =
            Config::new(settings.number("smoothness"), settings.number("max_extrapolation"));
    }

    fn receive(&mut self, arrival: &Arrival) {
        if self.heard.admit(arrival) == Order::Restarted {
            self.shared = Pacer::default();
        }
    }

    fn insert<P>(
        &mut self,
        entity: &mut PerEntity,
        buffer: &mut Buffer<P>,
        new: &Arrival,
        payload: P,
    ) {
        if entity.heard.admit(new) == Order::Restarted {
            (entity.own, entity.clock) = (None, None);
            buffer.clear();
        }
        buffer.insert_new(Sample::new(new, payload), MAX_SAMPLES);
    }

    fn advance(&mut self, frame: FrameTime) {
        self.shared_before.clone_from(&self.shared);
        self.shared.advance(frame.at, &self.heard, &self.config);
    }

    #[inline(always)]
    fn step<P>(&self, entity: &mut PerEntity, buffer: &mut Buffer<P>, frame: FrameTime) -> Step {
        let (Some(own), Some(all)) = (entity.heard.newest, self.heard.newest) else {
            return Step::default();
        };
        entity.is_resting = all.at - own.at > REST_S.max(REST_GAPS * entity.heard.last_gap_s)
            && (all.transit_s() - own.transit_s()).abs() < SAME_TIMELINE_S;
        if entity.is_resting {
            entity.own = None;
        } else if entity.own.is_none() && own.sent != all.sent {
            entity.own = Some(self.shared_before.parted(own));
        }
        let pacer = match &mut entity.own {
            Some(pacer) => {
                pacer.advance(frame.at, &entity.heard, &self.config);
                pacer
            }
            None => &self.shared,
        };
        let clock = entity.clock.map_or(pacer.clock, |before| before.max(pacer.clock));
        entity.clock = Some(clock);
        Step {
            pair: buffer.consume_to(clock),
            clock: Some(clock),
            rate: Some(pacer.rate),
            buffered: None,
        }
    }
}
