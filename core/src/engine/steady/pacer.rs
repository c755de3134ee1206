//! One render clock, steered to a lag of the newest transit, plus a send interval, plus a margin.
//!
//! A lag is `at - clock`, so it includes the offset between the two clocks. Since it is built on the
//! newest transit, clock skew and route changes need no code of their own.

use super::{
    heard::{Heard, Packet},
    rhythm::{Rhythm, Stall},
    risk::Risk,
};

/// Just inside the change of speed that passes unseen.
const MAX_DRIFT: f64 = 0.0499;
/// Small errors of lag fade over this long, which keeps the rate from chattering.
const EASE_S: f64 = 0.2;
/// A packet is overdue, and the clock slows, once this share of the margin is spent.
const OVERDUE_SHARE: f64 = 0.2;
/// How fast the high-water mark of a wait sinks. Waits below it are part of the same trouble.
const EBB_RATE: f64 = 0.1;
/// Shorter waits are jitter, and not looked at for a rhythm.
const LEAST_STALL_S: f64 = 0.01;
/// A connection opens with loading hitches and backlogs, which say nothing about the link. For this
/// long, waits count only up to `SETTLING_SLACK_S`, and more needless lag than that is skipped.
const SETTLING_S: f64 = 2.0;
const SETTLING_SLACK_S: f64 = 0.03;
/// The least lag beyond the transit, in send intervals, where extrapolation is allowed.
const LEAST_LAG_GAPS: f64 = 0.65;
/// A longer gap between stamps is an idle sender or an outage, which no margin would hide.
const SILENCE_S: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Config {
    smoothness: f64,
    pub(super) max_extrapolation_s: f64,
    /// The most lag that is cheaper to drift off than to skip: its last millisecond lasts about
    /// `smoothness` seconds, which is the price of skipping it.
    drift_limit_s: f64,
}

impl Config {
    pub(super) fn new(smoothness: f64, max_extrapolation_s: f64) -> Self {
        Self { smoothness, max_extrapolation_s, drift_limit_s: 1.1 * MAX_DRIFT * smoothness }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pacer {
    pub(super) clock: f64,
    pub(super) rate: f64,
    /// The frame before, and the newest packet that it had.
    before: Option<(f64, Packet)>,
    /// Time since the first frame, and since the last new packet.
    age_s: f64,
    waited_s: f64,
    /// The transit that the clock can have allowed for, since it slows only so fast.
    allowed_transit_s: f64,
    high_water_s: f64,
    margin_s: f64,
    risk: Risk,
    rhythm: Rhythm,
}

impl Pacer {
    /// A copy for an entity whose newest packet is not the stream's.
    pub(super) fn parted(&self, own: Packet) -> Self {
        let mut pacer = self.clone();
        if let Some((_, newest)) = pacer.before.as_mut().filter(|(_, all)| all.sent > own.sent) {
            *newest = own;
            pacer.clock = pacer.clock.min(own.sent);
            pacer.allowed_transit_s = own.transit_s();
        }
        pacer
    }

    pub(super) fn advance(&mut self, at: f64, heard: &Heard, config: &Config) {
        let Some(newest) = heard.newest else { return };
        let (transit_s, gap_s) = (newest.transit_s(), heard.usual_gap_s);
        let Some((before_at, before)) = self.before.replace((at, newest)) else {
            (self.clock, self.rate) = (newest.sent - gap_s, 1.0);
            (self.allowed_transit_s, self.high_water_s) = (transit_s, transit_s);
            return;
        };
        let elapsed_s = (at - before_at).max(0.0);
        self.age_s += elapsed_s;
        self.waited_s += elapsed_s;

        let is_news = newest.sent > before.sent;
        let silence_s = SILENCE_S.max(2.0 * config.drift_limit_s).max(4.0 * gap_s);
        let starts_afresh = self.age_s < SETTLING_S
            || is_news && (newest.sent - before.sent).min(heard.last_gap_s) > silence_s;
        if is_news {
            // The lag that would just have fed the frame before.
            let mut needed_s = before_at - before.sent;
            if starts_afresh {
                needed_s = needed_s.min(transit_s + gap_s + SETTLING_SLACK_S);
            }
            self.learn(needed_s, transit_s, gap_s, config);
        }

        let target_s = self.target_lag_s(transit_s, gap_s, config);
        let lag_s = at - (self.clock + elapsed_s);
        let is_overdue = at - newest.sent > transit_s + gap_s + OVERDUE_SHARE * self.margin_s;
        let wanted = if is_overdue { -1.0 } else { (lag_s - target_s) / EASE_S.max(elapsed_s) };
        self.rate = 1.0 + wanted.clamp(-MAX_DRIFT, MAX_DRIFT);

        let slack_s =
            if starts_afresh { SETTLING_SLACK_S } else { config.drift_limit_s + self.margin_s };
        let steered = (self.clock + elapsed_s * self.rate).max(at - target_s - slack_s);
        self.clock = steered.min(newest.sent + config.max_extrapolation_s).max(self.clock);
    }

    fn learn(&mut self, needed_s: f64, transit_s: f64, gap_s: f64, config: &Config) {
        let waited_s = std::mem::take(&mut self.waited_s);
        let bare_s = self.allowed_transit_s + gap_s;
        let covered_s = (self.high_water_s - EBB_RATE * waited_s).max(bare_s);
        let length_s = needed_s - bare_s;
        let is_foreseen = length_s > LEAST_STALL_S + gap_s
            && self.rhythm.note(Stall { start_s: self.age_s - length_s, length_s });
        if needed_s > covered_s && !is_foreseen {
            self.risk.count(covered_s - bare_s, length_s);
        }
        self.margin_s = self.risk.margin_after_s(waited_s, config.smoothness);

        let limit_s = config.drift_limit_s;
        self.high_water_s = covered_s.min(transit_s + limit_s).max(needed_s);
        self.allowed_transit_s =
            (self.allowed_transit_s + MAX_DRIFT * waited_s).max(transit_s - limit_s).min(transit_s);
    }

    fn target_lag_s(&self, transit_s: f64, gap_s: f64, config: &Config) -> f64 {
        let usual_s = transit_s + gap_s + self.margin_s;
        let braced_s = self.rhythm.next(self.age_s).map_or(usual_s, |stall| {
            let peak_s = self.allowed_transit_s + gap_s + stall.length_s;
            let ramp_s = MAX_DRIFT * (stall.start_s - self.age_s).max(0.0);
            peak_s.min(usual_s + config.drift_limit_s) - ramp_s
        });
        // Extrapolation is for gaps: while packets are on time, most frames do without it.
        (usual_s.max(braced_s) - config.max_extrapolation_s).max(transit_s + LEAST_LAG_GAPS * gap_s)
    }
}
