//! The server: it runs the rules at 60 ticks a second, and sends every third.

use std::time::Duration;

use fastrand::Rng;
use renet::RenetServer;
use snapscope_core::{
    DVec3,
    predict::{Body, InputQueue, Objects, Step},
};

use super::{
    Fault,
    arena::{self, Action, BALL, FIRST_BOT, ObjectState, PLAYER, Side, TICK_RATE},
    bots::{Bot, random_place},
    fault::SendFaults,
    wire::{self, CHANNEL, LoopbackSocket, StateUpdate},
};

const CLIENT: u64 = 1;

pub(super) struct Server {
    socket: LoopbackSocket,
    net: RenetServer,
    objects: Objects<ObjectState>,
    bots: Vec<Bot>,
    inputs: InputQueue<Action>,
    send_faults: SendFaults,
    first_tick: u64,
    /// The objects are as at the start of this tick.
    tick: u64,
    /// In ticks. It need not be a whole number.
    next_send: f64,
    seq: u64,
}

impl Server {
    pub(super) fn new(
        socket: LoopbackSocket,
        bots: u8,
        fault: Option<Fault>,
        mut rng: Rng,
    ) -> Self {
        let mut net = RenetServer::new(wire::channels());
        net.add_connection(CLIENT);
        let send_faults = SendFaults::new(fault, rng.fork());
        let mut objects = Objects::default();
        let ball = Body::at([8.0, 2.0, -5.0]).vel([3.0, 0.0, 4.0]);
        let runners =
            (FIRST_BOT..).take(bots.into()).map(|id| (id, Body::at(random_place(&mut rng))));
        for (id, body) in runners.chain([(BALL, ball), (PLAYER, Body::at(DVec3::ZERO))]) {
            objects.spawn(arena::object(id, body, ObjectState::default()));
        }
        let tick = (send_faults.uptime_s() * TICK_RATE) as u64;
        Self {
            socket,
            net,
            objects,
            bots: (0..bots).map(|_| Bot::new(send_faults.behaviour(), rng.fork())).collect(),
            inputs: InputQueue::default(),
            send_faults,
            first_tick: tick,
            tick,
            next_send: tick as f64,
            seq: 0,
        }
    }

    /// When it next has something to do, on the client's clock.
    pub(super) fn next_at(&self) -> f64 {
        let ticks = self.next_send.min(self.tick as f64 + 1.0) - self.first_tick as f64;
        ticks / (TICK_RATE * self.send_faults.clock_speed())
    }

    pub(super) fn receive_packets(&mut self) {
        while let Some(packet) = self.socket.receive() {
            let _ = self.net.process_packet_from(&packet, CLIENT);
        }
        while let Some(message) = self.net.receive_message(CLIENT, CHANNEL) {
            if let Some(input) = wire::decode_input(&message) {
                self.inputs.push(input);
            }
        }
    }

    pub(super) fn run_next(&mut self) {
        if self.next_send >= self.tick as f64 + 1.0 {
            self.simulate();
        } else {
            self.send_update();
        }
        let packets = self.net.get_packets_to_send(CLIENT);
        packets.iter().flatten().for_each(|packet| self.socket.send(packet));
    }

    fn simulate(&mut self) {
        let step = Step::new(self.tick, 1.0 / TICK_RATE);
        for (bot, object) in self.bots.iter_mut().zip(self.objects.iter_mut()) {
            bot.think(object, step.dt_s);
        }
        let inputs = Vec::from_iter(self.inputs.take_due(self.tick));
        arena::step(Side::Server, step, &inputs, &mut self.objects);
        self.net.update(Duration::from_secs_f64(step.dt_s));
        self.tick += 1;
    }

    fn send_update(&mut self) {
        let objects = self.objects.iter().cloned().collect();
        let stamp = self.next_send / TICK_RATE;
        let update = StateUpdate { seq: self.seq, tick: self.tick, stamp, objects };
        if let Some(update) = self.send_faults.apply(update) {
            self.net.send_message(CLIENT, CHANNEL, update.encode());
            self.seq += 1;
        }
        self.next_send += self.send_faults.ticks_to_next();
    }
}
