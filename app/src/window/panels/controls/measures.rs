//! The recorded figures beside the replayed ones.

use egui::{RichText, Ui};
use snapscope_core::{measure::Measures, playback::Basis};

use crate::{
    figures,
    window::{
        analysis::{AnalysisResult, DiagnosisResult},
        widgets::{table, text, theme::Palette},
    },
};

const TIMING_FIGURES: [&str; 5] = ["Delay", "Stutter", "Cost", "Freezes", "Longest"];
/// What an engine that runs ahead of the server pays for its lower delay. They need every pose, and
/// so come later.
const POSE_FIGURES: [&str; 3] = ["Error", "Pops", "Switches"];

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
        let help = "Drag in a track for the figures of a range";
        table::row(ui, text::caption(&range), help, headings.into_iter());
        rows(ui, &TIMING_FIGURES, &timing_columns);
        if result.may_run_ahead {
            rows(ui, &POSE_FIGURES, &pose_columns);
        }
    });
}

/// A column that is `None` is still being worked out. A row stays even when it is empty, so that
/// nothing moves under the pointer.
fn rows(ui: &mut Ui, labels: &[&str], columns: &[Option<&Measures>]) {
    for &label in labels {
        let Some(figure) = figures::MEASURES.iter().find(|figure| figure.label == label) else {
            continue;
        };
        let cell = |column: &Option<&Measures>| match column {
            Some(measures) => {
                RichText::new((figure.text)(measures).unwrap_or(figures::UNKNOWN.into()))
            }
            None => RichText::new("…").weak(),
        };
        table::row(ui, RichText::new(label).weak(), figure.help, columns.iter().map(cell));
    }
}
