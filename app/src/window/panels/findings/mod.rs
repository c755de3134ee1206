//! The left panel: the verdict, then causes, incidents, marks, entities and the link.

mod entity_list;
mod incidents;
mod marks;

use egui::{Align, CollapsingHeader, Layout, ProgressBar, RichText, ScrollArea, Sides, Ui};
use snapscope_core::{
    diagnosis::{Diagnosis, Finding},
    playback::Basis,
};

use super::shown::Shown;
use crate::{
    figures::{self, plain},
    window::{
        analysis::AnalysisResult,
        state::{Action, Actions, DialogRequest, Document},
        widgets::{
            clickable, table, text,
            theme::{self, Palette},
        },
    },
};

/// Longer warnings start folded, or they would push the verdict out of view.
const SHORT_WARNINGS_CHARS: usize = 250;

pub fn ui(ui: &mut Ui, shown: &mut Shown<'_>, result: &AnalysisResult, actions: &mut Actions) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        theme::leave_room_for_scroll_bar(ui);
        // What is wrong with the connection or the file comes before what is wrong with the game.
        problems(ui, shown);
        warnings(ui, &result.capture.warnings);
        let document = &mut *shown.document;
        if let Some(diagnosis) = shown.analysis.diagnosis() {
            verdict(ui, diagnosis);
            causes(ui, diagnosis, document);
            incidents::ui(ui, &diagnosis.incidents, document);
            marks::ui(ui, diagnosis, &result.capture.annotations, document);
        } else if document.status.is_loading() {
            ui.heading("Reading…");
        } else {
            ui.heading("Looking for stutter…");
        }
        entity_list::ui(ui, result, document);
        link_figures(ui, result);
        notes(ui, document, result, actions);
    });
}

fn problems(ui: &mut Ui, shown: &Shown<'_>) {
    let mut problems = Vec::from_iter(shown.analysis.error.clone());
    let status = &shown.document.status;
    if let Some(connection) = status.connection() {
        if !status.is_connected() {
            problems.push(connection.to_string());
        }
        problems.extend(connection.problem.clone());
    }
    for problem in problems {
        ui.colored_label(Palette::of(ui).warning, plain(&problem));
        ui.add_space(6.0);
    }
}

fn warnings(ui: &mut Ui, warnings: &[String]) {
    if warnings.is_empty() {
        return;
    }
    let palette = Palette::of(ui);
    let title = format!("⚠ {}", figures::count(warnings.len(), "warning", "warnings"));
    CollapsingHeader::new(RichText::new(title).color(palette.warning))
        .id_salt("warnings")
        .default_open(warnings.iter().map(String::len).sum::<usize>() < SHORT_WARNINGS_CHARS)
        .show_unindented(ui, |ui| {
            for warning in warnings {
                text::prose(ui, warning, 12.5, palette.weak);
            }
        });
    ui.add_space(6.0);
}

fn verdict(ui: &mut Ui, diagnosis: &Diagnosis) {
    let palette = Palette::of(ui);
    ui.heading(plain(&diagnosis.headline));
    ui.add_space(2.0);
    text::prose(ui, &diagnosis.verdict, 13.5, palette.weak);
    if diagnosis.basis == Basis::Estimated {
        ui.small("No render clock was recorded, so it is estimated from the positions.");
    }
    for check in diagnosis.checks.iter().filter(|check| check.message != diagnosis.verdict) {
        ui.add_space(4.0);
        text::prose(ui, &format!("⚠ {}", check.message), 12.5, palette.warning);
    }
}

/// A click on a cause goes to its worst incident.
fn causes(ui: &mut Ui, diagnosis: &Diagnosis, document: &mut Document) {
    let palette = Palette::of(ui);
    if !diagnosis.findings.is_empty() {
        text::section(ui, "Causes");
    }
    for (rank, finding) in diagnosis.findings.iter().enumerate() {
        let colour = if rank == 0 { palette.bad } else { palette.warning };
        let row = clickable::row(ui, finding.title, false, |ui| {
            Sides::new().show(ui, |ui| ui.label(finding.title), |ui| ui.weak(finding.owner.name()));
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.visuals_mut().extreme_bg_color = palette.raised;
                ui.add(ProgressBar::new(finding.share as f32).fill(colour).desired_height(4.0));
            });
        });
        let mut incidents = diagnosis.incidents.iter();
        if row.on_hover_ui(|ui| explain(ui, finding)).clicked()
            && let Some(worst) = incidents.find(|incident| incident.cause == finding.cause)
        {
            document.go_to(worst);
        }
    }
}

fn explain(ui: &mut Ui, finding: &Finding) {
    let percent = finding.share * 100.0;
    ui.label(format!("{} It did {percent:.0} % of the visible damage.", finding.cause.summary));
    incidents::evidence(ui, &finding.evidence, finding.doubt.as_ref(), finding.fix);
}

fn link_figures(ui: &mut Ui, result: &AnalysisResult) {
    let range = result.request.measured.label();
    let title = if range.is_empty() { "Link".into() } else { format!("Link, {range}") };
    text::section(ui, &title);
    table::figures(ui, figures::LINK, &[Some(&*result.link)], |_| true);
}

fn notes(ui: &mut Ui, document: &Document, result: &AnalysisResult, actions: &mut Actions) {
    let notes = &result.timeline().capture().header().notes;
    if notes.is_empty() {
        return;
    }
    text::section(ui, "About this capture");
    for note in notes {
        ui.weak(plain(note));
    }
    if document.origin.file().is_some() && ui.button("Import options…").clicked() {
        actions.push(Action::ShowDialog(DialogRequest::ImportOptions));
    }
}
