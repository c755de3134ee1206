//! Finds what a player could see go wrong, and names the cause.
//!
//! It goes by what was drawn, so it works for any interpolator. For each entity, `evidence` finds the
//! glitches, and the `causes` take their turns at a `docket` of them, roots before symptoms. What they
//! claim is merged across frames and entities into `incidents`, and summed up in a `verdict`.

mod cause;
mod causes;
mod checks;
mod docket;
mod evidence;
mod incidents;
mod remedy;
mod result;
mod verdict;
mod words;

use rayon::prelude::*;

pub use self::{
    cause::{Cause, Owner, Symptom},
    result::{Check, Diagnosis, Doubt, Finding, Incident, Severity},
};
use self::{
    docket::{Claim, Docket},
    evidence::{Actor, Scene},
};
/// The name under which [`TrackId`](crate::tracks::TrackId) was released.
#[doc(hidden)]
pub use crate::tracks::TrackId as Evidence;
use crate::{
    engine::Settings,
    playback::Playback,
    replay::Replay,
    timeline::{Subject, Timeline},
};

impl Diagnosis {
    /// Diagnoses what the game drew, as [`Playback::recorded`] gives it.
    ///
    /// The time that it takes grows in step with the number of poses.
    pub fn of(playback: &Playback) -> Self {
        let timeline = playback.timeline();
        let last_frame = timeline.frames().len();
        let settings = timeline.recorded_engine().map(|it| timeline.settings_at(it, last_frame));
        Self::with_settings(playback, settings)
    }

    /// Diagnoses what an engine would have drawn.
    pub fn of_replay(replay: &Replay) -> Self {
        let last_frame = replay.playback().timeline().frames().len();
        Self::with_settings(replay.playback(), Some(replay.settings_at(last_frame)))
    }

    /// Diagnoses what the game drew or, if it recorded none of that, a replay with `settings`.
    pub fn of_timeline(timeline: &Timeline, settings: &Settings) -> Self {
        match Playback::recorded(timeline) {
            Some(playback) => Self::of(&playback),
            None => Self::of_replay(&Replay::new(timeline, settings)),
        }
    }

    fn with_settings(playback: &Playback, settings: Option<Settings>) -> Self {
        let timeline = playback.timeline();
        let mut checks = checks::of_times(timeline);
        let hearings =
            if checks.iter().any(|it| it.is_fatal) { Vec::new() } else { hear(playback) };
        checks.extend(checks::of_entities(timeline, &hearings));
        let judged_s = hearings.iter().map(|it| it.moving_s).fold(0.0, f64::max);
        let events = incidents::merge(hearings.into_iter().flat_map(|it| it.claims).collect());
        let (incidents, findings) = incidents::rank(timeline, &events);
        let mut diagnosis = Self {
            headline: String::new(),
            verdict: String::new(),
            basis: playback.basis(),
            judged_s,
            checks,
            findings,
            incidents,
        };
        let remedy = diagnosis.findings.first().and_then(|first| {
            remedy::more_delay(timeline, settings.as_ref(), first.cause, &events)
        });
        verdict::pronounce(&mut diagnosis, timeline, settings.as_ref(), remedy);
        diagnosis
    }
}

/// What came of looking at one entity.
struct Hearing {
    subject: Subject,
    claims: Vec<Claim>,
    moving_s: f64,
    clock_lead_s: Option<f64>,
    is_astray: bool,
    is_polled: bool,
}

fn hear(playback: &Playback) -> Vec<Hearing> {
    let timeline = playback.timeline();
    let mut casts = vec![Vec::new(); timeline.runs().len()];
    for subject in timeline.subjects() {
        timeline.life(subject).into_iter().for_each(|life| casts[life.run].push(subject));
    }
    let hear_run = |(run, cast)| {
        let scene = Scene::new(playback, run, cast);
        let is_owned = |subject| timeline.entity(subject).is_some_and(|entity| entity.is_owned());
        let remote = scene.subjects.par_iter().filter(|&&subject| !is_owned(subject));
        remote.filter_map(|&subject| hear_one(&scene, subject)).collect::<Vec<_>>()
    };
    timeline.runs().iter().zip(casts).flat_map(hear_run).collect()
}

fn hear_one(scene: &Scene<'_>, subject: Subject) -> Option<Hearing> {
    let actor = Actor::new(scene, subject)?;
    let is_astray = actor.is_astray() && actor.parent().is_none();
    let claims = if is_astray { Vec::new() } else { Docket::hear(&actor) };
    let is_moved_by_game = claims.iter().any(|claim| claim.cause.owner == Owner::Game);
    Some(Hearing {
        subject,
        claims,
        moving_s: if is_astray { 0.0 } else { actor.moving_s() },
        clock_lead_s: actor.clock_lead_s.filter(|_| !is_moved_by_game),
        is_astray,
        is_polled: scene.is_polled,
    })
}
