//! Reads one record with `ron` or `serde_json`.

use serde::{Deserialize, de::DeserializeOwned};

use super::Syntax;
use crate::event::{Document, Event, Header};

pub(super) enum Parsed {
    /// The header is an error where only the version could be read.
    Head {
        version: u32,
        header: Result<Box<Header>, Problem>,
    },
    Event(Event),
    UnknownEvent(String),
    /// A RON attribute.
    Nothing,
}

pub(super) struct Problem {
    /// How many lines into the record it is.
    pub(super) lines_in: u64,
    pub(super) message: String,
}

/// `unknown_field` hears the name of each field that was skipped.
pub(super) fn record(text: &str, unknown_field: &mut dyn FnMut(String)) -> Result<Parsed, Problem> {
    #[derive(Deserialize)]
    #[serde(rename = "Capture")]
    struct Version {
        version: u32,
    }

    if text.starts_with("#![") {
        return Ok(Parsed::Nothing);
    }
    let syntax = if text.starts_with('{') { Syntax::Json } else { Syntax::Ron };
    let name = leading_name(text, syntax);
    let is_event = name.starts_with(|first: char| first.is_ascii_uppercase()) && name != "Capture";
    if !is_event {
        let Version { version } = parse(text, syntax, &mut |_| {})?;
        let header = parse(text, syntax, unknown_field).or_else(|problem| {
            parse(&quote_bare_words(text), syntax, unknown_field).or(Err(problem))
        });
        return Ok(Parsed::Head {
            version,
            header: header.map(|head: Document| head.header.into()),
        });
    }
    if Event::NAMES.contains(&name) {
        return parse(text, syntax, unknown_field).map(Parsed::Event);
    }
    // An event of a later release, as against a garbled name, at least has a time.
    #[derive(Deserialize)]
    struct Timed {
        #[serde(rename = "at")]
        _at: f64,
    }
    match syntax {
        Syntax::Ron => parse::<Timed>(&text[name.len()..], syntax, &mut |_| {}).map(drop),
        Syntax::Json => parse::<serde::de::IgnoredAny>(text, syntax, &mut |_| {}).map(drop),
    }?;
    Ok(Parsed::UnknownEvent(name.to_owned()))
}

fn leading_name(text: &str, syntax: Syntax) -> &str {
    let text = match syntax {
        Syntax::Ron => text,
        Syntax::Json => text[1..].trim_start().trim_start_matches('"'),
    };
    text.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next().unwrap_or_default()
}

fn parse<T: DeserializeOwned>(
    text: &str,
    syntax: Syntax,
    unknown_field: &mut dyn FnMut(String),
) -> Result<T, Problem> {
    let report = |path: serde_ignored::Path<'_>| {
        if let serde_ignored::Path::Map { key, .. } = path {
            unknown_field(key);
        }
    };
    let problem =
        |line: usize, message: String| Problem { lines_in: line.saturating_sub(1) as u64, message };
    match syntax {
        Syntax::Ron => {
            let options = ron::Options::default()
                .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
            ron::Deserializer::from_str_with_options(text, &options)
                .and_then(|mut input| {
                    serde_ignored::deserialize(&mut input, report)
                        .map_err(|error| input.span_error(error))
                })
                .map_err(|error| problem(error.span.start.line, error.code.to_string()))
        }
        Syntax::Json => {
            let text = mend_numbers(text);
            serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(&text), report)
                .map_err(|error| {
                    let message = error.to_string();
                    problem(
                        error.line(),
                        message.split(" at line ").next().unwrap_or_default().to_owned(),
                    )
                })
        }
    }
}

/// JSON has no NaN. JavaScript writes `null` into the vector and Python a bare `NaN`; either should
/// cost one pose and not the line, so both become a number too large to be kept. Godot and Lua write
/// a counter as `7.0`, which becomes `7`.
fn mend_numbers(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    let mut brackets = Vec::new();
    let mut rest = json;
    while let Some(first) = rest.chars().next() {
        let is_word = |next: char| next.is_ascii_alphanumeric() || "+-.".contains(next);
        let len = match first {
            '"' => string_len(rest),
            _ if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token = &rest[..len];
        match token {
            "[" | "{" => brackets.push(first),
            "]" | "}" => drop(brackets.pop()),
            _ => {}
        }
        let is_non_finite = (token == "null" && brackets.last() == Some(&'['))
            || token.parse::<f64>().is_ok_and(|number| !number.is_finite());
        let whole = token.strip_suffix(".0").filter(|&whole| whole != "-0");
        out += if is_non_finite { "1e308" } else { whole.unwrap_or(token) };
        rest = &rest[len..];
    }
    out
}

fn string_len(text: &str) -> usize {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    text.bytes().skip(1).position(closes).map_or(text.len(), |inner| inner + 2)
}

/// People who have seen `mode: held` write `up: y` too.
fn quote_bare_words(head: &str) -> String {
    let words = [("up", "x y z X Y Z"), ("arrival_time", "socket poll")];
    let pairs = words.iter().flat_map(|(key, words)| words.split(' ').map(move |word| (key, word)));
    pairs.fold(head.to_owned(), |text, (key, word)| {
        let quoted = format!("{key}: \"{word}\"");
        text.replace(&format!("{key}: {word}"), &quoted).replace(&format!("{key}:{word}"), &quoted)
    })
}
