//! Owned entities, switching and holds, as a replay finds them in a capture.

use glam::DVec3;

use crate::{
    capture::Capture,
    engine::Settings,
    event::*,
    measure::Scoring,
    playback::Playback,
    replay::Replay,
    timeline::{Subject, Timeline},
};

const PLAYER: Subject = Subject::Entity(0);
const BALL: Subject = Subject::Entity(1);

/// Twelve seconds in which a ball passes a player, who walks along z. `frame` adds what was drawn.
fn timeline(others: Vec<Event>, frame: impl Fn(Frame) -> Frame) -> Timeline {
    let snapshots = (0..240).map(|seq| {
        let sent = f64::from(seq) / 20.0;
        let player = EntityState::new(1).pos(DVec3::Z * 0.1 * sent);
        let ball = EntityState::new(2).pos(DVec3::X * (4.0 * sent - 24.0));
        Snapshot::new(sent).sent(sent).entities([player, ball]).into()
    });
    let frames = (0..720).map(|index| frame(Frame::new(f64::from(index) / 60.0)).into());
    let mut events = vec![Spawn::new(0.0, 1).owned(true).into()];
    events.extend(others.into_iter().chain(snapshots).chain(frames));
    events.sort_by(|a: &Event, b| a.at().total_cmp(&b.at()));
    Timeline::new(Capture::from_events(Header::new().tick_rate(60.0), events)).unwrap()
}

fn fixed() -> Settings {
    Settings::new("fixed").unwrap()
}

#[test]
fn switching_lowers_delay_and_is_counted() {
    let timeline = timeline(vec![], |frame| frame);
    let plain = Replay::new(&timeline, &fixed());
    let switched = Replay::new(&timeline, &fixed().with("prediction_radius", 5.0).unwrap());
    let [before, after] = [&plain, &switched]
        .map(|replay| replay.playback().measures_by(&Scoring::new().with_poses()));
    assert_eq!(before.switches_per_min, Some(0.0));
    assert!((after.switches_per_min.unwrap() * after.scored_s / 60.0 - 2.0).abs() < 1e-6);
    assert!(after.delay_ms.unwrap() < before.delay_ms.unwrap() - 20.0);
    assert_eq!((after.pops_per_min, after.stutter_ms_per_s), (Some(0.0), Some(0.0)));

    let playback = switched.playback();
    let modes = [200, 360, 600].map(|frame| playback.mode(BALL, frame).unwrap());
    assert_eq!(modes, [Mode::Interpolated, Mode::Predicted, Mode::Interpolated]);
    assert_eq!(playback.corrections(BALL, 360..420).len(), 20);
    assert!(playback.steps_ahead(BALL, 360).is_some() && playback.steps_ahead(BALL, 200).is_none());
    assert!(playback.unbent(BALL, 310).unwrap().x > 0.1 && playback.unbent(BALL, 200).is_none());
    assert_eq!(playback.owned_at(360), Some(PLAYER));
    assert!(plain.notes().is_empty() && switched.notes()[0].contains("estimated"));
}

#[test]
fn an_owned_entity_is_never_interpolated() {
    let undrawn = Replay::new(&timeline(vec![], |frame| frame), &fixed());
    assert!((undrawn.playback().pos(PLAYER, 600).unwrap().z - 1.0).abs() < 0.005);

    let drawn = timeline(vec![], |frame| frame.entities([DrawnEntity::new(1, DVec3::ONE)]));
    let drawn = Replay::new(&drawn, &fixed());
    assert_eq!(drawn.playback().pos(PLAYER, 600), Some(DVec3::ONE));
    assert!(!drawn.needs_poses());
    for replay in [undrawn, drawn] {
        assert_eq!(replay.playback().mode(PLAYER, 600), Some(Mode::Predicted));
    }
}

#[test]
fn a_recorded_hold_is_replayed() {
    let holds = vec![Hold::new(4.0, 2).into(), Hold::new(6.0, 2).released(true).into()];
    let replay = Replay::new(&timeline(holds, |frame| frame), &fixed());
    let x = |frame| replay.playback().pos(BALL, frame).unwrap().x;
    assert_eq!((x(359), replay.playback().mode(BALL, 359)), (x(239), Some(Mode::Held)));
    assert!((360..430).all(|frame| (0.0..0.25).contains(&(x(frame) - x(frame - 1)))));
    assert!((x(480) - (4.0 * 7.9 - 24.0)).abs() < 1e-9);
}

#[test]
fn a_game_s_own_corrections_and_shadows_are_found() {
    let others = vec![
        Correction::new(3.0).depth(7).error(0.25).into(),
        Correction::new(4.0).id(2).into(),
        Spawn::new(0.0, 2).input(5).into(),
        Spawn::new(0.0, -1).input(5).into(),
    ];
    let timeline = timeline(others, |frame| frame.clone().clock(frame.at - 0.1));
    let recorded = Playback::recorded(&timeline).unwrap();
    let [own] = recorded.corrections(PLAYER, 0..720)[..] else { panic!() };
    assert_eq!((own.frame, own.depth, own.error), (180, Some(7), Some(0.25)));
    assert_eq!([200..300, 0..200].map(|frames| recorded.corrections(BALL, frames).len()), [1, 0]);
    assert_eq!(
        [Subject::Entity(2), BALL].map(|subject| recorded.twin_of(subject)),
        [Some(BALL), None]
    );
}
