//! An engine of the user's own.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use snapscope_core::{
    engine::{CustomEngine, Engine, Settings},
    event::{Frame, Snapshot, Tunable},
};

use super::user::{User, stalling_trace};
use crate::window::state::{Action, Origin};

/// Draws a fixed time behind the clock of `stalling_trace`.
struct Trailing {
    delay_s: f64,
    /// While this is set, a replay of the whole capture waits at its last packet.
    is_held: Arc<AtomicBool>,
}

impl CustomEngine for Trailing {
    fn configure(&mut self, settings: &Settings) {
        self.delay_s = settings.number("delay");
    }

    fn receive(&mut self, snapshot: &Snapshot) {
        while snapshot.seq == Some(599) && self.is_held.load(Ordering::Relaxed) {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    fn frame(&mut self, frame: &mut Frame) {
        let is_broken = self.delay_s > 0.9;
        frame.clock = Some(if is_broken { f64::NAN } else { frame.at - 0.03 - self.delay_s });
    }
}

fn with_own_engine(folder: &tempfile::TempDir, is_held: &Arc<AtomicBool>) -> User {
    let delay = Tunable::new(0.0, "delay", 0.1).min(0.0).max(1.0).unit("s").label("Lag");
    let is_held = is_held.clone();
    let build = move || Trailing { delay_s: 0.0, is_held: is_held.clone() };
    let engine = Engine::custom("trailing", [delay], build).unwrap();
    let mut user = User::starts(Vec::new(), None);
    let state = &mut user.0.state_mut().state;
    state.workspace.set_own_engine(Some(engine));
    state.actions.push(Action::Open(Origin::path(stalling_trace(folder.path()))));
    user.0.run_steps(2);
    user
}

#[test]
fn its_settings_are_sliders_and_a_failure_is_shown_until_they_change() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = with_own_engine(&folder, &Arc::default());
    let (_, stutter) = user.reads_figures();
    assert!(stutter > 5.0 && user.sees("2 visible freezes"));

    user.enters("Lag value", "950");
    user.waits_until("the failure", |user| user.sees("not finite"));
    user.enters("Lag value", "400");
    assert_eq!(user.reads_figures().1, 0.0);
    assert!(!user.sees("not finite"));

    user.clicks("Compare");
    user.settles();
    assert!(user.sees("trailing") && user.sees("plasma"));
}

#[test]
fn a_slow_one_shows_a_part_first() {
    let folder = tempfile::tempdir().unwrap();
    let is_held = Arc::new(AtomicBool::new(true));
    let mut user = with_own_engine(&folder, &is_held);
    user.waits_until("a preview", |user| user.analysis().result.is_some());
    assert!(user.result().is_preview);
    let scored_so_far_s = user.result().replay.whole.scored_s;

    is_held.store(false, Ordering::Relaxed);
    user.settles();
    let whole = user.result();
    assert!(!whole.is_preview && scored_so_far_s > 0.0);
    assert!(whole.replay.whole.scored_s > 2.0 * scored_so_far_s);
}
