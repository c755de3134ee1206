//! Finds the settings that are nearest to what the game drew.
//!
//! The general model has too many settings to search at once, and most games use few. So it starts
//! from each family of games, and takes on one mechanism at a time, if that pays for itself. What the
//! captures do not show thus keeps its default, and is not bent to fit their noise.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{
    distance::Distance,
    excerpt::Excerpt,
    mechanisms::{
        self, FAMILIES, MECHANISMS, Mechanism, STARVING_MECHANISMS, UNUSUAL_TIMINGS, assigned,
        has_clock,
    },
};
use crate::{
    engine::{Engine, Kind, Role, SettingSpec, Settings, fitted::has_buffer},
    tuning::axis::SearchAxis,
};

/// A mechanism must lower the distance by this share, and by this much more.
const MECHANISM_SHARE: f64 = 0.1;
const MECHANISM_MS: f64 = 0.03;
/// A smaller gain is luck, and would only move a number off its usual value.
const LEAST_GAIN_SHARE: f64 = 0.01;
/// So many families stay in the search in each round.
const FAMILIES_BY_ROUND: [usize; 3] = [3, 2, 1];
/// A game that starves most of the time is out of reach from the usual delay, so this is tried too.
const STARVING_DELAY_S: f64 = 0.025;
/// A family is given up once its distance is this many times the best one's.
const HOPELESS_TIMES: f64 = 4.0;
/// Nothing is left to find this near to the recording.
const EXACT_MS: f64 = 0.02;
/// The bias that is worth a second replay, and each further one. Where a game starves, a shift of its
/// delay does not shift all that it shows, so one may not be enough.
const LEAST_BIASES_S: [f64; 4] = [1e-4, 2e-3, 2e-3, 2e-3];
/// Numbers are refined by multiplying and dividing them by each of these in turn.
const FACTORS: [f64; 4] = [1.5, 1.2, 1.07, 1.02];
/// A named engine's main setting is tried at this many steps along its slider.
const SWEEP_STEPS: usize = 12;
/// So many named engines have all their settings searched, if they are within this many times the
/// general model's distance, and this much more.
const PROMISING_ENGINES: usize = 2;
const PROMISING_TIMES: f64 = 3.0;
const PROMISING_MS: f64 = 1.0;
/// Alternatives that change the distance by less than this share, and this much, fit alike.
const ALIKE_SHARE: f64 = 0.5;
const ALIKE_MS: f64 = 0.03;
/// A fit with a greater error has found where the game's offset is, but not how the game finds it.
const KNOWN_OFFSET_MS: f64 = 2.5;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) settings: Settings,
    pub(super) distance: Distance,
    /// The distance, with the price of each mechanism.
    pub(super) score_ms: f64,
}

pub(super) struct Search<'a> {
    pub(super) excerpts: &'a [&'a Excerpt],
}

impl Search<'_> {
    /// The best settings of the general model that add to `base`.
    pub(super) fn general(&self, base: &Settings) -> Candidate {
        let mut families = self.starts(base);
        for (count, factor) in FAMILIES_BY_ROUND.into_iter().zip(FACTORS) {
            families.sort_by(by_score);
            let hopeless_ms = HOPELESS_TIMES * families[0].score_ms;
            families.truncate(count);
            families.retain(|family| family.score_ms <= hopeless_ms);
            for family in &mut families {
                self.try_mechanisms(family, MECHANISMS);
                self.refine(family, factor);
            }
        }
        let mut best = families.swap_remove(0);
        self.refine(&mut best, FACTORS[FACTORS.len() - 1]);
        for mechanism in MECHANISMS {
            let without = mechanism.turned_off(&best.settings);
            self.improve(&mut best, vec![without]);
        }
        best
    }

    /// The best start of each family.
    fn starts(&self, base: &Settings) -> Vec<Candidate> {
        let mut families = Vec::new();
        for starts in FAMILIES {
            let starts = starts.iter().map(|start| assigned(base, start.iter().copied()));
            let starts = starts.flat_map(|start| {
                let starving = assigned(&start, [("delay", STARVING_DELAY_S)]);
                let has_usual_delay =
                    start.given().all(|(key, _)| key != "delay") && has_buffer(&start);
                std::iter::once(start).chain(has_usual_delay.then_some(starving))
            });
            let Some(mut best) = best_of(self.evaluate(starts.collect())) else { continue };
            self.try_mechanisms(&mut best, &MECHANISMS[..STARVING_MECHANISMS]);
            families.push(best);
        }
        families
    }

    /// The best of each named engine, the nearest first.
    pub(super) fn named(&self, general: &Candidate) -> Vec<Candidate> {
        let engines = Vec::from_iter(Engine::all().filter(|engine| !engine.is_general()));
        let mut named: Vec<_> =
            engines.par_iter().map(|&engine| self.swept(&engine.into())).collect();
        named.sort_by(by_score);
        let promising_ms = PROMISING_TIMES * general.score_ms + PROMISING_MS;
        for candidate in named.iter_mut().take(PROMISING_ENGINES) {
            if candidate.score_ms <= promising_ms {
                self.refine_named(candidate);
            }
        }
        named.sort_by(by_score);
        named
    }

    /// A named engine, with its main setting swept.
    fn swept(&self, start: &Settings) -> Candidate {
        let mut best = self.evaluate(vec![start.clone()]).swap_remove(0);
        // An engine that works on poses takes too long for more than one replay.
        if let Some(main) = start.main().filter(|_| start.build().dyn_timing().is_some()) {
            let at_step = |step: usize| {
                let value = SearchAxis::new(main).value(step as f64 / SWEEP_STEPS as f64);
                start.clone().with(main.key, value).ok()
            };
            self.improve(&mut best, (1..=SWEEP_STEPS).filter_map(at_step).collect());
            for factor in FACTORS {
                self.scale(&mut best, &[main.key], factor);
            }
        }
        best
    }

    /// Varies all that shapes a named engine's timing.
    fn refine_named(&self, best: &mut Candidate) {
        let specs = best.settings.engine().settings().filter(|spec| spec.role != Role::Fixed);
        for factor in [2.0, 2.0].into_iter().chain(FACTORS).chain([1.005]) {
            for spec in specs.clone() {
                if spec.kind == Kind::Flag {
                    let flipped = f64::from(!best.settings.flag(spec.key));
                    self.improve(best, vec![assigned(&best.settings, [(spec.key, flipped)])]);
                } else {
                    self.scale(best, &[spec.key], factor);
                }
            }
        }
    }

    /// The notable settings of the general model for which most other values fit as well.
    pub(super) fn undetermined(&self, best: &Candidate) -> Vec<&'static SettingSpec> {
        let settings = &best.settings;
        let mut questions = Vec::new();
        for key in &UNUSUAL_TIMINGS {
            let is_open = settings.flag(key) || *key == "by_arrival";
            if is_open && self.has_stamps() && has_buffer(settings) {
                let flipped = assigned(settings, [(*key, f64::from(!settings.flag(key)))]);
                questions.push((std::slice::from_ref(key), vec![flipped]));
            }
        }
        for mechanism in MECHANISMS {
            if mechanism.is_notable && (mechanism.applies)(settings) {
                questions.push((mechanism.keys, mechanism.alternatives(settings)));
            }
        }
        let alike_ms = best.distance.total_ms * (1.0 + ALIKE_SHARE) + ALIKE_MS;
        let mut undetermined = Vec::new();
        for (keys, mut alternatives) in questions {
            alternatives.retain(|alternative| alternative != settings);
            let others = self.evaluate(alternatives);
            let alike = others.iter().filter(|other| other.distance.total_ms <= alike_ms);
            let is_guess =
                keys.contains(&"offset_rise") && best.distance.error_ms > KNOWN_OFFSET_MS;
            if is_guess || 2 * alike.count() >= others.len() {
                undetermined.extend(keys.iter().filter_map(|key| settings.engine().setting(key)));
            }
        }
        undetermined
    }

    /// Whether the captures could show a game that works like this. A clock needs stamps, and a
    /// recorded clock shows neither a filter after it nor a game that has none.
    fn is_plausible(&self, settings: &Settings) -> bool {
        if !settings.engine().is_general() {
            true
        } else if self.excerpts.iter().all(|excerpt| excerpt.has_clock) {
            has_buffer(settings) && settings.number("smoothing") == 0.0
        } else {
            self.has_stamps() || !has_clock(settings)
        }
    }

    fn has_stamps(&self) -> bool {
        let has_stamps =
            |excerpt: &&Excerpt| excerpt.timeline.run_of_frame(excerpt.frames.start).has_stamps;
        self.excerpts.iter().any(has_stamps)
    }

    fn try_mechanisms(&self, best: &mut Candidate, mechanisms: &[Mechanism]) {
        for mechanism in mechanisms {
            if (mechanism.applies)(&best.settings) {
                self.improve(best, mechanism.alternatives(&best.settings));
            }
        }
    }

    /// Scales the delay, and the numbers of each mechanism that is on, together and each alone.
    fn refine(&self, best: &mut Candidate, factor: f64) {
        if has_buffer(&best.settings) {
            self.scale(best, &["delay"], factor.sqrt());
        }
        for mechanism in MECHANISMS {
            if !(mechanism.applies)(&best.settings) || !mechanism.is_on(&best.settings) {
                continue;
            }
            let keys = mechanism.keys.iter().copied();
            let keys = Vec::from_iter(keys.filter(|key| best.settings.number(key) > 0.0));
            self.scale(best, &keys, factor);
            if keys.len() > 1 {
                self.scale(best, &keys[..1], factor);
                self.scale(best, &keys[1..], factor);
            }
        }
    }

    fn scale(&self, best: &mut Candidate, keys: &[&str], factor: f64) {
        let scaled = |by: f64| {
            assigned(&best.settings, keys.iter().map(|&key| (key, best.settings.number(key) * by)))
        };
        let alternatives = vec![scaled(factor), scaled(factor.recip())];
        self.improve(best, alternatives);
    }

    /// Replaces `best` with the best of some alternatives, if that is better.
    fn improve(&self, best: &mut Candidate, mut alternatives: Vec<Settings>) {
        let is_simpler = |other: &Settings| other.given().count() < best.settings.given().count();
        alternatives.retain(|other| {
            *other != best.settings && (best.distance.total_ms > EXACT_MS || is_simpler(other))
        });
        let others = self.evaluate(alternatives);
        if let Some(other) = best_of(std::iter::once(best.clone()).chain(others).collect()) {
            *best = other;
        }
    }

    fn evaluate(&self, mut all: Vec<Settings>) -> Vec<Candidate> {
        all.retain(|settings| self.is_plausible(settings));
        all.into_par_iter().map(|settings| centred(settings, self.excerpts)).collect()
    }
}

fn by_score(a: &Candidate, b: &Candidate) -> Ordering {
    a.score_ms.total_cmp(&b.score_ms)
}

/// The first of those that are about as good as any.
fn best_of(candidates: Vec<Candidate>) -> Option<Candidate> {
    let least_ms = candidates.iter().map(|candidate| candidate.score_ms).reduce(f64::min)?;
    let good_ms = least_ms * (1.0 + LEAST_GAIN_SHARE);
    candidates.into_iter().find(|candidate| candidate.score_ms.total_cmp(&good_ms).is_le())
}

/// Most mechanisms also shift the mean delay. They get a fair trial only with that taken out again.
fn centred(settings: Settings, excerpts: &[&Excerpt]) -> Candidate {
    let mut best = scored(settings, excerpts);
    let is_general = best.settings.engine().is_general();
    let Some(key) = best.settings.main().filter(|_| is_general).map(|main| main.key) else {
        return best;
    };
    for least_bias_s in LEAST_BIASES_S {
        let Candidate { settings, distance, .. } = &best;
        if distance.bias_s.abs() < least_bias_s {
            break;
        }
        let shifted = assigned(settings, [(key, settings.number(key) + distance.bias_s)]);
        let shifted = scored(shifted, excerpts);
        if shifted.score_ms >= best.score_ms {
            break;
        }
        best = shifted;
    }
    best
}

fn scored(settings: Settings, excerpts: &[&Excerpt]) -> Candidate {
    let distance = Distance::of(&settings, excerpts.iter().copied());
    let mechanisms = if settings.engine().is_general() {
        mechanisms::count_in(&settings)
    } else {
        // A named engine's numbers leave their defaults on the same terms.
        settings.given().count().saturating_sub(1)
    };
    let price_ms = mechanisms as f64 * (MECHANISM_SHARE * distance.total_ms + MECHANISM_MS);
    Candidate { settings, distance, score_ms: distance.total_ms + price_ms }
}
