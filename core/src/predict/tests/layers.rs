//! Switching, holds and dead reckoning, through an `Interpolator`.

use glam::{DQuat, DVec3};

use crate::{
    Pose,
    engine::{Engine, Interpolator, Settings},
    event::{EntityState, Frame, Mode, Snapshot},
};

const PLAYER: u32 = 1;
const BALL: u32 = 2;
const FRAME_S: f64 = 1.0 / 60.0;

/// A player at the origin and a ball, sent at 20 Hz and drawn at 60.
struct BallGame {
    engine: Interpolator,
    frame: u32,
    first_stamp: f64,
}

impl BallGame {
    fn new(engine: &str, given: &[(&str, f64)]) -> Self {
        let mut settings = Settings::new(engine).unwrap().with_rates(Some(20.0), Some(60.0));
        for &(key, value) in given {
            settings.set(key, value).unwrap();
        }
        Self { engine: Interpolator::new(settings), frame: 0, first_stamp: 100.0 }
    }

    fn owned(mut self) -> Self {
        self.engine.own(PLAYER);
        self
    }

    /// The ball in each frame. Where `x` gives nothing, the ball is not sent.
    fn run(&mut self, seconds: f64, x: impl Fn(f64) -> Option<f64>) -> Vec<(Mode, Pose)> {
        let mut frames = Vec::new();
        for _ in 0..(seconds / FRAME_S).round() as u32 {
            let at = f64::from(self.frame) * FRAME_S;
            if self.frame.is_multiple_of(3) {
                let rot = DQuat::from_rotation_y;
                let ball = x(at).map(|x| EntityState::new(BALL).pos(DVec3::X * x).rot(rot(x)));
                let player = EntityState::new(PLAYER).pos(DVec3::ZERO);
                let entities = Vec::from_iter([player].into_iter().chain(ball));
                self.engine
                    .receive(&Snapshot::new(at).sent(self.first_stamp + at).entities(entities));
            }
            self.engine.advance(at, FRAME_S);
            frames.extend(self.engine.entity(BALL).and_then(|ball| Some((ball.mode, ball.pose?))));
            self.frame += 1;
        }
        frames
    }
}

fn switches(frames: &[(Mode, Pose)]) -> Vec<f64> {
    let differs = |pair: &&[(Mode, Pose)]| pair[0].0.runs_ahead() != pair[1].0.runs_ahead();
    frames.windows(2).filter(differs).map(|pair| pair[0].1.pos.x).collect()
}

/// The longest step or turn. The ball turns one radian for each unit that it moves.
fn longest_step(frames: &[(Mode, Pose)]) -> f64 {
    let step = |from: Pose, to: Pose| from.pos.distance(to.pos).max(from.rot.angle_between(to.rot));
    frames.windows(2).map(|pair| step(pair[0].1, pair[1].1)).fold(0.0, f64::max)
}

fn passing(at: f64) -> Option<f64> {
    Some(4.0 * at - 20.0)
}

#[test]
fn every_interpolating_engine_switches_at_the_radius_and_back_beyond_the_margin() {
    for engine in Engine::all().filter(|engine| !engine.extrapolates()) {
        let mut game = BallGame::new(engine.name, &[("prediction_radius", 5.0)]).owned();
        let [inward, outward] = switches(&game.run(9.0, passing))[..] else { panic!("{engine:?}") };
        assert!((-5.0..-4.8).contains(&inward) && (6.0..6.2).contains(&outward), "{}", engine.name);
        assert_eq!(game.engine.owned().unwrap().mode, Mode::Predicted);
    }
}

#[test]
fn nothing_switches_unasked_or_without_a_radius_or_an_owner() {
    let games = [
        BallGame::new("fixed", &[]).owned(),
        BallGame::new("fixed", &[("prediction_radius", 0.0)]).owned(),
        BallGame::new("fixed", &[("prediction_radius", -1.0)]).owned(),
        BallGame::new("fixed", &[("prediction_radius", 5.0)]),
    ];
    for mut game in games {
        assert!(switches(&game.run(9.0, passing)).is_empty());
    }
}

#[test]
fn an_entity_at_the_radius_flaps_only_without_a_margin() {
    let count = |margin| {
        let mut game = BallGame::new("fixed", &[("prediction_margin", margin)]).owned();
        switches(&game.run(10.0, |at| Some(5.0 + 0.3 * (3.0 * at).cos()))).len()
    };
    assert_eq!(count(1.0), 1);
    assert!(count(0.0) >= 9);
}

#[test]
fn a_switch_has_no_jump_even_during_a_transition() {
    let longest = |radius, transition| {
        let given = [
            ("prediction_radius", radius),
            ("transition", transition),
            ("prediction_steps_ahead", 6.0),
        ];
        let mut game = BallGame::new("fixed", &given).owned();
        game.run(2.0, passing);
        let frames = game.run(7.0, passing);
        assert_eq!(switches(&frames).len(), 2);
        longest_step(&frames) / (4.0 * FRAME_S)
    };
    assert!(longest(5.0, 1.0) < 1.3);
    assert!(longest(0.5, 1.0) < 1.3);
    assert!(longest(5.0, 0.0) > 10.0);
}

#[test]
fn the_offset_shrinks_evenly() {
    let mut game = BallGame::new("fixed", &[("transition", 4.0 * FRAME_S)]);
    game.engine.hold(BALL);
    game.run(1.0, |_| Some(12.0));
    game.engine.place(BALL, Pose::at(DVec3::X * 10.0));
    game.run(FRAME_S, |_| Some(12.0));
    game.engine.release(BALL);
    let frames = game.run(5.0 * FRAME_S, |_| Some(12.0));
    assert_eq!(
        Vec::from_iter(frames.iter().map(|(_, pose)| pose.pos.x)),
        [10.5, 11.0, 11.5, 12.0, 12.0]
    );
}

#[test]
fn a_released_entity_ends_on_the_servers_pose_in_every_engine() {
    for engine in Engine::all() {
        let mut game = BallGame::new(engine.name, &[]);
        let (_, start) = *game.run(2.0, Some).last().unwrap();
        game.engine.hold(BALL);
        let mut held = game.run(1.0, |at| Some(at.min(2.9)));
        held.extend(game.run(2.0, |_| None));
        assert!(held.iter().all(|&frame| frame == (Mode::Held, start)), "{}", engine.name);

        game.engine.release(BALL);
        held.extend(game.run(4.0, |_| None));
        assert!(longest_step(&held) < 0.03, "{}", engine.name);
        assert!((held.last().unwrap().1.pos.x - 2.9).abs() < 1e-4, "{}", engine.name);
    }
}

#[test]
fn a_placed_pose_counts_only_while_the_entity_is_held_or_predicted() {
    let mut game = BallGame::new("fixed", &[]).owned();
    game.run(1.0, Some);
    let pose = Pose::at(DVec3::Y);
    game.engine.place(PLAYER, pose);
    game.engine.place(BALL, pose);
    assert_eq!(game.run(FRAME_S, Some)[0].1.pos.y, 0.0);
    assert_eq!(game.engine.owned().unwrap().pose, Some(pose));
}

#[test]
fn extrapolation_estimates_velocity_and_stops_what_is_no_longer_sent() {
    for first_stamp in [100.0, 0.0, -50.0, 0.004, 1.7e9] {
        let mut game = BallGame { first_stamp, ..BallGame::new("lance-extrapolate", &[]) };
        let x = game.run(5.0, Some).last().unwrap().1.pos.x;
        assert!((x - 5.0).abs() < 0.05, "{x} from {first_stamp}");
        let x = game.run(5.0, |_| None).last().unwrap().1.pos.x;
        assert!((x - 4.95).abs() < 1e-3, "{x} from {first_stamp}");
    }
}

#[test]
fn a_frame_describes_a_rotation_that_has_come_back_to_none() {
    let mut game = BallGame::new("fixed", &[]);
    game.run(1.0, |at| Some((0.5 - at).max(0.0)));
    let mut frame = Frame::new(0.0);
    game.engine.describe(&mut frame);
    let rotations = Vec::from_iter(frame.entities.iter().map(|drawn| drawn.rot));
    assert_eq!(rotations, [None, Some(DQuat::IDENTITY)]);
}

#[test]
fn a_header_names_switching_only_where_it_is_used() {
    let plain = Settings::new("fixed").unwrap();
    assert_eq!(Vec::from_iter(plain.header().settings.into_keys()), ["delay"]);
    let switching = plain.with("prediction_radius", 3.0).unwrap();
    assert_eq!(switching.header().settings["prediction_switching"], true.into());
    assert_eq!(switching.prediction_radii(), Some((3.0, 4.0)));
}

#[test]
fn lance_accepts_the_strategy_that_its_name_implies_and_no_other() {
    let with_sync = |engine, strategy| Settings::new(engine).unwrap().with("sync", strategy);
    assert_eq!(with_sync("lance-extrapolate", "extrapolate"), Settings::new("lance-extrapolate"));
    assert_eq!(with_sync("lance-interpolate", "interpolate"), Settings::new("lance-interpolate"));
    assert!(with_sync("lance-interpolate", "extrapolate").is_err());
    assert!(with_sync("fixed", "interpolate").is_err());
}
