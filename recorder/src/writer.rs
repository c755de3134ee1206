//! The thread that empties the queue into the file, the viewers and the flight recorder.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use snapscope_core::{event::Event, text::Syntax};

use crate::{
    Error,
    file::FileSink,
    history::FlightHistory,
    lock,
    net::Viewers,
    queue::{PlacedEvent, Queue},
};

/// The writer polls, since waking it would cost the game a system call for each event.
const TICK: Duration = Duration::from_millis(10);
/// How long [`Command::Flush`] keeps up with a game that records faster than it can be written.
const MAX_FLUSH: Duration = Duration::from_millis(500);

/// What the game and the writer both hold.
pub(crate) struct Shared {
    pub(crate) queue: Queue,
    pub(crate) flight: Option<Mutex<FlightHistory>>,
    pub(crate) finished: AtomicBool,
}

pub(crate) enum Command {
    /// Empty the queue without waiting for the next tick.
    Drain,
    /// Write out all that is queued, then answer.
    Flush(Sender<()>),
    /// Write out all that is queued, end the capture, then answer.
    Finish(Sender<Result<(), Error>>),
}

pub(crate) struct Writer {
    shared: Arc<Shared>,
    file: Option<FileSink>,
    viewers: Option<Viewers>,
    next_occasional: Option<PlacedEvent>,
    line: String,
}

impl Writer {
    pub(crate) fn new(
        shared: Arc<Shared>,
        file: Option<FileSink>,
        viewers: Option<Viewers>,
    ) -> Self {
        Self { shared, file, viewers, next_occasional: None, line: String::new() }
    }

    pub(crate) fn run(mut self, commands: &Receiver<Command>) {
        let answer = loop {
            let caught_up = self.work();
            match commands.recv_timeout(if caught_up { TICK } else { Duration::ZERO }) {
                Ok(Command::Drain) | Err(RecvTimeoutError::Timeout) => {}
                Ok(Command::Flush(answer)) => {
                    let deadline = Instant::now() + MAX_FLUSH;
                    while !self.work() && Instant::now() < deadline {}
                    if let Some(file) = &mut self.file {
                        file.flush();
                    }
                    let _ = answer.send(());
                }
                Ok(Command::Finish(answer)) => break Some(answer),
                Err(RecvTimeoutError::Disconnected) => break None,
            }
        };

        while !self.work() {}
        let result = self.file.take().map_or(Ok(()), FileSink::finish);
        if let Some(viewers) = self.viewers.take() {
            viewers.finish();
        }
        if let Some(answer) = answer {
            let _ = answer.send(result);
        }
    }

    /// Writes events for at most one tick, then serves the file and sockets. True if none is left.
    fn work(&mut self) -> bool {
        let deadline = Instant::now() + TICK;
        let mut caught_up = true;
        while let Some(event) = self.shared.queue.pop(&mut self.next_occasional) {
            self.write_event(event);
            if Instant::now() > deadline {
                caught_up = false;
                break;
            }
        }
        if let Some(file) = &mut self.file {
            file.flush_if_due();
        }
        if let Some(viewers) = &mut self.viewers {
            viewers.serve();
        }
        caught_up
    }

    fn write_event(&mut self, mut event: Event) {
        // Formatting is most of the work, so each syntax is done once, and only if it is wanted.
        let mut formatted = None;
        let mut format = |line: &mut String, event: &Event, syntax: Syntax, changed: bool| {
            if formatted.replace(syntax) != Some(syntax) || changed {
                line.clear();
                syntax.write_event(line, event);
            }
        };
        if let Some(file) = &mut self.file {
            format(&mut self.line, &event, file.target.syntax, false);
            file.push(&event, &self.line);
        }
        if let Some(viewers) = &mut self.viewers {
            format(&mut self.line, &event, Syntax::Ron, false);
            viewers.push(&event, &self.line);
        }
        if let Some(flight) = &self.shared.flight {
            let has_changed = lock(flight).prepare(&mut event);
            format(&mut self.line, &event, Syntax::Ron, has_changed);
            lock(flight).history.push(&event, &self.line);
        }
    }
}

impl Drop for Writer {
    /// Even if the game's own `Write` panicked, a lossless recorder must stop waiting.
    fn drop(&mut self) {
        self.shared.finished.store(true, Ordering::Relaxed);
    }
}
