//! What a game declares of its own habits changes the report, and survives in captures made from its own.

use std::ops::Range;

use snapscope_core::{
    DQuat, DVec3,
    capture::Capture,
    clip::Clip,
    diagnosis::Diagnosis,
    engine::Settings,
    event::*,
    playback::Playback,
    replay::{Fidelity, Replay},
    timeline::{Subject, Timeline},
    what_if::WhatIf,
};

const TRANSIT_S: f64 = 0.031;
const DELAY_S: f64 = 0.1;
const NONE: [&str; 0] = [];

/// Twenty seconds at 20 snapshots and 60 frames a second. Both closures get the sender's time.
fn game(
    sent: impl Fn(f64) -> Vec<EntityState>,
    drawn: impl Fn(f64) -> Vec<DrawnEntity>,
) -> Vec<Event> {
    let snapshots = (0..400).map(|seq| {
        let time = f64::from(seq) / 20.0;
        Snapshot::new(time + TRANSIT_S).sent(time).seq(seq as u64).entities(sent(time)).into()
    });
    let frames = (12..1200).map(|index| {
        let at = f64::from(index) / 60.0;
        let clock = at - TRANSIT_S - DELAY_S;
        Frame::new(at).clock(clock).entities(drawn(clock)).into()
    });
    snapshots.chain(frames).collect()
}

fn timeline(header: Header, mut events: Vec<Event>) -> Timeline {
    events.sort_by(|a, b| a.at().total_cmp(&b.at()));
    Timeline::new(Capture::from_events(header, events)).unwrap()
}

fn snapshots(events: &mut [Event]) -> impl Iterator<Item = &mut Snapshot> {
    events.iter_mut().filter_map(|event| match event {
        Event::Snapshot(snapshot) => Some(snapshot),
        _ => None,
    })
}

fn diagnose(timeline: &Timeline) -> Diagnosis {
    Diagnosis::of(&Playback::recorded(timeline).unwrap())
}

fn causes(timeline: &Timeline) -> Vec<&'static str> {
    diagnose(timeline).findings.iter().map(|finding| finding.cause.name).collect()
}

fn replay(timeline: &Timeline, engine: &str) -> Replay {
    Replay::new(timeline, &Settings::new(engine).unwrap())
}

fn remade(capture: Capture) -> Timeline {
    Timeline::new(capture).unwrap()
}

/// What each sort of what-if makes of a capture.
fn what_ifs(timeline: &Timeline) -> [Timeline; 3] {
    let capture = timeline.capture();
    [
        WhatIf::new().with("jitter", 0.002).unwrap(),
        WhatIf::new().with("send_rate", 10).unwrap(),
        WhatIf::new().on_link(capture.clone(), "itself"),
    ]
    .map(|what_if| remade(what_if.apply(capture).unwrap()))
}

fn orbit(time: f64) -> DVec3 {
    DQuat::from_rotation_y(time / 2.0) * DVec3::X * 10.0
}

/// Entity 2 takes `steps` over and over, one each tick, and is sent only when it has moved.
fn stepper(steps: &[f64]) -> Vec<Event> {
    let step = |tick: usize| steps[tick % steps.len()];
    let pos = |time: f64| {
        let ticks = time * 20.0 + 1e-9;
        let whole: f64 = (1..=ticks as usize).map(step).sum();
        DVec3::X * (whole + step(ticks as usize + 1) * ticks.fract())
    };
    game(
        |time| {
            let has_moved = step((time * 20.0).round() as usize) != 0.0;
            let moved = has_moved.then(|| EntityState::new(2).pos(pos(time)));
            [EntityState::new(1).pos(orbit(time))].into_iter().chain(moved).collect()
        },
        |time| vec![DrawnEntity::new(1, orbit(time)), DrawnEntity::new(2, pos(time))],
    )
}

#[test]
fn changes_only_makes_rests_of_what_looks_like_a_low_priority() {
    let dashes = [0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.0, 0.0, 0.6];
    let hops = [0.5, 0.0, 0.0, 0.0, 0.0];
    for steps in [&dashes[..], &hops] {
        assert_eq!(causes(&timeline(Header::new(), stepper(steps))), ["slow-entity"]);
        let declared = timeline(Header::new().changes_only(true), stepper(steps));
        assert_eq!(causes(&declared), NONE);
        assert_eq!(causes(&remade(Clip::new().within(14.0..19.0).capture(&declared))), NONE);
    }
}

#[test]
fn changes_only_makes_no_rest_of_a_lost_change_nor_of_a_slower_stream() {
    let packet = |tick: u32, id: u32| {
        let time = f64::from(tick) / 20.0;
        Snapshot::new(time + TRANSIT_S).sent(time).entities([EntityState::new(id).pos(orbit(time))])
    };
    // Entity 2 is in every fourth tick, on a stream of its own, which loses one packet.
    let fast = (0..200).map(|tick| packet(tick, 1).stream(1).seq(tick.into()));
    let slow =
        (0..50).filter(|&seq| seq != 30).map(|seq| packet(4 * seq, 2).stream(2).seq(seq.into()));
    let declared =
        timeline(Header::new().changes_only(true), fast.chain(slow).map(Event::from).collect());
    let path = declared.path(Subject::Entity(1)).unwrap();
    for stamps in [2.0..2.2, 5.8..6.2] {
        let halfway = orbit(stamps.start).midpoint(orbit(stamps.end));
        assert!(path.at(stamps.start.midpoint(stamps.end)).unwrap().distance(halfway) < 1e-9);
    }
}

fn orbiter(drawn_time: impl Fn(f64) -> f64) -> Vec<Event> {
    game(
        |time| vec![EntityState::new(1).pos(orbit(time))],
        |time| vec![DrawnEntity::new(1, orbit(drawn_time(time)))],
    )
}

#[test]
fn made_up_stamps_give_the_report_of_a_capture_without_any() {
    // The client counts packets at a rate that it has wrong, and runs its clock by that count.
    let mut counted = orbiter(|time| time);
    let mut unstamped = counted.clone();
    for event in &mut counted {
        match event {
            Event::Snapshot(snapshot) => snapshot.sent = snapshot.sent.map(|sent| sent * 1.02),
            Event::Frame(frame) => frame.clock = frame.clock.map(|clock| clock * 1.02),
            _ => {}
        }
    }
    snapshots(&mut unstamped).for_each(|snapshot| snapshot.sent = None);
    let header = Header::new().engine("fixed");
    assert!(timeline(header.clone(), counted.clone()).link().figures.skew_ppm.is_some());

    let unstamped = timeline(header.clone(), unstamped);
    // As a recorder writes it into a clip, which knows no better than to use the stamps.
    let declared = timeline(header.stamps_made_up(true).first_offset(500.0), counted);
    let figures = &declared.link().figures;
    assert_eq!((figures.transit_ms, figures.skew_ppm), (None, None));
    assert_eq!(*figures, unstamped.link().figures);
    assert_eq!(diagnose(&declared).verdict, diagnose(&unstamped).verdict);
    let measures = |timeline: &Timeline| {
        [
            Playback::recorded(timeline).unwrap().measures(),
            replay(timeline, "fixed").playback().measures(),
        ]
    };
    assert_eq!(measures(&declared), measures(&unstamped));
    assert!(Fidelity::of_recorded_settings(&declared, 0..1188).unwrap().matches);

    let timing_only = remade(Clip::new().timing_only().capture(&declared));
    for copy in what_ifs(&declared).iter().chain([&timing_only]) {
        assert_eq!(copy.link().figures.transit_ms, None);
    }
    let true_link = timeline(Header::new(), orbiter(|time| time)).capture().clone();
    let moved = WhatIf::new().on_link(true_link, "another").apply(declared.capture()).unwrap();
    assert!(remade(moved).link().figures.transit_ms.is_some());
}

/// The game throws away the snapshots stamped in `stamps`, which come `late_s` late, and stands meanwhile.
fn discarding(stamps: Range<f64>, late_s: f64) -> Vec<Event> {
    let standing = stamps.start - 0.05..stamps.end - DELAY_S;
    let mut events = orbiter(|time| if standing.contains(&time) { standing.start } else { time });
    for snapshot in
        snapshots(&mut events).filter(|snapshot| stamps.contains(&snapshot.sent.unwrap()))
    {
        snapshot.discarded = true;
        snapshot.at += late_s;
    }
    events
}

#[test]
fn discarded_snapshots_count_for_the_link_and_are_samples_ignored() {
    let mut events = discarding(8.0..9.0, 0.0);
    let declared = timeline(Header::new(), events.clone());
    assert_eq!(causes(&declared), ["samples-ignored"]);
    assert_eq!((declared.link().figures.received, declared.link().figures.lost), (400, Some(0)));

    events.retain(|event| !matches!(event, Event::Snapshot(snapshot) if snapshot.discarded));
    let unrecorded = timeline(Header::new(), events);
    assert_eq!(causes(&unrecorded), ["outage"]);

    // An engine on timing alone, and one on poses.
    for engine in ["fixed", "lance-extrapolate"] {
        let [with, without] = [&declared, &unrecorded].map(|timeline| {
            let replay = replay(timeline, engine);
            Vec::from_iter((0..1188).map(|frame| replay.playback().pos(Subject::Entity(0), frame)))
        });
        assert!(with == without, "{engine}");
    }

    let timing_only = remade(Clip::new().timing_only().capture(&declared));
    assert_eq!(causes(&timing_only), ["samples-ignored"]);
    let discarded =
        |copy: Timeline| copy.capture().snapshots().iter().filter(|row| row.discarded).count();
    assert_eq!(what_ifs(&declared).map(discarded), [20, 10, 0]);
}

#[test]
fn what_is_discarded_for_being_late_is_the_networks_fault() {
    assert_eq!(causes(&timeline(Header::new(), discarding(8.0..8.3, 0.5))), ["bunching"]);
}

/// Entity 3 walks on 2, which is twice its size and rides on 1. All of them turn.
fn riders(is_drawn_in_world: bool) -> Vec<Event> {
    let turn = |time: f64| DQuat::from_rotation_y(1.5 * time);
    let seat = DVec3::new(4.0, 1.0, 0.0);
    let walk = |time: f64| orbit(2.0 * time) / 2.0;
    game(
        |time| {
            vec![
                EntityState::new(1).pos(orbit(time) * 3.0).rot(turn(time)),
                EntityState::new(2).pos(seat).scale([2.0; 3]).parent(1).local(true),
                EntityState::new(3).pos(walk(time)).rot(DQuat::IDENTITY).parent(2).local(true),
            ]
        },
        |time| {
            let carrier = orbit(time) * 3.0;
            let walker = match is_drawn_in_world {
                true => DrawnEntity::new(3, carrier + turn(time) * (seat + 2.0 * walk(time)))
                    .rot(turn(time)),
                false => DrawnEntity::new(3, walk(time)).rot(DQuat::IDENTITY),
            };
            vec![DrawnEntity::new(1, carrier).rot(turn(time)), walker]
        },
    )
}

#[test]
fn a_local_pose_is_judged_in_the_space_that_it_was_drawn_in() {
    let header = Header::new().engine("fixed").setting("delay", DELAY_S);
    let error = |timeline: &Timeline| {
        Playback::recorded(timeline).unwrap().error(Subject::Entity(2), 600).unwrap()
    };
    for is_drawn_in_world in [true, false] {
        let declared = timeline(header.clone(), riders(is_drawn_in_world));
        assert_eq!(causes(&declared), NONE);
        assert!(error(&declared) < 0.1);
        assert!(Fidelity::of_recorded_settings(&declared, 0..1188).unwrap().matches);
    }
    let mut events = riders(true);
    snapshots(&mut events)
        .flat_map(|snapshot| &mut snapshot.entities)
        .for_each(|state| state.local = false);
    // Without the flag, the space can be guessed only for a rider whose parent is in the world.
    assert!(error(&timeline(header, events)) > 10.0);
}

#[test]
fn a_local_position_stays_local_until_the_next_and_in_every_copy() {
    let mut events = riders(true);
    // Later snapshots name no parent, and half of them have no position for the seat.
    for snapshot in snapshots(&mut events).skip(2) {
        snapshot.entities[2].parent = None;
        if snapshot.seq.unwrap() % 2 == 0 {
            snapshot.entities[1] = EntityState::new(2);
        }
    }
    let place = |timeline: &Timeline| {
        let walker = timeline.subjects().find(|&subject| timeline.label(subject) == "Entity 3");
        timeline.path(walker.unwrap()).unwrap().at(15.0).unwrap()
    };
    let expected = place(&timeline(Header::new(), riders(true)));
    let sparse = timeline(Header::new(), events);
    let clip = remade(Clip::new().within(14.98..19.0).capture(&sparse));
    for (index, copy) in what_ifs(&sparse).iter().chain([&sparse, &clip]).enumerate() {
        assert!(place(copy).distance(expected) < 1e-6, "copy {index}");
    }
}

#[test]
fn a_rider_on_a_parent_that_is_never_sent_is_not_judged() {
    let mut events = riders(true);
    snapshots(&mut events).for_each(|snapshot| drop(snapshot.entities.remove(1)));
    let diagnosis = diagnose(&timeline(Header::new(), events));
    assert_eq!((diagnosis.checks[0].name, diagnosis.incidents), ("wrong-space", vec![]));
}

/// A car that is not sent from 4 s to 16 s. The game goes on listing it where it last was.
fn car_that_leaves(farewells: &[Despawn]) -> Timeline {
    let away = 4.0..16.0;
    let car = |time: f64| 2.0 * orbit(time);
    let mut events = game(
        |time| {
            let seen = (!away.contains(&time)).then(|| EntityState::new(2).pos(car(time)));
            [EntityState::new(1).pos(orbit(time))].into_iter().chain(seen).collect()
        },
        |time| {
            let shown = if away.contains(&(time + 0.05)) { away.start - 0.05 } else { time };
            vec![DrawnEntity::new(1, orbit(time)), DrawnEntity::new(2, car(shown))]
        },
    );
    events.push(Spawn::new(0.0, 2).name("red car").kind("car").into());
    events.extend(farewells.iter().cloned().map(Event::from));
    timeline(Header::new(), events)
}

fn last_label(timeline: &Timeline) -> String {
    let mut lives = timeline.capture().entities().iter().rev();
    lives.find(|entity| entity.id == 2.into() && !entity.samples.is_empty()).unwrap().label()
}

#[test]
fn an_entity_that_left_the_view_comes_back_as_itself_and_is_not_judged_meanwhile() {
    assert_eq!(causes(&car_that_leaves(&[])), ["slow-entity"]);

    let declared = car_that_leaves(&[Despawn::new(4.04, 2).out_of_view(true)]);
    let diagnosis = diagnose(&declared);
    assert_eq!(diagnosis.incidents, []);
    let cars = diagnosis.kinds.iter().find(|kind| kind.kind.as_deref() == Some("car")).unwrap();
    assert_eq!((cars.entities, declared.capture().entity_count()), (1, 2));
    assert!((4.0..6.0).contains(&cars.judged_s), "{}", cars.judged_s);
    assert_eq!(Diagnosis::of_replay(&replay(&declared, "fixed")).incidents, []);

    let clip = remade(Clip::new().within(17.0..19.0).capture(&declared));
    for copy in what_ifs(&declared).iter().chain([&declared, &clip]) {
        assert_eq!(last_label(copy), "red car");
    }
}

#[test]
fn an_id_goes_to_a_new_entity_if_the_one_out_of_view_was_destroyed() {
    let left = Despawn::new(4.04, 2).out_of_view(true);
    let destroyed = Despawn::new(5.0, 2);
    assert_eq!(last_label(&car_that_leaves(&[left.clone(), destroyed])), "Entity 2");

    let seen = |at: f64, generation| {
        Snapshot::new(at).entities([EntityState::new(2).generation(generation)]).into()
    };
    for (generation, label) in [(1, "red car"), (2, "Entity 2")] {
        let spawn = Spawn::new(0.0, 2).name("red car").into();
        let events = vec![spawn, seen(1.0, 1), left.clone().into(), seen(9.0, generation)];
        assert_eq!(last_label(&timeline(Header::new(), events)), label);
    }
}

#[test]
fn what_a_reliable_stream_sent_in_a_gap_shows_that_the_server_ran() {
    // Neither stream is numbered. The link is down for 230 ms, three times, and the sender keeps no beat.
    let outages = [5.01, 9.31, 16.72].map(|start| start..start + 0.23);
    let mut events = Vec::<Event>::new();
    let mut sent = 0.0;
    for tick in 0..350 {
        sent += [0.05, 0.067, 0.05, 0.05, 0.067][tick % 5];
        let outage = outages.iter().find(|outage| outage.contains(&sent));
        let at = outage.map_or(sent, |outage| outage.end + 0.02) + TRANSIT_S;
        let packet = |id: u32| {
            let state = EntityState::new(id).pos(orbit(sent));
            Snapshot::new(at).sent(sent).stream(id).entities([state]).into()
        };
        events.push(packet(1));
        events.extend(outage.is_none().then(|| packet(2)));
    }
    let timeline = timeline(Header::new(), events);
    let diagnosis = Diagnosis::of_timeline(&timeline, &Settings::new("fixed").unwrap());
    let causes = Vec::from_iter(diagnosis.findings.iter().map(|finding| finding.cause.name));
    assert!(causes.contains(&"bunching") && !causes.contains(&"server-stall"), "{causes:?}");
}

#[test]
fn a_kind_that_is_not_interpolated_is_told_so_among_kinds_that_are() {
    // Each entity lives for four seconds, which is too short to show its habits alone.
    let ids = |time: f64| [0, 100].map(|first| first + (time / 4.0) as u32);
    let newest = |clock: f64| ((clock + DELAY_S) * 20.0).floor() / 20.0;
    let mut events = game(
        |time| ids(time).map(|id| EntityState::new(id).pos(orbit(time))).to_vec(),
        |clock| {
            let player = DrawnEntity::new(ids(clock)[0], orbit(clock));
            vec![player, DrawnEntity::new(ids(newest(clock))[1], orbit(newest(clock)))]
        },
    );
    for start in (0..5).map(|life| 4.0 * f64::from(life)) {
        for (id, kind) in ids(start).into_iter().zip(["player", "bullet"]) {
            events.push(Spawn::new(start, id).kind(kind).into());
            events.push(Despawn::new(start + 4.0 + TRANSIT_S + DELAY_S, id).into());
        }
    }
    assert_eq!(causes(&timeline(Header::new(), events)), ["no-interpolation"]);
}

/// A lone entity walks a straight line. Its packets have no stamps, and `arrival` places each by the
/// time that the entity has walked.
fn lone_walker(arrival: impl Fn(f64) -> f64) -> Vec<Event> {
    let ats = Vec::from_iter((0..300).map(|step| arrival(f64::from(step) / 20.0)));
    let pos = |steps: f64| DVec3::X * steps / 4.0;
    let snapshots = ats.iter().enumerate().map(|(step, &at)| {
        Snapshot::new(at).entities([EntityState::new(1).pos(pos(step as f64))]).into()
    });
    let frames = (12..(60.0 * ats[299]) as u32).map(|index| {
        let at = f64::from(index) / 60.0;
        let next = ats.partition_point(|&arrived| arrived <= at - DELAY_S);
        let steps_short = ((ats[next] - (at - DELAY_S)) * 20.0).min(1.0);
        Frame::new(at).entities([DrawnEntity::new(1, pos(next as f64 - steps_short))]).into()
    });
    snapshots.chain(frames).collect()
}

#[test]
fn changes_only_makes_a_rest_of_a_silence_without_stamps_but_not_of_a_bunch() {
    let resting = || lone_walker(|walked_s| walked_s + (walked_s / 4.0).floor());
    assert_eq!(causes(&timeline(Header::new(), resting())), ["server-stall"]);
    assert_eq!(causes(&timeline(Header::new().changes_only(true), resting())), NONE);

    // A game that reads its packets once a frame gives the whole bunch one time.
    for spread_s in [0.002, 0.0] {
        let arrival = |sent: f64| match sent {
            8.0..=9.0 => 9.0 + (sent - 8.0) * spread_s,
            _ => sent,
        };
        let held_up = timeline(Header::new().changes_only(true), lone_walker(arrival));
        assert_eq!(causes(&held_up), ["bunching"], "within {spread_s} s");
    }
}

#[test]
fn a_silence_at_the_end_asks_for_a_longer_capture_and_for_no_field() {
    let mut events = game(
        |time| vec![EntityState::new(1).pos(orbit(time))],
        |clock| vec![DrawnEntity::new(1, orbit(clock.min(19.5)))],
    );
    events
        .retain(|event| !matches!(event, Event::Snapshot(snapshot) if snapshot.sent > Some(19.5)));
    let diagnosis = diagnose(&timeline(Header::new(), events));
    let [incident] = &diagnosis.incidents[..] else { panic!("{:?}", diagnosis.incidents) };
    assert!(incident.evidence.ends_with("and then the capture ended."), "{}", incident.evidence);
    assert!(incident.doubt.is_none());
}

#[test]
fn standing_after_a_teleport_that_was_shown_on_arrival_is_the_teleports_doing() {
    let pos = |time: f64| orbit(time) * if time < 10.0 { 1.0 } else { -1.0 };
    let events = game(
        |time| vec![EntityState::new(1).pos(pos(time)).teleport(time == 10.0)],
        |clock| {
            let has_arrived = clock + DELAY_S >= 10.0;
            vec![DrawnEntity::new(1, pos(if has_arrived { clock.max(10.0) } else { clock }))]
        },
    );
    assert_eq!(causes(&timeline(Header::new(), events)), ["teleport"]);
}
