//! Builds the samples of each language's manual, and runs the first.

use std::fs;

use snapscope_core::event::Event;
use tempfile::TempDir;

use crate::toolchain::{Language, Program, in_crate, parse, run};

pub fn run_samples(language: Language) {
    let (page, fence) = match language {
        Language::C | Language::Cpp => ("c", "c"),
        Language::CSharp => ("csharp", "csharp"),
        Language::JavaScript => ("javascript", "js"),
    };
    let page = fs::read_to_string(in_crate(&format!("../docs/{page}.md"))).unwrap();
    let opening = format!("```{fence}\n");
    let samples: Vec<_> =
        page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap()).collect();

    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let sources = match language {
        Language::C | Language::Cpp => vec![write("sample.c", &samples.concat())],
        Language::CSharp => (samples.iter().enumerate())
            .map(|(index, sample)| write(&format!("Sample{index}.cs"), sample))
            .chain([in_crate("tests/clients/StandIns.cs")])
            .collect(),
        // The page's other samples are run against the real libraries, by the app's tests.
        Language::JavaScript => {
            write("snapscope.mjs", include_str!("../../clients/snapscope.mjs"));
            vec![write("sample.mjs", samples[0])]
        }
    };
    let program = Program::build(language, &sources);
    run(&mut program.command(), "");

    let name = if language == Language::JavaScript { "session.jsonl" } else { "session.ron" };
    let (header, events) = parse(&fs::read_to_string(program.folder.path().join(name)).unwrap());
    assert_eq!(header.game.as_deref(), Some("arena"));
    assert_eq!(events.iter().map(Event::name).collect::<Vec<_>>(), ["Snapshot", "Frame", "Mark"]);
}
