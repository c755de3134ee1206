//! Which sample reaches whom before which frame.
//!
//! Entities that came in the same snapshots have the same timing under every engine. They share a
//! *lane*, and a replay runs each lane once.

use std::{collections::HashMap, ops::Range, sync::OnceLock};

use super::{FrameTimes, Run, Subject, frames::first_from, path::Knot};
use crate::{
    capture::{Capture, Column},
    engine::timing::{Arrival, StreamOrder},
};

/// An hour of 460 entities that are each sent at other times.
pub(super) const MAX_LANE_FRAMES: usize = 100_000_000;
/// A lane is replayed for this long after its last sample. Games often record no `Despawn`.
const LINGER_S: f64 = 30.0;

/// A snapshot on its way into an engine.
#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    pub(crate) snapshot: u32,
    /// The frame that it comes before, or its run's end if there is none.
    pub(crate) before_frame: u32,
    pub(crate) is_handed: bool,
    pub(crate) arrival: Arrival,
    pub(super) samples: Range<u32>,
}

impl Delivery {
    pub(crate) fn frame(&self) -> Option<usize> {
        self.is_handed.then_some(self.before_frame as usize)
    }
}

#[derive(Debug)]
pub(crate) struct Lane {
    /// The first of its subjects.
    pub(crate) lead: Subject,
    /// From its first sample until nothing more can happen.
    pub(crate) frames: Range<usize>,
    /// Its least stamp.
    pub(crate) oldest_sent: f64,
    /// Each frame that brings it a stamp newer than any before, and that stamp.
    pub(super) news: Vec<(u32, f64)>,
    knots: OnceLock<Vec<Knot>>,
}

impl Lane {
    /// Its samples in order of stamp, without repeats.
    pub(super) fn knots(&self, capture: &Capture) -> &[Knot] {
        self.knots.get_or_init(|| {
            let Subject::Entity(lead) = self.lead else { return Vec::new() };
            let snapshots = capture.entities()[lead].samples.snapshots().iter();
            let knot = |(row, &snapshot): (usize, &u32)| {
                let snapshot = &capture.snapshots()[snapshot as usize];
                Knot { sent: capture.stamp_of(snapshot).unwrap_or(snapshot.at), row }
            };
            let mut knots: Vec<_> = snapshots.enumerate().map(knot).collect();
            knots.sort_by(|a, b| a.sent.total_cmp(&b.sent));
            knots.dedup_by_key(|knot| knot.sent);
            knots
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Routing {
    pub(super) deliveries: Vec<Delivery>,
    /// For each snapshot, its place among the deliveries.
    pub(super) delivery_of: Vec<u32>,
    /// A lane and a row for each sample, delivery by delivery.
    pub(super) samples: Vec<(u32, u32)>,
    pub(super) lanes: Vec<Lane>,
    pub(super) lane_of: HashMap<Subject, usize>,
}

/// A lane in the making.
struct Group<'a> {
    lead: Subject,
    run: &'a Run,
    snapshots: std::borrow::Cow<'a, Column<u32>>,
    ended_at: f64,
}

impl Routing {
    pub(super) fn of(capture: &Capture, runs: &[Run], frames: &[FrameTimes]) -> Self {
        let mut routing =
            Self { delivery_of: vec![0; capture.snapshots().len()], ..Self::default() };
        for run in runs {
            routing.deliver(capture, run, frames);
        }
        let groups = routing.group(capture, runs);
        routing.sort_samples(&groups);
        routing.open_lanes(&groups, frames);
        routing
    }

    pub(super) fn is_too_crowded(&self) -> bool {
        self.lanes.iter().map(|lane| lane.frames.len()).sum::<usize>() > MAX_LANE_FRAMES
    }

    /// The frame that a snapshot comes before, or its run's end.
    pub(super) fn before_frame(&self, snapshot: usize) -> usize {
        self.deliveries[self.delivery_of[snapshot] as usize].before_frame as usize
    }

    fn deliver(&mut self, capture: &Capture, run: &Run, frames: &[FrameTimes]) {
        let rows = capture.snapshots().range(run.snapshots.clone()).zip(run.snapshots.clone());
        let mut queue: Vec<_> =
            rows.map(|(row, index)| (row.polled.unwrap_or(row.at), row, index)).collect();
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut frame, mut order) = (run.frames.start, StreamOrder::default());
        for (polled, snapshot, index) in queue {
            while frame < run.frames.end && frames[frame].at < polled {
                frame += 1;
            }
            let is_handed = frame < run.frames.end;
            let sent = capture.stamp_of(snapshot).unwrap_or(snapshot.at);
            let arrival = Arrival {
                at: snapshot.at,
                frame_at: if is_handed { frames[frame].at } else { polled },
                sent,
                order: order.admit(&snapshot.stream, sent),
            };
            self.delivery_of[index] = self.deliveries.len() as u32;
            self.deliveries.push(Delivery {
                snapshot: index as u32,
                before_frame: frame as u32,
                is_handed: is_handed && (sent - snapshot.at).is_finite(),
                arrival,
                samples: 0..0,
            });
        }
    }

    fn group<'a>(&mut self, capture: &'a Capture, runs: &'a [Run]) -> Vec<Group<'a>> {
        use std::borrow::Cow::{Borrowed, Owned};
        let mut groups = Vec::<Group<'a>>::new();
        let mut lane_of_arrivals = HashMap::new();
        let mut has_entities = vec![false; runs.len()];
        for (index, entity) in capture.entities().iter().enumerate() {
            let (lead, samples) = (Subject::Entity(index), &entity.samples);
            if samples.is_empty() {
                continue;
            }
            let ended_at = entity.ended_at.unwrap_or(f64::INFINITY);
            let lane = *lane_of_arrivals
                .entry((samples.arrivals_hash, samples.len()))
                .or_insert_with(|| {
                    let snapshots = Borrowed(samples.snapshots());
                    groups.push(Group { lead, run: &runs[entity.run], snapshots, ended_at });
                    groups.len() - 1
                });
            groups[lane].ended_at = groups[lane].ended_at.max(ended_at);
            has_entities[entity.run] = true;
            self.lane_of.insert(lead, lane);
        }
        for run in runs.iter().filter(|run| !has_entities[run.index] && !run.snapshots.is_empty()) {
            let lead = Subject::Stream(run.index);
            let snapshots = Owned(run.snapshots.clone().map(|index| index as u32).collect());
            self.lane_of.insert(lead, groups.len());
            groups.push(Group { lead, run, snapshots, ended_at: f64::INFINITY });
        }
        groups
    }

    /// A counting sort of all lanes' samples by delivery.
    fn sort_samples(&mut self, groups: &[Group<'_>]) {
        let place = |snapshot: &u32| self.delivery_of[*snapshot as usize] as usize;
        for snapshot in groups.iter().flat_map(|group| group.snapshots.iter()) {
            self.deliveries[place(snapshot)].samples.end += 1;
        }
        let mut total = 0;
        for delivery in &mut self.deliveries {
            total += std::mem::replace(&mut delivery.samples, total..total).end;
        }
        self.samples = vec![(0, 0); total as usize];
        for (lane, group) in groups.iter().enumerate() {
            for (row, snapshot) in group.snapshots.iter().enumerate() {
                let end = &mut self.deliveries[place(snapshot)].samples.end;
                self.samples[*end as usize] = (lane as u32, row as u32);
                *end += 1;
            }
        }
    }

    fn open_lanes(&mut self, groups: &[Group<'_>], frames: &[FrameTimes]) {
        let unopened = |group: &Group<'_>| Lane {
            lead: group.lead,
            frames: group.run.frames.end..group.run.frames.end,
            oldest_sent: f64::INFINITY,
            news: Vec::new(),
            knots: OnceLock::new(),
        };
        self.lanes = groups.iter().map(unopened).collect();
        let mut last_ats = vec![f64::NEG_INFINITY; groups.len()];
        for delivery in self.deliveries.iter().filter(|delivery| delivery.is_handed) {
            let (frame, sent) = (delivery.before_frame, delivery.arrival.sent);
            for index in delivery.samples.clone() {
                let index = self.samples[index as usize].0 as usize;
                let lane = &mut self.lanes[index];
                lane.frames.start = lane.frames.start.min(frame as usize);
                lane.oldest_sent = lane.oldest_sent.min(sent);
                last_ats[index] = delivery.arrival.frame_at;
                match lane.news.last_mut() {
                    Some((_, newest)) if sent <= *newest => {}
                    Some((last_frame, newest)) if *last_frame == frame => *newest = sent,
                    _ => lane.news.push((frame, sent)),
                }
            }
        }
        for ((lane, group), last_at) in self.lanes.iter_mut().zip(groups).zip(last_ats) {
            let end = first_from(frames, group.run, group.ended_at.min(last_at + LINGER_S));
            lane.frames.end = end.max(lane.frames.start);
        }
    }
}
