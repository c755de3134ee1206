//! Delay against stutter: each engine's curve, the bound, and where the game and the replay stand.

use egui::{Align2, CursorIcon, RichText, Ui};
use egui_plot::{GridMark, Line, Plot, PlotPoint, PlotUi, Points, Text};
use snapscope_core::{
    engine::{Role, Settings},
    measure::Measures,
    tuning::Trial,
};

use crate::{
    figures,
    window::{
        analysis::{Picture, Survey},
        marker::Marker,
        theme::{self, Palette},
    },
};

const STUTTER_TICKS: [f64; 5] = [0.0, 2.0, 10.0, 100.0, 1000.0];
const PICK_REACH: f32 = 14.0;
/// Where curves overlap, the chosen engine's counts as this much nearer.
const OWN_PULL: f32 = 5.0;

/// Stutter spans orders of magnitude and includes zero, so it is plotted as ln(1 + stutter).
fn place(measures: &Measures) -> Option<[f64; 2]> {
    Some([measures.delay_ms?, measures.stutter_ms_per_s?.ln_1p()])
}

/// Gives the settings of a point that was clicked.
pub fn ui(ui: &mut Ui, height: f32, picture: &Picture, survey: &Survey) -> Option<Settings> {
    let palette = Palette::of(ui);
    ui.add_space(6.0);
    ui.label(theme::caption("Stutter, ms/s, against delay, ms")).on_hover_text(
        "Over the whole capture. Each line is an engine as its main setting moves; click one to use it. \
         No interpolation can get below the green bound.",
    );
    let own = survey.curves.get(picture.given.engine().name).map_or(&[][..], |curve| curve);
    let [x_range, y_range] = bounds(picture, survey, own);
    let levels = STUTTER_TICKS.map(f64::ln_1p).into_iter().filter(|&level| level < y_range[1]);
    let ticks = Vec::from_iter(levels.map(|value| GridMark { value, step_size: 10.0 }));
    let x_step = figures::round_step((x_range[1] - x_range[0]) / 5.0);
    let x_ticks = move |_| {
        theme::multiples(x_step, x_range[0], 0.95 * x_range[1])
            .map(|value| GridMark { value, step_size: 10.0 * x_step })
            .collect()
    };
    let plot = Plot::new("trade-off")
        .height(height)
        .reset()
        .default_x_bounds(x_range[0], x_range[1])
        .default_y_bounds(y_range[0], y_range[1])
        .x_grid_spacer(x_ticks)
        .y_grid_spacer(|_| ticks.clone())
        .x_axis_formatter(|mark, _| format!("{:.0}", mark.value))
        .y_axis_formatter(|mark, _| format!("{:.0}", mark.value.exp_m1()))
        .y_axis_min_width(24.0)
        .grid_color(palette.raised)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_axis_zoom_drag(false)
        .allow_boxed_zoom(false);
    let shown = ui.scope(|ui| {
        ui.style_mut().text_styles.insert(egui::TextStyle::Body, egui::FontId::proportional(10.5));
        ui.visuals_mut().override_text_color = Some(palette.weak);
        plot.show(ui, |plot| draw(plot, picture, survey, palette))
    });
    let (response, transform) =
        (shown.inner.response.accessible_name("Trade-off"), shown.inner.transform);

    let pointer = response.hover_pos()?;
    let on_screen =
        |trial: &Trial| place(&trial.measures).map(|it| transform.position_from_point(&it.into()));
    let distance = |trial: &Trial| {
        let pull = if trial.settings.engine() == picture.given.engine() { OWN_PULL } else { 0.0 };
        on_screen(trial).map_or(f32::INFINITY, |it| it.distance(pointer) - pull)
    };
    let trials = survey.curves.values().flat_map(|curve| curve.iter());
    let nearest = trials
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .filter(|it| distance(it) < PICK_REACH)?;
    Marker::Ring.paint(ui.painter(), on_screen(nearest)?, 5.0, palette.text);
    let response = response
        .on_hover_cursor(CursorIcon::PointingHand)
        .on_hover_ui_at_pointer(|ui| describe(ui, nearest));
    response.clicked().then(|| nearest.settings.clone())
}

/// They follow the curves, and the replay only in steps, so that they stay put while a slider moves.
fn bounds(picture: &Picture, survey: &Survey, own: &[Trial]) -> [[f64; 2]; 2] {
    let [recorded, pinned, replay] = picture.takes().map(|take| place(&take?.whole));
    let own = Vec::from_iter(own.iter().filter_map(|trial| place(&trial.measures)));
    let least_stutter = own.iter().map(|it| it[1]).fold(f64::INFINITY, f64::min);
    let is_calm = |point: &&[f64; 2]| point[1] <= least_stutter + 0.3;
    let knee_ms = own.iter().filter(is_calm).map(|it| it[0]).reduce(f64::min);
    let bound_ms = survey.bound_curve.iter().filter_map(|it| it.delay_ms).reduce(f64::min);
    let still = || recorded.iter().chain(&pinned);
    let wanted_ms =
        1.6 * still().map(|it| it[0]).chain(knee_ms).chain(bound_ms).fold(60.0, f64::max);

    let [replay_ms, replay_level] = replay.unwrap_or_default();
    let reach_ms = if replay_ms.abs() > 1.0 {
        figures::round_step(replay_ms.abs() * 1.02).copysign(replay_ms)
    } else {
        0.0
    };
    let right = if replay_ms > wanted_ms { reach_ms } else { wanted_ms }.min(1e9);
    let left = still().map(|it| it[0]).fold(reach_ms.min(0.0), f64::min).max(-1e9);
    let top = own
        .iter()
        .chain(still())
        .map(|it| it[1])
        .fold(replay_level.ceil().max(3.6), f64::max)
        .min(20.0);
    [[left - 0.02 * right, right], [-0.05 * top, 1.15 * top]]
}

fn draw(plot: &mut PlotUi<'_>, picture: &Picture, survey: &Survey, palette: &Palette) {
    let line =
        |curve: &[Trial]| Vec::from_iter(curve.iter().filter_map(|trial| place(&trial.measures)));
    let own = picture.given.engine().name;
    for (&name, curve) in survey.curves.iter().filter(|(name, _)| **name != own) {
        plot.line(
            Line::new(name, line(curve))
                .color(palette.weak.gamma_multiply(0.35))
                .width(1.0)
                .allow_hover(false),
        );
    }
    let bound = Vec::from_iter(survey.bound_curve.iter().filter_map(place));
    if let Some(&corner) = bound.get(bound.len() / 2) {
        plot.text(
            Text::new("bound label", corner.into(), RichText::new("bound ").size(10.5))
                .color(palette.good)
                .anchor(Align2::RIGHT_CENTER)
                .allow_hover(false),
        );
    }
    plot.line(Line::new("bound", bound).color(palette.good).width(1.3).allow_hover(false));
    if let Some(curve) = survey.curves.get(own) {
        plot.line(Line::new(own, line(curve)).color(palette.replay).width(1.8).allow_hover(false));
    }
    for (take, (name, colour)) in picture.takes().into_iter().zip(palette.takes()) {
        let Some(point) = take.and_then(|take| place(&take.whole)) else { continue };
        let radius = if name == "recorded" { 5.5 } else { 4.0 };
        plot.points(Points::new(name, vec![point]).color(colour).radius(radius).allow_hover(false));
        if name == "recorded" {
            let label = Text::new(
                "recorded label",
                PlotPoint::from(point),
                RichText::new("  recorded").size(10.5),
            );
            plot.text(label.color(palette.weak).anchor(Align2::LEFT_BOTTOM).allow_hover(false));
        }
    }
}

fn describe(ui: &mut Ui, trial: &Trial) {
    let engine = trial.settings.engine();
    ui.label(engine.title);
    for spec in engine.settings().filter(|spec| spec.role == Role::Main) {
        ui.weak(format!(
            "{}: {}",
            spec.label,
            super::knob::Knob::of_spec(spec).text(&trial.settings.get(spec.key))
        ));
    }
    let [delay, stutter] = &figures::cells(&["Delay", "Stutter"], &trial.measures)[..] else {
        return;
    };
    ui.weak(format!("Delay {delay}, stutter {stutter}"));
}
