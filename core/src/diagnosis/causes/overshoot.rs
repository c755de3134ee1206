//! With no sample at hand the entity runs on, leaves the path, and is pulled back.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Shot},
        words::{number, time},
    },
    event::Mode,
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "overshoot",
    title: "Extrapolation overshoot",
    owner: Owner::Settings,
    summary: "Extrapolation ran on past the true path and was pulled back.",
    fix: "Cap the extrapolation, and let its error decay.",
    evidence: TrackId::Speed,
    detect,
};

/// A sideways error beyond this is the worse half of an incident, whatever set it off.
const SWERVE_S: f64 = 0.03;
/// A smaller one is not seen.
const DRIFT_S: f64 = 0.004;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let trail = &actor.trail;
    docket.blame_jointly(|glitch| {
        let drought = glitch.drought.as_ref()?;
        let waiting = actor.steps(drought.shot..glitch.shots.end);
        let waiting = waiting.filter(|(_, shot)| shot.starved_on == Some(drought.key));
        let (key, (_, last)) = (&trail.keys[drought.key], waiting.clone().last()?);
        let heading = trail.keys[drought.key.checked_sub(1)?].velocity;
        let ran_s = (last.pos - key.pos).dot(heading) / heading.length_squared();
        let frozen_s: f64 = waiting
            .map(|(before, shot)| {
                (shot.step_s - shot.pos.distance(before.pos) / heading.length()).max(0.0)
            })
            .sum();
        let (_, next) = glitch.jolts(actor).find(|(before, _)| before.frame >= last.frame)?;
        let is_pulled_back = (next.pos - last.pos).dot(heading) < 0.0;
        let has_overshot = last.miss_s > 0.002 || next.shown < last.shown;
        // Unless it also froze, the correction is all that there is to see.
        let is_worse = if frozen_s < ran_s * if glitch.is_stall() { 1.0 } else { 0.1 } {
            is_pulled_back && has_overshot || last.miss_s > DRIFT_S || !glitch.is_stall()
        } else {
            ran_s > SWERVE_S && (is_pulled_back && has_overshot || last.miss_s > SWERVE_S)
        };
        (ran_s > 0.002 && is_worse && actor.filter.is_none()).then(|| {
            format!(
                "It ran on for {} past its newest sample, and was then moved by {} in one frame.",
                time(ran_s),
                number(next.pos.distance(last.pos))
            )
        })
    });

    // A game that always extrapolates, and bends towards each new sample, has no last frame of a wait.
    let says_so = |shot: &Shot| {
        actor.scene.playback.mode(actor.subject, shot.frame) == Some(Mode::Extrapolated)
    };
    let runs_on = |shot: &Shot| says_so(shot) && (!shot.is_held || shot.error_s == 0.0);
    if actor.usual_miss_s() > DRIFT_S && share(actor.judged().map(runs_on)) > 0.9 {
        let text = format!(
            "It is always extrapolated, and is usually {} of movement off its path.",
            time(actor.usual_miss_s())
        );
        docket.blame_all(&text.into());
    }
}
