//! Paints series into a rectangle, at a cost that follows its width and not their length.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Stroke, pos2};
use snapscope_core::tracks::{Band, Series, Style};

use super::axis::TimeAxis;
use crate::window::widgets::marker::Marker;

/// With more points than this for each column of pixels, columns are drawn in place of points.
const MAX_POINTS_PER_COLUMN: f32 = 1.5;
/// Markers are no closer than this.
const MARKER_PITCH: f32 = 5.0;

pub struct Plot<'a> {
    pub painter: &'a Painter,
    pub axis: TimeAxis,
    /// The values at the bottom and the top.
    pub scale: [f32; 2],
}

impl Plot<'_> {
    /// What is off the scale stays at its edge, where it can be seen.
    pub fn y(&self, value: f32) -> f32 {
        let [bottom, top] = self.scale;
        let share = (value - bottom) / (top - bottom);
        let rect = self.axis.rect.shrink(1.0);
        rect.bottom() - rect.height() * share.clamp(0.0, 1.0)
    }

    pub fn series(&self, series: &Series, style: Style, colour: Color32) {
        let points = series.points(self.axis.times.clone());
        let count = points.len() as f32;
        let width = self.axis.rect.width();
        let places = points.map(|(time, value)| Some(pos2(self.axis.x(time), self.y(value?))));
        if count > MAX_POINTS_PER_COLUMN * width {
            self.columns(series, style, colour);
        } else if style == Style::Stems {
            self.stems(places.flatten(), (0.5 * width / count).clamp(1.0, 2.5), colour);
        } else {
            self.line(places, style == Style::Steps, colour);
        }
    }

    /// Each pixel keeps its least and its greatest value, so that no bad frame is averaged away.
    pub fn columns(&self, series: &Series, style: Style, colour: Color32) {
        let mut mesh = Mesh::default();
        let mut band_before = Band::EMPTY;
        for (x, band) in self.bands(series, 1.0) {
            let neighbour = if band_before.is_empty() { band } else { band_before };
            band_before = band;
            if band.is_empty() {
                continue;
            }
            let rect = if style == Style::Stems {
                self.stem(pos2(x, self.y(band.max)), 1.0)
            } else {
                // A column reaches as far as its neighbour, so that a steep line stays whole.
                let top = self.y(band.max.max(neighbour.min));
                let bottom = self.y(band.min.min(neighbour.max));
                Rect::from_x_y_ranges(x - 0.5..=x + 0.5, top - 0.6..=bottom + 0.6)
            };
            mesh.add_colored_rect(rect, colour);
        }
        self.painter.add(mesh);
    }

    /// Paints a marker just above each point, or above zero for a cross. Says whether any is in view.
    pub fn markers(&self, series: &Series, marker: Marker, colour: Color32) -> bool {
        let points = series.points(self.axis.times.clone());
        let in_view: Vec<_> = if points.len() as f32 * MARKER_PITCH > self.axis.rect.width() {
            let bands = self.bands(series, MARKER_PITCH).filter(|(_, band)| !band.is_empty());
            bands.map(|(x, band)| (x, band.max)).collect()
        } else {
            let within = points.filter(|(time, _)| self.axis.times.contains(time));
            within.filter_map(|(time, value)| Some((self.axis.x(time), value?))).collect()
        };
        for &(x, value) in &in_view {
            let level = if marker == Marker::Cross { 0.0 } else { value };
            let y = (self.y(level) - 5.0).max(self.axis.rect.top() + 4.0);
            marker.paint(self.painter, pos2(x, y), 3.2, colour);
        }
        !in_view.is_empty()
    }

    /// A place that is `None` is a gap, across which no line is drawn.
    fn line(&self, places: impl Iterator<Item = Option<Pos2>>, has_steps: bool, colour: Color32) {
        let stroke = Stroke::new(1.3, colour);
        let mut line = Vec::<Pos2>::new();
        for place in places.chain([None]) {
            match (place, line.last()) {
                (Some(place), Some(last)) if has_steps && last.y != place.y => {
                    line.extend([pos2(place.x, last.y), place]);
                }
                (Some(place), _) => line.push(place),
                (None, Some(_)) => {
                    self.painter.line(std::mem::take(&mut line), stroke);
                }
                (None, None) => {}
            }
        }
    }

    fn stems(&self, tops: impl Iterator<Item = Pos2>, width: f32, colour: Color32) {
        let mut mesh = Mesh::default();
        for top in tops {
            mesh.add_colored_rect(self.stem(top, width), colour);
        }
        self.painter.add(mesh);
    }

    /// Even the stem of a zero is high enough to see.
    fn stem(&self, top: Pos2, width: f32) -> Rect {
        let foot = self.y(0.0);
        let x_range = top.x - width / 2.0..=top.x + width / 2.0;
        Rect::from_x_y_ranges(x_range, top.y.min(foot - 2.0)..=foot)
    }

    /// Cuts the view into parts of about `width`, and gives each one's middle and band.
    fn bands(&self, series: &Series, width: f32) -> impl Iterator<Item = (f32, Band)> + use<> {
        let left = self.axis.rect.left();
        let count = (self.axis.rect.width() / width).max(1.0).floor();
        let pitch = self.axis.rect.width() / count;
        let bands = series.bands(self.axis.times.clone(), count as usize).into_iter();
        bands.enumerate().map(move |(index, band)| (left + (index as f32 + 0.5) * pitch, band))
    }
}
