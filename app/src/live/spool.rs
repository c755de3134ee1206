//! The files that keep a live capture safe from a crash or a closed window.
//!
//! A spool is an ordinary capture named `live-….ron` or `.jsonl`. Beside it, a `.lock` file is
//! locked for as long as it is written, and a `.next` file may hold its newer half.

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use snapscope_core::text::Syntax;

const PREFIX: &str = "live-";
/// Past either limit, starting a new spool deletes the oldest leftovers.
const MAX_LEFTOVERS: usize = 10;
const MAX_LEFTOVER_BYTES: u64 = 3 << 30;

/// A spool that nobody is writing.
#[derive(Clone, Debug, PartialEq)]
pub struct Leftover {
    /// It opens like any capture.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// When it was last written.
    pub modified: SystemTime,
}

/// The spools in `folder` that a crash or a closed window left, newest first.
pub fn leftovers(folder: &Path) -> Vec<Leftover> {
    let leftover = |entry: fs::DirEntry| {
        let path = entry.path();
        if !is_spool(&path) || is_in_use(&path) {
            return None;
        }
        let metadata = entry.metadata().ok()?;
        Some(Leftover { path, bytes: metadata.len(), modified: metadata.modified().ok()? })
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(leftover).collect();
    found.sort_by_key(|leftover| Reverse(leftover.modified));
    found
}

/// Deletes a spool. Any other file, and a spool that is being written, is refused.
pub fn discard(path: &Path) -> io::Result<()> {
    if !is_spool(path) || is_in_use(path) {
        return Err(io::Error::other(format!("{} is not a leftover spool", path.display())));
    }
    remove_side_files(path);
    fs::remove_file(path)
}

fn is_spool(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
        && path.extension().is_some_and(|end| end == "ron" || end == "jsonl")
}

fn is_in_use(path: &Path) -> bool {
    let lock = File::open(path.with_extension("lock"));
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn remove_side_files(path: &Path) {
    for extension in ["next", "lock"] {
        let _ = fs::remove_file(path.with_extension(extension));
    }
}

/// The name of a spool that is being written.
pub(super) struct Spool {
    path: PathBuf,
    syntax: Syntax,
    /// A separate file, since on Windows a lock also keeps readers out.
    _lock: File,
}

impl Spool {
    pub(super) fn create(folder: &Path, syntax: Syntax) -> io::Result<(Self, File)> {
        fs::create_dir_all(folder)?;
        let mut kept_bytes = 0;
        for (newer_count, leftover) in leftovers(folder).iter().enumerate() {
            remove_side_files(&leftover.path);
            kept_bytes += leftover.bytes;
            if newer_count >= MAX_LEFTOVERS || kept_bytes > MAX_LEFTOVER_BYTES {
                let _ = discard(&leftover.path);
            }
        }

        let (lock, lock_path) =
            tempfile::Builder::new().prefix(PREFIX).suffix(".lock").tempfile_in(folder)?.keep()?;
        // Where a file system has no locks, spooling still beats not spooling.
        let _ = lock.try_lock();
        let path = lock_path.with_extension(if syntax == Syntax::Json { "jsonl" } else { "ron" });
        let file = File::create_new(&path)?;
        Ok((Self { path, syntax, _lock: lock }, file))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn syntax(&self) -> Syntax {
        self.syntax
    }

    pub(super) fn create_next(&self) -> io::Result<File> {
        File::create(self.path.with_extension("next"))
    }

    /// Puts the file from [`create_next`](Self::create_next) in the spool's place.
    pub(super) fn promote_next(&self) -> io::Result<()> {
        fs::rename(self.path.with_extension("next"), &self.path)
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        remove_side_files(&self.path);
    }
}
