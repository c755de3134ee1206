//! Delays, drops and repeats packets.

use super::{Dice, Spell, sender::Packet, spell_at};

#[derive(Clone, Debug, Default)]
pub struct Link {
    pub latency_s: f64,
    pub jitter_s: f64,
    /// Jitter is exponential, not uniform.
    pub has_tail: bool,
    pub loss: f64,
    /// A share of the packets, and how much later they come.
    pub stragglers: (f64, f64),
    /// A share of the packets, and how much later their copy comes.
    pub copies: (f64, f64),
    /// What is sent in these is lost.
    pub blackouts: Vec<Spell>,
    /// What is sent in these comes at their end.
    pub stalls: Vec<Spell>,
    /// From when, over how long and by how much the latency rises.
    pub rise: Option<(f64, f64, f64)>,
}

impl Link {
    pub(super) fn carry(&self, sent: Vec<Packet>, dice: &mut Dice) -> Vec<Packet> {
        let mut arrived = Vec::new();
        for (index, mut packet) in sent.into_iter().enumerate() {
            let left = packet.at;
            if dice.chance(self.loss) || spell_at(&self.blackouts, left).is_some() {
                continue;
            }
            let noise = if self.has_tail { -0.5 * (1.0 - dice.unit()).ln() } else { dice.unit() };
            packet.at = match spell_at(&self.stalls, left) {
                Some((start, length)) => (start + length) * 0.995 + left * 0.005,
                None => left + noise * self.jitter_s,
            };
            packet.at += self.latency_s;
            if let Some((from, over_s, by_s)) = self.rise {
                packet.at += by_s * ((left - from) / over_s).clamp(0.0, 1.0);
            }
            if index > 0 && dice.chance(self.stragglers.0) {
                packet.at += self.stragglers.1 * dice.within(0.85..1.15);
            }
            if dice.chance(self.copies.0) {
                arrived.push(Packet { at: packet.at + self.copies.1, ..packet.clone() });
            }
            arrived.push(packet);
        }
        arrived.sort_by(|a, b| a.at.total_cmp(&b.at));
        arrived
    }
}
