//! Every engine beside the bound.

use rayon::prelude::*;
use serde::Serialize;

use super::{Trial, bound};
use crate::{
    engine::{Engine, Settings},
    measure::{Measures, Scoring},
    playback::Playback,
    timeline::Timeline,
};

/// Every engine on one capture: with the game's settings if it ran that engine, or else the defaults.
///
/// ```
/// use snapscope_core::{capture::Capture, event::*, timeline::Timeline, tuning::Comparison};
///
/// let snapshot = |seq| Snapshot::new(f64::from(seq) / 20.0).sent(f64::from(seq) / 20.0).into();
/// let timeline = Timeline::new(Capture::from_events(Header::new(), (0..200).map(snapshot)))?;
/// let comparison = Comparison::of(&timeline, 10.0, None);
/// assert!(comparison.entries[0].times_bound > Some(1.0));
/// # Ok::<(), snapscope_core::timeline::TimelineError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The best that any interpolating clock could do.
    pub bound: Measures,
    /// What the game showed, if it recorded that.
    pub recorded: Option<Measures>,
    /// The ranked engines, cheapest first, and then the others.
    pub entries: Vec<Entry>,
}

/// One engine in a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its settings and measures.
    #[serde(flatten)]
    pub trial: Trial,
    /// Its cost over the bound's.
    pub times_bound: Option<f64>,
    /// Its place, from 1. An engine that extrapolates has one only within a limit on error.
    pub rank: Option<usize>,
}

impl Entry {
    /// The engine.
    pub fn engine(&self) -> &'static Engine {
        self.trial.settings.engine()
    }
}

impl Comparison {
    /// Compares at this `smoothness`, which an engine with a setting of that name is also given.
    /// `max_error` is the mean error, in the game's units, within which extrapolation is ranked.
    pub fn of(timeline: &Timeline, smoothness: f64, max_error: Option<f64>) -> Self {
        let bound = bound::measures(timeline, smoothness);
        let enter = |engine: &'static Engine| {
            let mut settings = Settings::from(engine);
            if let Some(spec) = engine.setting("smoothness") {
                let allowed = smoothness.clamp(*spec.limits.start(), *spec.limits.end());
                let _ = settings.set(spec.key, allowed);
            }
            let trial = Trial::run(timeline, settings.without_switching(), smoothness);
            let trial = Trial { settings, ..trial };
            let costs = trial.measures.cost.zip(bound.cost.filter(|&least| least > 0.0));
            let is_ranked = trial.measures.cost.is_some() && trial.error_excess(max_error) == 0.0;
            let times_bound = costs.map(|(cost, least)| cost / least);
            Entry { trial, times_bound, rank: is_ranked.then_some(0) }
        };
        let mut entries: Vec<_> =
            Vec::from_iter(Engine::all()).into_par_iter().map(enter).collect();
        let order = |it: &Entry| it.rank.and(it.trial.measures.cost).unwrap_or(f64::INFINITY);
        entries.sort_by(|a, b| order(a).total_cmp(&order(b)));
        for (place, entry) in (1..).zip(&mut entries) {
            entry.rank = entry.rank.and(Some(place));
        }
        let scoring = Scoring::new().smoothness(smoothness);
        let recorded = Playback::recorded(timeline).map(|it| it.measures_by(&scoring));
        Self { bound, recorded, entries }
    }

    /// The entry of the engine with this name.
    pub fn entry(&self, engine: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.engine().name == engine)
    }
}

/// The engines over many captures.
///
#[doc = include_str!("../example.md")]
/// let league = League::of([&Comparison::of(&timeline, 10.0, None)]);
/// assert_eq!(league.standings[0].wins, 1);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct League {
    /// The captures that count: those with a bound.
    pub captures: usize,
    /// The engines that are ranked on all of them, best first.
    pub standings: Vec<Standing>,
}

/// One engine in a [`League`]. Means are geometric, so that no single bad link decides.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub engine: &'static str,
    /// Its mean cost.
    pub cost: f64,
    /// The mean of its cost over the bound's.
    pub times_bound: f64,
    /// The greatest of those.
    pub worst_times_bound: f64,
    /// The captures on which it is the cheapest.
    pub wins: usize,
}

impl League {
    /// Sums up comparisons.
    pub fn of<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> Self {
        let has_bound = |comparison: &&Comparison| comparison.bound.cost > Some(0.0);
        let comparisons: Vec<_> = comparisons.into_iter().filter(has_bound).collect();
        let standing = |engine: &Engine| {
            let results = comparisons.iter().map(|comparison| {
                let entry = comparison.entry(engine.name)?;
                Some((entry.trial.measures.cost?, entry.times_bound?, entry.rank?))
            });
            let results = results.collect::<Option<Vec<_>>>()?;
            // Extrapolation can bring a cost to zero, or below.
            let mean = |part: fn(&(f64, f64, usize)) -> f64| {
                let total: f64 = results.iter().map(|it| part(it).max(1e-3).ln()).sum();
                (total / results.len() as f64).exp()
            };
            Some(Standing {
                engine: engine.name,
                cost: mean(|result| result.0),
                times_bound: mean(|result| result.1),
                worst_times_bound: results.iter().map(|result| result.1).reduce(f64::max)?,
                wins: results.iter().filter(|result| result.2 == 1).count(),
            })
        };
        let mut standings: Vec<_> = Engine::all().filter_map(standing).collect();
        standings.sort_by(|a, b| a.times_bound.total_cmp(&b.times_bound));
        Self { captures: comparisons.len(), standings }
    }
}
