//! The file that `--motion` names: a capture, or a CSV of positions.

use anyhow::{Context, Result};
use snapscope_core::{DVec3, trace::Motion};

use super::{Input, Options, capture, table::Sheet};

const TIME_NAMES: &[&str] = &["t", "time", "timestamp", "at"];
const ENTITY_NAMES: &[&str] = &["entity", "id", "name", "object", "player"];

pub(super) fn read(input: &mut Input<'_>) -> Result<Motion> {
    if (capture::IMPORTER.recognises)(input.start()) {
        let capture = (capture::IMPORTER.read)(input, &Options::default())?;
        return Motion::of(&capture).context("its snapshots hold no movement");
    }
    const HELP: &str = "movement is a capture, or a CSV with the columns t_s,entity,x,y,z";
    let text = input.text()?;
    let sheet = Sheet::find(&text).context(HELP)?;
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
        let number = |column: Option<usize>| {
            let Some(column) = column else { return Ok(0.0) };
            numbers.read(row.cell(column)).with_context(|| {
                let (line, name) = (row.line, &sheet.names[column]);
                format!("line {line}: {name} is not a number; mend or delete the line")
            })
        };
        let name = entity.map_or("entity", |column| row.cell(column)).to_owned();
        let pos = DVec3::new(number(x)?, number(y)?, number(z)?);
        rows.push((number(Some(time))? / per_second, name, pos));
        super::packets::check_count(rows.len())?;
    }
    Motion::from_positions(rows).context("it needs positions at two times or more")
}
