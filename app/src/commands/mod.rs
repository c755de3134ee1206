//! The command line. Each command is one module, which prints what `core` computes.

mod record;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// The exit status for unusable input or usage, which clap gives too.
const UNUSABLE: u8 = 2;

/// Shows why a remote entity stuttered, and what to change
#[derive(Parser)]
#[command(name = "snapscope", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Record(record::Args),
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    dispatch(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(UNUSABLE)
    })
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        Command::Record(args) => record::run(args)?,
    }
    Ok(ExitCode::SUCCESS)
}
