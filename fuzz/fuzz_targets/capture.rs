//! A capture reads the same in any pieces, and what was read survives being written.

#![no_main]

use snapscope_core::text::{Reader, Syntax};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(whole) = Reader::read(bytes) else { return };
    let mut reader = Reader::new();
    bytes.chunks(bytes.len() % 61 + 1).for_each(|piece| reader.feed(piece).unwrap());
    assert!(reader.finish().unwrap().events().eq(whole.events()));

    for syntax in [Syntax::Ron, Syntax::Json] {
        let mut text = String::new();
        syntax.write_header(&mut text, whole.header());
        whole.events().for_each(|event| syntax.write_event(&mut text, &event));
        let again = Reader::read((text + syntax.ending()).as_bytes()).unwrap();
        assert_eq!((again.header(), again.warnings()), (whole.header(), vec![]));
        assert_eq!(Vec::from_iter(again.events()), Vec::from_iter(whole.events()));
    }
});
