//! The file that `--motion` names: a capture, or a CSV of positions.

use anyhow::{Context, Result, ensure};
use snapscope_core::{
    DVec3,
    capture::{Builder, Warning},
    trace::Motion,
};

use super::{
    ByteStream, Options, capture,
    packets::check_count,
    stream::{NOT_TEXT, is_binary},
    table::Sheet,
};

const TIME_NAMES: &[&str] = &["t", "time", "timestamp", "at"];
const ENTITY_NAMES: &[&str] = &["entity", "id", "name", "object", "player"];

/// The movement, and the warnings of what was left out of it.
pub(super) fn read(stream: &mut ByteStream<'_>) -> Result<(Motion, Vec<Warning>)> {
    let (motion, read) = if (capture::IMPORTER.recognises)(stream.start()) {
        let capture = (capture::IMPORTER.read)(stream, &Options::default())?;
        (Motion::of(&capture).context("its snapshots hold no movement")?, capture)
    } else {
        ensure!(!is_binary(stream.start()), NOT_TEXT);
        let mut warnings = Builder::default();
        (from_table(&stream.text()?, &mut warnings)?, warnings.finish())
    };
    Ok((motion, read.with_warnings_of(&stream.warnings()).warnings()))
}

fn from_table(text: &str, warnings: &mut Builder) -> Result<Motion> {
    const HELP: &str = "movement is a capture, or a CSV with the columns t_s,entity,x,y,z";
    let sheet = Sheet::find(text).context(HELP)?;
    let find = |words: &[&str]| sheet.names.iter().position(|name| name.has_any(words));
    let time = find(TIME_NAMES).context(HELP)?;
    let [x, y, z] = ["x", "y", "z"].map(|axis| find(&[axis]));
    ensure!(x.is_some() && (y.is_some() || z.is_some()), HELP);
    let per_second = sheet.names[time].unit().map_or(1.0, |unit| unit.per_second());
    let entity = find(ENTITY_NAMES);
    let numbers =
        sheet.numbers(&Vec::from_iter([Some(time), x, y, z].into_iter().flatten()), None)?;

    let mut rows = Vec::new();
    for row in sheet.rows() {
        let number = |column: Option<usize>| {
            column.map_or(Some(0.0), |column| numbers.read(row.cell(column)))
        };
        let name = entity.map_or("entity", |column| row.cell(column)).to_owned();
        match [Some(time), x, y, z].map(number) {
            [Some(time), Some(x), Some(y), Some(z)] => {
                rows.push((time / per_second, name, DVec3::new(x, y, z)))
            }
            _ => warnings.warn(Some(row.line), "skipped: its time or position is not a number"),
        }
        check_count(rows.len())?;
    }
    if rows.iter().any(|(_, name, _)| name.contains(char::REPLACEMENT_CHARACTER)) {
        let message = "some names are not UTF-8, and those that differ only in an accent are taken \
            for one entity; save the file as UTF-8";
        warnings.warn(None, message);
    }
    Motion::from_positions(rows)
        .context("it needs positions, in plain numbers, at two times or more")
}
