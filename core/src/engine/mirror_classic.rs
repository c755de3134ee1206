//! Mirror's first snapshot interpolation, as of v55.0.2.
//!
//! Each entity waits until a snapshot has aged on the receiver's clock, then walks from one to the
//! next. Time spent starved is forgotten, so every stall adds delay that only catch-up wins back.

use super::{
    Engine, Method, Role, SettingSpec, Settings, Unit,
    buffer::{Buffer, Ordered, Sample},
    pose_engine::timed,
    statement,
    timing::{Arrival, FrameTime, Timing, TimingStep},
};

pub(super) static ENGINE: Engine = Engine {
    name: "mirror-classic",
    title: "Mirror, classic",
    summary: "Mirror up to mid-2022: each entity lets snapshots age, then walks from one to the next.",
    settings: &[
        SettingSpec::integer("buffer_time_multiplier", 1.0, 0.0..=12.0, Unit::Intervals)
            .role(Role::Main)
            .described(
                "Buffer time",
                "bufferTimeMultiplier",
                "How long a snapshot waits after it arrives before it is used.",
            ),
        SettingSpec::integer("catchup_threshold", 4.0, 0.0..=20.0, Unit::Snapshots).described(
            "Catch-up threshold",
            "catchupThreshold",
            "Playback speeds up when more than this many are buffered.",
        ),
        SettingSpec::number("catchup_multiplier", 0.1, 0.0..=1.0, Unit::Share).described(
            "Catch-up speed",
            "catchupMultiplier",
            "The extra speed for each snapshot over the threshold.",
        ),
        SettingSpec::integer("buffer_size_limit", 64.0, 2.0..=128.0, Unit::Snapshots).described(
            "Buffer limit",
            "bufferSizeLimit",
            "A snapshot that finds this many in the buffer is discarded.",
        ),
        SettingSpec::flag("only_sync_on_change", true).role(Role::Fixed).described(
            "Only sync on change",
            "onlySyncOnChange",
            "A long gap in the stamps, from rest or from loss, empties the buffer.",
        ),
        SettingSpec::number("buffer_reset_multiplier", 5.0, 1.0..=40.0, Unit::Intervals).described(
            "Reset gap",
            "bufferResetMultiplier",
            "The gap in the stamps that empties the buffer.",
        ),
        SettingSpec::number("send_interval", 0.0, 0.005..=0.25, Unit::Seconds)
            .role(Role::Fixed)
            .derived(|settings| settings.send_rate.map_or(0.05, f64::recip))
            .described(
                "Send interval",
                "sendInterval",
                "The time between snapshots that the game is set to.",
            ),
    ],
    build: timed::<MirrorClassic>,
    method: Method::Blend,
    implied_options: &[],
    write_statement: statement::float_assignment,
};

#[derive(Clone, Default)]
struct MirrorClassic {
    /// How long a sample waits in the buffer before it may be used.
    min_age_s: f64,
    catchup_threshold: usize,
    catchup_share: f64,
    buffer_limit: usize,
    reset_gap_s: f64,
}

#[derive(Clone, Default)]
struct PerEntity {
    /// How far past the oldest sample's stamp the entity is.
    progress_s: f64,
}

impl Timing for MirrorClassic {
    type PerEntity = PerEntity;

    // Mirror keeps these settings, and the frame time, in single precision.
    fn configure(&mut self, settings: &Settings) {
        let as_f32 = |key| settings.number(key) as f32;
        let interval_s = as_f32("send_interval");
        self.min_age_s = (interval_s * as_f32("buffer_time_multiplier")).into();
        self.catchup_threshold = settings.number("catchup_threshold") as usize;
        self.catchup_share = as_f32("catchup_multiplier").into();
        self.buffer_limit = settings.number("buffer_size_limit") as usize;
        let resets = settings.flag("only_sync_on_change");
        self.reset_gap_s = if resets {
            (interval_s * as_f32("buffer_reset_multiplier")).into()
        } else {
            f64::INFINITY
        };
    }

    fn insert<P>(
        &mut self,
        entity: &mut PerEntity,
        buffer: &mut Buffer<P>,
        arrival: &Arrival,
        payload: P,
    ) {
        if buffer.len() >= self.buffer_limit {
            return;
        }
        if buffer.back().is_some_and(|newest| newest.sent + self.reset_gap_s < arrival.sent) {
            buffer.clear();
            entity.progress_s = 0.0;
        }
        let alters_pair_in_use =
            buffer.get(1).or(buffer.front()).is_some_and(|end| arrival.sent <= end.sent);
        if !alters_pair_in_use {
            buffer.insert_new(Sample::new(arrival, payload), usize::MAX);
        }
    }

    #[inline(always)]
    fn step<P>(
        &self,
        entity: &mut PerEntity,
        buffer: &mut Buffer<P>,
        frame: FrameTime,
    ) -> TimingStep {
        let is_old_enough = |sample: Option<&Sample<P>>| {
            sample.is_some_and(|sample| sample.seen_at <= frame.at - self.min_age_s)
        };
        let span_s = |buffer: &Buffer<P>| buffer[1].sent - buffer[0].sent;
        if !is_old_enough(buffer.get(1)) {
            return TimingStep::default();
        }
        let rate =
            1.0 + buffer.len().saturating_sub(self.catchup_threshold) as f64 * self.catchup_share;
        entity.progress_s += f64::from(frame.dt as f32) * rate;
        while entity.progress_s >= span_s(buffer) && is_old_enough(buffer.get(2)) {
            entity.progress_s -= span_s(buffer);
            buffer.pop_front();
        }
        let pair = buffer.pair(0, 1, buffer[0].sent + entity.progress_s);
        if !is_old_enough(buffer.get(2)) {
            entity.progress_s = entity.progress_s.min(span_s(buffer));
        }
        TimingStep {
            pair: Some(pair),
            clock: Some(buffer[0].sent + entity.progress_s),
            rate: Some(rate),
            buffered: None,
        }
    }
}
