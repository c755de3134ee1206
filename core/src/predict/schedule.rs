//! Cuts frames into steps, and delays or hurries them.
//!
//! Some comparisons here are decided by exact ties. So the arithmetic is Lance's, operation for
//! operation, and is in milliseconds as Lance's is.

use super::{PredictorConfig, Scheduler};

/// How far one request moves the next step, later or sooner. These are Lance's figures.
const DELAY_MS: f64 = 12.0;
const RENDER_DRIVEN_HURRY_MS: f64 = 8.0;
const FIXED_HURRY_MS: f64 = 12.0;
/// A hurry takes at most this share off a fixed step's period, so that time still moves forwards.
const MAX_HURRY_SHARE: f64 = 0.75;
/// Render-driven steps that are further behind than this are given up.
const GIVE_UP_MS: f64 = 100.0;
/// No delay puts a step this far ahead, so the game's clock must have gone back.
const CLOCK_BACK_MS: f64 = 1000.0;
/// Ends a frame whose time is so large that adding a step's period no longer changes it.
const MAX_STEPS_A_FRAME: usize = 4096;

/// Some time to simulate.
#[derive(Clone, Copy, Debug)]
pub(super) enum TimeSlice {
    Step {
        ms: f64,
    },
    /// A frame that falls between two steps.
    PhysicsOnly {
        ms: f64,
    },
}

/// What a step asks of the schedule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Adjustment {
    Delay,
    Hurry,
    Reset,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Schedule {
    /// When the next step is due.
    next_ms: f64,
    /// The part of the last step that the last frame did not simulate.
    carry_ms: f64,
    /// When the last fixed step was due.
    last_ms: f64,
    wants_reset: bool,
    /// Where the last frame fell between two fixed steps, from 0 to 1.
    pub(super) phase: Option<f64>,
}

impl Schedule {
    /// Calls `simulate` for each slice of time in the frame at `now_ms`. It passes a callback, by
    /// which a step may ask for adjustments.
    pub(super) fn run(
        &mut self,
        now_ms: f64,
        config: &PredictorConfig,
        simulate: impl FnMut(TimeSlice, &mut dyn FnMut(Adjustment)),
    ) {
        self.wants_reset |= now_ms < self.next_ms - CLOCK_BACK_MS - config.period_ms();
        match config.scheduler {
            Scheduler::RenderDriven => self.run_render_driven(now_ms, config.period_ms(), simulate),
            Scheduler::Fixed => self.run_fixed(now_ms, config, simulate),
        }
    }

    fn run_render_driven(
        &mut self,
        now_ms: f64,
        period_ms: f64,
        mut simulate: impl FnMut(TimeSlice, &mut dyn FnMut(Adjustment)),
    ) {
        self.phase = None;
        if std::mem::take(&mut self.wants_reset) || now_ms > self.next_ms + GIVE_UP_MS {
            self.next_ms = now_ms - period_ms / 2.0;
            self.carry_ms = period_ms / 2.0;
        }
        for _ in 0..MAX_STEPS_A_FRAME {
            if now_ms <= self.next_ms + period_ms {
                break;
            }
            simulate(TimeSlice::Step { ms: period_ms + self.carry_ms }, &mut |adjustment| {
                self.shift(adjustment)
            });
            self.next_ms += period_ms;
            self.carry_ms = 0.0;
        }
        let ms = now_ms - self.next_ms + self.carry_ms;
        let is_due = now_ms >= self.next_ms;
        if is_due {
            self.next_ms += period_ms;
        }
        self.carry_ms = self.next_ms - now_ms;
        if is_due {
            simulate(TimeSlice::Step { ms }, &mut |adjustment| self.shift(adjustment));
        } else if ms > 0.0 {
            simulate(TimeSlice::PhysicsOnly { ms }, &mut |_| {});
        }
    }

    fn shift(&mut self, adjustment: Adjustment) {
        let by_ms = match adjustment {
            Adjustment::Delay => DELAY_MS,
            Adjustment::Hurry => -RENDER_DRIVEN_HURRY_MS,
            Adjustment::Reset => {
                self.wants_reset = true;
                return;
            }
        };
        self.next_ms += by_ms;
        self.carry_ms += by_ms;
    }

    fn run_fixed(
        &mut self,
        now_ms: f64,
        config: &PredictorConfig,
        mut simulate: impl FnMut(TimeSlice, &mut dyn FnMut(Adjustment)),
    ) {
        let period_ms = config.period_ms();
        // The steps that a long frame missed are made up, or inputs would reach the server late.
        let is_too_far_behind = now_ms > self.next_ms + period_ms * f64::from(config.reset_steps);
        if std::mem::take(&mut self.wants_reset) || is_too_far_behind || self.phase.is_none() {
            self.next_ms = now_ms;
        }
        for _ in 0..MAX_STEPS_A_FRAME {
            if now_ms < self.next_ms {
                break;
            }
            // Only a step's first request counts.
            let mut asked = None;
            simulate(TimeSlice::Step { ms: period_ms }, &mut |adjustment| {
                _ = asked.get_or_insert(adjustment)
            });
            self.last_ms = if asked == Some(Adjustment::Reset) { now_ms } else { self.next_ms };
            let by_ms = match asked {
                Some(Adjustment::Delay) => DELAY_MS,
                Some(Adjustment::Hurry) => -FIXED_HURRY_MS.min(MAX_HURRY_SHARE * period_ms),
                _ => 0.0,
            };
            self.next_ms = self.last_ms + period_ms + by_ms;
        }
        let phase = (now_ms - self.last_ms) / (self.next_ms - self.last_ms);
        self.phase = Some(if phase < 1.0 { phase.max(0.0) } else { 1.0 });
    }
}
