//! What a game makes of a viewer's line: the value that a JSON library would, whenever it takes one.

#![no_main]

#[allow(dead_code)]
#[path = "../../recorder/src/net/request.rs"]
mod request;

use request::Request;
use snapscope_core::event::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Request::parse(bytes);
    let request = Request::parse(&[b"set key ", bytes].concat());
    if let Some(Request::Set(_, Value::Number(number))) = request {
        assert!(number.is_finite());
    }
    if let Ok(value @ (Value::Number(_) | Value::Flag(_) | Value::Text(_))) =
        serde_json::from_slice(bytes)
    {
        assert_eq!(request, Some(Request::Set("key".into(), value)));
    }
});
