//! A fit in words.

use super::{
    Fit,
    mechanisms::{ENDLESS_S, UNUSUAL_TIMINGS, has_clock},
};
use crate::{
    diagnosis::words::{list, percent, time},
    engine::{Settings, fitted::has_buffer},
};

/// An offset that takes at least this share of each packet simply follows the latest.
const WHOLE_WEIGHT: f64 = 0.7;
/// An offset leans one way if it moves this many times as readily that way as the other.
const LEANING_TIMES: f64 = 4.0;

impl Fit {
    /// How the game works, in a sentence.
    pub fn how_it_works(&self) -> String {
        let settings = &self.settings;
        let engine = settings.engine();
        if !engine.is_general() {
            return format!("It works as `{}` does. {}", engine.name, engine.summary);
        }
        let mut parts = vec![self.moment()];
        parts.extend(clock(settings, self.knows("jitter_share")).filter(|_| has_clock(settings)));
        parts.extend(self.running_out().filter(|_| has_buffer(settings)));
        if settings.number("rest_gap") > 0.0 {
            parts.push("stands still through a gap in the stamps".into());
        }
        parts.extend(smoothing(settings));
        if let Some(kinds) = settings.get("ahead_kinds").as_text() {
            let kinds = Vec::from_iter(kinds.split(',').map(|kind| format!("`{kind}`")));
            parts.push(format!("draws {} {} ahead", list(&kinds), time(settings.number("ahead"))));
        }
        format!("It {}.", parts.join("; "))
    }

    /// How close the replay is, in a sentence.
    pub fn how_close(&self) -> String {
        let error = time(self.error_ms() / 1e3);
        let far = Vec::from_iter(self.captures.iter().filter(|capture| !capture.is_close));
        let Some(first) = far.first() else {
            return format!("The replay is within {error} of what the game drew, on average.");
        };
        if self.is_close() {
            return format!(
                "The replay is within {error} of what the game drew, on average, but is poor on {} of \
                 the {} captures.",
                far.len(),
                self.captures.len()
            );
        }
        let figure =
            |figure: Option<f64>| figure.map_or("no".into(), |known| format!("{known:.0}"));
        format!(
            "The fit is poor, so it promises nothing: the replay is {} off on average, with {} ms of \
             delay and {} ms/s of stutter where the game had {} and {}.",
            time(first.error_ms / 1e3),
            figure(first.replayed.delay_ms),
            figure(first.replayed.stutter_ms_per_s),
            figure(first.recorded.delay_ms),
            figure(first.recorded.stutter_ms_per_s),
        )
    }

    /// The settings that are [undetermined](Self::undetermined), in a sentence, if there are any.
    pub fn what_is_unknown(&self) -> Option<String> {
        let labels = Vec::from_iter(self.undetermined.iter().map(|spec| spec.label.to_lowercase()));
        let source = if self.captures.len() == 1 { "This capture" } else { "These captures" };
        (!labels.is_empty()).then(|| format!("{source} could not determine: {}.", list(&labels)))
    }

    fn knows(&self, key: &str) -> bool {
        self.undetermined.iter().all(|spec| spec.key != key)
    }

    /// How the shown moment is chosen.
    fn moment(&self) -> String {
        let settings = &self.settings;
        if !has_buffer(settings) {
            return match settings.number("tween") {
                0.0 => "keeps no buffer, and goes by the newest sample".into(),
                tween_s => {
                    format!("keeps no buffer, and moves to each new sample in {}", time(tween_s))
                }
            };
        }
        let delay_s = settings.number("delay");
        let side = if delay_s < 0.0 { "ahead of" } else { "behind" };
        let about = format!("draws about {} {side}", time(delay_s.abs()));
        let is_behind_offset = UNUSUAL_TIMINGS.iter().all(|key| !settings.flag(key));
        if settings.flag("by_arrival") && self.knows("by_arrival") {
            format!("times samples by their arrival, and {about} that")
        } else if settings.flag("from_newest") && self.knows("from_newest") {
            format!("{about} the newest stamp")
        } else if settings.flag("from_wait") && self.knows("from_wait") {
            format!("{about} the point at which its samples would run out")
        } else if is_behind_offset && self.knows("offset_rise") {
            format!("{about} {}", offset(settings))
        } else {
            format!("{about} its packets")
        }
    }

    fn running_out(&self) -> Option<String> {
        let reach_s = self.settings.number("max_extrapolation");
        let is_known = self.knows("max_extrapolation");
        if self.settings.flag("repeats") {
            Some("stands still for a whole delay when the samples run out".into())
        } else if reach_s == 0.0 {
            is_known.then(|| "stands still when the samples run out".into())
        } else if is_known && reach_s < ENDLESS_S {
            Some(format!("extrapolates for {}", time(reach_s)))
        } else {
            Some("extrapolates".into())
        }
    }
}

fn offset(settings: &Settings) -> &'static str {
    let rise = settings.number("offset_rise");
    let fall = settings.number("offset_fall");
    if rise + fall + settings.number("step_later") == 0.0 {
        "a fixed offset"
    } else if rise.min(fall) >= WHOLE_WEIGHT {
        "the latest packet's offset"
    } else if rise == 0.0 && fall >= WHOLE_WEIGHT {
        "the least offset seen"
    } else if fall > LEANING_TIMES * rise {
        "an averaged offset that favours fast packets"
    } else if rise > LEANING_TIMES * fall {
        "an averaged offset that favours slow packets"
    } else {
        "an averaged offset"
    }
}

/// How the clock moves, and what it adds.
fn clock(settings: &Settings, knows_jitter_share: bool) -> Option<String> {
    let mut parts = Vec::new();
    let jitter_share = settings.number("jitter_share");
    if jitter_share > 0.0 && knows_jitter_share {
        parts.push(format!("adds {jitter_share:.1} times the jitter"));
    }
    let step_s = settings.number("step_later").max(settings.number("step_earlier"));
    let slew = settings.number("max_slowdown").max(settings.number("max_speedup"));
    if slew > 0.0 {
        parts.push(format!("slews its clock by up to {}", percent(slew)));
    } else if settings.number("catch_up") > 0.0 {
        parts.push(format!("slews its clock over {}", time(settings.number("catch_up"))));
    } else if step_s > 0.0 {
        parts.push(format!("steps its clock by up to {} at each packet", time(step_s)));
    }
    if settings.number("offset_reset") > 0.0 {
        let reset = time(settings.number("offset_reset"));
        parts.push(format!("starts afresh at a packet that is {reset} off"));
    }
    if settings.flag("waits") {
        parts.push("lets the clock wait for late samples".into());
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn smoothing(settings: &Settings) -> Option<String> {
    let lag_s = settings.number("smoothing");
    let filter = if settings.flag("spring") { "a spring" } else { "a filter" };
    (lag_s > 0.0)
        .then(|| format!("eases towards that through {filter} that lags by {}", time(lag_s)))
}
