//! Tells RTP from other traffic, and finds the rate of its clock.

/// The rates in use, in Hz.
const CLOCKS: [f64; 10] = [1e3, 8e3, 11_025.0, 16e3, 22_050.0, 24e3, 32e3, 44_100.0, 48e3, 90e3];
/// How far a stream's stamps may drift from its arrivals, as a share of its length.
const MAX_DRIFT: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) payload_type: u8,
    pub(super) seq: u16,
    pub(super) stamp: u32,
    pub(super) ssrc: u32,
}

impl Header {
    /// A quarter of all payloads pass for a header by chance: see [`is_stream`].
    pub(super) fn parse(payload: &[u8]) -> Option<Self> {
        let &[first, second, s0, s1, t0, t1, t2, t3, c0, c1, c2, c3] = payload.first_chunk()?;
        let payload_type = second & 0x7f;
        let is_rtcp = (64..96).contains(&payload_type);
        (first >> 6 == 2 && !is_rtcp).then_some(Self {
            payload_type,
            seq: u16::from_be_bytes([s0, s1]),
            stamp: u32::from_be_bytes([t0, t1, t2, t3]),
            ssrc: u32::from_be_bytes([c0, c1, c2, c3]),
        })
    }
}

/// Whether the numbers of one source count up, as nothing else would by chance.
pub(super) fn is_stream(numbers: &[u16]) -> bool {
    let steps =
        numbers.windows(2).filter(|pair| (1..=3).contains(&pair[1].wrapping_sub(pair[0]))).count();
    steps >= 2 && steps * 3 > numbers.len()
}

/// The rate that RFC 3551 fixes for a payload type.
pub(super) fn fixed_clock(payload_type: u8) -> Option<f64> {
    match payload_type {
        0 | 3..=5 | 7..=9 | 12 | 13 | 15 | 18 => Some(8e3),
        6 => Some(16e3),
        10 | 11 => Some(44_100.0),
        14 | 25 | 26 | 28 | 31..=34 => Some(90e3),
        _ => None,
    }
}

/// The rate under which the quickest packets take as long late in the stream as early.
pub(super) fn fitted_clock(arrivals: &[f64], stamps: &[u64]) -> Option<f64> {
    let len = arrivals.len();
    let third = len.div_ceil(3);
    let span_s = arrivals.last()? - arrivals.first()?;
    let drift = |hz: f64| {
        let transit = |index: usize| arrivals[index] - stamps[index] as f64 / hz;
        let floor = |from: usize| (from..from + third).map(transit).fold(f64::INFINITY, f64::min);
        (floor(0) - floor(len - third)).abs() / span_s
    };
    let best = CLOCKS.into_iter().min_by(|&a, &b| drift(a).total_cmp(&drift(b)))?;
    (0.0..MAX_DRIFT).contains(&drift(best)).then_some(best)
}
