//! Writes the capture to a file, and carries on after a full disk.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    time::{Duration, Instant},
};

use snapscope_core::{
    event::{Event, Header},
    text::Syntax,
};

use crate::{Error, backlog::Backlog, error::Errors};

/// A crash loses at most this much.
const FLUSH_INTERVAL: Duration = Duration::from_millis(100);
const WRITE_BYTES: usize = 64 << 10;

/// Where a capture's bytes go.
pub(crate) struct Target {
    name: String,
    pub(crate) syntax: Syntax,
    out: Out,
}

enum Out {
    Plain(Box<dyn Write + Send>),
    #[cfg(feature = "zstd")]
    Compressed(zstd::Encoder<'static, File>),
}

impl Target {
    pub(crate) fn custom(out: Box<dyn Write + Send>, syntax: Syntax) -> Self {
        Self { name: "the capture".into(), syntax, out: Out::Plain(out) }
    }

    pub(crate) fn create(path: &Path, overwrite: bool) -> Result<Self, Error> {
        let name = path.display().to_string();
        let compressed = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zst"));
        if compressed && !cfg!(feature = "zstd") {
            let reason = "turn on the `zstd` feature of snapscope-recorder, or leave out `.zst`";
            return Err(Error::FileName { path: path.into(), reason });
        }

        let holds_nothing = fs::metadata(path).is_ok_and(|file| file.len() == 0);
        let file =
            if overwrite || holds_nothing { File::create(path) } else { File::create_new(path) };
        let out = file.and_then(|file| match compressed {
            #[cfg(feature = "zstd")]
            true => zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL).map(Out::Compressed),
            _ => Ok(Out::Plain(Box::new(file))),
        });
        match out {
            Ok(out) => Ok(Self { syntax: Syntax::for_file_name(&name), name, out }),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                Err(Error::Exists { path: path.into() })
            }
            Err(cause) => Err(Error::Write { target: name, cause }),
        }
    }

    fn write(&mut self, backlog: &mut Backlog, flush: bool) -> Result<(), Error> {
        let mut out: &mut dyn Write = match &mut self.out {
            Out::Plain(out) => out,
            #[cfg(feature = "zstd")]
            Out::Compressed(out) => out,
        };
        let written = backlog.write_to(&mut out);
        let flushed = written.and_then(|()| if flush { out.flush() } else { Ok(()) });
        flushed.map_err(|cause| Error::Write { target: self.name.clone(), cause })
    }

    /// Writes the rest of a capture and its ending.
    pub(crate) fn finish(mut self, mut rest: Backlog) -> Result<(), Error> {
        rest.push_ending();
        self.write(&mut rest, true)?;
        #[cfg(feature = "zstd")]
        if let Out::Compressed(out) = self.out {
            out.finish().map_err(|cause| Error::Write { target: self.name, cause })?;
        }
        Ok(())
    }
}

pub(crate) struct FileSink {
    pub(crate) target: Target,
    backlog: Backlog,
    errors: Errors,
    next_flush: Instant,
    /// The last write failed, and the game has been told.
    failing: bool,
}

impl FileSink {
    pub(crate) fn new(target: Target, header: &Header, errors: Errors) -> Self {
        let mut opening = String::new();
        target.syntax.write_header(&mut opening, header);
        let backlog = Backlog::new(target.syntax, opening);
        Self { target, backlog, errors, next_flush: Instant::now(), failing: false }
    }

    pub(crate) fn push(&mut self, event: &Event, line: &str) {
        self.backlog.push(event, line);
        if self.backlog.len() >= WRITE_BYTES && !self.failing {
            self.write(false);
        }
    }

    pub(crate) fn flush_if_due(&mut self) {
        if Instant::now() >= self.next_flush {
            self.flush();
        }
    }

    pub(crate) fn flush(&mut self) {
        self.next_flush = Instant::now() + FLUSH_INTERVAL;
        self.write(true);
    }

    fn write(&mut self, flush: bool) {
        let result = self.target.write(&mut self.backlog, flush);
        let was_failing = std::mem::replace(&mut self.failing, result.is_err());
        if let Err(error) = result
            && !was_failing
        {
            self.errors.report(error);
        }
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        self.target.finish(self.backlog)
    }
}
