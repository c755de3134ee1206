//! Every engine beside the bound, as `snapscope compare` prints them.

use egui::{Context, RichText, Ui};
use snapscope_core::tuning::Comparison;

use super::{Dialog, footer};
use crate::{
    figures,
    window::{
        action::Actions,
        analysis::Picture,
        session::Session,
        table,
        theme::{self, Palette},
        worker::Job,
    },
};

const NAME_WIDTH: f32 = 160.0;

pub struct Compare {
    job: Option<Job<Comparison>>,
    comparison: Option<Comparison>,
}

impl Compare {
    pub fn start(picture: &Picture, ctx: &Context) -> Self {
        let (timeline, smoothness) =
            (picture.scene.timeline.clone(), picture.question.choices.smoothness);
        Self {
            job: Some(Job::spawn("compare", ctx, move |_| {
                Comparison::of(&timeline, smoothness, None)
            })),
            comparison: None,
        }
    }
}

impl Dialog for Compare {
    fn title(&self) -> String {
        "Every engine on this capture".into()
    }

    fn width(&self) -> f32 {
        740.0
    }

    fn ui(&mut self, ui: &mut Ui, mut session: Option<&mut Session>, _: &mut Actions) {
        self.comparison = Job::finished(&mut self.job).or(self.comparison.take());
        let Some(comparison) = &self.comparison else {
            ui.horizontal(|ui| (ui.spinner(), ui.weak("Replaying…")));
            footer(ui, None);
            return;
        };
        let smoothness = comparison.bound.smoothness;
        ui.weak(format!("Each has its defaults, or the game's settings. Cost is delay + {smoothness} × stutter. Click one to replay with it."));
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut chosen = None;
        for (index, mut cells) in figures::comparison(comparison).into_iter().enumerate() {
            let numbers = cells.split_off(2);
            let (place, name) = (&cells[0], &cells[1]);
            let entry = comparison.entry(name);
            let colour = if entry.is_some() { Palette::of(ui).text } else { Palette::of(ui).weak };
            let text = |text: String| RichText::new(text).color(colour);
            let label = text(if index == 0 { String::new() } else { format!("{place:2} {name}") })
                .monospace();
            let line = |ui: &mut Ui| {
                table::wide_row(ui, label, NAME_WIDTH, "", numbers.into_iter().map(text))
            };
            if theme::row(ui, name, false, line).clicked() {
                chosen = entry.map(|entry| entry.trial.settings.clone());
            }
        }
        if comparison.entries.iter().any(|entry| entry.trial.extrapolates) {
            ui.weak("* It extrapolates, which buys delay with error, so it is not ranked.");
        }
        if let Some((settings, session)) = chosen.zip(session.take()) {
            session.controls.choices.given = Some(settings);
            ui.close();
        }
        footer(ui, None);
    }

    fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}
