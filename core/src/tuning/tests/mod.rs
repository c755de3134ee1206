mod bound;
mod tuner;

use super::*;
use crate::{
    capture::Capture,
    engine::{Engine, Settings},
    event::{Header, Snapshot},
    random::Random,
    timeline::Timeline,
    trace::Motion,
};

/// Twenty snapshots a second of one circling entity, with long-tailed jitter and 3 % loss.
fn link(seed: u64, seconds: u32, jitter_s: f64) -> Timeline {
    let mut random = Random::new(seed);
    let snapshot = |seq: u32| {
        let sent = 500.0 + f64::from(seq) / 20.0;
        let at = sent - 480.0 + jitter_s * (random.unit() + 0.01).powf(-0.5);
        (!random.chance(0.03)).then(|| Snapshot::new(at).sent(sent).seq(seq.into()))
    };
    let mut snapshots: Vec<_> = (0..seconds * 20).filter_map(snapshot).collect();
    snapshots.sort_by(|a, b| a.at.total_cmp(&b.at));
    let link = Capture::from_events(Header::new(), snapshots.into_iter().map(Into::into));
    Timeline::new(Motion::orbit().over(&link)).unwrap()
}

fn defaults(engine: &str) -> Settings {
    Settings::new(engine).unwrap()
}

#[test]
fn a_curve_trades_stutter_for_delay_with_settings_that_repeat_it() {
    let timeline = link(1, 30, 0.01);
    let points = curve(&timeline, &defaults("fixed"), 10.0);
    let first = &points[0].measures;
    let last = &points[points.len() - 1].measures;
    assert!(first.delay_ms < last.delay_ms && first.stutter_ms_per_s > Some(100.0));
    assert_eq!(last.stutter_ms_per_s, Some(0.0));
    assert_eq!(Trial::run(&timeline, points[9].settings.clone(), 10.0), points[9]);
}

#[test]
fn a_comparison_ranks_every_engine_by_cost() {
    let comparison = Comparison::of(&link(2, 30, 0.01), 2.0, None);
    assert_eq!(
        comparison.entries.len(),
        Engine::all().filter(|engine| !engine.is_general()).count()
    );
    let ranked: Vec<_> = comparison.entries.iter().filter(|entry| entry.rank.is_some()).collect();
    assert!(ranked.is_sorted_by_key(|entry| entry.trial.measures.cost));
    assert_eq!(ranked.last().unwrap().rank, Some(ranked.len()));
    assert!(ranked.iter().all(|entry| !entry.trial.extrapolates && entry.times_bound > Some(1.0)));
    assert_eq!(comparison.entry("steady").unwrap().trial.settings.number("smoothness"), 2.0);
}

#[test]
fn a_league_takes_geometric_means_over_the_captures_that_count() {
    let all = [link(3, 20, 0.002), link(4, 20, 0.05), link(5, 1, 0.0)];
    let all = all.map(|timeline| Comparison::of(&timeline, 10.0, None));
    let league = League::of(&all);
    let cost = |index: usize| all[index].entry("fixed").unwrap().trial.measures.cost.unwrap();
    let fixed = league.standings.iter().find(|row| row.engine == "fixed").unwrap();
    assert!((fixed.cost - (cost(0) * cost(1)).sqrt()).abs() < 1e-9);
    assert_eq!((league.captures, league.standings.iter().map(|row| row.wins).sum()), (2, 2));
}

#[test]
fn settings_are_worded_in_each_engines_own_language() {
    let code = |engine, key, value: f64| as_code(&defaults(engine).with(key, value).unwrap());
    assert_eq!(
        code("plasma", "interpolation_delay", 0.107),
        "m_InterpolationDelay = plTime::MakeFromMilliseconds(107.0);\n"
    );
    assert_eq!(code("plasma", "buffer_size", 32.0), "// BufferSize: 32\n");
    assert_eq!(code("mirror-timeline", "catchup_speed", 0.0), "catchupSpeed = 0.0f;\n");
    assert_eq!(code("mirror-timeline", "buffer_limit", 48.0), "bufferLimit = 48;\n");
    assert_eq!(code("geckos", "interpolation_buffer_ms", 90.0), "interpolationBuffer.set(90);\n");
    assert_eq!(code("geckos", "vault_size", 60.0), "vault.setMaxSize(60);\n");
    assert_eq!(code("geckos", "server_fps", 20.0), "// serverFPS: 20\n");
    assert_eq!(code("lance-interpolate", "remote_obj_bending", 0.5), "remoteObjBending = 0.5;\n");
    assert!(code("mirror-timeline", "send_rate", 20.0).starts_with("// sendRate: 20"));
    assert!(code("lance-extrapolate", "steps_ahead", 3.0).starts_with("// Steps ahead: 3"));
    let uncorrected = defaults("geckos").with("auto_correct_time_offset", false).unwrap();
    assert_eq!(as_code(&uncorrected), "config.autoCorrectTimeOffset = false;\n");
    assert_eq!(code("steady", "smoothness", 12.0), "settings.set(\"smoothness\", 12.0)?;\n");
}
