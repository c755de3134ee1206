//! What a game puts between its interpolator and the screen: a tween, a smoothing filter, or both.
//!
//! Games filter positions. These filter the shown moment, which needs no pose. Along a straight line
//! at an even speed the two are the same; at a corner, the game's entity cuts it and ours does not.

use crate::engine::Settings;

/// The frame time at which `smoothing` is the lag of a filter that ignores frame times.
const USUAL_FRAME_S: f64 = 1.0 / 60.0;

/// The settings of the same names.
#[derive(Clone, Copy, Default)]
pub(super) struct FilterConfig {
    pub(super) tween_s: f64,
    tween_restarts: bool,
    smoothing_s: f64,
    spring: bool,
    per_frame: bool,
}

impl FilterConfig {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            tween_s: if settings.flag("newest_only") { settings.number("tween") } else { 0.0 },
            tween_restarts: settings.flag("tween_restarts"),
            smoothing_s: settings.number("smoothing"),
            spring: settings.flag("spring"),
            per_frame: settings.flag("per_frame"),
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.tween_s > 0.0 || self.smoothing_s > 0.0
    }
}

/// One entity's filter. Its times are on the sender's clock.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    tween_end: f64,
    tween_rate: f64,
    tweened: f64,
    /// A spring is two plain filters in a row, and this is what the first gives.
    half_smoothed: f64,
    smoothed: f64,
}

impl Filter {
    pub(super) fn at_rest(moment: f64) -> Self {
        Self {
            tween_end: moment,
            tween_rate: 0.0,
            tweened: moment,
            half_smoothed: moment,
            smoothed: moment,
        }
    }

    /// Moves towards `newest_sent`, and at most `reach_s` past it.
    pub(super) fn tween(
        &mut self,
        newest_sent: f64,
        reach_s: f64,
        dt: f64,
        config: &FilterConfig,
    ) -> f64 {
        if newest_sent != self.tween_end {
            if config.tween_restarts {
                self.tweened = self.tween_end;
            }
            self.tween_end = newest_sent;
            self.tween_rate = (newest_sent - self.tweened) / config.tween_s;
        }
        self.tweened = (self.tweened + self.tween_rate * dt).min(newest_sent + reach_s);
        self.tweened
    }

    /// Eases towards `target`. Behind one that moves evenly, it lags by exactly `smoothing`.
    #[inline]
    pub(super) fn smooth(&mut self, target: f64, dt: f64, config: &FilterConfig) -> f64 {
        if config.smoothing_s == 0.0 {
            self.half_smoothed = target;
            self.smoothed = target;
            return target;
        }
        let dt = if config.per_frame { USUAL_FRAME_S } else { dt };
        if config.spring {
            let share = dt / (dt + config.smoothing_s / 2.0);
            self.half_smoothed += share * (target - self.half_smoothed);
            self.smoothed += share * (self.half_smoothed - self.smoothed);
        } else {
            self.half_smoothed = target;
            self.smoothed += dt / (dt + config.smoothing_s) * (target - self.smoothed);
        }
        self.smoothed
    }
}
