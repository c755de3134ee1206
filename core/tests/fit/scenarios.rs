//! Games whose workings are known must be found as they are.

use glam::DVec3;
use snapscope_core::{
    engine::{Interpolator, Settings},
    event::*,
    fit::{Advice, Fit, FitError, Fitter},
    timeline::Timeline,
    tuning::{TuneError, Tuner},
};

use crate::game::*;

fn general_fit(timeline: Timeline) -> Fit {
    Fitter::new().general_only().run(&[timeline]).unwrap()
}

#[track_caller]
fn assert_near(fit: &Fit, key: &str, expected: f64, within: f64) {
    assert!((fit.settings.number(key) - expected).abs() <= within, "{key}: {:?}", fit.settings);
}

#[test]
fn an_averaged_offset_is_found_with_its_weight_and_delay() {
    let fit = general_fit(timeline(events(ROUGH, |known| {
        let transits_s = known.packets.iter().map(|(at, sent)| at - sent);
        let offset_s = transits_s.reduce(|mean, new| mean + 0.1 * (new - mean)).unwrap();
        Drawn::Clock(known.at - offset_s - 0.12)
    })));
    assert_near(&fit, "delay", 0.12, 0.001);
    assert_near(&fit, "offset_rise", 0.1, 0.01);
    assert!(fit.how_it_works().contains("120 ms behind an averaged offset"), "{fit:?}");
    assert!(fit.is_close() && fit.error_ms() < 0.5);
}

#[test]
fn easing_towards_the_newest_sample_is_found_from_positions_and_has_no_delay_to_advise() {
    let mut pos = circle(0.0);
    let timeline = timeline(events(ROUGH, |known| {
        pos = pos.lerp(circle(known.newest_sent()), 0.2);
        Drawn::Position(pos)
    }));
    let fit = general_fit(timeline.clone());
    // A fifth of the way in each frame lags by four frames.
    assert_near(&fit, "smoothing", 4.0 / 60.0, 0.005);
    assert!(fit.is_close() && fit.how_it_works().contains("keeps no buffer"), "{fit:?}");
    let tuned = Tuner::new(fit.settings.clone()).run(std::slice::from_ref(&timeline)).unwrap();
    assert_eq!(
        Advice::between(&fit.settings, &tuned.settings, &timeline).unwrap().key,
        "smoothing"
    );
}

#[test]
fn a_game_that_shows_each_sample_as_it_comes_cannot_be_tuned() {
    let timeline = timeline(events(ROUGH, |known| Drawn::Position(circle(known.newest_sent()))));
    let fit = general_fit(timeline.clone());
    assert_eq!(Tuner::new(fit.settings).run(&[timeline]).unwrap_err(), TuneError::NoDelay);
}

#[test]
fn only_a_link_that_runs_the_buffer_dry_tells_whether_the_game_extrapolates() {
    let is_open = |link| {
        let fit = general_fit(timeline(events(link, behind_the_fastest(0.1))));
        fit.undetermined.iter().any(|spec| spec.key == "max_extrapolation")
    };
    assert!(is_open(CLEAN) && !is_open(ROUGH));
}

#[test]
fn a_clock_that_wanders_for_no_reason_is_a_poor_fit() {
    let fit = general_fit(timeline(events(CLEAN, |known| {
        Drawn::Clock(known.at - 0.2 + 0.05 * (3.0 * known.at).sin())
    })));
    assert!(!fit.is_close() && fit.how_close().contains("poor"), "{fit:?}");
}

#[test]
fn a_named_engine_is_recognised_by_what_it_drew() {
    let plasma = Settings::new("plasma").unwrap().with("interpolation_delay", 0.15).unwrap();
    let mut engine = Interpolator::new(plasma);
    let mut events = events(ROUGH, |_| Drawn::Position(DVec3::ZERO));
    for event in &mut events {
        match event {
            Event::Snapshot(snapshot) => engine.receive(snapshot),
            Event::Frame(frame) => {
                engine.advance(frame.at, 1.0 / 60.0);
                engine.describe(frame);
            }
            _ => {}
        }
    }
    let fit = Fitter::new().run(&[timeline(events)]).unwrap();
    assert_eq!(fit.settings.engine().name, "plasma", "{fit:?}");
    assert_near(&fit, "interpolation_delay", 0.15, 0.001);
}

#[test]
fn tuning_leaves_the_spare_delay_of_a_model_that_is_not_exact() {
    let timelines = [timeline(events(CLEAN, behind_the_fastest(0.2)))];
    let tuned_s = |spare_s: f64| {
        let model = Settings::new("fitted").unwrap().with("spare", spare_s).unwrap();
        Tuner::new(model).run(&timelines).unwrap().settings.number("delay")
    };
    assert!((tuned_s(0.012) - tuned_s(0.0) - 0.012).abs() < 1e-4);
}

#[test]
fn the_result_is_the_same_on_any_number_of_cores() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| general_fit(timeline(events(ROUGH, behind_the_fastest(0.07)))))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_capture_without_frames_has_nothing_to_fit_to() {
    let mut events = events(CLEAN, behind_the_fastest(0.1));
    events.retain(|event| matches!(event, Event::Snapshot(_)));
    assert_eq!(Fitter::new().run(&[timeline(events)]), Err(FitError::NothingDrawn));
    assert_eq!(Fitter::new().run(&[]), Err(FitError::NothingDrawn));
}

#[test]
fn a_game_whose_delay_was_changed_is_fitted_as_it_is_now() {
    let mut events =
        events(CLEAN, |known| behind_the_fastest(if known.at < 8.0 { 0.06 } else { 0.2 })(known));
    let changed = events.iter().position(|event| event.at() >= 8.0).unwrap();
    events.insert(changed, Setting::new(8.0, "interp_delay", 0.2).into());
    events.insert(0, Tunable::new(0.0, "interp_delay", 0.06).into());
    let fit = general_fit(timeline(events));
    assert_near(&fit, "delay", 0.2, 0.001);
    assert!(fit.is_close());
}

/// What to send to a game that declared these, for 45 ms more delay.
fn change_for(tunables: &[Tunable]) -> Option<(String, f64, bool)> {
    let declared = tunables.iter().cloned().map(Event::from);
    let timeline = timeline(declared.chain(events(CLEAN, behind_the_fastest(0.1))));
    let fitted = Settings::new("fitted").unwrap();
    let wanted = fitted.clone().with("delay", fitted.number("delay") + 0.045).unwrap();
    let advice = Advice::between(&fitted, &wanted, &timeline).unwrap();
    assert_eq!((advice.text.as_str(), advice.change_ms), ("45 ms more delay", 45.0));
    advice.tunable.map(|change| (change.key, change.to, change.is_limited))
}

#[test]
fn advice_is_given_in_the_unit_and_within_the_limits_of_the_games_own_setting() {
    let tunable = |key: &str, value: f64| Tunable::new(0.0, key, value);
    for (declared, to, is_limited) in [
        (tunable("cl_interp", 0.1), 0.145, false),
        (tunable("net.interpDelayMs", 10.0), 55.0, false),
        (tunable("cl_timeNudge", 0.0).unit("ms").max(30.0), 30.0, true),
        (tunable("buffer", 2.0).unit("snapshots").integer(true), 3.0, false),
    ] {
        let expected = (declared.key.clone(), to, is_limited);
        assert_eq!(change_for(&[declared, tunable("gravity", 9.8)]), Some(expected));
    }
}

#[test]
fn nothing_is_sent_to_a_setting_that_may_be_something_else() {
    let tunable = |key: &str, value: f64| Tunable::new(0.0, key, value);
    for declared in [
        vec![tunable("input_delay", 0.1)],
        vec![tunable("delay", 3.0)],
        vec![tunable("delay", 100.0).unit("%")],
        vec![tunable("delay", 0.1), tunable("jitter_buffer", 0.1)],
        vec![tunable("lerp", 0.2)],
        vec![tunable("snapshot_buffer", 32.0)],
        vec![tunable("network_delay", 30.0).unit("ms")],
    ] {
        assert_eq!(change_for(&declared), None, "{declared:?}");
    }
}
