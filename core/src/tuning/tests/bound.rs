use proptest::prelude::*;

use super::*;
use crate::{
    event::{EntityState, Event, Frame, Hold},
    testing::config,
    tuning::hindsight::{FrameCost, cheapest_lags},
};

fn price(frame: &FrameCost, before: f64, lag: f64) -> f64 {
    frame.delay_price * lag
        + frame.stutter_price * ((lag - before).abs() - frame.free_change).max(0.0)
}

/// Tries every path over a grid of lags. If the frames' figures are on the grid, so is the best path.
fn brute_force(least_lag: f64, frames: &[FrameCost], grid: &[f64]) -> f64 {
    let allowed =
        |lag: f64, least: f64, cost| if lag > least - 1e-9 { cost } else { f64::INFINITY };
    let start: Vec<_> = grid.iter().map(|&lag| allowed(lag, least_lag, 0.0)).collect();
    let least = |costs: &mut dyn Iterator<Item = f64>| costs.fold(f64::INFINITY, f64::min);
    let end = frames.iter().fold(start, |costs, frame| {
        let reach = |&lag: &f64| {
            let paths = grid.iter().zip(&costs);
            let cost = least(&mut paths.map(|(&before, cost)| cost + price(frame, before, lag)));
            allowed(lag, frame.least_lag, cost)
        };
        grid.iter().map(reach).collect()
    });
    least(&mut end.into_iter())
}

fn any_frame_cost() -> impl Strategy<Value = FrameCost> {
    let price = |most| prop_oneof![1 => Just(0.0), 6 => 0.0..most];
    (0..=30_u8, 0..4_u8, price(2.0), price(20.0)).prop_map(
        |(least, free, delay_price, stutter_price)| FrameCost {
            least_lag: least.into(),
            free_change: free.into(),
            delay_price,
            stutter_price,
        },
    )
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn the_cheapest_lags_cost_what_brute_force_finds(
        first in 0..=30_u8,
        frames in prop::collection::vec(any_frame_cost(), 0..40),
    ) {
        let lags = cheapest_lags(first.into(), &frames);
        prop_assert!(lags[0] >= first.into());
        prop_assert!(frames.iter().zip(&lags[1..]).all(|(frame, &lag)| lag >= frame.least_lag));
        let steps = frames.iter().zip(lags.array_windows());
        let cost: f64 = steps.map(|(frame, &[before, lag])| price(frame, before, lag)).sum();
        let grid = Vec::from_iter((0..=30).map(f64::from));
        prop_assert!((cost - brute_force(first.into(), &frames, &grid)).abs() < 1e-6);
    }
}

/// Everything is in whole milliseconds, as is 5 % of a 20 ms frame.
#[test]
fn the_bound_of_a_capture_is_what_brute_force_finds() {
    for (seed, smoothness) in [(1, 0.0), (2, 0.1), (3, 2.0), (4, 10.0), (5, 50.0)] {
        let mut random = Random::new(seed);
        let late_ms = |seq| if seq == 0 { 0 } else { random.below(9).pow(2) };
        let packets = Vec::from_iter((0..90).map(late_ms).zip((0..).step_by(50)));
        let seconds = |ms: usize| ms as f64 / 1e3;
        // Half a millisecond keeps arrivals clear of the frames.
        let arrival =
            |&(late, sent)| Snapshot::new(seconds(sent + late) + 5e-4).sent(seconds(sent));
        let frames = (1..220).map(|frame| Frame::new(seconds(frame * 20)).into());
        let mut events: Vec<Event> = packets.iter().map(|packet| arrival(packet).into()).collect();
        events.extend(frames);
        events.sort_by(|a, b| a.at().total_cmp(&b.at()));
        let timeline = Timeline::new(Capture::from_events(Header::new(), events)).unwrap();

        let age_ms = |frame: usize| {
            let arrived = packets.iter().filter(|(late, sent)| sent + late < frame * 20);
            (frame * 20 - arrived.map(|packet| packet.1).max().unwrap()) as f64
        };
        let cost_of = |frame| FrameCost {
            least_lag: age_ms(frame),
            free_change: 1.0,
            delay_price: 0.02,
            stutter_price: smoothness,
        };
        let scored = Vec::from_iter((101..220).map(cost_of));
        let total = brute_force(age_ms(100), &scored, &Vec::from_iter((0..130).map(f64::from)));
        let expected = total / (119.0 * 0.02) - 0.5;
        let cost = crate::tuning::bound::measures(&timeline, smoothness).cost.unwrap();
        assert!((cost - expected).abs() < 1e-6, "{cost} is not {expected} at {smoothness}");
    }
}

#[test]
fn no_interpolating_engine_beats_the_bound() {
    for (seed, smoothness) in [(1, 0.0), (2, 2.0), (3, 10.0), (4, 50.0)] {
        let timeline = link(seed, 10, 0.01 * seed as f64);
        let least = crate::tuning::bound::measures(&timeline, smoothness).cost.unwrap();
        for engine in Engine::all() {
            let trials = curve(&timeline, &engine.into(), smoothness);
            let is_beaten =
                |trial: &Trial| trial.extrapolates || trial.measures.cost > Some(least - 1e-9);
            assert!(trials.iter().all(is_beaten), "{} at {smoothness}", engine.name);
        }
    }
}

#[test]
fn the_bound_pays_nothing_for_a_stall_while_nothing_counts() {
    let cost = |others: Vec<Event>| {
        let snapshot = |seq: u32| {
            let sent = f64::from(seq) / 20.0;
            let at = if (10.0..10.4).contains(&sent) { 10.4 } else { sent };
            Snapshot::new(at)
                .sent(sent)
                .entities([EntityState::new(1).pos([sent, 0.0, 0.0])])
                .into()
        };
        let mut events: Vec<Event> = (0..400).map(snapshot).chain(others).collect();
        events.sort_by(|a, b| a.at().total_cmp(&b.at()));
        let timeline = Timeline::new(Capture::from_events(Header::new(), events)).unwrap();
        crate::tuning::bound(&timeline, 10.0).measures().cost.unwrap()
    };
    assert!(cost(vec![]) > 100.0);
    assert!(cost(vec![Hold::new(9.0, 1).into(), Hold::new(11.0, 1).released(true).into()]) < 50.0);
}

#[test]
fn the_bounds_curve_runs_from_stutter_to_none() {
    let points = bound_curve(&link(6, 30, 0.02));
    assert!(points.is_sorted_by(|a, b| a.delay_ms.unwrap() <= b.delay_ms.unwrap() + 1e-9));
    assert!(points[0].stutter_ms_per_s > Some(100.0));
    assert!(points.last().unwrap().stutter_ms_per_s < Some(1e-6));
    assert_eq!(bound_curve(&link(6, 1, 0.0)), []);
}
