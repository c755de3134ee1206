//! `snapscope replay`: one engine on a capture's arrivals.

use std::{
    io::{self, Write},
    path::PathBuf,
    slice::from_ref,
};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;
use snapscope_core::{
    event::Id,
    fit::Fitter,
    measure::Scoring,
    playback::Playback,
    replay::{Fidelity, Replay},
    timeline::{Subject, Timeline},
};

use super::{
    args::{EngineArgs, InputArgs, SmoothnessArg},
    output,
};
use crate::{figures, save};

const EXAMPLES: &str = "\
Examples:
  snapscope replay session.ron --engine plasma --set interpolation_delay=150ms
  snapscope replay trace.csv --send-rate 20 --engine fixed --set delay=0.1 --json
  snapscope replay session.ron --engine-command \"python3 engine.py\" --what-if loss=5%
  snapscope replay other.ron --settings game.json
  snapscope replay session.ron --engine geckos --frames frames.csv";

/// Replays a capture's arrivals through one engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture, or any file that can be imported
    file: PathBuf,
    #[command(flatten)]
    engine: EngineArgs,
    /// Write a row for each frame and entity
    #[arg(long, value_name = "OUT.csv")]
    frames: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    smoothness: SmoothnessArg,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(mut args: Args) -> Result<()> {
    args.engine.load_own()?;
    let input = args.input.for_engine(&args.engine)?;
    let timeline = input.open_with_snapshots(&args.file)?;
    let mut fit = None;
    if args.engine.asks_for_fit(&timeline) {
        let recorded = input.as_recorded(from_ref(&args.file), from_ref(&timeline))?;
        let warn =
            |error: &_| output::remark("warning", &format!("{error}. These are the defaults"));
        fit = Fitter::new().general_only().run(&recorded).inspect_err(warn).ok();
    }
    let given = args.engine.settings(&timeline, fit.as_ref())?;
    let replay = Replay::new(&timeline, &given);
    if let Some(failure) = replay.failure() {
        bail!(failure.clone());
    }
    if let Some(path) = &args.frames {
        [&args.file]
            .into_iter()
            .chain(&args.engine.settings)
            .try_for_each(|input| save::ensure_distinct(input, path))?;
        args.input.ensure_distinct(path)?;
        args.engine.ensure_distinct(path)?;
        save::atomically(path, |out| write_frames(&replay, out))?;
    }

    let engine = given.engine();
    let settings = replay.settings_at(0);
    let scoring = Scoring::new().smoothness(args.smoothness.smoothness).with_poses();
    let measures = replay.playback().measures_by(&scoring);
    let recorded = Playback::recorded(&timeline).map(|playback| playback.measures_by(&scoring));
    let fidelity = Fidelity::of_engine(&timeline, engine, 0..usize::MAX);
    let assumed = replay.notes();
    if args.json {
        let notes = timeline.capture().header().notes.iter().map(String::as_str).chain(assumed);
        return output::print_json(&json!({
            "engine": engine.name,
            "settings": settings,
            "measures": measures,
            "recorded": recorded,
            "fidelity": fidelity,
            "fit": fit.as_ref().map(super::fit::summary),
            "simulated": timeline.capture().header().simulated,
            "notes": Vec::from_iter(notes),
        }));
    }
    let rows = settings
        .in_use()
        .map(|(spec, value)| vec![spec.key.into(), format!("{value} {}", spec.unit.symbol())]);
    let columns = recorded.iter().chain([&measures]).map(|column| (column.basis.name(), column));
    output::print(&format!(
        "{}{}{}{}\n{}\n{}\n{}",
        output::heading(&args.file.to_string_lossy(), &timeline),
        String::from_iter(assumed.iter().flat_map(|note| [note, "\n"])),
        fidelity.map_or(String::new(), |fidelity| figures::fidelity(&fidelity)
            + ", with the recorded settings.\n"),
        fit.as_ref().map(super::fit::sentences).unwrap_or_default(),
        engine.title,
        output::table(&rows.collect::<Vec<_>>(), 2),
        output::figure_table(figures::MEASURES, &columns.collect::<Vec<_>>()),
    ))
}

const COLUMNS: [&str; 17] = [
    "at", "clock", "rate", "buffered", "entity", "x", "y", "z", "qx", "qy", "qz", "qw", "shown",
    "margin", "mode", "run", "unplayed",
];

fn write_frames(replay: &Replay, out: &mut dyn Write) -> io::Result<()> {
    let timeline = replay.playback().timeline();
    // Those that are listed soonest are at the end, to be popped.
    let mut waiting = Vec::from_iter(
        timeline.subjects().map(|subject| (listed_frames(timeline, subject), subject)),
    );
    waiting.sort_by_key(|(frames, subject)| std::cmp::Reverse((frames.start, *subject)));
    let mut listed = Vec::new();
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS)?;
    let idle_rate = replay.idle_rate();
    for frame in 0..timeline.frames().len() {
        listed.extend(std::iter::from_fn(|| waiting.pop_if(|(frames, _)| frames.start <= frame)));
        listed.retain(|(frames, _)| frame < frames.end);
        for &(_, subject) in &listed {
            let row = frame_row(replay.playback(), subject, frame, idle_rate);
            csv.serialize(row).map_err(keeping_its_kind)?;
        }
    }
    csv.flush()
}

/// `csv`'s own conversion would hide a broken pipe, which is only a reader that has seen enough.
fn keeping_its_kind(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// The cells of [`COLUMNS`]. `idle_rate` is what the engine reports before its first snapshot.
fn frame_row(
    playback: &Playback,
    subject: Subject,
    frame: usize,
    idle_rate: Option<f64>,
) -> impl Serialize {
    let timeline = playback.timeline();
    let entity = timeline.entity(subject);
    let moment = playback.moment(subject, frame);
    let has_not_begun = frame < playback.frames(subject).start;
    let (rate, buffered) = match moment {
        Some(moment) => (moment.rate(), moment.buffered()),
        None if has_not_begun => (idle_rate, Some(0)),
        None => (None, None),
    };
    let mut pos = None;
    let mut rot = None;
    let mut mode = None;
    if moment.is_none_or(|moment| moment.is_fresh()) {
        mode = playback.mode(subject, frame);
        if let Some(entity) = entity
            && let Some(pose) = playback.pose(subject, frame)
        {
            pos = entity.samples.has_positions().then_some(pose.pos);
            rot = entity.samples.has_rotations().then_some(pose.rot);
        }
    }
    (
        timeline.frames()[frame].at,
        moment.and_then(|moment| moment.clock()),
        rate,
        buffered,
        entity.map(|entity| id_cell(&entity.id)),
        [0, 1, 2].map(|axis| pos.map(|pos| pos[axis])),
        [0, 1, 2, 3].map(|part| rot.map(|rot| rot.to_array()[part])),
        moment.and_then(|moment| moment.shown()),
        moment.and_then(|moment| moment.margin_s()).map(|margin_s| margin_s as f32),
        mode.map(|mode| mode.name()),
        timeline.run_of_frame(frame).index,
        playback.unplayed(subject, frame).or(has_not_begun.then_some(0)),
    )
}

/// The frames in which `subject` has a row. One in the run's first snapshot has a row from the run's
/// first frame.
fn listed_frames(timeline: &Timeline, subject: Subject) -> std::ops::Range<usize> {
    /// The first snapshot to be used is among this many of the first to be recorded.
    const MAX_REORDERED: usize = 64;
    let Some(life) = timeline.life(subject) else { return 0..0 };
    let run = &timeline.runs()[life.run];
    let first_frame = run
        .snapshots
        .clone()
        .take(MAX_REORDERED)
        .filter_map(|snapshot| timeline.frame_of_snapshot(snapshot))
        .min();
    let is_in_first_snapshot = first_frame.is_some_and(|first| life.frames.start <= first);
    (if is_in_first_snapshot { run.frames.start } else { life.frames.start })..life.frames.end
}

/// A negative number is no formula.
fn id_cell(id: &Id) -> String {
    id.as_name().map_or_else(|| id.to_string(), figures::cell)
}
