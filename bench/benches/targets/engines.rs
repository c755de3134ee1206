//! What each engine costs a game with 1,000 entities, beside the real geckos.io library on Node.

use std::{
    hint::black_box,
    io::Seek,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use snapscope_bench::{FPS, Game, SEND_RATE, frame_at};
use snapscope_core::{
    engine::{Engine, Interpolator, Settings},
    event::Snapshot,
    text::Syntax,
};

use crate::timed;

const GAME: Game = Game { seconds: 15, entities: 1000 };
/// Buffers grow, and Node compiles, in the first seconds.
const WARM_UP_S: usize = 7;

pub fn run() -> Result<()> {
    let geckos_ns = per_entity_ns(geckos_seconds_s()?);
    let snapshots = Vec::from_iter(GAME.snapshots());
    println!("{} entities with position and rotation; the quickest second of play", GAME.entities);
    println!("{:<26} {:>20} {:>15}", "", "ns an entity a frame", "times as fast");
    let row = |name: &str, ns: f64| println!("{name:<26} {ns:>20.1} {:>15.0}", geckos_ns / ns);
    row("calcInterpolation on Node", geckos_ns);
    for engine in Engine::all() {
        row(engine.name, per_entity_ns(seconds_s(engine.into(), &snapshots)));
    }
    let bridging = Settings::new("steady")?.with("max_extrapolation", 0.1)?;
    row("steady, extrapolating", per_entity_ns(seconds_s(bridging, &snapshots)));
    Ok(())
}

fn per_entity_ns(seconds_s: Vec<f64>) -> f64 {
    let quickest_s = seconds_s.into_iter().skip(WARM_UP_S).fold(f64::INFINITY, f64::min);
    quickest_s * 1e9 / f64::from(FPS * GAME.entities)
}

/// The time that each second of play takes, with its snapshots received and every pose read.
fn seconds_s(settings: Settings, snapshots: &[Snapshot]) -> Vec<f64> {
    let mut engine = Interpolator::new(settings.with_rates(Some(SEND_RATE.into()), None));
    let mut snapshots = snapshots.iter().peekable();
    let mut frame = |at: f64| {
        while let Some(snapshot) = snapshots.next_if(|snapshot| snapshot.at <= at) {
            engine.receive(snapshot);
        }
        engine.advance(at, f64::from(FPS).recip());
        engine.entities().for_each(|drawn| _ = black_box(&drawn.pose));
    };
    let second =
        |it: u32| timed(|| (it * FPS..(it + 1) * FPS).map(frame_at).for_each(&mut frame)).1;
    (0..GAME.seconds).map(second).collect()
}

/// As [`seconds_s`], for `calcInterpolation` alone.
fn geckos_seconds_s() -> Result<Vec<f64>> {
    const REMEDY: &str = "cannot run geckos; install Node, and run `npm ci` in recorder/clients";
    let mut game = tempfile::tempfile()?;
    GAME.write(Syntax::Json, &game)?;
    game.rewind()?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/targets/geckos.mjs");
    let output = Command::new("node").arg(script).stdin(game).stderr(Stdio::inherit()).output();
    let output = output.context(REMEDY)?;
    ensure!(output.status.success(), REMEDY);
    let frames_s = String::from_utf8(output.stdout)?
        .lines()
        .map(str::parse)
        .collect::<Result<Vec<f64>, _>>()?;
    Ok(frames_s.chunks(FPS as usize).map(|frames_s| frames_s.iter().sum()).collect())
}
