//! Takes the UDP datagrams out of a pcap or pcapng file.

use std::net::{IpAddr, SocketAddr};

use anyhow::{Result, anyhow, bail};
use etherparse::{EtherType, IpNumber, Ipv6ExtensionSlice, LaxNetSlice, LaxSlicedPacket, UdpSlice};
use pcap_parser::{
    Block, LegacyPcapReader, Linktype, PcapBlockOwned, PcapError, PcapNGReader,
    traits::PcapReaderIterator,
};

use crate::import::ByteStream;

const BUFFER_BYTES: usize = 64 << 10;
/// The buffer grows to this for a block that needs it.
const MAX_BLOCK_BYTES: usize = 16 << 20;
pub(super) const PCAPNG_MAGIC: [u8; 4] = [0x0a, 0x0d, 0x0d, 0x0a];

pub(super) struct Datagram<'a> {
    pub(super) at: f64,
    pub(super) from: SocketAddr,
    pub(super) to: SocketAddr,
    /// The payload's length as sent.
    pub(super) bytes: u16,
    /// As much of it as was captured.
    pub(super) payload: &'a [u8],
}

#[derive(Clone, Copy)]
struct Interface {
    link_type: Linktype,
    ticks_per_s: u64,
    offset_s: f64,
}

impl Interface {
    fn seconds(self, ticks: u64) -> f64 {
        let whole = ticks / self.ticks_per_s;
        let part = ticks % self.ticks_per_s;
        self.offset_s + whole as f64 + part as f64 / self.ticks_per_s as f64
    }
}

/// Returns warnings of what was left out.
pub(super) fn read(
    stream: &mut ByteStream<'_>,
    take: &mut dyn FnMut(Datagram<'_>) -> Result<()>,
) -> Result<Vec<String>> {
    let bad_header = |_| anyhow!("it is a packet capture, cut off or damaged in its header");
    let mut reader: Box<dyn PcapReaderIterator> = if stream.start().starts_with(&PCAPNG_MAGIC) {
        Box::new(PcapNGReader::new(BUFFER_BYTES, stream).map_err(bad_header)?)
    } else {
        Box::new(LegacyPcapReader::new(BUFFER_BYTES, stream).map_err(bad_header)?)
    };
    let mut interfaces = Vec::new();
    let mut warnings = Vec::new();
    let mut frames = 0_u64;
    let mut unknown_link_type = None;
    let mut has_grown = false;
    loop {
        match reader.next() {
            Ok((len, block)) => {
                if let Some((link_type, at, frame)) = frame(&block, &mut interfaces) {
                    frames += 1;
                    match slice(link_type, frame) {
                        Ok(packet) => {
                            if let Some(datagram) = packet.and_then(|packet| datagram(at, packet)) {
                                take(datagram)?;
                            }
                        }
                        Err(link_type) => unknown_link_type = Some(link_type),
                    }
                }
                reader.consume(len);
            }
            Err(PcapError::Eof) => break,
            Err(PcapError::Incomplete(_)) => {
                let buffered = reader.data().len();
                if reader.refill().is_err()
                    || (reader.data().len() == buffered && !reader.reader_exhausted())
                {
                    bail!("it cannot be read past packet {frames}");
                }
            }
            Err(PcapError::BufferTooSmall) if !std::mem::replace(&mut has_grown, true) => {
                reader.grow(MAX_BLOCK_BYTES);
            }
            Err(_) => {
                warnings.push(format!(
                    "the file is cut off or damaged after packet {frames}; those were kept"
                ));
                break;
            }
        }
    }
    warnings.extend(unknown_link_type.map(|link_type| {
        format!(
            "packets of link type {} were skipped; capture on an Ethernet or IP interface",
            link_type.0
        )
    }));
    Ok(warnings)
}

/// A block's frame and its time, if it holds one.
fn frame<'a>(
    block: &PcapBlockOwned<'a>,
    interfaces: &mut Vec<Interface>,
) -> Option<(Linktype, f64, &'a [u8])> {
    /// More than any machine has.
    const MAX_INTERFACES: usize = 1 << 16;
    match block {
        PcapBlockOwned::LegacyHeader(header) => {
            let ticks_per_s =
                if header.is_nanosecond_precision() { 1_000_000_000 } else { 1_000_000 };
            // The upper bits describe checksums.
            let link_type = Linktype(header.network.0 & 0xffff);
            interfaces.push(Interface { link_type, ticks_per_s, offset_s: 0.0 });
        }
        PcapBlockOwned::Legacy(packet) => {
            let interface = *interfaces.first()?;
            let ticks =
                u64::from(packet.ts_sec) * interface.ticks_per_s + u64::from(packet.ts_usec);
            return Some((interface.link_type, interface.seconds(ticks), packet.data));
        }
        PcapBlockOwned::NG(Block::SectionHeader(_)) => interfaces.clear(),
        PcapBlockOwned::NG(Block::InterfaceDescription(description))
            if interfaces.len() < MAX_INTERFACES =>
        {
            let base: u64 = if description.if_tsresol & 0x80 == 0 { 10 } else { 2 };
            let ticks_per_s = base.saturating_pow((description.if_tsresol & 0x7f).into());
            interfaces.push(Interface {
                link_type: description.linktype,
                ticks_per_s,
                offset_s: description.if_tsoffset as f64,
            });
        }
        PcapBlockOwned::NG(Block::EnhancedPacket(packet)) => {
            let interface = *interfaces.get(packet.if_id as usize)?;
            let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
            let data = packet.data.get(..packet.caplen as usize)?;
            return Some((interface.link_type, interface.seconds(ticks), data));
        }
        PcapBlockOwned::NG(_) => {}
    }
    None
}

/// The error is a link type that is not known here.
fn slice(link_type: Linktype, frame: &[u8]) -> Result<Option<LaxSlicedPacket<'_>>, Linktype> {
    let ip_at = |start: usize| LaxSlicedPacket::from_ip(frame.get(start..)?).ok();
    let cooked = |type_at: usize, start: usize| {
        let ether_type = u16::from_be_bytes(*frame.get(type_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(EtherType(ether_type), frame.get(start..)?))
    };
    Ok(match link_type {
        Linktype::ETHERNET => LaxSlicedPacket::from_ethernet(frame).ok(),
        Linktype::NULL | Linktype::LOOP => ip_at(4),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | Linktype(12 | 14) => ip_at(0),
        Linktype::LINUX_SLL => cooked(14, 16),
        Linktype::LINUX_SLL2 => cooked(0, 20),
        other => return Err(other),
    })
}

/// A datagram in several fragments is taken to arrive with the first.
fn datagram(at: f64, packet: LaxSlicedPacket<'_>) -> Option<Datagram<'_>> {
    let (from, to, is_first, inner): (IpAddr, IpAddr, _, _) = match packet.net? {
        LaxNetSlice::Ipv4(ip) => {
            let header = ip.header();
            let is_first = header.fragments_offset().value() == 0;
            (
                header.source_addr().into(),
                header.destination_addr().into(),
                is_first,
                ip.payload().clone(),
            )
        }
        LaxNetSlice::Ipv6(ip) => {
            let is_later = |extension| match extension {
                Ipv6ExtensionSlice::Fragment(fragment) => fragment.fragment_offset().value() > 0,
                _ => false,
            };
            let header = ip.header();
            let is_first = !ip.extensions().clone().into_iter().any(is_later);
            (
                header.source_addr().into(),
                header.destination_addr().into(),
                is_first,
                ip.payload().clone(),
            )
        }
        _ => return None,
    };
    let udp = UdpSlice::from_slice_lax(inner.payload).ok()?;
    (is_first && inner.ip_number == IpNumber::UDP).then(|| Datagram {
        at,
        from: (from, udp.source_port()).into(),
        to: (to, udp.destination_port()).into(),
        bytes: udp.length().saturating_sub(8),
        payload: udp.payload(),
    })
}
