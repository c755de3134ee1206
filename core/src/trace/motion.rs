//! Movement apart from any link, to be sent over one.

use std::{
    collections::{HashMap, HashSet},
    f64::consts::TAU,
};

use glam::{DQuat, DVec3};

use super::{numbering::stamp_or_arrival, track::Track, without_outcome};
use crate::{
    capture::{Builder, Capture},
    event::{Despawn, Event, Id, Snapshot, Spawn},
};

/// The id of the entity of [`Motion::orbit`].
pub(crate) const ORBITER: &str = "runner";

/// How some entities moved, as a loop.
///
/// ```
/// use snapscope_core::{DVec3, capture::Capture, event::{Header, Snapshot}, trace::Motion};
/// let motion = Motion::from_positions([(0.0, "ball", DVec3::ZERO), (1.0, "ball", DVec3::X)]);
/// let link = Capture::from_events(Header::new(), [Snapshot::new(0.3).sent(0.25).into()]);
/// let game = motion.unwrap().over(&link);
/// assert_eq!(game.entities()[0].samples.pos(0), Some(DVec3::X * 0.25));
/// ```
#[derive(Clone, Debug)]
pub struct Motion {
    tracks: Vec<Track>,
    start: f64,
    period_s: f64,
    /// It ends where it began, so looping takes no teleport.
    is_closed: bool,
    up: Option<String>,
    units_per_metre: Option<f64>,
}

impl Motion {
    /// One entity that circles at a runner's pace, and never rests or jumps.
    pub fn orbit() -> Self {
        const KEYS: u32 = 2000;
        const PERIOD_S: f64 = 10.0;
        const RADIUS_METRES: f64 = 10.0;
        let sample = |index| {
            let turn = f64::from(index) / f64::from(KEYS);
            (turn * PERIOD_S, DQuat::from_rotation_y(turn * TAU) * DVec3::X * RADIUS_METRES)
        };
        let track = Track::from_positions(ORBITER.into(), (0..=KEYS).map(sample).collect());
        Self {
            tracks: vec![track],
            start: 0.0,
            period_s: PERIOD_S,
            is_closed: true,
            up: Some("y".into()),
            units_per_metre: Some(1.0),
        }
    }

    /// From rows of seconds, entity and position in metres with y up, in any order. A sudden step
    /// of more than 10 m is taken for a teleport. `None` unless they span some time.
    pub fn from_positions<I: Into<Id>>(
        rows: impl IntoIterator<Item = (f64, I, DVec3)>,
    ) -> Option<Self> {
        let mut indices = HashMap::new();
        let mut paths: Vec<(Id, Vec<_>)> = Vec::new();
        for (time, id, pos) in rows.into_iter().filter(|row| row.0.is_finite() && row.2.is_finite())
        {
            let index = *indices.entry(id.into()).or_insert_with_key(|id| {
                paths.push((id.clone(), Vec::new()));
                paths.len() - 1
            });
            paths[index].1.push((time, pos));
        }
        let tracks = paths.into_iter().map(|(id, path)| Track::from_positions(id, path));
        Self::new(tracks.collect(), Some("y".into()), Some(1.0))
    }

    /// The movement that a capture's snapshots tell of, in its longest run. `None` if there is none.
    pub fn of(capture: &Capture) -> Option<Self> {
        let placed = || capture.entities().iter().filter(|it| it.samples.has_positions());
        let mut samples_by_run = vec![0; capture.run_starts.len() + 1];
        placed().for_each(|entity| samples_by_run[entity.run] += entity.samples.len());
        let run = (0..samples_by_run.len()).max_by_key(|&run| samples_by_run[run])?;
        let mut ids = HashSet::new();
        let tracks = placed().filter(|entity| entity.run == run).map(|entity| {
            let is_reborn = !ids.insert(&entity.id);
            Track::of(capture, entity, is_reborn || entity.ended_at.is_some())
        });
        Self::new(tracks.collect(), capture.header().up.clone(), capture.header().units_per_metre)
    }

    fn new(tracks: Vec<Track>, up: Option<String>, units_per_metre: Option<f64>) -> Option<Self> {
        let start = tracks.iter().map(|track| track.span().0).reduce(f64::min)?;
        let period_s = tracks.iter().map(|track| track.span().1).reduce(f64::max)? - start;
        (period_s > 0.0).then_some(Self {
            tracks,
            start,
            period_s,
            is_closed: false,
            up,
            units_per_metre,
        })
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.tracks.len()
    }

    /// `link`, with this movement in its snapshots in place of their own, labelled as simulated.
    ///
    /// Each snapshot gets the poses at its stamp. The movement begins in the second of the first
    /// stamp, and loops with a flagged teleport. Frames keep only their times.
    pub fn over(&self, link: &Capture) -> Capture {
        let mut header = link.header().clone();
        (header.up, header.units_per_metre) = (self.up.clone(), self.units_per_metre);
        header.simulated.retain(|part| part != "poses");
        header.simulated.push("poses".into());
        let mut builder = Builder::new(header);

        let starts: Vec<usize> = link.run_starts.iter().map(|start| start.snapshot).collect();
        let mut sender = None;
        for (run, event) in link.events_in_runs() {
            match without_outcome(event) {
                Some(Event::Snapshot(snapshot)) => {
                    sender.take_if(|(own_run, _)| *own_run != run);
                    let (_, sender) = sender.get_or_insert_with(|| {
                        let first = run.checked_sub(1).map_or(0, |before| starts[before]);
                        let end = starts.get(run).copied().unwrap_or(usize::MAX);
                        let snapshots = link.snapshots().range(first..end);
                        (run, Sender::new(self, snapshots.map(|it| stamp_or_arrival(link, it))))
                    });
                    sender.send(stamp_or_arrival(link, &snapshot), snapshot, &mut builder);
                }
                // These speak of the link's own entities.
                None
                | Some(Event::Spawn(_) | Event::Despawn(_) | Event::Hold(_) | Event::Input(_)) => {}
                Some(other) => builder.push(other),
            }
        }
        builder.finish().with_warnings_of(link)
    }
}

/// Plays a motion through one run.
struct Sender<'a> {
    motion: &'a Motion,
    /// Of every snapshot that arrives, in order. A teleport is flagged in the first to follow it.
    stamps: Vec<f64>,
    newest_stamp: f64,
    is_alive: Vec<bool>,
}

impl<'a> Sender<'a> {
    fn new(motion: &'a Motion, stamps: impl Iterator<Item = f64>) -> Self {
        let mut stamps: Vec<f64> = stamps.collect();
        stamps.sort_by(f64::total_cmp);
        let is_alive = vec![false; motion.tracks.len()];
        Self { motion, stamps, newest_stamp: f64::NEG_INFINITY, is_alive }
    }

    /// How often the motion has looped by `stamp`, and its own time then.
    fn lap_and_time(&self, stamp: f64) -> (f64, f64) {
        let Motion { start, period_s, .. } = *self.motion;
        let elapsed_s = stamp - self.stamps[0].floor();
        (elapsed_s.div_euclid(period_s), start + elapsed_s.rem_euclid(period_s))
    }

    fn send(&mut self, stamp: f64, mut snapshot: Snapshot, builder: &mut Builder) {
        let (lap, time) = self.lap_and_time(stamp);
        if stamp > self.newest_stamp {
            self.newest_stamp = stamp;
            self.announce(snapshot.at, time, builder);
        }
        let earlier = self.stamps.partition_point(|&other| other < stamp);
        let (lap_before, time_before) = self.lap_and_time(self.stamps[earlier.saturating_sub(1)]);
        let has_looped = lap != lap_before && !self.motion.is_closed;
        let state = |track: &Track| {
            track.state_at(time).teleport(has_looped || track.teleports_between(time_before, time))
        };
        let tracks = self.motion.tracks.iter().zip(&self.is_alive);
        let present = tracks.filter(|&(track, &is_alive)| is_alive && track.is_present(time));
        snapshot.entities = present.map(|(track, _)| state(track)).collect();
        builder.push(snapshot);
    }

    /// Despawns come first, since the same id may begin another life at once.
    fn announce(&mut self, at: f64, time: f64, builder: &mut Builder) {
        for lives in [false, true] {
            for (track, is_alive) in self.motion.tracks.iter().zip(&mut self.is_alive) {
                if track.is_present(time) == lives && std::mem::replace(is_alive, lives) != lives {
                    builder.push(if lives {
                        Event::Spawn(Spawn { at, ..track.spawn.clone() })
                    } else {
                        Despawn::new(at, &track.spawn.id).into()
                    });
                }
            }
        }
    }
}
