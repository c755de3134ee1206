//! `snapscope tune`: the best settings of one engine for some captures.

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use snapscope_core::{
    engine::{Kind, SettingSpec, Settings},
    fit::{Advice, Fit, Fitter},
    replay::Replay,
    timeline::Timeline,
    tuning::{Aim, TuneError, Tuned, Tuner, as_code},
};

use super::{
    args::{EngineArgs, InputArgs, SmoothnessArg, not_negative},
    batch::{Batch, ensure_measurable},
    output,
};
use crate::{
    figures::{self, playtest as words},
    playtest::{Namer, game_count},
    preset::{self, Preset},
};

/// Of those who gain, and of those who lose. `--json` has them all.
const MAX_EFFECT_ROWS: usize = 5;

const EXAMPLES: &str = "\
Examples:
  snapscope tune session.ron
  snapscope tune session.ron --engine plasma
  snapscope tune session.ron --engine-command \"python3 engine.py\"
  snapscope tune playtest/ --engine mirror-timeline --max-stutter 2 -o best.json
  snapscope tune playtest/ --aim worst-5
  snapscope tune session.ron --engine plasma --lock max_playback_drift=5%
  snapscope replay other.ron --settings best.json";

/// Searches for the best settings on these captures: of an engine, or of a model fitted to the game
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures, any files that can be imported, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
    /// Leave a setting as it starts, or hold it at a value
    #[arg(long, value_name = "KEY[=VALUE]", value_delimiter = ',')]
    lock: Vec<String>,
    /// Which figure of many captures to lower: their mean, their median or the worst 5 %
    #[arg(long, default_value = Aim::default().name(), value_parser = aim_parser())]
    aim: Aim,
    /// Look for the least delay with no more stutter than this, and not for the least cost
    #[arg(long, value_name = "MS_PER_S", value_parser = not_negative)]
    max_stutter: Option<f64>,
    /// Allow extrapolation, up to this mean error in the game's units
    #[arg(long, value_name = "DISTANCE", value_parser = not_negative)]
    max_error: Option<f64>,
    /// Another seed tries other settings, and holds out other captures
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Save the settings, for --settings or the window
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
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
    let keep = |_: &_, timeline| ensure_measurable(&timeline).map(|()| timeline);
    let input = args.input.for_engine(&args.engine)?;
    let batch = Batch::run(&args.files, &input, keep)?;
    batch.ensure_room_for_settings(args.output.as_deref(), args.engine.engine)?;
    if let Some(output) = &args.output {
        args.input.ensure_distinct(output).and(args.engine.ensure_distinct(output))?;
    }
    let (files, timelines): (Vec<_>, Vec<_>) = batch.done.into_iter().unzip();
    if let games @ 2.. = game_count(&timelines) {
        let warning = format!("these captures are of {games} games; give those of one");
        output::remark("warning", &warning);
    }
    let named = timelines.iter().find(|timeline| timeline.recorded_engine().is_some());
    let timeline = named.unwrap_or(&timelines[0]);
    let saved = args.engine.saved()?;
    let recorded = || input.as_recorded(&files, &timelines);
    let fit = fit(&args, saved.as_ref(), timeline, recorded)?;
    let tuner = tuner(&args, timeline, fit.as_ref())?;
    let tuned = run_with_progress(&tuner, &timelines)?;
    let games =
        saved.as_ref().map(|saved| &saved.settings).or(fit.as_ref().map(|fit| &fit.settings));
    let advice = games.and_then(|games| Advice::between(games, &tuned.settings, timeline));
    let namer = Namer::new(&args.files);
    let short_names = Vec::from_iter(files.iter().map(|file| namer.name(file)));
    let no_advice = fit.as_ref().and_then(|fit| words::why_no_advice(fit, &tuned, &short_names));
    let advice = advice.filter(|_| tuned.matters && no_advice.is_none());
    let names = |indices: &[usize]| {
        Vec::from_iter(indices.iter().map(|&index| files[index].to_string_lossy()))
    };
    for name in names(&tuned.skipped) {
        output::remark("skipped", &format!("{name}: the engine shows nothing of it"));
    }

    let notes = Replay::begin(named.unwrap_or(&timelines[0]), &tuned.settings, 0).notes();

    if args.json {
        let mut document = json!({ "engine": tuned.settings.engine().name });
        let each = tuned.effects().into_iter().map(|capture| {
            json!({
                "file": files[capture.index].to_string_lossy(),
                "before": capture.before,
                "after": capture.after,
                "effect": capture.effect,
            })
        });
        for (key, value) in json!(tuned).as_object().into_iter().flatten() {
            document[key] = value.clone();
        }
        if let Some(held_out) = &tuned.held_out {
            document["held_out"]["files"] = json!(names(&held_out.captures));
        }
        document["code"] = as_code(&tuned.changes).into();
        document["fit"] = json!(fit.as_ref().map(super::fit::summary));
        document["advice"] = json!(advice);
        document["why_no_advice"] = json!(no_advice);
        document["notes"] = json!(notes);
        document["files"] = each.collect();
        document["skipped"] = json!(batch.skipped);
        output::print_json(&document)?;
    } else {
        let heading = match &timelines[..] {
            [only] => output::heading(&files[0].to_string_lossy(), only),
            _ => population_heading(&timelines),
        };
        let model = fit.as_ref().map(super::fit::sentences).unwrap_or_default();
        let notes = String::from_iter(notes.iter().map(|note| output::paragraph(0, note)));
        let mut text = heading + &notes + &model + &table(&tuned, &args);
        if tuned.held_out.is_some() {
            text += &effects(&tuned, &short_names);
        }
        if games.is_some_and(|games| games.engine().is_general()) {
            let lines = figures::advice(advice.as_ref(), fit.as_ref(), &tuner);
            text.extend(lines.iter().map(|line| output::paragraph(0, line)));
        } else {
            text += &changes(&tuned, &args);
        }
        text += &match &no_advice {
            Some(reason) => output::paragraph(0, reason),
            None => {
                String::from_iter(figures::shortfall(&tuned).map(|warning| format!("{warning}\n")))
            }
        };
        output::print(&(text + &warnings(&tuned)))?;
    }
    // Last, so that a folder that cannot be written to does not cost the result.
    if let Some(path) = &args.output {
        let fps = saved.and_then(|saved| saved.fps).or(fit.and_then(|fit| fit.fps));
        preset::save(path, &tuned.settings, fps)?;
    }
    Ok(())
}

/// The general model beside what the game drew, if that model is the one to tune.
fn fit(
    args: &Args,
    saved: Option<&Preset>,
    timeline: &Timeline,
    recorded: impl FnOnce() -> Result<Vec<Timeline>>,
) -> Result<Option<Fit>> {
    let fitter = Fitter::new().general_only();
    Ok(match saved {
        Some(saved) if saved.settings.engine().is_general() => {
            Fit::of_settings(&saved.settings, &recorded()?).ok()
        }
        None if args.engine.asks_for_fit(timeline) => fitter.run(&recorded()?).ok(),
        None if args.engine.engine.or(timeline.recorded_engine()).is_none() => {
            let hint =
                |error| anyhow!("{error}; or choose one of `snapscope engines` with --engine");
            Some(fitter.run(&recorded()?).map_err(hint)?)
        }
        _ => None,
    })
}

fn tuner(args: &Args, timeline: &Timeline, fit: Option<&Fit>) -> Result<Tuner> {
    let mut start: Settings = args.engine.settings(timeline, fit)?;
    for (key, value) in args.lock.iter().filter_map(|lock| lock.split_once('=')) {
        start.set_text(key.trim(), value)?;
        crate::units::warn_of_unit(start.engine().setting(key.trim()), value);
    }
    let mut tuner =
        Tuner::new(start).smoothness(args.smoothness.smoothness).aim(args.aim).seed(args.seed);
    for lock in &args.lock {
        tuner = tuner.lock(lock.split_once('=').map_or(&**lock, |(key, _)| key).trim())?;
    }
    if let Some(ms_per_s) = args.max_stutter {
        tuner = tuner.max_stutter(ms_per_s);
    }
    if let Some(distance) = args.max_error {
        tuner = tuner.max_error(distance);
    }
    Ok(tuner)
}

fn run_with_progress(tuner: &Tuner, timelines: &[Timeline]) -> Result<Tuned> {
    let bar = output::ProgressBar::new("Tuning");
    let result = tuner.run_watched(timelines, &mut |progress| {
        bar.set(progress.fraction);
        ControlFlow::Continue(())
    });
    result.map_err(|error| match error {
        TuneError::NeedsMaxError(_) => anyhow!("{error} with --max-error"),
        _ => error.into(),
    })
}

/// Introduces several captures.
fn population_heading(timelines: &[Timeline]) -> String {
    let parts = timelines.iter().flat_map(|timeline| &timeline.capture().header().simulated);
    let parts = std::collections::BTreeSet::from_iter(parts.map(|part| figures::plain(part)));
    let simulated = format!("Simulated: {}.\n", Vec::from_iter(parts.clone()).join(", "));
    let duration = figures::clock(timelines.iter().map(Timeline::duration_s).sum(), 0);
    let simulated = if parts.is_empty() { "" } else { &simulated };
    format!("{} captures, {duration} in all\n{simulated}", timelines.len())
}

fn table(tuned: &Tuned, args: &Args) -> String {
    let goal = match args.max_stutter {
        Some(most) => format!("the least delay within {most} ms/s of stutter"),
        None => format!("the least cost at smoothness {}", args.smoothness.smoothness),
    };
    let (whom, figures) = match tuned.held_out {
        Some(_) => (
            format!(", in the {}", tuned.aim.title().to_lowercase()),
            output::table(&words::population(tuned), 1),
        ),
        None => {
            let columns = [("before", &tuned.before.mean), ("after", &tuned.after.mean)];
            (String::new(), output::figure_table(figures::MEASURES, &columns))
        }
    };
    format!("\n{}, tuned for {goal}{whom}\n{figures}\n", tuned.settings.engine().title)
}

/// The changes in the engine's own names, and as arguments.
fn changes(tuned: &Tuned, args: &Args) -> String {
    let mut text = String::new();
    let changes = tuned.changes.given().map(|(key, value)| format!(" --set {key}={value}"));
    let changes = String::from_iter(changes);
    if !changes.is_empty() {
        let code = as_code(&tuned.changes);
        text += &String::from_iter(code.lines().map(|line| format!("  {line}\n")));
        let engine = args.engine.argument_for(tuned.settings.engine());
        text += &format!("\nTo replay it: {engine}{changes}\n");
    }
    text
}

fn warnings(tuned: &Tuned) -> String {
    let mut text = String::new();
    let engine = tuned.settings.engine();
    let is_number = |spec: &&SettingSpec| matches!(spec.kind, Kind::Number | Kind::Integer);
    for spec in engine.settings().filter(is_number) {
        if engine.is_custom() && !spec.is_tuned_in(&tuned.settings) {
            text += &format!("`{}` was not searched: declare its `min` and `max`.\n", spec.key);
        }
    }
    text.extend(figures::uncorrected_clock(tuned).map(|warning| warning + "\n"));
    text
}

/// Who gains and who loses.
fn effects(tuned: &Tuned, names: &[String]) -> String {
    let tables = words::effect_tables(tuned, names, MAX_EFFECT_ROWS).concat();
    format!("{}\n{}\n", words::effect_counts(tuned), output::table(&tables, 1))
}

fn aim_parser() -> impl TypedValueParser<Value = Aim> {
    let named = |name: String| Aim::ALL.iter().copied().find(|aim| aim.name() == name);
    PossibleValuesParser::new(Aim::ALL.iter().map(|aim| aim.name()))
        .map(move |name| named(name).expect("clap has checked the name"))
}
