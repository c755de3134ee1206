use super::{Band, Series, TrackId};
use crate::{
    event::Mode,
    timeline::{Subject, Timeline},
};

/// A scale reaches this many times as high as the values, which leaves room for a title.
const HEADROOM: f32 = 1.45;
/// A scale reaches this share of its height below zero, so that a zero is not hidden by the edge.
const FOOTROOM: f32 = 0.04;
/// A margin's scale reaches at least this high: two send intervals at 20 Hz.
const LEAST_MARGIN_MS: f32 = 100.0;
/// A margin's scale reaches at least this share of its height below zero, where starving shows.
const MARGIN_FOOTROOM: f32 = 0.15;
/// Wide enough for a clock that corrects itself by 10 %. A freeze runs along the bottom.
const RATE_SCALE: [f32; 2] = [0.86, 1.17];
/// A speed's scale ends at this many times the usual speed, so that one jump flattens nothing.
const MAX_TIMES_USUAL_SPEED: f32 = 3.0;
/// The speed of an entity that never moves still needs a scale.
const LEAST_SPEED: f32 = 1e-3;
/// Larger values would overflow when the height of the scale is worked out.
const MAX_VALUE: f32 = 1e30;

/// A series, with all that it takes to plot it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track {
    /// Which track it is.
    pub id: TrackId,
    /// Its name for people.
    pub title: String,
    /// The unit of its values, which may be empty.
    pub unit: String,
    /// What it shows, in a sentence or two.
    pub help: String,
    /// How many decimals of a value are worth showing.
    pub decimals: usize,
    /// How its points are drawn.
    pub style: Style,
    /// How its vertical scale follows from its values.
    pub scale: Scale,
    /// Whether it belongs in a short report, which has room for only a few.
    pub is_main: bool,
    /// Its values.
    pub series: Series,
    /// The median speed while moving, on a track whose scale is [`Scale::Speed`].
    pub usual_speed: Option<f64>,
    pub(super) is_only_for_owned: bool,
}

/// How a track's points are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Joined by straight lines.
    Line,
    /// Each value holds until the next.
    Steps,
    /// Each stands on zero by itself.
    Stems,
    /// As small shapes on another track. It has no plot of its own.
    MarkersOn(TrackId, MarkerShape),
}

/// The shape that tells one kind of marker from the others on the same track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkerShape {
    /// For something that is missing. It stands at zero, whatever its value.
    Cross,
    /// For something that did harm.
    Triangle,
    /// For something that may do harm.
    Diamond,
    /// For something harmless.
    Ring,
}

/// How a track's vertical scale follows from its values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scale {
    /// From zero to the greatest value, and at least to this.
    FromZero(f32),
    /// To both sides of zero, which is a limit and is drawn as one.
    Margin,
    /// A narrow range around 1.
    Rate,
    /// From zero to at most a few times the usual speed.
    Speed,
    /// A level for each of [`Track::MODES`].
    Modes,
}

impl Track {
    /// What the values of [`TrackId::Mode`] stand for, from behind the server to ahead of it.
    pub const MODES: [Mode; 4] =
        [Mode::Held, Mode::Interpolated, Mode::Extrapolated, Mode::Predicted];

    /// Whether it is worth showing beside a subject's tracks. The player's inputs, for one, say
    /// nothing of a remote entity.
    pub fn applies_to(&self, timeline: &Timeline, subject: Subject) -> bool {
        !self.is_only_for_owned || timeline.entity(subject).is_none_or(|entity| entity.is_owned())
    }

    /// Its title and unit, such as `Margin, ms`.
    pub fn heading(&self) -> String {
        if self.unit.is_empty() || self.scale == Scale::Rate {
            self.title.clone()
        } else {
            format!("{}, {}", self.title, self.unit)
        }
    }

    /// A value in words, such as `12.5 ms` or `predicted`.
    pub fn value_text(&self, value: f32) -> String {
        match Self::MODES.get(value as usize) {
            Some(mode) if self.scale == Scale::Modes => mode.name().into(),
            _ => format!("{value:.*} {}", self.decimals, self.unit),
        }
    }

    /// The short label of a level on its vertical axis, if its levels have names and not numbers.
    pub fn level_name(&self, level: f64) -> Option<&'static str> {
        const SHORT_MODE_NAMES: [&str; 4] = ["held", "interp", "extrap", "predict"];
        let name = SHORT_MODE_NAMES.get(level as usize).copied().unwrap_or_default();
        (self.scale == Scale::Modes).then_some(name)
    }

    /// The values at the bottom and the top of a plot of those in `band`. Outliers may lie outside.
    pub fn scale_for(&self, band: Band) -> [f32; 2] {
        let min = if band.is_empty() { 0.0 } else { band.min.max(-MAX_VALUE) };
        let max = if band.is_empty() { 0.0 } else { band.max.min(MAX_VALUE) };
        match self.scale {
            Scale::FromZero(least) => {
                let top = max.max(least) * HEADROOM;
                [min.min(-FOOTROOM * top), top]
            }
            Scale::Margin => {
                let top = max.max(LEAST_MARGIN_MS) * HEADROOM;
                [min.min(-MARGIN_FOOTROOM * top).max(-top), top]
            }
            Scale::Rate => RATE_SCALE,
            Scale::Speed => {
                let usual = self.usual_speed.map_or(f32::INFINITY, |usual| usual as f32);
                let top = (max.max(LEAST_SPEED) * HEADROOM).min(MAX_TIMES_USUAL_SPEED * usual);
                [-FOOTROOM * top, top]
            }
            Scale::Modes => [-0.5, Self::MODES.len() as f32 + 0.2],
        }
    }
}
