//! Asks for a file: with the system's dialog, or where there is none, by its name.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use egui::{Context, Grid, Ui};

use super::{Dialog, field, footer, start_in};
use crate::window::{
    action::{Action, Actions},
    session::Session,
    theme::Palette,
    worker::Job,
};

/// A missing dialog looks like a cancelled one, but no person cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    SaveClip,
    SaveReport,
    SaveSettings,
    LoadSettings,
    Link,
}

impl Purpose {
    pub fn is_saving(self) -> bool {
        matches!(self, Self::SaveClip | Self::SaveReport | Self::SaveSettings)
    }

    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a capture or a trace",
            Self::SaveClip => "Save a clip",
            Self::SaveReport => "Save a report",
            Self::SaveSettings => "Save the settings",
            Self::LoadSettings => "Load settings",
            Self::Link => "Use the link of another file",
        }
    }

    fn suggestion(self) -> &'static str {
        match self {
            Self::SaveClip => "clip.ron.zst",
            Self::SaveReport => "report.html",
            Self::SaveSettings => "settings.json",
            _ => "",
        }
    }
}

/// The system's dialog, on a thread of its own.
pub struct Picker {
    purpose: Purpose,
    job: Option<Job<(Option<PathBuf>, Duration)>>,
}

impl Picker {
    pub fn start(purpose: Purpose, session: Option<&Session>, ctx: &Context) -> Self {
        let folder = session
            .and_then(|it| it.source.origin.file()?.path.parent())
            .and_then(|it| std::path::absolute(it).ok());
        let ask = move |_: &_| {
            let dialog = rfd::FileDialog::new().set_title(purpose.title());
            let dialog = folder.into_iter().fold(dialog, rfd::FileDialog::set_directory);
            let started = Instant::now();
            let path = match purpose {
                _ if cfg!(test) => None,
                _ if purpose.is_saving() => dialog.set_file_name(purpose.suggestion()).save_file(),
                _ => dialog.pick_file(),
            };
            (path, started.elapsed())
        };
        Self { purpose, job: Some(Job::spawn("picker", ctx, ask)) }
    }

    pub fn is_done(&mut self, actions: &mut Actions) -> bool {
        let purpose = self.purpose;
        match Job::finished(&mut self.job) {
            Some((Some(path), _)) => actions.push(Action::Picked(purpose, path)),
            Some((None, took)) if took < QUICKEST_CANCEL => {
                actions
                    .push(Action::show(TypedPath { purpose, text: purpose.suggestion().into() }));
            }
            _ => {}
        }
        self.job.is_none()
    }
}

struct TypedPath {
    purpose: Purpose,
    text: String,
}

impl Dialog for TypedPath {
    fn title(&self) -> String {
        self.purpose.title().into()
    }

    fn ui(&mut self, ui: &mut Ui, _: Option<&mut Session>, actions: &mut Actions) {
        ui.weak("This desktop has no file dialog, so type the file's name.");
        Grid::new("path")
            .num_columns(2)
            .show(ui, |ui| start_in(&field(ui, "Path", &mut self.text, "")));
        let path = typed_path(&self.text);
        let replaces = self.purpose.is_saving() && path.is_file();
        if replaces {
            ui.colored_label(Palette::of(ui).warning, "That file exists.");
        }
        let verb = if replaces {
            "Replace"
        } else if self.purpose.is_saving() {
            "Save"
        } else {
            "Open"
        };
        if footer(ui, Some(verb)) {
            actions.push(Action::Picked(self.purpose, path));
        }
    }
}

/// A path as it is pasted or typed: perhaps in quotes, or from `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    in_home.map_or(path.into(), |(rest, home)| home.join(rest))
}
