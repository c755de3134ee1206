//! The recorded figures beside the replayed ones.

use egui::{RichText, Ui};
use snapscope_core::playback::Basis;

use crate::{
    figures,
    window::{
        analysis::{Picture, Review},
        table,
        theme::{self, Palette},
    },
};

const ALWAYS: [&str; 5] = ["Delay", "Stutter", "Cost", "Freezes", "Longest"];
/// For what runs ahead of the server, and so buys delay with these.
const WHEN_AHEAD: [&str; 3] = ["Error", "Pops", "Switches"];

pub fn ui(ui: &mut Ui, picture: &Picture, review: &Review) {
    let (mut headings, mut columns) = (Vec::new(), Vec::new());
    for ((take, with_poses), (name, colour)) in
        picture.takes().into_iter().zip(&review.with_poses).zip(Palette::of(ui).takes())
    {
        let Some(take) = take else { continue };
        let mut measures = take.measures.clone();
        if let Some(later) = with_poses {
            (measures.error, measures.pops_per_min, measures.switches_per_min) =
                (later.error, later.pops_per_min, later.switches_per_min);
        }
        let name = if measures.basis == Basis::Estimated { "estimated" } else { name };
        headings.push(RichText::new(name).size(12.0).color(colour));
        columns.push(measures);
    }
    let span = if picture.is_preview { "so far".into() } else { picture.question.span.label() };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        table::row(
            ui,
            theme::caption(&span),
            "Drag in a track for the figures of a range",
            headings.into_iter(),
        );
        let is_stale = !review
            .measured
            .as_ref()
            .is_some_and(|it| it.is_same_but_for_growth(&picture.question));
        let labels = ALWAYS.iter().chain(WHEN_AHEAD.iter().filter(|_| picture.runs_ahead));
        // Each row stays even when it is empty, so that nothing moves under the pointer.
        for figure in
            labels.filter_map(|&label| figures::MEASURES.iter().find(|it| it.label == label))
        {
            let is_pending = is_stale && WHEN_AHEAD.contains(&figure.label);
            let cell = |measures| match is_pending {
                true => RichText::new("…").weak(),
                false => RichText::new((figure.text)(measures).unwrap_or(figures::UNKNOWN.into())),
            };
            table::row(
                ui,
                RichText::new(figure.label).weak(),
                figure.help,
                columns.iter().map(cell),
            );
        }
    });
}
