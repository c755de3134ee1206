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

use crate::quickest_s;

const BASE: Game = Game { seconds: 360, entities: 16 };
const GAMES: [Game; 3] = [
    BASE,
    Game { seconds: BASE.seconds * 10, ..BASE },
    Game { entities: BASE.entities * 10, ..BASE },
];
const RUNS: usize = 5;

pub fn run() -> Result<()> {
    println!("{:>8} {:>9} {:>8} {:>16}", "seconds", "entities", "ms", "times the first");
    let mut first_s = None;
    for game in GAMES {
        let mut text = Vec::new();
        game.write(Syntax::Ron, &mut text)?;
        report(&text)?;
        let took_s = quickest_s(RUNS, || report(&text));
        let times = took_s / *first_s.get_or_insert(took_s);
        println!("{:>8} {:>9} {:>8.0} {times:>16.1}", game.seconds, game.entities, took_s * 1e3);
    }
    Ok(())
}

fn report(text: &[u8]) -> Result<(Diagnosis, Measures)> {
    let timeline = Timeline::new(Reader::read(text)?)?;
    let playback = Playback::recorded(&timeline).context("the game drew nothing")?;
    Ok((Diagnosis::of(&playback), playback.measures_by(&Scoring::new().with_poses())))
}
