//! The file that `--motion` names: a capture, or a CSV of positions.

use anyhow::{Context, Result};
use snapscope_core::{
    DVec3,
    capture::{Builder, Warning},
    trace::Motion,
};

use super::{Input, Options, capture, packets::check_count, table::Sheet};

const TIME_NAMES: &[&str] = &["t", "time", "timestamp", "at"];
const ENTITY_NAMES: &[&str] = &["entity", "id", "name", "object", "player"];

/// The movement, and the warnings of what was left out of it.
pub(super) fn read(input: &mut Input<'_>) -> Result<(Motion, Vec<Warning>)> {
    let (motion, read) = if (capture::IMPORTER.recognises)(input.start()) {
        let capture = (capture::IMPORTER.read)(input, &Options::default())?;
        (Motion::of(&capture).context("its snapshots hold no movement")?, capture)
    } else {
        let mut warnings = Builder::default();
        (from_table(&input.text()?, &mut warnings)?, warnings.finish())
    };
    Ok((motion, read.with_warnings_of(&input.warnings()).warnings()))
}

fn from_table(text: &str, warnings: &mut Builder) -> Result<Motion> {
    const HELP: &str = "movement is a capture, or a CSV with the columns t_s,entity,x,y,z";
    let sheet = Sheet::find(text).context(HELP)?;
    let find = |words: &[&str]| sheet.names.iter().position(|name| name.has_any(words));
    let (time, x, y, z) =
        (find(TIME_NAMES).context(HELP)?, find(&["x"]), find(&["y"]), find(&["z"]));
    x.and(y.or(z)).context(HELP)?;
    let per_second = sheet.names[time].unit().map_or(1.0, |unit| unit.per_second());
    let entity = find(ENTITY_NAMES);
    let numbers =
        sheet.numbers(&Vec::from_iter([Some(time), x, y, z].into_iter().flatten()), None)?;

    let mut rows = Vec::new();
    for row in sheet.rows() {
        let number =
            |column: Option<usize>| column.map_or(Some(0.0), |it| numbers.read(row.cell(it)));
        let name = entity.map_or("entity", |column| row.cell(column)).to_owned();
        match [Some(time), x, y, z].map(number) {
            [Some(time), Some(x), Some(y), Some(z)] => {
                rows.push((time / per_second, name, DVec3::new(x, y, z)))
            }
            _ => warnings.warn(Some(row.line), "skipped: its time or position is not a number"),
        }
        check_count(rows.len())?;
    }
    Motion::from_positions(rows)
        .context("it needs positions, in plain numbers, at two times or more")
}
