//! The link that `snapscope relay` plays: a trace, then a what-if, then a constant latency.

use snapscope_core::what_if::{Impairments, WhatIf};

use super::{Direction, Trace, TracePlayer};

/// What every client's link is to do.
#[derive(Default)]
pub struct LinkPlan {
    pub trace: Option<Trace>,
    pub what_if: WhatIf,
    /// Added in each direction.
    pub latency_s: f64,
    /// Whether the trace and the what-if also apply on the way to the server.
    pub is_both_ways: bool,
}

impl LinkPlan {
    /// The link of the client that is the `index`th to come. Each has its own random numbers.
    pub(super) fn link(&self, index: u64) -> PlayedLink {
        let faults =
            |impairments| Faults { trace: self.trace.clone().map(TracePlayer::new), impairments };
        let impairments = self.what_if.impairments(index);
        PlayedLink {
            to_server: self.is_both_ways.then(|| faults(impairments.for_the_way_back())),
            to_client: faults(impairments),
            latency_s: self.latency_s,
            started_at: None,
        }
    }
}

/// The network between one client and the server.
pub(super) struct PlayedLink {
    to_client: Faults,
    to_server: Option<Faults>,
    latency_s: f64,
    /// When the first packet met any [`Faults`]. Both directions count from it, so that an outage
    /// strikes them together.
    started_at: Option<f64>,
}

/// What is done to one direction.
struct Faults {
    trace: Option<TracePlayer>,
    impairments: Impairments,
}

impl PlayedLink {
    /// When a packet that is sent at `now` arrives: never, once or twice.
    pub(super) fn arrivals(&mut self, direction: Direction, now: f64) -> Vec<f64> {
        let faults = match (direction, &mut self.to_server) {
            (Direction::ToClient, _) => &mut self.to_client,
            (Direction::ToServer, Some(faults)) => faults,
            (Direction::ToServer, None) => return vec![now + self.latency_s],
        };
        let started_at = *self.started_at.get_or_insert(now);
        let traced_s =
            faults.trace.as_mut().map_or(Some(0.0), |trace| trace.delay_s(now - started_at));
        let Some(traced_s) = traced_s else { return Vec::new() };
        let arrivals = faults.impairments.arrivals(now + traced_s, started_at);
        arrivals.map(|at| at + self.latency_s).collect()
    }
}
