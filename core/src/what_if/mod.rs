//! Seeded changes to a capture: a worse link, another link, a slower sender or a slower screen.

mod frames;
mod impair;
mod other_link;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

#[doc(hidden)]
pub use self::impair::Impairments;
use crate::{
    capture::Capture,
    engine::{SettingSpec, Unit},
    event::Value,
    trace,
};

/// The highest frame rate that a timeline takes.
const MAX_FPS: f64 = 1e4;

static CHANGES: &[SettingSpec] = &[
    change("loss", "Loss", "The share of packets that are lost, one at a time.", 0.3, Unit::Share)
        .limits(0.0..=1.0),
    change("bursts", "Bursts", "Bursts of loss a minute.", 30.0, Unit::PerMinute).limits(0.0..=6e3),
    SettingSpec::number("burst_length", 0.2, 0.0..=2.0, Unit::Seconds)
        .limits(0.0..=600.0)
        .described("Burst length", "burst_length", "How long each burst loses every packet."),
    change("jitter", "Jitter", "The mean of a random extra transit.", 0.1, Unit::Seconds)
        .limits(0.0..=10.0),
    change("stalls", "Stalls", "Stalls a minute, which hold packets up.", 30.0, Unit::PerMinute)
        .limits(0.0..=6e3),
    SettingSpec::number("stall_length", 0.2, 0.0..=2.0, Unit::Seconds)
        .limits(0.0..=600.0)
        .described(
            "Stall length",
            "stall_length",
            "How long each stall lasts; what it held then arrives together.",
        ),
    SettingSpec::flag("periodic", false).described(
        "Periodic",
        "periodic",
        "Bursts and stalls come at even spacing, and not at random.",
    ),
    change("duplicates", "Duplicates", "The share of packets that come twice.", 0.3, Unit::Share)
        .limits(0.0..=1.0),
    SettingSpec::number("skew", 0.0, -5e3..=5e3, Unit::Ppm).limits(-2e5..=2e5).described(
        "Clock skew",
        "skew",
        "The parts per million that the receiver's clock gains on the sender's.",
    ),
    change("send_rate", "Send rate", "A lower send rate; 0 keeps it.", 60.0, Unit::Hertz)
        .limits(0.0..=1e5),
    change("fps", "Frame rate", "Another frame rate; 0 keeps it.", 240.0, Unit::Hertz)
        .limits(0.0..=MAX_FPS),
    SettingSpec::integer("seed", 0.0, 0.0..=20.0, Unit::None).described(
        "Seed",
        "seed",
        "Another seed hits other packets.",
    ),
];

/// A change that is off at zero.
const fn change(
    key: &'static str,
    label: &'static str,
    help: &'static str,
    most: f64,
    unit: Unit,
) -> SettingSpec {
    SettingSpec::number(key, 0.0, 0.0..=most, unit).described(label, key, help)
}

/// Changes to make to a capture. Raising one only adds to what it did, so a slider moves smoothly.
///
/// ```
/// use snapscope_core::{capture::Capture, event::*, what_if::WhatIf};
///
/// let snapshot = |seq| Snapshot::new(f64::from(seq) / 20.0).sent(f64::from(seq) / 20.0).into();
/// let capture = Capture::from_events(Header::new(), (0..1000).map(snapshot));
/// let lossy = WhatIf::new().with("loss", 0.1)?.apply(&capture)?;
/// assert!((850..950).contains(&lossy.snapshots().len()));
/// assert_eq!(lossy.header().simulated, ["link"]);
/// # Ok::<(), snapscope_core::what_if::WhatIfError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct WhatIf {
    given: BTreeMap<&'static str, Value>,
    link: Option<(Capture, String)>,
}

/// Why a change cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WhatIfError {
    /// No change has this key.
    #[error(
        "there is no what-if `{}`; choose from {}, link",
        .0, Vec::from_iter(CHANGES.iter().map(|spec| spec.key)).join(", ")
    )]
    NoSuchChange(String),
    /// The value is of the wrong type, or out of range.
    #[error("the what-if `{key}` cannot be {value}; give {allowed}")]
    #[non_exhaustive]
    NotAllowed {
        /// The change.
        key: &'static str,
        /// What was given.
        value: Value,
        /// What would do.
        allowed: String,
    },
    /// The other link has no arrivals.
    #[error("the link has no snapshots; choose a file with arrivals")]
    EmptyLink,
    /// The result would not fit in memory.
    #[error("that would make too many frames or poses; lower the rate, or trim the file")]
    TooLarge,
}

impl WhatIf {
    /// No change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Describes every change, as an engine describes its settings.
    pub fn changes() -> impl Iterator<Item = &'static SettingSpec> + Clone {
        CHANGES.iter()
    }

    /// As [`set`](Self::set), for chaining.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Result<Self, WhatIfError> {
        self.set(key, value)?;
        Ok(self)
    }

    /// Gives a change a value. [`Value::Unset`] puts it back to its default.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), WhatIfError> {
        let spec = spec(key).ok_or_else(|| WhatIfError::NoSuchChange(key.into()))?;
        match value.into() {
            Value::Unset => self.given.remove(spec.key),
            value if spec.allows(&value) => self.given.insert(spec.key, value),
            value => {
                return Err(WhatIfError::NotAllowed {
                    key: spec.key,
                    value,
                    allowed: spec.allowed(),
                });
            }
        };
        Ok(())
    }

    /// Sets a value as a person types it: `0.05`, `5%` or `20ms`.
    pub fn set_text(&mut self, key: &str, text: &str) -> Result<(), WhatIfError> {
        self.set(key, SettingSpec::parse(spec(key), text))
    }

    /// A change's value, given or default. It is [`Value::Unset`] where there is no such key.
    pub fn get(&self, key: &str) -> Value {
        let default = || spec(key).map(SettingSpec::plain_default);
        self.given.get(key).cloned().or_else(default).unwrap_or(Value::Unset)
    }

    /// Sends the game's movement over the arrivals of another capture, before any other change.
    /// `name` is for the note that says so.
    #[must_use]
    pub fn on_link(self, link: Capture, name: impl Into<String>) -> Self {
        Self { link: Some((link, name.into())), ..self }
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.phrases().is_empty()
    }

    /// The changed capture, labelled as simulated. Its frames keep only their times, since the game
    /// would have drawn something else: replay it to see what.
    pub fn apply(&self, capture: &Capture) -> Result<Capture, WhatIfError> {
        if self.is_empty() {
            return Ok(capture.clone());
        }
        let mut changed = capture.clone();
        let send_rate = self.positive("send_rate");
        let mut fps = self.positive("fps");
        if let Some((link, _)) = &self.link {
            changed = other_link::game_on_link(capture, link, send_rate)?;
            fps = fps.or_else(|| frames::rate(capture));
        } else if let Some(send_rate) = send_rate {
            changed = trace::thin(capture, send_rate);
        }
        let mut runs = impair::worsened(&changed, self);
        if let Some(fps) = fps {
            frames::replace(&mut runs, fps)?;
        }

        let mut header = changed.header().clone();
        // Every change but the frame rate is one to the link.
        let changes_link = self.phrases().len() > usize::from(self.positive("fps").is_some());
        for (part, is_changed) in [("link", changes_link), ("frames", fps.is_some())] {
            if is_changed && !header.simulated.iter().any(|known| known == part) {
                header.simulated.push(part.into());
            }
        }
        // A round trip is timed on one clock, which cannot be skewed against itself.
        header.round_trip &= self.number("skew") == 0.0;
        header.notes.push(format!("A what-if is simulated: {}.", self.phrases().join(", ")));
        Ok(Capture::from_events(header, runs.into_iter().flatten()).with_warnings_of(capture))
    }

    fn number(&self, key: &str) -> f64 {
        self.get(key).as_number().unwrap_or(0.0)
    }

    fn positive(&self, key: &str) -> Option<f64> {
        let number = self.number(key);
        (number > 0.0).then_some(number)
    }

    /// Each change that is made, in words.
    fn phrases(&self) -> Vec<String> {
        // Rounded, so that 7 % does not read 7.000000000000001 %.
        let scaled =
            |key, by: f64| self.positive(key).map(|number| (number * by * 1e6).round() / 1e6);
        let even = if self.get("periodic") == true.into() { "periodic " } else { "" };
        let episodes = |key, length_key| {
            let count = self.positive(key)?;
            let ms = scaled(length_key, 1e3)?;
            Some(format!("{count} {even}{key} of {ms} ms a minute"))
        };
        let skew_ppm = self.number("skew");
        let phrases = [
            self.link.as_ref().map(|(_, name)| format!("the link of {name}")),
            self.positive("send_rate").map(|rate| format!("{rate} snapshots a second")),
            scaled("loss", 1e2).map(|percent| format!("{percent} % more loss")),
            episodes("bursts", "burst_length"),
            scaled("jitter", 1e3).map(|ms| format!("{ms} ms more jitter")),
            episodes("stalls", "stall_length"),
            scaled("duplicates", 1e2).map(|percent| format!("{percent} % duplicates")),
            (skew_ppm != 0.0).then(|| format!("{skew_ppm:+} ppm of clock skew")),
            self.positive("fps").map(|fps| format!("{fps} fps")),
        ];
        phrases.into_iter().flatten().collect()
    }
}

fn spec(key: &str) -> Option<&'static SettingSpec> {
    CHANGES.iter().find(|spec| spec.key == key)
}

/// When a snapshot or a frame happened. Other events are often declared at a time of zero.
fn time_of(event: &crate::event::Event) -> Option<f64> {
    use crate::event::Event::{Frame, Snapshot};
    matches!(event, Snapshot(_) | Frame(_)).then(|| event.at())
}
