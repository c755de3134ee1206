//! The rule of prediction switching, and its settings, which every interpolating engine offers.
//!
//! The rule and its defaults are those of the Moetsi tutorial for Unity's Netcode for Entities.

use super::{Role, SettingSpec, Settings, Unit, lance};
use crate::predict::PredictorConfig;

pub(super) const SWITCHING: &str = "prediction_switching";

/// Lance's gentle bending suits a client that knows its inputs, and so is seldom wrong. Dead reckoning
/// is often wrong, so each error is corrected in full, and sooner.
const FULL_BENDING: PredictorConfig = PredictorConfig {
    local_bending: 1.0,
    remote_bending: 1.0,
    bending_increments: 4,
    ..PredictorConfig::extrapolate()
};

const DEFAULT_TRANSITION_S: f64 = 1.0;

pub(super) static SETTINGS: &[SettingSpec] = &[
    SettingSpec::flag(SWITCHING, false).on_when(is_asked_for).role(Role::Fixed).described(
        "Switch by distance",
        "prediction switching",
        "Predicts entities near the owned one. Giving a radius, margin or transition turns it on.",
    ),
    SettingSpec::number("prediction_radius", 5.0, 0.0..=50.0, Unit::Distance)
        .unlimited()
        .role(Role::Fixed)
        .described(
            "Prediction radius",
            "predictionSwitchingRadius",
            "An entity this near the owned one becomes predicted. Zero switches nothing.",
        ),
    SettingSpec::number("prediction_margin", 1.0, 0.0..=10.0, Unit::Distance)
        .role(Role::Fixed)
        .described(
            "Prediction margin",
            "predictionSwitchingMargin",
            "It goes back only this far beyond the radius, so that it does not flap.",
        ),
    SettingSpec::number("transition", DEFAULT_TRANSITION_S, 0.0..=3.0, Unit::Seconds)
        .role(Role::Fixed)
        .described(
            "Transition",
            "TransitionDurationSeconds",
            "The time over which the jump of a switch, or of a release from a hold, is eased.",
        ),
    SettingSpec::flag("prediction_needs_velocity", false).role(Role::Fixed).described(
        "Only with velocity",
        "SupportedGhostModes",
        "Only entities whose snapshots carry a velocity can switch.",
    ),
    lance::STEPS_AHEAD.fixed_as("prediction_steps_ahead"),
    lance::remote_bending(&FULL_BENDING).fixed_as("prediction_remote_bending"),
    lance::local_bending(&FULL_BENDING).fixed_as("prediction_local_bending"),
    lance::increments(&FULL_BENDING).fixed_as("prediction_increments"),
];

/// Switching is off until one of its settings is given. Most games do not switch, and having an
/// owned entity must not be enough to make their replays do so.
fn is_asked_for(settings: &Settings) -> bool {
    let asks = |key| matches!(key, "prediction_radius" | "prediction_margin" | "transition");
    settings.given().any(|(key, _)| asks(key))
}

impl Settings {
    /// The distances within which an entity becomes predicted, and beyond which it goes back,
    /// unless these settings switch nothing.
    pub fn prediction_radii(&self) -> Option<(f64, f64)> {
        let radius = self.number("prediction_radius");
        (self.asks_for_switching() && radius > 0.0)
            .then(|| (radius, radius + self.number("prediction_margin")))
    }

    /// How these settings predict, for a game that runs a [`Predictor`](crate::predict::Predictor)
    /// of its own beside the engine.
    pub fn prediction(&self) -> PredictorConfig {
        if self.engine().extrapolates() {
            return lance::extrapolating(self);
        }
        PredictorConfig {
            step_rate: self.tick_rate.map_or(lance::DEFAULT_STEP_HZ, |rate| {
                rate.clamp(lance::LEAST_STEP_HZ, lance::MOST_STEP_HZ)
            }),
            steps_ahead: self.number("prediction_steps_ahead") as u32,
            remote_bending: self.number("prediction_remote_bending"),
            local_bending: self.number("prediction_local_bending"),
            bending_increments: self.number("prediction_increments") as u32,
            ..PredictorConfig::extrapolate()
        }
    }

    /// These settings with switching turned off, even for a capture whose game switches.
    #[cfg(feature = "analysis")]
    pub(crate) fn without_switching(&self) -> Self {
        self.clone().with(SWITCHING, false).unwrap_or_else(|_| self.clone())
    }

    pub(crate) fn asks_for_switching(&self) -> bool {
        self.flag(SWITCHING)
    }
}

/// The settings of switching, looked up once so that a frame need not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Switching {
    radii: Option<(f64, f64)>,
    needs_velocity: bool,
    pub(super) transition_s: f64,
}

impl Switching {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            radii: settings.prediction_radii(),
            needs_velocity: settings.flag("prediction_needs_velocity"),
            transition_s: settings.get("transition").as_number().unwrap_or(DEFAULT_TRANSITION_S),
        }
    }

    /// Whether an entity at `distance` from the owned one is to be predicted.
    pub(super) fn predicts(&self, distance: f64, is_predicted: bool, has_velocity: bool) -> bool {
        let Some((inner, outer)) = self.radii else { return false };
        let is_near = if is_predicted { distance <= outer } else { distance < inner };
        is_near && (has_velocity || !self.needs_velocity)
    }
}
