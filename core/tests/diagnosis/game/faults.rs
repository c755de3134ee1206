//! Turns the knobs that give a game each fault, most of them in more than one way.

use super::{Game, Meddler, Motion, Shape, Spell, Steering};

impl Game {
    /// `severity` runs from 0, just visible, to 1.
    pub fn inject(&mut self, cause: &str, severity: f64) {
        let scale = |mild: f64, severe: f64| mild + (severe - mild) * severity;
        let interval_s = self.interval_s();
        let frame_s = 1.0 / self.client.fps;
        // A gap must outlast this to be seen.
        let cover_s = self.clock.delay_s + frame_s + self.link.jitter_s;
        let way = self.dice.pick(&[0, 1, 2, 3, 4, 5]);
        match cause {
            "loss" => {
                self.link.loss = scale(0.04, 0.12);
                self.tighten(if interval_s < 0.03 { 0.008 } else { 0.35 * interval_s });
            }
            "burst-loss" => {
                let longest_s = (9.0 * interval_s).max(0.45);
                self.link.blackouts =
                    self.spells((cover_s + scale(0.02, 0.2)).min(longest_s / 1.2));
            }
            "late-packet" => {
                self.link.stragglers = (scale(0.02, 0.06), interval_s + scale(0.04, 0.15));
                self.tighten(if interval_s < 0.03 { 0.008 } else { 0.35 * interval_s });
            }
            "reordering" => {
                self.link.stragglers = (scale(0.04, 0.12), 1.5 * interval_s + self.link.jitter_s);
                self.clock.delay_s += interval_s;
                (self.client.appends, self.client.flashes_old) = (way < 4, way >= 4);
                self.clock.delay_s += if way >= 4 { 2.0 * frame_s + 0.02 } else { 0.0 };
            }
            "bunching" => self.link.stalls = self.spells(cover_s + interval_s + scale(0.03, 0.3)),
            "route-change" => {
                let from = self.seconds * self.dice.within(0.3..0.6);
                let over_s = if way % 3 == 0 { 1.5 } else { 1e-6 };
                self.link.rise = Some((from, over_s, cover_s + scale(0.04, 0.15)));
            }
            "outage" => {
                let length_s = (11.0 * interval_s).max(0.6) + scale(0.0, 2.0);
                self.link.blackouts.push((self.seconds * self.dice.within(0.3..0.6), length_s));
            }
            "periodic-stall" => {
                let period_s = self.seconds / self.dice.within(5.5..9.0);
                let length_s = cover_s + interval_s + scale(0.03, 0.15);
                let spell = |n| (2.5 + f64::from(n) * period_s + self.dice.around(0.02), length_s);
                let spells = (0..9).map(spell).collect();
                *if way % 3 == 0 { &mut self.link.blackouts } else { &mut self.link.stalls } =
                    spells;
            }
            "server-stall" => {
                self.sender.stalls = self.spells(cover_s + interval_s + scale(0.02, 0.3));
                self.sender.loses_time = way % 2 == 0;
            }
            "uneven-send" if way % 2 == 0 => {
                self.sender.wobble_s = cover_s - interval_s + scale(0.02, 0.06)
            }
            "uneven-send" => {
                self.tighten(0.2 * interval_s);
                self.sender.work_s = 0.2 * interval_s + scale(0.02, 0.05);
                self.recording.introductions = true;
            }
            "tick-aliasing" => {
                let any_ratio = self.dice.pick(&[1.0, 2.0, 3.0]) + self.dice.within(0.15..0.85);
                let ratio = self.dice.pick(&[5.0 / 3.0, 1.5, 2.5, any_ratio, any_ratio, any_ratio]);
                self.sender.physics_hz = Some(self.sender.hz * ratio);
            }
            "stale-state" if way % 2 == 0 => self.sender.relay_jitter_s = Some(scale(0.004, 0.015)),
            "stale-state" => self.sender.physics_hz = Some(self.sender.hz * scale(0.85, 0.5)),
            "wrong-stamp" => {
                let error_s = scale(0.004, 0.012).max(0.1 * interval_s).min(0.4 * interval_s);
                match way % 4 {
                    0 => self.sender.stamp_noise_s = error_s,
                    1 => self.sender.sample_noise_s = error_s,
                    2 => self.sender.early_stamps = (scale(0.08, 0.2), 0.5 * interval_s),
                    _ => {
                        (self.link.jitter_s, self.link.has_tail) = (2.0 * error_s, false);
                        self.client.stamps_on_receipt = true;
                        self.clock.delay_s += 2.0 * error_s;
                    }
                }
            }
            "idle-gap" => {
                let shape = Shape::StopGo(self.dice.within(1.5..3.0), scale(0.8, 2.5));
                self.entities[0] = Motion::of(shape, &mut self.dice);
                self.sender.only_changes = true;
                self.client.needs_two_keys = way % 2 == 0;
                self.client.inserts_hold_keys = way == 0 && self.sender.hz < 25.0;
            }
            "slow-entity" => {
                self.entities.push(Motion::random(&mut self.dice));
                let gap_s = cover_s + scale(0.01, 0.2);
                self.sender.first_every = Some((gap_s / interval_s).ceil() as u64);
            }
            "quantisation" if way % 3 == 0 => {
                self.entities[0] = Motion::of(Shape::Still, &mut self.dice);
                self.entities[0].speed = 0.03 * (100.0 + self.dice.within(0.25..0.75));
                (self.sender.grid, self.sender.carries_error) = (Some(0.03), true);
            }
            "quantisation" => {
                self.sender.grid = Some(self.entities[0].speed * interval_s * scale(0.35, 1.5));
            }
            "dropped-before-wire" => {
                self.sender.throttled = self.spells(cover_s + scale(0.02, 0.15));
                (self.recording.seq, self.recording.tick) = (true, true);
            }
            "frame-hitch" => {
                self.client.hitches = self.spells((2.0 * frame_s).max(0.03) + scale(0.0, 0.3));
                self.clock.max_dt_s = (way % 3 == 0).then_some(0.1);
                self.clock.snap_s = Some(0.1);
            }
            "frame-polling" => {
                self.client.fps = self.dice.pick(&[28.0, 33.0, 47.0]);
                self.link.jitter_s = 0.001;
                if way % 2 == 0 {
                    (self.clock.steering, self.recording.at_is_poll) =
                        (Steering::EveryPacket, true);
                } else {
                    self.tighten(0.003);
                    (self.client.reads_late, self.recording.polled) = (true, true);
                    self.recording.at_is_poll = false;
                }
            }
            "clock-skew" => {
                self.clock.steering = Steering::Never;
                if way % 3 == 0 {
                    return self.link.stalls.push((0.0, scale(0.6, 2.0)));
                }
                self.seconds = 60.0;
                let drift_s = cover_s - interval_s + scale(0.06, 0.2);
                self.sender.drift = if way % 3 == 1 { drift_s } else { -drift_s } / self.seconds;
            }
            "time-scale" => {
                self.clock.steering = Steering::Never;
                self.clock.snap_s = (way == 0).then_some(0.4);
                let error = self.dice.pick(&[-1.0, -1.0, 0.5]) * scale(0.04, 0.5);
                *if way < 4 { &mut self.clock.dt_error } else { &mut self.sender.drift } = error;
            }
            "suspended" => {
                let spell = (self.seconds * self.dice.within(0.25..0.4), scale(2.0, 6.0));
                let client = &mut self.client;
                if way % 2 == 0 { &mut client.hitches } else { &mut client.background }.push(spell);
                self.clock.max_dt_s = (way < 4).then_some(0.1);
                if way < 2 {
                    self.clock.snap_s = Some(0.5);
                }
            }
            "f32-time" => {
                let grid_s = (frame_s * scale(0.3, 1.5)).max(0.004).min(interval_s);
                self.recording.sender_origin_s = grid_s.log2().round().exp2() * 1.3 * 23_f64.exp2();
                (self.clock.is_f32, self.recording.is_f32) = (true, way < 2);
            }
            "wrong-timeline" if way % 2 == 0 => {
                self.sender.poses_later_s = Some(cover_s - interval_s + scale(0.01, 0.05));
            }
            "wrong-timeline" => self.clock.ahead_s = self.clock.delay_s + scale(0.015, 0.1),
            "stepped-clock" if way % 2 == 0 => self.clock.slips = scale(0.05, 0.4),
            "stepped-clock" => {
                self.clock.step_s = Some(frame_s * scale(1.2, 2.5).min(0.05 / frame_s))
            }
            "clock-step" => {
                let step_s = scale(0.015, 0.06).min(interval_s);
                let spells = self.spells(0.0);
                // Back and forth, so that the delay stays about right.
                let signs = [-1.0, 1.0].into_iter().cycle();
                self.clock.pushes =
                    spells.iter().zip(signs).map(|(&(at, _), sign)| (at, sign * step_s)).collect();
                self.clock.steering = Steering::Never;
            }
            "arrival-timed" => {
                self.link.jitter_s = (interval_s * scale(0.4, 0.9)).max(0.01);
                self.link.has_tail = false;
                self.client.times_by_arrival = true;
                self.client.fps = self.client.fps.max(2.5 * self.sender.hz);
                self.clock.delay_s += self.link.jitter_s;
                self.recording.sent = way % 3 > 0;
            }
            "samples-ignored" => {
                let length_s = cover_s + 4.0 * interval_s + scale(0.3, 3.0);
                self.client.deaf = vec![(self.seconds * self.dice.within(0.3..0.6), length_s)];
            }
            "delay-too-low" => {
                if way % 2 == 0 {
                    (self.link.jitter_s, self.link.has_tail) = (scale(0.03, 0.06), false);
                    self.clock.steering = Steering::Gently;
                }
                self.clock.delay_s = interval_s * scale(0.6, 0.3) - self.link.jitter_s.min(0.002);
                self.client.frame_jitter = 0.1;
            }
            "delay-too-high" => self.clock.delay_s += interval_s + scale(0.28, 0.8),
            "oscillation" => {
                self.clock.steering = Steering::Hard(scale(0.1, 0.4), self.dice.within(0.5..1.2));
                self.link.jitter_s = self.link.jitter_s.min(0.003);
            }
            "teleport" if way % 3 == 0 => {
                let shape = self.dice.pick(&[Shape::Circle, Shape::Line]);
                self.entities = vec![Motion::of(shape, &mut self.dice)];
                self.client.snap_distance = Some(self.entities[0].speed * interval_s * 1.6);
                self.link.loss = scale(0.02, 0.06);
                self.clock.delay_s += interval_s;
            }
            "teleport" => {
                self.entities[0].teleports = self.spells(0.0).iter().map(|spell| spell.0).collect();
                self.sender.flags_teleports = way % 3 == 1;
                self.client.teleports_early = true;
            }
            "overshoot" => {
                let shapes = [
                    Shape::Zigzag(self.dice.within(0.35..0.6)),
                    Shape::Strafe(0.9),
                    Shape::StopGo(0.8, 0.3),
                ];
                self.entities = vec![Motion::of(self.dice.pick(&shapes), &mut self.dice)];
                self.clock.delay_s = interval_s * self.dice.within(0.0..0.3) - scale(0.02, 0.1);
                self.client.extrapolates_s = 1.0;
            }
            "buffer-cap" => {
                let cap = self.dice.pick(&[2, 3, 4]);
                self.client.cap = Some(cap);
                self.clock.delay_s = (cap as f64 + scale(-0.3, 1.5)) * interval_s + 0.01;
                self.client.frame_jitter = 0.1;
            }
            "double-smoothing" => {
                self.client.smoothing_s = Some(frame_s + scale(0.04, 0.2));
                self.client.is_springy = way < 2;
            }
            "two-writers" => {
                let sinks = Meddler::Sinks(self.entities[0].speed * scale(0.6, 1.5));
                let predicts = Meddler::Predicts(self.client.fps * self.dice.within(0.1..0.6));
                let steps = Meddler::Steps(self.client.fps * self.dice.within(0.3..0.8));
                let predicts = if way == 5 { steps } else { predicts };
                let has_time_to_sink = interval_s > 1.5 * frame_s;
                self.client.meddler =
                    Some(if way < 3 && has_time_to_sink { sinks } else { predicts });
            }
            "camera" => {
                self.client.camera_hz = Some(self.client.fps * scale(0.83, 0.35));
                self.recording.camera = true;
            }
            "no-interpolation" => {
                self.client.chases_s = Some(if way % 2 == 0 { 1e-9 } else { scale(0.1, 0.04) });
                self.client.fps = self.client.fps.max(2.4 * self.sender.hz);
            }
            "rotation" => {
                (self.client.turns_the_long_way, self.recording.rot) = (true, true);
                self.client.fps = self.client.fps.max(1.3 * self.sender.hz);
                if way == 0 {
                    self.entities[0].shape = Shape::Still;
                }
            }
            "parent" => {
                let rider =
                    Motion::of(self.dice.pick(&[Shape::Still, Shape::Eight]), &mut self.dice);
                self.entities.push(Motion { rides: Some(0), speed: 1.0, ..rider });
                self.client.carrier_ahead_s = self.dice.pick(&[-1.0, 1.0]) * scale(0.03, 0.12);
            }
            _ => panic!("no such cause: {cause}"),
        }
    }

    /// Leaves a delay that covers the interval and the jitter, with only this much to spare.
    fn tighten(&mut self, spare_s: f64) {
        self.link.jitter_s = self.link.jitter_s.min(0.003);
        self.clock.delay_s = self.interval_s() + self.link.jitter_s + spare_s;
        self.clock.steering = Steering::Never;
        self.client.fps = self.client.fps.max(if self.sender.hz > 40.0 { 120.0 } else { 0.0 });
    }

    /// Spells of about this length, at irregular times.
    pub(super) fn spells(&mut self, length_s: f64) -> Vec<Spell> {
        let (mut start, mut spells) = (self.dice.within(2.5..4.0), Vec::new());
        while start < self.seconds - 2.0 {
            spells.push((start, length_s * self.dice.within(1.0..1.2)));
            start += length_s + self.dice.within(0.7..5.0);
        }
        spells
    }
}
