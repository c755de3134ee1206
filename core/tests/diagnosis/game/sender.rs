//! Samples the movement and stamps it.

use snapscope_core::DVec3;

use super::{Dice, Game, Spell, spell_at};

#[derive(Clone, Debug, Default)]
pub struct Sender {
    pub hz: f64,
    /// How much faster than true time the sender's clock runs.
    pub drift: f64,
    /// Added to every interval.
    pub work_s: f64,
    /// Added to every interval at random, at most.
    pub wobble_s: f64,
    pub stalls: Vec<Spell>,
    /// After a stall the world goes on from where it stood, and does not catch up.
    pub loses_time: bool,
    /// Snapshots are made, but discarded before they are numbered.
    pub throttled: Vec<Spell>,
    /// The world moves only this often, whatever the stamps say.
    pub physics_hz: Option<f64>,
    pub stamp_noise_s: f64,
    pub sample_noise_s: f64,
    /// A share of the stamps, and by how much they are early.
    pub early_stamps: (f64, f64),
    /// The first entity is relayed from an owner whose uplink has this much jitter.
    pub relay_jitter_s: Option<f64>,
    pub grid: Option<f64>,
    /// The rounding error is carried over to the next snapshot.
    pub carries_error: bool,
    pub only_changes: bool,
    /// The first entity is in only one of this many snapshots.
    pub first_every: Option<u64>,
    /// The chance that an entity is left out of a snapshot, for want of room.
    pub crowded_out: f64,
    pub flags_teleports: bool,
    /// Poses follow this much later than the clock's messages, on a stream of their own.
    pub poses_later_s: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub entity: usize,
    pub pos: DVec3,
    pub yaw: f64,
    pub origin: Option<f64>,
    pub leapt: bool,
}

#[derive(Clone, Debug)]
pub struct Packet {
    /// In true time: when it leaves, then when it arrives.
    pub at: f64,
    pub read_at: f64,
    pub stamp: f64,
    pub seq: u64,
    pub tick: u64,
    pub stream: u8,
    pub states: Vec<State>,
}

impl Sender {
    pub fn tick_hz(&self) -> f64 {
        self.physics_hz.unwrap_or(self.hz * (60.0 / self.hz).ceil())
    }

    pub(super) fn send(&self, game: &Game, dice: &mut Dice) -> Vec<Packet> {
        let mut packets = Vec::new();
        let mut last = vec![(DVec3::NAN, 0); game.entities.len()];
        let mut errors = vec![DVec3::ZERO; game.entities.len()];
        let mut now = 0.0;
        let mut seq = 0;
        let mut lost_s = 0.0;
        while now < game.seconds * (1.0 + self.drift) {
            now += 1.0 / self.hz + self.work_s + dice.unit() * self.wobble_s;
            if let Some((start, length)) = spell_at(&self.stalls, now) {
                lost_s += if self.loses_time { start + length - now } else { 0.0 };
                now = start + length;
            }
            if spell_at(&self.throttled, now).is_some() {
                continue;
            }
            let tick = ((now - lost_s) * self.tick_hz() + 1e-6).floor();
            let sampled = self.physics_hz.map_or(now - lost_s, |hz| tick / hz);
            let sampled = sampled + dice.around(self.sample_noise_s);
            let mut states = Vec::new();
            for (entity, motion) in game.entities.iter().enumerate() {
                let relayed = self.relay_jitter_s.filter(|_| entity == 0);
                let origin = relayed.map(|jitter_s| {
                    let missed = dice.around(jitter_s) > 0.003;
                    sampled - f64::from(1 + u8::from(missed)) / self.hz
                });
                let moment = origin.unwrap_or(sampled);
                let carrier = motion.rides.map(|parent| game.entities[parent].pos(moment));
                let exact = motion.pos(moment) + carrier.unwrap_or_default() + errors[entity];
                let pos = self.grid.map_or(exact, |grid| (exact / grid).round() * grid);
                if self.carries_error {
                    errors[entity] = exact - pos;
                }
                let waits = entity == 0 && seq % self.first_every.unwrap_or(1) != 0;
                let is_unchanged = self.only_changes && pos == last[entity].0;
                let is_crowded_out = self.crowded_out > 0.0 && dice.chance(self.crowded_out);
                if !waits && !is_unchanged && !is_crowded_out && motion.is_in_view(moment) {
                    let leaps = motion.leaps_by(moment);
                    let leapt = self.flags_teleports && leaps != last[entity].1;
                    last[entity] = (pos, leaps);
                    states.push(State { entity, pos, yaw: motion.yaw(moment), origin, leapt });
                }
            }
            let early_s = if dice.chance(self.early_stamps.0) { self.early_stamps.1 } else { 0.0 };
            let stamp = now + dice.around(self.stamp_noise_s) - early_s;
            let at = now / (1.0 + self.drift);
            let packet =
                Packet { at, read_at: at, stamp, seq, tick: tick as u64, stream: 0, states };
            if let Some(later_s) = self.poses_later_s {
                packets.push(Packet { states: Vec::new(), ..packet.clone() });
                packets.push(Packet { at: at + later_s, stream: 1, ..packet });
            } else {
                packets.push(packet);
            }
            seq += 1;
        }
        packets
    }
}
