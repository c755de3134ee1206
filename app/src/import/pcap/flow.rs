//! Sorts datagrams into flows, and finds the one that the user means.

use std::{cmp::Reverse, collections::BTreeMap, fmt, net::SocketAddr};

use anyhow::Result;

use super::{file, rtp};
use crate::import::{ByteStream, Counter, packets::check_count};

/// The UDP datagrams from one address to another. Each RTP source among them is a flow of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    /// Its place in the list, from 1, most bytes first. As text, it is an [`Options::flow`].
    ///
    /// [`Options::flow`]: crate::import::Options::flow
    pub number: usize,
    /// The sender.
    pub from: SocketAddr,
    /// The receiver.
    pub to: SocketAddr,
    /// The source, if it is RTP.
    pub ssrc: Option<u32>,
    /// How many datagrams it has.
    pub packets: usize,
    /// The sum of their payloads.
    pub bytes: u64,
    /// From the first to the last.
    pub duration_s: f64,
}

impl fmt::Display for Flow {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, from, to, packets, bytes, duration_s, .. } = self;
        let rtp = self.ssrc.map(|ssrc| format!("RTP {ssrc:#010x}, ")).unwrap_or_default();
        write!(
            out,
            "{number}: {from} > {to} ({rtp}{packets} packets, {bytes} bytes, {duration_s:.1} s)"
        )
    }
}

/// What is kept of a datagram.
#[derive(Clone, Copy)]
pub(super) struct UdpPacket {
    pub(super) at: f64,
    pub(super) bytes: u16,
    pub(super) rtp: Option<rtp::Header>,
    pub(super) counter: Option<u32>,
}

pub(super) struct Traffic {
    /// Most bytes first.
    pub(super) flows: Vec<(Flow, Vec<UdpPacket>)>,
    pub(super) warnings: Vec<String>,
}

impl Traffic {
    pub(super) fn read(stream: &mut ByteStream<'_>, counter: Option<Counter>) -> Result<Self> {
        let mut by_ends = BTreeMap::<_, Vec<UdpPacket>>::new();
        let mut count = 0;
        let warnings = file::read(stream, &mut |datagram| {
            let file::Datagram { at, from, to, bytes, payload } = datagram;
            let counter = counter.and_then(|counter| counter.read(payload));
            let packet = UdpPacket { at, bytes, rtp: rtp::Header::parse(payload), counter };
            by_ends.entry((from, to)).or_insert_with(|| Vec::with_capacity(1)).push(packet);
            count += 1;
            check_count(count)
        })?;

        let mut flows = Vec::new();
        for ((from, to), datagrams) in by_ends {
            for (ssrc, datagrams) in by_source(datagrams) {
                let bytes = datagrams.iter().map(|packet| u64::from(packet.bytes)).sum();
                let packets = datagrams.len();
                let duration_s = datagrams[packets - 1].at - datagrams[0].at;
                flows.push((
                    Flow { number: 0, from, to, ssrc, packets, bytes, duration_s },
                    datagrams,
                ));
            }
        }
        flows.sort_by(|(a, first), (b, second)| {
            Reverse(a.bytes).cmp(&Reverse(b.bytes)).then(first[0].at.total_cmp(&second[0].at))
        });
        flows.iter_mut().zip(1..).for_each(|((flow, _), number)| flow.number = number);
        Ok(Self { flows, warnings })
    }

    /// By number, by `FROM > TO`, by either end or by RTP source. An end is an address, a port or both.
    pub(super) fn find(&self, wanted: &str) -> Option<usize> {
        let is_end = |end: SocketAddr, text: &str| {
            let text = text.trim().to_lowercase();
            [
                end.to_string(),
                end.ip().to_string(),
                end.port().to_string(),
                format!(":{}", end.port()),
            ]
            .contains(&text)
                || text.is_empty()
        };
        let first =
            |fits: &dyn Fn(&Flow) -> bool| self.flows.iter().position(|(flow, _)| fits(flow));
        let wanted = wanted.trim();
        if let Some((from, to)) = wanted.split_once('>') {
            return first(&|flow| {
                is_end(flow.from, from.trim_end_matches('-')) && is_end(flow.to, to)
            });
        }
        let ssrc = wanted.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok());
        first(&|flow| wanted.parse() == Ok(flow.number) || (ssrc.is_some() && flow.ssrc == ssrc))
            .or_else(|| first(&|flow| is_end(flow.from, wanted)))
            .or_else(|| first(&|flow| is_end(flow.to, wanted)))
    }

    /// The largest flows, for a message.
    pub(super) fn list(&self) -> String {
        const MAX_LISTED: usize = 12;
        let listed = self.flows.iter().take(MAX_LISTED).map(|(flow, _)| flow.to_string());
        let rest = self
            .flows
            .len()
            .checked_sub(MAX_LISTED + 1)
            .map(|more| format!("{} smaller", more + 1));
        Vec::from_iter(listed.chain(rest)).join("; ")
    }
}

/// Splits off the RTP streams, if most of the datagrams belong to some.
fn by_source(datagrams: Vec<UdpPacket>) -> BTreeMap<Option<u32>, Vec<UdpPacket>> {
    let mut streams = BTreeMap::<u32, Vec<u16>>::new();
    for header in datagrams.iter().filter_map(|packet| packet.rtp) {
        streams.entry(header.ssrc).or_default().push(header.seq);
    }
    streams.retain(|_, numbers| rtp::is_stream(numbers));
    if streams.values().map(Vec::len).sum::<usize>() * 2 < datagrams.len() {
        return BTreeMap::from([(None, datagrams)]);
    }
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    for packet in datagrams {
        let ssrc = packet.rtp.map(|header| header.ssrc).filter(|ssrc| streams.contains_key(ssrc));
        sources.entry(ssrc).or_default().push(packet);
    }
    sources
}
