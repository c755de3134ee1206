//! Keeps a slow worker from running all the time while a live capture grows.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    executor::SharedExecutor,
    result::AnalysisResult,
    worker::{Worker, WorkerQueue},
};

/// The worker rests this many times as long as it worked.
const REST_RATIO: u32 = 3;

/// A worker that is given each new `AnalysisResult`: at once if the user changed something, and only
/// after a rest if the capture has merely grown.
pub struct Throttled<W: Worker> {
    pub queue: WorkerQueue<W>,
    executor: SharedExecutor,
    least_rest: Duration,
    latest: Option<Asked>,
}

struct Asked {
    result: Arc<AnalysisResult>,
    at: Instant,
    /// Known once the worker has finished.
    rests_until: Option<Instant>,
}

impl<W: Worker<Request = Arc<AnalysisResult>>> Throttled<W> {
    pub fn new(executor: &SharedExecutor, least_rest: Duration) -> Self {
        Self {
            queue: WorkerQueue::new(executor),
            executor: executor.clone(),
            least_rest,
            latest: None,
        }
    }

    /// To be called in every frame, with the newest result.
    pub fn offer(&mut self, result: &Arc<AnalysisResult>) {
        let now = Instant::now();
        if let Some(asked) = &mut self.latest {
            if asked.rests_until.is_none() && !self.queue.is_busy() {
                let rest = ((now - asked.at) * REST_RATIO).max(self.least_rest);
                asked.rests_until = Some(now + rest);
            }
            if Arc::ptr_eq(&asked.result, result) {
                return;
            }
            let request = &result.request;
            let has_only_grown =
                request.is_live && request.is_same_but_for_growth(&asked.result.request);
            let rest_left = match asked.rests_until {
                Some(until) => until.saturating_duration_since(now),
                None => self.least_rest,
            };
            if has_only_grown && !rest_left.is_zero() {
                self.executor.wake_after(rest_left);
                return;
            }
        }
        self.latest = Some(Asked { result: result.clone(), at: now, rests_until: None });
        self.queue.ask(result.clone());
    }
}
