//! The server: it runs the rules at 60 ticks a second, and sends every third.

use std::time::Duration;

use fastrand::Rng;
use renet::RenetServer;
use snapscope_core::{
    DVec3,
    event::{self, Force, Header},
    predict::{Body, Input, InputQueue, Objects, Step},
};
use snapscope_recorder::Recorder;

use super::{
    Controls, Fault,
    arena::{self, BALL, FIRST_BOT, GameObject, Kind, ObjectState, PLAYER, Side, TICK_RATE},
    bots::{Bot, random_place},
    fault::{MoveFaults, PredictFaults, SendFaults},
    route::Endpoint,
    to_microseconds,
    wire::{self, CHANNEL, StateUpdate},
};

const CLIENT: u64 = 1;
/// Slack is told in this many parts of a tick.
const SLACK_PARTS: f64 = 100.0;

pub(super) struct Server {
    pub(super) recorder: Recorder,
    endpoint: Endpoint,
    net: RenetServer,
    objects: Objects<ObjectState>,
    bots: Vec<Bot>,
    inputs: InputQueue<Controls>,
    /// The input that the player's last step used.
    ack: Option<u64>,
    /// How many ticks early the newest input arrived.
    slack: Option<f64>,
    send_faults: SendFaults,
    move_faults: MoveFaults,
    predict_faults: PredictFaults,
    /// It does nothing before its next send.
    is_stalled: bool,
    first_tick: u64,
    /// The objects are as at the start of this tick.
    tick: u64,
    /// In ticks. It need not be a whole number.
    next_send: f64,
    seq: u64,
}

impl Server {
    pub(super) fn header(fault: Option<Fault>) -> Header {
        let header = arena::amend_header(Header::new()).side(event::Side::Server);
        header.tick_rate(TICK_RATE).send_rate(Fault::send_rate(fault))
    }

    pub(super) fn new(
        endpoint: Endpoint,
        recorder: Recorder,
        bots: u8,
        fault: Option<Fault>,
        mut rng: Rng,
    ) -> Self {
        let mut net = RenetServer::new(wire::channels());
        net.add_connection(CLIENT);
        let send_faults = SendFaults::new(fault, rng.fork());
        let mut objects = Objects::default();
        // From whole metres it would reach the walls exactly on a tick, where rounding decides if it bounces.
        let ball = Body::at([8.02, 2.0, -5.03]).vel([3.0, 0.0, 4.0]);
        let runners =
            (FIRST_BOT..).take(bots.into()).map(|id| (id, Body::at(random_place(&mut rng))));
        for (id, body) in runners.chain([(BALL, ball), (PLAYER, Body::at(DVec3::ZERO))]) {
            objects.spawn(arena::object(id, body, ObjectState::default()));
        }
        let tick = (send_faults.uptime_s() * TICK_RATE) as u64;
        let server = Self {
            recorder,
            endpoint,
            net,
            objects,
            bots: (0..bots).map(|_| Bot::new(send_faults.behaviour(), rng.fork())).collect(),
            inputs: InputQueue::default(),
            ack: None,
            slack: None,
            send_faults,
            move_faults: MoveFaults::new(fault, rng.fork()),
            predict_faults: PredictFaults(fault),
            is_stalled: false,
            first_tick: tick,
            tick,
            next_send: tick as f64,
            seq: 0,
        };
        for object in server.predicted() {
            server.recorder.event(arena::describe_spawn(server.clock(0.0), object));
        }
        server
    }

    /// When it next has something to do, on the client's clock.
    pub(super) fn next_at(&self) -> f64 {
        let next_tick = if self.is_stalled { f64::INFINITY } else { self.tick as f64 + 1.0 };
        let ticks = self.next_send.min(next_tick) - self.first_tick as f64;
        ticks / (TICK_RATE * self.send_faults.clock_speed())
    }

    /// Its own clock, on which tick 0 is at 0, when the client's says `now`.
    fn clock(&self, now: f64) -> f64 {
        to_microseconds(self.first_tick as f64 / TICK_RATE + now * self.send_faults.clock_speed())
    }

    /// The objects whose steps are worth recording, since the client has its own to compare.
    fn predicted(&self) -> impl Iterator<Item = &GameObject> {
        let objects = self.objects.iter();
        objects.filter(|object| self.predict_faults.always_predicts(Kind::of(object.id())))
    }

    pub(super) fn receive_packets(&mut self, now: f64) {
        while let Some(packet) = self.endpoint.receive() {
            let _ = self.net.process_packet_from(&packet, CLIENT);
        }
        while let Some(message) = self.net.receive_message(CLIENT, CHANNEL) {
            wire::decode_inputs(&message).for_each(|input| self.receive(self.clock(now), input));
        }
    }

    /// Most inputs come several times. The queue takes only the first.
    fn receive(&mut self, at: f64, input: Input<Controls>) {
        if self.inputs.push(input) {
            let slack = input.tick() as f64 - at * TICK_RATE;
            self.slack = Some((slack * SLACK_PARTS).round() / SLACK_PARTS);
            self.recorder.event(input.describe(at).id(PLAYER).value(input.value.as_number()));
        }
    }

    pub(super) fn run_next(&mut self, now: f64) {
        if self.next_send >= self.tick as f64 + 1.0 {
            self.simulate(self.clock(now));
        } else {
            self.send_update();
        }
        let packets = self.net.get_packets_to_send(CLIENT);
        packets.iter().flatten().for_each(|packet| self.endpoint.send(packet));
    }

    fn simulate(&mut self, at: f64) {
        let step = Step::new(self.tick, 1.0 / TICK_RATE);
        for (bot, object) in self.bots.iter_mut().zip(self.objects.iter_mut()) {
            bot.think(object, step.dt_s);
        }
        let inputs = self.due_inputs();
        self.ack = inputs.last().map(|input| input.seq).or(self.ack);
        let before = self.objects.get(PLAYER).map(|player| player.body).unwrap_or_default();
        self.predict_faults.rules(Side::Server).step(step, &inputs, &mut self.objects);
        if let Some(player) = self.objects.get_mut(PLAYER)
            && let Some(kind) = self.move_faults.apply(player, before, !inputs.is_empty())
        {
            self.recorder.event(Force::new(at, PLAYER).tick(step.tick()).kind(kind));
        }
        for object in self.predicted() {
            let mut event = step.describe(at, object);
            event.input = self.ack.filter(|_| object.is_local);
            // A bot stands in for another player, whose input is always just in time.
            if !object.is_local {
                let input = event::Input::new(at).id(object.id());
                self.recorder.event(input.seq(event.tick).tick(event.tick));
                event.input = Some(event.tick);
            }
            self.recorder.step_with(&event, object.state.named());
        }
        self.net.update(Duration::from_secs_f64(step.dt_s));
        self.tick += 1;
    }

    /// All that are due, however many: taken one a tick, late inputs would never catch up.
    fn due_inputs(&mut self) -> Vec<Input<Controls>> {
        let mut inputs = Vec::new();
        loop {
            let count_before = inputs.len();
            inputs.extend(self.inputs.take_due(self.tick));
            if inputs.len() == count_before {
                return inputs;
            }
        }
    }

    fn send_update(&mut self) {
        let objects = self.objects.iter().cloned().collect();
        let stamp = self.next_send / TICK_RATE;
        let Self { seq, tick, ack, slack, .. } = *self;
        let update = StateUpdate { seq, tick, stamp, ack, slack, objects };
        if let Some(update) = self.send_faults.apply(update) {
            self.net.send_message(CLIENT, CHANNEL, update.encode());
            self.seq += 1;
        }
        let ticks = self.send_faults.ticks_to_next();
        self.is_stalled = self.send_faults.stalls_for(ticks);
        self.next_send += ticks;
    }
}
