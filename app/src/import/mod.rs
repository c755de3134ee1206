//! Opens any file as a capture. Formats are told apart by content, whatever the file is called.

mod capture;
mod clock;
mod input;
mod irtt;
mod motion;
mod options;
mod packets;
mod pcap;
mod ping;
mod table;
#[cfg(test)]
mod tests;

use std::{fs::File, io::Read, ops::ControlFlow, path::Path};

use anyhow::{Context, Result, bail, ensure};
use snapscope_core::{
    capture::{Builder, Capture},
    trace::{self, Motion},
};

use self::input::{Input, Watch};
pub use self::{
    input::{Cancelled, Progress},
    options::{Column, Counter, Decimal, Options, Role, Unit, parse_rate},
    pcap::Flow,
    table::Doubt,
};

/// Simulated movement may add this many poses: five times those of an hour with 64 entities.
const MAX_SIMULATED_POSES: usize = 25_000_000;

/// How the note on simulated movement begins.
const SIMULATED: &str = "The movement is simulated";

/// The first that recognises a file reads it.
const IMPORTERS: &[Importer] =
    &[pcap::IMPORTER, irtt::IMPORTER, capture::IMPORTER, ping::IMPORTER, table::IMPORTER];

struct Importer {
    name: &'static str,
    /// Whether a file that starts like this is in the format.
    recognises: fn(start: &[u8]) -> bool,
    read: fn(&mut Input<'_>, &Options) -> Result<Capture>,
}

/// Reads the file at `path`. `watch` is called as it goes, and may stop it.
///
/// Errors name the file. One may be a [`Cancelled`], or a [`Doubt`] that the user can settle.
pub fn load(
    path: &Path,
    options: &Options,
    watch: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<Capture> {
    let capture = with_file(path, watch, |input| read(input, options))?;
    dress(capture, options)
}

/// As [`load`], for a file called `name` that is in memory.
pub fn load_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Capture> {
    let size = bytes.len() as u64;
    let capture = with_input(bytes, size, &mut carry_on, |input| read(input, options));
    dress(capture.with_context(|| format!("cannot open {name}"))?, options)
}

/// The UDP flows of a packet capture, as [`Options::flow`] numbers them. Other files have none.
pub fn flows(path: &Path) -> Result<Vec<Flow>> {
    with_file(path, &mut carry_on, |input| {
        if (pcap::IMPORTER.recognises)(input.start()) { pcap::flows(input) } else { Ok(Vec::new()) }
    })
}

fn carry_on(_: Progress<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn with_file<T>(
    path: &Path,
    watch: Watch<'_>,
    read: impl FnOnce(&mut Input<'_>) -> Result<T>,
) -> Result<T> {
    let open = || {
        ensure!(!path.is_dir(), "it is a folder; name a file in it");
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        with_input(file, size, watch, read)
    };
    open().with_context(|| format!("cannot open {}", path.display()))
}

fn with_input<'a, T>(
    bytes: impl Read + 'a,
    size: u64,
    watch: Watch<'a>,
    read: impl FnOnce(&mut Input<'_>) -> Result<T>,
) -> Result<T> {
    let mut input = Input::new(bytes, size, watch)?;
    let result = read(&mut input);
    // A parser may take a failure to read for the end of the file, or word it badly.
    input.finish().and(result)
}

/// The capture, and whether it was one already.
fn read(input: &mut Input<'_>, options: &Options) -> Result<(Capture, bool)> {
    ensure!(!input.start().trim_ascii().is_empty(), "it is empty");
    let Some(importer) = IMPORTERS.iter().find(|it| (it.recognises)(input.start())) else {
        ensure!(
            !input.start().starts_with(b"PK\x03\x04"),
            "it is a zip archive or a spreadsheet; unpack it, or save it as CSV"
        );
        let names: Vec<_> = IMPORTERS.iter().map(|importer| importer.name).collect();
        bail!("it is in none of the formats that snapscope reads: {}", names.join(", "));
    };
    let capture = (importer.read)(input, options)?;
    Ok((capture.with_warnings_of(&input.warnings()), importer.name == capture::IMPORTER.name))
}

/// Applies `--send-rate` and `--motion`. A capture's own lack of poses is left alone.
fn dress((mut capture, is_recorded): (Capture, bool), options: &Options) -> Result<Capture> {
    if let Some(send_rate) = options.send_rate {
        capture = trace::thin(&capture, send_rate);
    }
    let (motion, source) = match &options.motion {
        Some(path) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let (motion, warnings) = with_file(path, &mut carry_on, motion::read)?;
            let mut told = Builder::default();
            warnings.iter().for_each(|warning| told.warn(None, format!("{name}: {warning}")));
            capture = capture.with_warnings_of(&told.finish());
            (motion, format!("it is that of {name}, looped"))
        }
        None if is_recorded => return Ok(capture),
        None => (Motion::orbit(), "one entity runs in a circle".into()),
    };
    ensure!(
        motion.entity_count().saturating_mul(capture.snapshots().len()) <= MAX_SIMULATED_POSES,
        "--motion would make more than {MAX_SIMULATED_POSES} poses; use fewer \
         entities, or a lower --send-rate"
    );
    let mut header = capture.header().clone();
    header.notes.retain(|note| !note.starts_with(SIMULATED));
    header.notes.push(format!("{SIMULATED}: {source}."));
    Ok(motion.over(&capture.with_header(header)))
}
