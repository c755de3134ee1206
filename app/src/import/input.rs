//! A file's content as a stream: decompressed, in UTF-8 if it was UTF-16, watched and bounded.

use std::{
    cell::{Cell, RefCell},
    fmt,
    io::{self, Cursor, Read},
    ops::ControlFlow,
    rc::Rc,
};

use anyhow::{Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use snapscope_core::{
    capture::{Builder, Capture},
    text::Reader,
};

/// How much of a file importers see, to recognise it.
const START_BYTES: u64 = 64 << 10;
const WATCH_EVERY_BYTES: u64 = 1 << 20;
/// A compressed file may grow to this, and `MAX_GROWTH` times its own size besides.
const FREE_DECOMPRESSED_BYTES: u64 = 64 << 20;
const MAX_GROWTH: u64 = 500;
const MAX_DECOMPRESSED_BYTES: u64 = 16 << 30;
/// For the formats that are read whole.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub(super) type Watch<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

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

/// The error of a load that its watcher stopped.
#[derive(Clone, Copy, Debug)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

type Bytes<'a> = Box<dyn Read + 'a>;

/// What the layers of the stream have to tell.
#[derive(Default)]
struct Tally {
    file_bytes: Cell<u64>,
    damage: RefCell<Option<String>>,
    failure: RefCell<Option<anyhow::Error>>,
}

impl Tally {
    fn fail(&self, error: impl Into<anyhow::Error>) -> io::Error {
        let mut failure = self.failure.borrow_mut();
        io::Error::other(failure.get_or_insert(error.into()).to_string())
    }
}

pub(super) struct Input<'a> {
    start: Vec<u8>,
    bytes: Bytes<'a>,
    size: u64,
    tally: Rc<Tally>,
    watch: Watch<'a>,
    unwatched_bytes: u64,
}

impl<'a> Input<'a> {
    pub(super) fn new(file: impl Read + 'a, size: u64, watch: Watch<'a>) -> Result<Self> {
        let tally = Rc::new(Tally::default());
        let (mut start, mut bytes) = peek(Counted { file, tally: tally.clone() })?;
        let unpacked = |decoder| Unpacked { decoder, bytes: 0, size, tally: tally.clone() };
        match start[..] {
            [0x1f, 0x8b, ..] => {
                (start, bytes) = peek(unpacked(Box::new(flate2::read::MultiGzDecoder::new(bytes))))?
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                (start, bytes) = peek(unpacked(Box::new(zstd::Decoder::new(bytes)?)))?
            }
            _ => {}
        }
        if let Some(encoding) = utf16(&start) {
            let mut decoder = DecodeReaderBytesBuilder::new();
            (start, bytes) = peek(decoder.encoding(Some(encoding)).strip_bom(true).build(bytes))?;
        }
        if start.starts_with("\u{feff}".as_bytes()) {
            bytes.read_exact(&mut [0; 3])?;
            start.drain(..3);
        }
        if let (true, Some(damage)) = (start.is_empty(), tally.damage.take()) {
            return Err(anyhow!("it is compressed, and damaged from the start ({damage})"));
        }
        Ok(Self { start, bytes, size, tally, watch, unwatched_bytes: 0 })
    }

    /// The first bytes, which reading gives again.
    pub(super) fn start(&self) -> &[u8] {
        &self.start
    }

    /// The share of the file that has been read.
    pub(super) fn fraction(&self) -> f32 {
        self.tally.file_bytes.get().min(self.size) as f32 / self.size.max(1) as f32
    }

    /// Tells the watcher how far loading has come.
    pub(super) fn report(&mut self, fraction: f32, reader: Option<&mut Reader>) -> io::Result<()> {
        self.unwatched_bytes = 0;
        match (self.watch)(Progress { fraction, reader }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(self.tally.fail(Cancelled)),
        }
    }

    /// The stream, for an importer that calls [`report`](Self::report) itself.
    pub(super) fn unwatched(&mut self) -> &mut dyn Read {
        &mut self.bytes
    }

    /// The whole content, which is taken for Windows-1252 unless it is UTF-8.
    pub(super) fn text(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_TEXT_BYTES,
            "it holds more than {} MiB of text; split it into parts",
            MAX_TEXT_BYTES >> 20
        );
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| {
            WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned()
        }))
    }

    /// An empty capture that warns of what was wrong with the stream.
    pub(super) fn warnings(&self) -> Capture {
        let mut builder = Builder::default();
        if let Some(damage) = self.tally.damage.take() {
            let message = format!(
                "the compressed data is cut off or damaged ({damage}); what came before was kept"
            );
            builder.warn(None, message);
        }
        builder.finish()
    }

    /// Why reading stopped early, if it did.
    pub(super) fn finish(self) -> Result<()> {
        self.tally.failure.take().map_or(Ok(()), Err)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unwatched_bytes >= WATCH_EVERY_BYTES {
            self.report(self.fraction(), None)?;
        }
        let most = buffer.len().min(WATCH_EVERY_BYTES as usize);
        self.bytes.read(&mut buffer[..most]).inspect(|&len| self.unwatched_bytes += len as u64)
    }
}

/// The first bytes of a stream, and the whole of it again.
fn peek<'a>(mut bytes: impl Read + 'a) -> io::Result<(Vec<u8>, Bytes<'a>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// With no byte-order mark, UTF-16 shows in the digits and spaces that any log is full of: their
/// high bytes are zero. Binary formats have zeros on both sides.
fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |side| start.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let is_high =
        |side: usize| zeros(side) > start.len() / 8 && zeros(1 - side) < zeros(side) / 16 + 1;
    match start {
        [0xff, 0xfe, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] => Some(UTF_16BE),
        _ if (super::pcap::IMPORTER.recognises)(start) => None,
        _ if is_high(1) => Some(UTF_16LE),
        _ if is_high(0) => Some(UTF_16BE),
        _ => None,
    }
}

struct Counted<R> {
    file: R,
    tally: Rc<Tally>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.file.read(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(self.tally.fail(error)),
            read => read.inspect(|&len| self.tally.file_bytes.update(|sum| sum + len as u64)),
        }
    }
}

/// Ends quietly where the compressed data does, and loudly where it grows past all reason.
struct Unpacked<'a> {
    decoder: Bytes<'a>,
    bytes: u64,
    size: u64,
    tally: Rc<Tally>,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.decoder.read(buffer).unwrap_or_else(|error| {
            self.tally.damage.replace(Some(error.to_string()));
            self.decoder = Box::new(io::empty());
            0
        });
        self.bytes += len as u64;
        // A pipe has no size, but for what has come of it.
        let size = self.size.max(self.tally.file_bytes.get());
        let limit = size.saturating_mul(MAX_GROWTH).saturating_add(FREE_DECOMPRESSED_BYTES);
        let limit = limit.min(MAX_DECOMPRESSED_BYTES);
        if self.bytes > limit {
            return Err(self.tally.fail(anyhow!(
                "it decompresses to more than {} MiB, the limit for a file of its size; if \
                 you trust it, decompress it first",
                limit >> 20
            )));
        }
        Ok(len)
    }
}
