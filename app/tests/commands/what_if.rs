use crate::support::*;

#[test]
fn a_what_if_changes_any_commands_input_and_is_labelled() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let report = json(["report", &trace, "--what-if", "loss=20%,seed=1", "--what-if", "fps=30"]);
    assert!((100..160).contains(&report["link"]["lost"].as_u64().unwrap()));
    assert!(report["simulated"].as_array().unwrap().contains(&"link".into()));
    for command in [
        &["report"][..],
        &["compare"],
        &["replay", "--engine", "fixed"],
        &["tune", "--engine", "fixed"],
    ] {
        let text =
            succeed(snapscope(command.iter().copied()).args([&trace, "--what-if", "jitter=9ms"]));
        assert!(text.contains("A what-if is simulated: 9 ms more jitter."), "{text}");
    }
}

#[test]
fn a_game_goes_onto_the_link_of_another_file() {
    let folder = Folder::new();
    let link = folder.write("cafe, noon.csv", lossy_trace());
    let game = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1.ron");
    let report = json(["report", game, "--what-if", &format!("send_rate=20,link={link}")]);
    assert_eq!([&report["link"]["received"], &report["link"]["lost"]], [588, 12]);
}

#[test]
fn a_mistaken_what_if_is_refused_with_the_remedy() {
    let folder = Folder::new();
    let trace = folder.write("trace.csv", lossy_trace());
    let refused = |change| refusal(["compare", &trace, &trace, "--what-if", change]);
    assert!(refused("loss").contains("KEY=VALUE"));
    assert!(refused("lag=1").contains("choose from loss"));
    assert!(refused("link=nowhere.csv").contains("cannot open nowhere.csv"));
}
