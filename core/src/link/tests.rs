use super::*;
use crate::{event::*, timeline::Timeline};

fn link(header: Header, events: impl IntoIterator<Item = Event>) -> LinkFigures {
    Timeline::new(Capture::from_events(header, events)).unwrap().link().figures.clone()
}

/// Packet `index` of a 20 Hz stream, on time.
fn packet(index: u64, seq: u64) -> Event {
    let sent = index as f64 / 20.0;
    Snapshot::new(sent + 0.03).sent(sent).seq(seq).into()
}

fn counts(figures: &LinkFigures) -> (u64, Option<u64>, u64, u64) {
    (figures.received, figures.lost, figures.duplicates, figures.reordered)
}

#[test]
fn counts_loss_bursts_duplicates_and_reordering() {
    let figures =
        link(Header::new(), [0, 1, 3, 2, 2, 4, 6, 10, 11].map(|index| packet(index, index)));
    assert_eq!(counts(&figures), (8, Some(4), 1, 1));
    assert_eq!((figures.bursts, figures.longest_burst), (Some(1), Some(3)));
}

#[test]
fn numbers_wrap_at_any_power_of_two() {
    for (modulus, first) in [(32, 0), (256, 200), (1 << 16, 65_500), (1 << 32, (1 << 32) - 7)] {
        let mut indices: Vec<u64> = (0..900).filter(|index| !(400..700).contains(index)).collect();
        let wrap = (modulus - first) as usize;
        indices.swap(wrap - 1, wrap);
        let figures = link(
            Header::new(),
            indices.iter().map(|&index| packet(index, (first + index) % modulus)),
        );
        assert_eq!(counts(&figures), (600, Some(300), 0, 1), "{modulus}");
    }
}

#[test]
fn numbers_wrap_without_stamps() {
    let packet = |index: u64| Snapshot::new(index as f64 / 20.0).seq(index % 256).into();
    let figures =
        link(Header::new(), (0..1000).filter(|index| !(250..262).contains(index)).map(packet));
    assert_eq!(counts(&figures), (988, Some(12), 0, 0));
    assert_eq!(figures.transit_ms, None);
}

#[test]
fn a_reconnect_that_renumbers_is_no_loss() {
    for (length, fresh) in [(1000, 0), (40, 0), (200, 1), (300, 41_000)] {
        let before = (0..length).map(|index| packet(index, index + 1));
        let after = (0..500).map(|index| packet(length + 100 + index, fresh + index));
        assert_eq!(
            counts(&link(Header::new(), before.chain(after))),
            (length + 500, Some(0), 0, 0)
        );
    }
}

#[test]
fn a_pause_in_sending_is_no_loss() {
    let events = (0..200).map(|seq| packet(if seq < 100 { seq } else { seq + 256 }, seq));
    assert_eq!(link(Header::new(), events).lost, Some(0));
}

#[test]
fn the_recorders_drops_are_no_loss() {
    let dropped = Dropped::new(1.0).count(30).snapshots(10).into();
    let events = (0..20)
        .map(|index| packet(index, index))
        .chain([dropped])
        .chain((31..40).map(|index| packet(index, index)));
    assert_eq!(link(Header::new(), events).lost, Some(1));
}

#[test]
fn loss_at_either_end_of_an_import_counts() {
    assert_eq!(
        link(Header::new().seq_range((0, 9)), (2..7).map(|index| packet(index, index))).lost,
        Some(5)
    );
}

#[test]
fn loss_is_unknown_without_numbers() {
    let events = [0.0, 0.1, 0.05, 0.1].map(|sent| Snapshot::new(1.0).sent(sent).into());
    assert_eq!(counts(&link(Header::new(), events)), (3, None, 1, 1));
}

#[test]
fn jitter_settles_on_the_swing_of_the_transit() {
    let packet = |index: u32| {
        let sent = f64::from(index) / 20.0;
        Snapshot::new(sent + 0.008 * f64::from(index % 2)).sent(sent).into()
    };
    let figures = link(Header::new(), (0..1000).map(packet));
    assert!((figures.jitter_ms.unwrap() - 8.0 * (1.0 - 16.0 / 1000.0)).abs() < 0.01);
    assert!((figures.transit_ms.unwrap().p95 - 8.0).abs() < 1e-6);
}
