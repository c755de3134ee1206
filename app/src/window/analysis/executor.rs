//! How the analysis gets its work done, without knowing of threads.

use std::{sync::Arc, time::Duration};

pub type Task = Box<dyn FnOnce() + Send>;
pub type SharedExecutor = Arc<dyn Executor>;

pub trait Executor: Send + Sync {
    /// Runs a task off the UI thread. It never waits behind a task of another kind.
    fn spawn(&self, kind: TaskKind, task: Task);

    /// Has the UI thread draw a frame, no later than after `delay`.
    fn wake_after(&self, delay: Duration);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskKind {
    /// It follows a slider or a live game.
    Interactive,
    /// It may take seconds, and the user is waiting for it.
    Slow,
    /// Nobody is waiting for it.
    Background,
    /// It spends its time waiting: for a disk, for the system or for the user.
    Blocking,
}

/// Drops what may hold gigabytes, off the UI thread.
pub fn discard(executor: &SharedExecutor, value: impl Send + 'static) {
    executor.spawn(TaskKind::Blocking, Box::new(|| drop(value)));
}
