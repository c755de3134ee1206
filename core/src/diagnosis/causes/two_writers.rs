//! The interpolator runs evenly and has samples, yet the drawn pose jolts away from its output.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "two-writers",
    title: "Two writers",
    owner: Owner::Game,
    summary: "Something other than the interpolator also moves the entity.",
    fix: "Give the transform one owner, and make remote bodies kinematic.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["raw"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let steps = features.steps().filter(|steps| {
        !steps.is_disturbed() && !steps.is_extrapolated && !features.run.is_replayed()
    })?;
    let habits = features.habits;
    let is_pushed = above(habits.pushed, MOST);
    // Without the interpolator's clock or output, a pose that keeps going back is all that shows.
    let goes_back = above(habits.backward, SOME)
        * above(habits.early, MOST).max(above(habits.on_newest, SOME))
        * given(steps.clock_slip_s.is_none());
    // Nor can it be told from the correction of a pose that has run on.
    let is_corrected = above(habits.ahead, SOME) * given(steps.clock_slip_s.is_none());
    // Without a buffer no interpolator is there to be overruled, and one that is stuck writes nothing.
    let interpolates = given(habits.has_buffer()) * not(above(habits.standing, A_FEW));
    let score = PLAUSIBLE
        * is_pushed.max(goes_back)
        * not(is_corrected)
        * interpolates
        * above(habits.bad, A_FEW)
        * given(!steps.has_starved() || steps.clock_slip_s.is_none());
    support!(
        score,
        "Something moved it by up to {} of movement on top of the interpolation, in {} of frames.",
        time(steps.worst_error_s),
        percent(habits.bad.get().unwrap_or(0.0))
    )
}
