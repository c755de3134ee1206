//! A real link's delays and losses, for the relay to play.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use snapscope_core::{
    link::{Link, Order},
    timeline::Timeline,
};

use crate::import;

pub(super) struct Trace {
    /// When each packet was sent, in order and from 0, and how much longer it took than the fastest.
    /// A lost packet has `None`.
    packets: Vec<(f64, Option<f64>)>,
}

impl Trace {
    pub(super) fn load(path: &Path) -> Result<Self> {
        let capture = import::load(path, &Default::default(), &mut import::ignore_progress)?;
        let trace = Timeline::new(capture)
            .map_err(Into::into)
            .and_then(|timeline| Self::of(timeline.link()));
        trace.with_context(|| format!("cannot play {} as a link", path.display()))
    }

    fn of(link: &Link) -> Result<Self> {
        let arrived = link.packets.iter().filter(|packet| packet.order != Order::Duplicate);
        let timed =
            arrived.filter_map(|packet| Some((packet.time - packet.transit_s?, packet.transit_s)));
        let mut packets = Vec::from_iter(timed);
        ensure!(packets.len() > 1, "it needs packets with both a send time and an arrival time");
        packets.extend(link.gaps.iter().map(|gap| (gap.times.start, None)));
        packets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let start = packets[0].0;
        packets.iter_mut().for_each(|packet| packet.0 -= start);
        ensure!(packets[packets.len() - 1].0 > 0.0, "its packets were all sent at once");
        Ok(Self { packets })
    }

    /// What happened to the trace's last packet before `now`, looped. `None` if it was lost.
    pub(super) fn extra_delay_s(&self, now: f64) -> Option<f64> {
        let time = now % self.packets[self.packets.len() - 1].0;
        self.packets[self.packets.partition_point(|packet| packet.0 <= time) - 1].1
    }
}
