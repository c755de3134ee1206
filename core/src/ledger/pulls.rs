//! How far each correction moved the entity, and which of them a player could see.
//!
//! That is seldom the `error` at the server's tick. An error of velocity grows with each step that is
//! re-enacted, and a game that re-enacts nothing throws its whole lead away.

use std::ops::Range;

use glam::DVec3;

use super::{
    offsets::{Jump, Offsets},
    recorded::{Corrected, Sides},
    replays::{Replay, correction_at, has_replay_at},
    snaps,
    ticks::{SAME_PLACE_M, TickRow},
};
use crate::{
    event::{Correction, ForceKind, Mode},
    timeline::Timeline,
};

/// A correction of less is not seen, however often it comes.
const LEAST_SEEN_M: f64 = 0.012;
/// With no recorded correction to vouch for it, a snap of less movement may be a frame on the edge of a tick.
const LEAST_SNAP_S: f64 = 0.006;
/// Corrections within this time are one occasion, as when one push takes several snapshots to tell.
const OCCASION_S: f64 = 0.5;
/// An occasion that adds up to this far, and to this much movement, is seen by itself.
const PLAIN_M: f64 = 0.75;
const PLAIN_S: f64 = 0.15;
/// A lesser one counts only if they keep coming: if those within this time of it weigh this much.
const KEEP_COMING_WITHIN_S: f64 = 20.0;
const KEEP_COMING_WEIGHT: f64 = 4.0;
/// What an occasion weighs from this many metres on. So it takes two large ones, four of a hand's
/// breadth, or a dozen of a few centimetres.
const WEIGHTS: [(f64, f64); 3] = [(0.4, 2.0), (0.08, 1.0), (0.0, 0.35)];
/// Where the positions agreed but for rounding, the drawn path alone must show this much.
const LEAST_AGAINST_ERROR_M: f64 = 0.3;
/// The corrections that tell of a flagged teleport come within this time of its snapshot.
const TELEPORT_REACH_S: f64 = 0.3;
/// A game may take this long to blend an entity into or out of prediction.
const SWITCH_REACH_S: f64 = 1.0;
/// The ticks that led to a correction are sought no further back than this.
const LONGEST_DIVERGENCE_S: f64 = 1.0;
/// A correction tells of a change of course within this time.
pub(crate) const TURN_REACH_S: f64 = 0.12;
/// A pull is along the way, or against it, if the cosine between them is this large.
const ALONG_COSINE: f64 = 0.7;

/// One correction, as it moved the entity on screen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pull {
    /// When, in session time.
    pub time: f64,
    /// How far it moved the entity, in the game's units.
    pub size: f64,
    /// From where to where, if the capture tells the way. It may be shorter than `size`.
    pub moved: Option<DVec3>,
    /// That way, against the one that the entity was going.
    pub direction: Direction,
    /// Where the entity was drawn just before.
    pub pos: DVec3,
    /// The server's tick that it was corrected to.
    pub tick: Option<u64>,
    /// The rows of [`Ledger::ticks`](super::Ledger::ticks) in which the error came about.
    pub rows: Range<usize>,
    pub(crate) at: f64,
    /// The stamp of the newest sample by then.
    pub(crate) newest_sent: f64,
    /// How much its drawn velocity had changed around the moment of that sample.
    pub(crate) drawn_turn: f64,
}

/// Which way a correction moved an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Against its movement.
    Back,
    /// With its movement.
    On,
    /// To the side, or from rest.
    Aside,
    /// The capture does not tell.
    Unknown,
}

pub(super) struct Sources<'a> {
    pub timeline: &'a Timeline,
    pub sides: &'a Sides<'a>,
    pub offsets: &'a Offsets<'a>,
    pub ticks: &'a [TickRow],
    pub replays: &'a [Replay],
    pub units_per_metre: f64,
}

/// A correction of any size.
struct Found {
    at: f64,
    size: f64,
    moved: Option<DVec3>,
    tick: Option<u64>,
}

/// Whether any of `times`, which are in order, is within `reach_s` of `time`.
fn has_time_near(times: &[f64], time: f64, reach_s: f64) -> bool {
    let next = times.partition_point(|&other| other < time - reach_s);
    times.get(next).is_some_and(|&other| other < time + reach_s)
}

impl Sources<'_> {
    pub(super) fn visible_pulls(&self, judged: &[Range<f64>]) -> Vec<Pull> {
        let is_judged = |pull: &Pull| {
            let span = judged.get(judged.partition_point(|span| span.end < pull.time));
            span.is_some_and(|span| span.start < pull.time)
        };
        let teleport_times = self.teleport_times();
        let is_teleport = |pull: &Pull| {
            has_time_near(&teleport_times, pull.time, TELEPORT_REACH_S)
                || self.ticks[pull.rows.clone()].iter().any(|row| row.is_teleport)
        };
        let mut found = self.found();
        found.retain(|found| {
            found.size.is_finite() && found.size >= LEAST_SEEN_M * self.units_per_metre
        });
        found.sort_by(|a, b| a.at.total_cmp(&b.at));
        let mut pulls = Vec::from_iter(found.iter().filter_map(|found| self.pull(found)));
        pulls.retain(|pull| is_judged(pull) && !is_teleport(pull));

        self.noticed(&pulls)
    }

    /// Leaves out a few small corrections, which every game has.
    fn noticed(&self, pulls: &[Pull]) -> Vec<Pull> {
        let mut occasions = Vec::new();
        let mut rest = pulls;
        while let Some(first) = rest.first() {
            let occasion;
            (occasion, rest) =
                rest.split_at(rest.partition_point(|pull| pull.time - first.time < OCCASION_S));
            occasions.push((occasion, occasion.iter().map(|pull| pull.size).sum::<f64>()));
        }
        let weight = |&(_, size): &(_, f64)| {
            WEIGHTS
                .iter()
                .find(|(least_m, _)| size >= least_m * self.units_per_metre)
                .map_or(0.0, |&(_, weight)| weight)
        };
        let count_before = |time: f64| occasions.partition_point(|(pulls, _)| pulls[0].time < time);
        let plain = (PLAIN_M * self.units_per_metre).max(PLAIN_S * self.offsets.path.usual_speed());
        let is_noticed = |(pulls, size): &&(&[Pull], f64)| {
            let time = pulls[0].time;
            let near = &occasions[count_before(time - KEEP_COMING_WITHIN_S)
                ..count_before(time + KEEP_COMING_WITHIN_S)];
            *size >= plain || near.iter().map(weight).sum::<f64>() >= KEEP_COMING_WEIGHT
        };
        occasions.iter().filter(is_noticed).flat_map(|(pulls, _)| pulls.iter().cloned()).collect()
    }

    /// From the best that was recorded: the re-enacted steps, the corrections, or what was drawn.
    fn found(&self) -> Vec<Found> {
        let corrections = &self.sides.client.corrections;
        if corrections.is_empty() && self.replays.is_empty() {
            let found = |Jump { at, moved }| Found {
                at,
                size: moved.length(),
                moved: Some(moved),
                tick: None,
            };
            return self.unrecorded().into_iter().map(found).collect();
        }
        let of_replay = |replay: &Replay| Found {
            at: replay.at,
            size: replay.moved.length(),
            moved: Some(replay.moved),
            tick: correction_at(&self.sides.client, replay.at)
                .and_then(|correction| correction.tick),
        };
        let mut found = Vec::from_iter(self.replays.iter().map(of_replay));
        let bare =
            corrections.iter().filter(|corrected| !has_replay_at(self.replays, corrected.event.at));
        // Those that only confirm a prediction must not cut short the easing of one before.
        let erring =
            bare.clone().map(|corrected| corrected.event).filter(|event| !self.is_rounding(event));
        let erring_ats = Vec::from_iter(erring.map(|event| event.at));
        for corrected in bare {
            let next_at =
                erring_ats.get(erring_ats.partition_point(|&at| at <= corrected.event.at));
            found.extend(self.of_correction(corrected, next_at.copied().unwrap_or(f64::INFINITY)));
        }
        found
    }

    /// Snaps are the surer sign, and a game that eases its corrections has none.
    fn unrecorded(&self) -> Vec<Jump> {
        let least = (LEAST_SEEN_M * self.units_per_metre)
            .max(LEAST_SNAP_S * self.offsets.path.usual_speed());
        let snaps = snaps::of(self.timeline, self.sides.entity, least);
        let mut jumps = if snaps.is_empty() { self.offsets.returns() } else { snaps };
        let switch_ats = self.switch_ats();
        jumps.retain(|jump| !has_time_near(&switch_ats, jump.at, SWITCH_REACH_S));
        jumps
    }

    /// When the game began or ceased to predict it, and so moved it to another timeline.
    fn switch_ats(&self) -> Vec<f64> {
        let drawn = &self.sides.entity.drawn;
        let is_predicted = |row: usize| drawn.mode(row) == Some(Mode::Predicted);
        let switches = (1..drawn.len()).filter(|&row| is_predicted(row) != is_predicted(row - 1));
        switches.map(|row| self.timeline.frames()[drawn.frames()[row] as usize].at).collect()
    }

    fn of_correction(&self, corrected: &Corrected<'_>, next_at: f64) -> Option<Found> {
        let correction = corrected.event;
        let &Correction { at, tick, .. } = correction;
        let by_steps =
            corrected.present.zip(correction.actual).map(|(present, actual)| actual - present.pos);
        // A correction that re-enacts nothing puts the entity where the server had it.
        let by_steps =
            by_steps.filter(|_| correction.depth == Some(0) && !self.is_rounding(correction));
        let on_screen =
            [self.eased_offset_jump(at), self.offsets.moved_by(at, next_at)].into_iter().flatten();
        let on_screen = on_screen.max_by(|a, b| a.length().total_cmp(&b.length()));
        if self.is_rounding(correction) {
            let is_last_before_calm = next_at - at > OCCASION_S;
            let least =
                (LEAST_AGAINST_ERROR_M * self.units_per_metre).max(self.offsets.least_unvouched());
            let is_plain = |moved: &DVec3| moved.length() >= least;
            let moved = on_screen.filter(is_plain).filter(|_| is_last_before_calm)?;
            return Some(Found { at, size: moved.length(), moved: Some(moved), tick });
        }
        let error = correction
            .actual
            .zip(correction.predicted)
            .map(|(actual, predicted)| actual - predicted);
        let all = [error, on_screen].into_iter().flatten();
        let moved = by_steps.or(all.max_by(|a, b| a.length().total_cmp(&b.length())));
        let size = moved.map(DVec3::length).into_iter().chain(correction.error).reduce(f64::max)?;
        // A small part of a correction does not tell the way of the whole.
        Some(Found { at, size, moved: moved.filter(|moved| 2.0 * moved.length() > size), tick })
    }

    fn is_rounding(&self, correction: &Correction) -> bool {
        let compared = correction.actual.zip(correction.predicted).map(|(a, b)| a.distance(b));
        correction
            .error
            .or(compared)
            .is_some_and(|error| error < SAME_PLACE_M * self.units_per_metre)
    }

    /// A game that eases keeps the drawn position where it was, so its distance from `raw` jumps.
    fn eased_offset_jump(&self, at: f64) -> Option<DVec3> {
        let drawn = &self.sides.entity.drawn;
        let row = self.rows_drawn_before(at);
        let offset = |row: usize| Some(drawn.raw(row)? - drawn.pos(row));
        let before = offset(row.checked_sub(1)?)?;
        let after = offset(Some(row).filter(|&row| row < drawn.len())?)?;
        // An offset that only shrinks is of an earlier correction.
        let is_fading = after.length() <= before.length()
            && after.dot(before) >= ALONG_COSINE * after.length() * before.length();
        (!is_fading).then_some(after - before)
    }

    fn rows_drawn_before(&self, at: f64) -> usize {
        self.sides
            .entity
            .drawn
            .frames()
            .partition_point(|&frame| self.timeline.frames()[frame as usize].at < at)
    }

    fn pull(&self, found: &Found) -> Option<Pull> {
        let entity = self.sides.entity;
        let (_, newest) = self.sides.newest_snapshot(self.timeline.capture(), found.at)?;
        let tick = found.tick.or(newest.tick);
        let path = &self.offsets.path;
        let newest_sent = self.timeline.capture().stamp_or_arrival(newest);
        // One that the server holds stands still there, so its way is that in which it is drawn ahead.
        let pos = entity.drawn.pos(self.rows_drawn_before(found.at).checked_sub(1)?);
        let velocity = path.velocity_at(self.offsets.shown_at(found.at));
        let way = if path.is_brisk(velocity) { velocity } else { self.drawn_velocity(found.at) };
        let direction =
            match found.moved.map(|moved| moved.normalize_or_zero().dot(way.normalize_or_zero())) {
                None => Direction::Unknown,
                Some(_) if !path.is_brisk(way) => Direction::Aside,
                Some(cosine) if cosine <= -ALONG_COSINE => Direction::Back,
                Some(cosine) if cosine >= ALONG_COSINE => Direction::On,
                Some(_) => Direction::Aside,
            };
        Some(Pull {
            time: self.timeline.runs()[entity.run].time_of(found.at),
            size: found.size,
            moved: found.moved,
            direction,
            pos,
            tick,
            rows: tick.map_or(0..0, |tick| self.rows_leading_to(tick)),
            at: found.at,
            newest_sent,
            drawn_turn: self.drawn_turn(found.at, newest_sent),
        })
    }

    fn drawn_turn(&self, at: f64, newest_sent: f64) -> f64 {
        let ahead_s = (self.offsets.shown_at(at) - newest_sent).max(0.0);
        let reach_s = TURN_REACH_S + self.offsets.path.interval_s();
        let after_at = (at - ahead_s + reach_s).min(at);
        self.drawn_velocity(at - ahead_s - reach_s).distance(self.drawn_velocity(after_at))
    }

    fn drawn_velocity(&self, at: f64) -> DVec3 {
        /// Longer than a tick, for a game that draws only whole ones.
        const OVER_S: f64 = 0.1;
        let pos_at =
            |at: f64| self.sides.entity.drawn.pos(self.rows_drawn_before(at).saturating_sub(1));
        (pos_at(at) - pos_at(at - OVER_S)) / OVER_S
    }

    /// From just after the client last heard that it was right, or was put right.
    fn rows_leading_to(&self, server_tick: u64) -> Range<usize> {
        let end = self.ticks.partition_point(|row| row.server_tick <= server_tick);
        let Some((last, earlier)) = self.ticks[..end].split_last() else { return 0..0 };
        let is_settled = |row: &TickRow| {
            let was_right = row.sent.is_some_and(|sent| {
                sent.distance(row.predicted) <= SAME_PLACE_M * self.units_per_metre
            });
            (was_right && row.difference.is_none())
                || row.is_corrected
                || last.time - row.time > LONGEST_DIVERGENCE_S
        };
        earlier.iter().rposition(is_settled).map_or(0, |settled| settled + 1)..end
    }

    /// When the snapshots that flag a teleport came, and when the client recorded one.
    fn teleport_times(&self) -> Vec<f64> {
        let Sides { entity, client, .. } = self.sides;
        let flagged = (0..entity.samples.len()).filter(|&row| entity.samples.is_teleport(row));
        let arrivals = flagged.map(|row| {
            self.timeline.capture().snapshots()[entity.samples.snapshots()[row] as usize].at
        });
        let own = client.forces.iter().filter(|force| force.kind == Some(ForceKind::Teleport));
        let run = &self.timeline.runs()[entity.run];
        let mut times =
            Vec::from_iter(arrivals.chain(own.map(|force| force.at)).map(|at| run.time_of(at)));
        times.sort_by(f64::total_cmp);
        times
    }
}
