//! Reads packets, interpolates, and lets the rest of the game at the result.

use std::f64::consts::{PI, TAU};

use snapscope_core::{DVec3, event::Mode};

use super::{Dice, Game, Spell, clock::Running, sender::Packet, spell_at};

#[derive(Clone, Debug, Default)]
pub struct Client {
    pub fps: f64,
    /// The share by which frame times vary.
    pub frame_jitter: f64,
    pub hitches: Vec<Spell>,
    /// In these it draws once a second.
    pub background: Vec<Spell>,
    /// Packets are read after drawing, so they count only in the next frame.
    pub reads_late: bool,
    pub stamps_on_receipt: bool,
    /// It times samples by the frame that read them, whatever their stamps say.
    pub times_by_arrival: bool,
    /// In these it throws the first entity's samples away.
    pub deaf: Vec<Spell>,
    /// The buffer is kept in order of arrival.
    pub appends: bool,
    pub cap: Option<usize>,
    pub is_spline: bool,
    pub extrapolates_s: f64,
    pub snap_distance: Option<f64>,
    /// A flagged teleport is shown on arrival, and then played from the buffer like any step.
    pub teleports_early: bool,
    pub inserts_hold_keys: bool,
    /// With one key left it gives no pose.
    pub needs_two_keys: bool,
    /// It ignores the clock, and closes on the newest pose with this time constant.
    pub chases_s: Option<f64>,
    pub turns_the_long_way: bool,
    /// Riders are carried by where their parent will be this much later.
    pub carrier_ahead_s: f64,
    pub smoothing_s: Option<f64>,
    /// The smoothing is a critically damped spring.
    pub is_springy: bool,
    /// A packet that is not the newest is shown at once, for one frame.
    pub flashes_old: bool,
    pub meddler: Option<Meddler>,
    /// The camera moves only this often.
    pub camera_hz: Option<f64>,
}

/// A second writer of the first entity's position.
#[derive(Clone, Copy, Debug)]
pub enum Meddler {
    /// Physics pulls it down at this speed until the next packet resets it.
    Sinks(f64),
    /// This many times a second, prediction puts it at the newest pose.
    Predicts(f64),
    /// This many times a second, physics moves it on by a step that the next frame undoes.
    Steps(f64),
}

#[derive(Clone, Copy)]
struct Key {
    stamp: f64,
    pos: DVec3,
    yaw: f64,
    leapt: bool,
}

#[derive(Clone, Copy)]
pub struct Figure {
    pub pos: DVec3,
    pub raw: DVec3,
    velocity: DVec3,
    pub yaw: f64,
    pub mode: Mode,
}

pub struct Picture {
    pub at: f64,
    pub dt: f64,
    pub clock: Option<f64>,
    pub rate: f64,
    pub buffered: usize,
    pub camera: DVec3,
    pub figures: Vec<Option<Figure>>,
}

impl Client {
    pub(super) fn play(
        &self,
        game: &Game,
        mut packets: Vec<Packet>,
        dice: &mut Dice,
    ) -> (Vec<Packet>, Vec<Picture>) {
        let mut buffers = vec![Vec::new(); game.entities.len()];
        let mut figures: Vec<Option<Figure>> = vec![None; game.entities.len()];
        let (mut running, mut pictures) = (Running::default(), Vec::new());
        let (mut now, mut read, mut last_read_at) = (dice.unit() / self.fps, 0, 0.0);
        while now < game.seconds {
            let before = now;
            now = self.next_frame(now, dice);
            let dt = (now - before) * (1.0 + game.clock.dt_error);
            let dt = dt.min(game.clock.max_dt_s.unwrap_or(dt));
            let due = if self.reads_late { before } else { now };
            let mut leaps = Vec::new();
            while let Some(packet) = packets.get_mut(read).filter(|packet| packet.at <= due) {
                (packet.read_at, last_read_at, read) = (now, now, read + 1);
                if game.recording.is_f32 {
                    packet.stamp = coarsened(game, packet.stamp);
                }
                if self.stamps_on_receipt {
                    packet.stamp = packet.at;
                }
                let stamp = if self.times_by_arrival {
                    now + (packet.at - now) * 1e-3
                } else {
                    packet.stamp
                };
                if packet.stream == 0 {
                    let by_frame = game.clock.steering == super::Steering::EveryPacket;
                    running.hear(
                        &game.clock,
                        stamp,
                        if by_frame || self.times_by_arrival { now } else { packet.at },
                    );
                }
                let is_deaf = spell_at(&self.deaf, now).is_some();
                for state in packet.states.iter().filter(|state| state.entity > 0 || !is_deaf) {
                    let (pos, yaw, leapt) = (state.pos, state.yaw, state.leapt);
                    let key = Key { stamp, pos, yaw, leapt };
                    let is_old =
                        buffers[state.entity].last().is_some_and(|it: &Key| it.stamp > key.stamp);
                    let flashes = leapt && self.teleports_early || is_old && self.flashes_old;
                    self.store(&mut buffers[state.entity], key, game.interval_s());
                    leaps.extend(flashes.then_some((state.entity, pos)));
                }
            }
            running.advance(&game.clock, now, dt);
            let clock = running.time.map(|time| read_clock(game, time, dice));
            for (index, buffer) in buffers.iter_mut().enumerate() {
                let (Some(clock), Some(&newest)) = (clock, buffer.last()) else { continue };
                let motion = &game.entities[index];
                let is_shown = motion.is_in_view(clock - game.interval_s())
                    && motion.is_in_view(clock + game.interval_s());
                if !is_shown {
                    figures[index] = None;
                    continue;
                }
                let old = figures[index];
                let Some(mut new) = self.sample(buffer, clock).or(old) else { continue };
                if motion.flight.is_some() {
                    new.raw = motion.pos(clock);
                    new.mode = Mode::Extrapolated;
                }
                let ease = |from: DVec3, to, over_s: f64| from.lerp(to, (dt / over_s).min(1.0));
                if let Some(over_s) = self.chases_s {
                    new.raw = ease(old.map_or(newest.pos, |old| old.raw), newest.pos, over_s);
                }
                if let Some(parent) = game.entities[index].rides {
                    let carrier = |ahead_s| game.entities[parent].pos(clock + ahead_s);
                    new.raw += carrier(self.carrier_ahead_s) - carrier(0.0);
                }
                new.raw = leaps.iter().find(|leap| leap.0 == index).map_or(new.raw, |leap| leap.1);
                let smoothed = self.smoothing_s.zip(old);
                new.pos = smoothed.map_or(new.raw, |(over_s, old)| ease(old.pos, new.raw, over_s));
                if let Some((over_s, old)) = smoothed.filter(|_| self.is_springy) {
                    let omega = 2.0 / over_s;
                    let off = old.pos - new.raw;
                    let pull = (old.velocity + omega * off) * dt;
                    let decay = (-omega * dt).exp();
                    (new.pos, new.velocity) =
                        (new.raw + (off + pull) * decay, (old.velocity - omega * pull) * decay);
                }
                match self.meddler.filter(|_| index == 0) {
                    Some(Meddler::Sinks(speed)) => new.pos.y -= speed * (now - last_read_at),
                    Some(Meddler::Predicts(hz)) if (now * hz).floor() > (before * hz).floor() => {
                        new.pos = newest.pos;
                    }
                    Some(Meddler::Steps(hz)) if (now * hz).floor() > (before * hz).floor() => {
                        new.pos += old.map_or(DVec3::ZERO, |old| new.raw - old.raw) / (dt * hz);
                    }
                    _ => {}
                }
                figures[index] = Some(new);
            }
            let camera_time = self.camera_hz.map_or(now, |hz| (now * hz).floor() / hz);
            pictures.push(Picture {
                at: now,
                dt,
                clock,
                rate: running.rate,
                buffered: buffers[0].len(),
                camera: game.entities[0].pos(camera_time - 0.2) + DVec3::new(0.0, 3.0, -6.0),
                figures: figures.clone(),
            });
        }
        packets.truncate(read);
        (packets, pictures)
    }

    fn next_frame(&self, now: f64, dice: &mut Dice) -> f64 {
        let next = now + (1.0 + dice.around(self.frame_jitter)) / self.fps;
        match (spell_at(&self.hitches, next), spell_at(&self.background, next)) {
            (Some((_, length)), _) => next + length,
            (_, Some(_)) => now + 1.0,
            _ => next,
        }
    }

    fn store(&self, buffer: &mut Vec<Key>, key: Key, interval_s: f64) {
        if let Some(&last) = buffer.last()
            && self.inserts_hold_keys
            && key.stamp - last.stamp > 4.0 * interval_s
        {
            buffer.push(Key { stamp: key.stamp - interval_s, leapt: false, ..last });
        }
        let place = buffer.partition_point(|held| held.stamp < key.stamp);
        if self.appends {
            let stamp = buffer.last().map_or(key.stamp, |last| last.stamp + interval_s);
            let is_swapped = (stamp - key.stamp).abs() < 3.5 * interval_s;
            buffer.push(Key { stamp: if is_swapped { stamp } else { key.stamp }, ..key });
        } else if buffer.get(place).is_none_or(|held| held.stamp != key.stamp) {
            buffer.insert(place, key);
        }
        if self.cap.is_some_and(|cap| buffer.len() > cap) {
            buffer.remove(0);
        }
    }

    fn sample(&self, buffer: &mut Vec<Key>, clock: f64) -> Option<Figure> {
        let spare = if self.cap.is_some() { 1 } else { 4 };
        let passed = buffer.iter().take_while(|key| key.stamp <= clock).count();
        let dropped = buffer.drain(..passed.saturating_sub(spare)).count();
        let next = passed - dropped;
        let figure =
            |pos, yaw, mode| Some(Figure { pos, raw: pos, velocity: DVec3::ZERO, yaw, mode });
        let from = buffer[next.saturating_sub(1)];
        let earlier = buffer[next.saturating_sub(2)];
        let slope = |a: Key, b: Key| (b.pos - a.pos) / (b.stamp - a.stamp).max(1e-9);
        let Some(&to) = buffer.get(next).filter(|_| next > 0) else {
            let ahead_s = (clock - from.stamp).clamp(0.0, self.extrapolates_s);
            let mode = if ahead_s > 0.0 { Mode::Extrapolated } else { Mode::Held };
            let pos = from.pos + slope(earlier, from) * ahead_s;
            return figure(pos, from.yaw, mode).filter(|_| !self.needs_two_keys);
        };
        let span_s = to.stamp - from.stamp;
        let fraction = (clock - from.stamp) / span_s;
        let later = *buffer.get(next + 1).unwrap_or(&to);
        let pos = if to.leapt && !self.teleports_early {
            from.pos
        } else if self
            .snap_distance
            .is_some_and(|limit| from.pos.distance_squared(to.pos) > limit * limit)
        {
            to.pos
        } else if self.is_spline && from.pos != to.pos && !(from.leapt || later.leapt) {
            let bend = |tangent: DVec3| tangent * span_s - (to.pos - from.pos);
            let bulge =
                bend(slope(earlier, to)) * (1.0 - fraction) - bend(slope(from, later)) * fraction;
            from.pos.lerp(to.pos, fraction) + bulge * fraction * (1.0 - fraction)
        } else {
            from.pos.lerp(to.pos, fraction)
        };
        let turn = to.yaw - from.yaw;
        let turn = if self.turns_the_long_way { turn } else { (turn + PI).rem_euclid(TAU) - PI };
        figure(pos, from.yaw + turn * fraction, Mode::Interpolated)
    }
}

fn coarsened(game: &Game, time: f64) -> f64 {
    let origin = game.recording.sender_origin_s;
    f64::from((time + origin) as f32) - origin
}

fn read_clock(game: &Game, time: f64, dice: &mut Dice) -> f64 {
    let time = if game.clock.is_f32 { coarsened(game, time) } else { time };
    let time = game.clock.step_s.map_or(time, |step_s| (time / step_s).floor() * step_s);
    if dice.chance(game.clock.slips) { time - 1.0 / 60.0 } else { time }
}
