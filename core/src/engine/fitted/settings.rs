//! The settings of [`fitted`](super). Nearly all are facts about a game, so a tuner leaves them alone.

use crate::engine::{Role, SettingSpec, Settings, Unit};

const fn fact(spec: SettingSpec, label: &'static str, help: &'static str) -> SettingSpec {
    let key = spec.key;
    spec.role(Role::Fixed).described(label, key, help)
}

const fn flag(key: &'static str) -> SettingSpec {
    SettingSpec::flag(key, false)
}

/// A time that is 0 where the game has no such thing.
const fn seconds(key: &'static str, most: f64) -> SettingSpec {
    SettingSpec::number(key, 0.0, 0.0..=most, Unit::Seconds).limits(0.0..=3600.0)
}

const fn share(key: &'static str, default: f64) -> SettingSpec {
    SettingSpec::number(key, default, 0.0..=1.0, Unit::Share).limits(0.0..=1.0)
}

pub(super) static SETTINGS: &[SettingSpec] = &[
    SettingSpec::number("delay", 0.1, -0.05..=0.5, Unit::Seconds)
        .limits(-3600.0..=3600.0)
        .role(Role::Main)
        .tuned_when(has_buffer)
        .described("Delay", "delay", "How far behind the offset, or the arrivals, to draw."),
    // How samples are timed
    fact(
        flag("by_arrival"),
        "Timed by arrival",
        "A sample belongs to the moment when it came, whatever its stamp.",
    ),
    fact(
        flag("by_frame"),
        "Arrivals by frame",
        "A packet is taken to come in the frame that reads it.",
    ),
    fact(
        flag("by_last_frame"),
        "Arrivals by last frame",
        "A packet is taken to come in the frame before the one that reads it.",
    ),
    fact(
        flag("newest_only"),
        "Newest sample only",
        "There is no buffer and no delay: each entity heads for its newest sample.",
    ),
    // The offset between the clocks
    fact(
        share("offset_rise", 0.05),
        "Offset rise",
        "The weight of a late packet in the offset between the clocks.",
    ),
    fact(
        share("offset_fall", 0.05),
        "Offset fall",
        "The weight of an early one. Both at 0 keep the first offset; 0 and 1 the least seen.",
    ),
    fact(
        seconds("outlier", 0.5),
        "Outlier",
        "A packet counts as at most this far off the offset. 0 for no limit.",
    ),
    fact(seconds("step_later", 0.01), "Step later", "A late packet also adds this to the offset."),
    fact(seconds("step_earlier", 0.01), "Step earlier", "An early one also takes this off it."),
    fact(
        seconds("offset_reset", 1.0),
        "Offset reset",
        "A packet this far off the offset replaces it. 0 for never.",
    ),
    fact(
        flag("from_wait"),
        "Offset from waits",
        "The offset follows how old the newest sample gets before the next one comes.",
    ),
    fact(
        flag("from_newest"),
        "Behind the newest",
        "There is no offset: the delay counts from the newest stamp, frame by frame.",
    ),
    fact(
        SettingSpec::number("jitter_share", 0.0, 0.0..=6.0, Unit::None).limits(0.0..=100.0),
        "Share of jitter",
        "So many times the mean distance of packets from their average is added to the delay.",
    ),
    // How the render clock follows
    fact(
        seconds("catch_up", 5.0),
        "Catch-up time",
        "The time over which the clock closes on its target. 0 for at once.",
    ),
    fact(
        share("max_slowdown", 0.0),
        "Max slow-down",
        "How much slower it may run. 0 for no limit.",
    ),
    fact(share("max_speedup", 0.0), "Max speed-up", "How much faster it may run. 0 for no limit."),
    fact(
        seconds("dead_zone", 0.1),
        "Dead zone",
        "The clock is left alone while it is this near its target.",
    ),
    fact(seconds("snap", 1.0), "Snap", "The clock jumps when it is this far off. 0 for never."),
    fact(
        flag("waits"),
        "Clock waits",
        "The clock stops when the samples run out, and catches up later.",
    ),
    // What is drawn
    fact(
        seconds("max_extrapolation", 0.5),
        "Max extrapolation",
        "How far past the newest sample to carry on.",
    ),
    fact(
        SettingSpec::number("rest_gap", 0.0, 0.0..=10.0, Unit::Intervals),
        "Rest gap",
        "A longer gap between stamps is taken for a rest, and crossed in its last interval. 0 for never.",
    ),
    fact(
        flag("repeats"),
        "Repeats a sample",
        "Timed by arrival, an entity that runs out takes its last sample to come again, and so stands \
         for a whole delay.",
    ),
    seconds("tween", 0.5).role(Role::Main).tuned_when(only_tweens).described(
        "Tween",
        "tween",
        "Without a buffer, the time in which an entity moves to each new sample at an even speed.",
    ),
    fact(
        flag("tween_restarts"),
        "Tween restarts",
        "Each tween starts from the sample before, and not from where the entity is.",
    ),
    seconds("smoothing", 0.5).role(Role::Main).tuned_when(only_smooths).described(
        "Smoothing",
        "smoothing",
        "The lag of a filter that eases entities towards all of the above.",
    ),
    fact(flag("spring"), "Spring", "The filter is a critically damped spring."),
    fact(
        flag("per_frame"),
        "Smoothing per frame",
        "The filter goes the same share of the way in every frame, as if each took 1/60 s.",
    ),
    fact(
        SettingSpec::text("ahead_kinds"),
        "Kinds drawn ahead",
        "In a replay, kinds of entity that are drawn from a trajectory, with commas between them.",
    ),
    fact(
        seconds("ahead", 0.5),
        "Ahead by",
        "How far ahead of the others those are drawn. They are extrapolated without a limit.",
    ),
    fact(
        seconds("spare", 0.1),
        "Delay to spare",
        "How far the game may stray from this model. It changes no replay; tuning adds it to the delay.",
    ),
    SettingSpec::rate("send_rate", |settings| settings.send_rate.unwrap_or(20.0)).described(
        "Send rate",
        "send_rate",
        "Snapshots a second, which gives the interval.",
    ),
];

pub(crate) fn has_buffer(settings: &Settings) -> bool {
    !settings.flag("newest_only")
}

fn only_tweens(settings: &Settings) -> bool {
    !has_buffer(settings) && settings.number("tween") > 0.0
}

fn only_smooths(settings: &Settings) -> bool {
    !has_buffer(settings) && !only_tweens(settings) && settings.number("smoothing") > 0.0
}

impl Settings {
    /// Whether entities of this kind are drawn ahead of the others.
    #[cfg(feature = "analysis")]
    pub(crate) fn draws_ahead(&self, kind: Option<&str>) -> bool {
        let kinds = self.given().find(|(key, _)| *key == "ahead_kinds");
        let Some(kinds) = kinds.and_then(|(_, kinds)| kinds.as_text()) else { return false };
        kinds.split(',').any(|listed| Some(listed.trim()) == kind.map(str::trim))
    }
}
