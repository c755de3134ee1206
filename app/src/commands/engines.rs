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
        output::print(&Vec::from_iter(engines.map(text)).join("\n"))
    }
}

fn document(engine: &'static Engine) -> serde_json::Value {
    let setting = |(spec, default): (&SettingSpec, Value)| {
        let is_number = spec.kind != Kind::Flag;
        json!({
            "key": spec.key,
            "label": spec.label,
            "type": match spec.kind {
                Kind::Flag => "bool",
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

fn text(engine: &'static Engine) -> String {
    let row = |(spec, default): (&SettingSpec, Value)| {
        let default = format!("{default} {}", spec.unit.symbol());
        let default = if spec.follows_capture() { "from the capture".into() } else { default };
        vec![spec.key.into(), default, spec.help.into()]
    };
    let rows = Vec::from_iter(Settings::from(engine).values().map(row));
    format!("{}: {}\n{}", engine.name, engine.summary, output::table(&rows, 3))
}
