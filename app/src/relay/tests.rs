use std::net::UdpSocket;

use snapscope_core::{
    capture::Capture,
    event::{Header, Snapshot},
    timeline::Timeline,
    what_if::WhatIf,
};

use super::{Direction::*, played::PlayedLink, tcp::Schedule, udp::UdpRelay, *};

/// Ten seconds at 20 Hz. `transit_s` is given each packet's number, and may lose it.
fn plan(transit_s: impl Fn(u32) -> Option<f64>) -> LinkPlan {
    let snapshot = |seq: u32| {
        let sent = f64::from(seq) / 20.0;
        Some(Snapshot::new(sent + 0.03 + transit_s(seq)?).sent(sent).seq(seq.into()))
    };
    let mut snapshots = Vec::from_iter((0..=200).filter_map(snapshot));
    snapshots.sort_by(|a, b| a.at.total_cmp(&b.at));
    let capture = Capture::from_events(Header::new(), snapshots.into_iter().map(Into::into));
    let trace = Trace::of(Timeline::new(capture).unwrap().link()).unwrap();
    LinkPlan { trace: Some(trace), ..LinkPlan::default() }
}

fn what_if(key: &str, value: f64) -> LinkPlan {
    LinkPlan { what_if: WhatIf::new().with(key, value).unwrap(), ..LinkPlan::default() }
}

/// The numbers of the packets that are lost, among 400 at 20 Hz.
fn losses(link: &mut PlayedLink, direction: Direction) -> Vec<u32> {
    // A game is never quite on time.
    let sent_at = |seq: u32| 77.0 + f64::from(seq) / 20.0 + [0.0, -0.004, 0.004][seq as usize % 3];
    (0..400).filter(|&seq| link.arrivals(direction, sent_at(seq)).is_empty()).collect()
}

#[test]
fn a_trace_loses_its_own_packets_from_the_first_on_and_loops() {
    let lost = [7, 50, 51, 52, 53];
    let plan = plan(|seq| (!lost.contains(&seq)).then_some(0.0));
    assert_eq!(losses(&mut plan.link(0), ToClient), [lost, lost.map(|seq| seq + 200)].concat());
    assert_eq!(losses(&mut plan.link(0), ToServer), [0; 0]);
    assert_eq!(losses(&mut LinkPlan { is_both_ways: true, ..plan }.link(0), ToServer).len(), 10);
}

#[test]
fn a_faster_game_is_reordered_only_where_the_trace_was() {
    let overtaken = |plan: LinkPlan| {
        let mut link = plan.link(0);
        let arrivals = (0..1000).flat_map(|step| link.arrivals(ToClient, f64::from(step) / 100.0));
        Vec::from_iter(arrivals).windows(2).filter(|pair| pair[0] > pair[1] + 1e-9).count()
    };
    let stall = |seq| Some(if (40..50).contains(&seq) { f64::from(50 - seq) / 20.0 } else { 0.0 });
    assert_eq!(overtaken(plan(stall)), 0);
    assert_eq!(overtaken(plan(|seq| Some(if seq == 40 { 0.2 } else { 0.0 }))), 1);
}

#[test]
fn each_client_and_direction_has_its_own_losses_which_a_seed_repeats() {
    let plan = LinkPlan { is_both_ways: true, ..what_if("loss", 0.2) };
    let first = losses(&mut plan.link(0), ToClient);
    assert!((55..105).contains(&first.len()), "{}", first.len());
    assert_eq!(first, losses(&mut plan.link(0), ToClient));
    assert_ne!(first, losses(&mut plan.link(1), ToClient));
    assert_ne!(first, losses(&mut plan.link(0), ToServer));
}

#[test]
fn a_burst_strikes_both_directions_together() {
    let plan = LinkPlan { is_both_ways: true, ..what_if("bursts", 12.0) };
    let lost = losses(&mut plan.link(0), ToClient);
    assert!(!lost.is_empty());
    assert_eq!(lost, losses(&mut plan.link(0), ToServer));
}

#[test]
fn in_tcp_what_follows_a_loss_waits_for_it() {
    let mut link = plan(|seq| (!(20..=26).contains(&seq)).then_some(0.0)).link(0);
    let mut schedule = Schedule::new(ToClient);
    let mut tally = Tally::default();
    let due_ms = |seq| (schedule.due(&mut link, f64::from(seq) / 20.0, &mut tally) * 1e3).round();
    let dues_ms = Vec::from_iter((0..35).map(due_ms));
    // It is lost at 1000 ms and at 1200 ms, and gets through at 1600 ms.
    assert_eq!(dues_ms[19], 950.0);
    assert_eq!(dues_ms[20..=32], [1600.0; 13]);
    assert_eq!(dues_ms[33], 1650.0);
    assert_eq!(tally.lost, 1);
}

#[test]
fn tcp_gives_up_on_a_dead_link() {
    let mut schedule = Schedule::new(ToClient);
    let due = schedule.due(&mut what_if("loss", 1.0).link(0), 0.0, &mut Tally::default());
    assert_eq!((due, schedule.gives_up_at.round()), (f64::INFINITY, 102.0));
}

#[test]
fn a_client_that_sends_more_than_can_be_held_loses_the_rest() {
    let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
    let [client, listener, server] = [bind(), bind(), bind()];
    client.connect(listener.local_addr().unwrap()).unwrap();
    server.set_nonblocking(true).unwrap();
    let mut relay = UdpRelay::new(listener, server.local_addr().unwrap()).unwrap();
    let plan = LinkPlan { latency_s: 10.0, ..LinkPlan::default() };
    relay.admit(client.local_addr().unwrap(), plan.link(0)).unwrap();
    let mut packet = [0; 8000];
    for step in 0..1000 {
        client.send(&packet).unwrap();
        relay.forward(f64::from(step) / 1e3, |_, _| {});
    }
    let mut delivered_bytes = 0;
    while relay.next_at().is_finite() {
        relay.forward(relay.next_at(), |_, _| {});
        delivered_bytes += std::iter::from_fn(|| server.recv(&mut packet).ok()).sum::<usize>();
    }
    assert!((3 << 20..=4 << 20).contains(&delivered_bytes), "{delivered_bytes} of 8 MB");
}
