//! The left panel: the verdict, then causes, incidents, marks, entities and the link.

mod cast;
mod incidents;

use egui::{Align, CollapsingHeader, Layout, ProgressBar, RichText, ScrollArea, Sides, Ui};
use snapscope_core::{
    diagnosis::{Diagnosis, Finding},
    playback::Basis,
};

use super::{
    action::{Action, Actions},
    analysis::Picture,
    dialogs::ImportOptions,
    session::{Focus, Session},
    table,
    theme::{self, Palette},
};
use crate::figures::{self, plain};

/// Longer ones start folded, or they would push the verdict out of view.
const SHORT_WARNINGS_CHARS: usize = 250;

pub fn ui(ui: &mut Ui, session: &mut Session, picture: &Picture, actions: &mut Actions) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        theme::spare_scroll_bar(ui);
        troubles(ui, session, picture);
        match session.diagnosis() {
            Some(diagnosis) => {
                verdict(ui, &diagnosis);
                causes(ui, &diagnosis, &mut session.focus);
                incidents::ui(ui, &diagnosis, &mut session.focus);
                incidents::marks(
                    ui,
                    &diagnosis,
                    picture.scene.flags.iter().chain(&session.marks),
                    &mut session.focus,
                );
            }
            None if session.source.loading.is_some() => _ = ui.heading("Reading…"),
            None => _ = ui.heading("Looking for stutter…"),
        }
        cast::ui(ui, picture, &mut session.focus);
        theme::section(
            ui,
            format!("Link, {}", picture.question.span.label()).trim_end_matches(", "),
        );
        table::figures(ui, figures::LINK, &[Some(&*picture.link)], |_| true);
        notes(ui, session, picture, actions);
    });
}

/// What is wrong with the connection or the file, which comes before what is wrong with the game.
fn troubles(ui: &mut Ui, session: &Session, picture: &Picture) {
    let palette = Palette::of(ui);
    let status = session.source.live.as_ref().map(|live| live.connection().status());
    let state = status.as_ref().filter(|_| !session.source.is_connected());
    let problems = [
        session.analysis.error.clone(),
        state.map(ToString::to_string),
        status.as_ref().and_then(|it| it.problem.clone()),
    ];
    for problem in problems.into_iter().flatten() {
        ui.colored_label(palette.warning, plain(&problem));
        ui.add_space(6.0);
    }
    let warnings = &picture.scene.warnings;
    if !warnings.is_empty() {
        let title =
            RichText::new(format!("⚠ {}", figures::count(warnings.len(), "warning", "warnings")))
                .color(palette.warning);
        CollapsingHeader::new(title)
            .id_salt("warnings")
            .default_open(warnings.iter().map(String::len).sum::<usize>() < SHORT_WARNINGS_CHARS)
            .show_unindented(ui, |ui| {
                warnings.iter().for_each(|warning| theme::prose(ui, warning, 12.5, palette.weak));
            });
        ui.add_space(6.0);
    }
}

fn verdict(ui: &mut Ui, diagnosis: &Diagnosis) {
    ui.heading(plain(&diagnosis.headline));
    ui.add_space(2.0);
    theme::prose(ui, &diagnosis.verdict, 13.5, Palette::of(ui).weak);
    if diagnosis.basis == Basis::Estimated {
        ui.small("No render clock was recorded, so it is estimated from the positions.");
    }
    for check in diagnosis.checks.iter().filter(|check| check.message != diagnosis.verdict) {
        ui.add_space(4.0);
        theme::prose(ui, &format!("⚠ {}", check.message), 12.5, Palette::of(ui).warning);
    }
}

fn causes(ui: &mut Ui, diagnosis: &Diagnosis, focus: &mut Focus) {
    if !diagnosis.findings.is_empty() {
        theme::section(ui, "Causes");
    }
    for (rank, finding) in diagnosis.findings.iter().enumerate() {
        let colour = if rank == 0 { Palette::of(ui).bad } else { Palette::of(ui).warning };
        let card = theme::row(ui, finding.title, false, |ui| {
            Sides::new().show(ui, |ui| ui.label(finding.title), |ui| ui.weak(finding.owner.name()));
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.visuals_mut().extreme_bg_color = Palette::of(ui).raised;
                ui.add(ProgressBar::new(finding.share as f32).fill(colour).desired_height(4.0));
            });
        });
        if card.on_hover_ui(|ui| explain(ui, finding)).clicked() {
            let mut own =
                diagnosis.incidents.iter().filter(|incident| incident.cause == finding.cause);
            own.next().inspect(|worst| focus.go_to(worst));
        }
    }
}

fn explain(ui: &mut Ui, finding: &Finding) {
    ui.label(format!(
        "{} It did {:.0} % of the visible damage.",
        finding.cause.summary,
        finding.share * 100.0
    ));
    incidents::evidence(ui, &finding.evidence, finding.doubt.as_ref(), finding.fix);
}

fn notes(ui: &mut Ui, session: &Session, picture: &Picture, actions: &mut Actions) {
    let header = picture.scene.timeline.capture().header();
    if !header.notes.is_empty() {
        theme::section(ui, "About this capture");
        header.notes.iter().for_each(|note| _ = ui.weak(plain(note)));
        if let Some(file) = session.source.origin.file()
            && ui.button("Import options…").clicked()
        {
            actions.push(Action::show(ImportOptions::new(file, ui.ctx())));
        }
    }
}
