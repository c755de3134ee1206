//! Holds a live capture in memory and on disk, both of bounded size.
//!
//! Once the capture is half as large as it may be, a second copy begins from that moment. When the
//! first is full, the second takes its place. So there is always one whole capture to show or to
//! recover, and nothing is ever read twice over to trim it.

use std::{
    fs::File,
    io::Write,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use snapscope_core::text::{Reader, Syntax};

use super::{Sink, Stitcher, Update, spool::Spool};
use crate::sync::lock;

/// What an event takes in memory, however short its line.
const BYTES_PER_EVENT: usize = 192;

/// What the window's thread reads.
#[derive(Default)]
pub(super) struct Published {
    pub(super) update: Option<Update>,
    pub(super) spool_path: Option<PathBuf>,
}

pub(super) struct Store {
    /// Taken when the spool is made, which is not before a game connects.
    spool_folder: Option<PathBuf>,
    spool: Option<Spool>,
    max_bytes: u64,
    current: Generation,
    next: Option<Generation>,
    generation: u64,
    published: Arc<Mutex<Published>>,
}

/// One copy of the capture, from some moment on.
#[derive(Default)]
struct Generation {
    reader: Reader,
    /// The reader met one of its limits, and takes no more.
    is_full: bool,
    file: Option<File>,
    bytes: u64,
}

impl Generation {
    /// Whichever of the file and the reader fails, the other goes on.
    fn write(&mut self, text: &str) -> Result<()> {
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        self.bytes += text.len().max(lines * BYTES_PER_EVENT) as u64;
        let spooled = self.file.as_mut().map_or(Ok(()), |file| file.write_all(text.as_bytes()));
        if spooled.is_err() {
            self.file = None;
        }
        if !self.is_full {
            self.reader.feed(text.as_bytes()).inspect_err(|_| self.is_full = true)?;
        }
        spooled.context("cannot spool to disk, so save this capture before closing it")
    }
}

impl Store {
    pub(super) fn new(
        spool_folder: Option<PathBuf>,
        max_bytes: u64,
        published: Arc<Mutex<Published>>,
    ) -> Self {
        let current = Generation::default();
        Self { spool_folder, spool: None, max_bytes, current, next: None, generation: 0, published }
    }

    fn open_spool(&mut self, syntax: Syntax) -> Result<()> {
        let Some(folder) = self.spool_folder.take() else { return Ok(()) };
        let (spool, file) = Spool::create(&folder, syntax)
            .with_context(|| format!("cannot spool to {}", folder.display()))?;
        lock(&self.published).spool_path = Some(spool.path().into());
        self.spool = Some(spool);
        self.current.file = Some(file);
        Ok(())
    }

    /// Starts the second copy, or puts it in the place of the first, if either is due.
    fn rotate(&mut self, stitcher: &Stitcher) -> Result<()> {
        let mut promoted = Ok(());
        if let Some(next) = self.next.take_if(|_| self.current.bytes >= self.max_bytes) {
            self.current = next;
            self.generation += 1;
            if let Some(spool) = &self.spool
                && self.current.file.is_some()
            {
                promoted = spool.promote_next();
            }
        }
        if self.next.is_none() && self.current.bytes >= self.max_bytes / 2 {
            let next = self.next.insert(Generation::default());
            let created = self.spool.as_ref().map(Spool::create_next).transpose();
            let created = created.map(|file| next.file = file);
            next.write(&stitcher.opening())?;
            promoted = promoted.and(created);
        }
        promoted.context("cannot spool to disk, so save this capture before closing it")
    }
}

impl Sink for Store {
    fn syntax(&self) -> Option<Syntax> {
        None
    }

    fn write(&mut self, text: &str, stitcher: &Stitcher) -> Result<()> {
        let opened = self.open_spool(stitcher.syntax());
        let written = self.current.write(text);
        let written_again = self.next.as_mut().map_or(Ok(()), |next| next.write(text));
        opened.and(written).and(written_again).and(self.rotate(stitcher))
    }

    fn flush(&mut self) -> Result<()> {
        let update = Update { capture: self.current.reader.capture(), generation: self.generation };
        // Bound to a name, so that an update that nobody took is freed outside the lock.
        let _untaken = lock(&self.published).update.replace(update);
        Ok(())
    }

    fn finish(self) -> Result<()> {
        if let (Some(spool), Some(mut file)) = (&self.spool, self.current.file) {
            file.write_all(spool.syntax().ending().as_bytes())?;
        }
        Ok(())
    }
}
