//! Engines of the user's own: a Rust type, or through a [`CaptureFilter`] any program.

mod declared;
mod filter;
#[cfg(test)]
mod tests;

use std::{fmt, panic::AssertUnwindSafe};

use self::declared::{leak, specs_of};
pub use self::filter::{CaptureFilter, EngineError, FilterJob};
use super::{
    Drawn, Engine, Method, Settings,
    pose_engine::{PoseEngine, Received},
    statement,
    timing::{Arrival, FrameTime},
};
use crate::event::{Event, Frame, Snapshot, Tunable};

/// A game's own interpolator, for a [`Replay`](crate::replay::Replay) to run. Each run of a capture
/// gets a fresh one.
///
/// ```
/// use snapscope_core::{capture::Capture, engine::*, event::*, timeline::Timeline, tuning::Tuner};
///
/// /// Trails the fastest packet so far.
/// #[derive(Default)]
/// struct Trailing {
///     delay_s: f64,
///     offset_s: Option<f64>,
/// }
///
/// impl CustomEngine for Trailing {
///     fn configure(&mut self, settings: &Settings) {
///         self.delay_s = settings.number("delay");
///     }
///
///     fn receive(&mut self, snapshot: &Snapshot) {
///         let offset_s = snapshot.at - snapshot.sent.unwrap();
///         self.offset_s = Some(self.offset_s.map_or(offset_s, |least| least.min(offset_s)));
///     }
///
///     fn frame(&mut self, frame: &mut Frame) {
///         frame.clock = self.offset_s.map(|offset_s| frame.at - offset_s - self.delay_s);
///     }
/// }
///
/// let delay = Tunable::new(0.0, "delay", 0.3).min(0.0).max(0.5).unit("s");
/// let engine = Engine::custom("trailing", [delay], Trailing::default)?;
///
/// let snapshot = |seq| Snapshot::new(f64::from(seq) / 20.0).sent(f64::from(seq) / 20.0).into();
/// let timeline = Timeline::new(Capture::from_events(Header::new(), (0..200).map(snapshot)))?;
/// let tuned = Tuner::new(engine.into()).run(&[timeline])?;
/// assert!(tuned.settings.number("delay") < 0.06);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait CustomEngine {
    /// Takes its settings: at first, and again wherever the game changed one.
    fn configure(&mut self, settings: &Settings);

    /// Takes a snapshot, which always has `sent`.
    fn receive(&mut self, snapshot: &Snapshot);

    /// Takes any other event, such as a `Despawn`.
    fn event(&mut self, _event: &Event) {}

    /// `at` and `dt` are given. Fill in `entities` and, if there is one, `clock`.
    fn frame(&mut self, frame: &mut Frame);
}

/// What an engine of the user's own has beside its description.
pub(crate) struct Custom {
    /// As it calls itself, and as a capture of its game does.
    pub(crate) declared_name: String,
    /// Each run starts afresh, so a panic leaves nothing half done.
    pub(crate) filter: AssertUnwindSafe<Box<dyn CaptureFilter>>,
}

impl Engine {
    /// Describes an engine of the user's own, for replays, comparisons and tuning. An
    /// [`Interpolator`](super::Interpolator) draws nothing with it: a game calls its own engine itself.
    ///
    /// Each of `settings` gives a default, and a number is tuned between its `min` and `max`. The
    /// description is never freed, so make it once.
    pub fn custom<E: CustomEngine>(
        name: &str,
        settings: impl IntoIterator<Item = Tunable>,
        build: impl Fn() -> E + Send + Sync + 'static,
    ) -> Result<&'static Self, EngineError> {
        Self::of_filter(name, settings, Box::new(InProcess(build)))
    }

    /// As [`custom`](Self::custom), for any filter.
    #[doc(hidden)]
    pub fn of_filter(
        name: &str,
        settings: impl IntoIterator<Item = Tunable>,
        filter: Box<dyn CaptureFilter>,
    ) -> Result<&'static Self, EngineError> {
        if name.trim().is_empty() {
            return Err(EngineError::new("the engine's name is empty; give it one"));
        }
        let specs = specs_of(settings)?;
        // Tables and saved settings tell engines apart by their names.
        let prefix = if Self::named(name).is_ok() { "own-" } else { "" };
        let shown_name = leak(&format!("{prefix}{name}"));
        let custom = Custom { declared_name: name.into(), filter: AssertUnwindSafe(filter) };
        Ok(Box::leak(Box::new(Self {
            name: shown_name,
            title: shown_name,
            summary: "An engine of your own.",
            settings: specs.leak(),
            build: || Box::new(DrawsNothing),
            method: Method::Custom(Box::leak(Box::new(custom))),
            implied_options: &[],
            write_statement: statement::assignment,
        })))
    }

    /// Whether it is the user's own, and not one of [`all`](Self::all).
    pub fn is_custom(&self) -> bool {
        self.as_custom().is_some()
    }

    pub(crate) fn as_custom(&self) -> Option<&'static Custom> {
        if let Method::Custom(custom) = self.method { Some(custom) } else { None }
    }
}

/// Builds a [`CustomEngine`] for each run.
struct InProcess<F>(F);

impl<E: CustomEngine, F: Fn() -> E + Send + Sync> CaptureFilter for InProcess<F> {
    fn run(&self, job: FilterJob<'_>) -> Result<(), EngineError> {
        let mut settings = job.settings.clone();
        let name = settings.engine().name;
        let mut engine = self.0();
        engine.configure(&settings);
        for event in job.input {
            match event {
                Event::Snapshot(snapshot) => engine.receive(&snapshot),
                Event::Setting(setting) => {
                    if settings.set(&setting.key, setting.value).is_ok() {
                        engine.configure(&settings);
                    }
                }
                Event::Frame(_) if (job.should_stop)() => return Err(EngineError::new("stopped")),
                Event::Frame(mut frame) => {
                    engine.frame(&mut frame);
                    (job.take_frame)(frame).map_err(|fault| {
                        EngineError::new(format!("the engine `{name}` {fault}"))
                    })?;
                }
                other => engine.event(&other),
            }
        }
        Ok(())
    }
}

/// What an `Interpolator` gets. It must be able to clone its engine, and to ask for one frame at a time.
#[derive(Clone)]
struct DrawsNothing;

impl PoseEngine for DrawsNothing {
    fn configure(&mut self, _: &Settings) {}

    fn receive(&mut self, _: &Arrival) {}

    fn insert(&mut self, _: usize, _: &Arrival, _: &Received) {}

    fn forget(&mut self, _: usize) {}

    fn draw(&mut self, _: FrameTime, _: &mut [Option<Drawn>]) {}

    fn boxed_clone(&self) -> Box<dyn PoseEngine> {
        Box::new(Self)
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declared_name.fmt(formatter)
    }
}
