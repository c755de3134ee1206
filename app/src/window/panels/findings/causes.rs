//! The causes of what happened, and the constant ones. A click on one goes to its worst incident.

use egui::{Color32, Label, ProgressBar, Response, Sides, Ui};
use snapscope_core::diagnosis::{Diagnosis, Finding};

use super::incidents;
use crate::{
    figures::diagnosis as words,
    window::{
        state::Document,
        widgets::{clickable, text, theme::Palette},
    },
};

pub fn ui(ui: &mut Ui, diagnosis: &Diagnosis, document: &mut Document) {
    let palette = Palette::of(ui);
    for (heading, findings) in words::cause_groups(diagnosis) {
        text::section(ui, heading);
        for finding in findings {
            let is_main = diagnosis.findings[0].cause == finding.cause;
            let colour = if is_main { palette.bad } else { palette.warning };
            let mut incidents = diagnosis.incidents.iter();
            if row(ui, finding, colour).on_hover_ui(|ui| explain(ui, finding)).clicked()
                && let Some(worst) = incidents.find(|incident| incident.cause == finding.cause)
            {
                document.go_to(worst);
            }
        }
    }
}

/// Its title and owner, over a bar as long as its share.
fn row(ui: &mut Ui, finding: &Finding, colour: Color32) -> Response {
    clickable::row(ui, finding.title, false, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let title = Label::new(finding.title).truncate();
        Sides::new().shrink_left().show(ui, |ui| ui.add(title), |ui| ui.weak(finding.owner.name()));
        ui.visuals_mut().extreme_bg_color = Palette::of(ui).raised;
        ui.add(ProgressBar::new(finding.share as f32).fill(colour).desired_height(3.0));
    })
}

fn explain(ui: &mut Ui, finding: &Finding) {
    ui.label(format!("{} It did {}.", finding.cause.summary, words::share(finding)));
    incidents::evidence(ui, &finding.evidence, finding.doubt.as_ref(), finding.fix);
}
