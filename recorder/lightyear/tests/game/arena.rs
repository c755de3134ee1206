//! A small lightyear game. Drones circle, bullets come and go, and the player walks to and fro.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use bevy_app::{TaskPoolPlugin, prelude::*};
use bevy_camera::Camera;
use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_input::{ButtonInput, keyboard::KeyCode};
use bevy_math::{
    Quat, Vec3,
    curve::{Curve, Ease, FunctionCurve, Interval},
};
use bevy_reflect::Reflect;
use bevy_state::app::StatesPlugin;
use bevy_time::TimePlugin;
use bevy_transform::{TransformPlugin, TransformSystems, components::Transform};
use lightyear::{
    frame_interpolation::{FrameInterpolate, FrameInterpolationPlugin, FrameInterpolationSystems},
    netcode::Key,
    prelude::{
        client::{ClientPlugins, input::InputSystems},
        input::native::{ActionState, InputMarker, InputPlugin},
        server::{NetcodeServer, ServerPlugins, ServerUdpIo, Start},
        *,
    },
};
use serde::{Deserialize, Serialize};

pub const TICK: Duration = Duration::from_micros(15_625);
pub const SEND_INTERVAL: Duration = Duration::from_millis(50);
pub const PUSH: Vec3 = Vec3::new(0.0, 0.0, 1.5);
pub const CAMERA_POS: Vec3 = Vec3::new(0.0, 2.0, 12.0);
const SPEED: f32 = 5.0;
const ANY_LOCAL_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position(pub Vec3);

impl Ease for Position {
    fn interpolating_curve_unbounded(start: Self, end: Self) -> impl Curve<Self> {
        FunctionCurve::new(Interval::EVERYWHERE, move |t| Self(start.0.lerp(end.0, t)))
    }
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading(pub Quat);

impl Ease for Heading {
    fn interpolating_curve_unbounded(start: Self, end: Self) -> impl Curve<Self> {
        FunctionCurve::new(Interval::EVERYWHERE, move |t| Self(start.0.slerp(end.0, t)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
struct Walk(i8);

impl MapEntities for Walk {
    fn map_entities<M: EntityMapper>(&mut self, _: &mut M) {}
}

/// What the server does.
#[derive(Resource, Clone, Copy)]
pub struct Rules {
    pub drones: u16,
    pub interpolates_drones: bool,
    pub pushes_player: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { drones: 2, interpolates_drones: true, pushes_player: false }
    }
}

#[derive(Component)]
struct Drone(u16);

#[derive(Component)]
struct Bullet;

fn add_bevy(app: &mut App) -> &mut App {
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, StatesPlugin))
}

fn add_protocol(app: &mut App) {
    app.add_plugins(InputPlugin::<Walk>::default());
    app.component::<Name>().replicate();
    app.component::<Position>().replicate().predict().add_linear_interpolation();
    app.component::<Heading>().replicate().add_linear_interpolation();
    app.add_systems(FixedUpdate, walk);
}

fn walk(mut players: Query<(&mut Position, &ActionState<Walk>)>) {
    for (mut position, input) in &mut players {
        position.0.x += f32::from(input.0.0) * SPEED * TICK.as_secs_f32();
    }
}

pub fn server(rules: Rules) -> App {
    let mut app = App::new();
    add_bevy(&mut app).add_plugins(ServerPlugins { tick_duration: TICK });
    add_protocol(&mut app);
    app.insert_resource(rules)
        .insert_resource(ReplicationMetadata::new(SEND_INTERVAL))
        .add_systems(Startup, start_server)
        .add_systems(FixedUpdate, (circle, shoot, push.after(walk)))
        .add_observer(|link: On<Add, LinkOf>, mut commands: Commands| {
            commands.entity(link.entity).insert(ReplicationSender);
        })
        .add_observer(spawn_player);
    app
}

fn start_server(rules: Res<Rules>, mut commands: Commands) {
    // The client's token holds the relay's address.
    let config = server::NetcodeConfig { server_addr_check: false, ..Default::default() };
    let socket = (LocalAddr(ANY_LOCAL_PORT), ServerUdpIo::default());
    let entity = commands.spawn((NetcodeServer::new(config), socket)).id();
    commands.trigger(Start { entity });

    for index in 0..rules.drones {
        let mut drone = commands.spawn((Drone(index), Name::new(format!("drone {index}"))));
        drone.insert((Position::default(), Heading::default()));
        drone.insert(Replicate::to_clients(NetworkTarget::All));
        if rules.interpolates_drones {
            drone.insert(InterpolationTarget::to_clients(NetworkTarget::All));
        }
    }
}

fn spawn_player(link: On<Add, Connected>, mut commands: Commands) {
    commands.spawn((
        Name::new("player"),
        Position::default(),
        Replicate::to_clients(NetworkTarget::All),
        PredictionTarget::to_clients(NetworkTarget::All),
        ControlledBy { owner: link.entity, lifetime: Default::default() },
    ));
}

fn circle(mut drones: Query<(&Drone, &mut Position, &mut Heading)>, timeline: Res<LocalTimeline>) {
    for (Drone(index), mut position, mut heading) in &mut drones {
        let angle = timeline.tick().0 as f32 * TICK.as_secs_f32() + f32::from(*index);
        heading.0 = Quat::from_rotation_y(angle);
        position.0 = heading.0 * Vec3::X * SPEED;
    }
}

fn shoot(
    mut bullets: Query<(Entity, &mut Position), With<Bullet>>,
    timeline: Res<LocalTimeline>,
    mut commands: Commands,
) {
    for (bullet, mut position) in &mut bullets {
        position.0.y += 2.0 * SPEED * TICK.as_secs_f32();
        if position.0.y > 12.0 {
            commands.entity(bullet).despawn();
        }
    }
    if timeline.tick().0.is_multiple_of(100) {
        commands.spawn((
            (Bullet, Name::new("bullet"), Position::default()),
            Replicate::to_clients(NetworkTarget::All),
            InterpolationTarget::to_clients(NetworkTarget::All),
        ));
    }
}

fn push(
    mut players: Query<&mut Position, With<ControlledBy>>,
    rules: Res<Rules>,
    timeline: Res<LocalTimeline>,
) {
    if rules.pushes_player && timeline.tick().0.is_multiple_of(128) {
        players.iter_mut().for_each(|mut position| position.0 += PUSH);
    }
}

pub fn client(port: u16, min_delay: Duration) -> App {
    let mut app = App::new();
    add_bevy(&mut app).add_plugins((TransformPlugin, ClientPlugins { tick_duration: TICK }));
    add_protocol(&mut app);
    let draw = draw
        .after(FrameInterpolationSystems::Interpolate)
        .after(RollbackSystems::VisualCorrection)
        .before(TransformSystems::Propagate);
    app.add_plugins(FrameInterpolationPlugin)
        .init_resource::<ButtonInput<KeyCode>>()
        .init_resource::<PredictionManager>()
        .insert_resource(InterpolationConfig::default().with_min_delay(min_delay))
        .add_systems(Startup, move |commands: Commands| join(commands, port))
        .add_systems(FixedPreUpdate, press.in_set(InputSystems::WriteClientInputs))
        .add_systems(PostUpdate, draw)
        .add_observer(|added: On<Add, Position>, mut commands: Commands| {
            commands.entity(added.entity).insert(Transform::default());
        })
        .add_observer(|added: On<Add, Controlled>, mut commands: Commands| {
            let input = InputMarker::<Walk>::default();
            commands.entity(added.entity).insert((input, FrameInterpolate));
        });
    app
}

fn join(mut commands: Commands, port: u16) {
    let server_addr = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let socket = (LocalAddr(ANY_LOCAL_PORT), PeerAddr(server_addr), UdpIo::default());
    let entity = commands.spawn((Client, ReplicationReceiver, socket, netcode(port, 1))).id();
    commands.trigger(Connect { entity });
    commands.spawn((Camera::default(), Transform::from_translation(CAMERA_POS)));
}

pub fn netcode(port: u16, client_id: u64) -> client::NetcodeClient {
    let server_addr = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let private_key = Key::default();
    let login = Authentication::Manual { server_addr, client_id, private_key, protocol_id: 0 };
    client::NetcodeClient::new(login, client::NetcodeConfig::default()).unwrap()
}

fn press(mut inputs: Query<&mut ActionState<Walk>>, timeline: Res<LocalTimeline>) {
    for mut input in &mut inputs {
        input.0 = Walk(if (timeline.tick().0 / 150).is_multiple_of(2) { 1 } else { -1 });
    }
}

fn draw(mut entities: Query<(&Position, Option<&Heading>, &mut Transform)>) {
    for (position, heading, mut transform) in &mut entities {
        transform.translation = position.0;
        transform.rotation = heading.copied().unwrap_or_default().0;
    }
}
