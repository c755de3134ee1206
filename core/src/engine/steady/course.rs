//! Where an entity is heading, from the positions received.
//!
//! A few tracking filters run side by side, from eager to stolid, and count by how well each has
//! lately foretold the next position. They are judged apart along and across the path, because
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
/// What a filter's record keeps of itself at each sample.
const RECORD_KEPT: f64 = 0.93;
/// A filter's weight is its record against the best one's, to this power.
const SHARPNESS: i32 = 3;
/// A miss of this many usual ones is a kick or a bounce, and what came before it is forgotten.
const KICK_MISSES: f64 = 3.0;
const MISSES_AVERAGED: f64 = 20.0;
const SPEEDS_AVERAGED: u32 = 100;
/// Nothing keeps accelerating: past about this long, the curve straightens.
const STRAIGHTEN_S: f64 = 0.3;

#[derive(Clone, Copy, Default)]
struct Motion {
    pos: DVec3,
    vel: DVec3,
    acc: DVec3,
}

impl Motion {
    fn pos_after(&self, span_s: f64) -> DVec3 {
        self.pos + self.vel * span_s + self.acc * (span_s * span_s / 2.0)
    }
}

#[derive(Clone)]
pub(super) struct Course {
    pub(super) sent: f64,
    newest: Pose,
    span_s: f64,
    /// The shorter of the last two spans, which a lost packet does not stretch.
    gap_s: f64,
    filters: [Motion; GAINS.len()],
    /// Summed misses of each filter, along the path and across it.
    records: [[f64; GAINS.len()]; 2],
    best: Motion,
    spin: DVec3,
    /// In units a second.
    usual_miss: f64,
    pub(super) usual_speed: f64,
    samples: u32,
}

impl Course {
    pub(super) fn new(sent: f64, pose: Pose) -> Self {
        let motion = Motion { pos: pose.pos, vel: pose.vel.unwrap_or_default(), acc: DVec3::ZERO };
        Self {
            sent,
            newest: pose,
            span_s: f64::INFINITY,
            gap_s: 0.0,
            filters: [motion; GAINS.len()],
            records: Default::default(),
            best: motion,
            spin: pose.spin.unwrap_or_default(),
            usual_miss: 0.0,
            usual_speed: 0.0,
            samples: 0,
        }
    }

    /// Takes a later sample.
    pub(super) fn follow(&mut self, sent: f64, pose: Pose) {
        let span_s = sent - self.sent;
        let chord_vel = (pose.pos - self.newest.pos) / span_s;
        let miss = pose.pos.distance(self.best.pos_after(span_s)) / span_s;
        let is_kick = miss > KICK_MISSES * self.usual_miss;
        self.samples = SPEEDS_AVERAGED.min(self.samples + 1);
        let samples = f64::from(self.samples);
        self.usual_speed += (chord_vel.length() - self.usual_speed) / samples;
        // The floor lets the usual miss grow again after a spell of perfect foresight.
        let counted = miss.min(KICK_MISSES * self.usual_miss.max(self.usual_speed / 100.0));
        self.usual_miss += (counted - self.usual_miss) / samples.min(MISSES_AVERAGED);

        let heading = chord_vel.normalize_or_zero();
        if is_kick {
            self.filters.fill(Motion { pos: pose.pos, vel: chord_vel, acc: DVec3::ZERO });
        } else {
            self.correct(pose.pos, span_s, heading);
        }
        self.best = self.weighed(heading);
        if let Some(vel) = pose.vel {
            self.best = Motion { pos: pose.pos, vel, ..self.best };
        }
        self.spin = pose.spin.unwrap_or_else(|| turn_between(self.newest.rot, pose.rot) / span_s);
        self.gap_s = span_s.min(self.span_s);
        (self.sent, self.newest, self.span_s) = (sent, pose, span_s);
    }

    /// The pose `lead_s` after the newest sample, which the curve leaves without a step. As far as
    /// the next sample is due it is a straight line, as it will be once that sample has come.
    pub(super) fn ahead(&self, lead_s: f64) -> Pose {
        let Motion { pos, vel, acc } = self.best;
        let curved_s = lead_s.max(self.gap_s);
        let eased = (pos - self.newest.pos) * (lead_s / self.span_s).min(1.0);
        let bent = acc * (lead_s * curved_s / 2.0 / (1.0 + curved_s / (2.0 * STRAIGHTEN_S)));
        Pose {
            pos: self.newest.pos + eased + vel * lead_s + bent,
            rot: rotation_of(self.spin * lead_s) * self.newest.rot,
            ..self.newest
        }
    }

    fn correct(&mut self, pos: DVec3, span_s: f64, heading: DVec3) {
        for (index, (filter, gains)) in self.filters.iter_mut().zip(GAINS).enumerate() {
            let expected = filter.pos_after(span_s);
            let miss = pos - expected;
            let along = miss.dot(heading);
            let parts = [along.abs(), (miss - heading * along).length()];
            for (records, part) in self.records.iter_mut().zip(parts) {
                records[index] = records[index] * RECORD_KEPT + part;
            }
            // A sample close on the heels of the last must not pass for a violent change.
            let rate = span_s.max(self.span_s.min(4.0 * span_s + 0.01) / 2.0).recip();
            *filter = Motion {
                pos: expected + miss * gains[0],
                vel: filter.vel + filter.acc * span_s + miss * (gains[1] * rate),
                acc: filter.acc + miss * (gains[2] * rate * rate),
            };
        }
    }

    fn weighed(&self, heading: DVec3) -> Motion {
        let [along, across] = self.records.map(|records| {
            let records = records.map(|record| record + f64::MIN_POSITIVE);
            let best = records.into_iter().fold(f64::INFINITY, f64::min);
            let weights = records.map(|record| (best / record).powi(SHARPNESS));
            let total: f64 = weights.iter().sum();
            weights.map(|weight| weight / total)
        });
        let mix = |part: &dyn Fn(&Motion) -> DVec3| -> DVec3 {
            let weighted = self.filters.iter().enumerate().map(|(index, filter)| {
                let forward = heading * part(filter).dot(heading);
                forward * along[index] + (part(filter) - forward) * across[index]
            });
            weighted.sum()
        };
        let origin = self.filters[0].pos;
        Motion {
            pos: origin + mix(&|filter| filter.pos - origin),
            vel: mix(&|filter| filter.vel),
            acc: mix(&|filter| filter.acc),
        }
    }
}
