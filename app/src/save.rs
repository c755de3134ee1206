//! Writes files so that a failure, a full disk or a kill never harms what was there.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result, ensure};
use snapscope_core::{clip::Clip, text::Syntax, timeline::Timeline};

use crate::import;

/// Two files that start alike are the same kind of output. The start is a table's whole header line, and
/// at least so many bytes, since the first line of JSON is only a bracket.
const LEAST_START_BYTES: u64 = 8;
const MAX_START_BYTES: u64 = 1 << 16;
/// A capture under one of these names would be taken for something else.
const OTHER_FORMATS: [&str; 8] = ["csv", "tsv", "xlsx", "html", "htm", "png", "pcap", "pcapng"];

static HAS_TAKEN_STDOUT: AtomicBool = AtomicBool::new(false);

/// Whether an output was named `-`. Nothing else may then be printed to standard output.
pub fn has_taken_stdout() -> bool {
    HAS_TAKEN_STDOUT.load(Ordering::Relaxed)
}

/// Gives `path` what `write` writes, once all of it is safely on disk. That is no capture, and so must not
/// take the place of anything that was recorded: a session cannot be recorded again.
pub fn atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write, |new| {
        // An earlier table of ours can be opened like anyone's.
        let is_earlier_output = start_of(path)? == start_of(new)?;
        ensure!(
            is_earlier_output || !import::is_recording(path),
            "it is a capture or a trace, and would be lost; choose another name, or delete it first"
        );
        Ok(())
    })
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?.take(MAX_START_BYTES));
    let mut start = Vec::new();
    file.by_ref().take(LEAST_START_BYTES).read_to_end(&mut start)?;
    file.read_until(b'\n', &mut start)?;
    Ok(start)
}

/// If a file is there, `may_replace` is asked first, with the path of the complete new one.
fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    may_replace: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let fill = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write(&mut out).and_then(|()| out.flush())
    };
    let save = || {
        if let Some(mut stream) = stream_at(path)? {
            // A reader that has seen enough, as `head` does, is no error.
            return match fill(&mut stream) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
                _ => Ok(()),
            };
        }
        let mut new = Replacement::of(path, ".snapscope-")?;
        let filled = fill(&mut new.file).map_err(anyhow::Error::from);
        let allowed =
            filled.and_then(|()| if path.exists() { may_replace(&new.path) } else { Ok(()) });
        allowed
            .and_then(|()| Ok(new.put_in_place()?))
            .inspect_err(|_| _ = fs::remove_file(&new.path))
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}

/// A standard stream, a pipe or a device. It is added to, even if the shell has made it a file.
fn stream_at(path: &Path) -> io::Result<Option<Box<dyn Write>>> {
    let is_descriptor = ["/dev/fd", "/proc/self/fd"].iter().any(|folder| path.starts_with(folder));
    Ok(Some(match path.to_str() {
        Some("-") => {
            HAS_TAKEN_STDOUT.store(true, Ordering::Relaxed);
            Box::new(io::stdout())
        }
        Some("/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1") => Box::new(io::stdout()),
        Some("/dev/stderr") => Box::new(io::stderr()),
        _ if is_descriptor || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) => {
            Box::new(File::options().append(true).open(path)?)
        }
        _ => return Ok(None),
    }))
}

/// A new file beside another, whose place it takes once it is complete.
pub struct Replacement {
    /// It ends as the other's does, which says how to write it.
    pub path: PathBuf,
    pub file: File,
    replaces: PathBuf,
}

impl Replacement {
    /// `path` need not exist. If it is a symbolic link, that stays, and the file that it points to is replaced.
    pub fn of(path: &Path, prefix: &str) -> io::Result<Self> {
        let replaces = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let permissions = fs::metadata(path).ok().map(|existing| existing.permissions());
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extensions = name.match_indices('.').rev().take(2).last().map(|(dot, _)| &name[dot..]);
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let (file, path) = tempfile::Builder::new()
            .prefix(prefix)
            .suffix(&OsString::from(extensions.unwrap_or_default()))
            .make_in(replaces.parent().unwrap_or(Path::new(".")), create)?
            .keep()?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { path, file, replaces })
    }

    /// As [`of`](Self::of), for a capture that is written as a game runs. `None` if there is nothing to lose.
    pub fn of_recording(path: &Path) -> io::Result<Option<Self>> {
        let holds_something = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        holds_something.then(|| Self::of(path, "new-")).transpose()
    }

    /// Puts it in place if it was all `written`. Otherwise both files are kept.
    pub fn finish(&self, written: Result<()>) -> Result<()> {
        written.and_then(|()| Ok(self.put_in_place()?)).with_context(|| {
            let [old, new] = [&self.replaces, &self.path].map(|path| path.display());
            format!("{old} is as it was, and what could be written is in {new}")
        })
    }

    fn put_in_place(&self) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, &self.replaces)
    }
}

/// Writes a capture as RON, or as JSON Lines for `.jsonl`. A further `.zst` or `.gz` compresses it.
pub fn clip(path: &Path, timeline: &Timeline, clip: &Clip) -> Result<()> {
    let name = path.to_string_lossy().to_lowercase();
    let inner_name = name.trim_end_matches(".zst").trim_end_matches(".gz");
    ensure!(
        !OTHER_FORMATS.iter().any(|format| inner_name.ends_with(&format!(".{format}"))),
        "cannot write {}: a capture is RON or JSON Lines, so end its name with .ron or .jsonl. For a \
         table, use `snapscope replay --frames`",
        path.display()
    );
    let write_text = |out: &mut dyn Write| {
        let syntax = Syntax::for_file_name(inner_name);
        let (header, events) = clip.events(timeline);
        let mut text = String::new();
        syntax.write_header(&mut text, &header);
        for event in events {
            syntax.write_event(&mut text, &event);
            out.write_all(text.as_bytes())?;
            text.clear();
        }
        out.write_all((text + syntax.ending()).as_bytes())
    };
    let write = |out: &mut dyn Write| match &name[inner_name.len()..] {
        ".zst" => {
            let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            write_text(&mut encoder).and_then(|()| encoder.do_finish())
        }
        ".gz" => {
            let mut encoder = flate2::write::GzEncoder::new(out, Default::default());
            write_text(&mut encoder).and_then(|()| encoder.try_finish())
        }
        _ => write_text(out),
    };
    replace(path, write, |_| Ok(()))
}

/// Refuses an output that is the input under any name.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    let real = |path| fs::canonicalize(path).ok().filter(|path| path.is_file());
    ensure!(
        real(output).is_none_or(|output| Some(output) != real(input)),
        "{} is the input, and would be lost; choose another name for the output",
        output.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use snapscope_core::{
        capture::Capture,
        event::{Header, Snapshot},
    };

    use super::*;

    #[test]
    fn only_a_capture_replaces_a_capture() {
        let folder = tempfile::tempdir().unwrap();
        let capture = Capture::from_events(Header::new(), [Snapshot::new(0.0).into()]);
        let timeline = Timeline::new(capture).unwrap();
        for name in ["a.ron", "a.jsonl", "a.ron.zst", "a.jsonl.gz"] {
            let path = folder.path().join(name);
            clip(&path, &timeline, &Clip::new()).unwrap();
            clip(&path, &timeline, &Clip::new()).unwrap();
            let saved = fs::read(&path).unwrap();
            let error = atomically(&path, |out| out.write_all(b"time,speed")).unwrap_err();
            assert!(format!("{error:#}").contains("is a capture"), "{error:#}");
            assert_eq!(fs::read(&path).unwrap(), saved);
        }
    }

    #[test]
    fn earlier_output_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        for text in
            ["", "time,at,sent\n0,1,1\n", "<!DOCTYPE html>", "{\n  \"engine\": \"fixed\"\n}"]
        {
            fs::write(&path, text).unwrap();
            let new = format!("{text}new");
            atomically(&path, |out| out.write_all(new.as_bytes())).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), new);
        }
    }

    #[test]
    fn a_users_table_that_only_begins_like_ours_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.csv");
        let rows = String::from_iter((0..20).map(|row| format!("{row}.05,{row}.0\n")));
        let table = format!("arrived_s,sent_s\n{rows}");
        fs::write(&path, &table).unwrap();
        let ours = |out: &mut dyn Write| out.write_all(b"arrived_s,clock,shown\n");
        assert!(format!("{:#}", atomically(&path, ours).unwrap_err()).contains("would be lost"));
        assert_eq!(fs::read_to_string(&path).unwrap(), table);
    }

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.ron");
        fs::write(&path, "old").unwrap();
        let full_disk = |out: &mut dyn Write| {
            out.write_all(&[b'x'; 1 << 20])?;
            Err(io::ErrorKind::StorageFull.into())
        };
        assert!(atomically(&path, full_disk).unwrap_err().to_string().contains("old.ron"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
