//! Gives a game the habits of real ones. None of them is a fault, and none may hide one.

use super::{Game, Motion, Shape};

pub const HABITS: [&str; 10] = [
    "changes-only",
    "extrapolates",
    "shots",
    "out-of-view",
    "whole-numbers",
    "no-stamps",
    "no-seq",
    "no-clock",
    "read-once-a-frame",
    "priorities",
];

impl Game {
    pub fn adopt(&mut self, habit: &str) {
        let interval_s = self.interval_s();
        match habit {
            "changes-only" => {
                let shape = Shape::StopGo(self.dice.within(0.5..3.0), self.dice.within(0.5..3.0));
                self.entities.push(Motion::of(shape, &mut self.dice));
                self.sender.only_changes = true;
                self.client.inserts_hold_keys = true;
                // It would run on past every stop.
                self.client.extrapolates_s = 0.0;
            }
            "extrapolates" => {
                let shapes = [Shape::Circle, Shape::Line];
                self.entities = Vec::from(shapes.map(|shape| Motion::of(shape, &mut self.dice)));
                self.client.extrapolates_s = self.dice.pick(&[interval_s, 1.0]);
                self.clock.delay_s = interval_s * self.dice.within(0.6..0.9);
                self.link.jitter_s = self.link.jitter_s.min(0.001);
            }
            "shots" => {
                for (start, _) in self.spells(0.0) {
                    let shape = self.dice.pick(&[Shape::Line, Shape::Bounce]);
                    let flight = Some((start, self.dice.within(0.2..2.0)));
                    self.entities.push(Motion { flight, speed: 30.0, ..Motion::new(shape) });
                }
            }
            "out-of-view" => {
                let length_s = self.dice.within(0.3..2.0);
                let out_of_view = self.spells(length_s);
                self.entities.push(Motion { out_of_view, ..Motion::random(&mut self.dice) });
            }
            "whole-numbers" => {
                let slowest =
                    self.entities.iter().map(|motion| motion.speed).fold(f64::MAX, f64::min);
                self.sender.grid = Some(slowest * interval_s / self.dice.within(15.0..40.0));
            }
            "no-stamps" => self.recording.sent = false,
            "no-seq" => self.recording.seq = false,
            "no-clock" => self.recording.clock = false,
            "read-once-a-frame" => self.recording.at_is_poll = true,
            "priorities" => {
                self.sender.crowded_out = self.dice.within(0.02..0.1);
                self.clock.delay_s = (5.0 * interval_s + 0.02).max(self.clock.delay_s);
                // Only gentle movement survives being sent seldom.
                self.entities.iter_mut().for_each(|motion| motion.shape = Shape::Circle);
            }
            _ => panic!("no such habit: {habit}"),
        }
    }
}
