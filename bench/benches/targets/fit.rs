//! How long a fit takes, beside one replay of the same capture.

use anyhow::Result;
use snapscope_bench::Game;
use snapscope_core::{engine::Settings, fit::Fitter, replay::Replay, timeline::Timeline};

use crate::quickest;

const GAMES: [Game; 2] = [Game { seconds: 60, ..Game::HOUR }, Game::HOUR];
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    let fixed = Settings::new("fixed")?;
    println!("seconds  engines         ms   of CPU  in replays with `fixed`");
    for game in GAMES {
        let timelines = [Timeline::new(game.capture())?];
        let replay = quickest(RUNS, || Replay::new(&timelines[0], &fixed).playback().measures());
        for (engines, fitter) in [("fitted", Fitter::new().general_only()), ("all", Fitter::new())]
        {
            fitter.run(&timelines)?;
            let took = quickest(RUNS, || fitter.run(&timelines));
            let ms = took.wall_s * 1e3;
            let cpu_ms = took.cpu_s * 1e3;
            let replays = took.cpu_s / replay.cpu_s;
            println!("{:>7}  {engines:<9} {ms:>8.0} {cpu_ms:>8.0} {replays:>24.0}", game.seconds);
        }
    }
    Ok(())
}
