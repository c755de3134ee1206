//! Finds the setting that is a game's interpolation delay, among those that it declared.

use std::collections::BTreeMap;

use crate::{
    event::{Event, Tunable, Value},
    timeline::Timeline,
};

/// A key names the delay if one of its words starts with one of these...
const DELAY_WORDS: [&str; 4] = ["delay", "interp", "buffer", "nudge"];
/// ...and every other word is one of these. So `input_delay` and `buffer_limit` do not.
const NEUTRAL_WORDS: &str = "cl client render playback snapshot snapshots entity remote jitter back \
                             min time period m f s sec secs seconds ms ticks";
/// These are neutral only beside `interp`, since a `network_delay` is likely one that is simulated.
const LINK_WORDS: [&str; 2] = ["net", "network"];
/// A value with no unit is in seconds if it is under the first, and in milliseconds from the second.
/// Between them it may as well be a count of ticks.
const UNITLESS_S: f64 = 1.0;
const UNITLESS_MS: f64 = 20.0;
/// A game is fitted from this long after its delay last changed.
const SETTLE_S: f64 = 3.0;

/// The declaration of a game's delay, with its latest value.
pub(super) struct DelayTunable {
    pub(super) tunable: Tunable,
    /// The seconds that one of its unit stands for.
    pub(super) unit_s: f64,
}

impl DelayTunable {
    /// `None` unless exactly one tunable is plainly the delay, and has a known unit.
    pub(super) fn of(timeline: &Timeline) -> Option<Self> {
        let mut declared = BTreeMap::new();
        for logged in timeline.capture().occasional() {
            match &logged.event {
                Event::Tunable(tunable) if names_delay(&tunable.key) => {
                    declared.insert(&tunable.key, Tunable::clone(tunable));
                }
                Event::Setting(setting) => {
                    if let Some(tunable) = declared.get_mut(&setting.key) {
                        tunable.value = setting.value.clone();
                    }
                }
                _ => {}
            }
        }
        declared.retain(|_, tunable| tunable.value.as_number().is_some());
        let (_, tunable) = declared.pop_first().filter(|_| declared.is_empty())?;
        Some(Self { unit_s: unit_s(&tunable, timeline)?, tunable })
    }
}

fn unit_s(tunable: &Tunable, timeline: &Timeline) -> Option<f64> {
    let last_word = words(&tunable.key).pop()?;
    let unit = tunable.unit.as_ref().map_or(last_word, |unit| unit.trim().to_lowercase());
    let value = tunable.value.as_number()?;
    match unit.as_str() {
        "s" | "sec" | "secs" | "seconds" => Some(1.0),
        "ms" | "milliseconds" => Some(1e-3),
        "ticks" => timeline.capture().header().tick_rate.map(f64::recip),
        "intervals" | "snapshots" => timeline.send_rate().map(f64::recip),
        _ if tunable.unit.is_some() => None,
        _ if value != 0.0 && value.abs() < UNITLESS_S => Some(1.0),
        // A buffer may well hold so many samples.
        "buffer" => None,
        _ if value.abs() >= UNITLESS_MS => Some(1e-3),
        _ => None,
    }
    .filter(|unit_s| unit_s.is_normal())
}

/// The session time from which the game ran with the delay that it has now.
pub fn settled_since(timeline: &Timeline) -> f64 {
    let mut values = BTreeMap::<&str, &Value>::new();
    let mut since = f64::NEG_INFINITY;
    for logged in timeline.capture().occasional() {
        let (key, value) = match &logged.event {
            Event::Tunable(tunable) => (&tunable.key, &tunable.value),
            Event::Setting(setting) => (&setting.key, &setting.value),
            _ => continue,
        };
        if names_delay(key) && values.insert(key, value).is_some_and(|before| before != value) {
            since = timeline.runs()[logged.run].time_of(logged.event.at()) + SETTLE_S;
        }
    }
    since
}

fn names_delay(key: &str) -> bool {
    let is_delay = |word: &String| DELAY_WORDS.iter().any(|start| word.starts_with(start));
    let words = words(key);
    let says_interp = words.iter().any(|word| word.starts_with("interp"));
    let is_neutral = |word: &str| {
        NEUTRAL_WORDS.split(' ').any(|neutral| neutral == word)
            || (says_interp && LINK_WORDS.contains(&word))
    };
    words.iter().any(is_delay) && words.iter().all(|word| is_delay(word) || is_neutral(word))
}

/// The words of `interpolation_delay`, `net.interpDelayMs` and the like, in lower case.
fn words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in key.chars() {
        if letter.is_uppercase() && was_lower {
            spaced.push(' ');
        }
        was_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
