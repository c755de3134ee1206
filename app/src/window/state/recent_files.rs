//! The files that are a click away.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::origin::{File, Origin};
use crate::live::spool::Leftover;

const MAX_RECENT: usize = 8;

/// This is what the window saves from one run to the next, so its stored names must not change.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecentFiles {
    /// Absolute paths, the newest first.
    #[serde(rename = "recents")]
    pub paths: Vec<PathBuf>,
    /// The files that were last named or dropped at once.
    #[serde(skip)]
    pub opened_together: Vec<File>,
    /// What earlier live sessions left on disk.
    #[serde(skip)]
    pub spools: Vec<Leftover>,
}

impl RecentFiles {
    pub fn is_among_opened_together(&self, file: &File) -> bool {
        self.opened_together.iter().any(|other| other.path == file.path)
    }

    /// The user's settings go along to the same file, and to one that was opened together with it.
    pub fn share_choices(&self, from: &Origin, to: &Origin) -> bool {
        let Some((from, to)) = from.file().zip(to.file()) else { return false };
        from.path == to.path
            || (self.is_among_opened_together(from) && self.is_among_opened_together(to))
    }

    pub fn remember(&mut self, absolute_path: PathBuf) {
        // A path that is not text cannot be stored.
        if absolute_path.to_str().is_some() {
            self.paths.retain(|recent| *recent != absolute_path);
            self.paths.insert(0, absolute_path);
            self.paths.truncate(MAX_RECENT);
        }
    }
}
