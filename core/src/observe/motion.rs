//! One entity: its path, its packets and its frames, and the look-ups between them.

use std::ops::Range;

use glam::DVec3;

use super::{DrawnFrame, INSTANT_S, Packet, RunContext, Stream, StreamStats, steps};
use crate::{
    capture::Entity,
    event::Mode,
    measure::{self, Freeze},
    stats::{median_of, quantiles_of},
    timeline::{Path, Subject},
    trace::ORBITER,
};

/// An entity that is usually this far off its path is drawn in some other space.
const OTHER_SPACE_S: f64 = 0.5;
/// An entity that is slower than this share of the things that a player watches is noticed less.
const NOTICED_SPEED_SHARE: f64 = 0.2;
/// However far away an entity is, it weighs this much. We do not know of scopes and zoom.
const FARTHEST_WEIGHT: f64 = 0.25;
/// A clock that is set by less than this in a frame is only trimmed.
const TRIM_S: f64 = 0.0025;
/// An entity is in another space only if it is seen there for this long.
const LEAST_ELSEWHERE_S: f64 = 1.0;
/// Medians are taken over about this many frames.
const MEDIAN_FRAMES: usize = 2000;

pub(crate) struct Motion<'a> {
    pub run: &'a RunContext<'a>,
    pub subject: Subject,
    pub entity: Option<&'a Entity>,
    /// Without poses, the path is the clock itself, moving along a line.
    pub has_poses: bool,
    pub path: Path<'a>,
    pub frames: Vec<DrawnFrame>,
    pub stream: &'a Stream,
    /// For how long it was seen to move.
    pub moving_s: f64,
    /// The usual [`lag_s`](Self::lag_s).
    pub usual_lag_s: Option<f64>,
    /// How far the shown moment usually is behind the floor.
    pub usual_delay_s: f64,
    /// For each sample, the first frame that has it or a later one.
    pub(super) reached_frames: Vec<usize>,
}

impl<'a> Motion<'a> {
    /// None for a subject that is never judged. Only its first `most_frames` are looked at.
    pub fn new(
        run: &'a RunContext<'a>,
        subject: Subject,
        freezes: &[Freeze],
        most_frames: usize,
    ) -> Option<Self> {
        let timeline = run.timeline();
        timeline.life(subject).filter(|life| !life.judged.is_empty())?;
        let entity = timeline.entity(subject);
        let has_true_poses = entity.is_some_and(|entity| match run.is_replayed() {
            true => {
                let is_made_up =
                    entity.id.as_name() == Some(ORBITER) && !run.header().simulated.is_empty();
                !is_made_up && run.playback.has_poses(subject)
            }
            false => !entity.drawn.is_empty(),
        });
        let posed = run
            .playback
            .true_path(subject)
            .filter(|path| has_true_poses && path.usual_speed().is_normal());
        let has_poses = posed.is_some();
        let path = posed
            .or_else(|| timeline.clock_path(subject))
            .filter(|path| path.sample_count() > 1)?;

        let read_frame =
            |sample| timeline.frame_of_snapshot(path.snapshot(sample)).unwrap_or(usize::MAX);
        let mut reached_frames: Vec<_> = (0..path.sample_count()).map(read_frame).collect();
        for sample in (1..reached_frames.len()).rev() {
            reached_frames[sample - 1] = reached_frames[sample - 1].min(reached_frames[sample]);
        }
        let (stream, _) = run.place_of(path.snapshot(path.sample_count() / 2));
        let mut motion = Self {
            run,
            subject,
            entity,
            has_poses,
            path,
            frames: Vec::new(),
            stream,
            moving_s: 0.0,
            usual_lag_s: None,
            usual_delay_s: 0.0,
            reached_frames,
        };
        motion.frames = steps::of(&motion, freezes, most_frames);
        let moving = motion.frames.iter().filter(|frame| frame.is_judged && !frame.stands());
        motion.moving_s = moving.fold(0.0, |sum_s, frame| sum_s + frame.step_s);
        motion.usual_lag_s =
            median_of(motion.some_frames().filter_map(|frame| motion.lag_s(frame)));
        let delays_s = motion.some_frames().map(|frame| run.floor.delay_s(frame.at, frame.shown));
        motion.usual_delay_s = median_of(delays_s).unwrap_or(0.0);
        (!motion.frames.is_empty()).then_some(motion)
    }

    pub fn stream(&self) -> &'a StreamStats {
        &self.stream.stats
    }

    /// Whether it is fast enough beside the others for a player to notice how it moves.
    pub fn is_noticed(&self) -> bool {
        !self.has_poses || self.path.usual_speed() > NOTICED_SPEED_SHARE * self.run.watched_speed
    }

    /// The stutter of its clock, and the part of that in steps that nobody could see.
    pub fn stutter_s(&self) -> (f64, f64) {
        let mut all_s = 0.0;
        let mut unseen_s = 0.0;
        for (before, frame) in self.all_steps().filter(|(_, frame)| frame.is_scored) {
            let stutter_s = measure::stutter_s(frame.shown - before.shown, frame.step_s);
            all_s += stutter_s;
            unseen_s += if frame.error_s == 0.0 && frame.slip_s(before).abs() < TRIM_S {
                stutter_s
            } else {
                0.0
            };
        }
        (all_s, unseen_s)
    }

    /// Whether it is drawn so far from where it was sent that nothing can be said of it.
    pub fn is_in_other_space(&self) -> bool {
        let rides = self.entity.is_some_and(|entity| self.run.timeline().has_known_parent(entity));
        let fed = self.some_frames().filter(|frame| frame.starved_on.is_none());
        let closest_s = quantiles_of(fed.map(|frame| frame.off_path_s.length()), [0.1]);
        !rides
            && self.is_noticed()
            && self.moving_s > LEAST_ELSEWHERE_S
            && closest_s > Some([OTHER_SPACE_S])
    }

    /// Each judged frame in a range, after the one before it.
    pub fn steps(
        &self,
        frames: Range<usize>,
    ) -> impl Iterator<Item = (&DrawnFrame, &DrawnFrame)> + Clone {
        let pairs = self.frames[frames.start.saturating_sub(1)..frames.end].windows(2);
        pairs.filter(|pair| pair[1].is_judged).map(|pair| (&pair[0], &pair[1]))
    }

    pub fn all_steps(&self) -> impl Iterator<Item = (&DrawnFrame, &DrawnFrame)> + Clone {
        self.steps(0..self.frames.len())
    }

    /// An even sample of the judged frames.
    pub fn some_frames(&self) -> impl Iterator<Item = &DrawnFrame> + Clone {
        let frames = self.frames.iter().step_by((self.frames.len() / MEDIAN_FRAMES) | 1);
        frames.filter(|frame| frame.is_judged)
    }

    /// The frames in which one of some samples is the newest.
    pub fn frames_of(&self, samples: Range<usize>) -> Range<usize> {
        let first_with = |sample: usize| self.frames.partition_point(|frame| frame.newest < sample);
        first_with(samples.start)..first_with(samples.end)
    }

    /// A sample's position.
    pub fn point(&self, sample: usize) -> DVec3 {
        self.path.pos(sample).unwrap_or_default()
    }

    /// The path's position at a moment.
    pub fn place(&self, sent: f64) -> DVec3 {
        self.path.at(sent).unwrap_or_default()
    }

    pub fn is_last(&self, sample: usize) -> bool {
        sample + 1 == self.path.sample_count()
    }

    /// The movement from the sample before to this one.
    pub fn step_into(&self, sample: usize) -> DVec3 {
        self.path.segment(sample).map_or(DVec3::ZERO, |segment| segment.step())
    }

    /// The velocity with which the entity came to a sample.
    pub fn velocity_into(&self, sample: usize) -> DVec3 {
        self.path.segment(sample).map_or(DVec3::ZERO, |segment| segment.velocity())
    }

    /// A distance, as seconds of usual movement.
    pub fn in_seconds(&self, distance: f64) -> f64 {
        distance / self.path.usual_speed()
    }

    /// Whether a frame took no more than twice the usual time, so that it may count towards a habit.
    pub fn is_usual_length(&self, frame: &DrawnFrame) -> bool {
        frame.step_s <= 2.0 * self.run.frame_s
    }

    pub fn is_on_sample(&self, frame: &DrawnFrame, sample: usize) -> bool {
        self.in_seconds(frame.pos.distance(self.point(sample))) < INSTANT_S
    }

    /// How far a pose has run on past a sample, the way that the entity was going.
    pub fn past_sample_s(&self, frame: &DrawnFrame, sample: usize) -> f64 {
        self.in_seconds(
            (frame.pos - self.point(sample)).dot(self.velocity_into(sample).normalize_or_zero()),
        )
    }

    /// The packet that brought a sample.
    pub fn packet(&self, sample: usize) -> &'a Packet {
        let (stream, place) = self.run.place_of(self.path.snapshot(sample));
        &stream.packets[place]
    }

    /// The last packet to say where it was before the sample after this one. In a rest, any packet does.
    pub fn last_heard(&self, sample: usize) -> &'a Packet {
        if self.is_last(sample) || !self.path.rests_after(self.path.sent(sample)) {
            return self.packet(sample);
        }
        let (stream, next) = self.run.place_of(self.path.snapshot(sample + 1));
        &stream.packets[next.saturating_sub(1)]
    }

    /// The share of its stream's stamps that it has a sample for, from its first to its last.
    pub fn sent_share(&self) -> f64 {
        let count = self.path.sample_count();
        let stamps =
            self.packet(count - 1).stamps_before.saturating_sub(self.packet(0).stamps_before);
        count as f64 / (stamps + 1) as f64
    }

    /// How many packets came out of order or twice, among those that a frame may be playing.
    pub fn disordered_before(&self, frame: &DrawnFrame) -> usize {
        let interval_s = self.path.interval_s();
        let reach_s = self.usual_lag_s.unwrap_or(0.0).max(0.0) + 2.0 * interval_s + frame.step_s;
        self.stream.disorder_in(frame.at - reach_s..frame.at + interval_s)
    }

    /// How far a frame's render clock is behind the floor.
    pub fn delay_s(&self, frame: &DrawnFrame) -> Option<f64> {
        Some(self.run.floor.delay_s(frame.at, frame.known_clock()?))
    }

    /// How far it is behind the fastest of the recent packets.
    pub fn lag_s(&self, frame: &DrawnFrame) -> Option<f64> {
        Some(self.delay_s(frame)? - self.packet(frame.newest).recent_fastest_s)
    }

    /// The lag that a usual packet needs to be in time.
    pub fn needed_lag_s(&self) -> f64 {
        self.path.interval_s() + self.stream().usual_jitter_s
    }

    /// The clock that the game recorded, even if the poses contradict it. A simulation's is no render clock.
    pub fn recorded_clock(&self, frame: &DrawnFrame) -> Option<f64> {
        self.run
            .playback
            .moment(self.subject, frame.frame)?
            .clock()
            .filter(|_| !self.run.is_simulating)
    }

    /// By how much more that clock moved than time did.
    pub fn clock_slip_s(&self, before: &DrawnFrame, frame: &DrawnFrame) -> Option<f64> {
        Some(self.recorded_clock(frame)? - self.recorded_clock(before)? - frame.step_s)
    }

    /// The interpolator's own output, if the game recorded it.
    pub fn raw(&self, frame: &DrawnFrame) -> Option<DVec3> {
        let drawn = &self.entity.filter(|_| self.has_poses && !self.run.is_replayed())?.drawn;
        drawn.raw(drawn.row_of(frame.frame)?)
    }

    pub fn mode(&self, frame: &DrawnFrame) -> Option<Mode> {
        self.run.playback.mode(self.subject, frame.frame)
    }

    /// How much of what it does in a frame a player would notice, up to 1: by how fast it is beside the
    /// others, and how near it is to the camera.
    pub fn prominence(&self, frame: &DrawnFrame) -> f64 {
        if !self.has_poses {
            return 1.0;
        }
        let by_speed = self.path.usual_speed() / (NOTICED_SPEED_SHARE * self.run.watched_speed);
        let distance = self.run.camera_pos(frame.frame).map(|camera| camera.distance(frame.pos));
        let nearness = self.run.near_distance.zip(distance).map(|(near, distance)| near / distance);
        by_speed.min(1.0)
            * nearness
                .filter(|nearness| *nearness < 1.0)
                .map_or(1.0, |nearness| nearness.max(FARTHEST_WEIGHT))
    }

    /// Whether no later sample is due: the entity rests, or has been sent for the last time.
    pub fn expects_no_sample(&self, frame: &DrawnFrame) -> bool {
        (self.is_last(frame.newest) && !frame.is_scored)
            || self.path.rests_after(self.path.sent(frame.newest))
    }

    /// The time of the first frame that had a sample, or a later one.
    pub fn reached_at(&self, sample: usize) -> Option<f64> {
        Some(self.run.timeline().frames().get(*self.reached_frames.get(sample)?)?.at)
    }
}
