//! The recorded figures beside the replayed ones.

use egui::{FontId, RichText, Ui};
use snapscope_core::{measure::Measures, playback::Basis};

use crate::{
    figures::{self, Figure},
    window::{
        analysis::{AnalysisResult, DiagnosisResult},
        widgets::{table, text, theme::Palette},
    },
};

const TIMING_FIGURES: &[Figure<Measures>] =
    &[figures::DELAY, figures::STUTTER, figures::COST, figures::FREEZES, figures::LONGEST_FREEZE];
/// What an engine that runs ahead of the server pays for its lower delay. They need every pose, and
/// so come later.
const POSE_FIGURES: &[Figure<Measures>] = &[figures::ERROR, figures::POPS, figures::SWITCHES];
/// At the usual size, three columns would be cut off.
const CROWDED_FONT: FontId = FontId::proportional(11.0);

pub fn ui(ui: &mut Ui, result: &AnalysisResult, diagnosis_result: &DiagnosisResult) {
    let palette = Palette::of(ui);
    let mut headings = Vec::new();
    let mut timing_columns = Vec::new();
    let mut pose_columns = Vec::new();
    let has_pose_measures = diagnosis_result.has_pose_measures_for(result);
    for shown in result.playbacks() {
        let is_estimated = shown.measures.basis == Basis::Estimated;
        let name = if is_estimated { "estimated" } else { shown.kind.name() };
        headings.push(RichText::new(name).size(12.0).color(palette.playback(shown.kind)));
        timing_columns.push(Some(&shown.measures));
        let pose_measures = diagnosis_result.pose_measures.get(&shown.kind);
        pose_columns.push(if has_pose_measures { pose_measures } else { None });
    }
    let range = if result.is_preview { "so far".into() } else { result.request.measured.label() };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if timing_columns.len() > 2 {
            ui.style_mut().override_font_id = Some(CROWDED_FONT);
        }
        let help = "Drag in a track for the figures of a range";
        table::row(ui, text::caption(&range), help, headings.into_iter());
        rows(ui, TIMING_FIGURES, &timing_columns);
        // By the whole capture, so that the row does not come and go with the measured range.
        if result.playbacks().any(|shown| figures::EXTRAPOLATED.is_worth_a_row(&shown.whole)) {
            rows(ui, &[figures::EXTRAPOLATED], &timing_columns);
        }
        if result.may_run_ahead {
            rows(ui, POSE_FIGURES, &pose_columns);
        }
    });
    let columns = Vec::from_iter(timing_columns.into_iter().flatten());
    if let Some(note) = figures::why_withheld(TIMING_FIGURES, &columns) {
        ui.label(RichText::new(note).small().color(palette.warning));
    }
}

/// A column that is `None` is still being worked out. A row stays even when it is empty, so that
/// nothing moves under the pointer.
fn rows(ui: &mut Ui, listed: &[Figure<Measures>], columns: &[Option<&Measures>]) {
    for figure in listed {
        let cell = |column: &Option<&Measures>| match column {
            Some(measures) => RichText::new(figure.text(measures)),
            None => RichText::new("…").weak(),
        };
        table::row(ui, RichText::new(figure.label).weak(), figure.help, columns.iter().map(cell));
    }
}
