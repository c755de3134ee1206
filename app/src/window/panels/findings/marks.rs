//! The list of marks. A click on one goes to the incident that it is most likely about.

use egui::{Label, Ui};
use snapscope_core::diagnosis::{Diagnosis, Incident};

use crate::{
    figures,
    window::{
        state::{Annotation, AnnotationKind, Document},
        widgets::{clickable, text},
    },
};

/// Only the newest are listed.
const MAX_MARKS: usize = 30;
/// What is shown around a mark that follows no incident.
const MARK_SPAN_S: f64 = 8.0;

/// Lists the marks among the `recorded` annotations, and then the user's own.
pub fn ui(ui: &mut Ui, diagnosis: &Diagnosis, recorded: &[Annotation], document: &mut Document) {
    let marks = recorded.iter().chain(&document.marks);
    let marks = marks.filter(|annotation| annotation.kind == AnnotationKind::Mark);
    let newest_first = Vec::from_iter(marks.rev().take(MAX_MARKS));
    if !newest_first.is_empty() {
        text::section(ui, "Marks");
    }
    let mut clicked_time = None;
    for (index, mark) in newest_first.into_iter().rev().enumerate() {
        let title = format!("{}   {}", figures::clock(mark.time, 1), mark.text);
        let contents = |ui: &mut Ui| {
            ui.add(Label::new(&title).truncate());
        };
        let row = ui.push_id(("mark", index), |ui| clickable::row(ui, &title, false, contents));
        let explain = |ui: &mut Ui| {
            ui.label(match incident_before(mark.time, diagnosis) {
                Some(incident) => format!("Just before: {}", incident.title),
                None => "No incident came just before.".into(),
            });
        };
        if row.inner.on_hover_ui(explain).clicked() {
            clicked_time = Some(mark.time);
        }
    }
    if let Some(time) = clicked_time {
        match incident_before(time, diagnosis) {
            Some(incident) => document.go_to(incident),
            None => document.view.show_moment(time, MARK_SPAN_S),
        }
    }
}

fn incident_before(time: f64, diagnosis: &Diagnosis) -> Option<&Incident> {
    diagnosis.before_mark(time).first().map(|&index| &diagnosis.incidents[index])
}
