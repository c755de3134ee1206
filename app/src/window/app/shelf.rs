//! The files that are a click away.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{live::spool, window::source::File};

const MAX_RECENTS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shelf {
    pub recents: Vec<PathBuf>,
    /// The files that were opened together.
    #[serde(skip)]
    pub siblings: Vec<File>,
    #[serde(skip)]
    pub leftovers: Vec<spool::Leftover>,
}

impl Shelf {
    pub fn is_sibling(&self, file: &File) -> bool {
        self.siblings.iter().any(|sibling| sibling.path == file.path)
    }

    pub(super) fn remember(&mut self, path: &Path) {
        // Only text can be stored.
        let Some(path) = std::path::absolute(path).ok().filter(|it| it.to_str().is_some()) else {
            return;
        };
        self.recents.retain(|recent| *recent != path);
        self.recents.insert(0, path);
        self.recents.truncate(MAX_RECENTS);
    }
}
