//! A report as one page that needs no other file, no network and no script.
//!
//! Whatever is not a number or a literal goes into it through [`text`].

mod plot;
mod tracks;

use snapscope_core::{
    diagnosis::{Diagnosis, Finding, Incident},
    measure::Measures,
    playback::Playback,
    timeline::Timeline,
};

use self::tracks::Tracks;
use crate::figures::{self, Figure, clock};

/// The worst incidents get plots, and more get a row.
const MAX_PLOTTED: usize = 3;
const MAX_ROWS: usize = 50;

pub fn page(name: &str, playback: &Playback, measures: &Measures, diagnosis: &Diagnosis) -> String {
    let (timeline, tracks) = (playback.timeline(), Tracks::new(playback, diagnosis));
    let game = timeline.capture().header().game.clone();
    let facts = game.into_iter().chain([clock(timeline.duration_s(), 1)]);
    let facts = Vec::from_iter(facts.chain(figures::facts(timeline))).join(" · ");
    let plotted = diagnosis.incidents.iter().take(MAX_PLOTTED);
    let sections = [
        ("Causes", diagnosis.findings.iter().map(cause).collect()),
        ("The whole session", tracks.overview()),
        ("Worst incidents", plotted.map(|it| incident(it, &tracks.around(it))).collect()),
        ("All incidents", incident_table(&diagnosis.incidents, timeline)),
        ("Marks", marks(timeline, diagnosis)),
        ("Figures", figure_tables(timeline, measures)),
    ];
    let filled = sections.into_iter().filter(|(_, body): &(_, String)| !body.is_empty());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}: {headline}</title>
<style>
{style}</style>
<main>
<header><p class="weak"><b>{name}</b> · {facts}</p>
<h1>{headline}</h1><p class="verdict">{verdict}</p></header>
{notices}<div class="tiles">{tiles}</div>
{sections}<footer class="weak">Made by snapscope {version}. Times are from the start of the capture.</footer>
</main>
</html>
"#,
        name = text(name),
        facts = text(&facts),
        headline = text(&diagnosis.headline),
        verdict = text(&diagnosis.verdict),
        style = include_str!("page.css"),
        notices = notices(timeline, diagnosis),
        tiles = tiles(timeline, measures),
        sections =
            String::from_iter(filled.map(|(title, body)| format!("<h2>{title}</h2>\n{body}\n"))),
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// Any text, as HTML that shows just that. It is safe within quotes too.
fn text(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(figures::plain(text), |text, &(sign, entity)| text.replace(sign, entity))
}

/// What the reader must know before believing the rest.
fn notices(timeline: &Timeline, diagnosis: &Diagnosis) -> String {
    let (capture, header) = (timeline.capture(), timeline.capture().header());
    let checks = diagnosis.checks.iter().map(|check| check.message.clone());
    let warnings = checks.chain(capture.warnings().into_iter().map(|it| it.to_string()));
    let simulated = (!header.simulated.is_empty())
        .then(|| format!("Simulated: {}.", header.simulated.join(", ")));
    let notes = Vec::from_iter(simulated.into_iter().chain(header.notes.clone())).join(" ");
    let warnings = warnings.filter(|it| *it != diagnosis.verdict).map(|it| ("warning", it));
    let all = warnings.chain((!notes.is_empty()).then_some(("", notes)));
    all.map(|(class, it)| format!("<p class=\"notice {class}\">{}</p>\n", text(&it))).collect()
}

fn tiles(timeline: &Timeline, measures: &Measures) -> String {
    let labels = ["Delay", "Stutter", "Freezes"];
    let own = labels.map(|label| format!("{label}, {}", measures.basis.name()));
    let loss = timeline.link().figures.loss_percent;
    let loss = ("Packets lost".into(), loss.map_or("unknown".into(), |it| format!("{it:.1} %")));
    let tiles = own.into_iter().zip(figures::cells(&labels, measures)).chain([loss]);
    tiles.map(|(label, value)| format!("<div><b>{}</b>{label}</div>", text(&value))).collect()
}

fn cause(finding: &Finding) -> String {
    let doubt = finding.doubt.as_ref().map_or(String::new(), figures::doubt);
    format!(
        r#"<article><h3>{} <code>{}</code><span class="weak">{} · {percent:.0} % of the damage</span></h3>
<div class="share"><div style="width: {percent:.1}%"></div></div><p>{} {}</p><p class="fix">{}</p></article>
"#,
        text(finding.title),
        text(finding.cause.name),
        text(finding.owner.name()),
        text(&finding.evidence),
        text(&doubt),
        text(finding.fix),
        percent = finding.share * 100.0,
    )
}

fn incident(incident: &Incident, plots: &str) -> String {
    format!(
        r#"<article><h3>{}<span class="weak">{} · {}</span></h3><p>{}</p>{plots}</article>
"#,
        text(&incident.title),
        text(incident.cause.title),
        clock(incident.start_s, 1),
        text(&incident.evidence),
    )
}

fn incident_table(incidents: &[Incident], timeline: &Timeline) -> String {
    if incidents.len() <= MAX_PLOTTED {
        return String::new();
    }
    let row = |incident: &Incident| {
        let first = incident.entities.first().map(|&it| timeline.capture().entities()[it].label());
        let who = match (first, incident.entities.len()) {
            (Some(first), count @ 2..) => format!("{first} and {} more", count - 1),
            (first, _) => first.unwrap_or_default(),
        };
        vec![clock(incident.start_s, 1), incident.title.clone(), incident.cause.title.into(), who]
    };
    table(&["Time", "What was seen", "Cause", "Who"], incidents.iter().map(row))
}

fn marks(timeline: &Timeline, diagnosis: &Diagnosis) -> String {
    let marks = figures::marks_in(timeline, diagnosis);
    let rows = marks.map(|(time, text, about)| vec![clock(time, 1), text.into(), about]);
    table(&["Time", "Mark", "Most likely about"], rows)
}

fn figure_tables(timeline: &Timeline, measures: &Measures) -> String {
    fn of<T>(heading: &str, figures: &'static [Figure<T>], value: &T) -> String {
        let rows = figures.iter().filter_map(|it| Some(vec![it.label.into(), (it.text)(value)?]));
        table(&[heading, ""], rows)
    }
    let link = of("Link", figures::LINK, &timeline.link().figures);
    let screen = of(&format!("Screen, {}", measures.basis.name()), figures::MEASURES, measures);
    format!(r#"<div class="figures">{link}{screen}</div>"#)
}

/// It is empty if there are no rows.
fn table(headings: &[&str], mut rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        format!(
            "<tr>{}</tr>\n",
            String::from_iter(cells.map(|it| format!("<{tag}>{}</{tag}>", text(it))))
        )
    };
    let listed = rows.by_ref().take(MAX_ROWS);
    let body = String::from_iter(listed.map(|row| line("td", &mut row.iter().map(String::as_str))));
    let rest = match rows.count() {
        _ if body.is_empty() => return body,
        0 => String::new(),
        more => format!(r#"<p class="weak">and {more} more</p>"#),
    };
    format!("<table>{}{body}</table>{rest}", line("th", &mut headings.iter().copied()))
}
