//! Every track: what it is called, how it is drawn, and where its values come from.

use super::{
    MarkerShape, Scale, Series, Style, Track, TrackId, capture_series::CaptureSeries,
    subject_series::SubjectSeries,
};
use crate::timeline::Timeline;

/// From top to bottom. A track that has no values for a capture is not shown.
pub(super) static TABLE: &[Entry] = &[
    Entry::of_capture(TrackId::Arrivals, CaptureSeries::arrivals_ms)
        .titled("Transit above fastest", Unit::MS)
        .titled_without_stamps("Time between arrivals")
        .help("A stem for each packet, where it arrived.")
        .style(Style::Stems)
        .main(),
    Entry::of_capture(TrackId::Lost, CaptureSeries::lost)
        .titled("lost", Unit::Named("lost in a row"))
        .decimals(0)
        .style(Style::MarkersOn(TrackId::Arrivals, MarkerShape::Cross)),
    Entry::of_subject(TrackId::Late, SubjectSeries::late_ms)
        .titled("late", Unit::MS)
        .style(Style::MarkersOn(TrackId::Arrivals, MarkerShape::Triangle)),
    Entry::of_capture(TrackId::Reordered, CaptureSeries::reordered_ms)
        .titled("reordered", Unit::MS)
        .style(Style::MarkersOn(TrackId::Arrivals, MarkerShape::Diamond)),
    Entry::of_capture(TrackId::Duplicates, CaptureSeries::duplicates_ms)
        .titled("duplicate", Unit::MS)
        .style(Style::MarkersOn(TrackId::Arrivals, MarkerShape::Ring)),
    Entry::of_subject(TrackId::Margin, SubjectSeries::margin_ms)
        .titled("Margin", Unit::MS)
        .help("The newest stamp less the render clock. At zero the entity is starved.")
        .scale(Scale::Margin)
        .main(),
    Entry::of_subject(TrackId::Buffer, SubjectSeries::buffered)
        .titled("Buffer", Unit::Named("snapshots"))
        .help("What the engine holds.")
        .decimals(0)
        .style(Style::Steps)
        .scale(Scale::FromZero(4.0)),
    Entry::of_capture(TrackId::Jitter, CaptureSeries::jitter_ms)
        .titled("Jitter", Unit::MS)
        .help("The smoothed change in transit, as in RFC 3550.")
        .scale(Scale::FromZero(4.0)),
    Entry::of_subject(TrackId::Rate, SubjectSeries::rate)
        .titled("Playback rate", Unit::Named("×"))
        .help("How fast the shown moment moves. At 0 it is frozen.")
        .decimals(3)
        .scale(Scale::Rate),
    Entry::of_subject(TrackId::Speed, SubjectSeries::speed)
        .titled("Drawn speed", Unit::Speed)
        .help("The step on screen, over the frame time.")
        .decimals(3)
        .scale(Scale::Speed)
        .main(),
    Entry::of_subject(TrackId::Mode, SubjectSeries::mode)
        .titled("Mode", Unit::NONE)
        .help("How the pose was made.")
        .style(Style::Steps)
        .scale(Scale::Modes),
    Entry::of_subject(TrackId::StepsAhead, SubjectSeries::steps_ahead)
        .titled("Ahead of the newest snapshot", Unit::Named("steps"))
        .help("How far the prediction reaches.")
        .scale(Scale::FromZero(4.0)),
    Entry::of_subject(TrackId::Error, SubjectSeries::error)
        .titled("Position error", Unit::Distance)
        .help("The distance from the true path at the shown moment.")
        .decimals(4)
        .scale(Scale::FromZero(1e-3)),
    Entry::of_subject(TrackId::RollbackDepth, SubjectSeries::rollback_steps)
        .titled("Rollback depth", Unit::Named("steps"))
        .help("The steps that a correction re-enacted.")
        .decimals(0)
        .style(Style::Stems)
        .scale(Scale::FromZero(4.0)),
    Entry::of_subject(TrackId::Correction, SubjectSeries::correction)
        .titled("Correction", Unit::Distance)
        .help("How far the prediction was off.")
        .decimals(4)
        .style(Style::Stems)
        .scale(Scale::FromZero(1e-3)),
    Entry::of_capture(TrackId::Inputs, CaptureSeries::inputs)
        .titled("Inputs", Unit::NONE)
        .help("A stem for each of the player's inputs.")
        .decimals(0)
        .style(Style::Stems)
        .scale(Scale::FromZero(1.5))
        .only_for_owned(),
    Entry::of_subject(TrackId::Delay, SubjectSeries::delay_ms)
        .titled("Delay", Unit::MS)
        .help("How far the screen is behind the fastest packet."),
    Entry::of_capture(TrackId::FrameTime, CaptureSeries::frame_ms)
        .titled("Frame time", Unit::MS)
        .help("The time since the frame before.")
        .style(Style::Steps)
        .scale(Scale::FromZero(25.0))
        .main(),
    Entry::of_capture(TrackId::RoundTrip, CaptureSeries::round_trip_ms)
        .titled("Round trip", Unit::MS)
        .help("As the game's transport measured it."),
];

impl TrackId {
    /// Every track, in the order in which they are shown.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|entry| entry.id)
    }
}

/// One line of the table. [`Track`] says what its fields mean.
pub(super) struct Entry {
    pub(super) id: TrackId,
    pub(super) source: Source,
    title: &'static str,
    title_without_stamps: Option<&'static str>,
    unit: Unit,
    help: &'static str,
    decimals: usize,
    style: Style,
    scale: Scale,
    is_main: bool,
    is_only_for_owned: bool,
}

/// The function that works out a track's values.
pub(super) enum Source {
    /// They are the same for every entity and engine.
    Capture(fn(&CaptureSeries) -> Series),
    /// They are of one entity in one playback.
    Subject(fn(&SubjectSeries) -> Series),
}

#[derive(Clone, Copy)]
enum Unit {
    Named(&'static str),
    /// The game's own unit of length.
    Distance,
    /// Metres a second if the capture gives its scale, or else the game's units a second.
    Speed,
}

impl Unit {
    const NONE: Self = Self::Named("");
    const MS: Self = Self::Named("ms");

    fn name(self, units_per_metre: Option<f64>) -> &'static str {
        match (self, units_per_metre) {
            (Self::Named(name), _) => name,
            (Self::Distance, Some(1.0)) => "m",
            (Self::Distance, _) => "units",
            (Self::Speed, Some(_)) => "m/s",
            (Self::Speed, None) => "units/s",
        }
    }
}

impl Entry {
    /// The track that has these values, in the words that suit this capture.
    pub(super) fn track(&self, timeline: &Timeline, series: Series) -> Track {
        let capture = timeline.capture();
        let title = match self.title_without_stamps {
            Some(title) if !timeline.runs().iter().any(|run| run.has_stamps) => title,
            _ => self.title,
        };
        Track {
            id: self.id,
            title: title.into(),
            unit: self.unit.name(capture.header().units_per_metre).into(),
            help: self.help.into(),
            decimals: self.decimals,
            style: self.style,
            scale: self.scale,
            is_main: self.is_main,
            usual_speed: if self.scale == Scale::Speed { series.usual_positive() } else { None },
            series,
            // If the capture marks no entity as owned, any of them may be the player's.
            is_only_for_owned: self.is_only_for_owned
                && capture.entities().iter().any(|entity| entity.is_owned()),
        }
    }

    const fn of_capture(id: TrackId, series: fn(&CaptureSeries) -> Series) -> Self {
        Self::new(id, Source::Capture(series))
    }

    const fn of_subject(id: TrackId, series: fn(&SubjectSeries) -> Series) -> Self {
        Self::new(id, Source::Subject(series))
    }

    const fn new(id: TrackId, source: Source) -> Self {
        Self {
            id,
            source,
            title: "",
            title_without_stamps: None,
            unit: Unit::NONE,
            help: "",
            decimals: 1,
            style: Style::Line,
            scale: Scale::FromZero(10.0),
            is_main: false,
            is_only_for_owned: false,
        }
    }

    const fn titled(self, title: &'static str, unit: Unit) -> Self {
        Self { title, unit, ..self }
    }

    const fn titled_without_stamps(self, title: &'static str) -> Self {
        Self { title_without_stamps: Some(title), ..self }
    }

    const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    const fn decimals(self, decimals: usize) -> Self {
        Self { decimals, ..self }
    }

    const fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    const fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    const fn main(self) -> Self {
        Self { is_main: true, ..self }
    }

    const fn only_for_owned(self) -> Self {
        Self { is_only_for_owned: true, ..self }
    }
}
