//! A client and a server with the same rules, over a link of fixed delay.

use std::collections::VecDeque;

use glam::DVec3;

use crate::{event::Id, predict::*};

const PLAYER: u32 = 1;
const SHADOW: i32 = -1;
const SHOT: u32 = 2;
const SHOT_SPEED: f64 = 12.0;
const STEP_S: f64 = 1.0 / 60.0;
const ONE_WAY_STEPS: u64 = 3;
const FIRST_STEP: u64 = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Run(f64),
    Fire,
}

fn rules(step: Step, inputs: &[Input<Action>], objects: &mut Objects, shot: Id) {
    for input in inputs {
        let player = &mut objects.get_mut(PLAYER).unwrap().body;
        match input.value {
            Action::Run(speed) => player.vel.x = speed,
            Action::Fire => {
                let body = Body::at(player.pos).vel(DVec3::Z * SHOT_SPEED);
                objects.spawn(Object::new(&shot, body, ()).made_by(input.seq));
            }
        }
    }
    for object in objects.iter_mut() {
        object.body.coast(step.dt_s);
    }
}

struct ClientAndServer {
    client: Predictor<(), Action>,
    server: Objects,
    queue: InputQueue<Action>,
    step: u64,
    up: VecDeque<(u64, Input<Action>)>,
    down: VecDeque<(u64, Objects)>,
    notices: Vec<Notice>,
    reenacted: usize,
}

impl ClientAndServer {
    fn new(adjust: impl FnOnce(&mut PredictorConfig)) -> Self {
        let mut config = PredictorConfig {
            steps_ahead: 12,
            scheduler: Scheduler::Fixed,
            ..PredictorConfig::extrapolate()
        };
        adjust(&mut config);
        let mut game = Self {
            client: Predictor::new(config),
            server: Objects::default(),
            queue: InputQueue::default(),
            step: FIRST_STEP,
            up: VecDeque::new(),
            down: VecDeque::new(),
            notices: Vec::new(),
            reenacted: 0,
        };
        game.server.spawn(Object::new(PLAYER, Body::default(), ()).local());
        game.run(30);
        game
    }

    fn act(&mut self, act: Action) {
        self.up.push_back((self.step, self.client.input(act)));
    }

    fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            let has_arrived = |sent: u64| sent + ONE_WAY_STEPS <= self.step;
            while let Some((_, input)) = self.up.pop_front_if(|&mut (sent, _)| has_arrived(sent)) {
                self.queue.push(input);
            }
            while let Some((step, objects)) =
                self.down.pop_front_if(|&mut (sent, _)| has_arrived(sent))
            {
                self.client.receive(step, objects.iter().cloned());
            }
            if self.step.is_multiple_of(6) {
                self.down.push_back((self.step, self.server.clone()));
            }
            let inputs = Vec::from_iter(self.queue.take_due(self.step));
            rules(Step::new(self.step, STEP_S), &inputs, &mut self.server, SHOT.into());
            self.client.advance(self.step as f64 * STEP_S, |step, inputs, objects| {
                self.reenacted += usize::from(step.is_reenactment);
                rules(step, inputs, objects, SHADOW.into());
            });
            self.notices.extend_from_slice(self.client.notices());
            self.step += 1;
        }
    }

    fn errors(&mut self) -> Vec<f64> {
        let error = |notice| match notice {
            Notice::Corrected { error, .. } => Some(error),
            _ => None,
        };
        self.notices.drain(..).filter_map(error).collect()
    }

    /// Keeps changing the player's speed, and gives the largest correction that follows.
    fn zigzag(&mut self) -> f64 {
        for turn in 0..40 {
            self.act(Action::Run(f64::from(turn % 5) - 2.0));
            self.run(7);
        }
        let errors = self.errors();
        assert!(errors.len() > 40);
        errors.into_iter().fold(0.0, f64::max)
    }

    fn shots(&self) -> Vec<DVec3> {
        let shots = self.client.objects().iter().filter(|object| object.input.is_some());
        shots.map(|shot| self.client.drawn(shot.id()).unwrap().pos).collect()
    }
}

#[test]
fn a_deterministic_step_needs_no_correction() {
    let mut game = ClientAndServer::new(|_| {});
    assert_eq!(game.zigzag(), 0.0);
    assert!(game.reenacted > 300);
}

#[test]
fn a_client_that_is_not_ahead_is_corrected() {
    assert!(ClientAndServer::new(|config| config.steps_ahead = 0).zigzag() > 0.05);
}

#[test]
fn input_delay_stands_in_for_steps_ahead() {
    let mut game = ClientAndServer::new(|config| {
        config.steps_ahead = 2;
        config.input_delay = 10;
    });
    assert_eq!(game.zigzag(), 0.0);
    game.run(20);
    game.act(Action::Run(9.0));
    game.run(9);
    assert_ne!(game.client.objects().get(PLAYER).unwrap().body.vel.x, 9.0);
    game.run(3);
    assert_eq!(game.client.objects().get(PLAYER).unwrap().body.vel.x, 9.0);
}

#[test]
fn a_forced_misprediction_converges_without_a_jump() {
    let mut game = ClientAndServer::new(|config| config.local_bending = 0.5);
    game.errors();
    game.server.get_mut(PLAYER).unwrap().body.pos.x = 2.0;
    let mut x = 0.0;
    for _ in 0..300 {
        game.run(1);
        let before = std::mem::replace(&mut x, game.client.drawn(PLAYER).unwrap().pos.x);
        assert!((0.0..=0.11).contains(&(x - before)), "{before} to {x}");
    }
    assert!((x - 2.0).abs() < 1e-6);
    assert!(game.errors().contains(&2.0));
}

#[test]
fn a_teleport_or_an_opt_out_is_not_bent() {
    let jumps: [fn(&mut Object); 2] = [
        |player| player.teleports += 1,
        |player| player.bending.position_local = Override::default().at_once(),
    ];
    for jump in jumps {
        let mut game = ClientAndServer::new(|_| {});
        let player = game.server.get_mut(PLAYER).unwrap();
        player.body.pos.x = 50.0;
        jump(player);
        for _ in 0..12 {
            game.run(1);
            let x = game.client.drawn(PLAYER).unwrap().pos.x;
            assert!(x == 0.0 || x == 50.0, "drawn on the way, at {x}");
        }
        assert_eq!(game.client.drawn(PLAYER).unwrap().pos.x, 50.0);
    }
}

#[test]
fn a_shadow_becomes_its_twin_with_no_duplicate_and_no_pop() {
    // With no lead the server fires late, so the twin is well behind its shadow.
    for steps_ahead in [12, 0] {
        let mut game = ClientAndServer::new(|config| config.steps_ahead = steps_ahead);
        game.act(Action::Fire);
        game.run(2);
        assert!(game.client.objects().get(SHADOW).unwrap().is_shadow());
        for _ in 0..60 {
            let before = game.shots()[0];
            game.run(1);
            let [now] = game.shots()[..] else { panic!("there are {:?}", game.shots()) };
            assert!((now.distance(before) / (SHOT_SPEED * STEP_S) - 1.0).abs() < 0.1);
        }
        assert!(
            game.notices.contains(&Notice::Matched { shadow: SHADOW.into(), twin: SHOT.into() })
        );
        assert!(game.client.objects().get(SHADOW).is_none());
    }
}

#[test]
fn a_twin_that_comes_first_gets_no_shadow() {
    let mut game = ClientAndServer::new(|config| config.input_delay = 30);
    let input = game.client.input(Action::Fire);
    game.queue.push(Input::new(input.seq, game.step, Action::Fire));
    game.run(12);
    for _ in 0..60 {
        let before = game.shots()[0];
        game.run(1);
        let [now] = game.shots()[..] else { panic!("there are {:?}", game.shots()) };
        assert!((now.distance(before) - SHOT_SPEED * STEP_S).abs() < 1e-3);
        assert!(game.client.objects().get(SHADOW).is_none());
    }
}

#[test]
fn a_shadow_that_is_never_confirmed_expires() {
    let mut game = ClientAndServer::new(|config| config.shadow_lifetime_steps = 30);
    game.client.input(Action::Fire);
    game.run(28);
    assert_eq!(game.shots().len(), 1);
    game.run(5);
    assert!(game.shots().is_empty() && game.notices.contains(&Notice::Expired(SHADOW.into())));
}

#[test]
fn the_server_runs_each_input_once_and_in_order() {
    let mut queue = InputQueue::default();
    let taken = [(1, 10), (0, 10), (1, 10), (2, 11)]
        .map(|(seq, step)| queue.push(Input::new(seq, step, ())));
    assert_eq!(taken, [true, true, false, true]);
    let mut due = |step| Vec::from_iter(queue.take_due(step).map(|input| input.seq));
    assert_eq!([due(9), due(15), due(16), due(17)], [vec![], vec![0, 1], vec![2], vec![]]);
    assert!(!queue.push(Input::new(2, 11, ())));
}

#[test]
fn a_partial_sync_leaves_the_rest_alone_and_a_full_one_removes_it() {
    let mut client = Predictor::<(), ()>::new(PredictorConfig::extrapolate());
    let object = |id: u32| Object::new(id, Body::default(), ());
    let mut frame = 0.0;
    let mut ids_after_a_while = |client: &mut Predictor| {
        for _ in 0..8 {
            frame += STEP_S;
            client.advance(frame, |_, _, _| {});
        }
        Vec::from_iter(client.objects().iter().filter_map(|object| object.id().as_number()))
    };
    client.receive_partial(600, [object(9)]);
    assert!(ids_after_a_while(&mut client).is_empty());
    client.receive(606, [object(1)]);
    assert_eq!(ids_after_a_while(&mut client), [1]);
    client.receive_partial(612, [object(2)]);
    client.receive_partial(613, [object(3)]);
    assert_eq!(ids_after_a_while(&mut client), [1, 2, 3]);
    client.receive(620, [object(2)]);
    assert_eq!(ids_after_a_while(&mut client), [2]);
}
