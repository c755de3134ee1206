//! The Plasma engine's `plSnapshotBuffer`.
//!
//! Each entity has a clock that steers towards a fixed delay behind the last sample pushed. Nothing is
//! sorted, so a late packet that gets through pulls the clock back.

use std::cmp::Ordering;

use super::{
    Engine, Method, Role, SettingSpec, Settings, Unit,
    buffer::{Buffer, Ordered, Sample},
    pose_engine::timed,
    spec::DROP_STALE,
    statement,
    timing::{Arrival, FrameTime, Timing, TimingStep},
};
use crate::event::Value;

pub(super) static ENGINE: Engine = Engine {
    name: "plasma",
    title: "Plasma",
    summary: "A clock for each entity, whose rate steers towards a fixed delay behind the last snapshot.",
    settings: &[
        SettingSpec::number("interpolation_delay", 0.1, 0.0..=0.5, Unit::Seconds)
            .role(Role::Main)
            .described(
                "Delay",
                "m_InterpolationDelay",
                "How far behind the last snapshot the clock aims.",
            ),
        SettingSpec::number("max_playback_drift", 0.05, 0.0..=0.5, Unit::Share)
            .limits(0.0..=1.0)
            .described(
                "Max drift",
                "m_fMaxPlaybackDrift",
                "How much faster or slower than real time the clock may run.",
            ),
        SettingSpec::number("playback_adapt_speed", 2.0, 0.0..=10.0, Unit::PerSecond).described(
            "Adapt speed",
            "m_fPlaybackAdaptSpeed",
            "How strongly the rate answers an error in the delay.",
        ),
        SettingSpec::number("teleport_threshold", 5.0, 0.0..=50.0, Unit::Distance)
            .role(Role::Fixed)
            .described(
                "Teleport distance",
                "m_fTeleportThreshold",
                "Samples further apart than this are not blended.",
            ),
        SettingSpec::integer("buffer_size", 16.0, 2.0..=64.0, Unit::Snapshots)
            .limits(2.0..=4096.0)
            .role(Role::Fixed)
            .described(
                "Buffer size",
                "BufferSize",
                "When it is full, the earliest arrival is overwritten.",
            ),
        DROP_STALE,
    ],
    build: timed::<Plasma>,
    method: Method::Blend,
    implied_options: &[],
    write_statement,
};

fn write_statement(spec: &SettingSpec, value: &Value) -> String {
    match (spec.key, value) {
        ("interpolation_delay", Value::Number(seconds)) => {
            // Rounding to nanoseconds drops the stray digits that changing the unit can leave.
            let ms = (seconds * 1e9).round() / 1e6;
            format!("{} = plTime::MakeFromMilliseconds({ms:?});", spec.native_name)
        }
        ("buffer_size", _) => statement::comment(spec, value),
        _ => statement::float_assignment(spec, value),
    }
}

// These are the real engine's own constants.

/// A clock that is further than this behind its target jumps there.
const RESYNC_S: f64 = 0.5;
/// How quickly the rate moves towards the one that the error asks for.
const RATE_EASING_PER_S: f64 = 5.0;
/// Samples that are no further apart than this are not blended.
const LEAST_SPAN_S: f64 = 1e-4;

#[derive(Clone, Default)]
struct Plasma {
    delay_s: f64,
    max_drift: f64,
    adapt_per_s: f64,
    teleport_distance: f64,
    capacity: usize,
    drops_stale: bool,
}

#[derive(Clone, Default)]
struct PerEntity {
    clock: Option<f64>,
    /// The playback rate less one.
    drift: f64,
    last_transit_s: Option<f64>,
    jitter_s: f64,
}

impl Timing for Plasma {
    type PerEntity = PerEntity;

    fn configure(&mut self, settings: &Settings) {
        *self = Self {
            delay_s: settings.number("interpolation_delay"),
            max_drift: settings.number("max_playback_drift"),
            adapt_per_s: settings.number("playback_adapt_speed"),
            teleport_distance: settings.number("teleport_threshold"),
            capacity: settings.number("buffer_size") as usize,
            drops_stale: settings.flag("drop_stale"),
        };
    }

    fn insert<P>(
        &mut self,
        entity: &mut PerEntity,
        buffer: &mut Buffer<P>,
        arrival: &Arrival,
        payload: P,
    ) {
        let is_repeat = buffer.back().is_some_and(|last| arrival.sent <= last.sent);
        if self.drops_stale && (arrival.order == Ordering::Less || is_repeat) {
            return;
        }
        while buffer.len() >= self.capacity {
            buffer.pop_front();
        }
        buffer.push_back(Sample::new(arrival, payload));
        let transit_s = arrival.at - arrival.sent;
        entity.jitter_s =
            entity.last_transit_s.replace(transit_s).map_or(0.0, |last| (transit_s - last).abs());
    }

    #[inline(always)]
    fn step<P>(
        &self,
        entity: &mut PerEntity,
        buffer: &mut Buffer<P>,
        frame: FrameTime,
    ) -> TimingStep {
        if buffer.len() < 2 {
            return TimingStep { rate: Some(1.0 + entity.drift), ..TimingStep::default() };
        }
        let last = buffer.len() - 1;
        let clock = entity.clock.get_or_insert(buffer[0].sent);
        let error_s = buffer[last].sent - *clock - self.delay_s;
        if error_s > RESYNC_S {
            // The error is not worked out again, so the rate still rises.
            *clock = buffer[last].sent - self.delay_s;
            entity.drift = 0.0;
        }
        let wanted_drift = (self.adapt_per_s * error_s).clamp(-self.max_drift, self.max_drift);
        entity.drift += (wanted_drift - entity.drift) * (RATE_EASING_PER_S * frame.dt).min(1.0);
        *clock = (*clock + frame.dt * (1.0 + entity.drift)).min(buffer[last].sent);

        // The first sample that is later than the clock. Stale packets leave the buffer unsorted.
        let later = if self.drops_stale {
            buffer.count_up_to(*clock)
        } else {
            buffer.iter().take_while(|sample| sample.sent <= *clock).count()
        };
        let to = later.min(last);
        let can_blend =
            (1..=last).contains(&later) && buffer[to].sent - buffer[to - 1].sent > LEAST_SPAN_S;
        let pair = buffer.pair(to - usize::from(can_blend), to, *clock);
        TimingStep {
            pair: Some(pair),
            clock: Some(*clock),
            rate: Some(1.0 + entity.drift),
            buffered: None,
        }
    }

    fn snap_distance(&self) -> f64 {
        self.teleport_distance
    }

    fn jitter_s(&self, entity: &PerEntity) -> Option<f64> {
        Some(entity.jitter_s)
    }
}
