//! Every engine beside the bound, as `snapscope compare` prints them.

use egui::{RichText, Ui};
use snapscope_core::{
    engine::{Engine, Settings},
    tuning::Comparison,
};

use super::modal::{Dialog, close_button};
use crate::{
    figures,
    window::{
        analysis::{AnalysisResult, Job, SharedExecutor, TaskKind},
        state::{Actions, Document},
        widgets::{clickable, table, text, theme::Palette},
    },
};

const NAME_WIDTH: f32 = 160.0;

pub struct Compare {
    job: Option<Job<Comparison>>,
    comparison: Option<Comparison>,
}

impl Compare {
    pub fn start(
        result: &AnalysisResult,
        own_engine: Option<&'static Engine>,
        executor: &SharedExecutor,
    ) -> Self {
        let timeline = result.timeline().clone();
        let smoothness = result.request.choices.smoothness;
        let compare =
            move |_: &_| Comparison::including(&timeline, smoothness, None, own_engine.as_slice());
        Self { job: Some(Job::spawn(executor, TaskKind::Slow, compare)), comparison: None }
    }
}

impl Dialog for Compare {
    fn title(&self) -> String {
        "Every engine on this capture".into()
    }

    fn width(&self) -> f32 {
        740.0
    }

    fn ui(&mut self, ui: &mut Ui, document: Option<&mut Document>, _: &mut Actions) {
        if let Some(comparison) = Job::take_finished(&mut self.job) {
            self.comparison = Some(comparison);
        }
        match &self.comparison {
            Some(comparison) => {
                if let Some((settings, document)) = comparison_ui(ui, comparison).zip(document) {
                    document.choices.settings = Some(settings);
                    ui.close();
                }
            }
            None => {
                ui.horizontal(|ui| {
                    ui.spinner();
                    ui.weak("Replaying…");
                });
            }
        }
        close_button(ui);
    }

    fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}

/// Gives the settings of an engine that was clicked.
fn comparison_ui(ui: &mut Ui, comparison: &Comparison) -> Option<Settings> {
    let palette = Palette::of(ui);
    ui.weak(format!(
        "Each has its defaults, or the game's settings. Cost is delay + {} × stutter. \
         Click one to replay with it.",
        comparison.bound.smoothness
    ));
    ui.spacing_mut().item_spacing.y = 2.0;
    let mut clicked = None;
    for (index, cells) in figures::comparison(comparison).iter().enumerate() {
        let [place, name, numbers @ ..] = &cells[..] else { continue };
        // The headings, the bound and the game have rows too, but are no engines.
        let entry = comparison.entry(name);
        let colour = if entry.is_some() { palette.text } else { palette.weak };
        let label = if index == 0 { String::new() } else { format!("{place:2} {name}") };
        let label = RichText::new(label).color(colour).monospace();
        let numbers = numbers.iter().map(|number| RichText::new(number).color(colour));
        let contents = |ui: &mut Ui| table::wide_row(ui, label, NAME_WIDTH, "", numbers);
        if clickable::row(ui, name, false, contents).clicked() {
            clicked = entry.map(|entry| entry.trial.settings.clone());
        }
    }
    if figures::comparison(comparison).iter().any(|row| row[0] == "*") {
        ui.weak("* It extrapolates, which buys delay with error, so it is not ranked.");
    }
    if let Some(reason) =
        figures::why_withheld(figures::COMPARED, &Vec::from_iter(&comparison.recorded))
    {
        ui.weak(reason);
    }
    if let Some(failure) = comparison.failure() {
        text::problem(ui, &format!("Cannot replay: {failure}"), 13.0, palette.warning);
    }
    clicked
}
