//! Reads one line alone, for a caller to whom damage is an error and not a warning.

use super::{
    fast,
    parse::{self, Parsed},
    split::Splitter,
};
use crate::event::{Event, FORMAT_VERSION, Header};

/// What a line of a capture holds.
#[doc(hidden)]
pub enum Line {
    Header(Box<Header>),
    Event(Event),
    /// It is blank, or punctuation, or an event of a later release.
    Nothing,
}

impl Line {
    /// No line of a capture is longer.
    pub const MAX_BYTES: usize = super::read::MAX_RECORD_BYTES;

    /// Reads RON or JSON. An error says what is wrong with it.
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        if line.len() > Self::MAX_BYTES {
            return Err(super::read::too_long());
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if let Some(event) = fast::line(line) {
            return Ok(Self::Event(event));
        }
        let mut splitter = Splitter::default();
        let mut records = Vec::new();
        splitter.feed(String::from_utf8_lossy(line).trim_end(), 1, &mut records);
        records.extend(splitter.abandon());
        let record = match &records[..] {
            [] => return Ok(Self::Nothing),
            [record] if record.is_complete => record,
            _ => return Err("it is not one whole event".into()),
        };
        match parse::record(&record.text, &mut drop).map_err(|problem| problem.message)? {
            Parsed::Head { version, .. } if version > FORMAT_VERSION => {
                Err(super::ReadError::NewerVersion(version).to_string())
            }
            Parsed::Head { header, .. } => {
                header.map(Self::Header).map_err(|problem| problem.message)
            }
            Parsed::Event(event) => Ok(Self::Event(event)),
            Parsed::UnknownEvent(_) | Parsed::Nothing => Ok(Self::Nothing),
        }
    }
}
