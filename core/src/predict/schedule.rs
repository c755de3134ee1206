//! Cuts frames into steps, and delays or hurries them.
//!
//! Exact ties decide some of these comparisons, so the arithmetic is Lance's to the last operation,
//! and in its milliseconds.

use super::{Scheduler, Tuning};

const DELAY_MS: f64 = 12.0;
const RENDER_DRIVEN_HURRY_MS: f64 = 8.0;
const FIXED_HURRY_MS: f64 = 12.0;
/// Render-driven steps that are further behind than this are given up.
const GIVE_UP_MS: f64 = 100.0;
/// No delay puts a step this far ahead, so the game's clock must have gone back.
const CLOCK_BACK_MS: f64 = 1000.0;
/// Ends a frame whose time is too large for a step to change it.
const MAX_STEPS_A_FRAME: usize = 4096;

/// Some time to simulate.
#[derive(Clone, Copy, Debug)]
pub(super) enum Turn {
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
pub(super) enum Pace {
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
    /// How far the last frame was from the last fixed step to the next.
    pub(super) phase: Option<f64>,
}

impl Schedule {
    /// Runs the turns of the frame at `now_ms`. Each may ask for changes of pace.
    pub(super) fn run(
        &mut self,
        now_ms: f64,
        tuning: &Tuning,
        turn: impl FnMut(Turn, &mut dyn FnMut(Pace)),
    ) {
        self.wants_reset |= now_ms < self.next_ms - CLOCK_BACK_MS - tuning.period_ms();
        match tuning.scheduler {
            Scheduler::RenderDriven => self.run_render_driven(now_ms, tuning.period_ms(), turn),
            Scheduler::Fixed => self.run_fixed(now_ms, tuning, turn),
        }
    }

    fn run_render_driven(
        &mut self,
        now_ms: f64,
        period_ms: f64,
        mut turn: impl FnMut(Turn, &mut dyn FnMut(Pace)),
    ) {
        self.phase = None;
        if std::mem::take(&mut self.wants_reset) || now_ms > self.next_ms + GIVE_UP_MS {
            (self.next_ms, self.carry_ms) = (now_ms - period_ms / 2.0, period_ms / 2.0);
        }
        for _ in 0..MAX_STEPS_A_FRAME {
            if now_ms <= self.next_ms + period_ms {
                break;
            }
            turn(Turn::Step { ms: period_ms + self.carry_ms }, &mut |pace| self.shift(pace));
            (self.next_ms, self.carry_ms) = (self.next_ms + period_ms, 0.0);
        }
        let ms = now_ms - self.next_ms + self.carry_ms;
        let is_due = now_ms >= self.next_ms;
        if is_due {
            self.next_ms += period_ms;
        }
        self.carry_ms = self.next_ms - now_ms;
        if is_due {
            turn(Turn::Step { ms }, &mut |pace| self.shift(pace));
        } else if ms > 0.0 {
            turn(Turn::PhysicsOnly { ms }, &mut |_| {});
        }
    }

    fn shift(&mut self, pace: Pace) {
        let by_ms = match pace {
            Pace::Delay => DELAY_MS,
            Pace::Hurry => -RENDER_DRIVEN_HURRY_MS,
            Pace::Reset => return self.wants_reset = true,
        };
        self.next_ms += by_ms;
        self.carry_ms += by_ms;
    }

    fn run_fixed(
        &mut self,
        now_ms: f64,
        tuning: &Tuning,
        mut turn: impl FnMut(Turn, &mut dyn FnMut(Pace)),
    ) {
        let period_ms = tuning.period_ms();
        // The steps that a long frame missed are made up, or inputs would reach the server late.
        let is_hopeless = now_ms > self.next_ms + period_ms * f64::from(tuning.reset_steps);
        if std::mem::take(&mut self.wants_reset) || is_hopeless || self.phase.is_none() {
            self.next_ms = now_ms;
        }
        for _ in 0..MAX_STEPS_A_FRAME {
            if now_ms < self.next_ms {
                break;
            }
            let mut asked = None;
            turn(Turn::Step { ms: period_ms }, &mut |pace| _ = asked.get_or_insert(pace));
            self.last_ms = if asked == Some(Pace::Reset) { now_ms } else { self.next_ms };
            let by_ms = match asked {
                Some(Pace::Delay) => DELAY_MS,
                Some(Pace::Hurry) => -FIXED_HURRY_MS.min(0.75 * period_ms),
                _ => 0.0,
            };
            self.next_ms = self.last_ms + period_ms + by_ms;
        }
        let phase = (now_ms - self.last_ms) / (self.next_ms - self.last_ms);
        self.phase = Some(if phase < 1.0 { phase.max(0.0) } else { 1.0 });
    }
}
