//! What to tune, for what, and on which captures.

use std::ops::{ControlFlow, Range};

use rayon::prelude::*;

use super::{
    HeldOut, Summary, Trial, Tuned,
    dial::Dial,
    outcome::is_noticeable,
    search::{Point, Score, Search},
};
use crate::{
    engine::{Role, SettingError, Settings},
    measure::DEFAULT_SMOOTHNESS,
    random::Random,
    timeline::Timeline,
};

/// One capture in this many is held out.
const HOLD_OUT_ONE_IN: usize = 4;
/// Settings must show something for this share of the time that the starting ones do. An engine that
/// shows nothing has no stutter.
const LEAST_SHOWN: f64 = 0.95;

/// Searches an engine's settings for the least cost, or the least delay within a stutter budget.
///
/// Over several captures it is their mean that counts. The same seed gives the same result.
///
/// ```
/// use snapscope_core::{capture::Capture, engine::Settings, event::*, timeline::Timeline, tuning::Tuner};
///
/// // Twenty snapshots a second, of which every tenth is lost.
/// let snapshot = |seq| Snapshot::new(f64::from(seq) / 20.0).sent(f64::from(seq) / 20.0).into();
/// let arrivals = (0..400).filter(|seq| seq % 10 != 5).map(snapshot);
/// let timeline = Timeline::new(Capture::from_events(Header::new(), arrivals))?;
///
/// let tuned = Tuner::new(Settings::new("fixed")?.with("delay", 0.3)?).run(&[timeline])?;
/// assert!(tuned.matters && tuned.settings.number("delay") < 0.1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tuner {
    start: Settings,
    locked: Vec<&'static str>,
    smoothness: f64,
    max_stutter_ms_per_s: Option<f64>,
    max_error: Option<f64>,
    seed: u64,
}

/// How far a [`Tuner`] has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1.
    pub fraction: f64,
    /// The replays so far.
    pub replays: usize,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TuneError {
    /// The watcher said to stop.
    #[error("tuning was cancelled")]
    Cancelled,
    /// No capture has a frame that counts.
    #[error("there is nothing to measure; tuning needs movement after the first two seconds")]
    NothingToMeasure,
    /// The engine extrapolates, and no [`max_error`](Tuner::max_error) was given.
    #[error("{0} extrapolates with these settings, which lowers cost for free; limit its error")]
    NeedsMaxError(&'static str),
    /// Every setting that could be searched is locked.
    #[error("every setting of {0} that shapes its timing is locked; unlock one")]
    AllLocked(&'static str),
}

impl Tuner {
    /// Starts from these settings. Those not given are as in a [`Replay`](crate::replay::Replay).
    pub fn new(start: Settings) -> Self {
        Self {
            start,
            locked: Vec::new(),
            smoothness: DEFAULT_SMOOTHNESS,
            max_stutter_ms_per_s: None,
            max_error: None,
            seed: 0,
        }
    }

    /// The weight of stutter in the cost.
    #[must_use]
    pub fn smoothness(self, smoothness: f64) -> Self {
        Self { smoothness, ..self }
    }

    /// Looks for the least delay with no more stutter than this, and not for the least cost.
    #[must_use]
    pub fn max_stutter(self, ms_per_s: f64) -> Self {
        Self { max_stutter_ms_per_s: Some(ms_per_s), ..self }
    }

    /// Allows extrapolation, up to this mean error in the game's units on every capture.
    #[must_use]
    pub fn max_error(self, distance: f64) -> Self {
        Self { max_error: Some(distance), ..self }
    }

    /// Another seed tries other settings.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Leaves a setting as it starts.
    pub fn lock(mut self, key: &str) -> Result<Self, SettingError> {
        let engine = self.start.engine();
        let spec = engine.setting(key).ok_or(SettingError::NoSuchSetting(engine, key.into()))?;
        self.locked.push(spec.key);
        Ok(self)
    }

    /// Tunes for these captures.
    pub fn run(&self, timelines: &[Timeline]) -> Result<Tuned, TuneError> {
        self.run_watched(timelines, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`run`](Self::run). `watch` is called every few replays, and may cancel.
    pub fn run_watched(
        &self,
        timelines: &[Timeline],
        watch: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Tuned, TuneError> {
        let enter = |(index, timeline)| Case {
            index,
            timeline,
            before: Trial::run(timeline, self.start.without_switching(), self.smoothness),
        };
        let cases: Vec<_> = timelines.par_iter().enumerate().map(enter).collect();
        let (cases, skipped): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.before.measures.cost.is_some());
        let engine = self.start.engine();
        let first = cases.first().ok_or(TuneError::NothingToMeasure)?;
        if self.max_error.is_none() && cases.iter().any(|case| case.before.extrapolates) {
            return Err(TuneError::NeedsMaxError(engine.name));
        }
        let in_full = first.timeline.settings_at(engine, 0).overlaid(&self.start);
        let dials = self.dials(&in_full);
        if dials.is_empty() {
            return Err(TuneError::AllLocked(engine.name));
        }
        let start = dials.iter().map(|dial| in_full.get(dial.0.key)).collect();
        let random = Random::new(self.seed);
        let mut job = Job { tuner: self, dials, start, random, watch, replays: timelines.len() };

        let (held_out, hint) = job.hold_out(&cases)?.unzip();
        let share_done = if hint.is_some() { Job::HOLD_OUT_WORK } else { 0.0 };
        let (score, best) = job.search(&cases, hint.as_ref(), share_done..1.0)?;
        let before: Vec<_> = cases.iter().map(|case| case.before.clone()).collect();
        let score_before = self.score(&cases, &before);
        // Captures that each keep their own settings can do better than any one set.
        let (score, settings) = if score <= score_before {
            (score, job.settings(&best))
        } else {
            (score_before, self.start.clone())
        };
        let mut changes = Settings::from(engine);
        for (key, value) in settings.given() {
            let was = |case: &&Case<'_>| {
                case.timeline.settings_at(engine, 0).overlaid(&self.start).get(key) == *value
            };
            if !cases.iter().all(was) {
                let _ = changes.set(key, value.clone());
            }
        }
        Ok(Tuned {
            changes,
            before: summary(self.trials_as_given(&cases, &self.start)),
            after: summary(self.trials_as_given(&cases, &settings)),
            settings: in_full.overlaid(&settings),
            held_out,
            meets_limits: score.over_limits == 0.0,
            matters: score.over_limits < score_before.over_limits
                || is_noticeable(score_before.value_ms, score.value_ms),
            skipped: skipped.iter().map(|case| case.index).collect(),
            replays: job.replays,
        })
    }

    fn dials(&self, start: &Settings) -> Vec<Dial> {
        let needs_poses = |settings: &Settings| settings.build().dyn_timing().is_none();
        let starts_extrapolating = |dial: &Dial| {
            let turned = start.clone().with(dial.0.key, dial.value(1.0));
            !needs_poses(start) && turned.is_ok_and(|turned| needs_poses(&turned))
        };
        (start.engine().settings().map(Dial))
            .filter(|dial| dial.0.role != Role::Fixed && !self.locked.contains(&dial.0.key))
            .filter(|dial| self.max_error.is_some() || !starts_extrapolating(dial))
            .collect()
    }

    /// No dial moves what prediction switching draws, so the search does without it.
    fn trials(&self, cases: &[&Case<'_>], settings: &Settings) -> Vec<Trial> {
        self.trials_as_given(cases, &settings.without_switching())
    }

    fn trials_as_given(&self, cases: &[&Case<'_>], settings: &Settings) -> Vec<Trial> {
        let run = |case: &&Case<'_>| Trial::run(case.timeline, settings.clone(), self.smoothness);
        cases.par_iter().map(run).collect()
    }

    fn score(&self, cases: &[&Case<'_>], trials: &[Trial]) -> Score {
        let shows_enough = |(case, trial): (&&Case<'_>, &Trial)| {
            trial.measures.scored_s >= LEAST_SHOWN * case.before.measures.scored_s
        };
        let mean = summary(trials.to_vec()).mean;
        let figures = mean.delay_ms.zip(mean.stutter_ms_per_s).zip(mean.cost);
        let Some(((delay_ms, stutter), cost)) =
            figures.filter(|_| cases.iter().zip(trials).all(shows_enough))
        else {
            return Score { over_limits: f64::INFINITY, value_ms: f64::INFINITY };
        };
        let error: f64 = trials.iter().map(|trial| trial.error_excess(self.max_error)).sum();
        // Rounding leaves a speck of stutter on a clock that runs at the very edge of what is free.
        let stutter_excess = self.max_stutter_ms_per_s.map(|most| (stutter - most - 1e-6).max(0.0));
        Score {
            over_limits: error + stutter_excess.unwrap_or(0.0),
            value_ms: stutter_excess.map_or(cost, |_| delay_ms),
        }
    }
}

struct Case<'a> {
    index: usize,
    timeline: &'a Timeline,
    before: Trial,
}

/// One run of a tuner.
struct Job<'a> {
    tuner: &'a Tuner,
    dials: Vec<Dial>,
    start: Point,
    random: Random,
    watch: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    replays: usize,
}

impl Job<'_> {
    /// The share of the work that goes into tuning without the held-out captures.
    const HOLD_OUT_WORK: f64 = 0.42;

    fn settings(&self, point: &Point) -> Settings {
        turned(&self.tuner.start, &self.dials, point)
    }

    /// Tunes on most of the captures and scores on the rest. It also gives what it found.
    fn hold_out(&mut self, cases: &[&Case<'_>]) -> Result<Option<(HeldOut, Point)>, TuneError> {
        if cases.len() < 2 {
            return Ok(None);
        }
        let mut kept = cases.to_vec();
        let draw = |_| kept.remove(self.random.below(kept.len()));
        let mut held: Vec<_> = (0..cases.len().div_ceil(HOLD_OUT_ONE_IN)).map(draw).collect();
        held.sort_by_key(|case| case.index);
        let (_, best) = self.search(&kept, None, 0.0..Self::HOLD_OUT_WORK)?;
        let held_out = HeldOut {
            captures: held.iter().map(|case| case.index).collect(),
            before: summary(held.iter().map(|case| case.before.clone()).collect()),
            after: summary(self.tuner.trials(&held, &self.settings(&best))),
        };
        Ok(Some((held_out, best)))
    }

    fn search(
        &mut self,
        cases: &[&Case<'_>],
        hint: Option<&Point>,
        work: Range<f64>,
    ) -> Result<(Score, Point), TuneError> {
        let Self { tuner, dials, start, random, watch, replays } = self;
        let score = |point: &Point| {
            tuner.score(cases, &tuner.trials(cases, &turned(&tuner.start, dials, point)))
        };
        let mut judge = |points: &[Point], done: f64| {
            let scores = points.par_iter().map(score).collect();
            *replays += points.len() * cases.len();
            let fraction = work.start + done * (work.end - work.start);
            match watch(Progress { fraction, replays: *replays }) {
                ControlFlow::Continue(()) => Ok(scores),
                ControlFlow::Break(()) => Err(TuneError::Cancelled),
            }
        };
        Search::run(dials, start, hint, random, &mut judge)
    }
}

fn turned(start: &Settings, dials: &[Dial], point: &Point) -> Settings {
    let mut settings = start.clone();
    for (dial, value) in dials.iter().zip(point) {
        // Only a default can be refused, such as a derived one that is not whole, and then it stays.
        let _ = settings.set(dial.0.key, value.clone());
    }
    settings
}

fn summary(trials: Vec<Trial>) -> Summary {
    Summary::of(trials.into_iter().map(|trial| trial.measures).collect())
}
