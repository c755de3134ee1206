//! The client: it receives, interpolates, predicts and records, as a user's game would.

use std::{collections::BTreeMap, time::Duration};

use fastrand::Rng;
use renet::RenetClient;
use snapscope_core::{
    engine::Interpolator,
    event::{Despawn, EntityState, Frame, Header, Id, Mode, Rtt, Snapshot, Spawn},
};
use snapscope_recorder::Recorder;

use super::{
    Fault,
    arena::{self, BALL, Kind, PLAYER, Thing},
    fault::{Drawing, Framing},
    options::Knobs,
    player::Player,
    wire::{self, CHANNEL, Port, Update},
};

const RTT_EVERY_S: f64 = 0.5;

pub(super) struct Client {
    pub(super) knobs: Knobs,
    pub(super) recorder: Recorder,
    pub(super) player: Player,
    pub(super) framing: Framing,
    drawing: Drawing,
    engine: Interpolator,
    port: Port,
    net: RenetClient,
    listened_at: f64,
    /// The messages that no frame has read yet, with their arrival times.
    unread: Vec<(f64, renet::Bytes)>,
    newest_tick: Option<u64>,
    /// The entities alive, and how often each has teleported.
    alive: BTreeMap<Id, u32>,
    next_rtt_at: f64,
    frame: Frame,
}

impl Client {
    pub(super) fn header(knobs: &Knobs, fault: Option<Fault>) -> Header {
        let header = knobs.engine.header().game("arena").up("y").units_per_metre(1.0);
        Fault::amend(fault, header.arrival_time("socket"))
    }

    pub(super) fn new(
        port: Port,
        knobs: Knobs,
        recorder: Recorder,
        fault: Option<Fault>,
        mut rng: Rng,
    ) -> Self {
        let tunables = knobs.engine.tunables(0.0).chain([Player::tunable(&knobs)]);
        tunables.chain(knobs.link.tunables()).for_each(|tunable| recorder.event(tunable));
        let mut net = RenetClient::new(wire::channels());
        net.set_connected();
        let mut player = Player::new(rng.fork());
        player.configure(&knobs);
        Self {
            engine: Interpolator::new(knobs.engine.clone()),
            knobs,
            recorder,
            player,
            framing: Framing::new(fault, rng.fork()),
            drawing: Drawing::new(fault),
            port,
            net,
            listened_at: 0.0,
            unread: Vec::new(),
            newest_tick: None,
            alive: BTreeMap::new(),
            next_rtt_at: RTT_EVERY_S,
            frame: Frame::new(0.0),
        }
    }

    /// What a network thread would do: stamp each message as it arrives.
    pub(super) fn listen(&mut self, now: f64) {
        let since = std::mem::replace(&mut self.listened_at, now);
        self.net.update(Duration::from_secs_f64(now - since));
        while let Some(packet) = self.port.receive() {
            self.net.process_packet(&packet);
        }
        while let Some(message) = self.net.receive_message(CHANNEL) {
            self.unread.push((now, message));
        }
    }

    pub(super) fn run_frame(&mut self, now: f64) {
        let readable = self.unread.partition_point(|(at, _)| *at <= self.framing.reads_until());
        let dt = self.framing.begin(now, &self.recorder);
        for (at, message) in Vec::from_iter(self.unread.drain(..readable)) {
            if let Some(update) = Update::decode(&message) {
                let arrival = Snapshot::new(at).polled(now);
                self.read(arrival.bytes(message.len() as u32), &update);
            }
        }
        while let Some(setting) = self.recorder.poll_setting(now) {
            self.knobs.set(&setting.key, &setting.value);
            self.player.configure(&self.knobs);
            // The link's settings are not the engine's.
            let _ = self.engine.set(&setting.key, setting.value);
        }
        for input in self.player.read_keys(now, &self.recorder) {
            self.net.send_message(CHANNEL, wire::encode_input(&input));
        }
        self.net.get_packets_to_send().iter().for_each(|packet| self.port.send(packet));
        if now >= self.next_rtt_at {
            self.next_rtt_at = now + RTT_EVERY_S;
            self.recorder.event(Rtt::new(now, self.net.rtt()));
        }
        self.draw(now, dt);
        self.framing.end(now, &self.recorder);
    }

    fn read(&mut self, arrival: Snapshot, update: &Update) {
        if Some(update.tick) > self.newest_tick {
            self.newest_tick = Some(update.tick);
            self.player.receive(update);
            self.spawn_and_despawn(arrival.at, update);
        }
        let states = update.things.iter().filter_map(|thing| {
            let seen = self.alive.get_mut(thing.id())?;
            let has_jumped = thing.teleports > *seen;
            *seen = thing.teleports.max(*seen);
            Some(state_of(thing).teleport(has_jumped))
        });
        let mut snapshot = arrival
            .sent(update.stamp)
            .seq(update.seq)
            .tick(update.tick)
            .entities(Vec::from_iter(states));
        self.drawing.receive(&mut snapshot);
        self.recorder.snapshot(&snapshot);
        self.engine.receive(&snapshot);
    }

    fn spawn_and_despawn(&mut self, at: f64, update: &Update) {
        let is_gone = |id: &Id, _: &mut u32| {
            Kind::of(id) == Kind::Shot && update.things.iter().all(|thing| thing.id() != id)
        };
        for (id, _) in self.alive.extract_if(.., is_gone) {
            self.engine.despawn(&id);
            self.player.remove(&id);
            self.recorder.event(Despawn::new(at, id));
        }
        for thing in &update.things {
            if self.alive.contains_key(thing.id()) {
                continue;
            }
            self.alive.insert(thing.id().clone(), thing.teleports);
            let kind = Kind::of(thing.id());
            let mut spawn =
                Spawn::new(at, thing.id()).kind(format!("{kind:?}")).owned(thing.is_local);
            spawn.name = spawn.kind.clone().filter(|_| matches!(kind, Kind::Ball | Kind::Player));
            spawn.input = thing.input;
            self.recorder.event(spawn);
            if thing.is_local {
                self.engine.own(thing.id());
            }
        }
    }

    fn draw(&mut self, now: f64, dt: f64) {
        let is_predicted =
            |id: &Id| self.engine.entity(id).is_some_and(|it| it.mode == Mode::Predicted);
        self.player.advance(now, &self.recorder, is_predicted);
        for id in [PLAYER, BALL] {
            self.player.pose(id).into_iter().for_each(|pose| self.engine.place(id, pose));
        }
        self.engine.advance(self.drawing.engine_time(now, self.engine.settings()), dt);
        self.engine.describe(&mut self.frame);
        self.frame.at = now;
        // A shot is drawn from its prediction alone, which knows when it takes over from its shadow.
        self.frame.entities.retain(|drawn| Kind::of(&drawn.id) != Kind::Shot);
        self.frame.entities.extend(self.player.shots());
        self.drawing.spoil(&mut self.frame);
        self.recorder.frame(&self.frame);
    }
}

/// Bots are given no velocity, which keeps them from being switched to prediction.
fn state_of(thing: &Thing) -> EntityState {
    let state = EntityState::new(thing.id()).pos(thing.body.pos);
    let rot = arena::heading(thing.body.angle_deg);
    match Kind::of(thing.id()) {
        Kind::Bot => state.rot(rot),
        Kind::Player => state.rot(rot).vel(thing.body.vel),
        Kind::Ball | Kind::Shot => state.vel(thing.body.vel),
    }
}
