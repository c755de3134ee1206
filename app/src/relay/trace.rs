//! A real link's delays and losses, for the relay to play.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use snapscope_core::{
    link::{Link, Order},
    timeline::Timeline,
};

use crate::import;

/// Clones are cheap.
#[derive(Clone)]
pub struct Trace {
    /// In order of sending, of which the first is at 0. There are at least two.
    packets: Arc<[TracedPacket]>,
    knows_losses: bool,
}

#[derive(Clone, Copy)]
struct TracedPacket {
    sent_s: f64,
    /// How much longer it took than the fastest. It is `None` if the packet was lost.
    transit_s: Option<f64>,
    was_overtaken: bool,
}

impl Trace {
    pub fn load(path: &Path, options: &import::Options) -> Result<Self> {
        let capture = import::load(path, options, &mut import::ignore_progress)?;
        let trace = Timeline::for_clips(capture)
            .map_err(Into::into)
            .and_then(|timeline| Self::of(timeline.link()));
        trace.with_context(|| format!("cannot play {} as a link", path.display()))
    }

    pub(super) fn of(link: &Link) -> Result<Self> {
        let arrived = link.packets.iter().filter(|packet| packet.order != Order::Duplicate);
        let mut packets = Vec::from_iter(arrived.filter_map(|packet| {
            Some(TracedPacket {
                sent_s: packet.time - packet.transit_s?,
                transit_s: packet.transit_s,
                was_overtaken: packet.order == Order::Reordered,
            })
        }));
        ensure!(packets.len() > 1, "it needs packets with both a send time and an arrival time");
        // The first and the last of a gap stand for all of it.
        let lost = link.gaps.iter().flat_map(|gap| [gap.times.start, gap.times.end]);
        packets.extend(lost.map(|sent_s| TracedPacket {
            sent_s,
            transit_s: None,
            was_overtaken: false,
        }));
        packets.sort_by(|a, b| a.sent_s.total_cmp(&b.sent_s));
        let start_s = packets[0].sent_s;
        packets.iter_mut().for_each(|packet| packet.sent_s -= start_s);
        let trace = Self { packets: packets.into(), knows_losses: link.figures.lost.is_some() };
        ensure!(trace.length_s() > 0.0, "its packets were all sent at once");
        Ok(trace)
    }

    /// How long it plays before it starts again.
    pub fn length_s(&self) -> f64 {
        self.packets[self.packets.len() - 1].sent_s
    }

    /// Whether its packets were numbered. If not, it loses nothing.
    pub fn knows_losses(&self) -> bool {
        self.knows_losses
    }

    /// The packet that was sent nearest to a moment. A game that sends at the trace's own rate then
    /// meets each packet once, even if it is a little early or late.
    fn nearest(&self, since_s: f64) -> TracedPacket {
        let time_s = since_s.rem_euclid(self.length_s());
        let next = self.packets.partition_point(|packet| packet.sent_s <= time_s);
        let before = self.packets[next - 1];
        match self.packets.get(next) {
            Some(&after) if after.sent_s - time_s < time_s - before.sent_s => after,
            _ => before,
        }
    }
}

/// Plays a trace in one direction.
pub struct TracePlayer {
    trace: Trace,
    /// The latest arrival among the packets that keep their order.
    latest_arrival_s: f64,
}

impl TracePlayer {
    pub fn new(trace: Trace) -> Self {
        Self { trace, latest_arrival_s: 0.0 }
    }

    /// The delay of a packet that is sent `since_s` after the start, or `None` if it is lost.
    pub fn delay_s(&mut self, since_s: f64) -> Option<f64> {
        let packet = self.trace.nearest(since_s);
        let transit_s = packet.transit_s?;
        if packet.was_overtaken {
            return Some(transit_s);
        }
        // A game that sends more often than the trace must not be reordered where the trace was not.
        self.latest_arrival_s = self.latest_arrival_s.max(since_s + transit_s);
        Some(self.latest_arrival_s - since_s)
    }
}
