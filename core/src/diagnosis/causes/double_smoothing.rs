//! The drawn pose trails the interpolator's output and cuts its corners, as a filter's output does.

use crate::{
    diagnosis::{Cause, Owner, docket::Docket, evidence::Actor, words::time},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "double-smoothing",
    title: "Double smoothing",
    owner: Owner::Game,
    summary: "A second filter smooths the interpolated pose, which adds lag and cuts corners.",
    fix: "Keep one smoother: draw the interpolator's output as it is.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let is_explained = [&super::no_interpolation::CAUSE, &super::parent::CAUSE]
        .iter()
        .any(|it| docket.has_blamed(it));
    let Some(filter) = actor.filter.filter(|_| !is_explained) else { return };
    let text = format!(
        "Each frame closes only part of the way to the interpolated pose, which adds {} of lag.",
        time(filter.lag_s)
    );
    // Without `raw` the filter is taken out by a guess, and what is left of it looks like glitches.
    let is_guess = actor.raw(actor.shots[actor.shots.len() - 1].frame).is_none();
    docket.blame(|glitch| {
        (is_guess && glitch.is_unforced() && glitch.damage_s < 0.02).then(|| text.clone())
    });
    docket.report_lag(0..actor.shots.len(), filter.lag_s, 3.0 * filter.lag_s, text);
}
