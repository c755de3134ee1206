//! Chooses where a recorder writes, and starts it.

use std::{
    hash::{BuildHasher, RandomState},
    io::Write,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, atomic::AtomicBool},
    thread,
};

use snapscope_core::{
    event::{Header, Id},
    text::Syntax,
};

use crate::{
    DEFAULT_PORT, Error, FlightRecorder, Recorder,
    error::Errors,
    file::{FileSink, Target},
    history::{FlightHistory, History},
    net::{Endpoints, Viewers},
    queue::Queue,
    recorder::Running,
    tunables::Tunables,
    writer::{Shared, Writer},
};

const DEFAULT_QUEUE_BYTES: usize = 4 << 20;
const MIN_QUEUE_BYTES: usize = 1 << 10;
const MAX_QUEUE_BYTES: usize = 1 << 30;
const DEFAULT_HISTORY_S: f64 = 10.0;
/// Values from viewers that the game can find in one poll.
const MAX_REQUESTS: usize = 64;

/// Sets up a [`Recorder`]. The file, viewers and flight recorder combine freely.
///
/// ```no_run
/// use snapscope_recorder::{Recorder, event::Header};
/// let header = Header::new().game("arena").send_rate(20.0);
/// let recorder = Recorder::builder(header).file("session.ron").serve().start()?;
/// # Ok::<(), snapscope_recorder::Error>(())
/// ```
#[must_use]
pub struct Builder {
    header: Header,
    output: Option<Output>,
    overwrite: bool,
    endpoints: Endpoints,
    history_s: f64,
    flight: Option<FlightRecorder>,
    queue_bytes: usize,
    lossless: bool,
}

enum Output {
    File(PathBuf),
    Custom(Box<dyn Write + Send>, Syntax),
}

impl Builder {
    pub(crate) fn new(header: Header) -> Self {
        Self {
            header,
            output: None,
            overwrite: false,
            endpoints: Endpoints::default(),
            history_s: DEFAULT_HISTORY_S,
            flight: None,
            queue_bytes: DEFAULT_QUEUE_BYTES,
            lossless: false,
        }
    }

    /// Records to a new file: RON, or JSON Lines if its name ends in `.jsonl`. With the `zstd`
    /// feature, a further `.zst` compresses it.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.output = Some(Output::File(path.as_ref().into()));
        self
    }

    /// Lets [`file`](Self::file) replace a file that is there, which is otherwise an error.
    pub fn overwrite(mut self) -> Self {
        self.overwrite = true;
        self
    }

    /// Records to `out` in place of a file, such as a console's own storage.
    pub fn writer(mut self, out: impl Write + Send + 'static, syntax: Syntax) -> Self {
        self.output = Some(Output::Custom(Box::new(out), syntax));
        self
    }

    /// Serves viewers on this machine, at the port where `snapscope attach` looks.
    pub fn serve(self) -> Self {
        self.serve_on(format_args!("{}:{DEFAULT_PORT}", Ipv4Addr::LOCALHOST))
    }

    /// Serves viewers at `HOST:PORT`. Any host but loopback needs a [`token`](Self::token).
    pub fn serve_on(mut self, address: impl ToString) -> Self {
        self.endpoints.serve = Some(address.to_string());
        self
    }

    /// Dials a viewer that listens at `HOST:PORT`, and dials again whenever it is not connected.
    pub fn dial(mut self, address: impl ToString) -> Self {
        self.endpoints.dial = Some(address.to_string());
        self
    }

    /// Sets the secret that viewers must send, and that is sent to a viewer that is dialled.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.endpoints.token = Some(token.into());
        self
    }

    /// Sets how many seconds of the past a new viewer gets, after a lead-in. The default is 10.
    pub fn history_s(mut self, history_s: f64) -> Self {
        self.history_s = history_s;
        self
    }

    /// Keeps the last seconds in memory, for [`Recorder::clip`].
    pub fn flight_recorder(mut self, flight: FlightRecorder) -> Self {
        self.flight = Some(flight);
        self
    }

    /// Sizes the queue to the writer. The default of 4 MiB holds about 58,000 poses with rotation.
    pub fn queue_bytes(mut self, bytes: usize) -> Self {
        self.queue_bytes = bytes.clamp(MIN_QUEUE_BYTES, MAX_QUEUE_BYTES);
        self
    }

    /// Makes the game **wait** for the writer when the queue fills, and so lose nothing.
    ///
    /// This is for offline runs on a fake clock, never for a game that someone plays. Slow viewers
    /// are still not waited for, and an event larger than half the queue may still be dropped.
    pub fn lossless(mut self) -> Self {
        self.lossless = true;
        self
    }

    /// Binds the port, creates the file and starts the writer's thread.
    pub fn start(self) -> Result<Recorder, Error> {
        let (report, errors) = crossbeam_channel::bounded(Errors::KEPT);
        let (to_game, requests) = crossbeam_channel::bounded(MAX_REQUESTS);
        let (commands, received_commands) = crossbeam_channel::unbounded();
        let report = Errors(report);

        // Only viewers need a run id. Without one, a seeded game writes the same file each time.
        let run_id = self.header.run_id.clone().unwrap_or_else(random_id);
        // The port comes first, so that finding it in use leaves no file behind.
        let history =
            History::new(self.header.clone().run_id(run_id), FlightRecorder::new(self.history_s));
        let tunables = Tunables::new(to_game, report.clone());
        let viewers = Viewers::start(self.endpoints, history, tunables, report.clone())?;
        let address = viewers.as_ref().and_then(Viewers::address);
        let target = match self.output {
            Some(Output::File(path)) => Some(Target::create(&path, self.overwrite)?),
            Some(Output::Custom(out, syntax)) => Some(Target::custom(out, syntax)),
            None => None,
        };
        let file = target.map(|target| FileSink::new(target, &self.header, report));

        let shared = Arc::new(Shared {
            queue: Queue::new(self.queue_bytes),
            flight: self.flight.map(|limits| Mutex::new(FlightHistory::new(self.header, limits))),
            finished: AtomicBool::new(false),
        });
        let writer = Writer::new(shared.clone(), file, viewers);
        thread::Builder::new()
            .name("snapscope-writer".into())
            .spawn(move || writer.run(&received_commands))
            .map_err(Error::Thread)?;
        let lossless = self.lossless;
        let running = Running { shared, commands, requests, errors, address, lossless };
        Ok(Recorder(Some(Arc::new(running))))
    }
}

/// The standard library seeds each hasher at random, which saves the game a dependency.
fn random_id() -> Id {
    format!("{:016x}", RandomState::new().hash_one(())).into()
}
