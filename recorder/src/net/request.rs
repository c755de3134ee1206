//! Parses the lines that a viewer sends.

use snapscope_core::event::Value;

pub(super) const MAX_LINE_BYTES: usize = 1024;

#[derive(Debug, PartialEq)]
pub(super) enum Request {
    Token(String),
    Set(String, Value),
    Refused(String),
}

impl Request {
    /// Parses a line without its LF. `None` is a line that the protocol does not have.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let (verb, rest) = str::from_utf8(line).ok()?.trim_end_matches('\r').split_once(' ')?;
        match verb {
            "token" => Some(Self::Token(rest.into())),
            "refused" => Some(Self::Refused(rest.into())),
            "set" => {
                let (key, value) = rest.split_once(' ')?;
                let is_key = !key.is_empty() && !key.contains(char::is_whitespace);
                is_key.then_some(Self::Set(key.into(), json_value(value.trim_ascii())?))
            }
            _ => None,
        }
    }
}

// Written out because a JSON library would double what a game links.
fn json_value(text: &str) -> Option<Value> {
    match text.as_bytes().first()? {
        b't' | b'f' => text.parse().ok().map(Value::Flag),
        b'"' => json_string(text[1..].strip_suffix('"')?).map(Value::Text),
        b'-' | b'0'..=b'9' => {
            text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number)
        }
        _ => None,
    }
}

fn json_string(quoted: &str) -> Option<String> {
    // In UTF-16, since that is what `\u` escapes count in.
    let mut units = Vec::new();
    let mut rest = quoted.chars();
    while let Some(character) = rest.next() {
        let character = match character {
            '"' | '\0'..' ' => return None,
            '\\' => match rest.next()? {
                same @ ('"' | '\\' | '/') => same,
                'b' => '\u{8}',
                'f' => '\u{c}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digit = |unit, _| Some(unit << 4 | rest.next()?.to_digit(16)? as u16);
                    units.push((0..4).try_fold(0, digit)?);
                    continue;
                }
                _ => return None,
            },
            plain => plain,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_json() {
        for (text, value) in [
            ("0.25", Value::Number(0.25)),
            ("-1e-3\r", Value::Number(-0.001)),
            ("false", Value::Flag(false)),
            (r#""""#, "".into()),
            (r#""a b\"\\\n\u00e9\ud83d\ude00é""#, "a b\"\\\né😀é".into()),
        ] {
            let request = Request::parse(format!("set a.b {text}").as_bytes());
            assert_eq!(request, Some(Request::Set("a.b".into(), value)), "{text}");
        }
    }

    #[test]
    fn other_lines_are_not_requests() {
        let values = ["", "NaN", "-inf", "1e999", "null", "[1]", "1 2", "tru", "\"", "\"a\"b\""];
        let escapes = [r#""\""#, r#""\x""#, r#""\u12""#, r#""\ud83d""#];
        let sets = values.iter().chain(&escapes).map(|value| format!("set key {value}"));
        let others = ["", "set", "set  1", "set a\tb 1", "POST / HTTP/1.1"].map(String::from);
        for line in sets.chain(others) {
            assert_eq!(Request::parse(line.as_bytes()), None, "{line}");
        }
    }
}
