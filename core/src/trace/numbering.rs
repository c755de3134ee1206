//! Puts packets in the order in which they were sent, with room for those that were lost.

use std::collections::BTreeMap;

use crate::{capture::Capture, event::Snapshot};

/// A shorter counter cannot be told from one that has not wrapped.
const LEAST_BITS: u32 = 8;

/// Makes counters that wrap count on instead. They must be roughly in order.
///
/// Without `bits`, the width is that of the greatest, provided that they are seen to wrap there.
///
/// ```
/// let mut counters = [254, 0, 255, 1];
/// snapscope_core::trace::unwrap_counters(&mut counters, None);
/// assert_eq!(counters, [254, 256, 255, 257]);
/// ```
pub fn unwrap_counters(counters: &mut [u64], bits: Option<u32>) {
    let Some(bits) =
        bits.or_else(|| wrapping_bits(counters)).filter(|bits| (1..=32).contains(bits))
    else {
        return;
    };
    let modulus = 1_u64 << bits;
    // One turn up, so that a straggler from before the first packet does not go below zero.
    let mut newest = counters.first().map_or(0, |first| first % modulus + modulus);
    for counter in counters.iter_mut() {
        let ahead = counter.wrapping_sub(newest) % modulus;
        *counter = newest + ahead - if ahead > modulus / 2 { modulus } else { 0 };
        newest = newest.max(*counter);
    }
    if counters.iter().all(|&counter| counter >= modulus) {
        counters.iter_mut().for_each(|counter| *counter -= modulus);
    }
}

fn wrapping_bits(counters: &[u64]) -> Option<u32> {
    let bits = u64::BITS - counters.iter().max()?.leading_zeros();
    let modulus = 1_u64.checked_shl(bits).filter(|_| bits >= LEAST_BITS)?;
    let wraps = |pair: &[u64]| pair[0].saturating_sub(pair[1]) > modulus - modulus / 8;
    counters.windows(2).any(wraps).then_some(bits)
}

/// Packets sent a second, lost ones included. Of several runs or streams, it is the longest's.
///
#[doc = include_str!("../example.md")]
/// let rate = snapscope_core::trace::mean_rate(timeline.capture()).unwrap();
/// assert!((rate - 20.0).abs() < 0.2);
/// ```
pub fn mean_rate(capture: &Capture) -> Option<f64> {
    Stream::all(capture).iter().max_by_key(|stream| stream.packets.len())?.rate
}

/// The snapshots of one stream in one run.
pub(super) struct Stream {
    /// Each one's index in the capture, and how many packets were sent before it.
    pub(super) packets: Vec<(usize, u64)>,
    pub(super) rate: Option<f64>,
}

impl Stream {
    pub(super) fn all(capture: &Capture) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, snapshot) in capture.snapshots().iter().enumerate() {
            let run = capture.run_starts.partition_point(|start| start.snapshot <= index);
            groups.entry((run, &snapshot.stream)).or_default().push(index);
        }
        groups.into_values().map(|indices| Self::new(capture, indices)).collect()
    }

    fn new(capture: &Capture, indices: Vec<usize>) -> Self {
        let snapshots: Vec<&Snapshot> =
            indices.iter().map(|&it| &*capture.snapshots()[it]).collect();
        let stamps: Vec<f64> = snapshots.iter().map(|it| stamp_or_arrival(capture, it)).collect();
        let places = match snapshots.iter().map(|it| it.seq).collect::<Option<Vec<_>>>() {
            Some(counters) => places_by_counter(counters, capture.header().seq_range),
            None => places_by_stamp(&stamps),
        };
        let placed = || places.iter().zip(&stamps);
        let ends = placed().min_by_key(|it| it.0).zip(placed().max_by_key(|it| it.0));
        let rate = ends.map(|(first, last)| (last.0 - first.0) as f64 / (last.1 - first.1));
        let rate = rate.filter(|rate| rate.is_normal() && *rate > 0.0);
        Self { packets: indices.into_iter().zip(places).collect(), rate }
    }
}

pub(super) fn stamp_or_arrival(capture: &Capture, snapshot: &Snapshot) -> f64 {
    capture.stamp_of(snapshot).unwrap_or(snapshot.at)
}

fn places_by_counter(mut counters: Vec<u64>, sent: Option<(u64, u64)>) -> Vec<u64> {
    if sent.is_none() {
        unwrap_counters(&mut counters, None);
    }
    let first = counters.iter().copied().chain(sent.map(|(first, _)| first)).min().unwrap_or(0);
    counters.into_iter().map(|counter| counter - first).collect()
}

fn places_by_stamp(stamps: &[f64]) -> Vec<u64> {
    let mut distinct = stamps.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    stamps.iter().map(|stamp| distinct.partition_point(|other| other < stamp) as u64).collect()
}
