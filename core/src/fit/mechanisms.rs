//! What a game may do, as settings of the general model: where a search starts, and what it may add.

use crate::{
    engine::{Kind, Settings, fitted::has_buffer},
    event::Value,
};

/// Numbers for some settings. A flag is on at 1.
type Assignment = &'static [(&'static str, f64)];

/// A cap on extrapolation that is as good as none.
pub(super) const ENDLESS_S: f64 = 10.0;

/// The flags that put something else in place of an offset from each packet's transit.
pub(super) static UNUSUAL_TIMINGS: [&str; 3] = ["by_arrival", "from_wait", "from_newest"];

/// Ways to choose the shown moment, between which no small change leads. Each has several starts.
pub(super) static FAMILIES: &[&[Assignment]] = &[
    // Behind an estimate of the offset
    &[
        &[],
        &[("catch_up", 1.0)],
        &[("offset_rise", 0.0), ("offset_fall", 0.0)],
        &[("offset_rise", 0.0), ("offset_fall", 1.0)],
        &[("offset_rise", 0.0), ("offset_fall", 0.0), ("offset_reset", 0.05)],
        &[("offset_rise", 0.0), ("offset_fall", 0.0), ("offset_reset", 0.05), ("by_frame", 1.0)],
        &[("offset_rise", 1.0), ("offset_fall", 1.0)],
        &[("offset_rise", 1.0), ("offset_fall", 1.0), ("catch_up", 0.3)],
    ],
    // The same, slewing towards a delay that grows with the jitter
    &[
        &[("jitter_share", 1.0), ("catch_up", 1.0), ("max_slowdown", 0.05), ("max_speedup", 0.05)],
        &[("jitter_share", 2.0), ("catch_up", 1.0), ("max_slowdown", 0.05), ("max_speedup", 0.05)],
        &[("jitter_share", 0.5), ("catch_up", 1.0), ("max_slowdown", 0.05), ("max_speedup", 0.05)],
    ],
    // Nudged at each packet, so that it just does not run out
    &[
        &[
            ("from_wait", 1.0),
            ("delay", 0.005),
            ("offset_rise", 0.0),
            ("offset_fall", 0.0),
            ("step_later", 0.002),
            ("step_earlier", 0.001),
        ],
        &[("from_wait", 1.0), ("offset_rise", 0.5), ("offset_fall", 0.02), ("catch_up", 0.3)],
    ],
    // Steered to stay behind the newest stamp
    &[
        &[("from_newest", 1.0), ("catch_up", 0.5)],
        &[("from_newest", 1.0), ("catch_up", 0.1)],
        &[("from_newest", 1.0), ("max_slowdown", 0.05), ("max_speedup", 0.05), ("waits", 1.0)],
        &[("from_newest", 1.0), ("catch_up", 0.5), ("dead_zone", 0.05), ("waits", 1.0)],
    ],
    // Timed by arrival
    &[
        &[("by_arrival", 1.0)],
        &[("by_arrival", 1.0), ("by_frame", 1.0)],
        &[("by_arrival", 1.0), ("by_last_frame", 1.0)],
        &[("by_arrival", 1.0), ("by_frame", 1.0), ("repeats", 1.0)],
    ],
    // Dead reckoning
    &[
        &[("by_arrival", 1.0), ("delay", 0.0), ("max_extrapolation", ENDLESS_S)],
        &[
            ("by_arrival", 1.0),
            ("delay", 0.0),
            ("max_extrapolation", ENDLESS_S),
            ("smoothing", 0.05),
        ],
        &[("delay", 0.0), ("max_extrapolation", ENDLESS_S), ("smoothing", 0.05)],
    ],
    // Heading for the newest sample
    &[
        &[("newest_only", 1.0)],
        &[("newest_only", 1.0), ("smoothing", 0.07)],
        &[("newest_only", 1.0), ("smoothing", 0.07), ("spring", 1.0)],
        &[("newest_only", 1.0), ("tween", 0.1)],
        &[("newest_only", 1.0), ("tween", 0.05), ("tween_restarts", 1.0)],
    ],
];

/// Something that a game does or does not do. It is off while none of its keys is given.
pub(super) struct Mechanism {
    pub(super) keys: &'static [&'static str],
    /// Numbers for the keys. Of those that fit alike, the earliest is taken.
    choices: &'static [&'static [f64]],
    /// Whether it would change anything beside the other settings.
    pub(super) applies: fn(&Settings) -> bool,
    /// Whether a user should hear if the captures cannot determine it.
    pub(super) is_notable: bool,
}

/// So many of the first [`MECHANISMS`] say what happens when samples are missing. They work alike in
/// every family, and must be known before families can be compared on a bad link.
pub(super) const STARVING_MECHANISMS: usize = 3;

const ON: &[&[f64]] = &[&[1.0]];

const fn notable(
    keys: &'static [&'static str],
    applies: fn(&Settings) -> bool,
    choices: &'static [&'static [f64]],
) -> Mechanism {
    Mechanism { keys, choices, applies, is_notable: true }
}

const fn detail(
    keys: &'static [&'static str],
    applies: fn(&Settings) -> bool,
    choices: &'static [&'static [f64]],
) -> Mechanism {
    Mechanism { keys, choices, applies, is_notable: false }
}

/// In the order in which they are tried: what is drawn, since that moves most, and then the clock.
#[rustfmt::skip]
pub(super) static MECHANISMS: &[Mechanism] = &[
    notable(&["max_extrapolation"], may_run_on, &[&[ENDLESS_S], &[0.05], &[0.1], &[0.25], &[0.5], &[0.025]]),
    notable(&["rest_gap"], has_buffer, &[&[1.5], &[2.5], &[5.0]]),
    notable(&["repeats"], |settings| has_buffer(settings) && !has_clock(settings), ON),
    notable(&["waits"], has_clock, ON),
    detail(&["smoothing", "spring"], |_| true, &[
        &[0.01, 0.0], &[0.025, 0.0], &[0.06, 0.0], &[0.15, 0.0], &[0.025, 1.0], &[0.06, 1.0], &[0.15, 1.0],
    ]),
    notable(&["per_frame"], |settings| settings.number("smoothing") > 0.0, ON),
    detail(&["tween", "tween_restarts"], |settings| !has_buffer(settings), &[
        &[0.05, 0.0], &[0.1, 0.0], &[0.2, 0.0], &[0.05, 1.0], &[0.1, 1.0], &[0.2, 1.0],
    ]),
    detail(&["by_frame", "by_last_frame"], reads_arrival_times, &[&[1.0, 0.0], &[0.0, 1.0]]),
    notable(&["offset_rise", "offset_fall"], has_offset, &[
        &[0.02, 0.02], &[0.1, 0.1], &[0.005, 0.005], &[0.25, 0.25], &[1.0, 1.0], &[0.0, 0.0],
        &[0.0, 1.0], &[0.01, 1.0], &[0.02, 0.2], &[0.2, 0.02], &[1.0, 0.02],
    ]),
    notable(&["jitter_share"], has_clock, &[&[0.5], &[1.0], &[2.0], &[4.0]]),
    detail(&["catch_up"], has_clock, &[&[0.1], &[0.3], &[1.0], &[3.0]]),
    notable(&["max_slowdown", "max_speedup"], has_clock, &[
        &[0.05, 0.05], &[0.1, 0.1], &[0.02, 0.02], &[0.005, 0.005], &[0.25, 0.25], &[0.0, 0.02],
    ]),
    detail(&["outlier"], has_offset, &[&[0.01], &[0.025], &[0.06], &[0.15]]),
    detail(&["step_later", "step_earlier"], has_offset, &[
        &[0.001, 0.001], &[0.002, 0.001], &[0.001, 0.002], &[0.003, 0.003],
    ]),
    detail(&["dead_zone"], has_clock, &[&[0.004], &[0.01], &[0.025], &[0.05]]),
    detail(&["offset_reset"], has_offset, &[&[0.5], &[0.25], &[0.1], &[0.05], &[0.025]]),
    detail(&["snap"], has_clock, &[&[0.5], &[0.25], &[0.1], &[0.05]]),
];

impl Mechanism {
    pub(super) fn is_on(&self, settings: &Settings) -> bool {
        settings.given().any(|(key, _)| self.keys.contains(&key))
    }

    pub(super) fn turned_off(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        for key in self.keys {
            settings.set(key, Value::Unset).expect("any setting can be unset");
        }
        settings
    }

    /// `settings` with it off, and with each of its choices.
    pub(super) fn alternatives(&self, settings: &Settings) -> Vec<Settings> {
        let with = |numbers: &&[f64]| {
            assigned(settings, self.keys.iter().copied().zip(numbers.iter().copied()))
        };
        [self.turned_off(settings)].into_iter().chain(self.choices.iter().map(with)).collect()
    }
}

/// How much the settings assume beyond a plain averaged offset.
pub(super) fn count_in(settings: &Settings) -> usize {
    let is_unusual = UNUSUAL_TIMINGS.iter().any(|key| settings.flag(key));
    let reach_s = settings.number("max_extrapolation");
    let has_cap = reach_s > 0.0 && reach_s < ENDLESS_S;
    let on = MECHANISMS.iter().filter(|mechanism| mechanism.is_on(settings));
    on.count() + usize::from(is_unusual) + usize::from(has_cap)
}

/// `settings` with these numbers, each rounded as a person would type it and kept within its limits.
pub(super) fn assigned<'a>(
    settings: &Settings,
    numbers: impl IntoIterator<Item = (&'a str, f64)>,
) -> Settings {
    let mut settings = settings.clone();
    for (key, number) in numbers {
        let spec = settings.engine().setting(key).expect("the tables name only settings");
        let number = number.clamp(*spec.limits.start(), *spec.limits.end());
        let value = match spec.kind {
            Kind::Flag if number == 0.0 && spec.plain_default() == false.into() => Value::Unset,
            Kind::Flag => (number != 0.0).into(),
            Kind::Integer => number.round().into(),
            _ => rounded(number).into(),
        };
        // Only NaN can be refused, and then the setting stays.
        let _ = settings.set(key, value);
    }
    settings
}

/// To three digits, but to the millisecond or better and to no more than five decimals.
fn rounded(number: f64) -> f64 {
    let decimals = (2.0 - number.abs().log10().floor()).clamp(3.0, 5.0);
    let scale = 10_f64.powi(decimals as i32);
    // Adding zero turns -0 into 0.
    (number * scale).round() / scale + 0.0
}

pub(super) fn has_clock(settings: &Settings) -> bool {
    has_buffer(settings) && !settings.flag("by_arrival")
}

fn has_offset(settings: &Settings) -> bool {
    has_clock(settings) && !settings.flag("from_newest")
}

fn may_run_on(settings: &Settings) -> bool {
    has_buffer(settings) || settings.number("tween") > 0.0
}

fn reads_arrival_times(settings: &Settings) -> bool {
    has_buffer(settings) && !settings.flag("from_newest") && !settings.flag("from_wait")
}
