//! What became of each packet.

use std::{cell::LazyCell, collections::BTreeSet, ops::Range};

use super::Inspector;
use crate::{link::Order, playback::STAMP_TOLERANCE_S, timeline::Subject};

/// A sample that is not shown within this many frames of its arrival is taken never to be. It is 10 s at 60 fps.
const MAX_WAIT_FRAMES: usize = 600;

/// One packet's way to the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PacketFacts {
    /// Which it is.
    pub snapshot: usize,
    /// When it would have come with the fastest transit. Without a stamp, that is when it came.
    pub due_time: f64,
    /// When it came.
    pub arrival_time: f64,
    /// The first frame whose shown moment reached it.
    pub shown_in: Option<usize>,
    /// What was unusual about it.
    pub fate: Fate,
}

/// What was unusual about a packet. Of several, it is the first in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// The game threw it away.
    Discarded,
    /// It had come before.
    Duplicate,
    /// One that was sent later came first.
    Reordered,
    /// The entity stood waiting for it.
    Late,
    /// Nothing.
    InTime,
}

/// Packets in a row that never came.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// Its index in [`Link::gaps`](crate::link::Link::gaps).
    pub gap: usize,
    /// When the first and the last were due.
    pub due_times: Range<f64>,
    /// How many.
    pub count: u64,
    /// The first one's number, unless the numbers wrapped among them.
    pub first_seq: Option<u64>,
}

impl Loss {
    /// When each was due, for those within `times`.
    pub fn due_times_in(&self, times: Range<f64>) -> impl Iterator<Item = f64> {
        let Range { start, end } = self.due_times;
        let step_s = (end - start) / self.count.saturating_sub(1).max(1) as f64;
        let first = ((times.start - start) / step_s).ceil() as u64;
        let due_times = (first..self.count).map(move |index| start + index as f64 * step_s);
        due_times.take_while(move |&time| time <= times.end)
    }
}

impl Inspector {
    /// `None` if it has no sample of the subject.
    pub fn packet(&self, snapshot: usize) -> Option<PacketFacts> {
        let timeline = self.timeline();
        let packet = timeline.link().packets.get(snapshot)?;
        let life = self.life_carried_by(snapshot)?;
        let fate = self.fate_for(life, snapshot);
        let frame = timeline.frame_of_snapshot(snapshot).filter(|_| fate != Fate::Duplicate);
        Some(PacketFacts {
            snapshot,
            due_time: packet.due_time(),
            arrival_time: packet.time,
            shown_in: frame.and_then(|frame| self.first_to_show(life, snapshot, frame)),
            fate,
        })
    }

    /// The packets that are on their way to the screen at any moment of `times`, in order of arrival.
    /// `None` if there are more than `most`.
    pub fn packets_in(&self, times: Range<f64>, most: usize) -> Option<Vec<PacketFacts>> {
        let timeline = self.timeline();
        let packets = &timeline.link().packets;
        let frames = timeline.frames_in(times.clone());
        let mut snapshots = BTreeSet::new();
        for life in self.lives_in(frames.clone()) {
            let samples = timeline.held_samples(life).all();
            let count_due_by = |time: f64| {
                samples
                    .partition_point(|sample| packets[sample.snapshot as usize].due_time() < time)
            };
            let mut first = count_due_by(times.start);
            if let Some(shown) = self.shown_in(life, frames.start.saturating_sub(1)) {
                let unplayed = samples.partition_point(|sample| sample.sent < shown);
                // A clock that has gone astray must not bring in the whole capture.
                first = first.min(unplayed).max(first.saturating_sub(most / 2));
            }
            let on_their_way = &samples[first..count_due_by(times.end).max(first)];
            let on_their_way = on_their_way.iter().map(|sample| sample.snapshot as usize);
            snapshots.extend(on_their_way.take(most + 1));
            // These add the copies, and those that came after their moment had passed.
            snapshots.extend(self.arrivals(life, times.clone()).take(most + 1));
            if snapshots.len() > most {
                return None;
            }
        }
        Some(snapshots.into_iter().filter_map(|snapshot| self.packet(snapshot)).collect())
    }

    /// The losses in the subject's stream that touch `times`.
    pub fn losses_in(&self, times: Range<f64>) -> Vec<Loss> {
        let life = self.life_in(self.timeline().frame_at(times.end).unwrap_or(0));
        life.into_iter().flat_map(|life| self.losses_of(life, times.clone())).collect()
    }

    /// The loss with this index in [`Link::gaps`](crate::link::Link::gaps).
    pub fn loss(&self, gap: usize) -> Option<Loss> {
        let lost = self.timeline().link().gaps.get(gap)?;
        let next_seq = self.timeline().capture().snapshots()[lost.next_snapshot].seq;
        Some(Loss {
            gap,
            due_times: lost.times.clone(),
            count: lost.count,
            first_seq: next_seq.and_then(|seq| seq.checked_sub(lost.count)),
        })
    }

    pub(super) fn losses_of(&self, life: Subject, times: Range<f64>) -> impl Iterator<Item = Loss> {
        let timeline = self.timeline();
        let gaps = &timeline.link().gaps;
        // Most spans of time have no gap.
        let stream = LazyCell::new(move || timeline.stream_of(life));
        let count_begun_by = |time: f64| gaps.partition_point(|gap| gap.times.start < time);
        // The one before may go on into these times.
        let near = count_begun_by(times.start).saturating_sub(1)..count_begun_by(times.end);
        let is_wanted = move |&gap: &usize| {
            let next = &timeline.capture().snapshots()[gaps[gap].next_snapshot];
            gaps[gap].times.end > times.start && next.stream.as_ref() == *stream
        };
        near.filter(is_wanted).filter_map(|gap| self.loss(gap))
    }

    /// The same as in [`packet`](Self::packet), for less.
    pub fn fate(&self, snapshot: usize) -> Option<Fate> {
        Some(self.fate_for(self.life_carried_by(snapshot)?, snapshot))
    }

    pub(super) fn fate_for(&self, life: Subject, snapshot: usize) -> Fate {
        match self.timeline().link().packets[snapshot].order {
            _ if self.timeline().capture().snapshots()[snapshot].discarded => Fate::Discarded,
            Order::Duplicate => Fate::Duplicate,
            Order::Reordered => Fate::Reordered,
            _ if self.playback.is_late(life, snapshot) => Fate::Late,
            _ => Fate::InTime,
        }
    }

    /// The packets with a sample of `life` that came within `times`.
    pub(super) fn arrivals(&self, life: Subject, times: Range<f64>) -> impl Iterator<Item = usize> {
        let timeline = self.timeline();
        let packets = &timeline.link().packets;
        let of_entity = timeline.entity(life).map(|entity| entity.samples.snapshots());
        let of_run =
            timeline.life(life).map_or(0..0, |own| timeline.runs()[own.run].snapshots.clone());
        let count_before = |time: f64| match of_entity {
            Some(own) => own.partition_point(|&snapshot| packets[snapshot as usize].time < time),
            None => packets[of_run.clone()].partition_point(|packet| packet.time < time),
        };
        let rows = count_before(times.start)..count_before(times.end);
        rows.map(move |row| of_entity.map_or(of_run.start + row, |own| own[row] as usize))
    }

    fn lives_in(&self, frames: Range<usize>) -> impl Iterator<Item = Subject> {
        let first = self.lives_begun_by(frames.start).saturating_sub(1);
        // The next life's first packets are due before its first frame.
        let end = (self.lives_begun_by(frames.end) + 1).min(self.lives.len());
        self.lives[first..end].iter().copied()
    }

    pub(super) fn life_carried_by(&self, snapshot: usize) -> Option<Subject> {
        let timeline = self.timeline();
        let frame = timeline.frame_at(timeline.link().packets.get(snapshot)?.time).unwrap_or(0);
        self.lives_in(frame..frame + 1).find(|&life| timeline.carries(snapshot, life))
    }

    /// `None` for one that came after the screen had moved on to a newer sample.
    fn first_to_show(&self, life: Subject, snapshot: usize, handed_in: usize) -> Option<usize> {
        let capture = self.timeline().capture();
        let sent = capture.stamp_or_arrival(&capture.snapshots()[snapshot]);
        if let Some(before) = handed_in.checked_sub(1)
            && let Some(shown) = self.shown_in(life, before)
            && let [Some(played), _] = self.timeline().held_samples(life).around(shown, before)
            && played.sent > sent
        {
            return None;
        }
        let mut moments = self.playback.moments(life, handed_in..handed_in + MAX_WAIT_FRAMES);
        moments.find(|(_, moment)| moment.shown >= sent - STAMP_TOLERANCE_S).map(|(frame, _)| frame)
    }

    fn shown_in(&self, life: Subject, frame: usize) -> Option<f64> {
        self.playback.moment(life, frame)?.shown()
    }
}
