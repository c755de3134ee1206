//! A simulated game with a knob for every fault. It knows nothing of how faults are recognised:
//! a sender samples movement, a link carries it, a client draws it, and a recorder writes it down.

mod client;
mod clock;
mod dice;
mod faults;
mod habits;
mod link;
mod motion;
mod recording;
mod sender;

use snapscope_core::capture::Capture;

pub use self::{
    client::*,
    clock::{Clock, Steering},
    dice::Dice,
    habits::HABITS,
    link::Link,
    motion::{Motion, Shape},
    recording::Recording,
    sender::Sender,
};

/// A start and a length, in true seconds.
pub type Spell = (f64, f64);

fn spell_at(spells: &[Spell], time_s: f64) -> Option<Spell> {
    spells.iter().copied().find(|&(start, length)| (start..start + length).contains(&time_s))
}

#[derive(Clone, Debug)]
pub struct Game {
    pub dice: Dice,
    pub seconds: f64,
    pub entities: Vec<Motion>,
    pub sender: Sender,
    pub link: Link,
    pub clock: Clock,
    pub client: Client,
    pub recording: Recording,
}

impl Game {
    /// One entity circling at 5 m/s, drawn at 60 fps and 100 ms late over a clean 40 ms link.
    pub fn plain(send_hz: f64) -> Self {
        Self {
            dice: Dice(1),
            seconds: 30.0,
            entities: vec![Motion::new(Shape::Circle)],
            sender: Sender { hz: send_hz, ..Sender::default() },
            link: Link { latency_s: 0.04, ..Link::default() },
            clock: Clock { delay_s: 0.1, ..Clock::default() },
            client: Client { fps: 60.0, ..Client::default() },
            recording: Recording::full(),
        }
    }

    /// A healthy game, in which everything that should not matter is left to chance.
    pub fn random(seed: u64) -> Self {
        let mut dice = Dice(seed.wrapping_mul(0x2545_f491_4f6c_dd1d));
        let mut game = Self::plain(dice.rate(&[10.0, 15.0, 20.0, 30.0, 32.0, 50.0, 60.0]));
        game.seconds = dice.pick(&[15.0, 30.0, 30.0, 60.0]);
        game.entities = (0..dice.pick(&[1, 1, 2, 4])).map(|_| Motion::random(&mut dice)).collect();
        if dice.chance(0.3) {
            let shape = dice.pick(&[Shape::Still, Shape::StopGo(2.3, 1.4)]);
            game.entities.push(Motion::of(shape, &mut dice));
        }
        game.link.latency_s = dice.within(0.005..0.12);
        game.link.jitter_s = dice.pick(&[0.0, 0.001, 0.003, 0.006]);
        game.link.has_tail = dice.chance(0.5);
        game.client.fps = dice.rate(&[30.0, 60.0, 60.0, 75.0, 120.0, 144.0, 240.0]);
        game.client.frame_jitter = dice.pick(&[0.0, 0.02, 0.1]);
        game.client.is_spline = dice.chance(0.15);
        game.client.extrapolates_s = if dice.chance(0.1) { 0.25 * game.interval_s() } else { 0.0 };
        game.clock.delay_s = game.interval_s() * dice.within(2.1..3.0) + dice.within(0.02..0.04);
        game.clock.steering =
            dice.pick(&[Steering::Never, Steering::Never, Steering::Gently, Steering::DeadBand]);
        game.recording = Recording::random(&mut dice);
        Self { dice, ..game }
    }

    pub fn interval_s(&self) -> f64 {
        1.0 / self.sender.hz
    }

    pub fn capture(&self) -> Capture {
        let mut dice = self.dice.clone();
        let sent = self.sender.send(self, &mut dice);
        let arrived = self.link.carry(sent, &mut dice);
        let (packets, frames) = self.client.play(self, arrived, &mut dice);
        self.recording.write(self, &packets, &frames)
    }
}
