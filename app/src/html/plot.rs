//! Tracks on one time axis, as inline SVG whose size does not grow with the capture.

use std::ops::Range;

use super::text;
use crate::figures::{clock, distance, round_step};

const WIDTH: f64 = 900.0;
/// Room for the numbers on the left, and for half a time on the right.
const LEFT: f64 = 46.0;
const COLUMNS: usize = 830;
const TITLE_HEIGHT: f64 = 22.0;
const PLOT_HEIGHT: f64 = 72.0;
const TRACK_HEIGHT: f64 = TITLE_HEIGHT + PLOT_HEIGHT + 10.0;
const AXIS_HEIGHT: f64 = 14.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    Bars,
}

/// The least and the greatest value in each column of pixels, so that no spike is lost.
pub struct Track {
    title: String,
    style: Style,
    times: Range<f64>,
    columns: Vec<Option<(f64, f64)>>,
    /// Columns that get a cross on the baseline.
    crosses: Vec<bool>,
}

impl Track {
    pub fn new(
        title: String,
        style: Style,
        times: &Range<f64>,
        points: impl Iterator<Item = (f64, f64)>,
    ) -> Self {
        let mut columns = vec![None::<(f64, f64)>; COLUMNS];
        for (time, value) in points.filter(|point| point.1.abs() < 1e15) {
            if let Some(column) = column_of(times, time).map(|index| &mut columns[index]) {
                *column =
                    Some(column.map_or((value, value), |it| (it.0.min(value), it.1.max(value))));
            }
        }
        Self { title, style, times: times.clone(), columns, crosses: vec![false; COLUMNS] }
    }

    pub fn crossed(mut self, times: impl Iterator<Item = f64>) -> Self {
        for column in times.filter_map(|time| column_of(&self.times, time)) {
            self.crosses[column] = true;
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.columns.iter().all(Option::is_none)
    }

    fn svg(&self) -> String {
        let values = || self.columns.iter().flatten();
        let least = values().map(|it| it.0).fold(0.0, f64::min);
        let most = values().map(|it| it.1).fold(0.0, f64::max);
        let step = round_step((most - least).max(1e-3) / 3.0);
        let (bottom, top) = ((least / step).floor(), (most / step).ceil().max(1.0));
        let y = |value: f64| TITLE_HEIGHT + PLOT_HEIGHT * (top - value / step) / (top - bottom);

        let grid = (bottom as i32..=top as i32).map(|line| {
            let (value, class) = (f64::from(line) * step, if line == 0 { "zero" } else { "grid" });
            let label = distance(value);
            let label = if label.contains('.') { label.trim_end_matches('0').trim_end_matches('.') } else { &label };
            let (x, y) = (LEFT - 6.0, y(value));
            format!(r#"<path class="{class}" d="M{LEFT} {y:.1}h{COLUMNS}"/><text class="y" x="{x}" y="{y:.1}">{label}</text>"#)
        });
        let (mut data, mut crosses) = (String::new(), String::new());
        for (index, (column, &is_crossed)) in self.columns.iter().zip(&self.crosses).enumerate() {
            let x = LEFT + index as f64;
            if is_crossed {
                crosses += &format!("M{} {:.1}l6 6m0-6l-6 6", x - 3.0, y(0.0) - 3.0);
            }
            let Some((low, high)) = column.map(|(low, high)| (y(low), y(high))) else { continue };
            data += &match self.style {
                Style::Bars => format!("M{x} {:.1}V{high:.1}", y(0.0) + 1.0),
                Style::Line if data.is_empty() => format!("M{x} {high:.1}V{low:.1}"),
                Style::Line => format!("L{x} {high:.1}V{low:.1}"),
            };
        }
        let class = if self.style == Style::Bars { "bars" } else { "line" };
        format!(
            r#"<text class="title" x="{LEFT}" y="14">{}</text>{}<path class="{class}" d="{data}"/><path class="lost" d="{crosses}"/>"#,
            text(&self.title),
            String::from_iter(grid),
        )
    }
}

/// The tracks one above another. `bands` are shaded, and `marks` are dashed lines.
pub fn stack(tracks: &[Track], bands: &[Range<f64>], marks: &[f64]) -> String {
    let Some(times) = tracks.first().map(|track| &track.times) else { return String::new() };
    let (span_s, height) = (times.end - times.start, tracks.len() as f64 * TRACK_HEIGHT);
    let x = |time: f64| LEFT + ((time - times.start) / span_s).clamp(0.0, 1.0) * COLUMNS as f64;
    let bands = bands.iter().filter(|band| band.start <= times.end && band.end >= times.start);
    let bands = bands.map(|band| {
        let width = (x(band.end) - x(band.start)).max(2.0);
        format!("M{:.1} {TITLE_HEIGHT}h{width:.1}V{height}h-{width:.1}z", x(band.start))
    });
    let marks = marks.iter().filter(|time| times.contains(time));
    let marks = marks.map(|&time| format!("M{:.1} {TITLE_HEIGHT}V{height}", x(time)));
    let rows = tracks.iter().enumerate().map(|(row, track)| {
        format!("<g transform=\"translate(0 {})\">{}</g>\n", row as f64 * TRACK_HEIGHT, track.svg())
    });

    let step_s = match span_s / 9.0 {
        least_s @ 10.0..3600.0 => [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0]
            .into_iter()
            .find(|&it| it >= least_s)
            .unwrap_or(3600.0),
        least_s => round_step(least_s.max(0.1)),
    };
    let ticks = (0..10).map(|tick| ((times.start / step_s).ceil() + f64::from(tick)) * step_s);
    let ticks = ticks.filter(|&time| time <= times.end).map(|time| {
        let (x, y, label) = (x(time), height + 10.0, clock(time, usize::from(step_s < 1.0)));
        format!(r#"<text class="x" x="{x:.1}" y="{y}">{label}</text>"#)
    });
    format!(
        r#"<svg viewBox="0 0 {WIDTH} {}" role="img" aria-label="Plots over time"><path class="band" d="{}"/><path class="mark" d="{}"/>
{}{}</svg>"#,
        height + AXIS_HEIGHT,
        String::from_iter(bands),
        String::from_iter(marks),
        String::from_iter(rows),
        String::from_iter(ticks),
    )
}

fn column_of(times: &Range<f64>, time: f64) -> Option<usize> {
    let share = (time - times.start) / (times.end - times.start);
    (0.0..=1.0).contains(&share).then(|| (share * (COLUMNS - 1) as f64).round() as usize)
}
