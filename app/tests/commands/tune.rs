//! `compare` and `tune`.

use serde_json::Value;

use crate::support::*;

fn cost(measures: &Value) -> f64 {
    measures["cost"].as_f64().unwrap()
}

/// Three usable captures, a broken one and one that is too short.
fn playtest() -> Folder {
    let folder = Folder::new();
    let trace = folder.write(".trace.csv", lossy_trace());
    for (name, change) in
        [("a.ron", "jitter=5ms"), ("b.jsonl", "loss=5%"), ("c.ron.zst", "stalls=9")]
    {
        succeed(&mut snapscope(["convert", &trace, "--what-if", change, "-o", &folder.path(name)]));
    }
    folder.write("broken.ron", [0xff, 0, 1, 2]);
    folder.write("short.csv", "seq,sent_s,arrived_s\n0,0,0.03\n1,0.05,0.08\n");
    folder
}

#[test]
fn compare_gives_each_engine_what_replay_gives_and_none_beats_the_bound() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let file = &json(["compare", &trace])["files"][0];
    let engines = file["engines"].as_object().unwrap();
    assert!(engines.len() >= 9);
    for (name, measures) in engines {
        assert_eq!(
            measures["cost"],
            json(["replay", &trace, "--engine", name])["measures"]["cost"]
        );
        assert!(measures["rank"].is_null() || cost(measures) > cost(&file["bound"]), "{name}");
    }
    assert!(engines["lance-extrapolate"]["rank"].is_null());
    let limited = json(["compare", &trace, "--max-error", "100"]);
    assert!(limited["files"][0]["engines"]["lance-extrapolate"]["rank"].is_number());
}

#[test]
fn bad_files_in_a_folder_are_reported_and_skipped() {
    let folder = playtest();
    let path = folder.path("");
    for command in [&["compare", &path][..], &["tune", &path, "--engine", "fixed"]] {
        let output = snapscope(command.iter().copied()).output().unwrap();
        let remarks = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && remarks.contains("broken.ron"), "{remarks}");
        assert!(remarks.contains("short.csv: nothing in it moves"), "{remarks}");
        let document = json(command.iter().copied());
        assert_eq!(["files", "skipped"].map(|key| document[key].as_array().unwrap().len()), [3, 2]);
    }
    assert!(succeed(&mut snapscope(["compare", &path, "--league"])).contains("over 3 captures"));
    let broken = folder.path("broken.ron");
    let short = folder.path("short.csv");
    assert!(refusal(["compare", &broken, &short]).contains("none of the 2 files"));
    assert!(refusal(["compare", &Folder::new().path("")]).contains("there is no file"));
}

#[test]
fn a_population_has_a_median_a_worst_and_a_held_out_score() {
    let folder = playtest();
    let tuned = json(["tune", &folder.path(""), "--engine", "fixed", "--set", "delay=1"]);
    assert!(cost(&tuned["after"]) < cost(&tuned["before"]));
    assert!(cost(&tuned["after"]["median"]) < cost(&tuned["after"]["worst_5_percent"]));
    assert!(cost(&tuned["held_out"]["after"]) < cost(&tuned["held_out"]["before"]));
    assert_eq!(tuned["held_out"]["files"].as_array().unwrap().len(), 1);
}

#[test]
fn tuned_settings_are_ready_to_paste_and_can_be_saved_and_loaded() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let saved = folder.path("best.json");
    let start = ["--engine", "plasma", "--set", "interpolation_delay=0.4"];
    let locks = ["--lock", "max_playback_drift=3%,playback_adapt_speed"];
    let tuned = json(["tune", &trace, "-o", &saved].into_iter().chain(start).chain(locks));
    assert_eq!(tuned["settings"]["max_playback_drift"], 0.03);
    assert!(tuned["code"].as_str().unwrap().starts_with("m_InterpolationDelay = "));

    let utf_16 =
        format!("\u{feff}{tuned}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for file in [&saved, &folder.write("piped.json", utf_16)] {
        assert_eq!(
            json(["replay", &trace, "--settings", file])["measures"]["cost"],
            tuned["after"]["cost"]
        );
    }
    let unmarked = Vec::from_iter(tuned.to_string().encode_utf16().flat_map(u16::to_le_bytes));
    let unmarked = folder.write("unmarked.json", unmarked);
    assert!(refusal(["replay", &trace, "--settings", &unmarked]).contains("save it as UTF-8"));
    let again = succeed(snapscope(["tune", &trace, "--settings", &saved]).args(locks));
    assert!(again.contains("too small to matter"), "{again}");
    assert!(
        refusal(["replay", &trace, "--settings", &saved, "--engine", "vkm"]).contains("for plasma")
    );
    assert!(refusal(["replay", &trace, "--settings", &trace]).contains("tune -o"));
}

#[test]
fn tune_keeps_to_a_stutter_budget_and_refuses_what_it_cannot_do() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let after = &json(["tune", &trace, "--engine", "fixed", "--max-stutter", "0"])["after"];
    assert!(
        after["stutter_ms_per_s"].as_f64() < Some(1e-6) && after["delay_ms"].as_f64() < Some(101.0)
    );
    assert!(refusal(["tune", &trace, "--engine", "lance-extrapolate"]).contains("--max-error"));
    assert!(
        refusal(["tune", &trace, "--engine", "fixed", "--lock", "dealy"]).contains("choose from")
    );
    assert!(refusal(["tune", &trace, "--engine", "fixed", "-o", &trace]).contains("is the input"));
    assert!(refusal(["tune", &trace]).contains("--engine"));
}

#[test]
fn settings_that_leave_the_clock_uncorrected_come_with_a_warning() {
    let example = example("healthy");
    let warns = |locks: &[&str]| {
        let locks = locks.iter().flat_map(|&key| ["--lock", key]);
        succeed(&mut snapscope(["tune", &example].into_iter().chain(locks)))
            .contains("is turned off")
    };
    assert!(warns(&[]) && !warns(&["max_playback_drift", "playback_adapt_speed"]));
}

#[test]
fn an_input_that_only_looks_like_saved_settings_is_not_replaced() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let text = r#"{"engine": "unity", "scene": "arena"}"#;
    let other = folder.write("game.json", text);
    refusal(["tune", &trace, &other, "--engine", "fixed", "-o", &other]);
    assert_eq!(std::fs::read_to_string(other).unwrap(), text);
}

#[test]
#[ignore = "needs ../shared"]
fn no_advice_rests_on_a_model_that_misses_the_worst_capture() {
    let files = ["ly-default-1", "ly-default-1_delay95", "ly-defaultlan-1"]
        .map(|name| crate::support::shared(&format!("field/{name}.ron.zst")));
    let text = succeed(&mut snapscope(["tune", &files[0], &files[1], &files[2]]));
    assert!(text.contains("No advice") && !text.contains("keep the settings"), "{text}");
}

fn remarks<'a>(arguments: impl IntoIterator<Item = &'a str>) -> String {
    let output = snapscope(arguments).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn captures_of_two_games_are_tuned_with_a_warning() {
    let [arena, other] = ["loss", "openarena"].map(example);
    assert!(remarks(["tune", &arena, &other, "--engine", "fixed"]).contains("of 2 games"));
}

#[test]
fn a_model_that_has_nothing_to_fit_to_says_so() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    assert!(remarks(["replay", &trace, "--engine", "fitted"]).contains("nothing to fit to"));
}
