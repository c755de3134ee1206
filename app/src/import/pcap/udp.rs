//! Makes packets of one flow's datagrams.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use anyhow::{Result, ensure};
use etherparse::{UdpHeader, UdpSlice};
use snapscope_core::trace;

use super::{
    fragments::{FirstFragment, Fragments},
    ip::IpPacket,
    rtp,
};
use crate::import::{
    Counter, Options,
    packets::{Packet, Packets},
    ticks,
};

/// A packet passes from one of a machine's interfaces to the next in less than this.
const MAX_FORWARDING_S: f64 = 0.002;

/// What is kept of a datagram.
#[derive(Clone)]
pub(super) struct Datagram {
    pub(super) at: f64,
    /// The payload's length as sent.
    pub(super) bytes: u16,
    pub(super) rtp: Option<rtp::Header>,
    counter: Option<u32>,
    /// It is the same for two copies of one datagram.
    fingerprint: u64,
    first_fragment: Option<Box<FirstFragment>>,
}

impl Datagram {
    pub(super) fn new(
        at: f64,
        ip: &IpPacket<'_>,
        udp: &UdpSlice<'_>,
        counter: Option<Counter>,
    ) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Self {
            at,
            bytes: udp.length().saturating_sub(UdpHeader::LEN_U16),
            rtp: rtp::Header::parse(udp.payload()),
            counter: counter.and_then(|counter| counter.read(udp.payload())),
            fingerprint: hasher.hash_one((ip.id, udp.length(), udp.payload())),
            first_fragment: ip
                .is_fragment
                .then(|| FirstFragment::new(ip, udp.length().into()).into()),
        }
    }

    pub(super) fn packet(&self) -> Packet {
        Packet { arrived: Some(self.at), bytes: Some(self.bytes.into()), ..Packet::default() }
    }
}

pub(super) fn read(
    mut datagrams: Vec<Datagram>,
    is_rtp: bool,
    fragments: &Fragments,
    options: &Options,
    packets: &mut Packets,
) -> Result<()> {
    drop_copies(&mut datagrams, packets);
    wait_for_fragments(&mut datagrams, fragments, packets);
    match options.counter {
        Some(counter) => number_by_counter(datagrams, counter, packets)?,
        None if is_rtp => rtp::read(&datagrams, options.rtp_clock, packets),
        None => {
            packets.list = datagrams.iter().map(Datagram::packet).collect();
            ticks::join(packets);
            packets.note(
                "The packets have no numbers or stamps that snapscope knows, so only their \
                 cadence shows, and loss is a guess. If the payload holds a counter, give its place \
                 with --counter.",
            );
        }
    }
    Ok(())
}

/// A capture on several interfaces has every packet once for each that it passes. A network duplicates
/// only a few, and those stay.
fn drop_copies(datagrams: &mut Vec<Datagram>, packets: &mut Packets) {
    let mut first_seen = HashMap::new();
    let is_copy = |datagram: &Datagram| match first_seen.get(&datagram.fingerprint) {
        Some(at) if f64::abs(datagram.at - at) <= MAX_FORWARDING_S => true,
        _ => {
            first_seen.insert(datagram.fingerprint, datagram.at);
            false
        }
    };
    let copies = Vec::from_iter(datagrams.iter().map(is_copy));
    let copy_count = copies.iter().filter(|&&is_copy| is_copy).count();
    // Twice each would be half of all, but a busy capture misses some.
    if copy_count * 3 > datagrams.len() {
        let mut copies = copies.into_iter();
        datagrams.retain(|_| copies.next() == Some(false));
        packets.note(format!(
            "Most packets were captured more than once, as on two interfaces. The {copy_count} copies were left out."
        ));
    }
}

fn wait_for_fragments(datagrams: &mut Vec<Datagram>, fragments: &Fragments, packets: &mut Packets) {
    let whole_at = |datagram: &Datagram| match &datagram.first_fragment {
        Some(first) => fragments.completed_at(first, datagram.at),
        None => Some(datagram.at),
    };
    let mut fragmented = datagrams.iter().filter(|datagram| datagram.first_fragment.is_some());
    let fragmented_count = fragmented.clone().count();
    if fragmented_count == 0 {
        return;
    }
    if fragmented.all(|datagram| whole_at(datagram).is_none()) {
        return packets.warn(None, format!(
            "of {fragmented_count} datagrams only the first fragment was captured, and they were \
             taken to arrive with it; filter by host and not by port, to see whether the rest did"
        ));
    }
    let count = datagrams.len();
    datagrams.retain_mut(|datagram| whole_at(datagram).map(|at| datagram.at = at).is_some());
    packets.note(format!(
        "{fragmented_count} datagrams were sent in fragments. Of those, {} lack one, and so never arrived.",
        count - datagrams.len()
    ));
}

fn number_by_counter(
    mut datagrams: Vec<Datagram>,
    counter: Counter,
    packets: &mut Packets,
) -> Result<()> {
    let read: Vec<u32> = datagrams.iter().filter_map(|packet| packet.counter).collect();
    ensure!(
        !read.is_empty(),
        "no payload of the flow is long enough to hold the counter; check --counter"
    );
    if read.len() < datagrams.len() {
        let short = datagrams.len() - read.len();
        packets.warn(
            None,
            format!("{short} packets are too short to hold the counter, and were left out"),
        );
        datagrams.retain(|datagram| datagram.counter.is_some());
    }
    let mut numbers = counter.decode(&read);
    trace::unwrap_counters(&mut numbers, Some(counter.bits()));
    let steps = numbers.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count();
    if steps * 4 < numbers.len() - 1 {
        packets.warn(
            None,
            "the counter seldom rises by one, so loss is likely wrong; check --counter",
        );
    }
    let numbered =
        |(datagram, seq): (&Datagram, u64)| Packet { seq: Some(seq), ..datagram.packet() };
    packets.list = datagrams.iter().zip(numbers).map(numbered).collect();
    packets.note("Packets are numbered by a counter in their payload, and have no stamps.");
    ticks::note_if_split(packets);
    Ok(())
}
