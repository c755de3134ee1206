//! Every engine beside the bound, as `snapscope compare` prints them.

use egui::{Align, Context, Grid, Layout, RichText, Ui};
use snapscope_core::tuning::Comparison;

use super::{Dialog, footer};
use crate::{
    figures,
    window::{action::Actions, analysis::Picture, session::Session, worker::Job},
};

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
        720.0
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
        let mut chosen = None;
        Grid::new("engines").striped(true).min_col_width(12.0).spacing([12.0, 4.0]).show(
            ui,
            |ui| {
                for (index, row) in figures::comparison(comparison).into_iter().enumerate() {
                    for (column, cell) in row.into_iter().enumerate() {
                        let text = if index == 0 {
                            RichText::new(&cell).weak()
                        } else {
                            RichText::new(&cell)
                        };
                        match comparison.entry(&cell) {
                            Some(entry) if ui.link(text.clone()).clicked() => {
                                chosen = Some(entry.trial.settings.clone())
                            }
                            Some(_) => {}
                            None if column < 2 => _ = ui.label(text),
                            None => {
                                _ = ui.allocate_ui_with_layout(
                                    [66.0, 18.0].into(),
                                    Layout::right_to_left(Align::Center),
                                    |ui| ui.label(text),
                                )
                            }
                        }
                    }
                    ui.end_row();
                }
            },
        );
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
