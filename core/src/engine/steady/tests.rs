//! Scenarios on a virtual clock, through the interface that a game uses.

use std::ops::Range;

use glam::{DQuat, DVec3};
use proptest::prelude::*;

use crate::{
    engine::{Drawn, Interpolator, Settings},
    event::{EntityState, Mode, Snapshot},
    testing::config,
};

const FRAME_S: f64 = 1.0 / 60.0;
const GAP_S: f64 = 0.05;
const TRANSIT_S: f64 = 0.03;
/// The change of speed that does not count as stutter.
const FREE_DRIFT: f64 = 0.05;

fn steady(max_extrapolation_s: f64) -> Settings {
    Settings::new("steady").unwrap().with("max_extrapolation", max_extrapolation_s).unwrap()
}

fn circle(sent: f64) -> DVec3 {
    DVec3::new(sent.cos(), 0.0, sent.sin()) * 5.0
}

fn state(id: u32, sent: f64) -> EntityState {
    EntityState::new(id).pos(circle(sent)).rot(DQuat::from_rotation_y(sent))
}

/// Entity 1 at 20 Hz. `extra_s` gives each packet's delay beyond the usual, or loses it.
fn arrivals(seconds: f64, extra_s: impl Fn(f64) -> Option<f64>) -> Vec<Snapshot> {
    let stamps = (0..(seconds / GAP_S) as u32).map(|index| f64::from(index) * GAP_S);
    let snapshot = |sent| {
        Some(Snapshot::new(sent + TRANSIT_S + extra_s(sent)?).sent(sent).entities([state(1, sent)]))
    };
    stamps.filter_map(snapshot).collect()
}

/// Each frame's `at`, and how one entity was drawn.
struct DrawnFrames(Vec<(f64, Drawn)>);

impl DrawnFrames {
    fn new(settings: Settings, snapshots: Vec<Snapshot>) -> Self {
        Self::of(1, settings, snapshots, |_| true)
    }

    fn of(
        id: u32,
        settings: Settings,
        mut all: Vec<Snapshot>,
        has_frame_at: fn(f64) -> bool,
    ) -> Self {
        all.sort_by(|a, b| a.at.total_cmp(&b.at));
        let end = all.last().unwrap().at;
        let mut engine = Interpolator::new(settings);
        let mut snapshots = all.iter().peekable();
        let frames = (0..).map(|frame| f64::from(frame) * FRAME_S).take_while(|&at| at <= end);
        let drawn = frames.filter(|&at| has_frame_at(at)).filter_map(|at| {
            while let Some(snapshot) = snapshots.next_if(|snapshot| snapshot.at <= at) {
                engine.receive(snapshot);
            }
            engine.advance(at, FRAME_S);
            Some((at, engine.entity(id)?.clone()))
        });
        Self(drawn.collect())
    }

    fn during(&self, span: Range<f64>) -> &[(f64, Drawn)] {
        let index = |limit| self.0.partition_point(|(at, _)| *at < limit);
        &self.0[index(span.start)..index(span.end)]
    }

    /// The mean of `at - shown`, less the usual transit.
    fn delay_s(&self, span: Range<f64>) -> f64 {
        let frames = self.during(span);
        let total_s: f64 = frames.iter().map(|(at, drawn)| at - drawn.shown.unwrap()).sum();
        total_s / frames.len() as f64 - TRANSIT_S
    }

    fn stutter_s(&self, span: Range<f64>) -> f64 {
        let excess = |[(from_at, from), (to_at, to)]: &[(f64, Drawn); 2]| {
            let frame_s = to_at - from_at;
            let shown_s = to.shown.unwrap() - from.shown.unwrap();
            ((shown_s - frame_s).abs() - FREE_DRIFT * frame_s).max(0.0)
        };
        self.during(span).array_windows().map(excess).sum()
    }

    fn steps(&self, span: Range<f64>) -> impl Iterator<Item = f64> {
        let pos = |drawn: &Drawn| drawn.pose.unwrap().pos;
        self.during(span)
            .array_windows()
            .map(move |[(_, from), (_, to)]| pos(from).distance(pos(to)))
    }
}

#[test]
fn a_clean_link_gets_one_interval_of_delay_and_an_even_rate() {
    let run = DrawnFrames::new(steady(0.0), arrivals(30.0, |_| Some(0.0)));
    assert!((run.delay_s(2.0..30.0) - GAP_S).abs() < 0.002);
    assert_eq!(run.stutter_s(2.0..30.0), 0.0);
    assert!(
        run.during(2.0..30.0).iter().all(|(_, drawn)| (drawn.rate.unwrap() - 1.0).abs() < 1e-3)
    );
}

#[test]
fn clock_skew_is_followed_without_stutter() {
    for skew in [-0.002, 0.002] {
        let run = DrawnFrames::new(steady(0.0), arrivals(200.0, |sent| Some(sent * skew)));
        assert!(run.stutter_s(2.0..200.0) < 0.005, "{skew}");
        assert!((run.delay_s(189.0..191.0) - 190.0 * skew - GAP_S).abs() < 0.005, "{skew}");
    }
}

#[test]
fn a_route_change_is_followed_both_ways() {
    let detour = |sent| Some(if (20.0..60.0).contains(&sent) { 0.12 } else { 0.0 });
    let run = DrawnFrames::new(steady(0.0), arrivals(90.0, detour));
    assert!(run.stutter_s(2.0..21.0) < 0.12);
    assert_eq!(run.stutter_s(21.0..90.0), 0.0);
    assert!((run.delay_s(50.0..60.0) - 0.12 - GAP_S).abs() < 0.01);
    assert!((run.delay_s(70.0..90.0) - GAP_S).abs() < 0.01);
}

#[test]
fn frequent_loss_is_hidden_and_rare_loss_is_not_paid_for() {
    let losing = |one_in: u32| {
        let is_kept = |sent: f64| (sent / GAP_S).round() as u32 % one_in != 5;
        DrawnFrames::new(steady(0.0), arrivals(120.0, |sent| is_kept(sent).then_some(0.0)))
    };
    let often = losing(10);
    assert!(often.stutter_s(20.0..120.0) < 0.02);
    assert!(often.delay_s(20.0..120.0) > 1.5 * GAP_S);
    assert!(losing(2000).delay_s(20.0..120.0) < 1.1 * GAP_S);
}

#[test]
fn uneven_sends_are_covered() {
    let mut snapshots = arrivals(60.0, |_| Some(0.0));
    snapshots.retain(|snapshot| (snapshot.sent.unwrap() / GAP_S).round() % 4.0 != 3.0);
    let run = DrawnFrames::new(steady(0.0), snapshots);
    assert!(run.stutter_s(10.0..60.0) < 0.005);
    assert!(run.delay_s(10.0..60.0) < 2.2 * GAP_S);
}

#[test]
fn a_frame_hitch_is_not_taken_for_a_late_packet() {
    let run = DrawnFrames::of(1, steady(0.0), arrivals(30.0, |_| Some(0.0)), |at| at % 5.0 < 4.6);
    assert_eq!(run.stutter_s(2.0..30.0), 0.0);
    assert!(run.delay_s(2.0..30.0) < GAP_S + 0.002);
}

#[test]
fn after_an_outage_it_skips_to_the_present() {
    let run = DrawnFrames::new(
        steady(0.0),
        arrivals(30.0, |sent| (!(10.0..15.0).contains(&sent)).then_some(0.0)),
    );
    assert!(run.delay_s(15.2..16.0) < 2.0 * GAP_S);
    assert_eq!(run.stutter_s(15.2..30.0), 0.0);
}

#[test]
fn a_stall_that_recurs_is_predicted() {
    let run = DrawnFrames::new(
        steady(0.0),
        arrivals(150.0, |sent| Some((0.2 - (sent + 5.0) % 15.0).max(0.0))),
    );
    assert!(run.stutter_s(9.0..11.0) > 0.15);
    assert!(run.stutter_s(45.0..150.0) < 0.01);
    assert!(run.delay_s(105.0..150.0) < GAP_S + 0.08);
}

#[test]
fn more_smoothness_buys_less_stutter_with_more_delay() {
    let [low, high] = [2.0, 50.0].map(|smoothness| {
        let spikes = arrivals(120.0, |sent| Some(0.2 * (sent * sent).sin().powi(400)));
        DrawnFrames::new(steady(0.0).with("smoothness", smoothness).unwrap(), spikes)
    });
    assert!(low.delay_s(2.0..120.0) < high.delay_s(2.0..120.0));
    assert!(low.stutter_s(2.0..120.0) > 2.0 * high.stutter_s(2.0..120.0));
}

/// Adds entity 2 to the snapshots whose stamps `is_sent` picks.
fn with_second(is_sent: impl Fn(f64) -> bool) -> Vec<Snapshot> {
    let mut snapshots = arrivals(60.0, |_| Some(0.0));
    for snapshot in &mut snapshots {
        snapshot
            .entities
            .extend(snapshot.sent.filter(|&sent| is_sent(sent)).map(|sent| state(2, sent)));
    }
    snapshots
}

#[test]
fn an_entity_sent_less_often_gets_its_own_delay() {
    let snapshots = with_second(|sent| (sent / GAP_S).round() % 4.0 == 0.0);
    let slow = DrawnFrames::of(2, steady(0.0), snapshots.clone(), |_| true);
    assert_eq!(slow.stutter_s(10.0..60.0), 0.0);
    assert!(slow.delay_s(20.0..60.0) < 4.2 * GAP_S);
    assert!(DrawnFrames::new(steady(0.0), snapshots).delay_s(2.0..60.0) < GAP_S + 0.002);
}

#[test]
fn an_entity_that_joins_or_wakes_is_in_step_with_the_others() {
    let snapshots = with_second(|sent| (5.0..10.0).contains(&sent) || sent > 20.0);
    let [first, second] =
        [1, 2].map(|id| DrawnFrames::of(id, steady(0.0), snapshots.clone(), |_| true));
    for span in [5.1..10.0, 20.2..60.0] {
        let clocks = |run: &DrawnFrames| -> Vec<_> {
            run.during(span.clone()).iter().map(|(_, drawn)| drawn.clock).collect()
        };
        assert_eq!(clocks(&first), clocks(&second));
    }
}

#[test]
fn senders_with_unrelated_clocks_are_each_followed() {
    let peer = |snapshot: Snapshot| {
        let sent = snapshot.sent.unwrap();
        Snapshot::new(snapshot.at + 1.01).sent(sent + 900.0).entities([state(2, sent)])
    };
    let mut snapshots = arrivals(40.0, |_| Some(0.0));
    snapshots.extend(arrivals(39.0, |_| Some(0.0)).into_iter().map(peer));
    for (id, offset_s) in [(1, 0.0), (2, 1.01 - 900.0)] {
        let run = DrawnFrames::of(id, steady(0.0), snapshots.clone(), |_| true);
        assert_eq!(run.stutter_s(5.0..39.0), 0.0, "{id}");
        assert!((run.delay_s(5.0..39.0) - offset_s - GAP_S).abs() < 0.005, "{id}");
    }
}

#[test]
fn one_wild_stamp_does_not_freeze_the_game_for_good() {
    let mut snapshots = arrivals(30.0, |_| Some(0.0));
    snapshots[200].sent = Some(1e6);
    let run = DrawnFrames::new(steady(0.0), snapshots);
    assert!((run.delay_s(15.0..30.0) - GAP_S).abs() < 0.005);
}

#[test]
fn a_short_gap_is_bridged_along_the_curve_without_a_pop() {
    let gapped = || arrivals(20.0, |sent| (!(10.01..10.19).contains(&sent)).then_some(0.0));
    assert!(DrawnFrames::new(steady(0.0), gapped()).stutter_s(9.0..12.0) > 0.1);
    let run = DrawnFrames::new(steady(0.25), gapped());
    assert_eq!(run.stutter_s(9.0..12.0), 0.0);
    assert!(run.during(10.1..10.2).iter().all(|(_, drawn)| drawn.mode == Mode::Extrapolated));
    assert!(run.steps(9.0..12.0).all(|step| (step / (5.0 * FRAME_S) - 1.0).abs() < 0.15));
    for (_, drawn) in run.during(9.0..12.0) {
        let pose = drawn.pose.unwrap();
        let shown = drawn.shown.unwrap();
        // A straight line would be 0.1 off.
        assert!(pose.pos.distance(circle(shown)) < 0.04);
        assert!(pose.rot.angle_between(DQuat::from_rotation_y(shown)) < 1e-3);
    }
}

/// Moves along x as `x_at` says, or is left out of the snapshot.
fn along_x(mut snapshots: Vec<Snapshot>, x_at: impl Fn(f64) -> Option<f64>) -> Vec<Snapshot> {
    for snapshot in &mut snapshots {
        let x = x_at(snapshot.sent.unwrap());
        snapshot.entities = x.map(|x| EntityState::new(1).pos([x, 0.0, 0.0])).into_iter().collect();
    }
    snapshots
}

#[test]
fn a_stop_during_a_gap_is_bent_back_to() {
    let gapped = arrivals(20.0, |sent| (!(10.01..10.14).contains(&sent)).then_some(0.0));
    let run = DrawnFrames::new(steady(0.25), along_x(gapped, |sent| Some(sent.min(10.0))));
    assert!(run.steps(9.0..12.0).all(|step| step < 1.06 * FRAME_S));
    assert!(run.during(10.2..11.0).iter().any(|(_, drawn)| drawn.pose.unwrap().pos.x > 10.05));
    assert_eq!(run.during(11.0..12.0)[0].1.pose.unwrap().pos.x, 10.0);
}

#[test]
fn an_entity_that_is_no_longer_sent_ends_where_it_was_last_seen() {
    let snapshots = along_x(arrivals(20.0, |_| Some(0.0)), |sent| (sent < 10.01).then_some(sent));
    let run = DrawnFrames::new(steady(0.1), snapshots);
    assert!(run.steps(9.0..12.0).all(|step| step < 1.06 * FRAME_S));
    assert_eq!(run.during(12.0..13.0)[0].1.pose.unwrap().pos.x, 10.0);
}

#[test]
fn a_flagged_teleport_is_neither_bent_nor_taken_for_speed() {
    let x_at = |sent: f64| Some(if sent < 9.99 { sent } else { sent + 100.0 });
    let mut snapshots = along_x(arrivals(20.0, |_| Some(0.0)), x_at);
    snapshots[200].entities[0].teleport = true;
    let run = DrawnFrames::new(steady(0.1), snapshots);
    assert_eq!(run.steps(9.0..12.0).filter(|&step| step > 0.1).count(), 1);
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn it_never_runs_backwards_and_sees_only_the_past(
        extras in prop::collection::vec(
            prop::option::weighted(0.8, prop_oneof![8 => 0.0..0.1, 1 => 0.0..4.0]),
            400,
        ),
        reach_s in prop_oneof![Just(0.0), 0.0..0.3],
        cut_at in 3.0..18.0,
    ) {
        let mut snapshots = arrivals(20.0, |sent| extras[(sent / GAP_S).round() as usize]);
        let whole = DrawnFrames::new(steady(reach_s), snapshots.clone());
        for [(_, before), (_, after)] in whole.0.array_windows() {
            prop_assert!(after.clock >= before.clock);
            prop_assert!(after.delay_s.unwrap() >= -reach_s - 1e-9);
            prop_assert!(after.pose.unwrap().is_finite());
        }
        snapshots.retain(|snapshot| snapshot.at < cut_at);
        let cut = DrawnFrames::new(steady(reach_s), snapshots);
        prop_assert!(whole.0.starts_with(&cut.0));
    }
}
