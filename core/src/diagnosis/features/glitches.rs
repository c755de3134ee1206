//! Gathers the steps that are off into the events that a player would see, and describes each.

use std::ops::Range;

use super::{Detail, Episode, Habits, Wait, wait};
use crate::{
    diagnosis::{Symptom, thresholds::STEP_DAMAGE},
    event::Mode,
    observe::{DrawnFrame, INSTANT_S, Motion, OFF_PATH_S, UNSEEN_STEP_S},
    stats::{quantiles_of, share},
    timeline::{Approach, LongFrame},
};

/// Bad steps belong together when they are this close.
const TOGETHER_S: f64 = 0.1;
/// Bad steps that go on are cut into pieces this long, so that each may have a cause of its own.
const PIECE_S: f64 = 0.5;
/// Whatever happens this soon after a stall or a long frame is its aftermath. So is a clock that only
/// rushes, or only dawdles, for this much longer.
const AFTERMATH_S: f64 = 0.2;
const RECOVERY_S: f64 = 2.0;
/// Steps that are off the path's but change by less than this share of that are smooth all the same.
const SMOOTH_SHARE: f64 = 0.5;
/// A change of velocity is a jerk if it comes within this time.
const JERK_S: f64 = 0.03;
/// A clock that slips by this share of the time, on average, trembles.
const TREMOR_SHARE: f64 = 0.02;
/// No unevenness of playback makes an entity stand for this long, while so many samples come.
const STUCK_S: f64 = 0.2;
const STUCK_SAMPLES: usize = 3;
/// So many samples without movement are a rest, if only along one direction.
const RESTING_SAMPLES: usize = 4;
/// The fastest transit is compared this long before and after.
const LATENCY_STEP_S: f64 = 2.0;

/// Drawn steps in a row that do not match the path.
#[derive(Debug, Default)]
pub(in crate::diagnosis) struct BadSteps {
    /// What set them off, if either did.
    pub long_frame: Option<LongFrame>,
    pub wait: Option<Wait>,
    /// The slip of the shown moment in the worst frame, and over all of them. Positive is forwards.
    pub worst_slip_s: f64,
    pub net_slip_s: f64,
    /// The worst slip of the recorded clock.
    pub clock_slip_s: Option<f64>,
    /// For how long that clock stood or went back.
    pub clock_stood_s: f64,
    pub went_back_s: f64,
    pub worst_error_s: f64,
    /// The longest that it stood still, and how many samples came meanwhile.
    pub stood_s: f64,
    pub samples_while_standing: usize,
    /// A teleport was shown too soon, and the entity then stood where it had landed.
    pub waits_after_teleport: bool,
    /// How far it got from its path, and past its newest sample.
    pub off_path_s: f64,
    pub ran_on_s: f64,
    /// The game says that it extrapolated the entity.
    pub is_extrapolated: bool,
    /// The length of a rest that began or ended here, in which the entity was not sent. Where it
    /// rested only in the direction of the worst step, that direction may not have been sent.
    pub unsent_rest_s: Option<f64>,
    pub starts_in_a_new_direction: bool,
    /// Packets that came out of order or twice just before.
    pub disordered: usize,
    /// By how much the fastest transit changed just before.
    pub latency_step_s: f64,
    /// If it jumped to the end of a segment: that segment's length, and the longest that is drawn.
    pub snapped: Option<(f64, f64)>,
    /// The samples that were yet to be played, where the game reported a buffer that held fewer.
    pub overflow: Option<(usize, u32)>,
    pub changes_parent: bool,
}

impl BadSteps {
    pub fn has_starved(&self) -> bool {
        self.wait.as_ref().is_some_and(|wait| wait.has_starved)
    }

    /// Whether it stood for long, although its samples kept coming.
    pub fn is_stuck(&self) -> bool {
        let silence_s = self.wait.as_ref().map_or(0.0, |wait| wait.silence_s);
        self.stood_s - silence_s > STUCK_S && self.samples_while_standing >= STUCK_SAMPLES
    }

    /// Whether the recorded clock made most of the worst slip itself.
    pub fn has_clock_slipped(&self) -> bool {
        let least_s = UNSEEN_STEP_S.max(self.worst_slip_s.abs() / 2.0);
        self.clock_slip_s.is_some_and(|slip_s| slip_s.abs() > least_s)
    }

    /// The part of the worst slip that no standing still accounts for. The clock's, if that was recorded.
    pub fn leap_s(&self) -> f64 {
        self.clock_slip_s.unwrap_or(self.worst_slip_s).abs() - self.stood_s
    }

    /// Whether something out of the ordinary kept samples or frames from coming.
    pub fn is_disturbed(&self) -> bool {
        self.long_frame.is_some()
            || self.wait.as_ref().is_some_and(|wait| wait.has_starved && wait.is_unusual())
    }
}

/// What comes just before a bad step.
#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    LongFrame(usize),
    /// It ran out on this sample.
    Underrun(usize),
    /// It is drawn across the gap after this sample.
    Gap(usize),
}

struct Glitch {
    frames: Range<usize>,
    trigger: Option<Trigger>,
    steps: BadSteps,
}

/// The episodes of bad steps, but for those that are part of one of the `swings`.
pub(super) fn all(motion: &Motion<'_>, habits: &Habits, swings: &[Episode]) -> Vec<Episode> {
    let longest_glide = std::cell::LazyCell::new(|| longest_glide(motion));
    let episode = |mut glitch: Glitch| {
        let frames = glitch.frames.clone();
        let has_frozen = motion.frames[frames.clone()].iter().any(|frame| frame.is_frozen);
        let at = motion.frames[frames.start].at;
        let swing = swings.get(swings.partition_point(|swing| swing.ats.end < at));
        let is_in_swing =
            glitch.trigger.is_none() && swing.is_some_and(|swing| swing.ats.contains(&at));
        if !has_frozen && (is_in_swing || is_smooth(motion, frames.clone())) {
            return None;
        }
        describe(motion, &mut glitch, *longest_glide);
        // What the game does all the time is not the doing of a stall that it falls in.
        let usual_rate =
            if glitch.steps.is_disturbed() { habits.error_rate.get().unwrap_or(0.0) } else { 0.0 };
        let errors_s = motion.frames[frames.clone()]
            .iter()
            .map(|frame| frame.error_s - usual_rate * frame.step_s);
        let damage_s = STEP_DAMAGE * errors_s.sum::<f64>().max(0.0);
        let (symptom, size_s) = symptom(&glitch.steps, has_frozen);
        let detail = Detail::BadSteps(Box::new(glitch.steps), symptom);
        Episode::new(motion, frames, size_s, damage_s, detail)
    };
    group(motion).into_iter().filter_map(episode).collect()
}

/// The episode of a clock whose every step is a little off.
pub(super) fn tremor(motion: &Motion<'_>) -> Option<Episode> {
    let calm = motion
        .all_steps()
        .filter(|(_, frame)| frame.is_scored && frame.error_s == 0.0 && !frame.stands());
    let slipped_s: f64 =
        calm.map(|(before, frame)| frame.slip_s(before).abs().min(frame.step_s)).sum();
    (slipped_s > TREMOR_SHARE * motion.moving_s).then_some(())?;
    Episode::new(motion, 0..motion.frames.len(), 0.0, STEP_DAMAGE * slipped_s, Detail::Tremor)
}

fn group(motion: &Motion<'_>) -> Vec<Glitch> {
    let frames = &motion.frames;
    let mut glitches = Vec::<Glitch>::new();
    let mut piece_at = 0.0;
    for index in (1..frames.len()).filter(|&index| frames[index].is_bad()) {
        let frame = &frames[index];
        let last_long = motion.run.long_frame_before(frame.frame, AFTERMATH_S);
        let trigger = trigger(motion, index, last_long);
        if let Some(last) = glitches.last_mut() {
            let since_s = frames[index - 1].at - frames[last.frames.end - 1].at;
            let stands_on = frames[index - 1].stands() && !last.steps.is_disturbed();
            let is_same = match trigger {
                Some(_) => trigger == last.trigger,
                None => since_s < TOGETHER_S && (stands_on || frame.at - piece_at < PIECE_S),
            };
            if is_same {
                last.frames.end = index + 1;
                continue;
            }
        }
        piece_at = frame.at;
        let mut steps = BadSteps::default();
        match trigger {
            Some(Trigger::LongFrame(_)) => steps.long_frame = last_long,
            Some(Trigger::Underrun(sample) | Trigger::Gap(sample)) => {
                let fed =
                    frames[..index].iter().rposition(|frame| frame.starved_on != Some(sample));
                let onset = fed.map_or(0, |fed| fed + 1);
                let has_starved = trigger == Some(Trigger::Underrun(sample));
                steps.wait = Some(Wait::after(motion, sample, onset, has_starved));
            }
            None => {}
        }
        glitches.push(Glitch { frames: index..index + 1, trigger, steps });
    }
    join_aftermaths(motion, glitches)
}

fn trigger(motion: &Motion<'_>, index: usize, last_long: Option<LongFrame>) -> Option<Trigger> {
    let before = &motion.frames[index - 1];
    let frame = &motion.frames[index];
    let path = &motion.path;
    // What comes or fails to come is nothing to an entity that stands with so many samples unplayed.
    if before.stands()
        && frame.stands()
        && frame.newest >= path.count_up_to(frame.shown) + STUCK_SAMPLES
    {
        return None;
    }
    // The jump that ends a wait belongs to it, even if it lands in the next.
    let starved_on = before.starved_on.filter(|_| !frame.stands()).or(frame.starved_on);
    // A game that eases towards its newest sample slows down long before it gets there.
    let is_overdue = frame.at > motion.packet(frame.newest).at + path.interval_s()
        && !motion.expects_no_sample(frame);
    let is_running_out =
        frame.clock.is_none() && path.sent(frame.newest) - frame.shown < path.interval_s();
    let crossed = [before, frame].map(|drawn| {
        path.count_up_to(drawn.clock.unwrap_or(drawn.shown) + INSTANT_S).saturating_sub(1)
    });
    // One that lets each sample age before it is used stops its clock for a sample that it already has.
    let has_stopped_clock = frame.clock.is_some() && frame.clock == before.clock;
    let awaited = starved_on
        .or((is_overdue && is_running_out).then_some(frame.newest))
        .or((has_stopped_clock && motion.is_on_sample(frame, crossed[1])).then_some(crossed[1]));
    // What stops the game may well hold up its packets too, for about as long.
    let outlasts_long_frame = |&sample: &usize| {
        let waited_s =
            motion.reached_at(sample + 1).map_or(f64::INFINITY, |at| at - motion.packet(sample).at);
        last_long.is_none_or(|long| waited_s > 2.0 * (long.length_s + path.interval_s()))
    };
    let stalled_on =
        awaited.filter(|&sample| wait::stands_out(motion, sample)).filter(outlasts_long_frame);
    stalled_on
        .map(Trigger::Underrun)
        .or(last_long.map(|long| Trigger::LongFrame(long.frame)))
        .or(starved_on.map(Trigger::Underrun))
        .or(crossed.into_iter().find(|&sample| wait::is_gap(motion, sample)).map(Trigger::Gap))
}

fn join_aftermaths(motion: &Motion<'_>, glitches: Vec<Glitch>) -> Vec<Glitch> {
    let mut joined = Vec::<Glitch>::new();
    let mut disturbed_until = f64::NEG_INFINITY;
    for glitch in glitches {
        let since_s = motion.frames[glitch.frames.start - 1].at - disturbed_until;
        let bad_steps = motion.steps(glitch.frames.clone()).filter(|(_, frame)| frame.is_bad());
        let mut slips_s = bad_steps.map(|(before, frame)| frame.slip_s(before));
        let is_one_way =
            slips_s.clone().all(|slip_s| slip_s > 0.0) || slips_s.all(|slip_s| slip_s < 0.0);
        let standing = motion.frames[glitch.frames.clone()].iter().filter(|frame| frame.stands());
        let stands = standing.map(|frame| frame.step_s).sum::<f64>() > PIECE_S;
        // A clock that a stall left where it was has nothing to make up with a jump.
        let has_more_than_a_jump = glitch.frames.len() > 2
            || since_s < PIECE_S
            || joined.last().is_some_and(|stall| is_set_back(motion, stall));
        let is_prompt = since_s < RECOVERY_S && !glitch.steps.has_starved();
        let is_recovery = is_prompt && is_one_way && has_more_than_a_jump;
        let end_at = motion.frames[glitch.frames.end - 1].at;
        let is_disturbed = glitch.steps.is_disturbed();
        match joined.last_mut().filter(|last| last.steps.is_disturbed() && !is_disturbed) {
            Some(stall) if (since_s < AFTERMATH_S || is_recovery) && !stands => {
                stall.frames.end = glitch.frames.end;
                if is_recovery && end_at - motion.frames[glitch.frames.start].at > TOGETHER_S {
                    disturbed_until = end_at;
                }
            }
            _ => {
                disturbed_until = if is_disturbed { end_at } else { disturbed_until };
                joined.push(glitch);
            }
        }
    }
    joined
}

fn is_set_back(motion: &Motion<'_>, stall: &Glitch) -> bool {
    motion.steps(stall.frames.clone()).map(|(before, frame)| frame.slip_s(before)).sum::<f64>()
        < -motion.run.frame_s
}

/// A game may play by a better clock than the stamps, or round off corners. Then it leaves the path's
/// pace without any jerk, and nobody can tell.
fn is_smooth(motion: &Motion<'_>, frames: Range<usize>) -> bool {
    let apart = (JERK_S / motion.run.frame_s).ceil() as usize;
    let jerk = |index: usize| {
        let frame = &motion.frames[index];
        let earlier = &motion.frames[index.saturating_sub(apart).max(1)];
        let change_from = |other: &DrawnFrame| frame.velocity().distance(other.velocity());
        change_from(earlier).max(change_from(&motion.frames[index - 1])) * frame.step_s
    };
    let with_next = frames.start..motion.frames.len().min(frames.end + 1);
    let jerk_s = motion.in_seconds(with_next.map(jerk).fold(0.0, f64::max));
    let frames = &motion.frames[frames];
    let worst_s = frames.iter().map(|frame| frame.error_s).fold(0.0, f64::max);
    !frames.iter().any(DrawnFrame::stands)
        && jerk_s < SMOOTH_SHARE * (worst_s + UNSEEN_STEP_S + motion.run.frame_s / 5.0)
}

fn describe(motion: &Motion<'_>, glitch: &mut Glitch, longest_glide: Option<f64>) {
    let steps = &mut glitch.steps;
    let path = &motion.path;
    let mut stood_since = &motion.frames[glitch.frames.start - 1];
    let mut worst = (stood_since, &motion.frames[glitch.frames.start]);
    for (before, frame) in motion.steps(glitch.frames.clone()) {
        let slip_s = frame.slip_s(before);
        steps.net_slip_s += slip_s;
        steps.worst_slip_s = larger(steps.worst_slip_s, slip_s);
        if let Some(slip_s) = motion.clock_slip_s(before, frame) {
            steps.clock_stood_s += if slip_s <= -frame.step_s { frame.step_s } else { 0.0 };
            steps.clock_slip_s = Some(larger(steps.clock_slip_s.unwrap_or(0.0), slip_s));
        }
        let against_the_path = -frame.step.dot(path.velocity_at(before.shown).normalize_or_zero());
        steps.went_back_s =
            steps.went_back_s.max(motion.in_seconds(against_the_path).min(frame.error_s));
        steps.off_path_s =
            steps.off_path_s.max(before.off_path_s.length()).max(frame.off_path_s.length());
        let ran_on_s = before.starved_on.map_or(0.0, |sample| motion.past_sample_s(before, sample));
        steps.ran_on_s = steps.ran_on_s.max(ran_on_s);
        steps.is_extrapolated |=
            [before, frame].iter().any(|drawn| motion.mode(drawn) == Some(Mode::Extrapolated));
        if !frame.stands() {
            stood_since = frame;
        } else if frame.at - stood_since.at > steps.stood_s {
            steps.stood_s = frame.at - stood_since.at;
            steps.samples_while_standing = frame.newest - stood_since.newest;
        }
        if frame.error_s > worst.1.error_s {
            worst = (before, frame);
        }
        let landed_on =
            path.count_up_to(frame.clock.unwrap_or(frame.shown) - INSTANT_S).min(frame.newest);
        let has_jumped = frame.error_s > 0.0 && !frame.stands() && frame.starved_on.is_none();
        if has_jumped && steps.snapped.is_none() && motion.is_on_sample(frame, landed_on) {
            // The jump that ends a rest is the rest's doing.
            let segment = path.segment(landed_on).filter(|way| way.approach != Approach::Rests);
            let length = segment.map(|segment| segment.step().length());
            steps.snapped = length.zip(longest_glide);
        }
    }

    let (before, frame) = worst;
    steps.worst_error_s = frame.error_s;
    let first = &motion.frames[glitch.frames.start];
    let near =
        path.count_up_to(first.shown).saturating_sub(2)..path.sample_count().min(frame.newest + 2);
    let mut segments =
        near.clone().filter_map(|to| Some((to, path.segment(to)?))).take(2 * RESTING_SAMPLES);
    let rest = segments.find(|(_, segment)| segment.approach == Approach::Rests);
    steps.unsent_rest_s = rest.map(|(to, segment)| segment.to_sent - path.sent(to - 1));
    steps.starts_in_a_new_direction = starts_in_a_new_direction(motion, before, frame);
    let ends_a_teleport = |to: usize| {
        path.segment(to).is_some_and(|segment| segment.approach == Approach::Teleports)
            && motion.is_on_sample(first, to)
    };
    steps.waits_after_teleport = first.stands() && near.clone().any(ends_a_teleport);
    steps.disordered = motion.disordered_before(first);
    let sent = path.sent(first.newest);
    let fastest_s = |from: f64| motion.stream.fastest_s(from..from + LATENCY_STEP_S / 2.0);
    steps.latency_step_s = fastest_s(sent)
        .zip(fastest_s(sent - 1.5 * LATENCY_STEP_S))
        .map_or(0.0, |(now, then)| now - then);
    let unplayed =
        first.newest.saturating_sub(path.count_up_to(first.clock.unwrap_or(first.shown)));
    let buffered = motion.run.recorded(first.frame).and_then(|recorded| recorded.buffered);
    steps.overflow = buffered
        .filter(|&buffered| buffered > 1 && unplayed > buffered as usize)
        .map(|buffered| (unplayed, buffered));
    let has_parent = |sample: usize| {
        motion.entity.is_some_and(|entity| entity.samples.parent(path.row(sample)).is_some())
    };
    let mut riding = near.take(8 * RESTING_SAMPLES).map(has_parent);
    steps.changes_parent = riding.next().is_some_and(|rode| riding.any(|rides| rides != rode));
}

/// Whether a pose was put off its path in a direction in which the entity had not moved for some
/// samples, and then does.
fn starts_in_a_new_direction(motion: &Motion<'_>, before: &DrawnFrame, frame: &DrawnFrame) -> bool {
    let push = frame.off_path_s - before.off_path_s;
    let moves = |to: usize| {
        motion.in_seconds(motion.velocity_into(to).dot(push.normalize_or_zero())).abs() > 0.02
    };
    let shown = motion.path.count_up_to(frame.shown);
    let rested = (shown.saturating_sub(RESTING_SAMPLES)..shown).all(|to| !moves(to));
    push.length() > OFF_PATH_S
        && rested
        && (shown..=frame.newest).take(2 * RESTING_SAMPLES).any(moves)
}

/// The length up to which segments are drawn, if most frames are on their way along one.
fn longest_glide(motion: &Motion<'_>) -> Option<f64> {
    let is_between = |frame: &DrawnFrame| {
        let to = motion.path.count_up_to(frame.shown);
        let segment =
            motion.path.segment(to).filter(|_| frame.is_gliding && frame.error_s == 0.0)?;
        (!motion.is_on_sample(frame, to) && !motion.is_on_sample(frame, to - 1))
            .then(|| segment.step().length())
    };
    let is_common = share(motion.some_frames().map(|frame| is_between(frame).is_some())) > 0.2;
    quantiles_of(motion.some_frames().filter_map(is_between), [0.998])
        .filter(|_| is_common)
        .map(|[longest]| longest)
}

fn larger(one: f64, other: f64) -> f64 {
    if other.abs() > one.abs() { other } else { one }
}

/// What it looked like, and its size. Only a freeze that the measures count is called one.
fn symptom(steps: &BadSteps, has_frozen: bool) -> (Symptom, f64) {
    if has_frozen {
        // Crawling is a freeze too, though it never stands.
        return (Symptom::Freeze, steps.stood_s.max(steps.worst_error_s));
    }
    // Each with how much more striking it is than a jump of the same size.
    let sizes = [
        (Symptom::UnevenSpeed, 4.0 * UNSEEN_STEP_S, 1.0),
        (Symptom::Jump, steps.worst_slip_s.min(2.0 * steps.worst_error_s), 1.0),
        (Symptom::OffPath, steps.off_path_s, 2.0),
        (Symptom::Stutter, steps.stood_s, 3.0),
        (Symptom::Reversal, steps.went_back_s, 4.0),
    ];
    let most_striking = sizes.into_iter().max_by(|a, b| (a.1 * a.2).total_cmp(&(b.1 * b.2)));
    most_striking.map_or((Symptom::UnevenSpeed, 0.0), |(symptom, size_s, _)| (symptom, size_s))
}
