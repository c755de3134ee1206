//! FROZEN: a game and its tools, written against the release. If this stops building, mend the
//! library. It uses the released names on purpose, also those that are now only aliases.

#![deny(warnings)]

use std::{error::Error, fs, ops::ControlFlow};

use snapscope_core::{
    DQuat, DVec3, Pose,
    capture::{Capture, Column, Logged, Row, Warning},
    clip::Clip,
    diagnosis::{Diagnosis, Evidence, Finding, Incident},
    engine::{Engine, Interpolator, Settings},
    event::*,
    link::{Link, LinkFigures, Order},
    measure::{DEFAULT_SMOOTHNESS, Measures, Scoring},
    playback::{Basis, Playback},
    predict::{self, Body, InputQueue, Object, Objects, Predictor, Scheduler, Step, Tuning},
    replay::{Fidelity, Replay},
    text::{Reader, Syntax},
    timeline::{Subject, Timeline},
    trace::{self, Motion},
    tracks::{Series, SessionTracks, Stage, SubjectTracks},
    tuning::{self, Comparison, League, Standing, Trial, Tuner},
    what_if::WhatIf,
};
use snapscope_recorder::{DEFAULT_PORT, FlightRecorder, Recorder};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const BALL: u32 = 7;

/// Ten seconds of a ball that moves at 1 m/s, sent at 20 Hz. Each packet takes 30 ms, but for ten
/// that are lost in a row.
fn play(recorder: &Recorder, mut engine: Interpolator) {
    engine.settings().tunables(0.0).for_each(|tunable| recorder.event(tunable));
    recorder.event(Spawn::new(0.0, BALL).name("ball").kind("ball"));
    let mut frame = Frame::new(0.0);
    for frame_number in 0..600_u32 {
        let now = 0.03 + f64::from(frame_number) / 60.0;
        let seq = frame_number / 3;
        if frame_number % 3 == 0 && !(100..110).contains(&seq) {
            let sent = f64::from(seq) / 20.0;
            let ball = EntityState::new(BALL).pos([sent, 0.0, 0.0]).rot(DQuat::IDENTITY);
            let snapshot = Snapshot::new(now).sent(sent).seq(seq.into()).entities([ball]);
            recorder.snapshot(&snapshot);
            engine.receive(&snapshot);
        }
        while let Some(Setting { key, value, .. }) = recorder.poll_setting(now) {
            engine.set(&key, value).unwrap();
        }
        engine.advance(now, 1.0 / 60.0);
        engine.describe(&mut frame);
        recorder.frame(&frame);
    }
    let pose: Pose = engine.entity(BALL).and_then(|drawn| drawn.pose).unwrap();
    assert!((pose.pos.x - (599.0 / 60.0 - 0.1)).abs() < 1e-9);
    recorder.event(Mark::new(10.0).text("felt a hitch"));
}

fn fixed_delay(delay_s: f64) -> Result<Settings> {
    Ok(Settings::new("fixed")?.with("delay", delay_s)?.with_rates(Some(20.0), None))
}

fn recorded_game() -> Result<Timeline> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("session.ron");
    let settings = fixed_delay(0.1)?;
    let builder = Recorder::builder(settings.header().game("arena"));
    let recorder = builder.file(&path).overwrite().queue_bytes(1 << 20).lossless().start()?;
    play(&recorder, Interpolator::new(settings));
    recorder.finish()?;
    assert!(recorder.dropped() == 0 && recorder.take_error().is_none() && !recorder.is_on());
    Ok(Timeline::new(Reader::read(&fs::read(path)?)?)?)
}

#[test]
fn a_tool_reads_what_a_game_recorded() -> Result {
    let timeline = recorded_game()?;
    let capture: &Capture = timeline.capture();
    let snapshots: &Column<Row<Snapshot>> = capture.snapshots();
    let others: &Column<Logged> = capture.others();
    let warnings: Vec<Warning> = capture.warnings();
    assert_eq!((snapshots.len(), capture.frames().len(), warnings.len()), (190, 600, 0));
    assert_eq!(snapshots[20].sent, Some(1.0));
    assert_eq!(others.last().unwrap().event, Event::Mark(Mark::new(10.0).text("felt a hitch")));
    assert_eq!(capture.entities()[0].samples.pos(20), Some(DVec3::X));

    let link: &Link = timeline.link();
    let LinkFigures { received, lost, .. } = link.figures;
    assert_eq!((received, lost, link.gaps[0].count), (190, Some(10), 10));
    assert!(link.packets.iter().all(|packet| packet.order != Order::Duplicate));

    let mut text = String::new();
    Syntax::Json.write_header(&mut text, capture.header());
    capture.events().for_each(|event| Syntax::Json.write_event(&mut text, &event));
    assert!(Reader::read(text.as_bytes())?.events().eq(capture.events()));
    Ok(())
}

#[test]
fn a_tool_measures_diagnoses_and_plots() -> Result {
    let timeline = recorded_game()?;
    let playback = Playback::recorded(&timeline).unwrap();
    let before_the_loss: Measures = playback.measures_by(&Scoring::new().within(2.0..4.0));
    assert_eq!(before_the_loss.basis, Basis::Recorded);
    assert!((before_the_loss.delay_ms.unwrap() - 100.0).abs() < 1e-3);
    assert!(Fidelity::of_recorded_settings(&timeline, 0..usize::MAX).unwrap().matches);

    let diagnosis = Diagnosis::of(&playback);
    let Finding { cause, share, .. } = &diagnosis.findings[0];
    let Incident { track, worst_s, entity, .. } = &diagnosis.incidents[0];
    let _: &Evidence = track;
    assert!(!cause.name.is_empty() && *share > 0.0);
    assert!((4.5..6.0).contains(worst_s) && *entity == Some(Id::from(BALL)));

    let session = SessionTracks::of(&timeline);
    let ball = SubjectTracks::of(&playback, Subject::Entity(0), &session);
    let speed: &Series = &ball.speed;
    assert!((speed.at(3.0).unwrap().1 - 1.0).abs() < 1e-3 && !session.lost.is_empty());
    let Stage { max, .. } = Stage::of(timeline.capture()).unwrap();
    assert!(max.x > 9.0);
    Ok(())
}

#[test]
fn a_tool_replays_compares_and_tunes() -> Result {
    let timeline = recorded_game()?;
    let patient = Replay::new(&timeline, &fixed_delay(0.6)?);
    assert!(patient.playback().measures().stutter_ms_per_s.unwrap() < 1e-6);
    assert_eq!(patient.settings_at(0).number("delay"), 0.6);

    let cost = |trial: Trial| trial.measures.cost.unwrap();
    let slow = cost(Trial::run(&timeline, fixed_delay(2.0)?, DEFAULT_SMOOTHNESS));
    let bound = tuning::bound(&timeline, DEFAULT_SMOOTHNESS).measures().cost.unwrap();
    let comparison = Comparison::of(&timeline, DEFAULT_SMOOTHNESS, None);
    let league = League::of([&comparison]);
    let leader: &Standing = &league.standings[0];
    assert!(Engine::named(leader.engine).is_ok() && leader.cost >= bound);

    let tuner = Tuner::new(fixed_delay(2.0)?).seed(1);
    let tuned = tuner.run_watched(&[timeline], &mut |_| ControlFlow::Continue(()))?;
    assert!(tuned.after.mean.cost.unwrap() < slow);
    assert!(!tuning::as_code(&tuned.changes).is_empty());
    Ok(())
}

#[test]
fn a_tool_makes_captures_from_captures() -> Result {
    let timeline = recorded_game()?;
    let first_seconds = Clip::new().within(0.0..1.99).timing_only().capture(&timeline);
    assert!(first_seconds.snapshots().len() == 40 && first_seconds.entities().is_empty());
    assert_eq!(Motion::orbit().over(&first_seconds).entities().len(), 1);
    assert_eq!(trace::thin(&first_seconds, 10.0).snapshots().len(), 20);
    let doubled = WhatIf::new().with("duplicates", 1.0)?.apply(&first_seconds)?;
    assert_eq!(doubled.snapshots().len(), 80);
    Ok(())
}

#[test]
fn a_shipped_game_keeps_its_last_seconds() -> Result {
    let flight = FlightRecorder::new(2.0).max_bytes(1 << 20).poses_of([BALL]);
    let builder = Recorder::builder(Header::new()).flight_recorder(flight).lossless();
    let recorder = builder.serve_on("127.0.0.1:0").token("sesame").history_s(1.0).start()?;
    assert!(recorder.address().is_some_and(|address| address.ip().is_loopback()));
    play(&recorder, Interpolator::new(fixed_delay(0.1)?));
    let clip = Reader::read(recorder.clip().unwrap().as_bytes())?;
    assert_eq!(clip.entities()[0].label(), "ball");
    assert!((295..305).contains(&clip.frames().len()));

    let off = Recorder::off();
    off.snapshot_with(&Snapshot::new(off.now()), [EntityState::new("ball")]);
    off.frame_with(&Frame::new(off.now()), [DrawnEntity::new("ball", [0.0; 3]).mode(Mode::Held)]);
    assert!(matches!(off.save_clip("a.ron"), Err(snapscope_recorder::Error::NoFlightRecorder)));
    assert_eq!(DEFAULT_PORT, 7467);
    Ok(())
}

#[test]
fn a_game_predicts_its_player() {
    /// An input is the player's new speed.
    fn rules(step: Step, inputs: &[predict::Input<f64>], objects: &mut Objects) {
        for object in objects.iter_mut() {
            object.body.vel.x = inputs.last().map_or(object.body.vel.x, |input| input.value);
            object.body.coast(step.dt_s);
        }
    }
    let mut tuning = Tuning::extrapolate();
    tuning.steps_ahead = 8;
    let mut client = Predictor::new(tuning);
    client.tuning.scheduler = Scheduler::Fixed;
    client.receive(600, [Object::new(BALL, Body::at(DVec3::ZERO), ()).local()]);
    client.advance(0.0, rules);
    let input = client.input(3.0);
    (1..=6).for_each(|frame| client.advance(f64::from(frame) / 60.0, rules));
    assert!(client.drawn(BALL).unwrap().pos.x > 0.1);

    let mut server = InputQueue::default();
    let step = input.step;
    assert!(server.push(input));
    assert_eq!(server.take_due(step).count(), 1);
}
