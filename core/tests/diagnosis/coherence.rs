//! A report has one count of each thing, and what is no fault does not change what it says.

use snapscope_core::{
    capture::Capture,
    diagnosis::Diagnosis,
    event::{Event, Focus, Setting},
    measure::Measures,
};

use crate::{
    field::{contradictions, report},
    game::{Game, Motion, Recording, Shape},
};

/// Three entities on a link that loses more than the delay covers.
fn lossy() -> Game {
    let mut game = Game::plain(20.0);
    game.entities = [Shape::Circle, Shape::Eight, Shape::Line].map(Motion::new).into();
    game.link.loss = 0.15;
    game.clock.delay_s = 0.06;
    game
}

/// The report with more events, each of which is put in at its time.
fn report_with(game: &Game, more: impl IntoIterator<Item = Event>) -> (Diagnosis, Measures) {
    let capture = game.capture();
    let mut events = Vec::from_iter(capture.events());
    for event in more {
        let place = events.iter().position(|other| other.at() > event.at());
        events.insert(place.unwrap_or(events.len()), event);
    }
    report(&Capture::from_events(capture.header().clone(), events))
}

#[test]
fn the_headline_the_incidents_and_the_figure_count_the_same_freezes() {
    let (diagnosis, measures) = report(&lossy().capture());
    let freezes = measures.freezes.unwrap();
    assert!(freezes > 20);
    assert_eq!(diagnosis.headline, format!("{freezes} visible freezes"));
    assert_eq!(contradictions(&diagnosis, &measures), [""; 0]);
}

#[test]
fn a_frame_that_is_only_just_long_is_in_the_headline() {
    let mut game = Game::plain(20.0);
    game.client.fps = 30.0;
    game.clock.delay_s = 0.15;
    game.client.hitches = (3..30).map(|second| (f64::from(second), 0.078)).collect();
    let (diagnosis, measures) = report(&game.capture());
    assert_eq!(measures.long_frames, Some(27));
    assert_eq!(diagnosis.headline, "27 long frames");
}

#[test]
fn a_delay_that_is_set_again_and_again_hides_no_freeze() {
    let game = lossy();
    let (undisturbed, _) = report(&game.capture());
    for every_s in [1.0, 0.5, 0.02] {
        let ats = (1..).map(|count| f64::from(count) * every_s).take_while(|&at| at < game.seconds);
        let settings = ats.map(|at| Setting::new(at, "delay", 0.06 + at * 1e-6).into());
        assert_eq!(report_with(&game, settings).0.headline, undisturbed.headline);
    }
}

#[test]
fn frames_that_keep_their_pace_are_judged_without_focus() {
    let (focused, measures) = report(&lossy().capture());
    let (unfocused, same) = report_with(&lossy(), [Focus::new(0.5, false).into()]);
    assert_eq!(unfocused.headline, focused.headline);
    assert_eq!(same, measures);
}

#[test]
fn a_clock_that_is_not_the_one_drawn_by_does_not_reach_the_figures() {
    let capture = Game::plain(20.0).capture();
    let with_bad_clock = |mut event: Event| {
        if let Event::Frame(frame) = &mut event {
            // It is the stamp of the newest sample, so it moves in steps.
            frame.clock = frame.clock.map(|clock| (clock * 20.0).floor() / 20.0 + 0.1);
        }
        event
    };
    let events = capture.events().map(with_bad_clock);
    let (diagnosis, measures) = report(&Capture::from_events(capture.header().clone(), events));
    assert_eq!(diagnosis.headline, "No visible faults");
    assert!(measures.stutter_ms_per_s.unwrap() < 0.1, "{measures:?}");
}

/// A healthy game's report, with each event changed by `spoil`.
fn spoilt_report(spoil: impl Fn(&mut Event)) -> (Diagnosis, Measures) {
    let capture = Game::plain(20.0).capture();
    let mut events = Vec::from_iter(capture.events());
    events.iter_mut().for_each(spoil);
    report(&Capture::from_events(capture.header().clone(), events))
}

#[test]
fn a_clock_on_another_timeline_gives_way_to_the_poses_or_is_withheld() {
    let (_, true_measures) = spoilt_report(|_| {});
    for offset_s in [-500.0, -20.0, 500.0] {
        let report = |keeps_poses: bool| {
            spoilt_report(|event| {
                if let Event::Frame(frame) = event {
                    frame.clock = frame.clock.map(|clock| clock + offset_s);
                    frame.entities.retain(|_| keeps_poses);
                }
            })
        };
        let (diagnosis, measures) = report(true);
        assert_eq!(diagnosis.headline, "No visible faults");
        assert!((measures.delay_ms.unwrap() - true_measures.delay_ms.unwrap()).abs() < 1.0);

        let (diagnosis, measures) = report(false);
        assert_eq!(diagnosis.headline, "The capture needs fixing");
        assert!(measures.withheld.is_some() && measures.delay_ms.is_none());
    }
}

#[test]
fn times_in_milliseconds_give_no_figures() {
    let (_, measures) = spoilt_report(|event| match event {
        Event::Snapshot(snapshot) => snapshot.at *= 1e3,
        Event::Frame(frame) => frame.at *= 1e3,
        _ => {}
    });
    assert_eq!(measures.withheld, Some("The times are not in seconds."));
    assert_eq!(measures.freezes, None);
}

#[test]
fn entities_that_are_sent_by_priority_are_slow_and_the_link_is_not_dead() {
    let mut game = lossy();
    game.link.loss = 0.02;
    game.sender.crowded_out = 0.7;
    game.clock.delay_s = 0.3;
    let (diagnosis, _) = report(&game.capture());
    let causes = Vec::from_iter(diagnosis.findings.iter().map(|finding| finding.cause.name));
    assert_eq!(causes, ["slow-entity"]);
}

#[test]
fn ticks_on_a_straight_course_get_the_same_doubt_at_any_rate() {
    for physics_hz in [30.0, 35.0, 36.0, 45.0, 48.0, 50.0, 53.7, 72.0] {
        let mut game = Game::plain(20.0);
        game.entities = vec![Motion::new(Shape::Line)];
        game.sender.physics_hz = Some(physics_hz);
        game.recording = Recording { clock: true, ..Recording::bare() };
        let first = report(&game.capture()).0.findings.remove(0);
        assert_eq!(first.cause.name, "tick-aliasing", "at {physics_hz} Hz");
        let doubt = first.doubt.unwrap();
        assert_eq!(doubt.deciding_field, "tick");
        assert!(doubt.candidates.iter().any(|cause| cause.name == "quantisation"));
    }
}
