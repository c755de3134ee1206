//! The rules of the game. The server runs them on everything, and the client on what it predicts.

use snapscope_core::{
    DQuat, DVec3,
    event::Id,
    predict::{Body, Input, Object, Objects, Step},
};

pub(super) const TICK_RATE: f64 = 60.0;
/// Half the floor's extent, in metres.
pub(super) const HALF_SIZE: DVec3 = DVec3::new(18.0, f64::INFINITY, 12.0);

pub(super) const FIRST_BOT: i64 = 1;
pub(super) const BALL: i64 = 500;
pub(super) const PLAYER: i64 = 501;
/// A shot's id is this plus its input's number. Its shadow's is the negative of that.
const FIRST_SHOT: i64 = 1000;

const RUN_SPEED: f64 = 5.0;
const RUN_ACCELERATION: f64 = 20.0;
const TURN_DEG_PER_S: f64 = 360.0;
const GRAVITY: f64 = 9.81;
const BALL_RADIUS: f64 = 0.4;
const BOUNCE_SPEED: f64 = 5.0;
const KICK_REACH: f64 = 1.2;
const KICK_SPEED: f64 = 6.0;
const SHOT_SPEED: f64 = 14.0;
const SHOT_LIFE_S: f64 = 0.9;

/// What the player can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// Run this way from now on. Zero stops.
    Run(DVec3),
    Fire,
}

/// What the rules keep for an object, beside its body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    /// The way that a runner wants to go.
    pub(super) wish: DVec3,
    /// A runner keeps its heading while it strafes.
    pub(super) strafes: bool,
    pub(super) age_s: f64,
}

pub(super) type Thing = Object<State>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Bot,
    Ball,
    Player,
    Shot,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Server,
    Client,
}

pub(super) fn number(id: &Id) -> i64 {
    id.as_number().map_or(0, |number| number as i64)
}

impl Kind {
    pub(super) fn of(id: &Id) -> Self {
        match number(id) {
            FIRST_BOT..BALL => Self::Bot,
            BALL => Self::Ball,
            PLAYER => Self::Player,
            _ => Self::Shot,
        }
    }
}

/// The object with this id, and the local player's if it is the player or a shot.
pub(super) fn thing(id: i64, body: Body, state: State) -> Thing {
    let thing = Object::new(id, body, state);
    match Kind::of(thing.id()) {
        Kind::Player => thing.local(),
        Kind::Shot => thing.made_by((id.abs() - FIRST_SHOT) as u64),
        Kind::Bot | Kind::Ball => thing,
    }
}

pub(super) fn heading(angle_deg: f64) -> DQuat {
    DQuat::from_rotation_y(angle_deg.to_radians())
}

pub(super) fn step(side: Side, step: Step, inputs: &[Input<Action>], things: &mut Objects<State>) {
    inputs.iter().for_each(|input| enact(side, input, things));
    for thing in things.iter_mut() {
        match Kind::of(thing.id()) {
            Kind::Bot | Kind::Player => run(thing, step.dt_s),
            Kind::Ball => bounce(&mut thing.body, step.dt_s),
            Kind::Shot => {
                thing.body.coast(step.dt_s);
                thing.state.age_s += step.dt_s;
            }
        }
    }
    // Half a step short, so that rounding on the wire cannot change which step it is.
    things.retain(|thing| thing.state.age_s < SHOT_LIFE_S - 0.5 / TICK_RATE);
    kick(things);
}

fn enact(side: Side, input: &Input<Action>, things: &mut Objects<State>) {
    let Some(player) = things.get_mut(PLAYER) else { return };
    match input.value {
        Action::Run(wish) => player.state.wish = wish.clamp_length_max(1.0),
        Action::Fire => {
            let aim = heading(player.body.angle_deg) * DVec3::Z;
            let body = Body::at(player.body.pos + DVec3::Y).vel(aim * SHOT_SPEED);
            let id = FIRST_SHOT + input.seq as i64;
            things.spawn(thing(
                if side == Side::Server { id } else { -id },
                body,
                State::default(),
            ));
        }
    }
}

fn run(Thing { body, state, .. }: &mut Thing, dt_s: f64) {
    body.vel = body.vel.move_towards(state.wish * RUN_SPEED, RUN_ACCELERATION * dt_s);
    body.pos = (body.pos + body.vel * dt_s).clamp(-HALF_SIZE, HALF_SIZE);
    if state.wish != DVec3::ZERO && !state.strafes {
        let wrap = |angle_deg: f64| (angle_deg + 180.0).rem_euclid(360.0) - 180.0;
        let turn_deg = wrap(state.wish.x.atan2(state.wish.z).to_degrees() - body.angle_deg);
        let most_deg = TURN_DEG_PER_S * dt_s;
        body.angle_deg = wrap(body.angle_deg + turn_deg.clamp(-most_deg, most_deg));
    }
}

fn bounce(ball: &mut Body, dt_s: f64) {
    ball.vel.y -= GRAVITY * dt_s;
    ball.coast(dt_s);
    if ball.pos.y < BALL_RADIUS && ball.vel.y < 0.0 {
        ball.vel.y = BOUNCE_SPEED;
    }
    let is_leaving = ball.pos.abs().cmpgt(HALF_SIZE) & (ball.pos * ball.vel).cmpgt(DVec3::ZERO);
    ball.vel = DVec3::select(is_leaving, -ball.vel, ball.vel);
}

/// A runner sends the ball away. The client knows no bots, so their kicks surprise it.
fn kick(things: &mut Objects<State>) {
    let Some(ball) = things.get(BALL).map(|ball| ball.body) else { return };
    let runners = things.iter().filter(|it| matches!(Kind::of(it.id()), Kind::Bot | Kind::Player));
    let away = runners
        .map(|runner| ball.pos - runner.body.pos)
        .find(|away| away.length() < KICK_REACH && away.with_y(0.0).dot(ball.vel) < 0.0);
    if let Some((away, kicked)) = away.zip(things.get_mut(BALL)) {
        kicked.body.vel = (away.with_y(0.0).normalize_or(DVec3::X) * KICK_SPEED).with_y(ball.vel.y);
    }
}
