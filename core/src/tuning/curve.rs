use rayon::prelude::*;

use super::{Trial, dial::Dial};
use crate::{engine::Settings, timeline::Timeline};

const POINTS: u32 = 32;

/// An engine's trade of delay against stutter: `settings` with the main one swept along its slider,
/// from the low end up. Values with which the engine shows nothing are left out.
///
#[doc = include_str!("../example.md")]
/// let trials = curve(&timeline, &Settings::new("fixed").unwrap(), 10.0);
/// let (first, last) = (&trials[0].measures, &trials[trials.len() - 1].measures);
/// assert!(first.delay_ms < last.delay_ms && first.stutter_ms_per_s > last.stutter_ms_per_s);
/// ```
pub fn curve(timeline: &Timeline, settings: &Settings, smoothness: f64) -> Vec<Trial> {
    let main = settings.engine().settings().map(Dial).find(|dial| dial.is_main());
    let turned = |step| {
        let value = main?.value(f64::from(step) / f64::from(POINTS));
        settings.clone().with(main?.0.key, value).ok()
    };
    let mut all: Vec<_> = (0..=POINTS).map(|it| turned(it).unwrap_or(settings.clone())).collect();
    all.dedup();
    let trials = all.into_par_iter().map(|settings| Trial::run(timeline, settings, smoothness));
    trials.filter(|trial| trial.measures.cost.is_some()).collect()
}
