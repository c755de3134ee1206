//! `snapscope record`: saves a live game, with no window.

use std::{
    io::{self, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};

use super::args::ConnectionArgs;
use crate::live::{Connection, Recording, State, Status};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// With `--seconds`, the wait for a game is bounded too, so that a script cannot hang.
const MIN_WAIT: Duration = Duration::from_secs(10);

const EXAMPLES: &str = "\
Examples:
  snapscope record 127.0.0.1:7467 -o session.ron
  snapscope record 192.168.1.20 --token sesame -o phone.ron.zst --seconds 60
  snapscope record --listen -o browser.jsonl --once";

/// Saves a live game, until Ctrl-C
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    connection: ConnectionArgs,
    /// The capture to write: .ron or .jsonl, and .zst after either to compress it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Stop this long after the game connects; wait for it as long, and at least 10 s
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Stop when the game disconnects, and do not wait for its next run
    #[arg(long)]
    once: bool,
    /// Replace FILE if it exists, once the new capture is complete
    #[arg(long)]
    force: bool,
    /// Let the game dial in, over TCP or WebSocket
    #[arg(long)]
    listen: bool,
    /// Also let in pages from this origin, such as https://example.com
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    allow_origin: Vec<String>,
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above zero")
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    let (stop, stopped) = crossbeam_channel::bounded(1);
    let interrupt = stop.clone();
    ctrlc::set_handler(move || _ = interrupt.try_send(()))?;

    let source = if args.listen {
        args.connection.listen(args.allow_origin)
    } else {
        args.connection.attach()
    };
    let output = Recording::open(&args.output, args.force, stop)?;
    let mut connection = Connection::start(source, output, || {})?;

    let started = Instant::now();
    let mut connected_at = None;
    let mut printed = None;
    loop {
        let status = connection.status();
        if status.received_bytes > 0 {
            connected_at.get_or_insert_with(Instant::now);
        } else if let State::Refused(reason) = &status.state {
            bail!("cannot attach to {}: {reason}", status.address);
        }
        print_changes(&status, printed.as_ref());
        let is_over = args.once && matches!(status.state, State::Lost | State::Ended);
        printed = Some(status);
        let is_time_up = args.seconds.is_some_and(|limit| match connected_at {
            Some(connected_at) => connected_at.elapsed() >= limit,
            None => started.elapsed() >= limit.max(MIN_WAIT),
        });
        if is_over || is_time_up || stopped.recv_timeout(POLL_INTERVAL).is_ok() {
            break;
        }
    }

    connection.finish()?;
    let Status { received_bytes, address, .. } = connection.status();
    ensure!(received_bytes > 0, "no game connected at {address}, so nothing was written");
    eprintln!("Saved {}", args.output.display());
    Ok(())
}

fn print_changes(status: &Status, before: Option<&Status>) {
    // Not `eprintln!`, which would panic, and leave the file unfinished, once a terminal has closed.
    if before.is_none_or(|before| before.state != status.state) {
        let _ = writeln!(io::stderr(), "{status}");
    }
    if let Some(problem) = &status.problem
        && before.is_none_or(|before| before.problem != status.problem)
    {
        let _ = writeln!(io::stderr(), "warning: {problem}");
    }
}
