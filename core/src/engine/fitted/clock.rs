//! The render clock that all entities share. It is kept as a *lag*: `at` less the clock.
//!
//! Each packet moves an estimate of the offset between the two clocks. The lag then closes on that
//! offset plus the delay.

use crate::engine::{Settings, timing::FrameTime};

/// The weight of each packet in the jitter, as in RFC 3550.
const JITTER_WEIGHT: f64 = 1.0 / 16.0;

/// The settings of the same names. A limit that is turned off is infinite here.
#[derive(Clone, Copy, Default)]
pub(super) struct ClockConfig {
    pub(super) delay_s: f64,
    offset_rise: f64,
    offset_fall: f64,
    outlier_s: f64,
    step_later_s: f64,
    step_earlier_s: f64,
    offset_reset_s: f64,
    from_wait: bool,
    from_newest: bool,
    jitter_share: f64,
    catch_up_s: f64,
    max_slowdown: f64,
    max_speedup: f64,
    dead_zone_s: f64,
    snap_s: f64,
    /// How far the clock may run past the newest stamp.
    max_overrun_s: f64,
}

impl ClockConfig {
    pub(super) fn new(settings: &Settings) -> Self {
        let limit = |key| super::limit(settings, key);
        let waits = settings.flag("waits");
        Self {
            delay_s: settings.number("delay"),
            offset_rise: settings.number("offset_rise"),
            offset_fall: settings.number("offset_fall"),
            outlier_s: limit("outlier"),
            step_later_s: settings.number("step_later"),
            step_earlier_s: settings.number("step_earlier"),
            offset_reset_s: limit("offset_reset"),
            from_wait: settings.flag("from_wait"),
            from_newest: settings.flag("from_newest"),
            jitter_share: settings.number("jitter_share"),
            catch_up_s: settings.number("catch_up"),
            max_slowdown: limit("max_slowdown"),
            max_speedup: limit("max_speedup"),
            dead_zone_s: settings.number("dead_zone"),
            snap_s: limit("snap"),
            max_overrun_s: if waits { settings.number("max_extrapolation") } else { f64::INFINITY },
        }
    }

    pub(super) fn keeps_first_offset(&self) -> bool {
        let moves =
            self.offset_rise + self.offset_fall + self.step_later_s + self.step_earlier_s > 0.0;
        !moves && !self.from_newest
    }

    /// How far the offset moves for a measurement that is `late_s` above it.
    fn correction_s(&self, late_s: f64) -> f64 {
        if late_s > 0.0 {
            self.offset_rise * late_s.min(self.outlier_s) + self.step_later_s
        } else {
            self.offset_fall * late_s.max(-self.outlier_s) - self.step_earlier_s
        }
    }
}

#[derive(Clone)]
pub(super) struct RenderClock {
    pub(super) newest_sent: f64,
    /// As of the last frame.
    pub(super) lag_s: Option<f64>,
    offset_s: f64,
    mean_transit_s: f64,
    jitter_s: f64,
    /// Whether a packet has come since the frame before.
    has_news: bool,
    /// The greatest age that the newest sample has had since a packet last moved the offset.
    longest_wait_s: f64,
}

impl RenderClock {
    pub(super) fn new(first_offset_s: f64) -> Self {
        Self {
            newest_sent: f64::NEG_INFINITY,
            lag_s: None,
            offset_s: first_offset_s,
            mean_transit_s: first_offset_s,
            jitter_s: 0.0,
            has_news: false,
            longest_wait_s: f64::NEG_INFINITY,
        }
    }

    pub(super) fn receive(&mut self, at: f64, sent: f64, config: &ClockConfig) {
        let transit_s = at - sent;
        self.newest_sent = self.newest_sent.max(sent);
        self.has_news = true;
        self.jitter_s += JITTER_WEIGHT * ((transit_s - self.mean_transit_s).abs() - self.jitter_s);
        self.mean_transit_s += JITTER_WEIGHT * (transit_s - self.mean_transit_s);
        if (transit_s - self.offset_s).abs() > config.offset_reset_s {
            self.offset_s = transit_s;
        } else if !config.from_wait {
            self.offset_s += config.correction_s(transit_s - self.offset_s);
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, frame: FrameTime, config: &ClockConfig) {
        let age_s = frame.at - self.newest_sent;
        if !age_s.is_finite() {
            return;
        }
        self.longest_wait_s = self.longest_wait_s.max(age_s);
        if std::mem::take(&mut self.has_news) && config.from_wait {
            self.offset_s += config.correction_s(self.longest_wait_s - self.offset_s);
            self.longest_wait_s = f64::NEG_INFINITY;
        }
        let base_s = if config.from_newest { age_s } else { self.offset_s };
        let target_s = base_s + config.delay_s + config.jitter_share * self.jitter_s;
        let lag_s = match self.lag_s {
            Some(lag_s) => lag_s + change_of_lag_s(target_s - lag_s, frame.dt, config),
            None => target_s,
        };
        self.lag_s = Some(lag_s.max(age_s - config.max_overrun_s));
    }
}

/// How much of `short_s`, by which the lag is below its target, one frame makes up.
#[inline]
fn change_of_lag_s(short_s: f64, dt: f64, config: &ClockConfig) -> f64 {
    if short_s.abs() > config.snap_s {
        return short_s;
    }
    if short_s.abs() <= config.dead_zone_s {
        return 0.0;
    }
    let share = if dt < config.catch_up_s { dt / config.catch_up_s } else { 1.0 };
    // No limit times no time is NaN, which `min` and `max` pass over.
    (share * short_s).min(config.max_slowdown * dt).max(-config.max_speedup * dt)
}
