//! Finds the engine and settings that best reproduce what a game drew, so that a game whose code we
//! have never seen can be replayed and tuned.
//!
//! 1. `excerpt` picks the stretches and entities to go by, and `ahead` sets aside the kinds that are
//!    drawn from a trajectory.
//! 2. `search` lowers the `distance` from them: for the general model by way of its `mechanisms`, and
//!    for each named engine.
//! 3. `closeness` says whether the result may stand for the game, and `description` puts it in words.
//! 4. `advice` turns a tuned model into a change to make in the game.
//!
//! It runs on every core, and gives the same result on any number of them.

mod advice;
mod ahead;
mod closeness;
pub(crate) mod delay_trials;
mod description;
mod distance;
mod excerpt;
mod mechanisms;
mod search;
mod tunable;

use rayon::prelude::*;

#[doc(hidden)]
pub use self::tunable::settled_since;
pub use self::{
    advice::{Advice, TunableChange},
    closeness::Closeness,
};
use self::{
    excerpt::{Excerpt, Span},
    search::{Candidate, Search},
};
use crate::{
    engine::{Engine, SettingSpec, Settings, fitted},
    playback::Playback,
    stats::median_of,
    timeline::Timeline,
};

/// Spans are added until they have this many frames, but each capture gives at least one.
const ENOUGH_FRAMES: usize = 6000;
/// More excerpts would slow a search and teach it little. The result is still checked on them all.
const MAX_SEARCHED_EXCERPTS: usize = 8;
/// The engine that a game names is taken if it is this near to the recording.
const MATCHES_MS: f64 = 1.0;
/// Any other is taken if its distance is under this share of the general model's, by this much.
/// A smaller lead is likely luck, since on a clean link all engines tie, and its quirks would mislead
/// on other links.
const FAR_BETTER_SHARE: f64 = 0.5;
const LEAST_GAIN_MS: f64 = 0.01;
/// A game seldom strays from its model by more than this many times the mean error.
const SPARE_ERRORS: f64 = 3.0;

/// Fits a model to what a game drew. The same captures give the same result.
///
/// ```
/// use snapscope_core::{capture::Capture, event::*, fit::Fitter, timeline::Timeline};
///
/// // A game whose render clock is 80 ms behind its packets, which come 20 times a second.
/// let events = (0..600).flat_map(|frame| {
///     let at = f64::from(frame) / 60.0;
///     let snapshot = (frame % 3 == 0).then(|| Snapshot::new(at).sent(at).into());
///     snapshot.into_iter().chain([Event::from(Frame::new(at).clock(at - 0.08))])
/// });
/// let timeline = Timeline::new(Capture::from_events(Header::new(), events))?;
///
/// let fit = Fitter::new().run(&[timeline])?;
/// assert!(fit.is_close() && fit.settings.number("delay") == 0.08);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fitter {
    is_general_only: bool,
}

/// The result of a [`Fitter`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The engine, and the settings that differ from its defaults.
    pub settings: Settings,
    /// How near it comes on each capture that shows what the game drew.
    pub captures: Vec<Closeness>,
    /// Settings on which other links would depend, and for which these captures allow most values.
    pub undetermined: Vec<&'static SettingSpec>,
    /// Each engine that was tried, with its [error](Closeness::error_ms), the nearest first.
    pub tried: Vec<(&'static Engine, f64)>,
    /// The game's frame rate, for replaying a capture that has no frames.
    pub fps: Option<f64>,
}

/// Why there is no fit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// No capture says which moments the game showed.
    #[error(
        "there is nothing to fit to; record frames with `clock` or drawn positions, while something \
         moves after the first two seconds"
    )]
    NothingDrawn,
}

impl Fitter {
    /// One that tries every engine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries only the [general](Engine::is_general) model.
    #[must_use]
    pub fn general_only(self) -> Self {
        Self { is_general_only: true }
    }

    /// Fits one model to these captures, which should be of one game with the same settings.
    pub fn run(&self, timelines: &[Timeline]) -> Result<Fit, FitError> {
        self.run_on(&recorded_in(timelines))
    }

    /// As [`run`](Self::run), for one capture whose [`Playback::recorded`] is at hand.
    pub fn run_on_recorded(&self, recorded: &Playback) -> Result<Fit, FitError> {
        self.run_on(&[Some(recorded.clone())])
    }

    fn run_on(&self, recorded: &[Option<Playback>]) -> Result<Fit, FitError> {
        let spans = chosen_spans(recorded);
        let base = ahead::with_kinds_ahead(Settings::from(&fitted::ENGINE), &spans);
        let excerpts = excerpts(&spans, &base)?;
        let stride = excerpts.len().div_ceil(MAX_SEARCHED_EXCERPTS);
        let search = Search { excerpts: &Vec::from_iter(excerpts.iter().step_by(stride)) };
        let general = search.general(&base);
        let named = if self.is_general_only { Vec::new() } else { search.named(&general) };

        let replaces_general = |named: &&Candidate| {
            let engine = Some(named.settings.engine());
            let is_the_games =
                excerpts.iter().all(|excerpt| excerpt.timeline.recorded_engine() == engine);
            (is_the_games && named.distance.total_ms <= MATCHES_MS)
                || named.score_ms < FAR_BETTER_SHARE * general.score_ms - LEAST_GAIN_MS
        };
        let (settings, undetermined) = match named.iter().find(replaces_general) {
            Some(named) => (portable(&named.settings, &excerpts[0]), Vec::new()),
            None => (with_spare(&general), search.undetermined(&general)),
        };
        let result = |best: &Candidate| (best.settings.engine(), best.distance.error_ms);
        let mut tried = Vec::from_iter([&general].into_iter().chain(&named).map(result));
        tried.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        Ok(Fit { undetermined, tried, ..Fit::measured(settings, recorded, &excerpts) })
    }
}

impl Fit {
    /// How near settings that were fitted before come on these captures. Nothing is searched.
    pub fn of_settings(settings: &Settings, timelines: &[Timeline]) -> Result<Self, FitError> {
        let recorded = recorded_in(timelines);
        let excerpts = excerpts(&chosen_spans(&recorded), settings)?;
        Ok(Self::measured(settings.clone(), &recorded, &excerpts))
    }

    /// Whether the model may stand for the game: it is [close](Closeness::is_close) on most captures.
    pub fn is_close(&self) -> bool {
        2 * self.captures.iter().filter(|capture| capture.is_close).count() > self.captures.len()
    }

    /// The mean of the captures' [errors](Closeness::error_ms).
    pub fn error_ms(&self) -> f64 {
        self.captures.iter().map(|capture| capture.error_ms).sum::<f64>()
            / self.captures.len() as f64
    }

    fn measured(settings: Settings, recorded: &[Option<Playback>], excerpts: &[Excerpt]) -> Self {
        let closeness = |(capture, recorded): (usize, &Option<Playback>)| {
            let recorded = recorded.as_ref()?;
            let since = settled_since(recorded.timeline());
            Closeness::of(&settings, capture, recorded, since, excerpts)
        };
        let captures = recorded.par_iter().enumerate().filter_map(closeness).collect();
        let runs =
            excerpts.iter().map(|excerpt| excerpt.timeline.run_of_frame(excerpt.frames.start));
        let frame_s = median_of(runs.filter_map(|run| run.usual_frame_s));
        let fps = frame_s.map(|frame_s| frame_s.recip().round()).filter(|fps| fps.is_normal());
        Self { settings, captures, undetermined: Vec::new(), tried: Vec::new(), fps }
    }
}

fn with_spare(general: &Candidate) -> Settings {
    let spare_s = (SPARE_ERRORS * general.distance.error_ms).round() / 1e3;
    let is_needed = spare_s > 0.0 && fitted::has_buffer(&general.settings);
    mechanisms::assigned(&general.settings, is_needed.then_some(("spare", spare_s)))
}

fn recorded_in(timelines: &[Timeline]) -> Vec<Option<Playback>> {
    timelines.par_iter().map(Playback::recorded).collect()
}

/// The roughest span of each capture, then the next roughest of each, until there are enough.
fn chosen_spans(recorded: &[Option<Playback>]) -> Vec<Span<'_>> {
    let mut ranked = Vec::new();
    for (capture, recorded) in recorded.iter().enumerate() {
        let Some(recorded) = recorded else { continue };
        let since = settled_since(recorded.timeline());
        ranked.extend(Span::all_in(capture, recorded, since).into_iter().enumerate());
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut frame_count = 0;
    let is_needed = |(rank, span): &(usize, Span<'_>)| {
        frame_count += span.frames.len();
        *rank == 0 || frame_count <= ENOUGH_FRAMES
    };
    ranked.into_iter().take_while(is_needed).map(|(_, span)| span).collect()
}

fn excerpts(spans: &[Span<'_>], settings: &Settings) -> Result<Vec<Excerpt>, FitError> {
    let excerpts: Vec<_> =
        spans.par_iter().filter_map(|span| Excerpt::new(span, settings)).collect();
    if excerpts.is_empty() { Err(FitError::NothingDrawn) } else { Ok(excerpts) }
}

/// A named engine's settings, with those that it took from the capture, so that they hold for any other.
fn portable(settings: &Settings, excerpt: &Excerpt) -> Settings {
    excerpt.timeline.settings_at(settings.engine(), excerpt.frames.start).overlaid(settings)
}
