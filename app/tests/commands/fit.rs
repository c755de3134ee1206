//! `fit`, and the commands that use what it finds.

use serde_json::Value;

use crate::support::*;

fn figure(measures: &Value, key: &str) -> f64 {
    measures[key].as_f64().unwrap()
}

/// A clip of lightyear with its default delay, which is too short.
fn starving_game() -> String {
    in_checkout("core/tests/diagnosis/field/ly-default.ron.zst")
}

#[test]
fn saved_settings_replay_any_capture_with_no_engine_given() {
    let folder = Folder::new();
    let game = example("openarena");
    let saved = folder.path("game.json");
    let fitted = json(["fit", &game, "-o", &saved]);
    assert_eq!((&fitted["engine"], &fitted["fit"]["is_close"]), (&"fitted".into(), &true.into()));
    assert!(fitted["tried"].as_array().unwrap().len() > 9);

    let replayed = json(["replay", &game, "--settings", &saved]);
    for key in ["delay_ms", "stutter_ms_per_s"] {
        assert_eq!(replayed["measures"][key], fitted["files"][0]["replayed"][key]);
    }
    // A trace has no frames, so it is drawn at the game's rate.
    let trace = folder.write("trace.csv", lossy_trace());
    let fps = fitted["fps"].to_string();
    let on_trace = |more: &[&str]| json([&["replay", &trace, "--settings", &saved], more].concat());
    assert_eq!(on_trace(&[])["measures"], on_trace(&["--fps", &fps])["measures"]);
    assert_ne!(on_trace(&[])["measures"], on_trace(&["--fps", "60"])["measures"]);
}

#[test]
fn a_game_that_runs_one_of_our_engines_is_fitted_with_that_engine() {
    let fitted = json(["fit", &example("loss")]);
    assert_eq!(fitted["engine"], "plasma");
    assert!(figure(&fitted["fit"], "error_ms") < 0.1);
}

#[test]
fn tune_needs_no_engine_and_advises_a_change_from_what_the_game_has() {
    let game = starving_game();
    let tuned = json(["tune", &game]);
    assert_eq!(tuned["engine"], "fitted");
    assert!((15.0..70.0).contains(&figure(&tuned["advice"], "change_ms")), "{tuned}");
    let stutter = |when: &str| figure(&tuned[when], "stutter_ms_per_s");
    assert!(stutter("after") < stutter("before") / 10.0);
    let advice = format!("Give the game {}.", tuned["advice"]["text"].as_str().unwrap());
    assert!(succeed(&mut snapscope(["tune", &game])).contains(&advice));
}

#[test]
fn a_file_with_nothing_drawn_is_refused_alone_and_skipped_among_others() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    assert!(refusal(["fit", &trace]).contains("nothing to fit to"));
    assert!(refusal(["tune", &trace]).contains("--engine"));
    let fitted = json(["fit", &trace, &starving_game()]);
    assert_eq!(["files", "skipped"].map(|key| fitted[key].as_array().unwrap().len()), [1, 1]);
}

#[test]
fn a_fit_takes_no_what_if_and_does_not_replace_a_capture() {
    let folder = Folder::new();
    let game = folder.write("game.ron.zst", std::fs::read(starving_game()).unwrap());
    assert!(refusal(["fit", &game, "--what-if", "loss=5%"]).contains("really happened"));
    assert!(refusal(["fit", &game, "-o", &game]).contains("game.ron.zst"));
}
