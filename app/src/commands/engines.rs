//! `snapscope engines`: the engines and their settings, as they describe themselves.

use anyhow::Result;
use serde_json::json;
use snapscope_core::{
    engine::{Engine, Kind, SettingSpec, Settings},
    event::Value,
};

use super::output;

const EXAMPLES: &str = "\
Examples:
  snapscope engines
  snapscope engines plasma
  snapscope engines --json";

/// Lists the engines and their settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only this engine
    #[arg(value_name = "NAME", value_parser = Engine::named)]
    engine: Option<&'static Engine>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let engines = Engine::all().filter(|&engine| args.engine.is_none_or(|only| only == engine));
    if args.json {
        output::print_json(&json!({ "engines": Vec::from_iter(engines.map(document)) }))
    } else {
        output::print(&text(&Vec::from_iter(engines)))
    }
}

fn document(engine: &'static Engine) -> serde_json::Value {
    let setting = |(spec, default): (&SettingSpec, Value)| {
        let is_number = matches!(spec.kind, Kind::Number | Kind::Integer);
        json!({
            "key": spec.key,
            "label": spec.label,
            "type": match spec.kind {
                Kind::Flag => "bool",
                Kind::Text => "text",
                Kind::Integer => "integer",
                _ => "number",
            },
            "unit": spec.unit.symbol(),
            "default": default,
            "follows_capture": spec.follows_capture(),
            "min": is_number.then_some(spec.range.start()),
            "max": is_number.then_some(spec.range.end()),
            "allowed": spec.allowed(),
            "native_name": spec.native_name,
            "help": spec.help,
        })
    };
    let settings = Vec::from_iter(Settings::from(engine).values().map(setting));
    json!({ "name": engine.name, "title": engine.title, "summary": engine.summary, "settings": settings })
}

/// Switching's settings are the same for all, so they are listed once.
fn text(engines: &[&'static Engine]) -> String {
    let own = |engine: &&'static Engine| {
        format!("{}: {}\n{}", engine.name, engine.summary, table(engine, false))
    };
    let switching = engines.iter().find(|engine| !engine.extrapolates()).map(|engine| {
        format!("Prediction switching, over any engine that interpolates:\n{}", table(engine, true))
    });
    Vec::from_iter(engines.iter().map(own).chain(switching)).join("\n")
}

fn table(engine: &'static Engine, is_for_switching: bool) -> String {
    let row = |(spec, default): (&SettingSpec, Value)| {
        let default = format!("{default} {}", spec.unit.symbol());
        let default = if spec.follows_capture() { "from the capture".into() } else { default };
        vec![spec.key.into(), default, spec.help.into()]
    };
    let defaults = Settings::from(engine);
    let values = defaults.values().filter(|(spec, _)| spec.is_for_switching() == is_for_switching);
    output::table(&Vec::from_iter(values.map(row)), 3)
}
