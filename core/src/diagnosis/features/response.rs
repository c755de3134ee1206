//! How the drawn movement answers each arrival. A game that plays by stamps on an even clock does not.

use glam::DVec3;

use crate::{
    event::Mode,
    observe::{DrawnFrame, INSTANT_S, Motion},
    stats::{Fit, Mean},
};

/// A fit needs this many pairs behind it.
const LEAST_PAIRS: usize = 30;
/// Larger changes of lag or transit are stalls, and would outweigh all the rest in a fit.
const LARGEST_JITTER_S: f64 = 0.1;
/// So would velocities of more than this many times the usual.
pub(super) const FASTEST_SHARE: f64 = 5.0;
/// An echo passes on between these shares of the jitter.
const ECHO_SLOPE: std::ops::Range<f64> = 0.3..1.3;
/// Easing has one time constant for level and ripple, within this ratio, and it is longer than a frame by it.
const EASING_RATIO: f64 = 1.3;

#[derive(Clone, Debug, Default)]
pub(in crate::diagnosis) struct Response {
    /// The way left to the newest sample against the velocity: their ripples, and their levels.
    ripple: Fit,
    level: Fit,
    /// Changes of the lag against changes of transit, taken to the socket and to the frame that read
    /// the packet: once its sample is shown, and at once as it arrives.
    when_shown: [Fit; 2],
    on_arrival: [Fit; 2],
    /// Of the entities that are smoothed, the share whose filter's input is too recent to be from between two samples.
    pub(super) filters_newest: Mean<1>,
    frame_s: f64,
}

impl Response {
    /// A game that eases towards its newest sample has a velocity in proportion to the way left to go.
    /// So has any game at a steady speed, but only this one in each ripple from frame to frame.
    pub(super) fn easing(&self) -> Option<(f64, f64)> {
        let closing_s = self.ripple.slope();
        let is_gradual =
            self.ripple.count >= LEAST_PAIRS && closing_s > EASING_RATIO * self.frame_s;
        let is_one_constant =
            (EASING_RATIO.recip()..EASING_RATIO).contains(&(closing_s / self.level.slope()));
        (is_gradual && is_one_constant).then(|| (self.ripple.correlation(), closing_s))
    }

    /// How closely the lag follows each packet's transit, at once as it arrives.
    pub fn echo_on_arrival(&self) -> Option<f64> {
        best_echo(self.on_arrival.iter())
    }

    /// The same, or else by the time that its sample is shown.
    pub fn echo(&self) -> Option<f64> {
        best_echo(self.on_arrival.iter().chain(&self.when_shown))
    }

    pub(super) fn add(&mut self, motion: &Motion<'_>) {
        self.frame_s = motion.run.frame_s;
        self.add_ripples(motion);
        let path = &motion.path;
        let lag_when_shown = |(before, frame): (&DrawnFrame, &DrawnFrame)| {
            let sample = path.count_up_to(frame.shown + INSTANT_S).checked_sub(1)?;
            let is_passed = before.shown < path.sent(sample) - INSTANT_S
                && (frame.is_gliding || before.is_gliding);
            let share =
                ((path.sent(sample) - before.shown) / (frame.shown - before.shown)).min(1.0);
            is_passed.then(|| (sample, before.at + share * frame.step_s - path.sent(sample)))
        };
        let lag_on_arrival = |(before, frame): (&DrawnFrame, &DrawnFrame)| {
            let runs_on = frame.starved_on.is_some() && !motion.is_on_sample(frame, frame.newest);
            (frame.newest > before.newest && (frame.is_gliding || runs_on))
                .then_some((frame.newest, frame.at - frame.shown))
        };
        // What was read after a long frame is on screen for this long.
        let upset_s = motion.usual_lag_s.unwrap_or(0.0) + 2.0 * path.interval_s();
        let calm = motion
            .all_steps()
            .filter(|(_, frame)| motion.run.long_frame_before(frame.frame, upset_s).is_none());
        add_echoes(&mut self.when_shown, motion, calm.clone().filter_map(lag_when_shown).collect());
        add_echoes(&mut self.on_arrival, motion, calm.filter_map(lag_on_arrival).collect());
    }

    fn add_ripples(&mut self, motion: &Motion<'_>) {
        let speed = motion.path.usual_speed();
        let ripple = |[first, second, third]: [DVec3; 3]| first - 2.0 * second + third;
        let is_calm = |frame: &DrawnFrame| frame.is_judged && motion.is_usual_length(frame);
        for frames in motion.frames.windows(4).filter(|frames| frames[1..].iter().all(is_calm)) {
            let velocities = [1, 2, 3].map(|index| frames[index].velocity() / speed);
            let ways_s = [1, 2, 3]
                .map(|index| (motion.point(frames[index].newest) - frames[index - 1].pos) / speed);
            let is_usual = |index: usize| {
                velocities[index].length() < FASTEST_SHARE && ways_s[index].length() < 1.0
            };
            if !frames[2].stands()
                && (0..3).all(is_usual)
                && motion.mode(&frames[2]) != Some(Mode::Interpolated)
            {
                self.ripple.add_vectors(ripple(velocities), ripple(ways_s));
                self.level.add_vectors(velocities[1], ways_s[1]);
            }
        }
    }
}

/// `lags_s` are each with their sample.
fn add_echoes(fits: &mut [Fit; 2], motion: &Motion<'_>, lags_s: Vec<(usize, f64)>) {
    for pair in lags_s.windows(2).filter(|pair| pair[1].0 > pair[0].0) {
        let [(earlier, lag_before_s), (later, lag_s)] = [pair[0], pair[1]];
        let arrivals = |sample: usize| {
            [motion.packet(sample).at, motion.reached_at(sample).unwrap_or(f64::NAN)]
        };
        let sent_apart_s = motion.path.sent(later) - motion.path.sent(earlier);
        for (index, fit) in fits.iter_mut().enumerate() {
            let transit_change_s = arrivals(later)[index] - arrivals(earlier)[index] - sent_apart_s;
            if transit_change_s.abs() < LARGEST_JITTER_S
                && (lag_s - lag_before_s).abs() < LARGEST_JITTER_S
                && sent_apart_s < 5.0 * motion.path.interval_s()
            {
                fit.add(transit_change_s, lag_s - lag_before_s);
            }
        }
    }
}

fn best_echo<'a>(fits: impl Iterator<Item = &'a Fit>) -> Option<f64> {
    let telling = fits.filter(|fit| fit.count >= LEAST_PAIRS && ECHO_SLOPE.contains(&fit.slope()));
    telling.map(Fit::correlation).reduce(f64::max)
}
