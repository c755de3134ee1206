/// A [`Predictor`](super::Predictor)'s settings. Start from one of Lance's two sets of defaults.
///
/// ```
/// let mut config = snapscope_core::predict::PredictorConfig::extrapolate();
/// assert_eq!(config.remote_bending, 0.6);
/// config.input_delay = 2;
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictorConfig {
    /// What a sync does.
    pub strategy: Strategy,
    /// How frames are cut into steps.
    pub scheduler: Scheduler,
    /// Steps a second, as on the server.
    pub step_rate: f64,
    /// How far ahead of the newest step received the client aims to be. Inputs reach the server in
    /// time when this covers the round trip and the lag that drift allows.
    pub steps_ahead: u32,
    /// Steps between issuing an input and enacting it, on the client and on the server.
    pub input_delay: u32,
    /// The share of an error that is corrected, for the local player's objects.
    pub local_bending: f64,
    /// The same for all other objects.
    pub remote_bending: f64,
    /// The steps over which a correction is spread.
    pub bending_increments: u32,
    /// The most steps re-enacted after a sync. Earlier ones are skipped.
    pub max_reenacted_steps: u32,
    /// The drift allowed just after a sync.
    pub drift_on_sync: Drift,
    /// The drift allowed at every step.
    pub drift_on_step: Drift,
    /// A client that is further behind than this jumps ahead.
    pub reset_steps: u32,
    /// The steps for which a shadow waits for its twin.
    pub shadow_lifetime_steps: u32,
}

/// What a sync does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Roll back, re-enact, and bend towards the result.
    Extrapolate,
    /// Bend straight towards the server's state. Inputs are not enacted.
    Interpolate,
}

/// How frames are cut into steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheduler {
    /// Steps end on frames, so their lengths vary and never quite match the server's.
    RenderDriven,
    /// Every step is whole, so a deterministic game predicts exactly. Frames are drawn between the
    /// last two steps.
    Fixed,
}

/// How far the client's step may stray from its aim before steps are delayed or hurried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drift {
    /// Steps ahead of the aim.
    pub lead: i32,
    /// Steps behind it.
    pub lag: i32,
}

impl PredictorConfig {
    /// Lance's defaults for extrapolation.
    pub const fn extrapolate() -> Self {
        Self {
            strategy: Strategy::Extrapolate,
            scheduler: Scheduler::RenderDriven,
            step_rate: 60.0,
            steps_ahead: 0,
            input_delay: 0,
            local_bending: 0.1,
            remote_bending: 0.6,
            bending_increments: 10,
            max_reenacted_steps: 60,
            drift_on_sync: Drift { lead: 2, lag: 3 },
            drift_on_step: Drift { lead: 7, lag: 4 },
            reset_steps: 40,
            shadow_lifetime_steps: 120,
        }
    }

    /// Lance's defaults for interpolation, which keep the client behind the server.
    pub const fn interpolate() -> Self {
        Self {
            strategy: Strategy::Interpolate,
            local_bending: 1.0,
            remote_bending: 1.0,
            bending_increments: 6,
            drift_on_sync: Drift { lead: -8, lag: 16 },
            drift_on_step: Drift { lead: -4, lag: 24 },
            ..Self::extrapolate()
        }
    }

    pub(super) fn period_ms(&self) -> f64 {
        1000.0 / self.step_rate
    }
}
