//! How the work of `snapscope report` grows with a capture's length and with its entities.

use anyhow::{Context, Result};
use snapscope_bench::Game;
use snapscope_core::{
    diagnosis::Diagnosis,
    measure::{Measures, Scoring},
    playback::Playback,
    text::{Reader, Syntax},
    timeline::Timeline,
};

use crate::quickest;

const BASE: Game = Game { seconds: 180, entities: 16 };
const GAMES: [Game; 3] = [
    BASE,
    Game { seconds: BASE.seconds * 10, ..BASE },
    Game { entities: BASE.entities * 10, ..BASE },
];
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    println!("seconds  entities       ms   of CPU  times the first   in CPU");
    let mut first = None;
    for game @ Game { seconds, entities } in GAMES {
        let mut text = Vec::new();
        game.write(Syntax::Ron, &mut text)?;
        report(&text)?;
        let took = quickest(RUNS, || report(&text));
        let first = *first.get_or_insert(took);
        let ms = took.wall_s * 1e3;
        let cpu_ms = took.cpu_s * 1e3;
        let times = took.wall_s / first.wall_s;
        let cpu_times = took.cpu_s / first.cpu_s;
        println!(
            "{seconds:>7} {entities:>9} {ms:>8.0} {cpu_ms:>8.0} {times:>16.1} {cpu_times:>8.1}"
        );
    }
    Ok(())
}

fn report(text: &[u8]) -> Result<(Diagnosis, Measures)> {
    let timeline = Timeline::new(Reader::read(text)?)?;
    let playback = Playback::recorded(&timeline).context("the game drew nothing")?;
    Ok((Diagnosis::of(&playback), playback.measures_by(&Scoring::new().with_poses())))
}
