//! Samples are off along the path, each in its own way; or the game times them by their arrival.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::Actor,
        words::{percent, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "wrong-stamp",
    title: "Wrong stamps",
    owner: Owner::Sender,
    summary: "Stamps do not say when the poses were sampled, so speed wobbles.",
    fix: "Stamp a state when it is sampled, not when it is sent or received, and interpolate by that stamp.",
    evidence: TrackId::Speed,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    if !actor.scene.run.has_stamps {
        return;
    }
    let jitter_s = actor.stream.high_jitter_s;
    docket.blame_samples(|stretch| {
        let stretch = Some(stretch).filter(|stretch| stretch.is_mistimed)?;
        let by_index = |key| Some(key as f64 * actor.trail.interval_s);
        let is_on_receipt =
            jitter_s < 0.1 * stretch.error_s && stretch.is_smooth_by(&actor.trail, by_index);
        let hint = if is_on_receipt {
            " `at - sent` never varies, so they may be stamped on receipt."
        } else {
            ""
        };
        let text = format!(
            "Samples are up to {} ahead of or behind their stamps, with no pattern.{hint}",
            time(stretch.error_s)
        );
        Some((text, stretch.damage_s()))
    });

    let echo =
        if docket.unforced().next().is_some() { actor.echo(|packet_at, _| packet_at) } else { 0.0 };
    if echo > 0.66 {
        let text = format!(
            "The shown moment follows each packet's arrival ({} correlation) and not its stamp, so {} of jitter reaches the screen.",
            percent(echo),
            time(jitter_s)
        );
        docket.blame(|glitch| glitch.is_unforced().then(|| text.clone()));
    }
}
