//! snapscope's own format, in RON or JSON Lines.

use std::io::Read;

use anyhow::Result;
use snapscope_core::{capture::Capture, text::Reader};

use super::{Importer, Input, Options};

/// Enough to keep all cores parsing, and little enough for a quick first picture.
const PIECE_BYTES: u64 = 4 << 20;

pub(super) const IMPORTER: Importer =
    Importer { name: "captures in RON or JSON Lines", recognises: Reader::recognises, read };

fn read(input: &mut Input<'_>, options: &Options) -> Result<Capture> {
    let is_shown_as_read = options.send_rate.is_none() && options.motion.is_none();
    let mut reader = Reader::new();
    let mut piece = Vec::with_capacity(PIECE_BYTES as usize);
    while input.unwatched().take(PIECE_BYTES).read_to_end(&mut piece)? > 0 {
        reader.feed(&piece)?;
        piece.clear();
        input.report(is_shown_as_read.then_some(&mut reader))?;
    }
    Ok(reader.finish()?)
}
