//! Paints one row of the tracks, and says what is under the pointer in it.

use egui::{
    Align2, Color32, FontId, Painter, Rect, RichText, Shape, Stroke, StrokeKind, TextWrapMode, Ui,
    pos2, vec2,
};
use snapscope_core::{
    diagnosis::Incident,
    link::Order,
    timeline::Timeline,
    tracks::{MarkerShape, Scale, TrackId},
};

use super::{
    overlay,
    plot::Plot,
    rows::{LayerKind, Row},
};
use crate::{
    figures,
    window::widgets::{marker::Marker, theme::Palette, ticks},
};

/// The least distance between two labels of a scale.
const LABEL_PITCH: f32 = 19.0;
/// A label from this size on is written with an exponent, to fit the gutter.
const LONG_LABEL: f64 = 1e5;
/// How far from a point the pointer may be, to read it.
const HOVER_REACH: f32 = 12.0;
const BOUND_HELP: &str = "The bound is the best clock that hindsight allows.";

pub struct PlotRow<'a> {
    pub row: &'a Row<'a>,
    pub plot: Plot<'a>,
    pub palette: &'a Palette,
}

struct LegendEntry<'a> {
    marker: Marker,
    name: &'a str,
    colour: Color32,
}

impl PlotRow<'_> {
    /// `gutter` may paint to the left of the plot. The row that is an incident's evidence is outlined.
    pub fn paint(&self, gutter: &Painter, incidents: &[Incident], is_evidence: bool) {
        let Plot { painter, axis, .. } = &self.plot;
        painter.rect_filled(axis.rect, 0.0, self.palette.panel);
        for time in axis.ticks() {
            painter.vline(axis.x(time), axis.rect.y_range(), Stroke::new(1.0, self.palette.grid));
        }
        overlay::incidents(painter, axis, incidents, self.palette);
        self.paint_scale(gutter);
        let legend = self.paint_values();
        self.paint_heading(&legend);
        if is_evidence {
            let outline = Stroke::new(1.0, self.palette.bad.gamma_multiply(0.7));
            painter.rect_stroke(axis.rect, 2.0, outline, StrokeKind::Inside);
        }
    }

    /// The exact values nearest to a time.
    pub fn describe(&self, ui: &mut Ui, time: f64, timeline: &Timeline) {
        let track = self.row.track;
        let reach_s = self.plot.axis.seconds(HOVER_REACH);
        let mut point_time = time;
        let mut lines = Vec::new();
        for layer in self.row.layers.iter().rev() {
            if let Some((own_time, value)) = layer.series.near(time, reach_s) {
                point_time = own_time;
                let text = format!("{} {}", track.value_text(value), layer.kind.name());
                lines.push((text, layer.kind.colour(track.style, self.palette)));
            }
        }
        if track.id == TrackId::Arrivals
            && let Some(packet) = describe_packet(timeline, point_time)
        {
            lines.push((packet, self.palette.text));
        }
        // A cross stands at zero, so its value can be read nowhere else.
        for &(marked, shape) in &self.row.markers {
            if shape == MarkerShape::Cross
                && let Some((_, value)) = marked.series.near(time, reach_s)
            {
                lines.push((marked.value_text(value), self.palette.bad));
            }
        }

        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let at = timeline.run_at(point_time).at_of(point_time);
        ui.monospace(format!("{}  (at {at:.4} s)", figures::clock(point_time, 3)));
        for (text, colour) in lines {
            ui.colored_label(colour, text);
        }
        let has_bound = self.row.layers.iter().any(|layer| layer.kind == LayerKind::Bound);
        let help =
            if has_bound { format!("{} {BOUND_HELP}", track.help) } else { track.help.clone() };
        ui.label(RichText::new(help).small().weak());
    }

    /// The level lines, and their labels.
    fn paint_scale(&self, gutter: &Painter) {
        let track = self.row.track;
        let rect = self.plot.axis.rect;
        let [bottom, top] = self.plot.scale.map(f64::from);
        let least_step = (top - bottom) * f64::from(LABEL_PITCH / rect.height());
        let step = match track.scale {
            Scale::Modes => 1.0,
            Scale::Rate => 0.1,
            _ if track.decimals == 0 => figures::round_step(least_step.max(1.0)),
            _ => figures::round_step(least_step),
        };
        for level in ticks::multiples(step, bottom, top) {
            let y = self.plot.y(level as f32);
            let is_limit = level == 0.0 && track.scale == Scale::Margin;
            let colour = if is_limit { self.palette.bad } else { self.palette.grid };
            self.plot.painter.hline(rect.x_range(), y, Stroke::new(1.0, colour));
            let label = match track.level_name(level) {
                Some(name) => name.into(),
                None if level.abs() >= LONG_LABEL => format!("{level:.0e}"),
                None => format!("{level:.*}", ticks::decimals(step)),
            };
            let place = pos2(rect.left() - 5.0, y.max(rect.top() + 5.0).min(rect.bottom() - 4.0));
            let font = FontId::proportional(10.5);
            gutter.text(place, Align2::RIGHT_CENTER, label, font, self.palette.weak);
        }
    }

    /// Paints the layers and the markers, and gives those that need a legend. The playbacks need none,
    /// as the world above has theirs.
    fn paint_values(&self) -> Vec<LegendEntry<'_>> {
        let style = self.row.track.style;
        let mut legend = Vec::new();
        for layer in &self.row.layers {
            let colour = layer.kind.colour(style, self.palette);
            self.plot.series(layer.series, style, colour);
            if layer.kind == LayerKind::Bound {
                legend.push(LegendEntry { marker: Marker::Dot, name: layer.kind.name(), colour });
            }
        }
        for &(marked, shape) in &self.row.markers {
            let (marker, colour) = match shape {
                MarkerShape::Cross => (Marker::Cross, self.palette.bad),
                MarkerShape::Triangle => (Marker::Triangle, self.palette.bad),
                MarkerShape::Diamond => (Marker::Diamond, self.palette.warning),
                _ => (Marker::Ring, self.palette.pinned),
            };
            if self.plot.markers(&marked.series, marker, colour) {
                legend.push(LegendEntry { marker, name: &marked.title, colour });
            }
        }
        legend
    }

    fn paint_heading(&self, legend: &[LegendEntry<'_>]) {
        let painter = self.plot.painter;
        let corner = self.plot.axis.rect.min;
        // The backing goes behind the text, whose width is not known until it has been painted.
        let backing = painter.add(Shape::Noop);
        let heading = self.row.track.heading();
        let font = FontId::proportional(12.0);
        let title = painter.text(
            corner + vec2(6.0, 2.0),
            Align2::LEFT_TOP,
            heading,
            font,
            self.palette.text,
        );
        let mut next = title.right_center() + vec2(14.0, 0.0);
        for entry in legend {
            next = entry.marker.paint_legend(painter, next, entry.name, entry.colour);
        }
        let rect = Rect::from_min_max(corner + vec2(2.0, 2.0), next + vec2(-9.0, 7.0));
        painter
            .set(backing, Shape::rect_filled(rect, 3.0, self.palette.panel.gamma_multiply(0.85)));
    }
}

/// What was recorded of the packet that came at exactly this time.
fn describe_packet(timeline: &Timeline, time: f64) -> Option<String> {
    /// Packets are in the order of the file, which is that of time to within about this many.
    const NEARBY: usize = 32;
    let packets = &timeline.link().packets;
    let first = packets.partition_point(|packet| packet.time < time).saturating_sub(NEARBY);
    let index =
        (first..packets.len()).take(2 * NEARBY).rfind(|&index| packets[index].time == time)?;
    let snapshot = &timeline.capture().snapshots()[index];
    let mut parts = Vec::new();
    parts.extend(snapshot.seq.map(|seq| format!("seq {seq}")));
    parts.extend(snapshot.sent.map(|sent| format!("sent {sent:.4} s")));
    parts.extend(snapshot.bytes.map(|bytes| format!("{bytes} bytes")));
    match packets[index].order {
        Order::Reordered => parts.push("reordered".into()),
        Order::Duplicate => parts.push("duplicate".into()),
        _ => {}
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}
