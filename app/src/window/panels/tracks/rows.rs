//! Gathers `core`'s tracks into rows: one for each track, with a layer for each playback that has it.

use egui::Color32;
use snapscope_core::tracks::{MarkerShape, Series, Style, Track, TrackId, Tracks};

use crate::{
    figures,
    window::{
        analysis::{AnalysisResult, PlaybackKind, TradeOffs},
        widgets::theme::Palette,
    },
};

/// What goes into one plot.
pub struct Row<'a> {
    /// It gives the title, the style and the scale.
    pub track: &'a Track,
    /// From the back to the front. There is at least one.
    pub layers: Vec<Layer<'a>>,
    /// The tracks that are drawn on this one as small shapes.
    pub markers: Vec<(&'a Track, MarkerShape)>,
}

/// One series of a row.
pub struct Layer<'a> {
    pub kind: LayerKind,
    pub series: &'a Series,
}

/// Whose values a layer has.
#[derive(Clone, Copy, PartialEq)]
pub enum LayerKind {
    /// They are the same for every playback.
    Capture,
    Playback(PlaybackKind),
    /// Those of the best clock that hindsight allows.
    Bound,
}

impl LayerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Capture => "",
            Self::Playback(kind) => kind.name(),
            Self::Bound => "bound",
        }
    }

    pub fn colour(self, style: Style, palette: &Palette) -> Color32 {
        match self {
            Self::Capture if style == Style::Stems => palette.good,
            Self::Capture => palette.warning,
            Self::Playback(kind) => palette.playback(kind),
            Self::Bound => palette.good,
        }
    }
}

/// From top to bottom. A track with nothing to show has no row.
pub fn rows<'a>(result: &'a AnalysisResult, trade_offs: &'a TradeOffs) -> Vec<Row<'a>> {
    let mut rows = Vec::from_iter(TrackId::all().filter_map(|id| row(id, result, trade_offs)));
    for id in TrackId::all() {
        if let Some(track) = leading_track(id, result)
            && let Style::MarkersOn(host, shape) = track.style
            && let Some(row) = rows.iter_mut().find(|row| row.track.id == host)
        {
            row.markers.push((track, shape));
        }
    }
    rows
}

/// Every track's values at a time, as text to paste.
pub fn values_at(time: f64, result: &AnalysisResult, trade_offs: &TradeOffs) -> String {
    let mut text = format!("Time\t\t{}\n", figures::clock(time, 3));
    for Row { track, layers, .. } in rows(result, trade_offs) {
        for layer in layers {
            if let Some((_, value)) = layer.series.at(time) {
                let value = track.value_text(value);
                text += &format!("{}\t{}\t{value}\n", track.title, layer.kind.name());
            }
        }
    }
    text
}

fn row<'a>(id: TrackId, result: &'a AnalysisResult, trade_offs: &'a TradeOffs) -> Option<Row<'a>> {
    let mut found = Vec::new();
    let mut look_in =
        |kind, tracks: &'a Tracks| found.extend(tracks.get(id).map(|track| (kind, track)));
    look_in(LayerKind::Bound, &trade_offs.bound_tracks);
    look_in(LayerKind::Capture, &result.capture.tracks);
    for shown in result.playbacks() {
        look_in(LayerKind::Playback(shown.kind), &shown.tracks);
    }
    let &(_, frontmost) = found.last()?;
    let track = leading_track(id, result).unwrap_or(frontmost);
    let applies = result.subject.is_none_or(|subject| track.applies_to(result.timeline(), subject));
    if !applies || matches!(track.style, Style::MarkersOn(..)) {
        return None;
    }
    let layers = found.into_iter().map(|(kind, track)| Layer { kind, series: &track.series });
    Some(Row { track, layers: layers.collect(), markers: Vec::new() })
}

/// The capture's track, or that of the playback which the verdict is about. Scales and markers follow
/// this one, so that a slider does not move them.
fn leading_track(id: TrackId, result: &AnalysisResult) -> Option<&Track> {
    result.capture.tracks.get(id).or_else(|| result.recorded_or_replay().tracks.get(id))
}
