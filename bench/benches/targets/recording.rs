//! What recording costs the game's thread, beside a puffin scope timed in the same run.

use std::{
    hint::black_box,
    io::{self, Write},
    time::Instant,
};

use anyhow::Result;
use crossbeam_channel::Receiver;
use snapscope_recorder::{
    DQuat, Recorder, Syntax,
    event::{DrawnEntity, EntityState, Frame, Header, Id, Snapshot},
};

/// An id, a position and a rotation, as a game might keep them.
type GameEntity = (usize, [f64; 3], DQuat);

const ENTITIES: usize = 64;
const CALLS_PER_ROUND: usize = 50;
/// Enough to go round the queue many times.
const ROUNDS: usize = 300;
/// After this many drops the queue is surely full, and not merely busy.
const DROPS_WHEN_FULL: u64 = 1000;

pub fn run() -> Result<()> {
    let poses: Vec<_> = (0..ENTITIES).map(|id| (id, [id as f64; 3], DQuat::IDENTITY)).collect();
    let state = |&(id, pos, rot): &GameEntity| EntityState::new(id).pos(pos).rot(rot);
    let drawn = |&(id, pos, rot): &GameEntity| DrawnEntity::new(id, pos).rot(rot);
    let snapshot = Snapshot::new(1.0).sent(0.9).entities(Vec::from_iter(poses.iter().map(state)));
    let frame = Frame::new(1.0).clock(0.8).entities(Vec::from_iter(poses.iter().map(drawn)));
    let mut named = frame.clone();
    for entity in &mut named.entities {
        entity.id = Id::from(format!("player-{}", entity.id));
    }

    let on = Recorder::builder(Header::new()).writer(io::sink(), Syntax::Ron).start()?;
    let (unstick, stuck) = crossbeam_channel::bounded(0);
    let full = Recorder::builder(Header::new()).writer(StuckDisk(stuck), Syntax::Ron).start()?;
    while full.dropped() < DROPS_WHEN_FULL {
        full.frame(&frame);
    }
    let off = Recorder::off();

    puffin::set_scopes_on(true);
    let cases: [(&str, &dyn Fn()); 7] = [
        ("puffin scope", &|| (0..ENTITIES).for_each(|_| scope())),
        ("snapshot", &|| on.snapshot(black_box(&snapshot))),
        ("frame", &|| on.frame(black_box(&frame))),
        ("frame, string ids", &|| on.frame(black_box(&named))),
        ("frame_with", &|| on.frame_with(&Frame::new(1.0), black_box(&poses).iter().map(drawn))),
        ("frame, queue full", &|| full.frame(black_box(&frame))),
        ("frame, off", &|| black_box(&off).frame(black_box(&frame))),
    ];

    // The cases take turns, so that a change in the machine's load falls on them all.
    let mut rounds_ns = cases.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((_, call), rounds_ns) in cases.iter().zip(&mut rounds_ns) {
            {
                // Inside an open scope, puffin's scopes only append to a buffer: its cheapest case.
                puffin::profile_scope!("round");
                let start = Instant::now();
                (0..CALLS_PER_ROUND).for_each(|_| call());
                rounds_ns.push(start.elapsed().as_nanos());
            }
            puffin::GlobalProfiler::lock().new_frame();
            on.flush();
        }
    }
    assert_eq!(on.dropped(), 0, "a dropped event would have been timed as a recorded one");
    drop(unstick);

    let per_pose_ns = rounds_ns.map(|mut rounds_ns| {
        rounds_ns.sort_unstable();
        rounds_ns[ROUNDS / 2] as f64 / (CALLS_PER_ROUND * ENTITIES) as f64
    });
    println!("{ENTITIES} entities with position and rotation; median of {ROUNDS} rounds");
    println!("{:<20} {:>10} {:>15}", "", "ns a pose", "puffin scopes");
    for ((name, _), ns) in cases.iter().zip(per_pose_ns) {
        println!("{name:<20} {ns:>10.2} {:>15.4}", ns / per_pose_ns[0]);
    }
    Ok(())
}

fn scope() {
    puffin::profile_scope!("pose");
}

/// Takes nothing until the other end of its channel is dropped.
struct StuckDisk(Receiver<()>);

impl Write for StuckDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
