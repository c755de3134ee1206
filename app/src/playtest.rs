//! The files of a playtest: finds them in folders, and judges them on every core.

use std::{
    collections::HashSet,
    fs, io,
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, anyhow, ensure};
use snapscope_core::{timeline::Timeline, triage::CaptureSummary};

use crate::figures::plain;

/// A file with one of these in its name was meant to be read. Not `json`, `log` or `txt`: some of those
/// can be imported, but most that lie among captures are something else.
const CAPTURE_EXTENSIONS: [&str; 7] = ["ron", "jsonl", "ndjson", "csv", "tsv", "pcap", "pcapng"];

/// What came of one file.
pub enum Judged {
    Capture(Box<CaptureSummary>),
    Unreadable(anyhow::Error),
    /// It lay in a folder, and is no capture by its content or its name.
    Other,
}

/// How many games their headers name.
pub fn game_count(timelines: &[Timeline]) -> usize {
    let games = timelines.iter().filter_map(|timeline| timeline.capture().header().game.as_ref());
    HashSet::<_>::from_iter(games).len()
}

/// The files among `paths`, and those under the folders among them.
pub fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut walked = HashSet::new();
    for path in paths {
        if path.is_dir() { walk(path, &mut walked, &mut files) } else { files.push(path.clone()) }
    }
    ensure!(!files.is_empty(), "there is no file in {}", paths[0].display());
    Ok(files)
}

/// Judges `files` on the threads of the current pool, and hands each to `take` as it is done. `named`
/// are the paths that the user gave.
///
/// Each thread takes one file at a time, so that no more captures are in memory than there are cores. A
/// parallel iterator would start on further files whenever one waits for a parallel part of its own.
pub fn judge_all(
    files: &[PathBuf],
    named: &[PathBuf],
    judge: impl Fn(&Path) -> Result<CaptureSummary> + Sync,
    take: impl Fn(&Path, Judged) -> ControlFlow<()> + Sync,
) {
    let next = AtomicUsize::new(0);
    rayon::broadcast(|_| {
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            let judged = match catch_unwind(AssertUnwindSafe(|| judge(file))) {
                Ok(Ok(summary)) => Judged::Capture(Box::new(summary)),
                Ok(Err(_)) if !named.contains(file) && !may_hold_captures(file) => Judged::Other,
                Ok(Err(error)) => Judged::Unreadable(error),
                Err(_) => Judged::Unreadable(anyhow!(
                    "cannot judge {}: that is a bug in snapscope; please report it",
                    file.display()
                )),
            };
            if take(file, judged).is_break() {
                break;
            }
        }
    });
}

fn may_hold_captures(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut extensions = name.split('.').skip(1);
    extensions.any(|extension| CAPTURE_EXTENSIONS.contains(&extension)) || path.is_dir()
}

/// In order of name, without hidden files and Markdown. A link may lead to a folder that has been `walked`.
fn walk(folder: &Path, walked: &mut HashSet<PathBuf>, files: &mut Vec<PathBuf>) {
    if fs::canonicalize(folder).is_ok_and(|real| !walked.insert(real)) {
        return;
    }
    let list =
        || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    // A folder that cannot be listed is passed on as a file, so that it is reported as skipped.
    let Ok(mut paths) = list() else { return files.push(folder.into()) };
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name.ends_with(".md") {
            continue;
        } else if path.is_file() || !path.exists() {
            files.push(path);
        } else if path.is_dir() {
            walk(&path, walked, files);
        }
    }
}

/// Names files by their path from the deepest folder that holds all that the user gave.
pub struct Namer {
    folder: PathBuf,
}

impl Namer {
    pub fn new(named: &[PathBuf]) -> Self {
        let holds_all = |folder: &&Path| named.iter().all(|path| path.starts_with(folder));
        let folder = named.first().and_then(|first| first.ancestors().find(holds_all));
        Self { folder: folder.map(Into::into).unwrap_or_default() }
    }

    /// It is fit to be shown.
    pub fn name(&self, file: &Path) -> String {
        let inside = file.strip_prefix(&self.folder).ok().filter(|_| file != self.folder);
        plain(&inside.unwrap_or(file).to_string_lossy())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_only_what_tells_the_files_apart() {
        let name = |named: &[&str], file: &str| {
            Namer::new(&Vec::from_iter(named.iter().map(PathBuf::from))).name(Path::new(file))
        };
        assert_eq!(name(&["runs/mon"], "runs/mon/a.ron"), "a.ron");
        assert_eq!(name(&["runs/mon", "runs/tue"], "runs/mon/a.ron"), "mon/a.ron");
        assert_eq!(name(&["/runs", "b.ron"], "/runs/a.ron"), "/runs/a.ron");
        assert_eq!(name(&["runs/a.ron"], "runs/a.ron"), "runs/a.ron");
    }
}
