//! `snapscope report`: what the link did, and what the game made of it.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use snapscope_core::{engine::Settings, measure::Scoring, playback::Playback, replay::Replay};

use super::{
    input::{Input, Smoothness},
    output,
};
use crate::figures;

const EXAMPLES: &str = "\
Examples:
  snapscope report session.ron
  snapscope report trace.csv --send-rate 20 --json";

/// Prints a capture's link figures and measures
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture, or any file that can be imported
    file: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    smoothness: Smoothness,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let timeline = args.input.open(&args.file)?;
    let settings = Settings::from(timeline.likeliest_engine());
    let replayed = || Replay::new(&timeline, &settings).playback().clone();
    let playback = Playback::recorded(&timeline).unwrap_or_else(replayed);
    let scoring = Scoring::new().smoothness(args.smoothness.smoothness).with_poses();
    let (capture, measures) = (timeline.capture(), playback.measures_by(&scoring));
    if args.json {
        return output::print_json(&json!({
            "link": timeline.link().figures,
            "snapshots": capture.snapshots().len(),
            "frames": capture.frames().len(),
            "measures": measures,
            "simulated": capture.header().simulated,
            "notes": capture.header().notes,
            "warnings": Vec::from_iter(capture.warnings().iter().map(ToString::to_string)),
        }));
    }
    output::print(&format!(
        "{}\nLink\n{}\nMeasures\n{}",
        output::heading(&args.file.to_string_lossy(), &timeline),
        output::figure_table(figures::LINK, &[("", &timeline.link().figures)]),
        output::figure_table(figures::MEASURES, &[(measures.basis.name(), &measures)]),
    ))
}
