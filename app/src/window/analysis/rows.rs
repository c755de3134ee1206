//! Gathers `core`'s tracks into rows: one for each track, with a layer for each playback that has it.

use std::ops::Range;

use snapscope_core::{
    diagnosis::Owner,
    tracks::{Band, MarkerShape, Style, Track, TrackId, Tracks},
};

use super::{
    analyses::Analysis,
    result::{AnalysisResult, PlaybackKind},
};
use crate::{
    figures::plain,
    window::state::{Comparison, Document},
};

/// What goes into one plot.
pub struct Row<'a> {
    pub key: String,
    /// It gives the title, the style and the scale.
    pub track: &'a Track,
    /// The entity that its values are of.
    pub entity: Option<String>,
    /// From the back to the front. There is at least one.
    pub layers: Vec<Layer<'a>>,
    /// The tracks that are drawn on this one as small shapes.
    pub markers: Vec<(&'a Track, MarkerShape)>,
}

/// One series of a row.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub kind: LayerKind,
    pub track: &'a Track,
    /// See [`Track::companion`].
    pub companion: Option<&'a Track>,
    /// What puts its times on the axis. It is zero but for a second capture's.
    pub offset_s: f64,
}

/// Whose values a layer has.
#[derive(Clone, Copy, PartialEq)]
pub enum LayerKind {
    /// They are the same for every playback.
    Capture,
    Playback(PlaybackKind),
    /// Those of the best clock that hindsight allows.
    Bound,
    /// Of two captures that are compared.
    Before,
    After,
}

/// A list of tracks, and the layer that each makes.
struct Source<'a> {
    kind: LayerKind,
    tracks: &'a Tracks,
    offset_s: f64,
}

impl LayerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Capture => "",
            Self::Playback(kind) => kind.name(),
            Self::Bound => "bound",
            Self::Before => "before",
            Self::After => "after",
        }
    }
}

impl Layer<'_> {
    /// Times on the axis, as its own.
    pub fn own_times(&self, times: &Range<f64>) -> Range<f64> {
        times.start - self.offset_s..times.end - self.offset_s
    }

    /// Its value at a time on the axis in words, with its companion's.
    pub fn text_at(&self, time: f64) -> Option<String> {
        let text_of =
            |track: &Track| Some(track.value_text(track.value_at(time - self.offset_s)?.1));
        let mut text = text_of(self.track)?;
        if let Some(companion) = self.companion
            && let Some(value) = text_of(companion)
        {
            text += &format!(" ({} {value})", companion.title.to_lowercase());
        }
        Some(plain(&text))
    }
}

impl Row<'_> {
    /// Such as `Margin, ms · Bot 2`.
    pub fn heading(&self) -> String {
        let heading = plain(&self.track.heading());
        self.entity.as_ref().map_or(heading.clone(), |entity| format!("{heading} · {entity}"))
    }

    /// Of all its layers.
    pub fn band_in(&self, times: &Range<f64>) -> Band {
        let bands = self.layers.iter().map(|layer| layer.track.band_in(layer.own_times(times)));
        bands.fold(Band::EMPTY, Band::union)
    }
}

/// The rows that are on screen, from top to bottom.
pub fn shown<'a>(document: &Document, analysis: &'a Analysis) -> Vec<Row<'a>> {
    let mut rows = all(analysis);
    rows.retain(|row| document.shows_track(row.track.id, &row.key));
    let order = &document.tracks.order;
    let first = Vec::from_iter(
        most_telling(document, analysis).into_iter().flat_map(TrackId::with_related),
    );
    rows.sort_by_key(|row| {
        let by_user = order.iter().position(|key| *key == row.key);
        let by_selection = first.iter().position(|&id| id == row.track.id);
        [by_user, by_selection].map(|place| place.unwrap_or(usize::MAX))
    });
    rows
}

/// A row for every track that has something to show, in the order of `core`'s table.
pub fn all(analysis: &Analysis) -> Vec<Row<'_>> {
    let Some(result) = analysis.result.as_deref() else { return Vec::new() };
    let entity_name = entity_names(analysis, result);
    let mut rows = Vec::<Row<'_>>::new();
    for Source { kind, tracks, offset_s } in sources(analysis, result) {
        for track in tracks.iter().filter(|track| !matches!(track.style, Style::MarkersOn(..))) {
            let companion = track.companion.and_then(|id| tracks.get(id));
            let layer = Layer { kind, track, companion, offset_s };
            let key = track.key();
            match rows.iter_mut().find(|row| row.key == key) {
                Some(row) => row.layers.push(layer),
                None => {
                    let entity = entity_name.clone().filter(|_| track.is_of_subject);
                    rows.push(Row { key, track, entity, layers: vec![layer], markers: Vec::new() });
                }
            }
        }
    }
    rows.retain(|row| row.layers.iter().any(|layer| layer.kind != LayerKind::Bound));
    rows.sort_by_cached_key(|row| TrackId::all().position(|id| id == row.track.id));

    // Markers are of the playback that the verdict is about, so that a slider does not move them.
    for track in result.capture_tracks.iter().chain(result.recorded_or_replay().tracks.iter()) {
        if let Style::MarkersOn(host, shape) = track.style
            && let Some(row) = rows.iter_mut().find(|row| row.track.id == host)
        {
            row.markers.push((track, shape));
        }
    }
    rows
}

/// From the back to the front. Two captures leave no room for replays or the bound.
fn sources<'a>(analysis: &'a Analysis, result: &'a AnalysisResult) -> Vec<Source<'a>> {
    let source = |kind, tracks| Source { kind, tracks, offset_s: 0.0 };
    if let Some(compared) = &analysis.compared
        && let Some(other) = &compared.result
    {
        let Comparison { is_other_after, offset_s, .. } = compared.comparison;
        let mut sides = [(result, 0.0), (other, offset_s)];
        if !is_other_after {
            sides.reverse();
        }
        let of_side = |(kind, (side, offset_s)): (LayerKind, (&'a AnalysisResult, f64))| {
            let lists = [&*side.capture_tracks, &*side.recorded_or_replay().tracks];
            lists.map(|tracks| Source { kind, tracks, offset_s })
        };
        return [LayerKind::Before, LayerKind::After]
            .into_iter()
            .zip(sides)
            .flat_map(of_side)
            .collect();
    }
    let mut sources = vec![
        source(LayerKind::Bound, &*analysis.trade_offs.bound_tracks),
        source(LayerKind::Capture, &*result.capture_tracks),
    ];
    // A replay that leaves the player as recorded would only paint its own colour over the recording.
    let entity = result.subject.and_then(|subject| result.timeline().entity(subject));
    let of_playbacks = result.playbacks().filter(|shown| {
        shown.kind == result.recorded_or_replay().kind
            || !entity.is_some_and(|entity| shown.playback.is_as_recorded(entity))
    });
    sources
        .extend(of_playbacks.map(|shown| source(LayerKind::Playback(shown.kind), &shown.tracks)));
    sources
}

/// The subject's name, and its counterpart's if that is another.
fn entity_names(analysis: &Analysis, result: &AnalysisResult) -> Option<String> {
    let own = result.entity_name()?;
    let other =
        analysis.compared.as_ref().and_then(|compared| compared.result.as_ref()?.entity_name());
    Some(
        other
            .filter(|other| *other != own)
            .map_or(own.clone(), |other| format!("{own} and {other}")),
    )
}

/// The track that says most about what is selected.
fn most_telling(document: &Document, analysis: &Analysis) -> Option<TrackId> {
    let result = analysis.result.as_deref()?;
    let entity = result.subject.and_then(|subject| result.timeline().entity(subject));
    let incident = document.selection.incident.as_ref();
    let is_of_prediction = incident.is_some_and(|it| it.cause.owner == Owner::Prediction);
    if entity.is_some_and(|entity| entity.is_owned()) && !is_of_prediction {
        return Some(TrackId::Correction);
    }
    incident.map(|incident| incident.track)
}
