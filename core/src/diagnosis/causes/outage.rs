//! A long silence while frames run, after which the numbering jumps.

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::{Docket, Note},
        evidence::{Actor, Culprit},
        words::{count, time},
    },
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "outage",
    title: "Outage",
    owner: Owner::Network,
    summary: "The link went dead, and what was sent meanwhile was lost.",
    fix: "Hold the last pose, tell the player, and snap once when packets return.",
    evidence: TrackId::Arrivals,
    detect,
};

const LEAST_S: f64 = 0.505;
const LONGEST_BURST_S: f64 = 1.5;
/// A capture may well go on for a moment after its last packet.
const FINAL_SILENCE_S: f64 = 2.5;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    // At a low send rate a burst of loss lasts as long, but it is one of many.
    let (runs, mean_run) = (actor.stream.lost_runs, actor.stream.lost / actor.stream.lost_runs);
    docket.blame_droughts(Culprit::Gap, |drought| {
        let is_one_of_many = match drought.skipped {
            ..10 => runs > 2.0,
            run => runs >= 8.0 && (2.0..8.0).contains(&mean_run) && (run as f64) < 5.0 * mean_run,
        };
        let is_long = drought.gap_s > if is_one_of_many { LONGEST_BURST_S } else { LEAST_S };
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
    let last_at = actor.scene.last_arrival_at;
    let silence_s = actor.shots.last().map_or(0.0, |shot| shot.at - last_at);
    let was_moving = actor.trail.keys[last - 1].velocity.length() > 0.5 * actor.trail.speed;

    if silence_s > FINAL_SILENCE_S
        && was_moving
        && !actor.trail.has_rests()
        && actor.packet(last).1.at > last_at - 0.5
    {
        let text = format!("Nothing came in the last {}, while frames ran.", time(silence_s));
        let note = Note::doubtful(text, &[&super::idle_gap::CAUSE], "Rtt");
        docket.report(shots, Symptom::Freeze, silence_s, silence_s, note);
    }
}
