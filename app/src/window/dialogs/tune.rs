//! Searches for the best settings, and offers them.

use std::{collections::BTreeSet, sync::Arc};

use egui::{Checkbox, DragValue, Grid, ProgressBar, RichText, Ui};
use snapscope_core::{
    engine::Settings,
    timeline::Timeline,
    tuning::{self, TuneError, Tuned, Tuner},
};

use super::modal::{Dialog, close_button, confirm_or_cancel};
use crate::{
    figures,
    window::{
        analysis::{Job, SharedExecutor, TaskKind},
        state::{Actions, Document, GameModel},
        widgets::{table, text, theme::Palette},
    },
};

/// What the two limits start at: a stutter that is hard to see, and an error of a hand's width.
const SUGGESTED_STUTTER_MS_PER_S: f64 = 1.0;
const SUGGESTED_ERROR_M: f64 = 0.1;

const ADVICE_SIZE: f32 = 13.0;

pub struct Tune {
    executor: SharedExecutor,
    timeline: Timeline,
    start: Settings,
    model: Option<Arc<GameModel>>,
    goal: Goal,
    /// The goal of the running job, or of the result.
    searched_goal: Goal,
    job: Option<Job<Result<Tuned, TuneError>>>,
    result: Option<Result<Tuned, TuneError>>,
}

#[derive(Clone, PartialEq)]
struct Goal {
    smoothness: f64,
    max_stutter_ms_per_s: Limit,
    max_error: Limit,
    /// The keys of the settings that are not searched.
    locked: BTreeSet<&'static str>,
}

/// It keeps its number while it is off.
#[derive(Clone, PartialEq)]
struct Limit {
    is_on: bool,
    most: f64,
}

impl Tune {
    pub fn start(timeline: &Timeline, document: &Document, executor: &SharedExecutor) -> Self {
        let choices = document.choices_with_model();
        let units_per_metre = timeline.capture().header().units_per_metre.unwrap_or(1.0);
        let goal = Goal {
            smoothness: choices.smoothness,
            max_stutter_ms_per_s: Limit { is_on: false, most: SUGGESTED_STUTTER_MS_PER_S },
            max_error: Limit { is_on: false, most: SUGGESTED_ERROR_M * units_per_metre },
            locked: BTreeSet::new(),
        };
        let mut tune = Self {
            executor: executor.clone(),
            timeline: timeline.clone(),
            start: choices.settings_for(timeline),
            model: document.model.clone(),
            searched_goal: goal.clone(),
            goal,
            job: None,
            result: None,
        };
        tune.search();
        tune
    }

    fn search(&mut self) {
        let tuner = self.goal.tuner(&self.start);
        let timelines = [self.timeline.clone()];
        self.job = Some(Job::spawn(&self.executor, TaskKind::Slow, move |progress| {
            tuner.run_watched(&timelines, &mut |so_far| progress.report(so_far.fraction as f32))
        }));
        self.searched_goal = self.goal.clone();
        self.result = None;
    }

    /// What to change in the game, if it is its model that was tuned.
    fn advice(&self, tuned: &Tuned) -> Option<Vec<String>> {
        let model = self.model.as_ref().filter(|_| self.start.engine().is_general())?;
        let advice = model.advice(&tuned.settings).filter(|_| tuned.matters);
        Some(figures::advice(
            advice.as_ref(),
            Some(&model.fit),
            &self.searched_goal.tuner(&self.start),
        ))
    }

    fn outcome_ui(&self, ui: &mut Ui) {
        match (&self.job, &self.result) {
            (Some(job), _) => {
                ui.add(ProgressBar::new(job.fraction()).show_percentage());
            }
            (None, Some(Ok(tuned))) => tuned_ui(ui, tuned, self.advice(tuned)),
            (None, Some(Err(TuneError::Engine(error)))) => {
                text::problem(
                    ui,
                    &format!("Cannot tune: {error}"),
                    ADVICE_SIZE,
                    Palette::of(ui).warning,
                );
            }
            (None, Some(Err(error))) => {
                ui.colored_label(Palette::of(ui).warning, format!("Cannot tune: {error}."));
            }
            (None, None) => {}
        }
    }
}

impl Goal {
    fn tuner(&self, start: &Settings) -> Tuner {
        let mut tuner = Tuner::new(start.clone()).smoothness(self.smoothness);
        if self.max_stutter_ms_per_s.is_on {
            tuner = tuner.max_stutter(self.max_stutter_ms_per_s.most);
        }
        if self.max_error.is_on {
            tuner = tuner.max_error(self.max_error.most);
        }
        for key in &self.locked {
            tuner = tuner.clone().lock(key).unwrap_or(tuner);
        }
        tuner
    }

    fn ui(&mut self, ui: &mut Ui, start: &Settings) {
        Grid::new("goal").num_columns(2).show(ui, |ui| {
            let label = ui.label("Least cost, at a smoothness of").on_hover_text(
                "Cost is delay + smoothness × stutter: 2 suits a shooter, 50 a spectator",
            );
            let smoothness = DragValue::new(&mut self.smoothness)
                .range(0.0..=1e3)
                .speed(0.2)
                .update_while_editing(false);
            ui.add_enabled(!self.max_stutter_ms_per_s.is_on, smoothness).labelled_by(label.id);
            ui.end_row();
            self.max_stutter_ms_per_s.ui(ui, "Or least delay, with stutter up to", " ms/s");
            self.max_error.ui(ui, "Allow extrapolation, with error up to", " units");
        });
        ui.label(text::caption("Search these"));
        ui.horizontal_wrapped(|ui| {
            let specs = start.engine().settings();
            for spec in specs.filter(|spec| spec.is_tuned_in(start) && !spec.is_for_switching()) {
                let mut is_searched = !self.locked.contains(spec.key);
                ui.checkbox(&mut is_searched, spec.label).on_hover_text(spec.help);
                if is_searched {
                    self.locked.remove(spec.key);
                } else {
                    self.locked.insert(spec.key);
                }
            }
        });
    }
}

impl Limit {
    fn ui(&mut self, ui: &mut Ui, label: &str, unit: &str) {
        ui.add(Checkbox::new(&mut self.is_on, label));
        let number = DragValue::new(&mut self.most)
            .range(0.0..=1e6)
            .speed(0.01)
            .suffix(unit)
            .update_while_editing(false);
        ui.add_enabled(self.is_on, number).accessible_name(format!("{label} value"));
        ui.end_row();
    }
}

fn tuned_ui(ui: &mut Ui, tuned: &Tuned, advice: Option<Vec<String>>) {
    let palette = Palette::of(ui);
    let headings = [RichText::new("now").weak(), RichText::new("tuned").color(palette.replay)];
    table::row(ui, text::caption("Replayed"), "", headings.into_iter());
    table::figures(ui, figures::COMPARED, &[&tuned.before.mean, &tuned.after.mean]);
    let code = tuning::as_code(&tuned.changes);
    if let Some(lines) = advice {
        text::prose(ui, &lines.join(" "), ADVICE_SIZE, palette.text);
    } else if !code.is_empty() {
        text::code(ui, code.trim_end());
    }
    let mut warn = |warning: &str| ui.colored_label(palette.warning, warning);
    if let Some(warning) = figures::uncorrected_clock(tuned) {
        warn(&warning);
    }
    if !tuned.meets_limits {
        warn("No settings keep to the limits; these come nearest.");
    } else if !tuned.matters {
        warn("The gain is too small to matter: keep the settings that you have.");
    }
}

impl Dialog for Tune {
    fn title(&self) -> String {
        format!("Tune {}", self.start.engine().title)
    }

    fn width(&self) -> f32 {
        480.0
    }

    fn ui(&mut self, ui: &mut Ui, document: Option<&mut Document>, _: &mut Actions) {
        self.goal.ui(ui, &self.start);
        let is_dragging = ui.input(|input| input.pointer.any_down());
        if self.goal != self.searched_goal && !is_dragging {
            self.search();
        }
        ui.separator();
        if let Some(result) = Job::take_finished(&mut self.job) {
            self.result = Some(result);
        }
        // A fixed height keeps the goal where it is while a search runs.
        ui.vertical(|ui| {
            ui.set_min_height(230.0);
            self.outcome_ui(ui);
        });
        let Some(Ok(tuned)) = &self.result else { return close_button(ui) };
        if confirm_or_cancel(ui, "Use these")
            && let Some(document) = document
        {
            document.choices.settings = Some(tuned.settings.clone());
            document.choices.smoothness = self.searched_goal.smoothness;
        }
    }

    fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}
