use std::time::Duration;

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::user::{User, stalling_trace};
use crate::{examples::EXAMPLES, figures::clock, window::state::Origin};

fn on_stalls() -> User {
    User::opens(&stalling_trace(tempfile::tempdir().unwrap().path()))
}

#[test]
fn a_file_opens_on_its_worst_incident_and_n_goes_to_the_next() {
    let mut user = on_stalls();
    assert!(user.sees("2 visible freezes") && user.sees("Bunching") && user.sees("SIMULATED"));
    assert!((20.0..20.4).contains(&user.document().view.cursor));
    user.presses(Modifiers::NONE, Key::N);
    let view = &user.document().view;
    assert!(
        (10.0..10.3).contains(&view.cursor)
            && view.times.contains(&view.cursor)
            && view.span_s() < 15.0
    );
}

#[test]
fn the_ruler_scrubs_and_keys_step_by_frame_and_by_snapshot() {
    let mut user = on_stalls();
    user.presses(Modifiers::NONE, Key::F);
    user.drags(Role::Canvas, "Ruler", 0.1, 0.5);
    let cursor = |user: &User| user.document().view.cursor;
    assert!((cursor(&user) - 15.0).abs() < 0.1);
    assert!(user.sees(&clock(cursor(&user), 3)));

    user.presses(Modifiers::SHIFT, Key::ArrowRight);
    let on_a_snapshot = cursor(&user);
    user.presses(Modifiers::SHIFT, Key::ArrowRight);
    assert!((cursor(&user) - on_a_snapshot - 0.05).abs() < 0.017);
    let before = cursor(&user);
    user.presses(Modifiers::NONE, Key::ArrowLeft);
    assert!((before - cursor(&user) - 1.0 / 60.0).abs() < 1e-6);
}

#[test]
fn the_delay_slider_trades_delay_for_stutter_and_moves_nothing_else() {
    let mut user = on_stalls();
    let (delay_ms, stutter) = user.reads_figures();
    let view = user.document().view.clone();
    assert!(stutter > 10.0);

    user.drags(Role::Slider, "Delay", 0.3, 0.95);
    let (longer_ms, calmer) = user.reads_figures();
    assert!(longer_ms > delay_ms + 250.0 && calmer < 0.01, "{longer_ms} {calmer}");
    let after = &user.document().view;
    assert_eq!((after.cursor, &after.times), (view.cursor, &view.times));

    user.presses(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.reads_figures(), (delay_ms, stutter));
}

#[test]
fn a_typed_value_is_compared_with_a_pinned_replay_until_it_is_reset() {
    let mut user = on_stalls();
    let first = user.reads_figures();
    user.clicks("Pin");
    user.enters("Delay value", "0.4s");
    assert!((user.reads_figures().0 - 400.0).abs() < 1.0);
    assert_eq!(user.result().pinned.as_ref().unwrap().measures.delay_ms, Some(first.0));
    user.clicks("Reset");
    assert_eq!(user.reads_figures(), first);
}

#[test]
fn a_selection_has_figures_of_its_own_and_loops() {
    let mut user = on_stalls();
    user.presses(Modifiers::NONE, Key::F);
    user.drags(Role::Canvas, "Tracks", 0.4, 0.5);
    assert!(user.reads_figures().1 < 0.01);
    assert!((55..=65).contains(&user.result().link.received));

    user.presses(Modifiers::NONE, Key::L);
    (0..4).for_each(|_| user.presses(Modifiers::NONE, Key::CloseBracket));
    user.0.run_steps(30);
    let view = &user.document().view;
    assert!(
        view.is_playing && user.document().selection.times.as_ref().unwrap().contains(&view.cursor)
    );
}

#[test]
fn tuning_and_comparing_lead_to_a_lower_cost() {
    let mut user = on_stalls();
    let cost = |user: &mut User| {
        let (delay_ms, stutter) = user.reads_figures();
        delay_ms + 10.0 * stutter
    };
    user.enters("Delay value", "10");
    let before = cost(&mut user);
    user.clicks("Tune");
    user.clicks("Use these");
    assert!(cost(&mut user) < before / 2.0);

    user.clicks("Compare");
    user.clicks("steady");
    user.settles();
    assert_eq!(user.result().settings.engine().name, "steady");
}

#[test]
fn a_what_if_loses_packets_until_it_is_cleared() {
    let mut user = on_stalls();
    user.clicks("What if");
    user.enters("Loss value", "20 %");
    user.settles();
    assert!((430..530).contains(&user.result().link.received));
    user.clicks("Clear");
    user.settles();
    assert_eq!(user.result().link.received, 600);
}

#[test]
fn an_idle_window_asks_for_no_repaint() {
    let mut user = on_stalls();
    user.0.run_steps(60);
    let delay = user.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
    assert_eq!(delay, Duration::MAX, "{:?}", user.0.ctx.repaint_causes());
}

#[test]
fn a_field_keeps_the_caret_when_the_replay_proves_itself() {
    let mut user = User::starts(vec![Origin::Example(&EXAMPLES[0])], None);
    user.settles();
    let show_fidelity = |user: &mut User, fidelity| {
        let before = std::mem::replace(&mut user.analysis().diagnosis_result.fidelity, fidelity);
        user.0.run_steps(2);
        before
    };
    let fidelity = show_fidelity(&mut user, None);
    user.0.get_by_label("Delay value").focus();
    user.0.run_steps(2);
    show_fidelity(&mut user, fidelity);
    assert!(user.sees("Replay matches") && user.0.get_by_label("Delay value").is_focused());
}
