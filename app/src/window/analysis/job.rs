//! Work that is asked for once, such as loading a file or tuning.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::Duration,
};

use crossbeam_channel::{Receiver, TryRecvError};

use super::executor::{SharedExecutor, TaskKind};

/// How soon a progress bar shows what was reported.
const PROGRESS_DELAY: Duration = Duration::from_millis(150);

/// The UI thread's side of a job. Dropping it asks the work to stop.
pub struct Job<T> {
    result: Receiver<T>,
    progress: Arc<JobProgress>,
}

/// The work's side of a job.
pub struct JobProgress {
    fraction_bits: AtomicU32,
    is_cancelled: AtomicBool,
    executor: SharedExecutor,
}

impl JobProgress {
    /// Reports progress from 0 to 1, and says whether to go on.
    pub fn report(&self, fraction: f32) -> ControlFlow<()> {
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        self.executor.wake_after(PROGRESS_DELAY);
        if self.is_cancelled.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(
        executor: &SharedExecutor,
        kind: TaskKind,
        work: impl FnOnce(&JobProgress) -> T + Send + 'static,
    ) -> Self {
        let (sender, result) = crossbeam_channel::bounded(1);
        let progress = Arc::new(JobProgress {
            fraction_bits: AtomicU32::default(),
            is_cancelled: AtomicBool::default(),
            executor: executor.clone(),
        });
        let job = Self { result, progress: progress.clone() };
        let task = move || {
            // Nobody receives it if the job was dropped meanwhile.
            let _ = sender.send(work(&progress));
            progress.executor.wake_after(Duration::ZERO);
        };
        executor.spawn(kind, Box::new(task));
        job
    }

    /// Empties the slot of a job that is over, and gives its result. One that panicked has none.
    pub fn take_finished(slot: &mut Option<Self>) -> Option<T> {
        let received = slot.as_ref()?.result.try_recv();
        if !matches!(received, Err(TryRecvError::Empty)) {
            *slot = None;
        }
        received.ok()
    }

    /// Blocks until it is over.
    pub fn wait(self) {
        let _ = self.result.recv();
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.progress.fraction_bits.load(Ordering::Relaxed))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }
}
