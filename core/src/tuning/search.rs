//! Finds the least of a rough function of a few dials.
//!
//! Costs are jagged, since frames quantise every wait, and flat wherever a setting has no effect. So
//! there are no gradients here: the main dial is swept and its dips are magnified, and the rest is left
//! to a small evolution strategy.

use super::{TuneError, dial::Dial};
use crate::{event::Value, random::Random};

/// Steps across the main dial's slider, and beyond it.
const SWEEP_STEPS: usize = 96;
const FAR_STEPS: usize = 48;
/// Each magnification tries this many steps to either side of this many of the best.
const ZOOM_STEPS: usize = 4;
const ZOOM_DIPS: usize = 4;
const ZOOMS: usize = 2;
const BROOD: usize = 16;
const PARENTS: usize = 4;
const GENERATIONS_PER_DIAL: usize = 6;
/// A setting goes back to where it started unless its change is worth this share of the result.
const WORTH_CHANGING: f64 = 0.002;

/// A value for each dial.
pub(super) type Point = Vec<Value>;

/// Lower is better, and limits come first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Score {
    pub(super) over_limits: f64,
    pub(super) value_ms: f64,
}

/// Scores points. It is told what share of the search they complete.
pub(super) type Judge<'a> = dyn FnMut(&[Point], f64) -> Result<Vec<Score>, TuneError> + 'a;

pub(super) struct Search<'a> {
    dials: &'a [Dial],
    judge: &'a mut Judge<'a>,
    /// Best first, and of equals the earliest.
    tried: Vec<(Score, Point)>,
    planned: usize,
    offered: usize,
}

impl<'a> Search<'a> {
    /// The best point found, which is no worse than `start` or `hint`.
    pub(super) fn run(
        dials: &'a [Dial],
        start: &Point,
        hint: Option<&Point>,
        random: &mut Random,
        judge: &'a mut Judge<'a>,
    ) -> Result<(Score, Point), TuneError> {
        let has_others = dials.iter().any(|dial| !dial.is_main());
        let generations = if has_others { GENERATIONS_PER_DIAL * dials.len() } else { 0 };
        let sweeps = dials.iter().filter(|it| it.is_main()).count() * (1 + usize::from(has_others));
        let sweep = SWEEP_STEPS + FAR_STEPS + ZOOMS * ZOOM_DIPS * 2 * ZOOM_STEPS;
        let planned = sweeps * sweep + generations * BROOD + dials.len() + 2;
        let mut search = Self { dials, judge, tried: Vec::new(), planned, offered: 0 };

        search.offer([start].into_iter().chain(hint).cloned().collect())?;
        search.sweep(start)?;
        if !has_others {
            return Ok(search.tried.swap_remove(0));
        }
        let swept = search.tried[0].clone();
        for generation in 0..generations {
            search.breed(generation as f64 / generations as f64, random)?;
        }
        search.sweep(&search.tried[0].1.clone())?;
        let simplest = search.simplest(start)?;
        Ok(if simplest.0 < swept.0 { simplest } else { swept })
    }

    /// Scores the points that are new, and gives the scores of all.
    fn offer(&mut self, points: Vec<Point>) -> Result<Vec<Score>, TuneError> {
        for batch in points.chunks(BROOD) {
            let mut new = Vec::new();
            for point in batch {
                if self.score(point).is_none() && !new.contains(point) {
                    new.push(point.clone());
                }
            }
            self.offered += batch.len();
            let done = (self.offered as f64 / self.planned as f64).min(1.0);
            for (score, point) in (self.judge)(&new, done)?.into_iter().zip(new) {
                let place = self.tried.partition_point(|(other, _)| *other <= score);
                self.tried.insert(place, (score, point));
            }
        }
        Ok(points.iter().filter_map(|point| self.score(point)).collect())
    }

    fn score(&self, point: &Point) -> Option<Score> {
        self.tried.iter().find(|(_, tried)| tried == point).map(|(score, _)| *score)
    }

    fn sweep(&mut self, base: &Point) -> Result<(), TuneError> {
        for (index, dial) in self.dials.iter().enumerate().filter(|(_, dial)| dial.is_main()) {
            let (near, far) = (1.0 / SWEEP_STEPS as f64, (dial.reach() - 1.0) / FAR_STEPS as f64);
            let nears = (0..=SWEEP_STEPS).map(|step| (step as f64 * near, near));
            let fars = (1..=FAR_STEPS).map(|step| (1.0 + step as f64 * far, far));
            // Positions, each with the distance to its neighbours.
            let mut stops: Vec<_> = nears.chain(fars).collect();
            for _ in 0..=ZOOMS {
                let points = stops.iter().map(|stop| with(base, index, dial.value(stop.0)));
                let mut ranked =
                    Vec::from_iter(self.offer(points.collect())?.into_iter().zip(stops));
                ranked.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
                let around = |&(_, (middle, gap)): &(Score, (f64, f64))| {
                    let gap = gap / (ZOOM_STEPS + 1) as f64;
                    let steps = (1..=ZOOM_STEPS).flat_map(|step| [step as f64, -(step as f64)]);
                    steps.map(move |step| (middle + step * gap, gap))
                };
                stops = ranked.iter().take(ZOOM_DIPS).flat_map(around).collect();
            }
        }
        Ok(())
    }

    /// Children of the best few, which stray less as `done` goes from 0 to 1.
    fn breed(&mut self, done: f64, random: &mut Random) -> Result<(), TuneError> {
        let child = |_| {
            let mut point = self.tried[random.below(PARENTS.min(self.tried.len()))].1.clone();
            let surely = random.below(self.dials.len());
            let stride = 0.02 + (1.0 - done) * random.unit().powi(2);
            for (index, (dial, value)) in self.dials.iter().zip(&mut point).enumerate() {
                if index == surely || random.chance(1.5 / self.dials.len() as f64) {
                    let nudged = dial.position(value) + stride * (random.unit() - random.unit());
                    let leaps = random.chance(0.3 * (1.0 - done));
                    *value = dial.value(if leaps { random.unit() } else { nudged });
                }
            }
            point
        };
        self.offer((0..BROOD).map(child).collect()).map(drop)
    }

    /// The best point, less the changes that drifted in and do nothing.
    fn simplest(&mut self, start: &Point) -> Result<(Score, Point), TuneError> {
        let mut simplest = self.tried[0].clone();
        let best = simplest.0;
        let enough =
            Score { value_ms: best.value_ms + best.value_ms.abs() * WORTH_CHANGING, ..best };
        for (index, value) in start.iter().enumerate() {
            let point = with(&simplest.1, index, value.clone());
            let score = self.offer(vec![point.clone()])?[0];
            if score <= enough {
                simplest = (score, point);
            }
        }
        Ok(simplest)
    }
}

fn with(point: &Point, index: usize, value: Value) -> Point {
    let mut point = point.clone();
    point[index] = value;
    point
}
