//! Builds and runs programs that use the single-file recorders.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use snapscope_core::event::{Event, Header};
use tempfile::TempDir;

const C_WARNINGS: &str =
    "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wdouble-promotion -Werror";
const SANITIZERS: &str =
    "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    JavaScript,
}

/// A built program, and the folder that it runs in.
pub struct Program {
    pub language: Language,
    pub folder: TempDir,
    entry: PathBuf,
}

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Program {
    /// The language's driver, which plays a script named by its first argument.
    pub fn driver(language: Language) -> Self {
        let name = match language {
            Language::C | Language::Cpp => "driver.c",
            Language::CSharp => "Driver.cs",
            Language::JavaScript => "driver.mjs",
        };
        Self::build(language, &[in_crate("tests/clients").join(name)])
    }

    pub fn build(language: Language, sources: &[PathBuf]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut entry = folder.path().join("program.exe");
        let clients = in_crate("clients");
        match language {
            Language::C | Language::Cpp => {
                let (compiler, dialect) = match language {
                    Language::C => ("gcc", ["-xc", "-std=c99"]),
                    _ => ("g++", ["-xc++", "-std=c++11"]),
                };
                let mut command = Command::new(compiler);
                command.args(dialect).args(C_WARNINGS.split(' ')).args(SANITIZERS.split(' '));
                run(command.arg("-I").arg(clients).args(sources).arg("-o").arg(&entry), "");
            }
            Language::CSharp => {
                let mut command = Command::new("mcs");
                command.args(["-warnaserror", "-checked", "-langversion:6"]);
                command.arg(format!("-out:{}", entry.display()));
                run(command.arg(clients.join("Snapscope.cs")).args(sources), "");
            }
            Language::JavaScript => entry.clone_from(&sources[0]),
        }
        Self { language, folder, entry }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(match self.language {
            Language::C | Language::Cpp => self.entry.as_path(),
            Language::CSharp => Path::new("mono"),
            Language::JavaScript => Path::new("node"),
        });
        if matches!(self.language, Language::CSharp | Language::JavaScript) {
            command.arg(&self.entry);
        }
        command.current_dir(&self.folder);
        command
    }

    /// As [`command`](Self::command), for a German user.
    pub fn command_with_decimal_comma(&self) -> Command {
        let locales = self.folder.path().join("locales");
        if fs::create_dir(&locales).is_ok() {
            let locale = locales.join("de_DE.ISO-8859-1");
            run(
                Command::new("localedef").args(["-i", "de_DE", "-f", "ISO-8859-1"]).arg(locale),
                "",
            );
        }
        let mut command = self.command();
        command.env("LOCPATH", locales).env("LC_ALL", "de_DE.ISO-8859-1");
        command.env("LANG", "de_DE.ISO-8859-1");
        command
    }
}

/// Runs `command`, which must succeed, and returns its output.
pub fn run(command: &mut Command, input: &str) -> String {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{text}");
    text
}

/// Reads a finished capture with the stock parsers, which forgive nothing.
pub fn parse(text: &str) -> (Header, Vec<Event>) {
    if !text.starts_with('{') {
        let document: snapscope_core::event::Document = ron::from_str(text).unwrap();
        return (document.header, document.events);
    }
    let (first, rest) = text.split_once('\n').unwrap();
    let mut first: serde_json::Value = serde_json::from_str(first).unwrap();
    let events = rest.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (serde_json::from_value(first["header"].take()).unwrap(), events)
}
