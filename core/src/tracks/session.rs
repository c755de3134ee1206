use std::sync::Arc;

use super::Series;
use crate::{
    event::Event,
    link::{Order, Packet},
    timeline::Timeline,
};

/// The tracks that are the same for every entity and engine.
///
#[doc = include_str!("../example.md")]
/// let (time, count) = SessionTracks::of(&timeline).lost.near(5.0, 0.1).unwrap();
/// assert!((time - 5.0).abs() < 0.01 && count == 1.0);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SessionTracks {
    /// Each packet's transit above the fastest. Without stamps, the time since the one before.
    pub arrivals_ms: Series,
    /// The same, for the reordered packets alone.
    pub reordered_ms: Series,
    /// The same, for the duplicates alone.
    pub duplicates_ms: Series,
    /// Where lost packets were due, each with the number lost in a row.
    pub lost: Series,
    /// The RFC 3550 jitter.
    pub jitter_ms: Series,
    /// The time since the frame before, if frames were recorded.
    pub frame_ms: Series,
    /// The round trips that the game measured.
    pub rtt_ms: Series,
    /// A 1 for each input.
    pub inputs: Series,
    pub(super) frame_times: Arc<[f64]>,
}

/// A longer gap is marked at this many places, and not at each packet's.
const MAX_MARKS_PER_GAP: u64 = 256;

impl SessionTracks {
    /// Works them out.
    pub fn of(timeline: &Timeline) -> Self {
        let (link, capture) = (timeline.link(), timeline.capture());
        let arrivals = |is_wanted: fn(&Packet) -> bool| {
            let times_before = [f64::NAN].into_iter().chain(link.packets.iter().map(|it| it.time));
            let point = |(packet, time_before): (&Packet, f64)| {
                (packet.time, packet.transit_s.unwrap_or(packet.time - time_before) * 1e3)
            };
            link.packets.iter().zip(times_before).filter(|it| is_wanted(it.0)).map(point).collect()
        };
        let lost = link.gaps.iter().flat_map(|gap| {
            let marks = gap.count.min(MAX_MARKS_PER_GAP);
            let step_s = (gap.times.end - gap.times.start) / (marks - 1).max(1) as f64;
            (0..marks).map(move |mark| (gap.times.start + mark as f64 * step_s, gap.count as f64))
        });
        let frame_times: Arc<[f64]> = timeline.frames().iter().map(|frame| frame.time).collect();
        let mut frame_ms = vec![f32::NAN; capture.frames().len()];
        for run in timeline.runs() {
            for frame in run.frames.start + 1..run.frames.end.min(frame_ms.len()) {
                frame_ms[frame] = ((frame_times[frame] - frame_times[frame - 1]) * 1e3) as f32;
            }
        }
        Self {
            arrivals_ms: arrivals(|packet| packet.order != Order::Duplicate),
            reordered_ms: arrivals(|packet| packet.order == Order::Reordered),
            duplicates_ms: arrivals(|packet| packet.order == Order::Duplicate),
            lost: lost.collect(),
            jitter_ms: link.packets.iter().map(|it| (it.time, it.jitter_s * 1e3)).collect(),
            frame_ms: Series::new(frame_times[..frame_ms.len()].into(), frame_ms),
            rtt_ms: of_events(timeline, |event| match event {
                Event::Rtt(it) => Some(it.rtt * 1e3),
                _ => None,
            }),
            inputs: of_events(timeline, |event| matches!(event, Event::Input(_)).then_some(1.0)),
            frame_times,
        }
    }
}

/// A point for each of the capture's other events that has a value.
fn of_events(timeline: &Timeline, value: impl Fn(&Event) -> Option<f64>) -> Series {
    let others = timeline.capture().others().iter();
    others
        .filter_map(|it| Some((timeline.runs()[it.run].time_of(it.event.at()), value(&it.event)?)))
        .collect()
}
