//! Where an entity is heading, from the positions received.
//!
//! Several alpha-beta-gamma filters run side by side, from one that follows each sample fully to one
//! that smooths heavily. Their estimates are averaged, each weighted by how well it has lately
//! predicted the next position. The weights along the path are separate from those across it, because
//! uneven stamps make speed noisy and leave direction clean.

use glam::DVec3;

use crate::{
    Pose,
    pose::{rotation_of, turn_between},
};

/// Each filter's gains for position, velocity and acceleration. The first is plain dead reckoning.
const GAINS: [[f64; 3]; 7] = [
    [1.0, 1.0, 0.0],
    [1.0, 1.5, 1.0],
    [1.0, 1.25, 0.5],
    [0.95, 0.95, 0.25],
    [0.9, 0.6, 0.0],
    [0.7, 0.45, 0.06],
    [0.6, 0.25, 0.0],
];
/// The share of a filter's summed misses that is kept at each sample, so that old ones fade.
const MISSES_KEPT: f64 = 0.93;
/// A filter's weight is the best filter's summed misses over its own, to this power.
const SHARPNESS: i32 = 3;
/// A miss of this many usual ones is a kick or a bounce, and what came before it is forgotten.
const KICK_MISSES: f64 = 3.0;
/// The usual miss, and the usual speed, are means over about this many samples.
const MISSES_AVERAGED: f64 = 20.0;
const SPEEDS_AVERAGED: u32 = 100;
/// A miss enters the usual one capped at `KICK_MISSES` times that. After a spell of perfect prediction
/// the cap would be zero for good, so it is worked out from at least the usual speed divided by this.
const SPEED_PER_LEAST_MISS: f64 = 100.0;
/// A sample that comes just after the last must not turn a small miss into a violent change of speed.
/// So its span counts as at least half of the span before. In case that one was a long gap, it is
/// first limited to this many of the new span, plus the allowance.
const LAST_SPAN_LIMIT: f64 = 4.0;
const LAST_SPAN_ALLOWANCE_S: f64 = 0.01;
/// Nothing keeps accelerating: past about this long, the curve straightens.
const STRAIGHTEN_S: f64 = 0.3;

#[derive(Clone, Copy, Default)]
struct Kinematics {
    pos: DVec3,
    vel: DVec3,
    acc: DVec3,
}

impl Kinematics {
    fn pos_after(&self, span_s: f64) -> DVec3 {
        self.pos + self.vel * span_s + self.acc * (span_s * span_s / 2.0)
    }
}

#[derive(Clone)]
pub(super) struct MotionEstimator {
    /// The stamp of the newest sample.
    pub(super) sent: f64,
    newest: Pose,
    /// The time between the last two samples.
    span_s: f64,
    /// The shorter of the last two spans, which a lost packet does not stretch.
    gap_s: f64,
    filters: [Kinematics; GAINS.len()],
    /// Summed misses of each filter, along the path and across it.
    misses: [[f64; GAINS.len()]; 2],
    /// The weighted mean of the filters.
    estimate: Kinematics,
    spin: DVec3,
    /// How far off the estimate usually is, over the time that it looked ahead: in units a second.
    usual_miss: f64,
    pub(super) usual_speed: f64,
    samples: u32,
}

impl MotionEstimator {
    pub(super) fn new(sent: f64, pose: Pose) -> Self {
        let motion =
            Kinematics { pos: pose.pos, vel: pose.vel.unwrap_or_default(), acc: DVec3::ZERO };
        Self {
            sent,
            newest: pose,
            span_s: f64::INFINITY,
            gap_s: 0.0,
            filters: [motion; GAINS.len()],
            misses: Default::default(),
            estimate: motion,
            spin: pose.spin.unwrap_or_default(),
            usual_miss: 0.0,
            usual_speed: 0.0,
            samples: 0,
        }
    }

    /// Takes a later sample.
    pub(super) fn follow(&mut self, sent: f64, pose: Pose) {
        let span_s = sent - self.sent;
        let step_vel = (pose.pos - self.newest.pos) / span_s;
        let miss = pose.pos.distance(self.estimate.pos_after(span_s)) / span_s;
        let is_kick = miss > KICK_MISSES * self.usual_miss;
        self.samples = SPEEDS_AVERAGED.min(self.samples + 1);
        let samples = f64::from(self.samples);
        self.usual_speed += (step_vel.length() - self.usual_speed) / samples;
        let counted =
            miss.min(KICK_MISSES * self.usual_miss.max(self.usual_speed / SPEED_PER_LEAST_MISS));
        self.usual_miss += (counted - self.usual_miss) / samples.min(MISSES_AVERAGED);

        let heading = step_vel.normalize_or_zero();
        if is_kick {
            self.filters.fill(Kinematics { pos: pose.pos, vel: step_vel, acc: DVec3::ZERO });
        } else {
            self.correct(pose.pos, span_s, heading);
        }
        self.estimate = self.weighted_mean(heading);
        if let Some(vel) = pose.vel {
            self.estimate = Kinematics { pos: pose.pos, vel, ..self.estimate };
        }
        self.spin = pose.spin.unwrap_or_else(|| turn_between(self.newest.rot, pose.rot) / span_s);
        self.gap_s = span_s.min(self.span_s);
        self.sent = sent;
        self.newest = pose;
        self.span_s = span_s;
    }

    /// The pose `lead_s` after the newest sample.
    ///
    /// It starts exactly at that sample. Until the next one is due it follows a straight line, as
    /// interpolation will once that has come, and only later does it curve.
    pub(super) fn ahead(&self, lead_s: f64) -> Pose {
        let Kinematics { pos, vel, acc } = self.estimate;
        let curved_s = lead_s.max(self.gap_s);
        let filter_offset = (pos - self.newest.pos) * (lead_s / self.span_s).min(1.0);
        let curvature = acc * (lead_s * curved_s / 2.0 / (1.0 + curved_s / (2.0 * STRAIGHTEN_S)));
        Pose {
            pos: self.newest.pos + filter_offset + vel * lead_s + curvature,
            rot: rotation_of(self.spin * lead_s) * self.newest.rot,
            ..self.newest
        }
    }

    /// Scores each filter against a new position, and then moves it towards that.
    fn correct(&mut self, pos: DVec3, span_s: f64, heading: DVec3) {
        let last_span_s = self.span_s.min(LAST_SPAN_LIMIT * span_s + LAST_SPAN_ALLOWANCE_S);
        let rate = span_s.max(last_span_s / 2.0).recip();
        for (index, (filter, gains)) in self.filters.iter_mut().zip(GAINS).enumerate() {
            let expected = filter.pos_after(span_s);
            let miss = pos - expected;
            let [pos_gain, vel_gain, acc_gain] = gains;
            let along = miss.dot(heading);
            let parts = [along.abs(), (miss - heading * along).length()];
            for (misses, part) in self.misses.iter_mut().zip(parts) {
                misses[index] = misses[index] * MISSES_KEPT + part;
            }
            *filter = Kinematics {
                pos: expected + miss * pos_gain,
                vel: filter.vel + filter.acc * span_s + miss * (vel_gain * rate),
                acc: filter.acc + miss * (acc_gain * rate * rate),
            };
        }
    }

    fn weighted_mean(&self, heading: DVec3) -> Kinematics {
        let [along, across] = self.misses.map(|misses| {
            let misses = misses.map(|sum| sum + f64::MIN_POSITIVE);
            let best = misses.into_iter().fold(f64::INFINITY, f64::min);
            let weights = misses.map(|sum| (best / sum).powi(SHARPNESS));
            let total: f64 = weights.iter().sum();
            weights.map(|weight| weight / total)
        });
        let mix = |part: &dyn Fn(&Kinematics) -> DVec3| -> DVec3 {
            let weighted = self.filters.iter().enumerate().map(|(index, filter)| {
                let forward = heading * part(filter).dot(heading);
                forward * along[index] + (part(filter) - forward) * across[index]
            });
            weighted.sum()
        };
        let origin = self.filters[0].pos;
        Kinematics {
            pos: origin + mix(&|filter| filter.pos - origin),
            vel: mix(&|filter| filter.vel),
            acc: mix(&|filter| filter.acc),
        }
    }
}
