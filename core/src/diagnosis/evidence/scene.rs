//! What all the entities of one run have in common.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::Stream;
use crate::{
    event::{Event, Frame, Id, Value},
    playback::{Basis, Playback},
    stats::{median_of, quantiles_of},
    timeline::{FrameTimes, Run, Subject, Timeline},
};

/// After a pause, the screen needs this long to be rid of what it missed.
const SETTLE_S: f64 = 1.0;
/// A frame is compared with this many on either side, so that a slow scene is not a row of hitches.
const NEIGHBOURS: usize = 15;

pub(in crate::diagnosis) struct Scene<'a> {
    pub playback: &'a Playback,
    pub timeline: &'a Timeline,
    pub run: &'a Run,
    pub frames: &'a [FrameTimes],
    pub subjects: Vec<Subject>,
    /// The usual time between frames.
    pub frame_s: f64,
    streams: Vec<Stream>,
    /// The usual floor of the stream that arrives soonest after its stamps.
    pub earliest_floor_s: f64,
    pub last_arrival_at: f64,
    /// The usual time between samples of the entity that is sent most often.
    pub briskest_s: f64,
    /// And of the one that is sent least often.
    pub slowest_s: f64,
    /// Whether arrival times are those of the frames that read them.
    pub is_polled: bool,
    /// When the warm-up is over.
    pub judged_from_at: f64,
    pub unfocused: Vec<Range<f64>>,
    /// The entities that have had each id, in turn.
    bearers: HashMap<&'a Id, Vec<Subject>>,
    /// For each of the run's snapshots, its stream and its place there.
    places: Vec<(usize, usize)>,
    /// Spans in which nothing is judged, and in which one entity is not.
    pauses: Vec<Range<f64>>,
    holds: BTreeMap<usize, Vec<Range<f64>>>,
}

impl<'a> Scene<'a> {
    pub fn new(playback: &'a Playback, run: &'a Run, subjects: Vec<Subject>) -> Self {
        let timeline = playback.timeline();
        let frames = timeline.frames();
        let steps_s = frames[run.frames.clone()].windows(2).map(|it| it[1].at - it[0].at);
        let lead_in_s = timeline.capture().header().lead_in.filter(|_| run.index == 0);
        let warm_up_s = lead_in_s.unwrap_or(0.0).max((run.end_time - run.start_time) / 4.0);
        let mut scene = Self {
            playback,
            timeline,
            run,
            frames,
            subjects,
            frame_s: median_of(steps_s.filter(|&step_s| step_s > 0.0)).unwrap_or(1.0),
            streams: Vec::new(),
            earliest_floor_s: f64::INFINITY,
            last_arrival_at: f64::NEG_INFINITY,
            briskest_s: f64::INFINITY,
            slowest_s: 0.0,
            is_polled: false,
            judged_from_at: run.scored_from_at.min(run.start_at + warm_up_s),
            unfocused: Vec::new(),
            bearers: HashMap::new(),
            places: vec![(0, 0); run.snapshots.len()],
            pauses: Vec::new(),
            holds: BTreeMap::new(),
        };
        scene.sort_packets();
        for stream in &scene.streams {
            scene.earliest_floor_s = scene.earliest_floor_s.min(stream.usual_floor_s);
            let ats = stream.packets.iter().map(|packet| packet.at);
            scene.last_arrival_at = ats.fold(scene.last_arrival_at, f64::max);
        }
        for &subject in &scene.subjects {
            let Some(entity) = timeline.entity(subject) else { continue };
            scene.bearers.entry(&entity.id).or_default().push(subject);
        }
        scene.find_pauses();
        scene.is_polled = timeline.simulated_fps().is_none() && scene.arrivals_keep_to_frames();
        let intervals_s = scene.subjects.iter().filter_map(|&subject| {
            let path = timeline.path(subject).filter(|path| path.sample_count() > 10)?;
            median_of((1..path.sample_count().min(200)).map(|to| path.sent(to) - path.sent(to - 1)))
        });
        [scene.briskest_s, scene.slowest_s] =
            quantiles_of(intervals_s, [0.0, 1.0]).unwrap_or([f64::INFINITY, 0.0]);
        scene
    }

    pub fn is_replayed(&self) -> bool {
        self.playback.basis() == Basis::Replayed
    }

    /// A snapshot's stream, and its place among that stream's packets.
    pub fn place_of(&self, snapshot: usize) -> (&Stream, usize) {
        let (stream, place) = self.places[snapshot - self.run.snapshots.start];
        (&self.streams[stream], place)
    }

    /// The entity that had an id when a snapshot came.
    pub fn bearer(&self, id: &Id, snapshot: u32) -> Option<Subject> {
        let bearers = self.bearers.get(id)?;
        let first = |subject| self.timeline.entity(subject)?.samples.snapshots().get(0).copied();
        let born = bearers.partition_point(|&subject| first(subject) <= Some(snapshot));
        bearers.get(born.saturating_sub(1)).copied()
    }

    /// What the game said of a frame, unless this is a replay.
    pub fn recorded(&self, frame: usize) -> Option<&Frame> {
        self.timeline.capture().frames().get(frame).filter(|_| !self.is_replayed()).map(|it| &**it)
    }

    /// The delay that the game says it aims at.
    pub fn declared_delay_s(&self, frame: usize) -> Option<f64> {
        let settings = &self.timeline.capture().header().settings;
        let setting = |key: &str| match settings.get(key) {
            Some(&Value::Number(seconds)) if seconds < 5.0 => Some(seconds),
            _ => None,
        };
        self.recorded(frame)?.delay.or(setting("delay")).or(setting("interpolation_delay"))
    }

    /// The time since the frame before, if that is far longer than usual.
    pub fn long_frame_s(&self, frame: usize) -> Option<f64> {
        let step_s = |frame: usize| self.frames[frame].at - self.frames[frame - 1].at;
        let own_s = (frame > self.run.frames.start).then(|| step_s(frame))?;
        let exceeds = |usual_s: f64| own_s > (2.5 * usual_s).max(usual_s + 0.02);
        let near = frame.saturating_sub(NEIGHBOURS).max(self.run.frames.start + 1)
            ..(frame + NEIGHBOURS).min(self.run.frames.end);
        let is_long = exceeds(self.frame_s)
            && (own_s > 0.4 || median_of(near.map(step_s)).is_some_and(exceeds));
        is_long.then_some(own_s)
    }

    /// Whether a subject is not judged at a moment.
    pub fn is_paused(&self, subject: Subject, at: f64) -> bool {
        let own = if let Subject::Entity(index) = subject { self.holds.get(&index) } else { None };
        [Some(&self.pauses), own].into_iter().flatten().any(|spans| {
            spans.get(spans.partition_point(|span| span.end < at)).is_some_and(|it| it.start <= at)
        })
    }

    fn sort_packets(&mut self) {
        let mut by_stream = BTreeMap::<_, Vec<usize>>::new();
        for index in self.run.snapshots.clone() {
            let snapshot = &self.timeline.capture().snapshots()[index];
            by_stream.entry(&snapshot.stream).or_default().push(index);
        }
        let gaps = self.timeline.link().gaps.iter();
        let lost: HashMap<_, _> = gaps.map(|gap| (gap.next_snapshot, gap.count)).collect();
        for snapshots in by_stream.into_values() {
            let (number, first) = (self.streams.len(), self.run.snapshots.start);
            self.streams.push(Stream::new(
                self.timeline,
                self.run,
                snapshots,
                |snapshot| lost.get(&snapshot).copied().unwrap_or(0),
                |snapshot, place| self.places[snapshot - first] = (number, place),
            ));
        }
    }

    fn find_pauses(&mut self) {
        let capture = self.timeline.capture();
        let end_last = |spans: &mut Vec<Range<f64>>, at: f64| {
            spans.last_mut().into_iter().for_each(|span| span.end = span.end.min(at));
        };
        let first_of = |run| capture.others().partition_point(|logged| logged.run < run);
        for logged in capture.others().range(first_of(self.run.index)..first_of(self.run.index + 1))
        {
            let at = logged.event.at();
            match &logged.event {
                Event::Dropped(_) => {
                    let snapshot = capture.snapshots().get(logged.snapshots_before.wrapping_sub(1));
                    let frame = capture.frames().get(logged.frames_before.wrapping_sub(1));
                    let lasts = [snapshot.map(|it| it.at), frame.map(|it| it.at)];
                    let since = lasts.into_iter().flatten().fold(at, f64::min);
                    self.pauses.push(since..at + SETTLE_S);
                }
                // Whoever moves a slider expects the clock to move with it.
                Event::Setting(_) => self.pauses.push(at..at + 0.5),
                Event::Focus(focus) if focus.focused => end_last(&mut self.unfocused, at),
                Event::Focus(_) => {
                    end_last(&mut self.unfocused, at);
                    self.unfocused.push(at..f64::INFINITY);
                }
                Event::Hold(hold) => {
                    let Some(entity) = logged.entity else { continue };
                    let holds = self.holds.entry(entity).or_default();
                    end_last(holds, at + SETTLE_S);
                    holds.extend((!hold.released).then_some(at..f64::INFINITY));
                }
                _ => {}
            }
        }
        self.pauses.sort_by(|a, b| a.start.total_cmp(&b.start));
        self.pauses.dedup_by(|later, pause| {
            let overlaps = later.start <= pause.end;
            pause.end = if overlaps { pause.end.max(later.end) } else { pause.end };
            overlaps
        });
    }

    fn arrivals_keep_to_frames(&self) -> bool {
        let frames = &self.frames[self.run.frames.clone()];
        let reach_s = (0.1 * self.frame_s).min(0.001);
        let ats = self.timeline.capture().snapshots().range(self.run.snapshots.clone());
        let is_at_a_frame = |at: f64| {
            let next = frames.partition_point(|frame| frame.at < at - reach_s);
            frames.get(next).is_some_and(|frame| frame.at <= at + reach_s)
        };
        let count = ats.filter(|snapshot| is_at_a_frame(snapshot.at)).count();
        count >= 20 && count as f64 > 0.9 * self.run.snapshots.len() as f64
    }
}
