//! A long silence while frames run, after which the numbering jumps.

use crate::diagnosis::{
    Cause, Evidence, Owner, Symptom,
    docket::{Docket, Note},
    evidence::{Actor, Culprit},
    words::{count, time},
};

pub(super) static CAUSE: Cause = Cause {
    name: "outage",
    title: "Outage",
    owner: Owner::Network,
    summary: "The link went dead, and what was sent meanwhile was lost.",
    fix: "Hold the last pose, tell the player, and snap once when packets return.",
    evidence: Evidence::Arrivals,
    detect,
};

/// A capture may well go on for a moment after its last packet.
const FINAL_SILENCE_S: f64 = 2.5;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    docket.blame_droughts(Culprit::Gap, |drought| {
        let is_long = drought.gap_s > (10.0 * drought.stream.interval_s).max(0.5) * 1.01;
        (is_long && drought.is_loss()).then(|| {
            let lost = count(drought.lost.unwrap_or(drought.skipped), "packet");
            format!(
                "Nothing came for {} while frames ran, and {lost} never did.",
                time(drought.silence_s)
            )
        })
    });

    let last = actor.trail.keys.len() - 1;
    let shots = actor.shots_of(last..last + 1);
    let last_at = actor
        .scene
        .streams
        .iter()
        .filter_map(|it| Some(it.packets.last()?.at))
        .fold(f64::MIN, f64::max);
    let silence_s = actor.shots.last().map_or(0.0, |shot| shot.at - last_at);
    let was_moving = actor.trail.keys[last - 1].velocity.length() > 0.5 * actor.trail.speed;
    let had_rested = (0..last).any(|key| actor.trail.idles_after(key));
    if silence_s > FINAL_SILENCE_S
        && was_moving
        && !had_rested
        && actor.packet(last).1.at > last_at - 0.5
    {
        let text = format!("Nothing came in the last {}, while frames ran.", time(silence_s));
        let note = Note::doubtful(text, &[&super::idle_gap::CAUSE], "Rtt");
        docket.report(shots, Symptom::Freeze, silence_s, silence_s, note);
    }
}
