use std::collections::BTreeMap;

use glam::DVec3;

use super::*;
use crate::{
    capture::Capture,
    diagnosis::Diagnosis,
    event::*,
    replay::{Fidelity, Replay},
    timeline::{Subject, Timeline},
    tuning::{Comparison, League, TuneError, Tuner},
};

/// Does what `fixed` does, to entities that move one unit a second along x.
#[derive(Default)]
struct Imitation {
    delay_s: f64,
    hides_clock: bool,
    offset_s: Option<f64>,
    newest: BTreeMap<Id, f64>,
}

impl CustomEngine for Imitation {
    fn configure(&mut self, settings: &Settings) {
        self.delay_s = settings.number("delay");
        self.hides_clock = settings.flag("hides_clock");
    }

    fn receive(&mut self, snapshot: &Snapshot) {
        let sent = snapshot.sent.unwrap();
        self.offset_s.get_or_insert(snapshot.at - sent);
        self.newest.extend(snapshot.entities.iter().map(|state| (state.id.clone(), sent)));
    }

    fn frame(&mut self, frame: &mut Frame) {
        let Some(offset_s) = self.offset_s else { return };
        let clock = frame.at - offset_s - self.delay_s;
        frame.clock = (!self.hides_clock).then_some(clock);
        for (id, newest) in &self.newest {
            // It has a fault of arithmetic, for a tuner to find.
            let x = if self.delay_s > 0.7 { f64::NAN } else { clock.clamp(0.0, *newest) };
            frame.entities.push(DrawnEntity::new(id.clone(), [x, 0.0, 0.0]));
        }
    }
}

fn delay(most_s: f64) -> Tunable {
    Tunable::new(0.0, "delay", 0.1).min(0.0).max(most_s).unit("s")
}

fn imitation(name: &str, most_delay_s: f64) -> &'static Engine {
    let settings = [Tunable::new(0.0, "hides_clock", false), delay(most_delay_s)];
    Engine::custom(name, settings, Imitation::default).unwrap()
}

/// Twenty seconds at 20 Hz. Four packets in a row are lost every five seconds.
fn lossy_run(id: u64) -> impl Iterator<Item = Event> {
    (0..400).filter(|seq| !(60..64).contains(&(seq % 100))).map(move |seq| {
        let sent = seq as f64 / 20.0;
        let state = EntityState::new(id).pos([sent, 0.0, 0.0]);
        Snapshot::new(sent + 0.031).sent(sent).seq(seq).entities([state]).into()
    })
}

fn timeline_of(events: impl IntoIterator<Item = Event>) -> Timeline {
    Timeline::new(Capture::from_events(Header::new(), events)).unwrap()
}

#[test]
fn an_imitation_of_fixed_gets_its_figures_and_poses_in_every_run() {
    let timeline = timeline_of(lossy_run(1).chain([Restart::new(0.0).into()]).chain(lossy_run(2)));
    let own = Replay::new(&timeline, &imitation("mine", 0.5).into());
    let fixed = Replay::new(&timeline, &Settings::new("fixed").unwrap());
    assert_eq!(own.playback().measures(), fixed.playback().measures());
    assert_eq!(own.playback().measures().freezes, Some(8));

    let frame = timeline.frame_at(30.0).unwrap();
    let pos =
        |replay: &Replay| -> DVec3 { replay.playback().pos(Subject::Entity(1), frame).unwrap() };
    assert!(pos(&own).distance(pos(&fixed)) < 1e-9);
    let [own, fixed] = [&own, &fixed].map(Diagnosis::of_replay);
    assert_eq!(own.verdict.replace("`mine`", "`fixed`"), fixed.verdict);
    assert_eq!(own.findings[0].cause.name, "periodic-stall");
}

#[test]
fn without_a_clock_the_figures_come_from_the_positions() {
    let timeline = timeline_of(lossy_run(1));
    let with_clock = Settings::from(imitation("mine", 0.5));
    let without = with_clock.clone().with("hides_clock", true).unwrap();
    let [exact, estimated] = [with_clock, without]
        .map(|settings| Replay::new(&timeline, &settings).playback().measures());
    assert!((exact.delay_ms.unwrap() - estimated.delay_ms.unwrap()).abs() < 0.5);
    assert_eq!(exact.freezes, estimated.freezes);
}

#[test]
fn a_replay_in_steps_or_of_a_growing_capture_equals_one_in_one_go() {
    let timeline = timeline_of(lossy_run(1));
    let settings = imitation("mine", 0.5).into();
    let whole = Replay::new(&timeline, &settings).playback().measures();

    let mut stepped = Replay::begin(&timeline, &settings, 0);
    assert!(!stepped.run_to(500) && !stepped.run_unless(usize::MAX, &|| true));
    assert!(stepped.failure().is_none() && stepped.run_to(usize::MAX));
    assert_eq!(stepped.playback().measures(), whole);

    let mut grown = Replay::new(&timeline_of(lossy_run(1).take(100)), &settings);
    grown.extend(&timeline);
    assert_eq!(grown.playback().measures(), whole);
}

#[test]
fn it_follows_the_settings_of_a_game_that_ran_it() {
    let engine = imitation("mine", 0.5);
    let frames = (0..1200).map(|frame| {
        let at = 0.04 + f64::from(frame) / 60.0;
        Frame::new(at).clock(at - 0.031 - if at < 10.0 { 0.2 } else { 0.3 }).into()
    });
    let mut events = Vec::from_iter(lossy_run(1).chain(frames));
    events.push(Setting::new(10.0, "delay", 0.3).into());
    events.sort_by(|a, b| a.at().total_cmp(&b.at()));
    let header = Header::new().engine("mine").setting("delay", 0.2);
    let timeline = Timeline::new(Capture::from_events(header, events)).unwrap();

    let fidelity = Fidelity::of_engine(&timeline, engine, 0..usize::MAX).unwrap();
    assert!(fidelity.clock_ms.unwrap().max < 1e-6);
    assert_eq!(Fidelity::of_engine(&timeline, imitation("other", 0.5), 0..usize::MAX), None);
}

#[test]
fn it_is_tuned_and_compared_beside_the_built_in_engine_of_the_same_name() {
    let timelines = [timeline_of(lossy_run(1))];
    let engine = imitation("fixed", 0.5);
    let cost = |start| Tuner::new(start).run(&timelines).unwrap().after.mean.cost.unwrap();
    assert!((cost(engine.into()) - cost(Settings::new("fixed").unwrap())).abs() < 1.0);

    let comparison = Comparison::including(&timelines[0], 10.0, None, &[engine]);
    let league = League::of([&comparison]);
    let cost = |name| league.standings.iter().find(|row| row.engine == name).unwrap().cost;
    assert_eq!(cost("own-fixed"), cost("fixed"));
}

#[test]
fn a_failure_gives_no_figures_and_stops_a_tuner_with_the_settings_at_fault() {
    let timeline = timeline_of(lossy_run(1));
    let settings = Settings::from(imitation("mine", 1.0));
    let replay = Replay::new(&timeline, &settings.clone().with("delay", 0.8).unwrap());
    assert!(replay.failure().unwrap().to_string().contains("not finite"));
    assert_eq!(replay.playback().measures().cost, None);

    let Err(TuneError::Engine(error)) = Tuner::new(settings).run(&[timeline]) else { panic!() };
    assert!(error.to_string().starts_with("with delay=0."), "{error}");
}

#[test]
fn declarations_become_settings_or_say_what_is_wrong() {
    let declare = |settings: Vec<Tunable>| Engine::custom("mine", settings, Imitation::default);
    let weight = Tunable::new(0.0, "weight", 0.5).min(0.0).max(1.0);
    let unbounded = Tunable::new(0.0, "transition", 2.0);
    let text = Tunable::new(0.0, "curve", "cubic");
    let settings = Settings::from(declare(vec![weight, delay(0.5), unbounded, text]).unwrap());
    let tuned = settings.in_use().map(|(spec, _)| (spec.key, spec.is_tuned_in(&settings)));
    assert_eq!(
        Vec::from_iter(tuned),
        [("weight", true), ("delay", true), ("transition", false), ("curve", false)]
    );
    assert_eq!(settings.get("curve"), "cubic".into());
    assert_eq!(settings.main().unwrap().key, "delay");

    let refusal = |settings| declare(settings).unwrap_err().to_string();
    assert!(refusal(vec![delay(0.5), delay(0.5)]).contains("`delay` is declared twice"));
    assert!(refusal(vec![delay(0.05)]).contains("outside its range"));
    assert!(refusal(vec![delay(0.5).integer(true)]).contains("fractional"));
}

/// Gives only a clock, which is `at` less a number.
struct ClockOnly(f64);

impl CustomEngine for ClockOnly {
    fn configure(&mut self, _: &Settings) {}

    fn receive(&mut self, _: &Snapshot) {}

    fn frame(&mut self, frame: &mut Frame) {
        frame.clock = Some(frame.at - self.0);
    }
}

fn clock_only(behind_s: f64) -> Settings {
    Engine::custom("mine", [], move || ClockOnly(behind_s)).unwrap().into()
}

#[test]
fn a_clock_alone_is_diagnosed_even_where_the_snapshots_have_poses() {
    let replay = Replay::new(&timeline_of(lossy_run(1)), &clock_only(0.13));
    assert_eq!(Diagnosis::of_replay(&replay).headline, "4 visible freezes");
}

#[test]
fn a_clock_on_another_timeline_is_an_error() {
    let replay = Replay::new(&timeline_of(lossy_run(1)), &clock_only(-100.0));
    assert!(replay.failure().unwrap().to_string().contains("nowhere near the stamps"));
}

#[test]
fn an_engine_without_a_range_cannot_be_tuned() {
    let tuned = Tuner::new(clock_only(0.13)).run(&[timeline_of(lossy_run(1))]);
    assert_eq!(tuned, Err(TuneError::NoRange("mine")));
}

/// Draws entity 1 where it is by now, whatever has come, and gives neither `clock` nor `mode`.
struct RunsOn;

impl CustomEngine for RunsOn {
    fn configure(&mut self, _: &Settings) {}

    fn receive(&mut self, _: &Snapshot) {}

    fn frame(&mut self, frame: &mut Frame) {
        frame.entities.push(DrawnEntity::new(1, [frame.at - 0.13, 0.0, 0.0]));
    }
}

#[test]
fn extrapolation_is_found_from_positions_alone() {
    let engine = Engine::custom("mine", [delay(0.5)], || RunsOn).unwrap();
    let tuned = Tuner::new(engine.into()).run(&[timeline_of(lossy_run(1))]);
    assert_eq!(tuned, Err(TuneError::NeedsMaxError("mine")));
}
