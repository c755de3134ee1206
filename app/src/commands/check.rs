//! `snapscope check`: a gate on what the game itself recorded. A replay never stands in for that.

use std::{ops::Range, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use snapscope_core::{
    clip::Clip,
    diagnosis::Diagnosis,
    measure::{Measures, Scoring},
    playback::Playback,
    timeline::Timeline,
};

use super::{
    UNUSABLE,
    batch::Batch,
    diagnosis,
    input::{Input, not_negative},
    output,
};
use crate::{figures, save};

const OVER_BUDGET: u8 = 1;
/// How much `--clip` saves, beside its lead-in.
const CLIP_S: f64 = 5.0;

const EXAMPLES: &str = "\
With no limit given, it allows no incident. It exits with 0 if every file is within the limits, 1 if
one is over, and 2 if one cannot be judged.

Examples:
  snapscope check run.ron
  snapscope check runs/ --max-delay-ms 150 --max-stutter 2 --max-incidents 1 --clip worst.ron";

/// Fails if what the game drew is over budget, for CI
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures with recorded frames, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most delay allowed
    #[arg(long, value_name = "N", value_parser = not_negative)]
    max_delay_ms: Option<f64>,
    /// The most stutter allowed, in ms a second
    #[arg(long, value_name = "N", value_parser = not_negative)]
    max_stutter: Option<f64>,
    /// The most incidents allowed in a file
    #[arg(long, value_name = "N")]
    max_incidents: Option<usize>,
    /// On failure, save the worst five seconds of the worst file
    #[arg(long, value_name = "OUT")]
    clip: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

struct Judged {
    measures: Measures,
    diagnosis: Diagnosis,
    /// Each limit that it is over, in words.
    breaches: Vec<String>,
}

impl Judged {
    /// Orders the files that failed.
    fn badness(&self) -> (f64, Option<f64>) {
        (self.diagnosis.incidents.first().map_or(0.0, |it| it.damage_ms), self.measures.cost)
    }
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    if args.max_delay_ms.is_none() && args.max_stutter.is_none() {
        args.max_incidents.get_or_insert(0);
    }
    ensure!(
        args.input.what_if.is_empty(),
        "check judges what the game drew, which a what-if cannot tell; write the changed link with \
         `snapscope convert --what-if`, and run the game's interpolator on that"
    );
    let mut worst = None::<(_, _, _)>;
    let batch = Batch::run(&args.files, &args.input, |file, timeline| {
        let (judged, playback) = judge(&timeline, &args)?;
        if !args.json {
            output::print(&summary(&file.to_string_lossy(), &judged))?;
        }
        let is_worst = worst.as_ref().is_none_or(|(badness, ..)| judged.badness() > *badness);
        if args.clip.is_some() && !judged.breaches.is_empty() && is_worst {
            worst = Some((judged.badness(), worst_seconds(&playback, &judged.diagnosis), timeline));
        }
        Ok(judged)
    })?;

    let is_within = batch.done.iter().all(|(_, judged)| judged.breaches.is_empty());
    if args.json {
        let files = batch.done.iter().map(|(file, judged)| {
            json!({
                "file": file.to_string_lossy(),
                "passed": judged.breaches.is_empty(),
                "breaches": judged.breaches,
                "measures": judged.measures,
                "causes": judged.diagnosis.findings,
                "incidents": judged.diagnosis.incidents,
            })
        });
        output::print_json(&json!({
            "passed": is_within && batch.skipped.is_empty(),
            "files": Vec::from_iter(files),
            "skipped": batch.skipped,
        }))?;
    }
    if let Some((path, (_, times, timeline))) = args.clip.as_ref().zip(worst) {
        batch.ensure_distinct(path)?;
        save::clip(path, &timeline, &Clip::new().within(times))?;
        output::remark("saved", &format!("the worst seconds, in {}", path.display()));
    }
    Ok(ExitCode::from(match (batch.skipped.is_empty(), is_within) {
        (false, _) => UNUSABLE,
        (true, false) => OVER_BUDGET,
        (true, true) => 0,
    }))
}

fn judge(timeline: &Timeline, args: &Args) -> Result<(Judged, Playback)> {
    let playback = Playback::recorded(timeline).context(
        "it does not say what the game drew; record its snapshots, and each frame's `clock` or `entities`",
    )?;
    let (measures, diagnosis) = (playback.measures(), Diagnosis::of(&playback));
    if let Some(check) = diagnosis.checks.iter().find(|check| check.is_fatal) {
        bail!("{}", check.message);
    }
    let figures = measures.delay_ms.zip(measures.stutter_ms_per_s);
    let (delay_ms, stutter) = figures.filter(|_| diagnosis.judged_s > 0.0).context(
        "nothing in it moves after the first two seconds, so a pass would prove nothing",
    )?;
    let (incidents, most_incidents) = (diagnosis.incidents.len(), args.max_incidents);
    // Rounding leaves a speck of stutter on a clock that runs at the very edge of what is free.
    let over = |figure: f64, most: Option<f64>| most.filter(|most| figure > most + 1e-6);
    let breaches = [
        over(delay_ms, args.max_delay_ms).map(|most| format!("delay is over {most} ms")),
        over(stutter, args.max_stutter).map(|most| format!("stutter is over {most} ms/s")),
        most_incidents
            .filter(|&most| incidents > most)
            .map(|most| format!("incidents are over {most}")),
    ];
    Ok((
        Judged { measures, diagnosis, breaches: breaches.into_iter().flatten().collect() },
        playback,
    ))
}

fn summary(name: &str, judged: &Judged) -> String {
    let Judged { measures, diagnosis, breaches } = judged;
    let cells = figures::cells(&["Delay", "Stutter"], measures);
    let incidents = figures::count(diagnosis.incidents.len(), "incident", "incidents");
    let facts = format!(
        "{}: delay {}, stutter {}, {incidents} ({})\n",
        figures::plain(name),
        cells[0],
        cells[1],
        measures.basis.name()
    );
    if breaches.is_empty() {
        return format!("ok    {facts}");
    }
    let verdict = Some(&diagnosis.verdict).filter(|_| !diagnosis.incidents.is_empty());
    let verdict = verdict.map_or(String::new(), |it| format!("  {}\n", figures::plain(it)));
    let incidents = diagnosis::incidents(&diagnosis.incidents);
    format!("FAIL  {facts}  Over budget: {}.\n{verdict}{incidents}", breaches.join("; "))
}

/// Around the worst incident, or else where the cost is highest.
fn worst_seconds(playback: &Playback, diagnosis: &Diagnosis) -> Range<f64> {
    const MAX_WINDOWS: f64 = 2000.0;
    let around = |time: f64| (time - CLIP_S / 2.0).max(0.0)..time + CLIP_S / 2.0;
    if let Some(incident) = diagnosis.incidents.first() {
        return around(incident.worst_s);
    }
    let duration_s = playback.timeline().duration_s();
    let count = (duration_s / CLIP_S * 2.0).clamp(1.0, MAX_WINDOWS).ceil();
    let windows =
        (0..count as u32).map(|step| around((f64::from(step) + 0.5) / count * duration_s));
    let cost = |times: Range<f64>| {
        Some((playback.measures_by(&Scoring::new().within(times.clone())).cost?, times))
    };
    windows.filter_map(cost).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0..CLIP_S, |it| it.1)
}
