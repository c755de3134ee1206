use crate::support::*;

#[test]
#[ignore = "needs the real data in ../shared"]
fn extrapolating_trades_delay_for_error_and_bending_trades_pops_for_error() {
    let folder = Folder::new();
    let trace = shared("traces/cable-1.csv");
    let motion = shared("motion/rocket-league-1.csv");
    let game = folder.path("game.ron");
    succeed(&mut snapscope(["convert", &trace, "--motion", &motion, "--to", "60", "-o", &game]));
    let replay = |engine: &str, settings: &[&str]| {
        let sets = settings.iter().flat_map(|&pair| ["--set", pair]);
        let replay = json(["replay", &game, "--engine", engine].into_iter().chain(sets));
        let says_so = replay["notes"].to_string().contains("not the game's code");
        assert_eq!(says_so, engine.starts_with("lance"));
        ["delay_ms", "error", "pops_per_min"].map(|key| replay["measures"][key].as_f64().unwrap())
    };

    let [delay, error, _] = replay("lance-extrapolate", &[]);
    for engine in ["fixed", "lance-interpolate"] {
        let [other_delay, other_error, _] = replay(engine, &[]);
        assert!(delay < other_delay - 50.0 && error > 10.0 * other_error, "{engine}");
    }
    let [_, hard_error, hard_pops] =
        replay("lance-extrapolate", &["remote_obj_bending=1", "bending_increments=1"]);
    for softer in [
        ["remote_obj_bending=0.6", "bending_increments=1"],
        ["remote_obj_bending=1", "bending_increments=3"],
    ] {
        let [_, error, pops] = replay("lance-extrapolate", &softer);
        assert!(pops < 0.75 * hard_pops && error > 1.3 * hard_error, "{softer:?}");
    }
}
