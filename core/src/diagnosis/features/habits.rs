//! What the game usually does with an entity: the statistics that tell one kind of interpolator from another.

use std::collections::BTreeMap;

use super::{
    clocks::{self, TimeGrid},
    misplaced,
    response::Response,
    smoothing, wait,
};
use crate::{
    diagnosis::thresholds::{MOST, NEARLY_ALL, SOME},
    event::Mode,
    observe::{DrawnFrame, INSTANT_S, Motion, OFF_PATH_S, RunContext, UNSEEN_STEP_S},
    stats::{Mean, median_of, quantiles_of},
    timeline::Subject,
};

/// An entity that moves for less time shares the habits of others.
pub(super) const OWN_HABITS_S: f64 = 5.0;
/// Those are taken from so many of the longest-lived, each for so many frames.
const POOLED_ENTITIES: usize = 24;
const POOLED_FRAMES: usize = 2000;
/// A pose is compared with this many of the newest samples.
const SAMPLES_KEPT: usize = 32;
/// An entity that runs on for this many intervals has no cap to speak of.
const UNCAPPED_INTERVALS: f64 = 4.0;

/// A share of frames needs thirty behind it, and one of bad steps four.
type OfFrames = Mean<30>;
type OfSteps = Mean<4>;

/// Each mean is unknown until it has enough values behind it. Stalls are left out of all.
#[derive(Clone, Debug, Default)]
pub(in crate::diagnosis) struct Habits {
    /// Of the frames in which it should move, the share that have a bad step; that starve; that are on
    /// the newest sample; that run on past it; that glide between two; and that stand with later ones at hand.
    pub bad: OfFrames,
    pub starved: OfFrames,
    pub on_newest: OfFrames,
    pub ahead: OfFrames,
    pub gliding: OfFrames,
    pub standing: OfFrames,
    /// The share in which the render clock slips. Where none was recorded, any bad step may be a slip.
    pub slipping: OfFrames,
    /// The error of its steps in a second.
    pub error_rate: OfFrames,
    /// Of the frames in which it starves, the share in which it still moves.
    pub running_on: OfSteps,
    /// Of the bad steps, the share that are pushed off the interpolator's output; that go back; that
    /// put it early and not late; and that follow packets out of order, which this share of all frames do.
    pub pushed: OfSteps,
    pub backward: OfSteps,
    pub early: OfSteps,
    pub after_disorder: Mean<2>,
    pub disorder_chance: OfFrames,
    /// Of the steps back alone, the share that follow such packets.
    pub back_after_disorder: Mean<2>,
    /// Of the jumps, the share that come with a packet and land a fixed number of samples behind it.
    pub lands_on_sample: Mean<8>,
    pub samples_kept: usize,
    /// Of the long waits in which it ran on, the share in which it then stopped.
    pub capped: Mean<1>,
    /// Of the frames drawn in a gap with both its samples at hand, the share in which it stands.
    pub holds_in_gaps: OfSteps,
    /// How the game answers each arrival. One entity may show too little of that, so it is always pooled.
    pub response: Response,
    /// The lag of a filter between the interpolator and the screen.
    pub smoothing_s: Option<f64>,

    /// The speed of the render clock between its jumps, and that of the game's `dt`.
    pub clock_rate: Option<f64>,
    pub dt_rate: Option<f64>,
    pub time_grid: Option<TimeGrid>,
    /// The usual lag, the delay that the game aims at, and the time between the entity's samples.
    pub lag_s: Option<f64>,
    pub declared_delay_s: Option<f64>,
    pub interval_s: f64,
    /// The share of its stream's snapshots that it is in.
    pub sent_share: f64,
    /// Whether a render clock was recorded that says what is drawn.
    pub has_clock: bool,
    /// How far a rider is ahead of its place on its parent, in the parent's travel.
    pub ahead_of_parent_s: Option<f64>,
}

/// The habits of several entities together.
pub(in crate::diagnosis) struct PooledHabits<'a> {
    of_game: Habits,
    /// A game may well interpolate its players and not its bullets. A kind that is seen too little is left out.
    by_kind: BTreeMap<&'a str, Habits>,
}

impl<'a> PooledHabits<'a> {
    pub fn new(run: &'a RunContext<'_>) -> Self {
        let mut subjects = run.subjects.clone();
        subjects.sort_by_cached_key(|&subject| std::cmp::Reverse(run.scored_frames(subject)));
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for &subject in &subjects {
            let kind = run.timeline().entity(subject).and_then(|entity| entity.kind());
            kinds.entry(kind).or_default().push(subject);
        }
        let is_mixed = kinds.len() > 1;
        let by_kind = kinds.into_iter().filter(|_| is_mixed).filter_map(|(kind, subjects)| {
            let kind = kind?;
            let (habits, judged_s) = Self::pool(run, &subjects);
            (judged_s >= OWN_HABITS_S).then_some((kind, habits))
        });
        Self { of_game: Self::pool(run, &subjects).0, by_kind: by_kind.collect() }
    }

    /// Also gives for how long they were judged in all. One subject alone has nobody to share with.
    fn pool(run: &RunContext<'_>, subjects: &[Subject]) -> (Habits, f64) {
        let pooled = subjects.iter().take(POOLED_ENTITIES).filter(|_| subjects.len() > 1);
        let motions = pooled.filter_map(|&subject| Motion::new(run, subject, &[], POOLED_FRAMES));
        let mut habits = Habits::default();
        let mut judged_s = 0.0;
        for motion in motions.filter(Motion::is_noticed) {
            habits.add(&motion);
            judged_s += motion.all_steps().map(|(_, frame)| frame.step_s).sum::<f64>();
        }
        (habits, judged_s)
    }

    fn shared_by(&self, motion: &Motion<'_>) -> &Habits {
        let of_kind = motion.entity.and_then(|entity| self.by_kind.get(entity.kind()?));
        of_kind.unwrap_or(&self.of_game)
    }
}

impl Habits {
    pub fn of_entity(motion: &Motion<'_>, pooled: &PooledHabits<'_>) -> Self {
        let shared = pooled.shared_by(motion);
        let mut habits =
            if motion.moving_s < OWN_HABITS_S { shared.clone() } else { Self::default() };
        habits.response = pooled.of_game.response.clone();
        habits.add(motion);
        let middle = &motion.frames[motion.frames.len() / 2];
        Self {
            smoothing_s: habits.smoothing_s.or(shared.smoothing_s),
            clock_rate: clocks::clock_rate(motion),
            dt_rate: clocks::dt_rate(motion),
            time_grid: clocks::time_grid(motion),
            lag_s: motion.usual_lag_s,
            declared_delay_s: motion.run.declared_delay_s(middle.frame),
            interval_s: motion.path.interval_s(),
            sent_share: motion.sent_share(),
            has_clock: middle.clock.is_some(),
            ahead_of_parent_s: misplaced::ahead_of_parent_s(motion),
            ..habits
        }
    }

    /// How closely it eases towards its newest sample, and in what time it would close the way.
    pub fn easing(&self) -> Option<(f64, f64)> {
        let never_waits = self.on_newest.get() < Some(SOME.0) && self.standing.get() < Some(SOME.0);
        self.response.easing().filter(|_| never_waits)
    }

    pub fn eases(&self) -> bool {
        self.easing().is_some_and(|(correlation, _)| correlation > NEARLY_ALL.0)
    }

    /// Whether it is drawn from a buffer, and not on or towards its newest sample.
    pub fn has_buffer(&self) -> bool {
        let snaps = self.on_newest.get() > Some(NEARLY_ALL.1);
        self.has_clock || !(snaps || self.eases() || self.filters_newest())
    }

    /// Whether a filter is fed the newest sample, and no interpolated pose.
    pub fn filters_newest(&self) -> bool {
        self.response.filters_newest.get() > Some(MOST.0)
    }

    /// Whether it has a delay that could be raised.
    pub fn has_delay(&self) -> bool {
        self.has_clock || (self.has_buffer() && self.ahead.get() < Some(MOST.0))
    }

    /// How far the recorded clock is always ahead of the shown moment, where nothing else accounts for that.
    pub fn clock_lead_s(&self, motion: &Motion<'_>) -> Option<f64> {
        let is_moved = self.smoothing_s.or(self.ahead_of_parent_s).is_some() || !self.has_buffer();
        let gliding = motion.some_frames().filter(|frame| frame.is_gliding && !is_moved);
        let leads_s = gliding.filter_map(|frame| Some(motion.recorded_clock(frame)? - frame.shown));
        let [low_s, usual_s, high_s] = quantiles_of(leads_s, [0.2, 0.5, 0.8])?;
        (motion.moving_s > OWN_HABITS_S && usual_s.abs() > OFF_PATH_S.max(high_s - low_s))
            .then_some(usual_s)
    }

    fn add(&mut self, motion: &Motion<'_>) {
        let mut landings = Vec::new();
        for pair in motion.frames.windows(2) {
            let [before, frame] = pair else { continue };
            self.add_gap(motion, before, frame);
            let awaited = frame.starved_on.or(before.starved_on);
            let is_in_stall = awaited.is_some_and(|sample| wait::stands_out(motion, sample))
                || !motion.is_usual_length(frame);
            if !is_in_stall
                && motion.path.is_brisk(motion.velocity_into(frame.newest))
                && !motion.expects_no_sample(frame)
            {
                self.add_frame(motion, before, frame);
            }
            // In a game that is mostly stalled, the rush between two stalls is not what it always does.
            if is_in_stall {
                self.error_rate.add(0.0);
            } else if frame.error_s > 0.0 {
                self.add_bad_step(motion, before, frame);
                if frame.velocity().length() > motion.path.velocity_at(before.shown).length() {
                    let mut behind = 1..frame.newest.min(SAMPLES_KEPT);
                    landings.push(behind.find(|behind| {
                        frame.newest > before.newest
                            && motion.is_on_sample(frame, frame.newest - behind)
                    }));
                }
            }
        }
        let usual = median_of(landings.iter().flatten().map(|&behind| behind as f64))
            .map(|behind| behind as usize);
        landings
            .iter()
            .for_each(|&behind| self.lands_on_sample.add(behind.is_some() && behind == usual));
        self.samples_kept = usual.map_or(self.samples_kept, |behind| behind + 1);
        motion
            .some_frames()
            .for_each(|frame| self.disorder_chance.add(motion.disordered_before(frame) > 0));
        self.response.add(motion);
        let smoothing_s = smoothing::lag_s(motion);
        self.smoothing_s = smoothing_s.or(self.smoothing_s);
        if let Some((lag_s, smoothing_s)) = motion.usual_lag_s.zip(smoothing_s) {
            let has_clock = motion.frames[0].clock.is_some();
            self.response.filters_newest.add(
                !has_clock
                    && lag_s - smoothing_s < motion.needed_lag_s() + motion.run.frame_s / 2.0,
            );
        }
    }

    fn add_frame(&mut self, motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) {
        // An interpolator that has come to starve all the time may have shown itself in the warm-up.
        let passed = motion.path.count_up_to(frame.shown + INSTANT_S).saturating_sub(1);
        self.gliding.add(frame.is_gliding && !motion.is_on_sample(frame, passed));
        if !frame.is_judged {
            return;
        }
        let is_starved = frame.starved_on.is_some();
        let heads_on = frame.step.dot(motion.velocity_into(frame.newest)) > 0.0;
        let is_past = heads_on && motion.past_sample_s(frame, frame.newest) > INSTANT_S;
        self.bad.add(frame.error_s > 0.0);
        let clock_slip_s = motion.clock_slip_s(before, frame);
        self.slipping.add(
            frame.error_s > 0.0 && clock_slip_s.is_none_or(|slip_s| slip_s.abs() > UNSEEN_STEP_S),
        );
        self.error_rate.add((frame.error_s / frame.step_s).min(super::response::FASTEST_SHARE));
        self.starved.add(is_starved);
        self.on_newest.add(motion.is_on_sample(frame, frame.newest));
        let is_simulated_on =
            frame.clock.is_none() && motion.mode(frame) == Some(Mode::Extrapolated);
        self.ahead.add(is_simulated_on || is_past && (is_starved || frame.known_clock().is_none()));
        self.standing.add(
            frame.stands()
                && frame.error_s > 0.0
                && frame.shown < motion.path.sent(frame.newest) - INSTANT_S,
        );
        if is_starved && before.starved_on == frame.starved_on {
            self.running_on.add(!frame.stands());
        }
    }

    fn add_bad_step(&mut self, motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) {
        let off_output_s = |drawn: &DrawnFrame| {
            let clock = motion.recorded_clock(drawn);
            let by_clock =
                clock.map(|clock| motion.place(clock.min(motion.path.sent(drawn.newest))));
            let output = motion.raw(drawn).or(by_clock);
            output
                .map_or(drawn.off_path_s, |output| (drawn.pos - output) / motion.path.usual_speed())
        };
        let push_s = off_output_s(frame).distance(off_output_s(before));
        self.pushed.add(push_s > (frame.error_s / 2.0).max(OFF_PATH_S / 3.0));
        let goes_back = frame.step.dot(motion.path.velocity_at(before.shown)) < 0.0;
        self.backward.add(goes_back);
        let early_s = motion.usual_delay_s - motion.run.floor.delay_s(frame.at, frame.shown);
        if early_s.abs() > frame.error_s / 2.0 {
            self.early.add(early_s > 0.0);
        }
        if frame.starved_on.or(before.starved_on).is_none() {
            let follows_disorder = motion.disordered_before(frame) > 0;
            self.after_disorder.add(follows_disorder);
            if goes_back {
                self.back_after_disorder.add(follows_disorder);
            }
        }
    }

    fn add_gap(&mut self, motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) {
        if let Some(sample) = before.starved_on.filter(|_| frame.starved_on != before.starved_on) {
            let is_long = before.at - motion.packet(sample).at
                > UNCAPPED_INTERVALS * motion.path.interval_s();
            if motion.past_sample_s(before, sample) > OFF_PATH_S && (before.stands() || is_long) {
                self.capped.add(before.stands());
            }
        }
        let Some(clock) = frame.clock.filter(|_| frame.is_scored && frame.starved_on.is_none())
        else {
            return;
        };
        if wait::is_gap(motion, motion.path.count_up_to(clock).saturating_sub(1))
            && motion.path.is_brisk(motion.path.velocity_at(clock))
        {
            self.holds_in_gaps.add(frame.stands());
        }
    }
}
