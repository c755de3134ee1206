//! A diagnosis, as text for a terminal.

use snapscope_core::{
    diagnosis::{Diagnosis, Finding, Incident},
    timeline::Timeline,
};
use unicode_width::UnicodeWidthStr;

use super::output::table;
use crate::figures::{clock, doubt, marks_in, plain};

/// In columns of a terminal.
const WIDTH: usize = 100;
/// `--json` has them all.
const MAX_ROWS: usize = 10;

pub fn text(diagnosis: &Diagnosis, timeline: &Timeline) -> String {
    let checks = diagnosis.checks.iter().filter(|check| check.message != diagnosis.verdict);
    let sections = [
        ("Check the recording", checks.map(|check| paragraph(2, &check.message)).collect()),
        (&diagnosis.headline, paragraph(2, &diagnosis.verdict)),
        ("Causes", diagnosis.findings.iter().map(finding).collect()),
        ("Incidents, worst first", incidents(&diagnosis.incidents)),
        ("Marks", marks(diagnosis, timeline)),
    ];
    let filled = sections.into_iter().filter(|(_, body)| !body.is_empty());
    Vec::from_iter(filled.map(|(heading, body)| format!("{heading}\n{body}"))).join("\n")
}

fn finding(finding: &Finding) -> String {
    let name = finding.cause.name;
    let owner = finding.owner.name();
    let percent = finding.share * 100.0;
    let doubt = finding.doubt.as_ref().map(doubt);
    let lines = [Some(finding.evidence.clone()), doubt, Some(format!("Fix: {}", finding.fix))];
    let body: String = lines.iter().flatten().map(|line| paragraph(4, line)).collect();
    format!("  {name} ({owner}), {percent:.0} % of the damage\n{body}")
}

pub fn incidents(incidents: &[Incident]) -> String {
    let row = |incident: &Incident| {
        let entity = incident.entity.as_ref().map_or(String::new(), ToString::to_string);
        let others = incident.entities.len().saturating_sub(1);
        let who = if others > 0 { format!("{entity} +{others}") } else { entity };
        vec![clock(incident.start_s, 1), incident.title.clone(), incident.cause.name.into(), who]
    };
    table(&Vec::from_iter(incidents.iter().take(MAX_ROWS).map(row)), 4) + &and_more(incidents.len())
}

fn marks(diagnosis: &Diagnosis, timeline: &Timeline) -> String {
    let marks = marks_in(timeline, diagnosis);
    let row = |(time, text, about): (f64, &str, String)| vec![clock(time, 1), text.into(), about];
    table(&Vec::from_iter(marks.clone().take(MAX_ROWS).map(row)), 3) + &and_more(marks.count())
}

fn and_more(count: usize) -> String {
    if count > MAX_ROWS { format!("  and {} more\n", count - MAX_ROWS) } else { String::new() }
}

/// Indents a text, and breaks it between words.
fn paragraph(indent: usize, text: &str) -> String {
    let mut lines = Vec::<String>::new();
    for word in plain(text).split(' ') {
        match lines.last_mut().filter(|line| indent + line.width() + word.width() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| format!("{:indent$}{line}\n", "")).collect()
}
