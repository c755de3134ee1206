//! A rider is off its place on its parent, by the parent's velocity times a constant, or by the
//! parent's whole position.

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::Actor,
        words::{percent, time},
    },
    stats::{correlation, share},
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "parent",
    title: "Parent mismatch",
    owner: Owner::Game,
    summary: "A rider and what it rides on are drawn at different moments or in different spaces.",
    fix: "Interpolate in the parent's space, on the parent's timeline.",
    evidence: TrackId::Speed,
    detect,
};

/// A smaller mismatch is within a frame's rounding.
const LEAST_S: f64 = 0.006;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let Some(parent) = actor.parent().and_then(|it| Actor::new(actor.scene, it)) else { return };
    // On a straight course, a rider that is drawn late looks as if it were smoothed.
    let smoothed_s = actor.filter.filter(|_| parent.filter.is_none()).map_or(0.0, |it| it.lag_s);
    // Where the rider is, less where it should be at the moment at which its parent is shown.
    let offsets = parent.judged().filter(|carrier| carrier.miss_s < 0.02).filter_map(|carrier| {
        let index = actor.shots.binary_search_by_key(&carrier.frame, |shot| shot.frame).ok()?;
        let rider =
            Some(&actor.shots[index]).filter(|it| it.starved_on.is_none() || it.clock.is_none())?;
        let velocity = parent.trail.velocity_at(carrier.shown);
        let off = rider.pos - actor.trail.at(carrier.shown) - velocity * smoothed_s;
        (!carrier.is_held).then_some((off, velocity))
    });
    let (count, products, squares) =
        offsets.clone().fold((0, 0.0, 0.0), |sums, (off, velocity)| {
            (sums.0 + 1, sums.1 + off.dot(velocity), sums.2 + velocity.length_squared())
        });
    let apart_s = products / squares;
    let axes =
        offsets.clone().flat_map(|(off, velocity)| (0..3).map(move |it| (off[it], velocity[it])));
    let astray = share(offsets.map(|(off, _)| off.length() > 0.5 * parent.trail.speed));
    let (text, size_s) = if count < 20 {
        return;
    } else if apart_s.abs() > LEAST_S && correlation(axes).abs() > 0.6 {
        let side = if apart_s > 0.0 { "ahead of" } else { "behind" };
        let name = actor.scene.timeline.label(parent.subject);
        (
            format!("It is drawn {} of travel {side} its place on {name}.", time(apart_s.abs())),
            apart_s.abs(),
        )
    } else if astray > 0.0 && docket.unforced().next().is_some() || actor.is_astray() {
        (
            format!("It is far from its place on its parent in {} of frames.", percent(astray)),
            0.5 * astray,
        )
    } else {
        return;
    };
    docket.blame_all(&text.clone().into());
    docket.report(0..actor.shots.len(), Symptom::OffPath, size_s, size_s * actor.moving_s(), text);
}
