//! A game that ships an engine allocates nothing for it once its buffers have grown.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use snapscope_core::{
    engine::{Engine, Interpolator, Settings},
    event::{EntityState, Snapshot},
};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn no_engine_allocates_once_it_is_warm() {
    // One entity is in every other snapshot, and a stall delays five packets every four seconds.
    let snapshot = |seq: u32| {
        let sent = f64::from(seq) / 20.0;
        let states = (0..=seq % 2).map(|id| EntityState::new(id).pos([sent.sin(), 0.0, 0.0]));
        let at = sent + (0.25 - sent % 4.0).max(0.0);
        Snapshot::new(at).sent(sent).entities(Vec::from_iter(states))
    };
    let snapshots = Vec::from_iter((0..2400).map(snapshot));
    let extrapolating = Settings::new("steady").unwrap().with("max_extrapolation", 0.1).unwrap();
    for settings in Engine::all().map(Settings::from).chain([extrapolating]) {
        let name = settings.engine().name;
        let mut engine = Interpolator::new(settings.with_rates(Some(20.0), None));
        let mut snapshots = snapshots.iter().peekable();
        let [warming_up, warm] = [0..1800, 1800..7200].map(|frames| {
            let before = ALLOCATIONS.get();
            for at in frames.map(|frame| f64::from(frame) / 60.0) {
                while let Some(snapshot) = snapshots.next_if(|snapshot| snapshot.at <= at) {
                    engine.receive(snapshot);
                }
                engine.advance(at, 1.0 / 60.0);
            }
            ALLOCATIONS.get() - before
        });
        assert!(warming_up > 0 && warm == 0, "{name}: {warming_up}, then {warm}");
    }
}
