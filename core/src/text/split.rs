//! Cuts text into records, whether each has a line, spans many, or shares one with others.
//!
//! A damaged record may leave a bracket or a string open. It ends where a line begins the next
//! event, so that the damage costs nothing else.

use super::read::MAX_RECORD_BYTES;
use crate::event::Event;

/// An event, or the head of a capture with its list of events closed off.
pub(super) struct Record {
    pub(super) text: String,
    pub(super) first_line: u64,
    /// Its brackets were all closed.
    pub(super) is_complete: bool,
}

#[derive(Default)]
pub(super) struct Splitter {
    text: String,
    first_line: u64,
    depth: usize,
    /// What closes the string that is open.
    string_end: Option<String>,
    comment_depth: usize,
}

impl Splitter {
    /// Between records, a block comment may hide whole events.
    pub(super) fn is_in_comment(&self) -> bool {
        self.comment_depth > 0 && self.text.is_empty()
    }

    /// Gives up on the open record, if there is one.
    pub(super) fn abandon(&mut self) -> Option<Record> {
        (!self.text.is_empty()).then(|| self.take(false))
    }

    pub(super) fn feed(&mut self, line: &str, number: u64, records: &mut Vec<Record>) {
        if begins_record(line) || self.text.len() > MAX_RECORD_BYTES {
            records.extend(self.abandon());
        }
        let mut rest = line;
        while let Some(character) = rest.chars().next() {
            let used = if self.comment_depth > 0
                || (self.string_end.is_none() && rest.starts_with("/*"))
            {
                self.comment(rest)
            } else if self.string_end.is_some() {
                self.string(rest)
            } else if rest.starts_with("//") {
                Some(rest.len())
            } else {
                self.code(character, number, records);
                None
            };
            rest = &rest[used.unwrap_or(character.len_utf8())..];
        }
        if self.depth == 0 {
            records.extend(self.abandon());
        } else {
            self.text.push('\n');
        }
    }

    fn comment(&mut self, rest: &str) -> Option<usize> {
        match rest.get(..2)? {
            "/*" => self.comment_depth += 1,
            "*/" => self.comment_depth -= 1,
            _ => return None,
        }
        Some(2)
    }

    fn string(&mut self, rest: &str) -> Option<usize> {
        let end = self.string_end.as_deref()?;
        let is_raw = end.len() > 1;
        let used = if rest.starts_with(end) {
            self.string_end.take()?.len()
        } else {
            let characters = if rest.starts_with('\\') && !is_raw { 2 } else { 1 };
            rest.chars().take(characters).map(char::len_utf8).sum()
        };
        self.text += &rest[..used];
        Some(used)
    }

    fn code(&mut self, character: char, number: u64, records: &mut Vec<Record>) {
        if self.text.is_empty() {
            if character.is_whitespace() || ",])}\u{feff}\0\u{1a}".contains(character) {
                return;
            }
            self.first_line = number;
        }
        match character {
            '[' if self.depth == 1 && self.awaits_events() => {
                self.text += if self.text.starts_with('{') { "[]}" } else { "[])" };
                return records.push(self.take(true));
            }
            '"' => {
                let hashes = &self.text[self.text.trim_end_matches('#').len()..];
                self.string_end = Some(format!("\"{hashes}"));
            }
            '(' | '[' | '{' => self.depth += 1,
            ')' | ']' | '}' => {
                self.depth = self.depth.saturating_sub(1);
                if self.depth == 0 {
                    self.text.push(character);
                    return records.push(self.take(true));
                }
            }
            _ => {}
        }
        self.text.push(character);
    }

    fn awaits_events(&self) -> bool {
        let key = self.text.trim_end().strip_suffix(':');
        key.is_some_and(|key| key.trim_end().trim_end_matches('"').ends_with("events"))
    }

    fn take(&mut self, is_complete: bool) -> Record {
        let Self { text, first_line, .. } = std::mem::take(self);
        Record { text, first_line, is_complete }
    }
}

/// Whether a line can only be the start of an event or of a capture.
pub(super) fn begins_record(line: &str) -> bool {
    let text = line.trim_start();
    let (name, after_name) = match text.strip_prefix('{') {
        Some(json) => (json.trim_start().trim_start_matches('"'), '"'),
        None => (text, '('),
    };
    let is_named =
        |known: &&str| name.strip_prefix(known).is_some_and(|rest| rest.starts_with(after_name));
    line.trim_end() == "{"
        || text.starts_with("#![")
        || Event::NAMES.iter().chain(&["Capture", "version"]).any(is_named)
}
