//! A file's content as a stream: decompressed, decoded, of bounded size, and with reports of progress.

use std::{
    cell::{Cell, RefCell},
    fmt,
    io::{self, Cursor, Read},
    ops::ControlFlow,
    path::Path,
    rc::Rc,
};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use snapscope_core::{
    capture::{Builder, Capture},
    text::Reader,
};

/// How much of a file importers see, to recognise it.
const START_BYTES: u64 = 64 << 10;
const REPORT_EVERY_BYTES: u64 = 1 << 20;
/// A compressed file may grow to this, and `MAX_GROWTH` times its own size besides.
const FREE_DECOMPRESSED_BYTES: u64 = 64 << 20;
const MAX_GROWTH: u64 = 500;
const MAX_DECOMPRESSED_BYTES: u64 = 16 << 30;
/// For the formats that are read whole.
const MAX_TEXT_BYTES: u64 = 256 << 20;

/// What to say of a file that [`is_binary`] where text was expected.
pub const NOT_TEXT: &str = "it cannot be decoded as text, which must be UTF-8, or UTF-16 with a \
    byte-order mark; if it is text, save it as UTF-8";

pub(super) type OnProgress<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

/// How far loading has come.
pub struct Progress<'a> {
    /// The share of the file that has been read, from 0 to 1.
    pub fraction: f32,
    reader: Option<&'a mut Reader>,
}

impl Progress<'_> {
    /// What has been read so far, at little cost. Only a capture that is opened as it is has this,
    /// and each one that it gives extends the one before.
    pub fn capture(&mut self) -> Option<Capture> {
        self.reader.as_mut().map(|reader| reader.capture())
    }
}

/// The error of a load that its caller stopped.
#[derive(Clone, Copy, Debug)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

pub(super) type Bytes<'a> = Box<dyn Read + 'a>;

/// A file as it is stored.
pub(super) struct RawFile<'a> {
    /// It is only for messages.
    pub(super) path: &'a Path,
    pub(super) bytes: Bytes<'a>,
    /// Zero for a pipe.
    pub(super) size: u64,
}

impl<'a> RawFile<'a> {
    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Gives the content to `parse`. Any error names the file.
    pub(super) fn read_with<T>(
        self,
        on_progress: OnProgress<'a>,
        parse: impl FnOnce(&mut ByteStream<'_>) -> Result<T>,
    ) -> Result<T> {
        let read = || {
            let mut stream = ByteStream::new(self.bytes, self.size, on_progress)?;
            let parsed = parse(&mut stream);
            // A parser may take a failure to read for the end of the file, or word it badly.
            stream.status.failure.take().map_or(parsed, Err)
        };
        read().with_context(|| format!("cannot open {}", self.path.display()))
    }
}

/// What the readers inside a [`ByteStream`] have found. They share it, since each hides the last.
#[derive(Default)]
struct StreamStatus {
    file_bytes: Cell<u64>,
    /// Why decompressing stopped early. What came before is still used.
    damage: RefCell<Option<String>>,
    /// Why the file cannot be used.
    failure: RefCell<Option<anyhow::Error>>,
}

impl StreamStatus {
    fn fail(&self, error: impl Into<anyhow::Error>) -> io::Error {
        let mut failure = self.failure.borrow_mut();
        io::Error::other(failure.get_or_insert(error.into()).to_string())
    }
}

pub(super) struct ByteStream<'a> {
    start: Vec<u8>,
    bytes: Bytes<'a>,
    size: u64,
    status: Rc<StreamStatus>,
    on_progress: OnProgress<'a>,
    unreported_bytes: u64,
}

impl<'a> ByteStream<'a> {
    fn new(file: impl Read + 'a, size: u64, on_progress: OnProgress<'a>) -> Result<Self> {
        let status = Rc::new(StreamStatus::default());
        let (start, bytes) = peek(CountingReader { file, status: status.clone() })?;
        let decompressed = |decoder| -> Bytes<'a> {
            Box::new(Decompressor { decoder, bytes: 0, size, status: status.clone() })
        };
        let bytes = match start[..] {
            [0x1f, 0x8b, ..] => decompressed(Box::new(flate2::read::MultiGzDecoder::new(bytes))),
            // A frame of zstd, or one of the skippable frames that may come before it.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                decompressed(Box::new(zstd::Decoder::new(bytes)?))
            }
            _ => bytes,
        };
        // What has no byte-order mark passes through unchanged, packet captures included.
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let (start, bytes) = peek(decoded)?;
        if start.is_empty()
            && let Some(damage) = status.damage.take()
        {
            return Err(anyhow!("it is compressed, and damaged from the start ({damage})"));
        }
        Ok(Self { start, bytes, size, status, on_progress, unreported_bytes: 0 })
    }

    /// The first bytes, which reading gives again.
    pub(super) fn start(&self) -> &[u8] {
        &self.start
    }

    /// The share of the file that has been read.
    pub(super) fn fraction(&self) -> f32 {
        self.status.file_bytes.get().min(self.size) as f32 / self.size.max(1) as f32
    }

    /// Tells the caller how far loading has come.
    pub(super) fn report(&mut self, fraction: f32, reader: Option<&mut Reader>) -> io::Result<()> {
        self.unreported_bytes = 0;
        match (self.on_progress)(Progress { fraction, reader }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(self.status.fail(Cancelled)),
        }
    }

    /// The stream with no reports of progress, for an importer that calls [`report`](Self::report) itself.
    pub(super) fn unreported(&mut self) -> &mut dyn Read {
        &mut self.bytes
    }

    /// The whole content. What is not UTF-8, such as the accents of a Windows code page, becomes
    /// [`char::REPLACEMENT_CHARACTER`].
    pub(super) fn text(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_TEXT_BYTES,
            "it holds more than {} MiB of text; split it into parts",
            MAX_TEXT_BYTES >> 20
        );
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// An empty capture that warns of what was wrong with the stream.
    pub(super) fn warnings(&self) -> Capture {
        let mut builder = Builder::default();
        if let Some(damage) = self.status.damage.take() {
            let message = format!(
                "the compressed data is cut off or damaged ({damage}); what came before was kept"
            );
            builder.warn(None, message);
        }
        builder.finish()
    }
}

impl Read for ByteStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unreported_bytes >= REPORT_EVERY_BYTES {
            self.report(self.fraction(), None)?;
        }
        let most = buffer.len().min(REPORT_EVERY_BYTES as usize);
        self.bytes.read(&mut buffer[..most]).inspect(|&len| self.unreported_bytes += len as u64)
    }
}

/// The first bytes of a stream, and the whole of it again.
fn peek<'a>(mut bytes: impl Read + 'a) -> io::Result<(Vec<u8>, Bytes<'a>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Whether more than one byte in a hundred is a control character that no text has.
pub(super) fn is_binary(start: &[u8]) -> bool {
    start.iter().filter(|&&byte| byte < b'\t').count() * 100 > start.len()
}

struct CountingReader<R> {
    file: R,
    status: Rc<StreamStatus>,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.file.read(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                Err(self.status.fail(error))
            }
            read => read.inspect(|&len| self.status.file_bytes.update(|sum| sum + len as u64)),
        }
    }
}

/// Takes damaged data for the end of the file, and fails on data that grows past the limit.
struct Decompressor<'a> {
    decoder: Bytes<'a>,
    bytes: u64,
    size: u64,
    status: Rc<StreamStatus>,
}

impl Read for Decompressor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.decoder.read(buffer).unwrap_or_else(|error| {
            self.status.damage.replace(Some(error.to_string()));
            self.decoder = Box::new(io::empty());
            0
        });
        self.bytes += len as u64;
        // A pipe has no size, so what has been read of it counts.
        let size = self.size.max(self.status.file_bytes.get());
        let limit = size.saturating_mul(MAX_GROWTH).saturating_add(FREE_DECOMPRESSED_BYTES);
        let limit = limit.min(MAX_DECOMPRESSED_BYTES);
        if self.bytes > limit {
            return Err(self.status.fail(anyhow!(
                "it decompresses to more than {} MiB, the limit for a file of its size; if \
                 you trust it, decompress it first",
                limit >> 20
            )));
        }
        Ok(len)
    }
}
