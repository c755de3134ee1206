//! Records what a networked game received and drew, for snapscope to inspect.
//!
//! ```
//! use snapscope_recorder::{Recorder, event::*};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("session.ron");
//!
//! let recorder = Recorder::to_file(path, Header::new().game("arena"))?;
//!
//! // When a packet of state arrives:
//! let car = EntityState::new(7).pos([1.0, 0.0, 2.0]);
//! recorder.snapshot(&Snapshot::new(recorder.now()).sent(512.05).seq(1).entities([car]));
//!
//! // When a frame has been drawn:
//! let car = DrawnEntity::new(7, [0.2, 0.0, 2.0]);
//! recorder.frame(&Frame::new(recorder.now()).clock(511.96).entities([car]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The game's thread only copies numbers into a queue of fixed size. A thread named
//! `snapscope-writer` turns them into text for a file, for viewers over TCP and for the
//! [`FlightRecorder`]; see [`Builder`]. What does not fit is counted in a
//! [`Dropped`](event::Dropped) event, so the game never waits.

mod backlog;
mod builder;
mod error;
mod file;
mod history;
mod net;
mod pack;
mod queue;
mod recorder;
mod tunables;
mod writer;

pub use snapscope_core::{DQuat, DVec3, event, text::Syntax};

pub use self::{builder::Builder, error::Error, history::FlightRecorder, recorder::Recorder};

/// The TCP port on which a game and a viewer meet unless told otherwise.
pub const DEFAULT_PORT: u16 = 7467;

/// Locks a mutex even after a panic, which is just when a flight recorder is wanted.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
