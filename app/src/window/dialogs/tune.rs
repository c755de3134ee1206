//! Searches for the best settings, and offers them.

use std::collections::BTreeSet;

use egui::{Checkbox, Context, DragValue, Grid, ProgressBar, RichText, Ui};
use snapscope_core::{
    engine::{Role, Settings},
    timeline::Timeline,
    tuning::{self, TuneError, Tuned, Tuner},
};

use super::{Dialog, footer};
use crate::{
    figures,
    window::{
        action::Actions,
        analysis::Picture,
        session::Session,
        table,
        theme::{self, Palette},
        welcome,
        worker::Job,
    },
};

pub struct Tune {
    timeline: Timeline,
    start: Settings,
    goal: Goal,
    /// The goal of the running job, or of the result.
    asked: Goal,
    job: Option<Job<Result<Tuned, TuneError>>>,
    result: Option<Result<Tuned, TuneError>>,
}

#[derive(Clone, PartialEq)]
struct Goal {
    smoothness: f64,
    /// Each limit keeps its number while it is off.
    max_stutter_ms_per_s: (bool, f64),
    max_error: (bool, f64),
    locked: BTreeSet<&'static str>,
}

impl Tune {
    pub fn start(picture: &Picture, start: &Settings, ctx: &Context) -> Self {
        let units_per_metre =
            picture.scene.timeline.capture().header().units_per_metre.unwrap_or(1.0);
        let goal = Goal {
            smoothness: picture.question.choices.smoothness,
            max_stutter_ms_per_s: (false, 1.0),
            max_error: (false, 0.1 * units_per_metre),
            locked: BTreeSet::new(),
        };
        let timeline = picture.scene.timeline.clone();
        let mut tune = Self {
            timeline,
            start: start.clone(),
            asked: goal.clone(),
            goal,
            job: None,
            result: None,
        };
        tune.search(ctx);
        tune
    }

    fn search(&mut self, ctx: &Context) {
        let mut tuner = Tuner::new(self.start.clone()).smoothness(self.goal.smoothness);
        if let (true, most) = self.goal.max_stutter_ms_per_s {
            tuner = tuner.max_stutter(most);
        }
        if let (true, most) = self.goal.max_error {
            tuner = tuner.max_error(most);
        }
        let tuner = self
            .goal
            .locked
            .iter()
            .fold(tuner, |tuner, key| tuner.clone().lock(key).unwrap_or(tuner));
        let timelines = [self.timeline.clone()];
        let job = Job::spawn("tuner", ctx, move |gauge| {
            tuner.run_watched(&timelines, &mut |it| gauge.report(it.fraction as f32))
        });
        (self.asked, self.job, self.result) = (self.goal.clone(), Some(job), None);
    }

    fn goal_ui(&mut self, ui: &mut Ui) {
        let goal = &mut self.goal;
        Grid::new("goal").num_columns(2).show(ui, |ui| {
            let label = ui.label("Least cost, at a smoothness of").on_hover_text(
                "Cost is delay + smoothness × stutter: 2 suits a shooter, 50 a spectator",
            );
            let smoothness = DragValue::new(&mut goal.smoothness)
                .range(0.0..=1e3)
                .speed(0.2)
                .update_while_editing(false);
            ui.add_enabled(!goal.max_stutter_ms_per_s.0, smoothness).labelled_by(label.id);
            ui.end_row();
            limit(
                ui,
                "Or least delay, with stutter up to",
                &mut goal.max_stutter_ms_per_s,
                " ms/s",
            );
            limit(ui, "Allow extrapolation, with error up to", &mut goal.max_error, " units");
        });
        ui.label(theme::caption("Search these"));
        ui.horizontal_wrapped(|ui| {
            for spec in self
                .start
                .engine()
                .settings()
                .filter(|spec| spec.role != Role::Fixed && !spec.is_for_switching())
            {
                let mut is_free = !goal.locked.contains(spec.key);
                if ui.checkbox(&mut is_free, spec.label).on_hover_text(spec.help).changed()
                    && !goal.locked.remove(spec.key)
                {
                    goal.locked.insert(spec.key);
                }
            }
        });
    }
}

fn limit(ui: &mut Ui, label: &str, (is_on, most): &mut (bool, f64), unit: &str) {
    ui.add(Checkbox::new(is_on, label));
    let number =
        DragValue::new(most).range(0.0..=1e6).speed(0.01).suffix(unit).update_while_editing(false);
    ui.add_enabled(*is_on, number).accessible_name(format!("{label} value"));
    ui.end_row();
}

fn outcome(ui: &mut Ui, tuned: &Tuned) {
    let palette = Palette::of(ui);
    let headings = [RichText::new("now").weak(), RichText::new("tuned").color(palette.replay)];
    table::row(ui, RichText::new(""), "", headings.into_iter());
    let is_wanted =
        |label: &str| ["Delay", "Stutter", "Cost", "Freezes", "Error", "Pops"].contains(&label);
    table::figures(
        ui,
        figures::MEASURES,
        &[Some(&tuned.before.mean), Some(&tuned.after.mean)],
        is_wanted,
    );
    let code = tuning::as_code(&tuned.changes);
    if !code.is_empty() {
        welcome::code(ui, code.trim_end());
    }
    if let Some(warning) = figures::uncorrected_clock(tuned) {
        ui.colored_label(palette.warning, warning);
    }
    if !tuned.meets_limits {
        ui.colored_label(palette.warning, "No settings keep to the limits; these come nearest.");
    } else if !tuned.matters {
        ui.colored_label(
            palette.warning,
            "The gain is too small to matter: keep the settings that you have.",
        );
    }
}

impl Dialog for Tune {
    fn title(&self) -> String {
        format!("Tune {}", self.start.engine().title)
    }

    fn width(&self) -> f32 {
        480.0
    }

    fn ui(&mut self, ui: &mut Ui, session: Option<&mut Session>, _: &mut Actions) {
        self.goal_ui(ui);
        if self.goal != self.asked && !ui.input(|input| input.pointer.any_down()) {
            self.search(ui.ctx());
        }
        ui.separator();
        self.result = Job::finished(&mut self.job).or(self.result.take());
        // A fixed height keeps the goal where it is while a search runs.
        ui.vertical(|ui| {
            ui.set_min_height(230.0);
            match (&self.job, &self.result) {
                (Some(job), _) => _ = ui.add(ProgressBar::new(job.fraction()).show_percentage()),
                (_, Some(Ok(tuned))) => outcome(ui, tuned),
                (_, Some(Err(error))) => {
                    _ = ui.colored_label(Palette::of(ui).warning, format!("Cannot tune: {error}."))
                }
                (None, None) => {}
            }
        });
        let tuned = self.result.as_ref().and_then(|result| result.as_ref().ok());
        if footer(ui, tuned.map(|_| "Use these"))
            && let Some((tuned, session)) = tuned.zip(session)
        {
            let choices = &mut session.controls.choices;
            (choices.given, choices.smoothness) =
                (Some(tuned.settings.clone()), self.asked.smoothness);
        }
    }

    fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}
