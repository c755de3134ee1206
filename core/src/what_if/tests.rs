use super::*;
use crate::{event::*, link::LinkFigures, playback::Playback, timeline::Timeline};

/// Entity 7 moves along x. Snapshots take 30 ms, and are drawn at 50 fps.
fn play(seconds: u32, send_rate: u32) -> impl Iterator<Item = Event> {
    let snapshots = (0..seconds * send_rate).map(|seq| {
        let sent = f64::from(seq) / f64::from(send_rate);
        let snapshot = Snapshot::new(sent + 0.03).sent(sent).seq(seq.into()).polled(sent + 0.035);
        snapshot.entities([EntityState::new(7).pos([sent, 0.0, 0.0])]).into()
    });
    let frames = (2..seconds * 50).map(|index| f64::from(index) / 50.0).map(|at| {
        Frame::new(at).clock(at - 0.1).entities([DrawnEntity::new(7, [at - 0.1, 0.0, 0.0])]).into()
    });
    let mut events: Vec<Event> = snapshots.chain(frames).collect();
    events.sort_by(|a, b| a.at().total_cmp(&b.at()));
    events.into_iter()
}

fn game() -> Capture {
    Capture::from_events(Header::new().engine("fixed").send_rate(20.0), play(120, 20))
}

fn what_if(changes: &str) -> WhatIf {
    let mut what_if = WhatIf::new();
    for (key, value) in changes.split(' ').filter_map(|change| change.split_once('=')) {
        what_if.set_text(key, value).unwrap();
    }
    what_if
}

fn changed(changes: &str) -> Timeline {
    Timeline::new(what_if(changes).apply(&game()).unwrap()).unwrap()
}

fn figures(changes: &str) -> LinkFigures {
    changed(changes).link().figures.clone()
}

fn arrivals(changes: &str) -> Vec<(Option<u64>, f64)> {
    changed(changes)
        .capture()
        .snapshots()
        .iter()
        .map(|snapshot| (snapshot.seq, snapshot.at))
        .collect()
}

#[test]
fn no_change_keeps_the_recording_and_any_change_drops_it_and_says_so() {
    assert!(changed("seed=3 burst_length=1 loss=0").capture().events().eq(game().events()));
    let lossy = changed("loss=7% stalls=2");
    assert!(Playback::recorded(&lossy).is_none());
    assert_eq!(lossy.frames().len(), game().frames().len());
    let header = lossy.capture().header();
    assert_eq!(header.simulated, ["link"]);
    assert_eq!(
        header.notes,
        ["A what-if is simulated: 7 % more loss, 2 stalls of 200 ms a minute."]
    );
}

#[test]
fn each_change_shows_in_the_link_figures() {
    assert!((figures("loss=10%").loss_percent.unwrap() - 10.0).abs() < 2.0);
    let bursty = figures("bursts=5 burst_length=300ms");
    assert_eq!((bursty.bursts, bursty.longest_burst), (Some(10), Some(6)));
    let jittery = figures("jitter=20ms");
    assert!((jittery.transit_ms.unwrap().p50 - 20.0 * 2_f64.ln()).abs() < 1.5);
    assert!(jittery.reordered > 0 && jittery.lost == Some(0));
    let stalled = figures("stalls=4 stall_length=0.5");
    assert_eq!((stalled.lost, stalled.reordered), (Some(0), 0));
    assert!((500.0..=550.0).contains(&stalled.longest_silence_ms.unwrap()));
    assert!((200..280).contains(&figures("duplicates=0.1").duplicates));
    assert!((figures("skew=-500ppm").skew_ppm.unwrap() + 500.0).abs() < 0.1);
    let thinned = figures("send_rate=10");
    assert_eq!((thinned.received, thinned.lost), (1200, Some(0)));
    assert!((changed("fps=30").fps().unwrap() - 30.0).abs() < 1e-6);
}

#[test]
fn periodic_stalls_are_evenly_spaced() {
    let arrivals = arrivals("stalls=4 periodic=true");
    let bunches = arrivals.chunk_by(|a, b| a.1 == b.1).filter(|bunch| bunch.len() > 2);
    let ats: Vec<_> = bunches.map(|bunch| bunch[0].1).collect();
    assert!(ats.len() >= 7 && ats.array_windows().all(|[a, b]| (b - a - 15.0).abs() < 1e-9));
}

#[test]
fn a_seed_repeats_and_more_loss_only_adds_to_less() {
    assert_eq!(arrivals("loss=0.1 jitter=0.01"), arrivals("loss=0.1 jitter=0.01"));
    assert_ne!(arrivals("loss=0.1"), arrivals("loss=0.1 seed=1"));
    let less = arrivals("loss=0.1 jitter=0.01");
    let more = arrivals("loss=0.2 jitter=0.01");
    assert!(more.iter().all(|arrival| less.contains(arrival)));
}

#[test]
fn a_delayed_packet_is_not_read_before_it_arrives() {
    let timeline = changed("jitter=30ms stalls=10 duplicates=5% fps=24");
    for (index, snapshot) in timeline.capture().snapshots().iter().enumerate() {
        let frame = timeline.frame_of_snapshot(index);
        assert!(frame.is_none_or(|frame| timeline.frames()[frame].at >= snapshot.at));
    }
    assert!(timeline.capture().events().map(|event| event.at()).is_sorted());
}

#[test]
fn runs_stay_apart() {
    let events = play(10, 20).chain([Restart::new(0.0).into()]).chain(play(10, 20));
    let twice = Capture::from_events(Header::new(), events);
    let changed = what_if("jitter=50ms fps=30 skew=100").apply(&twice).unwrap();
    let timeline = Timeline::new(changed).unwrap();
    assert_eq!(Vec::from_iter(timeline.runs().iter().map(|run| run.snapshots.len())), [200, 200]);
}

#[test]
fn the_games_movement_and_settings_go_onto_another_link() {
    let link = Capture::from_events(Header::new().engine("plasma"), play(30, 100));
    let link = what_if("loss=20%").apply(&link).unwrap();
    let game = game();
    let game = game.events().chain([Setting::new(120.0, "delay", 0.25).into()]);
    let game = Capture::from_events(Header::new().engine("fixed"), game);
    let moved = Timeline::new(WhatIf::new().on_link(link, "cafe").apply(&game).unwrap()).unwrap();

    assert!((moved.link().figures.loss_percent.unwrap() - 20.0).abs() < 5.0);
    assert_eq!((moved.send_rate(), moved.fps().map(f64::round)), (Some(20.0), Some(50.0)));
    assert_eq!(moved.settings_at(moved.recorded_engine().unwrap(), 0).number("delay"), 0.25);
    let capture = moved.capture();
    let samples = &capture.entities()[0].samples;
    assert!((samples.pos(99).unwrap().x - capture.snapshots()[99].sent.unwrap()).abs() < 1e-9);
    assert!(capture.header().notes.last().unwrap().contains("the link of cafe"));
}

#[test]
fn what_cannot_be_done_is_refused() {
    let refusal = |key, text| WhatIf::new().set_text(key, text).unwrap_err().to_string();
    assert!(refusal("lost", "1%").contains("choose from loss, bursts"));
    assert!(refusal("loss", "5").contains("from 0 to 1"));
    assert!(refusal("jitter", "NaN").contains("in s"));
    let nowhere = WhatIf::new().on_link(Capture::default(), "");
    assert_eq!(nowhere.apply(&game()).unwrap_err(), WhatIfError::EmptyLink);
    let year = Capture::from_events(Header::new(), [0.0, 3e7].map(|at| Snapshot::new(at).into()));
    assert_eq!(what_if("fps=60").apply(&year).unwrap_err(), WhatIfError::TooLarge);
    assert!(what_if("loss=1 fps=60").apply(&Capture::default()).unwrap().snapshots().is_empty());
}
