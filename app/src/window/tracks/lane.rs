//! Paints one track: its scale, its series and its title.

use egui::{Align2, FontId, Painter, Pos2, Rect, Shape, Stroke, Ui, pos2, vec2};
use snapscope_core::{link::Order, tracks::Series};

use super::{
    catalogue::{Fit, Layer, Track},
    plot::Plot,
};
use crate::{
    figures,
    window::{
        analysis::Picture,
        marker::Marker,
        theme::{self, Palette},
    },
};

const MODE_LABELS: [&str; 4] = ["held", "interp", "extrap", "predict"];
const LABEL_PITCH: f32 = 19.0;
/// How far from a point the pointer may be, to read it.
const HOVER_REACH: f32 = 12.0;

pub struct Lane<'a> {
    pub track: &'a Track,
    pub layers: &'a [Layer<'a>],
    pub picture: &'a Picture,
    pub plot: Plot<'a>,
    pub palette: &'a Palette,
}

impl Lane<'_> {
    /// The level lines, and their labels in the gutter to the left.
    pub fn paint_scale(&self, gutter: &Painter) {
        let (rect, [bottom, top]) = (self.plot.axis.rect, self.plot.scale.map(f64::from));
        let least = (top - bottom) * f64::from(LABEL_PITCH / rect.height());
        let step = match self.track.fit {
            Fit::Modes => 1.0,
            Fit::Rate => 0.1,
            _ => figures::round_step(if self.track.decimals == 0 { least.max(1.0) } else { least }),
        };
        for level in theme::multiples(step, bottom, top) {
            let y = self.plot.y(level as f32);
            let is_alarm = level == 0.0 && self.track.fit == Fit::Margin;
            self.plot.painter.hline(
                rect.x_range(),
                y,
                Stroke::new(1.0, if is_alarm { self.palette.bad } else { self.palette.grid }),
            );
            let label = match self.track.fit {
                Fit::Modes => MODE_LABELS.get(level as usize).map_or("", |it| it).into(),
                _ if level.abs() >= 1e5 => format!("{level:.0e}"),
                _ => format!("{level:.*}", theme::decimals(step)),
            };
            let place = pos2(rect.left() - 5.0, y.max(rect.top() + 5.0).min(rect.bottom() - 4.0));
            gutter.text(
                place,
                Align2::RIGHT_CENTER,
                label,
                FontId::proportional(10.5),
                self.palette.weak,
            );
        }
    }

    pub fn paint(&self) {
        for layer in self.layers {
            self.plot.series(layer.series, self.track.style, layer.colour);
        }
        let mut fates = self.fates();
        fates.retain(|(_, series, marker, colour)| {
            self.plot.markers(series, *marker, (*marker == Marker::Cross).then_some(0.0), *colour)
        });
        let (backing, start) = (self.plot.painter.add(Shape::Noop), self.plot.axis.rect.min);
        let mut next = self.paint_title();
        for (name, _, marker, colour) in fates {
            next = marker.paint_legend(self.plot.painter, next, name, colour);
        }
        for layer in self.layers.iter().filter(|layer| layer.name == "bound") {
            next = Marker::Dot.paint_legend(self.plot.painter, next, layer.name, layer.colour);
        }
        let heading = Rect::from_min_max(start + vec2(2.0, 2.0), next + vec2(-9.0, 7.0));
        self.plot.painter.set(
            backing,
            Shape::rect_filled(heading, 3.0, self.palette.panel.gamma_multiply(0.85)),
        );
    }

    /// What can befall a packet.
    fn fates(&self) -> Vec<(&'static str, &Series, Marker, egui::Color32)> {
        let (tracks, palette) = (&self.picture.scene.tracks, self.palette);
        let fates = [
            ("lost", &tracks.lost, Marker::Cross, palette.bad),
            ("late", &self.picture.truest().tracks.late_ms, Marker::Triangle, palette.bad),
            ("reordered", &tracks.reordered_ms, Marker::Diamond, palette.warning),
            ("duplicate", &tracks.duplicates_ms, Marker::Ring, palette.pinned),
        ];
        if self.track.is_arrivals() { fates.into() } else { Vec::new() }
    }

    fn paint_title(&self) -> Pos2 {
        let title = match (self.track.title(self.picture), self.track.unit(self.picture)) {
            (title, "" | "×") => title.into(),
            (title, unit) => format!("{title}, {unit}"),
        };
        let (place, font) = (self.plot.axis.rect.min + vec2(6.0, 2.0), FontId::proportional(12.0));
        let rect = self.plot.painter.text(place, Align2::LEFT_TOP, title, font, self.palette.text);
        rect.right_center() + vec2(14.0, 0.0)
    }

    /// The exact values nearest to a time.
    pub fn describe(&self, ui: &mut Ui, time: f64) {
        let reach_s = self.plot.axis.seconds(HOVER_REACH);
        let timeline = &self.picture.scene.timeline;
        let mut named_time = time;
        let mut rows = Vec::new();
        for layer in self.layers.iter().rev() {
            if let Some((own_time, value)) = layer.series.near(time, reach_s) {
                named_time = own_time;
                rows.push((
                    format!("{} {}", self.track.text(value, self.picture), layer.name),
                    layer.colour,
                ));
            }
        }
        if self.track.is_arrivals() {
            rows.extend(self.packet_at(named_time).map(|text| (text, self.palette.text)));
            let lost = self.picture.scene.tracks.lost.near(time, reach_s);
            rows.extend(
                lost.map(|(_, count)| (format!("{count} lost in a row"), self.palette.bad)),
            );
        }
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let at = timeline.run_at(named_time).at_of(named_time);
        ui.monospace(format!("{}  (at {at:.4} s)", figures::clock(named_time, 3)));
        for (text, colour) in rows {
            ui.colored_label(colour, text);
        }
        ui.label(egui::RichText::new(self.track.help).small().weak());
    }

    fn packet_at(&self, time: f64) -> Option<String> {
        /// Packets are in file order, which is nearly that of time.
        const NEARBY: usize = 32;
        let timeline = &self.picture.scene.timeline;
        let packets = &timeline.link().packets;
        let first = packets.partition_point(|it| it.time < time).saturating_sub(NEARBY);
        let index =
            (first..packets.len()).take(2 * NEARBY).rfind(|&it| packets[it].time == time)?;
        let snapshot = &timeline.capture().snapshots()[index];
        let parts = [
            snapshot.seq.map(|seq| format!("seq {seq}")),
            snapshot.sent.map(|sent| format!("sent {sent:.4} s")),
            snapshot.bytes.map(|bytes| format!("{bytes} bytes")),
            (packets[index].order == Order::Reordered).then(|| "reordered".into()),
            (packets[index].order == Order::Duplicate).then(|| "duplicate".into()),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|text| !text.is_empty())
    }
}
