//! Offers lightyear's `InterpolationConfig` to the viewer.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use lightyear::prelude::InterpolationConfig;
use snapscope_recorder::event::{Setting, Tunable};

use crate::Snapscope;

/// One field of the configuration.
struct Field {
    key: &'static str,
    unit: Option<&'static str>,
    range: (f64, f64),
    is_integer: bool,
    help: &'static str,
    /// Takes the server's send interval too.
    get: fn(&InterpolationConfig, Duration) -> f64,
    set: fn(&mut InterpolationConfig, f64),
}

const FIELDS: [Field; 5] = [
    Field {
        key: "min_delay",
        unit: Some("ms"),
        range: (0.0, 1000.0),
        is_integer: true,
        help: "Must cover the send interval and the latency from the server. \
               It is never under send_interval_ratio send intervals.",
        // As it takes effect, because snapscope advises so much more or less than this.
        get: |config, send_interval| {
            let by_ratio = send_interval.mul_f32(config.send_interval_ratio);
            (config.min_delay.max(by_ratio).as_secs_f64() * 1e3).round()
        },
        set: |config, ms| config.min_delay = Duration::from_secs_f64(ms / 1e3),
    },
    Field {
        key: "send_interval_ratio",
        unit: None,
        range: (0.0, 10.0),
        is_integer: false,
        help: "The least delay, in send intervals",
        get: |config, _| config.send_interval_ratio.into(),
        set: |config, ratio| config.send_interval_ratio = ratio as f32,
    },
    Field {
        key: "sync.jitter_multiple",
        unit: None,
        range: (0.0, 16.0),
        is_integer: true,
        help: "So many times the measured jitter is added to the delay.",
        get: |config, _| config.sync.jitter_multiple.into(),
        set: |config, multiple| config.sync.jitter_multiple = multiple as u8,
    },
    Field {
        key: "sync.jitter_margin",
        unit: Some("ticks"),
        range: (0.0, 16.0),
        is_integer: false,
        help: "Added to the delay",
        get: |config, _| config.sync.jitter_margin.into(),
        set: |config, ticks| config.sync.jitter_margin = ticks as f32,
    },
    Field {
        key: "sync.speedup_factor",
        unit: None,
        range: (1.0, 1.5),
        is_integer: false,
        help: "How much faster or slower the render clock runs to reach its delay",
        get: |config, _| config.sync.speedup_factor.into(),
        set: |config, factor| config.sync.speedup_factor = factor as f32,
    },
];

impl Field {
    /// Rounded, so that an `f32` of 1.2 is not shown as 1.2000000477.
    fn value(&self, config: &InterpolationConfig, send_interval: Duration) -> f64 {
        ((self.get)(config, send_interval) * 1e3).round() / 1e3
    }

    fn declaration(&self, at: f64, value: f64) -> Tunable {
        let (min, max) = self.range;
        let mut tunable = Tunable::new(at, self.key, value).integer(self.is_integer);
        tunable.unit = self.unit.map(Into::into);
        tunable.min(min.min(value)).max(max.max(value)).help(self.help)
    }
}

pub(crate) type Values = [f64; FIELDS.len()];

/// Declares the fields, applies what the viewer sent, and records what changed in any other way.
pub(crate) fn exchange(
    mut config: ResMut<InterpolationConfig>,
    time: Res<Time<Real>>,
    snapscope: ResMut<Snapscope>,
) {
    let now = time.elapsed_secs_f64();
    let Snapscope { recorder, send_interval, tunable_values, .. } = snapscope.into_inner();
    let recorded = tunable_values.get_or_insert_with(|| {
        FIELDS.map(|field| {
            let value = field.value(&config, *send_interval);
            recorder.event(field.declaration(now, value));
            value
        })
    });
    while let Some(setting) = recorder.poll_setting(now) {
        let index = FIELDS.iter().position(|field| field.key == setting.key);
        if let (Some(index), Some(value)) = (index, setting.value.as_number()) {
            (FIELDS[index].set)(&mut config, value);
            recorded[index] = value;
        }
    }
    for (field, recorded) in FIELDS.iter().zip(recorded) {
        let value = field.value(&config, *send_interval);
        if value != *recorded {
            *recorded = value;
            recorder.event(Setting::new(now, field.key, value));
        }
    }
}
