//! One stream's packets, and what is ordinary for them.

use std::{collections::VecDeque, ops::Range};

use crate::{
    link::Order,
    stats::{median_of, quantiles_of, share},
    timeline::{Run, Timeline},
};

/// The local floor is the fastest transit in this much of the past.
const FLOOR_WINDOW_S: f64 = 2.0;
/// A slope of the floor that adds up to less is not worth a thought.
const LEAST_DRIFT_S: f64 = 0.008;

#[derive(Clone, Copy)]
pub(in crate::diagnosis) struct Packet {
    pub stamp: f64,
    pub at: f64,
    pub tick: Option<u64>,
    /// How many of the stream's packets were lost before it.
    pub lost_before: u64,
    /// `at - stamp`, with any steady drift taken out. So are the floors.
    pub transit_s: f64,
    pub floor_s: f64,
    /// The lowest that the floor has been so far.
    pub lowest_floor_s: f64,
}

impl Packet {
    pub fn jitter_s(&self) -> f64 {
        self.transit_s - self.floor_s
    }
}

#[derive(Default)]
pub(in crate::diagnosis) struct Stream {
    /// In order of stamp, without duplicates.
    pub packets: Vec<Packet>,
    /// When each reordered or repeated packet arrived, in order.
    pub disorder_ats: Vec<f64>,
    pub is_numbered: bool,
    /// The usual time between stamps.
    pub interval_s: f64,
    /// The seconds a second that the receiver's clock steadily gains on the stamps.
    pub drift: f64,
    pub usual_jitter_s: f64,
    /// Nineteen packets in twenty have no more jitter than this.
    pub high_jitter_s: f64,
    /// A packet with more jitter than this stands out from the rest.
    pub late_s: f64,
    /// Whether nearly all gaps between stamps are whole intervals.
    pub keeps_time: bool,
    /// Whether the long ones are too, as they are when snapshots are discarded and not when a sender stalls.
    pub keeps_rhythm: bool,
    /// A tenth of the gaps between stamps are shorter than this, and a quarter are longer than that.
    pub short_gap_s: f64,
    pub long_gap_s: f64,
    /// How many packets were lost, and in how many runs. Without `seq`, gaps in the stamps count.
    pub lost: f64,
    pub lost_runs: f64,
    pub usual_floor_s: f64,
    /// The transit of the first packet to arrive.
    pub first_transit_s: f64,
    first_at: f64,
}

impl Stream {
    /// Also tells `place` where each snapshot stands among the packets.
    pub(super) fn new(
        timeline: &Timeline,
        run: &Run,
        mut snapshots: Vec<usize>,
        lost_just_before: impl Fn(usize) -> u64,
        mut place: impl FnMut(usize, usize),
    ) -> Self {
        let (capture, link) = (timeline.capture(), timeline.link());
        let rows = capture.snapshots();
        let stamp = |index: usize| capture.stamp_of(&rows[index]).unwrap_or(rows[index].at);
        let mut stream = Self { first_at: run.start_at, ..Self::default() };
        snapshots.sort_by(|&a, &b| stamp(a).total_cmp(&stamp(b)));
        let mut lost_before = 0_u64;
        for index in snapshots {
            let (row, order) = (&rows[index], link.packets[index].order);
            stream.is_numbered |= row.seq.is_some();
            stream.disorder_ats.extend((order != Order::InOrder).then_some(row.at));
            if order != Order::Duplicate || stream.packets.is_empty() {
                lost_before = lost_before.saturating_add(lost_just_before(index));
                let transit_s = row.at - stamp(index);
                stream.packets.push(Packet {
                    stamp: stamp(index),
                    at: row.at,
                    tick: row.tick,
                    lost_before,
                    transit_s,
                    floor_s: transit_s,
                    lowest_floor_s: transit_s,
                });
            }
            place(index, stream.packets.len() - 1);
        }
        stream.disorder_ats.sort_by(f64::total_cmp);
        stream.measure_gaps();
        if !capture.header().round_trip {
            stream.drift = steady_drift(&stream.packets).unwrap_or(0.0);
        }
        stream.lay_floor();
        let jitters = stream.packets.iter().map(Packet::jitter_s);
        let [low, usual, upper, high] =
            quantiles_of(jitters, [0.25, 0.5, 0.75, 0.95]).unwrap_or_default();
        (stream.usual_jitter_s, stream.high_jitter_s) = (usual, high);
        stream.late_s = upper + 3.0 * (upper - low) + 0.006;
        stream.usual_floor_s = median_of(stream.packets.iter().map(|it| it.floor_s)).unwrap_or(0.0);
        let first = stream.packets.iter().min_by(|a, b| a.at.total_cmp(&b.at));
        stream.first_transit_s = first.map_or(0.0, |first| first.transit_s);
        stream
    }

    /// What the steady drift has added to `at - stamp` by a moment.
    pub fn drifted_s(&self, at: f64) -> f64 {
        self.drift * (at - self.first_at)
    }

    /// The packets with stamps in a range.
    pub fn stamped(&self, stamps: Range<f64>) -> &[Packet] {
        let start = self.packets.partition_point(|it| it.stamp < stamps.start);
        let rest = &self.packets[start..];
        &rest[..rest.partition_point(|it| it.stamp < stamps.end)]
    }

    /// The fastest transit among them.
    pub fn fastest_s(&self, stamps: Range<f64>) -> Option<f64> {
        self.stamped(stamps).iter().map(|it| it.transit_s).reduce(f64::min)
    }

    /// How many reordered or repeated packets arrived in a span.
    pub fn disorder_in(&self, ats: Range<f64>) -> usize {
        let count_before = |at: f64| self.disorder_ats.partition_point(|&own| own < at);
        count_before(ats.end).saturating_sub(count_before(ats.start))
    }

    fn measure_gaps(&mut self) {
        let gap_s = |pair: &[Packet]| pair[1].stamp - pair[0].stamp;
        let gaps_s = self.packets.windows(2).map(gap_s).filter(|&gap_s| gap_s > 1e-6);
        [self.short_gap_s, self.interval_s, self.long_gap_s] =
            quantiles_of(gaps_s.clone(), [0.1, 0.5, 0.75]).unwrap_or([1.0; 3]);
        let intervals = gaps_s.map(|gap_s| gap_s / self.interval_s);
        let off = |intervals: f64| (intervals - intervals.round()).abs();
        self.keeps_time = share(intervals.clone().map(|it| off(it) < 0.15)) >= 0.8;
        self.keeps_rhythm = share(intervals.filter(|&it| it > 1.3).map(|it| off(it) < 0.08)) > 0.85;
        let runs = self.packets.windows(2).map(|pair| match self.is_numbered {
            true => (pair[1].lost_before - pair[0].lost_before) as f64,
            false => (gap_s(pair) / self.interval_s).round() - 1.0,
        });
        let runs = runs.filter(|&run| run > 0.0);
        (self.lost, self.lost_runs) = (runs.clone().sum(), runs.count() as f64);
    }

    fn lay_floor(&mut self) {
        let (mut window, mut lowest_s) = (VecDeque::<(f64, f64)>::new(), f64::INFINITY);
        for index in 0..self.packets.len() {
            let drifted_s = self.drifted_s(self.packets[index].at);
            let packet = &mut self.packets[index];
            packet.transit_s -= drifted_s;
            while window.pop_back_if(|it| it.1 >= packet.transit_s).is_some() {}
            while window.pop_front_if(|it| it.0 < packet.stamp - FLOOR_WINDOW_S).is_some() {}
            window.push_back((packet.stamp, packet.transit_s));
            lowest_s = lowest_s.min(packet.transit_s);
            (packet.floor_s, packet.lowest_floor_s) = (window[0].1, lowest_s);
        }
    }
}

/// The slope of the floor, if each third of the stream has the same one. Unlike the timeline's floor,
/// it trusts short runs, since a gross fault shows within seconds.
fn steady_drift(packets: &[Packet]) -> Option<f64> {
    const PARTS: usize = 12;
    let part_len = Some(packets.len() / PARTS).filter(|&len| len >= 3)?;
    let rough = |part: &[Packet]| {
        let (first, last) = (part.first()?, part.last()?);
        Some((last.transit_s - first.transit_s) / (last.at - first.at)).filter(|it| it.is_finite())
    };
    let tilt = rough(packets)?;
    let lowest = |part: &[Packet]| {
        let level = |it: &Packet| it.transit_s - tilt * (it.at - packets[0].at);
        part.iter().copied().min_by(|a, b| level(a).total_cmp(&level(b)))
    };
    let lows: Vec<_> = packets.chunks_exact(part_len).take(PARTS).filter_map(lowest).collect();
    let slope = |lows: &[Packet]| {
        let pairs =
            (0..lows.len()).flat_map(|from| (from + 2..=lows.len()).map(move |to| from..to));
        median_of(pairs.filter_map(|pair| rough(&lows[pair])))
    };
    let whole = slope(&lows)?;
    let agrees = |third| slope(third).is_some_and(|own| (0.4..1.8).contains(&(own / whole)));
    let drifted_s = whole.abs() * (lows[PARTS - 1].at - lows[0].at);
    (drifted_s > LEAST_DRIFT_S && lows.chunks(PARTS / 3).all(agrees)).then_some(whole)
}
