//! How the time for a diagnosis grows with the length of a capture, and with its entities.
//!
//! `cargo bench --bench diagnosis [-- --hour]`

use std::{hint::black_box, time::Instant};

use snapscope_core::{
    DVec3,
    capture::Capture,
    diagnosis::Diagnosis,
    event::{Despawn, DrawnEntity, EntityState, Event, Frame, Header, Snapshot},
    playback::Playback,
    timeline::Timeline,
};

const FRAMES_A_SNAPSHOT: u32 = 3;
const INTERVAL_S: f64 = 0.05;
const DELAY_S: f64 = 0.08;
/// One entity is replaced this often, as projectiles are.
const SNAPSHOTS_A_LIFE: u32 = 60;

fn main() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let time_s = |playback: &Playback, repeats: u32| {
        let started = Instant::now();
        for _ in 0..repeats {
            assert!(pool.install(|| Diagnosis::of(black_box(playback))).findings.len() >= 2);
        }
        started.elapsed().as_secs_f64() / f64::from(repeats)
    };
    if std::env::args().any(|argument| argument == "--hour") {
        return println!(
            "An hour, 64 entities: {:.1} s on one thread",
            time_s(&game(60, 64, true), 1)
        );
    }
    for (has_clock, basis) in [(true, "with a clock"), (false, "without")] {
        let [base, longer, fuller] = [(2, 12), (20, 12), (2, 120)]
            .map(|(minutes, entities)| game(minutes, entities, has_clock));
        // Turns of equal work, so that other load on the machine falls on all three alike.
        let turn = |_| [time_s(&base, 10), time_s(&longer, 1), time_s(&fuller, 1)];
        let turns = [(); 5].map(turn);
        let [base_s, longer_s, fuller_s] =
            [0, 1, 2].map(|case| turns.iter().map(|turn| turn[case]).sum::<f64>() / 5.0);
        println!("2 min, 12 entities, {basis}: {base_s:.3} s on one thread");
        println!("  ten times the length:   {:.1} times the time", longer_s / base_s);
        println!("  ten times the entities: {:.1} times the time", fuller_s / base_s);
    }
}

/// A game that loses packets all the time, and whose clock swings for a quarter of each minute.
fn game(minutes: u32, entities: u32, has_clock: bool) -> Playback {
    let is_lost = |seq: u32| seq % 47 == 20 || seq % 331 > 325;
    let pos = |slot: u32, time_s: f64| {
        let angle = 0.7 * time_s + f64::from(slot);
        DVec3::new(angle.cos(), 0.1 * (3.0 * angle).sin(), angle.sin()) * 8.0
    };
    let id =
        move |slot: u32, seq: u32| if slot == 0 { 1000 + seq / SNAPSHOTS_A_LIFE } else { slot };
    let interval = move |seq: u32| {
        let sent = f64::from(seq) * INTERVAL_S;
        let mut events = Vec::<Event>::new();
        if seq > 0 && seq.is_multiple_of(SNAPSHOTS_A_LIFE) {
            events.push(Despawn::new(sent, id(0, seq - 1)).into());
        }
        let states = (0..entities).map(|slot| EntityState::new(id(slot, seq)).pos(pos(slot, sent)));
        let snapshot =
            Snapshot::new(sent).sent(sent).seq(seq.into()).entities(Vec::from_iter(states));
        events.extend((!is_lost(seq)).then(|| snapshot.into()));
        let newest = (0..=seq).rfind(|&seq| !is_lost(seq)).unwrap_or(0);
        for frame in 0..FRAMES_A_SNAPSHOT {
            let at = sent + (f64::from(frame) + 0.3) * INTERVAL_S / f64::from(FRAMES_A_SNAPSHOT);
            let clock = at - DELAY_S + if at % 60.0 < 15.0 { 0.02 * (6.0 * at).sin() } else { 0.0 };
            let shown = clock.min(f64::from(newest) * INTERVAL_S) / INTERVAL_S;
            let drawn = |slot| {
                let [from, to] =
                    [shown.floor(), shown.ceil()].map(|sample| pos(slot, sample * INTERVAL_S));
                DrawnEntity::new(id(slot, seq), from.lerp(to, shown - shown.floor()))
            };
            let mut frame = Frame::new(at).entities(Vec::from_iter((0..entities).map(drawn)));
            frame.clock = has_clock.then_some(clock);
            events.push(frame.into());
        }
        events
    };
    let snapshots = (f64::from(minutes) * 60.0 / INTERVAL_S) as u32;
    let capture = Capture::from_events(Header::new(), (0..snapshots).flat_map(interval));
    Playback::recorded(&Timeline::new(capture).unwrap()).unwrap()
}
