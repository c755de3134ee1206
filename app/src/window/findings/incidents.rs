//! The lists of incidents and of marks. A click on either goes there.

use egui::{Align, Label, Sense, Ui, vec2};
use snapscope_core::diagnosis::{Diagnosis, Doubt, Incident, Severity};

use crate::{
    figures,
    window::{
        analysis::{Flag, FlagKind},
        marker::Marker,
        session::Focus,
        theme::{self, Palette},
    },
};

/// The list shows this many around the chosen one, and N leads through the rest.
const PAGE: usize = 7;
const MAX_MARKS: usize = 30;
/// What is shown around a mark that follows no incident.
const MARK_SPAN_S: f64 = 8.0;

pub fn ui(ui: &mut Ui, diagnosis: &Diagnosis, focus: &mut Focus) {
    let all = &diagnosis.incidents;
    if all.is_empty() {
        return;
    }
    theme::section(ui, "Incidents, worst first");
    let chosen = all.iter().position(|incident| focus.is_on(incident));
    let first = chosen.map_or(0, |index| index - index % PAGE);
    for (index, incident) in all.iter().enumerate().skip(first).take(PAGE) {
        let title = format!("{}   {}", figures::clock(incident.start_s, 1), incident.title);
        let row = ui
            .push_id(index, |ui| {
                theme::row(ui, &title, chosen == Some(index), |ui| {
                    entry(ui, incident, &title, chosen == Some(index))
                })
            })
            .inner;
        if chosen == Some(index) && focus.wanted_track.is_some() {
            row.scroll_to_me(None::<Align>);
        }
        if row.clicked() {
            focus.go_to(incident);
        }
    }
    if all.len() > PAGE {
        ui.horizontal(|ui| {
            let last = all.len().min(first + PAGE);
            for (sign, name, target) in [
                ("⏴", "Worse incidents", first.checked_sub(PAGE)),
                ("⏵", "Milder incidents", Some(last)),
            ] {
                let target = target.and_then(|index| all.get(index));
                if ui
                    .add_enabled(target.is_some(), egui::Button::new(sign).small())
                    .accessible_name(name)
                    .clicked()
                {
                    target.inspect(|incident| focus.go_to(incident));
                }
            }
            ui.weak(format!("{}–{last} of {}", first + 1, all.len()));
        });
    }
}

fn entry(ui: &mut Ui, incident: &Incident, title: &str, is_open: bool) {
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(9.0, 14.0), Sense::hover());
        let marker =
            if incident.severity == Severity::Slight { Marker::Diamond } else { Marker::Triangle };
        marker.paint(ui.painter(), rect.center(), 3.8, Palette::of(ui).severity(incident.severity));
        ui.add(if is_open { Label::new(title).wrap() } else { Label::new(title).truncate() });
    });
    if is_open {
        ui.label(theme::caption(&format!(
            "{} · {}",
            incident.cause.title,
            incident.cause.owner.name()
        )));
        evidence(ui, &incident.evidence, incident.doubt.as_ref(), incident.fix);
    }
}

pub fn evidence(ui: &mut Ui, evidence: &str, doubt: Option<&Doubt>, fix: &str) {
    let palette = Palette::of(ui);
    theme::prose(ui, evidence, 12.5, palette.weak);
    if let Some(doubt) = doubt {
        theme::prose(ui, &figures::doubt(doubt), 12.5, palette.warning);
    }
    theme::prose(ui, &format!("Fix: {fix}"), 12.5, palette.good);
}

pub fn marks<'a>(
    ui: &mut Ui,
    diagnosis: &Diagnosis,
    flags: impl DoubleEndedIterator<Item = &'a Flag>,
    focus: &mut Focus,
) {
    let newest: Vec<_> =
        flags.rev().filter(|flag| flag.kind == FlagKind::Mark).take(MAX_MARKS).collect();
    if !newest.is_empty() {
        theme::section(ui, "Marks");
    }
    for (index, mark) in newest.into_iter().rev().enumerate() {
        let title = format!("{}   {}", figures::clock(mark.time, 1), mark.text);
        let row = ui
            .push_id(("mark", index), |ui| {
                theme::row(ui, &title, false, |ui| _ = ui.add(Label::new(&title).truncate()))
            })
            .inner;
        let about =
            || diagnosis.before_mark(mark.time).first().map(|&index| &diagnosis.incidents[index]);
        let explain = |ui: &mut Ui| {
            _ = ui.label(about().map_or("No incident came just before.".into(), |it| {
                format!("Just before: {}", it.title)
            }))
        };
        if row.on_hover_ui(explain).clicked() {
            match about() {
                Some(incident) => focus.go_to(incident),
                None => focus.view.inspect(mark.time, MARK_SPAN_S),
            }
        }
    }
}
