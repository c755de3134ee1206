//! `snapscope compare`: every engine and the bound, side by side.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Map, json};
use snapscope_core::tuning::{Comparison, League};

use super::{
    args::{InputArgs, SmoothnessArg, not_negative},
    batch::{Batch, ensure_measurable},
    output,
    own_engine::OwnEngineArgs,
};
use crate::figures;

const EXAMPLES: &str = "\
Examples:
  snapscope compare session.ron
  snapscope compare traces/ --send-rate 20 --league
  snapscope compare session.ron --what-if loss=5% --smoothness 2 --json";

/// Replays every engine, beside the best that hindsight allows
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures, any files that can be imported, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also rank engines that extrapolate, if their mean error is within this, in the game's units
    #[arg(long, value_name = "DISTANCE", value_parser = not_negative)]
    max_error: Option<f64>,
    /// Print only the league table over all files
    #[arg(long)]
    league: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    own: OwnEngineArgs,
    #[command(flatten)]
    smoothness: SmoothnessArg,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let smoothness = args.smoothness.smoothness;
    let own = args.own.load()?;
    let batch = Batch::run(&args.files, &args.input, |file, timeline| {
        ensure_measurable(&timeline)?;
        let comparison =
            Comparison::including(&timeline, smoothness, args.max_error, own.as_slice());
        if let Some(failure) = comparison.failure() {
            bail!(failure.clone());
        }
        if !args.json && !args.league {
            let heading = output::heading(&file.to_string_lossy(), &timeline);
            output::print(&format!("{heading}{}\n", table(&comparison)))?;
        }
        Ok((comparison, timeline.capture().header().simulated.clone()))
    })?;
    let league = League::of(batch.done.iter().map(|(_, (comparison, _))| comparison));
    if args.json {
        let files = batch.done.iter().map(|(file, (comparison, simulated))| {
            let engines =
                comparison.entries.iter().map(|entry| (entry.engine().name.into(), json!(entry)));
            json!({
                "file": file.to_string_lossy(),
                "bound": comparison.bound,
                "recorded": comparison.recorded,
                "engines": Map::from_iter(engines),
                "simulated": simulated,
            })
        });
        let files: Vec<_> = files.collect();
        output::print_json(&json!({ "files": files, "league": league, "skipped": batch.skipped }))
    } else if args.league || league.captures > 1 {
        output::print(&league_table(&league, smoothness))
    } else {
        Ok(())
    }
}

fn table(comparison: &Comparison) -> String {
    let rows = figures::comparison(comparison);
    let has_unranked = rows.iter().any(|row| row[0] == "*");
    let note = "  * It extrapolates, so the bound does not hold for it. An engine is ranked within --max-error.\n";
    let mut text = output::table(&rows, 2) + if has_unranked { note } else { "" };
    let withheld = figures::why_withheld(figures::COMPARED, &Vec::from_iter(&comparison.recorded));
    text.extend(withheld.map(|reason| output::paragraph(2, &reason)));
    text
}

fn league_table(league: &League, smoothness: f64) -> String {
    let mut rows = vec![["", "Cost", "× bound", "Worst", "Wins"].map(String::from).to_vec()];
    rows.extend(league.standings.iter().map(|row| {
        vec![
            row.engine.into(),
            format!("{:.0}", row.cost),
            format!("{:.2}", row.times_bound),
            format!("{:.2}", row.worst_times_bound),
            row.wins.to_string(),
        ]
    }));
    let captures = figures::count(league.captures, "capture", "captures");
    format!(
        "Geometric means over {captures}, at smoothness {smoothness}\n{}",
        output::table(&rows, 1)
    )
}
