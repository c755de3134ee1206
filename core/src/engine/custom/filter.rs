//! How a replay talks to an engine of the user's own.

use crate::{
    engine::Settings,
    event::{Event, Frame, Header},
};

/// Why an engine of the user's own cannot be used, or gave no replay.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EngineError(String);

impl EngineError {
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// An engine that is given a whole run at once, since a program may answer only at the end of its input.
#[doc(hidden)]
pub trait CaptureFilter: Send + Sync {
    /// Calls `job.take_frame` once for each frame of the input, or fails.
    fn run(&self, job: FilterJob<'_>) -> Result<(), EngineError>;
}

#[doc(hidden)]
pub struct FilterJob<'a> {
    pub settings: &'a Settings,
    /// Its `settings` are those same ones.
    pub header: &'a Header,
    pub input: &'a mut dyn Iterator<Item = Event>,
    /// An error says what the engine did wrong, and follows its name in a sentence.
    pub take_frame: &'a mut dyn FnMut(Frame) -> Result<(), String>,
    /// Once this is true nobody wants the result, and any error will do.
    pub should_stop: &'a dyn Fn() -> bool,
}
