//! One UDP flow of a pcap or pcapng file.

mod file;
mod flow;
mod rtp;

use anyhow::{Context, Result, ensure};
use snapscope_core::{capture::Capture, trace};

pub use self::flow::Flow;
use self::flow::{Traffic, UdpPacket};
use super::{
    ByteStream, Counter, Importer, Options,
    packets::{Packet, Packets},
};

pub(super) const IMPORTER: Importer = Importer { name: "pcap and pcapng", recognises, read };

fn recognises(start: &[u8]) -> bool {
    const PCAP_MAGICS: [u32; 3] = [0xa1b2_c3d4, 0xa1b2_3c4d, 0xa1b2_cd34];
    let is_magic = |at: usize, magic: u32| {
        start
            .get(at..at + 4)
            .is_some_and(|bytes| bytes == magic.to_le_bytes() || bytes == magic.to_be_bytes())
    };
    // pcapng's first four bytes alone could be blank lines.
    PCAP_MAGICS.iter().any(|&magic| is_magic(0, magic))
        || (start.starts_with(&file::PCAPNG_MAGIC) && is_magic(8, 0x1a2b_3c4d))
}

pub(super) fn flows(stream: &mut ByteStream<'_>) -> Result<Vec<Flow>> {
    if !recognises(stream.start()) {
        return Ok(Vec::new());
    }
    Ok(Traffic::read(stream, None)?.flows.into_iter().map(|(flow, _)| flow).collect())
}

fn read(stream: &mut ByteStream<'_>, options: &Options) -> Result<Capture> {
    let traffic = Traffic::read(stream, options.counter)?;
    let hint = traffic.warnings.first().map(|warning| format!(" ({warning})")).unwrap_or_default();
    ensure!(!traffic.flows.is_empty(), "it holds no UDP packets{hint}");
    let index = options.flow.as_ref().map_or(Ok(0), |wanted| {
        traffic.find(wanted).with_context(|| {
            format!("no flow is {wanted:?}; give --flow one of {}", traffic.list())
        })
    })?;
    let (flow, datagrams) = &traffic.flows[index];

    let mut packets = Packets::default();
    packets.header.arrival_time = Some("socket".into());
    traffic.warnings.iter().for_each(|warning| packets.warn(None, warning));
    // Addresses stay out of the notes, which are saved and shared with the capture.
    let count = traffic.flows.len();
    if count > 1 {
        packets.note(format!("This is UDP flow {} of {count}, by size.", flow.number));
    }
    if count > 1 && options.flow.is_none() {
        packets.warn(
            None,
            format!("the first of these flows was read; choose with --flow: {}", traffic.list()),
        );
    }

    let arrival = |packet: &UdpPacket| Packet {
        arrived: Some(packet.at),
        bytes: Some(packet.bytes.into()),
        ..Packet::default()
    };
    packets.list = datagrams.iter().map(arrival).collect();
    match (options.counter, flow.ssrc) {
        (Some(counter), _) => number_by_counter(&mut packets, datagrams, counter)?,
        (None, Some(_)) => number_and_stamp_by_rtp(&mut packets, datagrams, options.rtp_clock),
        (None, None) => packets.note(
            "The packets have no numbers or stamps that snapscope knows, so only their \
             cadence shows, and no loss. If the payload holds a counter, give its place \
             with --counter.",
        ),
    }
    packets.set_seq_range();
    packets.into_capture()
}

fn number_by_counter(
    packets: &mut Packets,
    datagrams: &[UdpPacket],
    counter: Counter,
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
        let mut datagrams = datagrams.iter();
        packets.list.retain(|_| datagrams.next().is_some_and(|packet| packet.counter.is_some()));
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
    packets.list.iter_mut().zip(numbers).for_each(|(packet, seq)| packet.seq = Some(seq));
    packets.note("Packets are numbered by a counter in their payload, and have no stamps.");
    Ok(())
}

fn number_and_stamp_by_rtp(packets: &mut Packets, datagrams: &[UdpPacket], given_hz: Option<f64>) {
    let headers: Vec<rtp::Header> = datagrams.iter().filter_map(|packet| packet.rtp).collect();
    packets
        .list
        .iter_mut()
        .zip(&headers)
        .for_each(|(packet, header)| packet.seq = Some(header.seq.into()));
    packets.unwrap_numbers(Some(u16::BITS));

    let mut stamps: Vec<u64> = headers.iter().map(|header| header.stamp.into()).collect();
    trace::unwrap_counters(&mut stamps, Some(u32::BITS));
    let arrivals: Vec<f64> = datagrams.iter().map(|packet| packet.at).collect();
    let clock = (given_hz.map(|hz| (hz, "as given")))
        .or_else(|| {
            Some((rtp::fixed_clock(headers[0].payload_type)?, "as their payload type says"))
        })
        .or_else(|| Some((rtp::fitted_clock(&arrivals, &stamps)?, "which fits the arrivals best")));
    let Some((hz, source)) = clock else {
        return packets.note(
            "Packets are numbered by RTP. Their stamps fit no usual clock, and are left \
         out unless --rtp-clock gives it.",
        );
    };
    packets
        .list
        .iter_mut()
        .zip(stamps)
        .for_each(|(packet, stamp)| packet.sent = Some(stamp as f64 / hz));
    packets.note(format!("Packets are numbered and stamped by RTP, at {hz} Hz, {source}."));
}
