//! One entity: where it was sent, and where it was drawn.

use std::ops::Range;

use glam::DVec3;

use super::{Scene, Shot, Stream, Trail, filter::Filter, follow, shot, stream::Packet};
use crate::{
    capture::Entity,
    stats::{correlation, median_of, share, slope},
    timeline::{Path, Subject},
    trace::ORBITER,
};

/// An entity that is usually this far off its trail is drawn in some other space.
const ASTRAY_S: f64 = 0.5;

#[derive(Clone)]
pub(in crate::diagnosis) struct Actor<'a> {
    pub scene: &'a Scene<'a>,
    pub subject: Subject,
    /// None where there are no poses, and the actor is the clock itself, moving along a line.
    pub entity: Option<&'a Entity>,
    pub stream: &'a Stream,
    pub trail: Trail,
    pub shots: Vec<Shot>,
    /// What has been taken off the shots as a fixed offset, if `raw` has it too.
    raw_pivot: DVec3,
    /// The filter that the game put after its interpolator.
    pub filter: Option<Filter>,
    /// By how much the recorded clock was ahead of what was drawn. The shots have it taken off.
    pub clock_lead_s: Option<f64>,
    /// The usual [`lag_s`](Self::lag_s).
    pub usual_lag_s: Option<f64>,
}

impl<'a> Actor<'a> {
    /// None for a subject that never moves or is never drawn.
    pub fn new(scene: &'a Scene<'a>, subject: Subject) -> Option<Self> {
        let simulated = &scene.timeline.capture().header().simulated;
        let is_made_up = |entity: &Entity| {
            entity.id.as_name() == Some(ORBITER) && simulated.iter().any(|part| part == "poses")
        };
        let posed = scene.timeline.entity(subject).filter(|entity| {
            let is_drawn = scene.is_replayed() || !entity.drawn.is_empty();
            entity.samples.has_positions()
                && is_drawn
                && !(scene.is_replayed() && is_made_up(entity))
        });
        let mut actor = match posed {
            Some(entity) => Self::posed(scene, subject, entity)
                .or_else(|| Self::turning_in_place(scene, subject, entity))?,
            None => Self::of_clock(scene, subject)?,
        };
        let lags_s = actor.judged().filter_map(|shot| actor.lag_s(shot));
        actor.usual_lag_s = median_of(lags_s.step_by(1 + actor.shots.len() / 4000));
        Some(actor)
    }

    pub fn judged(&self) -> impl Iterator<Item = &Shot> + Clone {
        self.shots.iter().filter(|shot| shot.is_judged)
    }

    /// Each judged shot in a range, after the one before it.
    pub fn steps(&self, shots: Range<usize>) -> impl Iterator<Item = (&Shot, &Shot)> + Clone {
        let pairs = self.shots[shots.start.saturating_sub(1)..shots.end].windows(2);
        pairs.filter(|pair| pair[1].is_judged).map(|pair| (&pair[0], &pair[1]))
    }

    pub fn all_steps(&self) -> impl Iterator<Item = (&Shot, &Shot)> + Clone {
        self.steps(0..self.shots.len())
    }

    /// The shots that show a range of keys.
    pub fn shots_of(&self, keys: Range<usize>) -> Range<usize> {
        let first_with = |key: usize| self.shots.partition_point(|shot| shot.newest < key);
        first_with(keys.start)..first_with(keys.end)
    }

    /// For how long it was seen to move.
    pub fn moving_s(&self) -> f64 {
        self.judged().filter(|shot| !shot.is_held).map(|shot| shot.step_s).sum()
    }

    /// The stream and the packet that brought a key.
    pub fn packet(&self, key: usize) -> (&'a Stream, &'a Packet) {
        let (stream, place) = self.scene.place_of(self.trail.keys[key].snapshot);
        (stream, &stream.packets[place])
    }

    /// How far a shot's render clock is behind the fastest of the recent packets.
    pub fn lag_s(&self, shot: &Shot) -> Option<f64> {
        let (stream, packet) = self.packet(shot.newest);
        Some(shot.at - shot.moment()? - stream.drifted_s(shot.at) - packet.floor_s)
    }

    /// The lag that an ordinary packet needs to be in time.
    pub fn needed_lag_s(&self) -> f64 {
        self.trail.interval_s + self.stream.usual_jitter_s
    }

    /// How closely the lag follows each sample's transit, up to 1, as it does in a game that times
    /// samples by when they come. `arrival` picks that time from those of the packet and its frame.
    pub fn echo(&self, arrival: fn(f64, f64) -> f64) -> f64 {
        let keys = &self.trail.keys;
        let transit_s = |key: usize| {
            let frame = self.scene.frames.get(keys[key].read_frame)?;
            Some(arrival(self.packet(key).1.at, frame.at) - keys[key].stamp)
        };
        // The lag may jump as a sample arrives, or be what it is by the time that it is shown.
        let arriving = self.all_steps().filter(|(before, shot)| shot.newest > before.newest);
        let arriving = arriving.map(|(_, shot)| (shot.newest, shot.at - shot.shown));
        let showing = self.all_steps().filter_map(|(before, shot)| {
            let key = self.trail.locate(shot.shown);
            let share = (keys[key].stamp - before.shown) / (shot.shown - before.shown);
            (share > 0.0 && share <= 1.0)
                .then(|| (key, before.at + share * shot.step_s - keys[key].stamp))
        });
        let fit = |lags: Vec<(usize, f64)>| {
            let change = |it: &[(usize, f64)]| {
                Some((transit_s(it[1].0)? - transit_s(it[0].0)?, it[1].1 - it[0].1))
            };
            let changes =
                lags.windows(2).filter_map(change).filter(|it| it.0.abs().max(it.1.abs()) < 0.1);
            if slope(changes.clone()) < 1.3 { correlation(changes) } else { 0.0 }
        };
        // A clock that stands between steps is out of phase with frames in the same way.
        let stands = share(self.judged().map(|shot| shot.is_held && shot.error_s > 0.0)) > 0.1;
        let mut some = self.shots.iter().step_by(1 + self.shots.len() / 1001);
        let is_moved = some.any(|shot| self.raw(shot.frame).is_some_and(|raw| raw != shot.pos));
        // Nor can the timing of one packet take it back by more than the packet was off.
        let most_s = self.scene.frame_s + self.stream.high_jitter_s + 0.002;
        let jolts = self.all_steps().filter(|(_, shot)| shot.error_s > 0.0);
        let is_thrown = share(jolts.map(|(before, shot)| shot.slip_s(before) < -most_s)) > 0.2;
        if stands || is_moved || is_thrown || self.usual_miss_s() > 0.003 {
            0.0
        } else {
            fit(arriving.collect()).max(fit(showing.collect()))
        }
    }

    /// The interpolator's own output in a frame, if the game recorded it.
    pub fn raw(&self, frame: usize) -> Option<DVec3> {
        let drawn = &self.entity.filter(|_| !self.scene.is_replayed())?.drawn;
        Some(drawn.raw(drawn.row_of(frame)?)? - self.raw_pivot)
    }

    /// How far off the trail it usually is.
    pub fn usual_miss_s(&self) -> f64 {
        let shots = self.shots.iter().step_by(1 + self.shots.len() / 1000);
        median_of(shots.map(|shot| shot.miss_s)).unwrap_or(0.0)
    }

    /// Whether it is drawn so far from where it was sent that nothing can be said of it.
    pub fn is_astray(&self) -> bool {
        self.usual_miss_s() > ASTRAY_S
    }

    fn of_clock(scene: &'a Scene<'a>, subject: Subject) -> Option<Self> {
        let place = |moment: f64| DVec3::X * (moment - scene.run.start_at);
        let trail = Trail::new(scene, subject, |_, _, stamp| Some((stamp, place(stamp))))?;
        let shown = |frame| scene.playback.moment(subject, frame)?.shown().map(place);
        Self::along(scene, subject, None, trail, shot::take(scene, subject, shown))
    }

    fn turning_in_place(scene: &'a Scene<'a>, subject: Subject, entity: &Entity) -> Option<Self> {
        let mut actor = turns(entity).then(|| Self::of_clock(scene, subject))??;
        // Where nothing moves, the shown moment is a mere guess without a clock.
        actor.shots.iter_mut().filter(|shot| shot.clock.is_none()).for_each(|it| it.error_s = 0.0);
        Some(actor)
    }

    fn posed(scene: &'a Scene<'a>, subject: Subject, entity: &'a Entity) -> Option<Self> {
        let shots = || shot::take(scene, subject, |frame| scene.playback.pos(subject, frame));
        let along = |trail| Self::along(scene, subject, Some(entity), trail, shots());
        let pos = |row| entity.samples.pos(row);
        let trail = Trail::new(scene, subject, |row, _, stamp| Some((stamp, pos(row)?)));
        let mut actor = trail.and_then(along);

        // Samples may be in the parent's space.
        if let Some((parent, path)) = parent_of(scene, entity) {
            let carried = |row: usize, _, stamp: f64| {
                let sample = path.count_up_to(stamp).saturating_sub(1);
                let rot = parent.samples.pose(path.row(sample)).rot;
                let is_aboard = entity.samples.parent(row).is_some();
                Some((stamp, if is_aboard { path.at(stamp)? + rot * pos(row)? } else { pos(row)? }))
            };
            let distance = |it: &Self| it.usual_miss_s() * it.trail.speed;
            let both = [actor, Trail::new(scene, subject, carried).and_then(along)];
            actor = both.into_iter().flatten().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        let mut actor = actor?;

        // A game may play by a better clock than the stamps.
        if actor.error_s() > 0.0 && !scene.is_replayed() {
            let others = other_stamps(&actor, entity).into_iter().filter_map(|stamps| {
                along(Trail::new(scene, subject, |row, _, _| Some((stamps[row]?, pos(row)?)))?)
            });
            let fits_better = |other: &Self| other.error_s() < 0.3 * actor.error_s();
            actor = others.into_iter().find(fits_better).unwrap_or(actor);
        }
        Some(if scene.is_replayed() { actor } else { actor.without_pivot().without_filter() })
    }

    fn along(
        scene: &'a Scene<'a>,
        subject: Subject,
        entity: Option<&'a Entity>,
        trail: Trail,
        mut shots: Vec<Shot>,
    ) -> Option<Self> {
        let (stream, _) = scene.place_of(trail.keys[trail.keys.len() / 2].snapshot);
        shots.retain(|shot| shot.frame >= trail.keys[0].reached_frame);
        shots.first_mut()?.is_judged = false;
        let (filter, clock_lead_s, usual_lag_s) = (None, None, None);
        let actor = Self {
            scene,
            subject,
            entity,
            stream,
            trail,
            shots,
            raw_pivot: DVec3::ZERO,
            filter,
            clock_lead_s,
            usual_lag_s,
        };
        Some(actor.followed())
    }

    fn followed(mut self) -> Self {
        let lead_s = self.clock_lead_s.take().unwrap_or(0.0);
        self.shift_clock(lead_s);
        follow::follow(&self.trail, &mut self.shots);
        self.clock_lead_s = follow::clock_lead_s(&self.trail, &self.shots);
        self.shift_clock(-self.clock_lead_s.unwrap_or(0.0));
        shot::judge(&self.trail, &mut self.shots);
        self
    }

    fn shift_clock(&mut self, by_s: f64) {
        if by_s != 0.0 {
            self.shots.iter_mut().flat_map(|shot| &mut shot.clock).for_each(|clock| *clock += by_s);
        }
    }

    fn error_s(&self) -> f64 {
        self.shots.iter().map(|shot| shot.error_s).sum()
    }

    /// A model is often drawn at a fixed offset from the position that is sent.
    fn without_pivot(self) -> Self {
        let miss_s = self.usual_miss_s();
        if miss_s < 0.005 {
            return self;
        }
        let offset_by = |moment: &dyn Fn(&Shot) -> Option<f64>| {
            let offsets = self.judged().filter_map(|it| Some(it.pos - self.trail.at(moment(it)?)));
            Some(offsets.clone().sum::<DVec3>() / offsets.count() as f64)
                .filter(|it| it.is_finite())
        };
        let behind_newest = |shot: &Shot| Some(self.trail.keys[shot.newest].stamp - 0.08);
        let offsets = [
            offset_by(&|shot| shot.clock),
            offset_by(&|shot| Some(shot.shown)),
            offset_by(&behind_newest),
        ];
        let moved = offsets.into_iter().flatten().map(|offset| {
            let raw_has_it = self.judged().all(|shot| self.raw(shot.frame) == Some(shot.pos));
            let mut moved =
                Self { raw_pivot: if raw_has_it { offset } else { DVec3::ZERO }, ..self.clone() };
            moved.shots.iter_mut().for_each(|shot| shot.pos -= offset);
            moved.followed()
        });
        let on_trail = moved.into_iter().find(|moved| moved.usual_miss_s() < 0.1 * miss_s);
        on_trail.unwrap_or(self)
    }

    fn without_filter(self) -> Self {
        let frame_s = self.scene.frame_s;
        if self.is_where_its_clock_says() {
            return self;
        }
        if self.shots.last().is_some_and(|shot| self.raw(shot.frame).is_some()) {
            let filter = Filter::from_raw(&self.shots, frame_s, |shot| self.raw(shot.frame));
            return filter.map(|filter| self.unfiltered(filter)).unwrap_or(self);
        }
        // A filter takes an entity off its trail, so taking a true one out cannot do that.
        let astray_s = |actor: &Self| actor.judged().map(|shot| shot.miss_s.min(0.01)).sum::<f64>();
        let by_shape = Filter::from_shape(&self.trail, &self.shots, frame_s)
            .map(|filter| self.unfiltered(filter))
            .filter(|unfiltered| {
                astray_s(unfiltered) <= astray_s(&self) + 1e-5 * self.shots.len() as f64
            });
        by_shape.or_else(|| Some(self.unfiltered(self.filter_by_clock()?))).unwrap_or(self)
    }

    fn is_where_its_clock_says(&self) -> bool {
        let clocks = self.judged().filter(|shot| shot.is_free).map(|shot| (shot.clock, shot.shown));
        let agrees =
            |(clock, shown): (Option<f64>, f64)| clock.is_some_and(|it| (it - shown).abs() < 0.002);
        self.clock_lead_s.is_none() && share(clocks.map(agrees)) > 0.8
    }

    fn unfiltered(&self, filter: Filter) -> Self {
        let mut actor = Self { filter: Some(filter), ..self.clone() };
        for (index, pair) in self.shots.windows(2).enumerate() {
            let input = self.raw(pair[1].frame).unwrap_or(filter.input(&pair[0], &pair[1]));
            // Rounding errors must not hide that the input stood still.
            let before = actor.shots[index].pos;
            let is_still = input.distance(before) < 0.05 * self.trail.speed * pair[1].step_s;
            actor.shots[index + 1].pos = if is_still { before } else { input };
        }
        actor.followed()
    }

    /// The filter that would leave it behind its recorded clock, unless plain delay is shown to.
    fn filter_by_clock(&self) -> Option<Filter> {
        let lead_s = self.clock_lead_s.filter(|lead_s| (0.012..0.5).contains(lead_s))?;
        let delay_s = self.scene.declared_delay_s(self.shots[0].frame);
        let off_s =
            |shot: &Shot| Some(shot.pos.distance(self.trail.at(shot.clock?)) / self.trail.speed);
        let free = self.judged().filter(|shot| shot.is_free);
        let is_exact = share(free.filter_map(off_s).map(|off_s| off_s < 2e-4)) > 0.98;
        let turning = self
            .trail
            .keys
            .iter()
            .map(|key| self.trail.turn_at(key.stamp) > 0.01 * self.trail.speed);
        if is_exact && share(turning) > 0.02
            || delay_s.is_some_and(|delay_s| (delay_s - lead_s).abs() < 0.003)
        {
            return None;
        }
        Filter::from_raw(&self.shots, self.scene.frame_s, |shot| {
            Some(self.trail.at(shot.clock? + lead_s))
        })
    }

    /// What it rides on, if anything.
    pub fn parent(&self) -> Option<Subject> {
        parent_subject(self.scene, self.entity?)
    }
}

fn turns(entity: &Entity) -> bool {
    let rot = |row| entity.samples.pose(row).rot;
    entity.samples.has_rotations()
        && (1..entity.samples.len()).filter(|&row| rot(row) != rot(row - 1)).count()
            > entity.samples.len() / 2
}

fn parent_subject(scene: &Scene<'_>, entity: &Entity) -> Option<Subject> {
    let id = entity.samples.parent(entity.samples.len().checked_sub(1)?)?;
    scene.bearer(&id, *entity.samples.snapshots().last()?).filter(|_| id != entity.id)
}

fn parent_of<'a>(scene: &Scene<'a>, entity: &Entity) -> Option<(&'a Entity, Path<'a>)> {
    let parent = parent_subject(scene, entity)?;
    scene.timeline.entity(parent).zip(scene.timeline.path(parent))
}

/// For each row, its stamp by the owner's clock, by the tick, or without stamps by even spacing.
fn other_stamps(actor: &Actor<'_>, entity: &Entity) -> Vec<Vec<Option<f64>>> {
    let places = entity.samples.snapshots().iter().map(|&it| actor.scene.place_of(it as usize));
    let spread = |counts: Vec<Option<f64>>| {
        let keys = &actor.trail.keys;
        let (first, last) = (keys.first()?, keys.last()?);
        let (from, to) = (counts[first.row]?, counts[last.row]?);
        let step_s = Some((last.stamp - first.stamp) / (to - from)).filter(|it| it.is_normal())?;
        Some(counts.iter().map(|&count| Some(first.stamp + (count? - from) * step_s)).collect())
    };
    let origins: Vec<_> = (0..entity.samples.len()).map(|row| entity.samples.origin(row)).collect();
    let ticks = places.clone().map(|(stream, place)| Some(stream.packets[place].tick? as f64));
    let numbers = places.map(|(stream, place)| {
        let number = place as f64 + stream.packets[place].lost_before as f64;
        (!actor.scene.run.has_stamps).then_some(number)
    });
    [Some(origins), spread(ticks.collect()), spread(numbers.collect())]
        .into_iter()
        .flatten()
        .collect()
}
