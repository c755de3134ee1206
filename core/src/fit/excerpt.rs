//! The part of a capture that a fit looks at, laid out so that thousands of replays of it are quick.
//!
//! However long and crowded a capture is, a fit needs only its roughest stretches, and in those a few
//! arrival groups.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    engine::{Settings, timing::Arrival},
    measure::{Scoring, stutter_s},
    playback::{Playback, overlap},
    stats::median,
    timeline::{Subject, Timeline},
};

/// A run is cut into spans of at most this long, and of at most so many frames.
const SPAN_S: f64 = 40.0;
const SPAN_FRAMES: usize = 5000;
/// An excerpt from the middle of a run starts this much earlier, so that the clock can settle.
const LEAD_IN_S: f64 = 8.0;
/// Groups are added until each frame is seen through this many.
const GROUPS_PER_FRAME: u8 = 2;
/// A group is worth its time if this share of its frames is not seen that often yet.
const LEAST_NEW_SHARE: f64 = 0.3;
/// The median of this many entities is what their group showed.
const ENTITIES_PER_GROUP: usize = 5;

/// A bit for each of an excerpt's groups.
pub(super) type GroupSet = u32;

/// Frames of one run, of the capture with this index.
#[derive(Clone)]
pub(super) struct Span<'a> {
    pub(super) capture: usize,
    pub(super) recorded: &'a Playback,
    pub(super) frames: Range<usize>,
}

impl<'a> Span<'a> {
    /// The spans from session time `since` on that have something to measure, the roughest first.
    pub(super) fn all_in(capture: usize, recorded: &'a Playback, since: f64) -> Vec<Self> {
        let timeline = recorded.timeline();
        let mut spans = Vec::new();
        for run in timeline.runs() {
            let frames = overlap(run.frames.clone(), timeline.frames_in(since..f64::INFINITY));
            let by_time = ((run.end_time - run.start_time.max(since)) / SPAN_S).ceil() as usize;
            let count = by_time.max(frames.len().div_ceil(SPAN_FRAMES)).min(frames.len());
            let border = |index: usize| frames.start + frames.len() * index / count;
            for frames in (0..count).map(|index| border(index)..border(index + 1)) {
                let times =
                    timeline.frames()[frames.start].time..timeline.frames()[frames.end - 1].time;
                let measures = recorded.measures_by(&Scoring::new().within(times));
                if let Some(stutter) = measures.stutter_ms_per_s {
                    // Among smooth spans, the one in which most moves says most.
                    let roughness = (1.0 + stutter) * measures.scored_s;
                    spans.push((roughness, Self { capture, recorded, frames }));
                }
            }
        }
        spans.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        spans.into_iter().map(|(_, span)| span).collect()
    }

    /// The frames in which a subject's shown moment counts.
    pub(super) fn scored(&self, subject: Subject) -> impl Iterator<Item = Range<usize>> {
        let is_known = self.recorded.series_of(subject).is_some_and(|series| !series.is_lost());
        let scored = self.recorded.scored(subject).filter(move |_| is_known);
        scored.map(|frames| overlap(frames, self.frames.clone())).filter(|left| !left.is_empty())
    }

    /// The subjects to go by in each arrival group, the groups that count for longest first.
    fn subjects_by_group(&self, ahead: &Settings) -> Vec<Vec<Subject>> {
        let timeline = self.recorded.timeline();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for subject in timeline.subjects() {
            let frame_count: usize = self.scored(subject).map(|frames| frames.len()).sum();
            let kind = timeline.entity(subject).and_then(|entity| entity.kind());
            if frame_count > 0 && !ahead.draws_ahead(kind) {
                let group = timeline.life(subject).and_then(|life| life.group);
                groups.entry(group).or_default().push((frame_count, subject));
            }
        }
        let mut groups = Vec::from_iter(groups.into_values());
        for subjects in &mut groups {
            subjects.sort_by_key(|&(frame_count, _)| std::cmp::Reverse(frame_count));
            subjects.truncate(ENTITIES_PER_GROUP);
        }
        groups.sort_by_key(|subjects| std::cmp::Reverse(subjects[0].0));
        let without_counts =
            |subjects: Vec<(usize, Subject)>| subjects.into_iter().map(|(_, subject)| subject);
        groups.into_iter().map(|subjects| without_counts(subjects).collect()).collect()
    }
}

/// What the game showed of one arrival group.
pub(super) struct Group {
    /// The entity that stands for it in a replay.
    pub(super) subject: Subject,
    /// From its first sample, since it may have a clock of its own, to the last frame that counts.
    pub(super) frames: Range<usize>,
    /// For each of those, unless it does not count.
    pub(super) shown: Vec<Option<Shown>>,
}

#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub(super) moment: f64,
    pub(super) stutter_s: f64,
}

impl Group {
    fn new(span: &Span<'_>, subjects: &[Subject], first_frame: usize) -> Option<Self> {
        let timeline = span.recorded.timeline();
        let mut by_frame = BTreeMap::<usize, Vec<Shown>>::new();
        for &subject in subjects {
            // An entity that hardly moves looks the same at any moment.
            let path = timeline.path(subject);
            let tells_time = |shown: &Shown| {
                path.as_ref().is_none_or(|path| path.is_brisk(path.velocity_at(shown.moment)))
            };
            for frame in span.scored(subject).flatten() {
                if let Some(shown) = shown_in(span.recorded, subject, frame).filter(tells_time) {
                    by_frame.entry(frame).or_default().push(shown);
                }
            }
        }
        let first_frame = first_frame.max(timeline.group_of(subjects[0])?.frames.start);
        let frames = first_frame..by_frame.last_key_value()?.0 + 1;
        let together = |frame| {
            let each = by_frame.get(&frame)?;
            Some(Shown {
                moment: median(&mut Vec::from_iter(each.iter().map(|shown| shown.moment)))?,
                stutter_s: each.iter().map(|shown| shown.stutter_s).sum::<f64>()
                    / each.len() as f64,
            })
        };
        Some(Self { subject: subjects[0], shown: frames.clone().map(together).collect(), frames })
    }

    fn counted_frames(&self) -> impl Iterator<Item = usize> + Clone {
        let frames = self.frames.clone().zip(&self.shown);
        frames.filter(|(_, shown)| shown.is_some()).map(|(frame, _)| frame)
    }
}

fn shown_in(recorded: &Playback, subject: Subject, frame: usize) -> Option<Shown> {
    let on_clock =
        |frame| recorded.moment(subject, frame).filter(|moment| !moment.is_off_clock())?.shown();
    let frames = recorded.timeline().frames();
    let step_s = frames[frame].at - frames[frame - 1].at;
    let moment = on_clock(frame)?;
    let stutter_s = stutter_s(moment - on_clock(frame - 1)?, step_s);
    (step_s >= 0.0 && stutter_s.is_finite()).then_some(Shown { moment, stutter_s })
}

/// A snapshot, and the groups that it has a sample for.
pub(super) struct Packet {
    pub(super) before_frame: usize,
    pub(super) arrival: Arrival,
    pub(super) groups: GroupSet,
}

pub(super) struct Excerpt {
    pub(super) capture: usize,
    pub(super) timeline: Timeline,
    /// With the lead-in.
    pub(super) frames: Range<usize>,
    /// Where it starts in the middle of a run, the `at - sent` of that run's first snapshot.
    pub(super) first_offset_s: Option<f64>,
    /// Whether all its moments come from a recorded render clock, and none from positions.
    pub(super) has_clock: bool,
    pub(super) groups: Vec<Group>,
    /// For each frame, the groups that are replayed in it.
    pub(super) running: Vec<GroupSet>,
    pub(super) packets: Vec<Packet>,
}

impl Excerpt {
    /// It leaves out the kinds that `ahead` draws ahead, and is `None` if nothing else counts.
    pub(super) fn new(span: &Span<'_>, ahead: &Settings) -> Option<Self> {
        let timeline = span.recorded.timeline();
        let run = timeline.run_of_frame(span.frames.start);
        let start_time = timeline.frames()[span.frames.start].time;
        let lead_in = timeline.frames_in(start_time - LEAD_IN_S..start_time);
        let frames = lead_in.start.max(run.frames.start)..span.frames.end;

        let mut groups = Vec::new();
        let mut times_seen = vec![0_u8; frames.len()];
        for subjects in span.subjects_by_group(ahead) {
            let scored = Vec::from_iter(span.scored(subjects[0]).flatten());
            let is_new = |frame: &&usize| times_seen[**frame - frames.start] < GROUPS_PER_FRAME;
            let new_share = scored.iter().filter(is_new).count() as f64 / scored.len() as f64;
            if new_share >= LEAST_NEW_SHARE
                && groups.len() < GroupSet::BITS as usize
                && let Some(group) = Group::new(span, &subjects, frames.start)
            {
                group.counted_frames().for_each(|frame| times_seen[frame - frames.start] += 1);
                groups.push(group);
            }
        }
        let mut running = vec![0; frames.len()];
        for (index, group) in groups.iter().enumerate() {
            group.frames.clone().for_each(|frame| running[frame - frames.start] |= 1 << index);
        }
        (!groups.is_empty()).then(|| Self {
            capture: span.capture,
            timeline: timeline.clone(),
            first_offset_s: timeline.offset_to_resume_with(frames.start),
            has_clock: groups.iter().all(|group| span.recorded.has_clock(group.subject)),
            packets: packets(timeline, frames.clone(), &groups),
            frames,
            groups,
            running,
        })
    }
}

fn packets(timeline: &Timeline, frames: Range<usize>, groups: &[Group]) -> Vec<Packet> {
    let arrival_groups = Vec::from_iter(
        groups.iter().map(|group| timeline.life(group.subject).and_then(|life| life.group)),
    );
    let mut packets = Vec::new();
    for delivery in timeline.deliveries_before(frames) {
        let Some(before_frame) = delivery.frame() else { continue };
        let mut listed = 0;
        for &(arrival_group, _) in timeline.samples_of(delivery) {
            let index = arrival_groups.iter().position(|own| *own == Some(arrival_group as usize));
            if let Some(index) = index
                && before_frame < groups[index].frames.end
            {
                listed |= 1 << index;
            }
        }
        packets.push(Packet { before_frame, arrival: delivery.arrival, groups: listed });
    }
    packets
}
