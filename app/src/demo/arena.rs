//! The rules of the game. The server runs them on everything, and the client on what it predicts.

use snapscope_core::{
    DQuat, DVec3,
    event::{Header, Id, Spawn},
    predict::{Body, Input, Object, Objects, Override, Step},
};

use super::Controls;

pub(super) const TICK_RATE: f64 = 60.0;
/// Half the floor's extent, in metres.
pub(super) const HALF_SIZE: DVec3 = DVec3::new(18.0, f64::INFINITY, 12.0);

pub(super) const FIRST_BOT: i64 = 1;
pub(super) const BALL: i64 = 500;
pub(super) const PLAYER: i64 = 501;
/// A shot's id is this plus its input's number. Its shadow's is the negative of that.
const FIRST_SHOT: i64 = 1000;

const RUN: Gait = Gait { speed: 5.0, acceleration: 20.0 };
const TURN_DEG_PER_S: f64 = 360.0;
const GRAVITY: f64 = 9.81;
const BALL_RADIUS: f64 = 0.4;
const BOUNCE_SPEED: f64 = 5.0;
const KICK_REACH: f64 = 1.2;
const KICK_SPEED: f64 = 6.0;
const SHOT_SPEED: f64 = 14.0;
const SHOT_LIFE_S: f64 = 0.9;

/// How a runner moves.
#[derive(Clone, Copy)]
pub(super) struct Gait {
    pub(super) speed: f64,
    pub(super) acceleration: f64,
}

/// The rules as one side has them.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    side: Side,
    pub(super) player: Gait,
}

/// What the rules keep for an object, beside its body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ObjectState {
    /// The way that a runner wants to go.
    pub(super) wish: DVec3,
    /// A runner keeps its heading while it strafes.
    pub(super) strafes: bool,
    /// The share of its speed that a runner has lost.
    pub(super) slowdown: f64,
    pub(super) age_s: f64,
}

impl ObjectState {
    /// What a runner's movement depends on besides its input, for a capture.
    pub(super) fn named(&self) -> [(&'static str, f64); 1] {
        [("slowdown", self.slowdown)]
    }
}

pub(super) type GameObject = Object<ObjectState>;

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

/// The object with this id. The player and its shots belong to the client.
pub(super) fn object(id: i64, body: Body, state: ObjectState) -> GameObject {
    let mut object = Object::new(id, body, state);
    if Kind::of(object.id()) != Kind::Shot {
        // With a velocity between the wrong and the right one, the next steps would be wrong too.
        object.bending.velocity = Override::default().at_once();
    }
    match Kind::of(object.id()) {
        Kind::Player => object.local(),
        Kind::Shot => object.made_by(id.wrapping_abs().wrapping_sub(FIRST_SHOT) as u64),
        Kind::Bot | Kind::Ball => object,
    }
}

/// What the captures of both sides say of the world.
pub(super) fn amend_header(header: Header) -> Header {
    header.game("arena").up("y").units_per_metre(1.0)
}

pub(super) fn describe_spawn(at: f64, object: &GameObject) -> Spawn {
    let kind = Kind::of(object.id());
    let mut spawn = Spawn::new(at, object.id()).kind(format!("{kind:?}"));
    if matches!(kind, Kind::Ball | Kind::Player) {
        spawn.name = spawn.kind.clone();
    }
    spawn.input = object.input;
    spawn
}

pub(super) fn heading(angle_deg: f64) -> DQuat {
    DQuat::from_rotation_y(angle_deg.to_radians())
}

impl Rules {
    pub(super) fn new(side: Side) -> Self {
        Self { side, player: RUN }
    }

    pub(super) fn step(
        self,
        step: Step,
        inputs: &[Input<Controls>],
        objects: &mut Objects<ObjectState>,
    ) {
        inputs.iter().for_each(|input| apply_input(self.side, input, objects));
        for object in objects.iter_mut() {
            match Kind::of(object.id()) {
                Kind::Bot => run(object, RUN, step.dt_s),
                Kind::Player => run(object, self.player, step.dt_s),
                Kind::Ball => bounce(&mut object.body, step.dt_s),
                Kind::Shot => {
                    object.body.coast(step.dt_s);
                    object.state.age_s += step.dt_s;
                }
            }
        }
        // Half a step short, so that rounding on the wire cannot change which step it is.
        objects.retain(|object| object.state.age_s < SHOT_LIFE_S - 0.5 / TICK_RATE);
        kick(objects);
    }
}

/// The player keeps its way until the next input, so a step that has none repeats the last.
fn apply_input(side: Side, input: &Input<Controls>, objects: &mut Objects<ObjectState>) {
    let Some(player) = objects.get_mut(PLAYER) else { return };
    let Controls { x, z, fire } = input.value;
    player.state.wish = DVec3::new(x, 0.0, z).normalize_or_zero();
    if fire {
        let aim = heading(player.body.angle_deg) * DVec3::Z;
        let body = Body::at(player.body.pos + DVec3::Y).vel(aim * SHOT_SPEED);
        let id = FIRST_SHOT.wrapping_add(input.seq as i64);
        objects.spawn(object(
            if side == Side::Server { id } else { id.wrapping_neg() },
            body,
            ObjectState::default(),
        ));
    }
}

fn run(GameObject { body, state, .. }: &mut GameObject, gait: Gait, dt_s: f64) {
    let speed = gait.speed * (1.0 - state.slowdown);
    body.vel = body.vel.move_towards(state.wish * speed, gait.acceleration * dt_s);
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

/// Only the player sends the ball away. The client does not simulate bots, so it would mispredict their kicks.
fn kick(objects: &mut Objects<ObjectState>) {
    let Some(player_pos) = objects.get(PLAYER).map(|player| player.body.pos) else { return };
    let Some(GameObject { body: ball, .. }) = objects.get_mut(BALL) else { return };
    let away = ball.pos - player_pos;
    if away.length() < KICK_REACH && away.with_y(0.0).dot(ball.vel) < 0.0 {
        ball.vel = (away.with_y(0.0).normalize_or(DVec3::X) * KICK_SPEED).with_y(ball.vel.y);
    }
}
