//! Takes the UDP datagrams out of a pcap or pcapng file.

use std::net::{IpAddr, SocketAddr};

use anyhow::{Result, anyhow, bail};
use etherparse::{EtherType, IpNumber, Ipv6ExtensionSlice, LaxNetSlice, LaxSlicedPacket, UdpSlice};
use pcap_parser::{
    Block, LegacyPcapReader, Linktype, PcapBlockOwned, PcapError, PcapNGReader,
    traits::PcapReaderIterator,
};

use crate::import::Input;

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
    link: Linktype,
    ticks_per_s: u64,
    offset_s: f64,
}

impl Interface {
    fn seconds(self, ticks: u64) -> f64 {
        let (whole, part) = (ticks / self.ticks_per_s, ticks % self.ticks_per_s);
        self.offset_s + whole as f64 + part as f64 / self.ticks_per_s as f64
    }
}

/// Returns warnings of what was left out.
pub(super) fn read(
    input: &mut Input<'_>,
    take: &mut dyn FnMut(Datagram<'_>) -> Result<()>,
) -> Result<Vec<String>> {
    let bad_head = |_| anyhow!("it is a packet capture, cut off or damaged in its header");
    let mut reader: Box<dyn PcapReaderIterator> = if input.start().starts_with(&PCAPNG_MAGIC) {
        Box::new(PcapNGReader::new(BUFFER_BYTES, input).map_err(bad_head)?)
    } else {
        Box::new(LegacyPcapReader::new(BUFFER_BYTES, input).map_err(bad_head)?)
    };
    let (mut interfaces, mut warnings) = (Vec::new(), Vec::new());
    let (mut frames, mut unknown_link, mut has_grown) = (0_u64, None, false);
    loop {
        match reader.next() {
            Ok((len, block)) => {
                if let Some((link, at, frame)) = frame(&block, &mut interfaces) {
                    frames += 1;
                    match slice(link, frame) {
                        Ok(packet) => {
                            packet.and_then(|it| datagram(at, it)).map_or(Ok(()), &mut *take)?
                        }
                        Err(link) => unknown_link = Some(link),
                    }
                }
                reader.consume(len);
            }
            Err(PcapError::Eof) => break,
            Err(PcapError::Incomplete(_)) => {
                let held = reader.data().len();
                if reader.refill().is_err()
                    || (reader.data().len() == held && !reader.reader_exhausted())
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
    warnings.extend(unknown_link.map(|link| {
        format!(
            "packets of link type {} were skipped; capture on an Ethernet or IP interface",
            link.0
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
            // The upper bits tell of checksums.
            let link = Linktype(header.network.0 & 0xffff);
            interfaces.push(Interface { link, ticks_per_s, offset_s: 0.0 });
        }
        PcapBlockOwned::Legacy(packet) => {
            let interface = *interfaces.first()?;
            let ticks =
                u64::from(packet.ts_sec) * interface.ticks_per_s + u64::from(packet.ts_usec);
            return Some((interface.link, interface.seconds(ticks), packet.data));
        }
        PcapBlockOwned::NG(Block::SectionHeader(_)) => interfaces.clear(),
        PcapBlockOwned::NG(Block::InterfaceDescription(it))
            if interfaces.len() < MAX_INTERFACES =>
        {
            let base: u64 = if it.if_tsresol & 0x80 == 0 { 10 } else { 2 };
            let ticks_per_s = base.saturating_pow((it.if_tsresol & 0x7f).into());
            interfaces.push(Interface {
                link: it.linktype,
                ticks_per_s,
                offset_s: it.if_tsoffset as f64,
            });
        }
        PcapBlockOwned::NG(Block::EnhancedPacket(packet)) => {
            let interface = *interfaces.get(packet.if_id as usize)?;
            let ticks = u64::from(packet.ts_high) << 32 | u64::from(packet.ts_low);
            let data = packet.data.get(..packet.caplen as usize)?;
            return Some((interface.link, interface.seconds(ticks), data));
        }
        PcapBlockOwned::NG(_) => {}
    }
    None
}

/// The error is a link type that is not known here.
fn slice(link: Linktype, frame: &[u8]) -> Result<Option<LaxSlicedPacket<'_>>, Linktype> {
    let ip_at = |start: usize| LaxSlicedPacket::from_ip(frame.get(start..)?).ok();
    let cooked = |type_at: usize, start: usize| {
        let ether_type = u16::from_be_bytes(*frame.get(type_at..)?.first_chunk()?);
        Some(LaxSlicedPacket::from_ether_type(EtherType(ether_type), frame.get(start..)?))
    };
    Ok(match link {
        Linktype::ETHERNET => LaxSlicedPacket::from_ethernet(frame).ok(),
        Linktype::NULL | Linktype::LOOP => ip_at(4),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | Linktype(12 | 14) => ip_at(0),
        Linktype::LINUX_SLL => cooked(14, 16),
        Linktype::LINUX_SLL2 => cooked(0, 20),
        other => return Err(other),
    })
}

/// A datagram in several fragments arrives, for us, with its first.
fn datagram(at: f64, packet: LaxSlicedPacket<'_>) -> Option<Datagram<'_>> {
    let (from, to, is_first, inner): (IpAddr, IpAddr, _, _) = match packet.net? {
        LaxNetSlice::Ipv4(ip) => {
            let head = ip.header();
            let is_first = head.fragments_offset().value() == 0;
            (
                head.source_addr().into(),
                head.destination_addr().into(),
                is_first,
                ip.payload().clone(),
            )
        }
        LaxNetSlice::Ipv6(ip) => {
            let is_later = |it| match it {
                Ipv6ExtensionSlice::Fragment(fragment) => fragment.fragment_offset().value() > 0,
                _ => false,
            };
            let (head, is_first) =
                (ip.header(), !ip.extensions().clone().into_iter().any(is_later));
            (
                head.source_addr().into(),
                head.destination_addr().into(),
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
