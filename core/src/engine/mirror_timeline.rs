//! Mirror's snapshot interpolation since mid-2022, as of v96.11.0.
//!
//! One render clock trails the sender's by a few send intervals, and runs 2 % fast or 4 % slow when
//! its average lag strays. Each snapshot also limits the clock to a window around its own stamp, so a
//! very late packet drags the clock backwards.
//!
//! Only time messages steer the clock. A transform is sent less often, and files each sample some
//! intervals later than its packet's stamp, which adds that *shift* to the delay. Here all stamps are on
//! the samples' timeline, and the clock that is shown is moved back by the shift, which comes to the same.

use super::{
    Engine, Kind, Method, Role, SettingSpec, Settings, Unit,
    buffer::{Buffer, Ordered, Sample},
    pose_engine::timed,
    statement,
    timing::{Arrival, FrameTime, SamplePair, Timing, TimingStep},
};
use crate::event::Value;

pub(super) static ENGINE: Engine = Engine {
    name: "mirror-timeline",
    title: "Mirror, timeline",
    summary: "Mirror since mid-2022: one clock trails the sender's, and speeds up or slows down to keep its lag.",
    settings: &[
        SettingSpec::flag("dynamic_adjustment", true).described(
            "Dynamic adjustment",
            "dynamicAdjustment",
            "Sets the delay to one interval, plus the jitter, plus the tolerance.",
        ),
        SettingSpec::number("dynamic_adjustment_tolerance", 1.0, 0.0..=12.0, Unit::Intervals)
            .role(Role::Main)
            .described(
                "Tolerance",
                "dynamicAdjustmentTolerance",
                "The delay that dynamic adjustment adds for safety.",
            ),
        SettingSpec::number("buffer_time_multiplier", 2.0, 0.0..=12.0, Unit::Intervals).described(
            "Buffer time",
            "bufferTimeMultiplier",
            "The delay. It has no effect while dynamic adjustment is on.",
        ),
        SettingSpec::number("catchup_speed", 0.02, 0.0..=0.5, Unit::Share).described(
            "Catch-up speed",
            "catchupSpeed",
            "How much faster the clock runs when it lags.",
        ),
        SettingSpec::number("slowdown_speed", 0.04, 0.0..=0.5, Unit::Share)
            .limits(0.0..=1.0)
            .described(
                "Slow-down speed",
                "slowdownSpeed",
                "How much slower the clock runs when it is too close.",
            ),
        SettingSpec::number("catchup_positive_threshold", 1.0, 0.0..=5.0, Unit::Intervals)
            .described(
                "Catch-up threshold",
                "catchupPositiveThreshold",
                "The extra lag at which the clock speeds up.",
            ),
        SettingSpec::number("catchup_negative_threshold", -1.0, -5.0..=0.0, Unit::Intervals)
            .described(
                "Slow-down threshold",
                "catchupNegativeThreshold",
                "The shortfall of lag at which the clock slows down.",
            ),
        SettingSpec::integer("drift_ema_duration", 1.0, 1.0..=10.0, Unit::Seconds)
            .limits(1.0..=3600.0)
            .described(
                "Drift average",
                "driftEmaDuration",
                "The time over which the lag is averaged.",
            ),
        SettingSpec::integer("delivery_time_ema_duration", 2.0, 1.0..=10.0, Unit::Seconds)
            .limits(1.0..=3600.0)
            .described(
                "Jitter average",
                "deliveryTimeEmaDuration",
                "The time over which gaps between arrivals are averaged.",
            ),
        SettingSpec::integer("buffer_limit", 32.0, 2.0..=128.0, Unit::Snapshots).described(
            "Buffer limit",
            "bufferLimit",
            "A snapshot that finds this many in the buffer is discarded.",
        ),
        SettingSpec::rate("send_rate", default_send_rate)
            .kind(Kind::Integer)
            .limits(1.0..=1e5)
            .described("Send rate", "sendRate", "Time messages a second, which sets the interval."),
        SettingSpec::number("sync_interval", 0.0, 0.0..=0.5, Unit::Seconds)
            .role(Role::Fixed)
            .derived(|settings| settings.time_messages.map_or(0.0, TimeMessages::sync_interval_s))
            .described(
                "Sync interval",
                "syncInterval",
                "The time between transforms. All of it but one interval is added to the delay.",
            ),
        SettingSpec::flag("timeline_offset", false)
            .role(Role::Fixed)
            .on_when(|settings| settings.time_messages.is_some_and(TimeMessages::has_offset))
            .described(
                "Timeline offset",
                "timelineOffset",
                "Adds one more sync interval to the delay.",
            ),
    ],
    build: timed::<MirrorTimeline>,
    method: Method::Blend,
    implied_options: &[],
    write_statement,
};

/// The rest are members of `NetworkManager.snapshotSettings`. These three may only have been read from
/// the capture, so pasting must not change them.
fn write_statement(spec: &SettingSpec, value: &Value) -> String {
    match spec.key {
        "send_rate" => statement::comment(spec, value) + " (of the NetworkManager)",
        "sync_interval" | "timeline_offset" => {
            statement::comment(spec, value) + " (of each NetworkTransform)"
        }
        "drift_ema_duration" | "delivery_time_ema_duration" => {
            statement::assignment(spec, value) + " // From the next connection on."
        }
        _ => statement::float_assignment(spec, value),
    }
}

fn default_send_rate(settings: &Settings) -> f64 {
    let of_time_messages = settings.time_messages.map(|messages| messages.rate_hz);
    of_time_messages.or(settings.send_rate).map_or(60.0, f64::round)
}

/// What a capture shows of its time messages. Every number is whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TimeMessages {
    pub(crate) rate_hz: f64,
    /// How much later a state is stamped than the time message that it is sent with.
    pub(crate) lead_intervals: f64,
    /// The usual time between an entity's states.
    pub(crate) state_intervals: f64,
}

impl TimeMessages {
    #[cfg(feature = "analysis")]
    pub(crate) fn lead_s(self) -> f64 {
        self.lead_intervals / self.rate_hz
    }

    fn has_offset(self) -> bool {
        self.lead_intervals == shift_intervals(self.state_intervals, true)
    }

    /// The one that, with [`has_offset`](Self::has_offset), makes the shift equal to the lead.
    fn sync_interval_s(self) -> f64 {
        let intervals =
            if self.has_offset() { self.state_intervals } else { self.lead_intervals + 1.0 };
        intervals / self.rate_hz
    }
}

/// The shift of a transform that is sent once in `sync_intervals`.
fn shift_intervals(sync_intervals: f64, has_offset: bool) -> f64 {
    sync_intervals - 1.0 + if has_offset { sync_intervals } else { 0.0 }
}

#[derive(Clone, Default)]
struct TimelineConfig {
    interval_s: f64,
    shift_s: f64,
    /// The delay in intervals, unless it is adjusted.
    multiplier: f64,
    /// The intervals that dynamic adjustment adds, if it is on.
    tolerance: Option<f64>,
    buffer_limit: usize,
    /// The clock slows down when its mean lag less the delay is under this, which is negative.
    too_close_s: f64,
    /// It speeds up when that is over this.
    too_far_s: f64,
    slow_rate: f64,
    fast_rate: f64,
}

#[derive(Clone, Default)]
struct MirrorTimeline {
    config: TimelineConfig,
    /// The connection's own buffer, which Mirror fills from its time messages.
    times: Buffer<()>,
    clock: f64,
    rate: f64,
    /// How far the clock is behind each stamp as it arrives.
    lag: MovingAverage,
    /// The time between arrivals, whose spread is the jitter.
    gap: MovingAverage,
}

impl Timing for MirrorTimeline {
    type PerEntity = ();

    // Mirror keeps most settings, and the frame time, in single precision.
    fn configure(&mut self, settings: &Settings) {
        let as_f32 = |key| settings.number(key) as f32;
        let send_rate = settings.number("send_rate");
        let interval_s = send_rate.recip() as f32;
        let sync_intervals = (settings.number("sync_interval") * send_rate).round().max(1.0);
        self.config = TimelineConfig {
            interval_s: interval_s.into(),
            shift_s: shift_intervals(sync_intervals, settings.flag("timeline_offset")) / send_rate,
            multiplier: settings.number("buffer_time_multiplier"),
            tolerance: settings
                .flag("dynamic_adjustment")
                .then(|| as_f32("dynamic_adjustment_tolerance").into()),
            buffer_limit: settings.number("buffer_limit") as usize,
            too_close_s: (interval_s * as_f32("catchup_negative_threshold")).into(),
            too_far_s: (interval_s * as_f32("catchup_positive_threshold")).into(),
            slow_rate: 1.0 - f64::from(as_f32("slowdown_speed")),
            fast_rate: 1.0 + f64::from(as_f32("catchup_speed")),
        };
        self.lag.set_window(send_rate * settings.number("drift_ema_duration"));
        self.gap.set_window(send_rate * settings.number("delivery_time_ema_duration"));
    }

    fn receive(&mut self, arrival: &Arrival) {
        if !arrival.keeps_time {
            return;
        }
        let config = &self.config;
        let delay_intervals = match config.tolerance {
            Some(tolerance) => {
                let jitter_s = self.gap.variance.sqrt();
                (config.interval_s + jitter_s) / config.interval_s + tolerance
            }
            None => config.multiplier,
        };
        let delay_s = config.interval_s * delay_intervals;
        let target = arrival.sent - delay_s;
        if self.times.is_empty() {
            self.clock = target;
        }
        if !insert(&mut self.times, Sample::new(arrival, ()), config.buffer_limit) {
            return;
        }
        if let Some(before) = self.times.len().checked_sub(2) {
            self.gap.add(self.times[before + 1].seen_at - self.times[before].seen_at);
        }
        self.clock = self.clock.max(target - delay_s).min(target + delay_s);
        self.rate = match self.lag.add(arrival.sent - self.clock) - delay_s {
            drift_s if drift_s > config.too_far_s => config.fast_rate,
            drift_s if drift_s < config.too_close_s => config.slow_rate,
            _ => 1.0,
        };
    }

    fn insert<P>(&mut self, (): &mut (), buffer: &mut Buffer<P>, arrival: &Arrival, payload: P) {
        insert(buffer, Sample::new(arrival, payload), self.config.buffer_limit);
    }

    fn advance(&mut self, frame: FrameTime) {
        self.clock += f64::from(frame.dt as f32) * self.rate;
        sample_and_prune(&mut self.times, self.clock);
    }

    #[inline(always)]
    fn step<P>(&self, (): &mut (), buffer: &mut Buffer<P>, _: FrameTime) -> TimingStep {
        // States may come before the first time message, and there is no clock until then.
        if self.times.is_empty() {
            return TimingStep::default();
        }
        let clock = self.clock - self.config.shift_s;
        let pair = sample_and_prune(buffer, clock);
        TimingStep {
            pair,
            clock: pair.map(|_| clock),
            rate: pair.map(|_| self.rate),
            buffered: None,
        }
    }
}

#[cfg(feature = "analysis")]
impl Settings {
    /// Whether they are Mirror's with one rate and no shift, for want of anything that says otherwise.
    pub(crate) fn assumes_one_rate(&self) -> bool {
        *self.engine() == ENGINE
            && self.time_messages.is_none()
            && self.given().all(|(key, _)| key != "sync_interval")
    }
}

/// Inserts as Mirror does, and says whether the buffer grew. A full buffer discards the sample, and
/// a repeated stamp replaces the first copy.
fn insert<P>(buffer: &mut Buffer<P>, sample: Sample<P>, limit: usize) -> bool {
    if buffer.len() >= limit {
        return false;
    }
    match buffer.find(sample.sent) {
        Ok(index) => {
            buffer[index] = sample;
            false
        }
        Err(index) => {
            buffer.insert(index, sample);
            true
        }
    }
}

/// The samples on either side of `clock`, after dropping those before them.
#[inline(always)]
fn sample_and_prune<P>(buffer: &mut Buffer<P>, clock: f64) -> Option<SamplePair> {
    let mut pair = buffer.around(clock)?;
    // On a stamp exactly, Mirror takes the pair that ends there.
    if pair.from > 0 && buffer[pair.from].sent == clock {
        pair = SamplePair { from: pair.from - 1, to: pair.from, fraction: 1.0 };
    }
    // Mirror's loop compares with a shrinking count, so it never drops more than half.
    let dropped = pair.from.min(buffer.len().div_ceil(2));
    for _ in 0..dropped {
        buffer.pop_front();
    }
    Some(SamplePair { from: pair.from - dropped, to: pair.to - dropped, ..pair })
}

/// An exponential moving average that weighs by sample, not by time.
#[derive(Clone, Default)]
struct MovingAverage {
    weight: f64,
    mean: Option<f64>,
    variance: f64,
}

impl MovingAverage {
    /// Makes it average over about this many samples.
    fn set_window(&mut self, samples: f64) {
        self.weight = 2.0 / (samples + 1.0);
    }

    /// Returns the new mean.
    fn add(&mut self, value: f64) -> f64 {
        let mean = self.mean.get_or_insert(value);
        let error = value - *mean;
        *mean += self.weight * error;
        self.variance = (1.0 - self.weight) * (self.variance + self.weight * error * error);
        *mean
    }
}
