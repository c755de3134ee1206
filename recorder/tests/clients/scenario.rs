//! The conformance scenario: what every driver's `scenario` script must read back as.

use snapscope_core::{DQuat, event::*};

pub fn header() -> Header {
    let header = Header::new().game("arena").engine("fixed").up("y").arrival_time("socket");
    header.send_rate(20.0).tick_rate(60.0).units_per_metre(0.5)
}

pub fn events() -> Vec<Event> {
    let state = EntityState::new(7)
        .pos([1234.5, 0.1 + 0.2, -1e-9])
        .rot(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8))
        .scale([1.0, 2.0, 3.0])
        .vel([-4.0, 5.0, 6.0])
        .spin([7.0, 8.0, 9.0])
        .teleport(true)
        .origin(511.5)
        .parent(8)
        .generation(2);
    let snapshot = Snapshot::new(0.0731)
        .sent(1_766_660_000.123_456)
        .seq(u64::MAX)
        .tick(3)
        .stream(2)
        .polled(0.08)
        .bytes(1200)
        .entities([state, EntityState::new(i64::MIN)]);
    let drawn = DrawnEntity::new(7, [0.2_f32.into(), 0.0, 2.0])
        .rot(DQuat::IDENTITY)
        .scale([1.0, 1.0, 1.0])
        .raw([0.25, 0.0, 2.0])
        .clock(511.9)
        .mode(Mode::Extrapolated);
    let frame = Frame::new(0.0833)
        .dt(1.0 / 60.0)
        .clock(511.96)
        .rate(1.02)
        .buffered(3)
        .delay(0.1)
        .camera(Camera::new().pos([0.0, 1.5, -4.0]).rot(DQuat::IDENTITY))
        .entities([drawn]);
    vec![
        Setting::new(0.0, "delay", 0.1).into(),
        Setting::new(0.0, "extrapolate", true).into(),
        Setting::new(0.0, "curve", "hermite").into(),
        Spawn::new(0.01, 7).name("Zoë").kind("car").owned(true).into(),
        snapshot.into(),
        frame.into(),
        // Each driver ends this with something that is not Unicode.
        Mark::new(0.1).text("\"hitch\" \\ \n\t\u{1b}\u{9b} 🎮 \u{fffd}").into(),
        Hold::new(0.2, 7).into(),
        Hold::new(0.3, 7).released(true).into(),
        Input::new(0.4).seq(9).name("fire").into(),
        Correction::new(0.5).id(7).depth(4).error(0.25).into(),
        Rtt::new(0.6, 0.045).into(),
        Focus::new(0.7, false).into(),
        Despawn::new(0.8, 7).into(),
        Restart::new(-5.0).reason("next map").into(),
        Snapshot::new(-4.0).into(),
    ]
}
