//! With no sample at hand the entity runs on, leaves the path, and is pulled back.

use crate::diagnosis::{
    Cause, Evidence, Owner,
    docket::Docket,
    evidence::Actor,
    words::{number, time},
};

pub(super) static CAUSE: Cause = Cause {
    name: "overshoot",
    title: "Extrapolation overshoot",
    owner: Owner::Settings,
    summary: "Extrapolation ran on past the true path and was pulled back.",
    fix: "Cap the extrapolation, and let its error decay.",
    evidence: Evidence::Speed,
    detect,
};

/// A sideways error beyond this is the worse half of an incident, whatever set it off.
const SWERVE_S: f64 = 0.03;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let trail = &actor.trail;
    docket.blame_jointly(|glitch| {
        let drought = glitch.drought.as_ref()?;
        let waiting = actor.steps(drought.shot..glitch.shots.end);
        let waiting = waiting.filter(|(_, shot)| shot.starved_on == Some(drought.key));
        let (key, (_, last)) = (&trail.keys[drought.key], waiting.clone().last()?);
        let heading = trail.keys[drought.key.checked_sub(1)?].velocity;
        let ran_s = (last.pos - key.pos).dot(heading) / heading.length_squared();
        let frozen_s: f64 = waiting.filter(|it| it.1.is_held).map(|it| it.1.step_s).sum();
        let (_, next) = glitch.jolts(actor).find(|(before, _)| before.frame >= last.frame)?;
        let is_pulled_back = (next.pos - last.pos).dot(heading) < 0.0;
        let has_overshot = last.miss_s > 0.002 || next.shown < last.shown;
        let is_worse =
            is_pulled_back && has_overshot || last.miss_s > SWERVE_S || !glitch.is_stall();
        (ran_s > 0.002 && frozen_s < ran_s && is_worse && actor.filter.is_none()).then(|| {
            format!(
                "It ran on for {} past its newest sample, and was then moved by {} in one frame.",
                time(ran_s),
                number(next.pos.distance(last.pos))
            )
        })
    });
}
