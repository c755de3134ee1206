//! The many ways in which a game may write down what happened.

use snapscope_core::{
    DQuat, DVec3,
    capture::Capture,
    event::{Camera, DrawnEntity, EntityState, Event, Focus, Frame, Header, Id, Snapshot, Spawn},
};

use super::{Dice, Game, Picture, motion::facing, sender::Packet};

#[derive(Clone, Debug)]
pub struct Recording {
    pub units_per_metre: f64,
    pub axes: DQuat,
    pub world_origin: DVec3,
    pub is_flat: bool,
    /// Times and positions are written to six decimals.
    pub is_rounded: bool,
    /// The sender's times are 32-bit floats.
    pub is_f32: bool,
    /// Riders are sent in their parent's space.
    pub is_local: bool,
    pub receiver_origin_s: f64,
    pub sender_origin_s: f64,
    pub first_seq: u64,
    /// Arrival times are those of the frame that read the packet.
    pub at_is_poll: bool,
    pub sent: bool,
    pub clock: bool,
    pub dt: bool,
    /// `rate`, `buffered` and `mode`.
    pub readouts: bool,
    pub delay: bool,
    pub raw: bool,
    pub polled: bool,
    pub seq: bool,
    pub tick: bool,
    pub origin: bool,
    pub rot: bool,
    pub camera: bool,
    pub focus: bool,
    /// `send_rate`, `tick_rate`, `Spawn` events and ids that are names.
    pub introductions: bool,
}

impl Recording {
    pub fn full() -> Self {
        Self::with(|_| true)
    }

    /// Times, `seq` and positions, and no clock.
    pub fn bare() -> Self {
        Self { clock: false, seq: true, ..Self::with(|_| false) }
    }

    fn with(mut has: impl FnMut(f64) -> bool) -> Self {
        Self {
            units_per_metre: 1.0,
            axes: DQuat::IDENTITY,
            world_origin: DVec3::ZERO,
            is_flat: false,
            is_f32: false,
            is_local: false,
            is_rounded: has(0.5),
            receiver_origin_s: 0.0,
            sender_origin_s: 512.0,
            first_seq: 1,
            at_is_poll: false,
            sent: true,
            clock: true,
            dt: has(0.6),
            readouts: has(0.4),
            delay: has(0.4),
            raw: has(0.3),
            polled: has(0.3),
            seq: has(0.85),
            tick: has(0.3),
            origin: has(0.3),
            rot: has(0.3),
            camera: has(0.2),
            focus: has(0.5),
            introductions: has(0.6),
        }
    }

    pub fn random(dice: &mut Dice) -> Self {
        let fields = Self::with(|probability| dice.chance(probability));
        let z_up = DQuat::from_mat3(&glam::DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X));
        Self {
            units_per_metre: dice.pick(&[1.0, 1.0, 100.0, 32.0, 0.1]),
            axes: dice.pick(&[DQuat::IDENTITY, z_up]),
            world_origin: DVec3::new(1.0, 0.0, -0.6) * dice.pick(&[0.0, 0.0, 250.0, 1e5]),
            receiver_origin_s: dice.pick(&[0.0, 0.0, 3601.7, 1.79e9]),
            sender_origin_s: dice.pick(&[0.0, 512.05, 86_400.3, 1.79e9]),
            first_seq: dice.pick(&[0, 1, 65_400]),
            at_is_poll: dice.chance(0.12),
            is_local: dice.chance(0.4),
            ..fields
        }
    }

    fn number(&self, exact: f64) -> f64 {
        if self.is_rounded { (exact * 1e6).round() / 1e6 } else { exact }
    }

    fn place(&self, pos: DVec3) -> DVec3 {
        let pos = if self.is_flat { pos.with_y(0.0) } else { pos };
        (self.axes * (pos + self.world_origin) * self.units_per_metre)
            .map(|coordinate| self.number(coordinate))
    }

    fn id(&self, index: usize) -> Id {
        if self.introductions { format!("unit-{index}").into() } else { (index + 7).into() }
    }

    fn local(&self, time_s: f64) -> f64 {
        self.number(time_s + self.receiver_origin_s)
    }

    fn remote(&self, time_s: f64) -> f64 {
        let exact = time_s + self.sender_origin_s;
        if self.is_f32 { f64::from(exact as f32) } else { self.number(exact) }
    }

    pub(super) fn write(&self, game: &Game, packets: &[Packet], pictures: &[Picture]) -> Capture {
        let mut header = Header::new();
        let mut events = Vec::<Event>::new();
        if self.introductions {
            header = header.send_rate(game.sender.hz).tick_rate(game.sender.tick_hz());
            let spawn = |index| Spawn::new(self.local(0.0), self.id(index)).kind("unit").into();
            events.extend((0..game.entities.len()).map(spawn));
        }
        let pauses = game.client.hitches.iter().filter(|pause| pause.1 > 1.0);
        for &(start, length) in pauses.chain(&game.client.background).filter(|_| self.focus) {
            events.push(Focus::new(self.local(start), false).into());
            events.push(Focus::new(self.local(start + length), true).into());
        }
        events.extend(packets.iter().map(|packet| self.snapshot(game, packet).into()));
        events.extend(pictures.iter().map(|picture| self.frame(game, picture).into()));
        events.sort_by(|a, b| a.at().total_cmp(&b.at()));
        Capture::from_events(header, events)
    }

    fn snapshot(&self, game: &Game, packet: &Packet) -> Snapshot {
        let at = if self.at_is_poll { packet.read_at } else { packet.at };
        let mut snapshot = Snapshot::new(self.local(at));
        snapshot.sent = self.sent.then(|| self.remote(packet.stamp));
        snapshot.seq = self.seq.then_some((packet.seq + self.first_seq) % 65_536);
        snapshot.tick = (self.tick && self.sent).then_some(packet.tick);
        snapshot.polled = self.polled.then(|| self.local(packet.read_at));
        snapshot.stream = game.sender.poses_later_s.map(|_| packet.stream.into());
        snapshot.entities = Vec::from_iter(packet.states.iter().map(|state| {
            let mut entity = EntityState::new(self.id(state.entity)).pos(self.place(state.pos));
            let carrier = packet
                .states
                .iter()
                .find(|other| game.entities[state.entity].rides == Some(other.entity));
            if let Some(carrier) = carrier.filter(|_| self.is_local && !self.rot) {
                entity.pos = Some(self.place(state.pos) - self.place(carrier.pos));
            }
            entity.rot = self.rot.then(|| self.axes * facing(state.yaw));
            entity.origin = state.origin.filter(|_| self.origin).map(|at| self.remote(at));
            entity.parent = game.entities[state.entity].rides.map(|parent| self.id(parent));
            entity.teleport = state.leapt;
            entity
        }));
        snapshot
    }

    fn frame(&self, game: &Game, picture: &Picture) -> Frame {
        let mut frame = Frame::new(self.local(picture.at));
        let interpolates = game.client.chases_s.is_none();
        let clock = picture
            .clock
            .filter(|_| self.clock && self.sent && interpolates && !game.client.times_by_arrival);
        frame.clock = clock.map(|clock| self.remote(clock));
        frame.dt = self.dt.then(|| self.number(picture.dt));
        frame.rate = (self.readouts && clock.is_some()).then_some(picture.rate);
        frame.buffered = (self.readouts && interpolates).then_some(picture.buffered as u32);
        frame.delay = (self.delay && interpolates).then_some(game.clock.delay_s);
        frame.camera = self.camera.then(|| Camera::new().pos(self.place(picture.camera)));
        for (index, figure) in picture.figures.iter().enumerate() {
            let Some(figure) = figure else { continue };
            let mut drawn = DrawnEntity::new(self.id(index), self.place(figure.pos));
            drawn.rot = self.rot.then(|| self.axes * facing(figure.yaw));
            drawn.raw = self.raw.then(|| self.place(figure.raw));
            drawn.mode = (self.readouts && interpolates).then_some(figure.mode);
            frame.entities.push(drawn);
        }
        frame
    }
}
