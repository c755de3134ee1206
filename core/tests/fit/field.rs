//! Real games and netcode libraries. A model must predict captures that it has not seen.

use std::{fs::File, path::Path};

use snapscope_core::{
    capture::Capture,
    diagnosis::Diagnosis,
    event::Event,
    fit::{Advice, Closeness, Fit, Fitter},
    measure::Measures,
    playback::Playback,
    replay::Replay,
    text::Reader,
    timeline::Timeline,
    tuning::Tuner,
};

/// The captures of each stack that ran with the same settings. The first two are on bad links.
#[rustfmt::skip]
const STACKS: [(&str, &[&str]); 6] = [
    ("oa", &[
        "bunching-1", "jitter-1", "burst-1", "clean-1", "route-1", "loss-1", "periodic-1", "clean-3",
        "serverhitch-1", "mildjitter-1", "outage-1", "framehitch-1", "otherclean-1", "predict-1", "uplink-1",
    ]),
    ("tw", &[
        "bunching-1", "jitter-1", "burst-1", "clean-1", "route-1", "loss-1", "periodic-1", "clean-3",
        "serverhitch-1", "mildjitter-1", "outage-1", "framehitch-1",
    ]),
    ("ly", &[
        "jitter-1", "stall-1", "healthy-1", "burst-1", "bunching-1", "clienthitch-1", "loss-1",
        "serverhitch-1", "delta-1", "healthy-3", "mismatch-1", "mispredict-1",
    ]),
    ("coly", &[
        "jitter-1", "stall-1", "healthy-1", "serverhitch-1", "bunching-1", "clienthitch-1", "tcploss-1",
        "delta-1", "fixedstep-1", "healthy-3", "mismatch-1", "mismatchtick-1", "mispredict-1", "misspeed-1",
    ]),
    ("colytut", &["jitter-1", "stall-1", "healthy-1", "serverhitch-1", "clienthitch-1", "healthy-3"]),
    ("naf", &[
        "jitter-1", "loss-1", "healthy-1", "clienthitch-1", "healthy-3", "stamped-1", "lossstamped-1",
        "jitter-1_stamp1",
    ]),
];

fn open(folder: &str, name: &str) -> Timeline {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{folder}/{name}.ron.zst"));
    let text = zstd::decode_all(File::open(path).unwrap()).unwrap();
    Timeline::new(Reader::read(&text[..]).unwrap()).unwrap()
}

fn clip(name: &str) -> Timeline {
    open("tests/diagnosis/field", name)
}

fn whole(name: &str) -> Timeline {
    open("../../shared/field", name)
}

fn fit(timeline: &Timeline) -> Fit {
    Fitter::new().run(std::slice::from_ref(timeline)).unwrap()
}

fn recorded(timeline: &Timeline) -> Measures {
    Playback::recorded(timeline).unwrap().measures()
}

fn verdict(timeline: &Timeline) -> String {
    Diagnosis::of(&Playback::recorded(timeline).unwrap()).verdict
}

/// Whether a replay of a capture gives the figures that the game had: without its frames, and with
/// their times.
fn predicts(fit: &Fit, timeline: &Timeline) -> [bool; 2] {
    let capture = timeline.capture();
    let events = capture.events().filter(|event| !matches!(event, Event::Frame(_)));
    let undrawn = Capture::from_events(capture.header().clone(), events);
    let undrawn = Timeline::with_fps(undrawn, fit.fps.unwrap()).unwrap();
    let recorded = recorded(timeline);
    [&undrawn, timeline].map(|timeline| {
        let replayed = Replay::new(timeline, &fit.settings).playback().measures();
        Closeness::figures_agree(&recorded, &replayed)
    })
}

#[test]
fn clips_of_real_games_are_fitted_closely_and_described_as_they_work() {
    for (name, how) in [
        ("coly-serverhitch", "stands still through a gap"),
        ("colytut-stall", "keeps no buffer"),
        ("naf-jitter", "times samples by their arrival"),
        ("oa-serverhitch", "extrapolates"),
    ] {
        let fit = fit(&clip(name));
        assert!(fit.is_close() && fit.how_it_works().contains(how), "{name}: {fit:?}");
    }
}

#[test]
fn the_verdict_promises_more_delay_only_where_the_model_shows_that_it_helps() {
    for name in ["ly-default", "naf-lowdelay"] {
        let verdict = verdict(&clip(name));
        assert!(
            verdict.contains("would hide") && verdict.contains("model of the game"),
            "{verdict}"
        );
    }
    // This library takes any long gap for a rest, and stands through it however long its delay is.
    assert!(!verdict(&clip("coly-serverhitch")).contains("would hide"));
}

#[test]
#[ignore = "needs the field captures in ../shared"]
fn no_promise_is_made_that_the_game_broke_when_it_was_run_with_more_delay() {
    let verdict = verdict(&whole("coly-serverhitch-1"));
    assert!(!verdict.contains("would hide"), "{verdict}");
}

#[test]
#[ignore = "needs the field captures in ../shared"]
fn three_captures_of_a_stack_predict_most_of_its_others() {
    let mut results = Vec::new();
    for (stack, names) in STACKS {
        let timelines = Vec::from_iter(names.iter().map(|name| whole(&format!("{stack}-{name}"))));
        let mut own = Vec::new();
        for third in (2..names.len()).take(5) {
            let fit =
                Fitter::new().run(&[0, 1, third].map(|index| timelines[index].clone())).unwrap();
            let others = (2..names.len()).filter(|&other| other != third);
            own.extend(others.map(|other| predicts(&fit, &timelines[other])));
        }
        println!("{stack}: {:?} of {}", right_counts(&own), own.len());
        results.extend(own);
    }
    let [undrawn, timed] = right_counts(&results).map(|count| count * 100 / results.len());
    assert!(undrawn >= 77 && timed >= 82, "{undrawn} % and {timed} %");
}

fn right_counts(results: &[[bool; 2]]) -> [usize; 2] {
    [0, 1].map(|way| results.iter().filter(|result| result[way]).count())
}

#[test]
#[ignore = "needs the field captures in ../shared"]
fn the_model_of_a_starving_game_predicts_its_cure_and_advises_it() {
    let starving = whole("ly-default-1");
    let cured = whole("ly-default-1_delay95");
    let mut fit = fit(&starving);
    // Its link is too calm to show that its offset is an average.
    assert!(fit.how_it_works().contains("behind its packets"), "{fit:?}");
    let tuned = Tuner::new(fit.settings.clone()).run(std::slice::from_ref(&starving)).unwrap();
    let advice = Advice::between(&fit.settings, &tuned.settings, &starving).unwrap();

    let margin_ms = |timeline| recorded(timeline).margin_ms.unwrap();
    let cure_ms = margin_ms(&cured) - margin_ms(&starving);
    assert!((advice.change_ms - cure_ms).abs() <= 25.0, "{advice:?}, and not {cure_ms}");
    fit.settings.set("delay", fit.settings.number("delay") + cure_ms / 1e3).unwrap();
    assert_eq!(predicts(&fit, &cured), [true; 2]);
}
