//! The simulated network: what the relay does to packets, and the settings for it.

use anyhow::{Context, Result};
use fastrand::Rng;
use snapscope_core::event::Tunable;

use super::between;
use crate::relay::{Direction, Trace, TracePlayer};

/// Three packets, which the inputs repeated in the next would make up for.
const UPLINK_BURST_MS: f64 = 50.0;

/// The link's settings, in the units of their sliders.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkConditions {
    pub(super) delay_ms: f64,
    jitter_ms: f64,
    loss_percent: f64,
    reorder_percent: f64,
    duplicate_percent: f64,
    bursts_per_min: f64,
    burst_ms: f64,
    stalls_per_min: f64,
    stall_ms: f64,
    regularity_percent: f64,
    /// Short spans of loss on the way to the server. Only a fault sets it.
    pub(super) uplink_bursts_per_min: f64,
}

impl Default for LinkConditions {
    fn default() -> Self {
        Self {
            delay_ms: 20.0,
            jitter_ms: 4.0,
            loss_percent: 0.0,
            reorder_percent: 0.0,
            duplicate_percent: 0.0,
            bursts_per_min: 0.0,
            burst_ms: 250.0,
            stalls_per_min: 0.0,
            stall_ms: 250.0,
            regularity_percent: 0.0,
            uplink_bursts_per_min: 0.0,
        }
    }
}

struct LinkSetting {
    key: &'static str,
    label: &'static str,
    unit: &'static str,
    max: f64,
    field: fn(&mut LinkConditions) -> &mut f64,
    help: &'static str,
}

macro_rules! settings {
    ($($key:literal, $label:literal, $field:ident up to $max:literal $unit:literal, $help:literal;)*) => {
        &[$(LinkSetting {
            key: $key, label: $label, unit: $unit, max: $max, field: |link| &mut link.$field, help: $help
        }),*]
    };
}

const SETTINGS: &[LinkSetting] = settings! {
    "link_delay", "Link delay", delay_ms up to 500.0 "ms",
        "The least time that a packet takes, each way.";
    "link_jitter", "Link jitter", jitter_ms up to 300.0 "ms",
        "Each packet takes up to this much longer.";
    "link_loss", "Link loss", loss_percent up to 100.0 "%",
        "Packets lost at random, each way.";
    "link_reorder", "Reordering", reorder_percent up to 50.0 "%",
        "Packets that are overtaken by the next snapshot or two.";
    "link_duplicates", "Duplicates", duplicate_percent up to 50.0 "%",
        "Packets that arrive twice.";
    "link_bursts", "Loss bursts", bursts_per_min up to 120.0 "/min",
        "How often everything on the way to the client is lost for a while.";
    "link_burst_length", "Burst length", burst_ms up to 5000.0 "ms",
        "How long each loss burst lasts.";
    "link_stalls", "Stalls", stalls_per_min up to 120.0 "/min",
        "How often packets to the client are held back, and then arrive together.";
    "link_stall_length", "Stall length", stall_ms up to 5000.0 "ms",
        "How long each stall lasts.";
    "link_regularity", "Regularity", regularity_percent up to 100.0 "%",
        "How evenly bursts and stalls are spaced.";
};

impl LinkConditions {
    /// The way to the server has none of the other way's bursts and stalls.
    fn to_server(self) -> Self {
        let bursts_per_min = self.uplink_bursts_per_min;
        Self { bursts_per_min, burst_ms: UPLINK_BURST_MS, stalls_per_min: 0.0, ..self }
    }

    pub(super) fn tunables(mut self) -> impl Iterator<Item = Tunable> {
        SETTINGS.iter().map(move |setting| {
            let tunable = Tunable::new(0.0, setting.key, *(setting.field)(&mut self))
                .min(0.0)
                .max(setting.max);
            tunable.label(setting.label).unit(setting.unit).help(setting.help)
        })
    }

    pub(super) fn set_text(&mut self, key: &str, text: &str) -> Result<()> {
        let LinkSetting { unit, max, field, .. } =
            SETTINGS.iter().find(|setting| setting.key == key).with_context(|| {
                let keys = Vec::from_iter(SETTINGS.iter().map(|setting| setting.key));
                format!("the link has no setting `{key}`; choose from {}", keys.join(", "))
            })?;
        let number = text.strip_suffix(unit).unwrap_or(text).trim().parse().ok();
        *field(self) =
            number.filter(|number| (0.0..=*max).contains(number)).with_context(|| {
                format!("`{key}` cannot be {text}; give a number from 0 to {max}, in {unit}")
            })?;
        Ok(())
    }
}

/// Something that comes now and then, and lasts a while.
pub(super) struct Episodes {
    /// The time until the next, in mean gaps and not in seconds, so that a new rate holds at once.
    gaps_left: f64,
    counted_to: f64,
    until: f64,
}

impl Default for Episodes {
    /// The first comes just after the seconds that measures leave out.
    fn default() -> Self {
        Self { gaps_left: 0.0, counted_to: 3.0, until: f64::NEG_INFINITY }
    }
}

impl Episodes {
    /// The end of the episode that `now` falls in. `regularity` is from 0 to 1.
    pub(super) fn end(
        &mut self,
        now: f64,
        (per_min, length_s, regularity): (f64, f64, f64),
        rng: &mut Rng,
    ) -> Option<f64> {
        self.gaps_left -= (now - self.counted_to).max(0.0) * per_min / 60.0;
        self.counted_to = self.counted_to.max(now);
        if self.gaps_left < 0.0 {
            self.gaps_left = 1.0 + (1.0 - regularity) * between(rng, -0.7, 0.7);
            self.until = now + length_s;
        }
        (now < self.until).then_some(self.until)
    }
}

/// The link between the demo's client and its server.
pub(super) struct Network {
    pub(super) conditions: LinkConditions,
    to_client: OneWay,
    to_server: OneWay,
}

impl Network {
    pub(super) fn new(rng: &mut Rng, trace: Option<Trace>) -> Self {
        Self {
            conditions: LinkConditions::default(),
            to_client: OneWay::new(rng.fork(), trace),
            to_server: OneWay::new(rng.fork(), None),
        }
    }

    /// When a packet that is sent at `now` arrives: never, once or twice.
    pub(super) fn arrivals(&mut self, direction: Direction, now: f64) -> Vec<f64> {
        match direction {
            Direction::ToClient => self.to_client.arrivals(now, &self.conditions),
            Direction::ToServer => self.to_server.arrivals(now, &self.conditions.to_server()),
        }
    }
}

/// One direction of the link.
struct OneWay {
    rng: Rng,
    bursts: Episodes,
    stalls: Episodes,
    trace: Option<TracePlayer>,
}

impl OneWay {
    fn new(rng: Rng, trace: Option<Trace>) -> Self {
        let trace = trace.map(TracePlayer::new);
        Self { rng, bursts: Episodes::default(), stalls: Episodes::default(), trace }
    }

    fn arrivals(&mut self, now: f64, link: &LinkConditions) -> Vec<f64> {
        let rng = &mut self.rng;
        let mut is_lost = rng.f64() * 100.0 < link.loss_percent;
        let shape = |per_min, length_ms| (per_min, length_ms / 1e3, link.regularity_percent / 1e2);
        is_lost |= self.bursts.end(now, shape(link.bursts_per_min, link.burst_ms), rng).is_some();
        let leaves_at =
            self.stalls.end(now, shape(link.stalls_per_min, link.stall_ms), rng).unwrap_or(now);
        let traced_s = self.trace.as_mut().map_or(Some(0.0), |trace| trace.delay_s(now));
        let Some(traced_s) = traced_s else { return Vec::new() };
        if is_lost {
            return Vec::new();
        }

        // What a stall held back comes out in order.
        let jitter_ms = if leaves_at > now { 0.0 } else { link.jitter_ms * rng.f64().powi(2) };
        let mut arrival = leaves_at + (link.delay_ms + jitter_ms) / 1e3 + traced_s;
        if rng.f64() * 100.0 < link.reorder_percent {
            arrival += between(rng, 0.06, 0.14);
        }
        if rng.f64() * 100.0 < link.duplicate_percent {
            return vec![arrival, arrival + between(rng, 0.0, 0.03)];
        }
        vec![arrival]
    }
}
