//! What moving a slider sets off, for the hour: the replay, its figures and one entity's tracks.

use anyhow::Result;
use snapscope_bench::{FPS, Game};
use snapscope_core::{
    engine::{Engine, Settings},
    replay::Replay,
    timeline::Timeline,
};

use crate::quickest_s;

const RUNS: usize = 30;
/// An engine that needs poses replays what is visible first, from a cold start a little before.
const VISIBLE_S: usize = 10;
const LEAD_IN_S: usize = 5;

pub fn run() -> Result<()> {
    let timeline = Timeline::new(Game::HOUR.capture())?;
    let shown = |replay: Replay| {
        let playback = replay.playback();
        (playback.measures(), replay.needs_poses())
    };
    println!("{:<20} {:>12} {:>12} {:>14}", "", "the hour, ms", "× real time", "10 s of it, ms");
    for engine in Engine::all() {
        let settings = Settings::from(engine);
        let needs_poses = Replay::begin(&timeline, &settings, 0).needs_poses();
        let runs = if needs_poses { 1 } else { RUNS };
        let whole_s = quickest_s(runs, || shown(Replay::new(&timeline, &settings)));
        let speed = timeline.duration_s() / whole_s;
        print!("{:<20} {:>12.1} {speed:>12.0}", engine.name, whole_s * 1e3);
        if needs_poses {
            let visible_s = quickest_s(RUNS, || shown(visible_part(&timeline, &settings)));
            print!(" {:>14.1}", visible_s * 1e3);
        }
        println!();
    }
    Ok(())
}

fn visible_part(timeline: &Timeline, settings: &Settings) -> Replay {
    let middle = timeline.frames().len() / 2;
    let mut replay = Replay::begin(timeline, settings, middle - LEAD_IN_S * FPS as usize);
    replay.run_to(middle + VISIBLE_S * FPS as usize);
    replay
}
