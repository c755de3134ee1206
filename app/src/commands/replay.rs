//! `snapscope replay`: one engine on a capture's arrivals.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use serde_json::json;
use snapscope_core::{
    event::Id,
    measure::Scoring,
    playback::Playback,
    replay::{Fidelity, Replay},
    timeline::{Subject, Timeline},
};

use super::{
    input::{EngineChoice, Input, Smoothness},
    output,
};
use crate::{figures, save};

const EXAMPLES: &str = "\
Examples:
  snapscope replay session.ron --engine plasma --set interpolation_delay=150ms
  snapscope replay trace.csv --send-rate 20 --engine fixed --set delay=0.1 --json
  snapscope replay session.ron --engine geckos --frames frames.csv";

/// Replays a capture's arrivals through one engine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture, or any file that can be imported
    file: PathBuf,
    #[command(flatten)]
    engine: EngineChoice,
    /// Write a row for each frame and entity
    #[arg(long, value_name = "OUT.csv")]
    frames: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    smoothness: Smoothness,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<()> {
    let timeline = args.input.open_with_snapshots(&args.file)?;
    let given = args.engine.settings(&timeline)?;
    let replay = Replay::new(&timeline, &given);
    if let Some(path) = &args.frames {
        save::ensure_distinct(&args.file, path)?;
        save::atomically(path, |out| write_frames(&replay, out))?;
    }

    let (engine, settings) = (given.engine(), replay.settings_at(0));
    let scoring = Scoring::new().smoothness(args.smoothness.smoothness).with_poses();
    let measures = replay.playback().measures_by(&scoring);
    let recorded = Playback::recorded(&timeline).map(|playback| playback.measures_by(&scoring));
    let fidelity = Fidelity::of_recorded_settings(&timeline, 0..usize::MAX)
        .filter(|_| timeline.recorded_engine() == Some(engine));
    let assumed = replay.notes();
    if args.json {
        let notes = timeline.capture().header().notes.iter().map(String::as_str).chain(assumed);
        return output::print_json(&json!({
            "engine": engine.name,
            "settings": settings,
            "measures": measures,
            "recorded": recorded,
            "fidelity": fidelity,
            "simulated": timeline.capture().header().simulated,
            "notes": Vec::from_iter(notes),
        }));
    }
    let rows = settings
        .in_use()
        .map(|(spec, value)| vec![spec.key.into(), format!("{value} {}", spec.unit.symbol())]);
    let columns = recorded.iter().chain([&measures]).map(|it| (it.basis.name(), it));
    output::print(&format!(
        "{}{}{}\n{}\n{}\n{}",
        output::heading(&args.file.to_string_lossy(), &timeline),
        String::from_iter(assumed.iter().flat_map(|note| [note, "\n"])),
        fidelity
            .map_or(String::new(), |it| figures::fidelity(&it) + ", with the recorded settings.\n"),
        engine.title,
        output::table(&rows.collect::<Vec<_>>(), 2),
        output::figure_table(figures::MEASURES, &columns.collect::<Vec<_>>()),
    ))
}

const COLUMNS: [&str; 16] = [
    "at", "clock", "rate", "buffered", "entity", "x", "y", "z", "qx", "qy", "qz", "qw", "shown",
    "margin", "mode", "run",
];

fn write_frames(replay: &Replay, out: &mut dyn Write) -> io::Result<()> {
    let (playback, idle_rate) = (replay.playback(), replay.idle_rate());
    let timeline = playback.timeline();
    let mut waiting: Vec<_> =
        timeline.subjects().map(|it| (listed_frames(timeline, it), it)).collect();
    waiting.sort_by_key(|(frames, subject)| std::cmp::Reverse((frames.start, *subject)));
    let mut listed = Vec::new();
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS)?;
    for (frame, times) in timeline.frames().iter().enumerate() {
        listed.extend(std::iter::from_fn(|| waiting.pop_if(|(frames, _)| frames.start <= frame)));
        listed.retain(|(frames, _)| frame < frames.end);
        for &(_, subject) in &listed {
            let (entity, moment) = (timeline.entity(subject), playback.moment(subject, frame));
            let has_begun = frame >= playback.frames(subject).start;
            let is_fresh = moment.is_none_or(|moment| moment.is_fresh());
            let pose = playback.pose(subject, frame).filter(|_| is_fresh);
            let samples = entity.map(|entity| &entity.samples);
            let pos =
                pose.filter(|_| samples.is_some_and(|it| it.has_positions())).map(|it| it.pos);
            let rot =
                pose.filter(|_| samples.is_some_and(|it| it.has_rotations())).map(|it| it.rot);
            csv.serialize((
                times.at,
                moment.and_then(|moment| moment.clock()),
                moment.map_or(idle_rate.filter(|_| !has_begun), |moment| moment.rate()),
                moment.map_or((!has_begun).then_some(0), |moment| moment.buffered()),
                entity.map(|entity| cell(&entity.id)),
                [0, 1, 2].map(|axis| pos.map(|pos| pos[axis])),
                [0, 1, 2, 3].map(|part| rot.map(|rot| rot.to_array()[part])),
                moment.and_then(|moment| moment.shown()),
                moment.and_then(|moment| moment.margin_s()).map(|margin_s| margin_s as f32),
                playback.mode(subject, frame).filter(|_| is_fresh).map(|mode| mode.name()),
                timeline.run_of_frame(frame).index,
            ))?;
        }
    }
    csv.flush()
}

/// What comes with a run's first snapshot is taken to be there from its first frame.
fn listed_frames(timeline: &Timeline, subject: Subject) -> std::ops::Range<usize> {
    let Some(life) = timeline.life(subject) else { return 0..0 };
    let run = &timeline.runs()[life.run];
    let first_frame =
        run.snapshots.clone().take(64).filter_map(|it| timeline.frame_of_snapshot(it)).min();
    let is_founder = first_frame.is_some_and(|first| life.frames.start <= first);
    (if is_founder { run.frames.start } else { life.frames.start })..life.frames.end
}

/// An id as text that no spreadsheet takes for a formula.
fn cell(id: &Id) -> String {
    match id.as_name() {
        Some(name) if name.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", figures::plain(name))
        }
        _ => figures::plain(&id.to_string()),
    }
}
