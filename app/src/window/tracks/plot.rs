//! Paints series into a rectangle, at a cost that follows its width and not their length.

use std::ops::Range;

use egui::{Color32, Mesh, Painter, Pos2, Rect, Stroke, pos2};
use snapscope_core::tracks::{Band, Series};

use super::catalogue::Style;
use crate::window::marker::Marker;

/// With more points than this for each column, columns are drawn in place of points.
const MAX_POINTS_PER_COLUMN: f32 = 1.5;
/// Markers are no closer than this.
const MARKER_PITCH: f32 = 5.0;

/// Session time across a rectangle.
#[derive(Clone)]
pub struct Axis {
    pub rect: Rect,
    pub times: Range<f64>,
}

impl Axis {
    pub fn x(&self, time: f64) -> f32 {
        let share = (time - self.times.start) / (self.times.end - self.times.start);
        self.rect.left() + self.rect.width() * share.clamp(-100.0, 100.0) as f32
    }

    pub fn time(&self, x: f32) -> f64 {
        self.times.start + self.seconds(x - self.rect.left())
    }

    /// The time that a width stands for.
    pub fn seconds(&self, width: f32) -> f64 {
        f64::from(width / self.rect.width().max(1.0)) * (self.times.end - self.times.start)
    }

    /// The full height of a span, which is never too thin to see.
    pub fn span(&self, times: &Range<f64>) -> Rect {
        let left = self.x(times.start);
        Rect::from_x_y_ranges(left..=self.x(times.end).max(left + 2.0), self.rect.y_range())
    }

    pub fn with_rect(&self, rect: Rect) -> Self {
        Self { rect, times: self.times.clone() }
    }
}

pub struct Plot<'a> {
    pub painter: &'a Painter,
    pub axis: Axis,
    /// The values at the bottom and the top.
    pub scale: [f32; 2],
}

impl Plot<'_> {
    /// What is off the scale stays at its edge, where it can be seen.
    pub fn y(&self, value: f32) -> f32 {
        let share = (value - self.scale[0]) / (self.scale[1] - self.scale[0]);
        let rect = self.axis.rect.shrink(1.0);
        rect.bottom() - rect.height() * share.clamp(0.0, 1.0)
    }

    pub fn series(&self, series: &Series, style: Style, colour: Color32) {
        let points = series.points(self.axis.times.clone());
        if points.len() as f32 > MAX_POINTS_PER_COLUMN * self.axis.rect.width() {
            return self.columns(series, style, colour);
        }
        let width = (0.5 * self.axis.rect.width() / points.len() as f32).clamp(1.0, 2.5);
        let (mut mesh, mut line) = (Mesh::default(), Vec::<Pos2>::new());
        let finish = |line: &mut Vec<Pos2>| {
            self.painter.line(std::mem::take(line), Stroke::new(1.3, colour))
        };
        for (time, value) in points {
            let Some(point) = value.map(|value| pos2(self.axis.x(time), self.y(value))) else {
                // No line is drawn across what is not known.
                (!line.is_empty()).then(|| finish(&mut line));
                continue;
            };
            match (style, line.last().copied()) {
                (Style::Stems, _) => mesh.add_colored_rect(self.stem(point, width), colour),
                (Style::Steps, Some(last)) if last.y != point.y => {
                    line.extend([pos2(point.x, last.y), point])
                }
                _ => line.push(point),
            }
        }
        finish(&mut line);
        self.painter.add(mesh);
    }

    fn stem(&self, top: Pos2, width: f32) -> Rect {
        let foot = self.y(0.0);
        Rect::from_x_y_ranges(
            top.x - width / 2.0..=top.x + width / 2.0,
            top.y.min(foot - 2.0)..=foot,
        )
    }

    /// Each pixel keeps its least and its greatest value, so that no bad frame is averaged away.
    pub fn columns(&self, series: &Series, style: Style, colour: Color32) {
        let (mut mesh, mut before) = (Mesh::default(), Band::EMPTY);
        for (x, band) in self.bands(series, 1.0) {
            let before = std::mem::replace(&mut before, band);
            if band.is_empty() {
                continue;
            }
            // A column reaches as far as its neighbour, so that a steep line stays whole.
            let joined = if before.is_empty() { band } else { before };
            let (top, bottom) =
                (self.y(band.max.max(joined.min)), self.y(band.min.min(joined.max)));
            let rect = match style {
                Style::Stems => self.stem(pos2(x, self.y(band.max)), 1.0),
                _ => Rect::from_x_y_ranges(x - 0.5..=x + 0.5, top - 0.6..=bottom + 0.6),
            };
            mesh.add_colored_rect(rect, colour);
        }
        self.painter.add(mesh);
    }

    /// Paints a marker at each point, or with `level` all at that value. Says whether there were any.
    pub fn markers(
        &self,
        series: &Series,
        marker: Marker,
        level: Option<f32>,
        colour: Color32,
    ) -> bool {
        let points = series.points(self.axis.times.clone());
        let places: Vec<_> = if points.len() as f32 * MARKER_PITCH > self.axis.rect.width() {
            self.bands(series, MARKER_PITCH)
                .filter(|it| !it.1.is_empty())
                .map(|(x, band)| (x, band.max))
                .collect()
        } else {
            let within = points.filter(|(time, _)| self.axis.times.contains(time));
            within.filter_map(|(time, value)| Some((self.axis.x(time), value?))).collect()
        };
        for &(x, value) in &places {
            let y = (self.y(level.unwrap_or(value)) - 5.0).max(self.axis.rect.top() + 4.0);
            marker.paint(self.painter, pos2(x, y), 3.2, colour);
        }
        !places.is_empty()
    }

    fn bands(&self, series: &Series, width: f32) -> impl Iterator<Item = (f32, Band)> + use<> {
        let (left, count) =
            (self.axis.rect.left(), (self.axis.rect.width() / width).max(1.0).floor());
        let pitch = self.axis.rect.width() / count;
        let bands = series.bands(self.axis.times.clone(), count as usize).into_iter();
        bands.enumerate().map(move |(index, band)| (left + (index as f32 + 0.5) * pitch, band))
    }
}
