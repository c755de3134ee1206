//! Work that is asked for again and again, where only the newest request matters.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use super::executor::{SharedExecutor, TaskKind};

/// Answers requests one at a time, and keeps what it likes from one to the next.
pub trait Worker: Default + Send + 'static {
    type Request: Send;
    type Answer: Send;
    const KIND: TaskKind;

    fn answer(&mut self, request: Self::Request, handle: &WorkerHandle<Self>);
}

/// The UI thread's side of a worker. Of the requests that wait, only the newest is answered.
pub struct WorkerQueue<W: Worker>(WorkerHandle<W>);

/// The worker's side of its queue.
pub struct WorkerHandle<W: Worker> {
    mailbox: Arc<Mutex<Mailbox<W>>>,
    executor: SharedExecutor,
}

struct Mailbox<W: Worker> {
    /// `None` while a task has it.
    idle_worker: Option<W>,
    /// Oldest first. Those that are never answered wait too, for the worker to drop: each may be the
    /// last to hold an earlier state of a live capture, which takes milliseconds to free.
    requests: Vec<W::Request>,
    answer: Option<W::Answer>,
    has_crashed: bool,
    is_closed: bool,
}

impl<W: Worker> WorkerQueue<W> {
    pub fn new(executor: &SharedExecutor) -> Self {
        let mailbox = Mailbox {
            idle_worker: Some(W::default()),
            requests: Vec::new(),
            answer: None,
            has_crashed: false,
            is_closed: false,
        };
        Self(WorkerHandle { mailbox: Arc::new(Mutex::new(mailbox)), executor: executor.clone() })
    }

    pub fn ask(&self, request: W::Request) {
        let mut mailbox = self.0.lock();
        if mailbox.has_crashed {
            return;
        }
        mailbox.requests.push(request);
        if let Some(worker) = mailbox.idle_worker.take() {
            drop(mailbox);
            self.0.start(worker);
        }
    }

    /// The newest answer since the last call.
    pub fn take_answer(&self) -> Option<W::Answer> {
        self.0.lock().answer.take()
    }

    /// Whether there is an answer to take, or may yet be.
    pub fn is_busy(&self) -> bool {
        let mailbox = self.0.lock();
        !mailbox.has_crashed && (mailbox.idle_worker.is_none() || mailbox.answer.is_some())
    }

    /// Whether the worker has panicked. It then answers nothing more.
    pub fn has_crashed(&self) -> bool {
        self.0.lock().has_crashed
    }
}

impl<W: Worker> Drop for WorkerQueue<W> {
    fn drop(&mut self) {
        let mut mailbox = self.0.lock();
        mailbox.is_closed = true;
        mailbox.requests.clear();
    }
}

impl<W: Worker> WorkerHandle<W> {
    /// Hands over an answer. Better ones may follow.
    pub fn publish(&self, answer: W::Answer) {
        // An answer that was never taken may be large, so it is dropped with the lock released.
        let unread = self.lock().answer.replace(answer);
        self.executor.wake_after(Duration::ZERO);
        drop(unread);
    }

    /// Whether a newer request waits, or the document has been closed.
    pub fn is_superseded(&self) -> bool {
        let mailbox = self.lock();
        !mailbox.requests.is_empty() || mailbox.is_closed
    }

    fn start(&self, worker: W) {
        let handle = Self { mailbox: self.mailbox.clone(), executor: self.executor.clone() };
        self.executor.spawn(W::KIND, Box::new(move || handle.answer_one(worker)));
    }

    fn answer_one(&self, mut worker: W) {
        let mut requests = std::mem::take(&mut self.lock().requests);
        let Some(request) = requests.pop() else { return };
        drop(requests);
        let outcome = catch_unwind(AssertUnwindSafe(|| worker.answer(request, self)));
        let mut mailbox = self.lock();
        if outcome.is_err() {
            mailbox.has_crashed = true;
            self.executor.wake_after(Duration::ZERO);
        } else if !mailbox.requests.is_empty() {
            // A new task, and not a loop, so that the workers of other documents get their turn.
            drop(mailbox);
            self.start(worker);
        } else {
            mailbox.idle_worker = Some(worker);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Mailbox<W>> {
        crate::sync::lock(&self.mailbox)
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::executor::{Executor, Task},
        *,
    };

    /// Runs its tasks when the test says so.
    #[derive(Default)]
    struct ManualExecutor(Mutex<Vec<Task>>);

    impl Executor for ManualExecutor {
        fn spawn(&self, _: TaskKind, task: Task) {
            self.0.lock().unwrap().push(task);
        }

        fn wake_after(&self, _: Duration) {}
    }

    impl ManualExecutor {
        fn run_waiting(&self) {
            let tasks = std::mem::take(&mut *self.0.lock().unwrap());
            tasks.into_iter().for_each(|task| task());
        }
    }

    /// Answers with all the numbers that it has been given, and panics at zero.
    #[derive(Default)]
    struct Collector(Vec<u32>);

    impl Worker for Collector {
        type Request = u32;
        type Answer = Vec<u32>;
        const KIND: TaskKind = TaskKind::Interactive;

        fn answer(&mut self, number: u32, handle: &WorkerHandle<Self>) {
            assert_ne!(number, 0);
            self.0.push(number);
            handle.publish(self.0.clone());
        }
    }

    fn two_queues() -> (Arc<ManualExecutor>, [WorkerQueue<Collector>; 2]) {
        let executor = Arc::new(ManualExecutor::default());
        let shared: SharedExecutor = executor.clone();
        (executor, [WorkerQueue::new(&shared), WorkerQueue::new(&shared)])
    }

    #[test]
    fn only_the_newest_request_is_answered_and_each_worker_keeps_its_own_state() {
        let (executor, [first, second]) = two_queues();
        first.ask(1);
        first.ask(2);
        second.ask(7);
        executor.run_waiting();
        first.ask(3);
        executor.run_waiting();
        assert!(first.is_busy());
        assert_eq!([first.take_answer(), second.take_answer()], [Some(vec![2, 3]), Some(vec![7])]);
        assert!(!first.is_busy());
    }

    #[test]
    fn a_panic_stops_only_its_own_worker() {
        let (executor, [crashing, healthy]) = two_queues();
        crashing.ask(0);
        healthy.ask(1);
        executor.run_waiting();
        assert!(crashing.has_crashed() && !crashing.is_busy());
        assert_eq!(healthy.take_answer(), Some(vec![1]));
    }
}
