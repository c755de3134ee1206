//! Follows an entity along its path from frame to frame, where the game recorded no usable clock.

use glam::DVec3;

use super::estimate::{Pass, Search};
use crate::{measure::is_frozen, timeline::Path};

/// A position that is this close to a moment's, in seconds of usual movement, may be taken to show it.
const SAME_PLACE_S: f64 = 2e-4;
/// Easing never quite arrives, so at a rest this is close enough.
const AT_REST_S: f64 = 0.004;
/// An entity that slows down towards its resting place from this close is easing in, and not late.
const COASTING_S: f64 = 0.15;
/// A step that is off by less than this share of the frame needs no search.
const CALM_SHARE: f64 = 0.3;
/// The usual lag is an average over about this long.
const LAG_MEMORY_S: f64 = 0.3;
/// An entity whose velocity changes by less than this share in a frame is running on.
const SAME_VELOCITY_SHARE: f64 = 0.02;
/// Where the pose has made no leap, the moment closes on its place at this many times real time, or that much slower.
const CATCH_UP_RATE: f64 = 1.5;
/// A pose that is this far from its path, in seconds of usual movement, is not on it at all.
const LOST_S: f64 = 0.5;
/// An entity that has never moved is taken to be stuck once its samples have moved on for this long.
const LONGEST_GUESSED_LAG_S: f64 = 0.5;

/// One frame of one entity.
pub(super) struct Sighting {
    pub(super) at: f64,
    /// The time since the frame before.
    pub(super) step_s: f64,
    pub(super) pos: DVec3,
    pub(super) newest_sent: f64,
    /// The moment that the frame before showed.
    pub(super) shown_before: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Follower {
    /// `at - shown`, while the entity moves.
    usual_lag_s: Option<f64>,
    /// Until it has moved, its lag is a guess. No moment is given then, since a wrong one looks like a freeze.
    guessed_lag_s: Option<f64>,
    pos: DVec3,
    velocity: DVec3,
    distance: f64,
    /// Frames in which it was nowhere near its path, less those in which it was.
    lost_frames: i64,
}

impl Follower {
    /// Whether the entity never moves, or is mostly drawn so far from its path that the moments mean nothing.
    pub(super) fn is_lost(&self) -> bool {
        self.lost_frames > 0
    }

    /// The moment that a frame shows.
    pub(super) fn follow(&mut self, path: &Path<'_>, sighting: &Sighting) -> Option<f64> {
        let Sighting { at, step_s, pos, newest_sent, shown_before } = *sighting;
        let shown_before = shown_before.or(self.guessed_lag_s.map(|lag_s| at - step_s - lag_s));
        let heading = if shown_before.is_some() { pos - self.pos } else { DVec3::ZERO };
        let search = Search { path, pos, heading, newest_sent };
        let accustomed = self.usual_lag_s.map(|lag_s| at - lag_s);
        let (shown, distance) = match shown_before {
            Some(before) => self.after(&search, before, step_s, accustomed)?,
            None => search.best_pass(accustomed).map(|pass| (pass.shown, pass.distance))?,
        };

        let is_brisk = path.is_brisk(path.velocity_at(shown));
        if heading != DVec3::ZERO && is_brisk {
            let lag_s = self.usual_lag_s.get_or_insert(at - shown);
            *lag_s += (step_s / LAG_MEMORY_S).min(1.0) * (at - shown - *lag_s);
        }
        if path.usual_speed() == 0.0 {
            self.lost_frames = 1;
        } else if heading != DVec3::ZERO {
            self.lost_frames += if distance > LOST_S * path.usual_speed() { 1 } else { -1 };
        }
        self.pos = pos;
        self.velocity = heading / step_s;
        self.distance = distance;
        let is_guess = self.usual_lag_s.is_none()
            && path.usual_speed() > 0.0
            && newest_sent - shown < LONGEST_GUESSED_LAG_S;
        self.guessed_lag_s = is_guess.then_some(at - shown);
        (!is_guess).then_some(shown)
    }

    /// The moment and the distance from the path, given the moment of the frame before.
    fn after(
        &self,
        search: &Search<'_>,
        before: f64,
        step_s: f64,
        accustomed: Option<f64>,
    ) -> Option<(f64, f64)> {
        let Search { path, pos, heading, newest_sent } = *search;
        let steady = before + step_s;
        let same_place = SAME_PLACE_S * path.usual_speed();
        let distance_at = |moment: f64| Some(pos.distance(path.at(moment)?));
        let found = |moment: f64| Some((moment, distance_at(moment)?));

        if path.usual_speed() == 0.0 {
            return Some((steady, 0.0));
        }
        // While it rests its clock is taken to run as it did, but not past samples that it waits for.
        let resting = accustomed.unwrap_or(steady).max(before);
        let is_slow = |moment| !path.is_brisk(path.velocity_at(moment));
        let waits = resting > newest_sent && !path.rests_after(newest_sent);
        let way_left = path.at(resting)? - pos;
        let is_coasting_there = heading.dot(way_left) > 0.0
            && heading.length() < self.velocity.length() * step_s
            && way_left.length() < COASTING_S * path.usual_speed();
        if !waits
            && is_slow(resting)
            && (is_coasting_there || way_left.length() <= AT_REST_S * path.usual_speed())
        {
            return found(if distance_at(steady)? <= same_place && resting < steady {
                steady
            } else {
                resting
            });
        }
        if heading == DVec3::ZERO {
            // Around a sharp turn, two frames may be in the very same place.
            let has_turned = distance_at(steady)? <= same_place / 100.0;
            let slack = (self.distance + same_place).max(path.curve_slack_at(steady));
            let creeps = is_slow(before) && distance_at(steady)? <= slack;
            return found(if steady <= newest_sent && (has_turned || creeps) {
                steady
            } else {
                before
            });
        }
        // It may have got there by a short cut, which leaves the moment behind.
        let has_cut_across = || self.distance > AT_REST_S * path.usual_speed();
        if distance_at(newest_sent)? <= same_place && (steady > newest_sent || has_cut_across()) {
            return found(newest_sent);
        }
        // Past its newest sample, an entity that keeps its velocity is extrapolated, wherever that leads.
        let change = (heading / step_s).distance(self.velocity);
        if steady > newest_sent && change < SAME_VELOCITY_SHARE * self.velocity.length() {
            return found(steady);
        }

        let is_calm = |pass: &Pass| {
            (pass.shown - steady).abs() < CALM_SHARE * step_s
                && pass.distance < 2.0 * self.distance + same_place
        };
        if let Some(near) = search.pass_near(steady).filter(is_calm) {
            return Some((near.shown, near.distance));
        }
        // The accustomed lag is the better guide, since one wrong turn would lead a steady clock astray.
        let mut best =
            search.best_pass(Some(accustomed.unwrap_or(steady).min(steady.max(newest_sent))))?;
        if best.distance > same_place {
            let other = search.best_pass(Some(steady))?;
            if other.distance < best.distance / 2.0 {
                best = other;
            }
        }
        // A curve through the samples slows down at a corner, or swings past it.
        let seems_off = best.distance > same_place
            || is_frozen(best.shown - before, step_s)
            || best.is_wrong_way;
        let is_on_a_curve = |moment: &f64| {
            *moment <= newest_sent
                && distance_at(*moment)
                    .is_some_and(|distance| distance <= path.curve_slack_at(*moment))
        };
        if let Some(moment) =
            accustomed.into_iter().chain([steady]).find(is_on_a_curve).filter(|_| seems_off)
        {
            return found(moment);
        }
        // A pose that cuts a corner is nearest to one leg and then to the other, so its own step must tell.
        let speed = best.speed.max(path.velocity_at(before).length());
        let moved_s = heading.length() / speed;
        let shown_step_s = best.shown - before;
        let leaps = shown_step_s.abs() > CATCH_UP_RATE * moved_s.max(step_s);
        if leaps && steady <= newest_sent && distance_at(steady)? < COASTING_S * path.usual_speed()
        {
            return found(before + step_s * CATCH_UP_RATE.powf(shown_step_s.signum()));
        }
        if is_frozen(shown_step_s, step_s) && best.distance > same_place && steady <= newest_sent {
            if best.distance <= path.curve_slack_at(best.shown) {
                return found(steady);
            }
            if best.distance > AT_REST_S * path.usual_speed() {
                return found(before + moved_s.min(step_s));
            }
        }
        Some((best.shown, best.distance))
    }
}
