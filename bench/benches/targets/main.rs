//! The figures of docs/performance.md, each beside its peer.
//!
//! ```sh
//! cargo bench -p snapscope-bench              # all of them
//! cargo bench -p snapscope-bench -- slider    # only those named
//! ```

mod engines;
mod loading;
mod recording;
mod report;
mod slider;

use std::{env, hint::black_box, time::Instant};

use anyhow::Result;

type Benchmark = fn() -> Result<()>;

/// Loading is first, because it reads the peak memory of the whole process.
const BENCHMARKS: [(&str, Benchmark); 5] = [
    ("loading", loading::run),
    ("recording", recording::run),
    ("slider", slider::run),
    ("engines", engines::run),
    ("report", report::run),
];

fn main() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag.
    let is_wanted = |name: &str| {
        flags.contains(&"--bench".into()) && (names.is_empty() || names.contains(&name.into()))
    };
    for (name, run) in BENCHMARKS.into_iter().filter(|(name, _)| is_wanted(name)) {
        println!("\n== {name}");
        run()?;
    }
    Ok(())
}

/// What `work` gives, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

/// The seconds of the quickest of some runs. Whatever else the machine does can only add to a time.
fn quickest_s<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    (0..runs).map(|_| timed(&mut work).1).fold(f64::INFINITY, f64::min)
}
