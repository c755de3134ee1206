//! Threads for what is too slow for the UI thread.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    thread,
};

use crossbeam_channel::{Receiver, Sender, TryRecvError};
use egui::Context;

/// Answers requests one at a time. Of those that wait, only the newest is answered.
pub struct Worker<Request, Answer> {
    requests: Sender<(u64, Request)>,
    messages: Receiver<Message<Answer>>,
    asked: u64,
    finished: u64,
    pub has_crashed: bool,
}

enum Message<Answer> {
    Answer(Answer),
    /// The request with this number has been dealt with.
    Finished(u64),
}

/// A worker's side of one request.
pub struct Desk<'a, Request, Answer> {
    inbox: &'a Receiver<(u64, Request)>,
    outbox: &'a Sender<Message<Answer>>,
    ctx: &'a Context,
}

impl<Request, Answer> Desk<'_, Request, Answer> {
    /// Hands over an answer. Better ones may follow.
    pub fn publish(&self, answer: Answer) {
        let _ = self.outbox.send(Message::Answer(answer));
        self.ctx.request_repaint();
    }

    /// Whether a newer request waits.
    pub fn is_superseded(&self) -> bool {
        !self.inbox.is_empty()
    }
}

impl<Request: Send + 'static, Answer: Send + 'static> Worker<Request, Answer> {
    pub fn spawn(
        name: &str,
        ctx: &Context,
        mut work: impl FnMut(Request, &Desk<'_, Request, Answer>) + Send + 'static,
    ) -> Self {
        let (requests, inbox) = crossbeam_channel::unbounded();
        let (outbox, messages) = crossbeam_channel::unbounded();
        let ctx = ctx.clone();
        spawn(name, move || {
            while let Ok(oldest) = inbox.recv() {
                let (number, request) = inbox.try_iter().last().unwrap_or(oldest);
                work(request, &Desk { inbox: &inbox, outbox: &outbox, ctx: &ctx });
                let _ = outbox.send(Message::Finished(number));
            }
        });
        Self { requests, messages, asked: 0, finished: 0, has_crashed: false }
    }

    pub fn ask(&mut self, request: Request) {
        self.asked += 1;
        let _ = self.requests.send((self.asked, request));
    }

    /// The newest answer since the last call.
    pub fn take(&mut self) -> Option<Answer> {
        let mut newest = None;
        loop {
            match self.messages.try_recv() {
                Ok(Message::Answer(answer)) => newest = Some(answer),
                Ok(Message::Finished(number)) => self.finished = number,
                Err(error) => {
                    self.has_crashed = error.is_disconnected();
                    return newest;
                }
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.finished < self.asked && !self.has_crashed
    }
}

/// One piece of work, with progress. Dropping it asks the work to stop.
pub struct Job<T> {
    result: Receiver<T>,
    gauge: Gauge,
}

/// A job's side of its progress.
#[derive(Clone)]
pub struct Gauge {
    fraction_bits: Arc<AtomicU32>,
    is_cancelled: Arc<AtomicBool>,
    ctx: Context,
}

impl Gauge {
    /// Reports progress from 0 to 1, and says whether to go on.
    pub fn report(&self, fraction: f32) -> std::ops::ControlFlow<()> {
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        self.ctx.request_repaint_after_secs(0.15);
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => std::ops::ControlFlow::Break(()),
            false => std::ops::ControlFlow::Continue(()),
        }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(
        name: &str,
        ctx: &Context,
        work: impl FnOnce(&Gauge) -> T + Send + 'static,
    ) -> Self {
        let (sender, result) = crossbeam_channel::bounded(1);
        let gauge =
            Gauge { fraction_bits: Arc::default(), is_cancelled: Arc::default(), ctx: ctx.clone() };
        let own_gauge = gauge.clone();
        spawn(name, move || {
            let _ = sender.send(work(&own_gauge));
            own_gauge.ctx.request_repaint();
        });
        Self { result, gauge }
    }

    /// Takes the result of a job that has finished, and empties its slot.
    pub fn finished(slot: &mut Option<Self>) -> Option<T> {
        let result = slot.as_ref()?.result.try_recv();
        slot.take_if(|_| !matches!(result, Err(TryRecvError::Empty)));
        result.ok()
    }

    pub fn wait(self) {
        let _ = self.result.recv();
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.gauge.fraction_bits.load(Ordering::Relaxed))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.gauge.is_cancelled.store(true, Ordering::Relaxed);
    }
}

/// Drops what may hold gigabytes, off the UI thread.
pub fn discard(value: impl Send + 'static) {
    spawn("discard", || drop(value));
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().name(format!("snapscope-{name}"));
    thread.spawn(work).expect("the system can start a thread");
}

/// The last value, and what it was worked out from.
pub struct Memo<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Memo<Key, Value> {
    /// The value for `key`. If that is new, `make` gets the value before.
    pub fn get(&mut self, key: Key, make: impl FnOnce(Option<Value>) -> Value) -> &mut Value {
        let value = match self.0.take() {
            Some((known, value)) if known == key => value,
            stale => make(stale.map(|(_, value)| value)),
        };
        &mut self.0.insert((key, value)).1
    }
}
