//! The camera's velocity jerks from frame to frame while the entity's does not.

use glam::DVec3;

use crate::{
    diagnosis::{
        Cause, Owner, Symptom,
        docket::Docket,
        evidence::{Actor, Shot},
        words::percent,
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "camera",
    title: "Camera judder",
    owner: Owner::Game,
    summary: "Entities move smoothly, but the camera does not.",
    fix: "Update camera and entities on one clock, the camera last.",
    evidence: TrackId::Speed,
    detect,
};

/// A jerk of this share of the speed is seen, if it keeps coming in this share of the frames.
const SEEN_JERK: f64 = 0.12;
const LEAST_SHARE: f64 = 0.08;
const STRETCH_S: f64 = 3.0;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    let camera = |shot: &Shot| actor.scene.recorded(shot.frame)?.camera;
    if camera(&actor.shots[actor.shots.len() / 2]).is_none() || actor.entity.is_none() {
        return;
    }
    let drawn = |shot: &Shot| actor.scene.playback.pos(actor.subject, shot.frame);
    let seen = |pos: DVec3, shot: &Shot| {
        let camera = camera(shot)?;
        let from_camera = pos - camera.pos.unwrap_or_default();
        Some(camera.rot.map_or(from_camera, |rot| crate::pose::unit(rot).inverse() * from_camera))
    };
    let stretch_len = ((STRETCH_S / actor.scene.frame_s) as usize).max(20);
    for (index, shots) in actor.shots.chunks(stretch_len).enumerate() {
        let is_smooth =
            |shots: &&[Shot]| shots[1..].iter().all(|it| it.is_judged && it.error_s == 0.0);
        let jerks = shots.windows(6).filter(is_smooth).filter_map(|shots| {
            let (own, speed) = jerk(shots, drawn)?;
            let (on_screen, screen_speed) = jerk(shots, |shot| seen(drawn(shot)?, shot))?;
            // A smooth camera also brings out the corners of a path, but makes no fixed point jerk.
            let fixed = drawn(&shots[0])?;
            let on_screen = on_screen.min(jerk(shots, |shot| seen(fixed, shot))?.0);
            let size = on_screen / speed.max(screen_speed).max(actor.trail.speed);
            Some(if on_screen > 3.0 * own { size } else { 0.0 })
        });
        let jerks: Vec<_> = jerks.collect();
        let often = share(jerks.iter().map(|&jerk| jerk > SEEN_JERK));
        if often > LEAST_SHARE && 2 * jerks.len() > stretch_len {
            let text = format!(
                "It moves evenly through the world, but jerks against the camera in {} of frames.",
                percent(often)
            );
            let damage_s = 0.25 * jerks.iter().sum::<f64>() * actor.scene.frame_s;
            docket.report(
                index * stretch_len..index * stretch_len + shots.len(),
                Symptom::Judder,
                0.0,
                damage_s,
                text,
            );
        }
    }
}

/// By how much the middle one of five velocities jerks, and the mean speed there. An honest turn leaves
/// it between its neighbours, and an honest peak on the curve through them.
fn jerk(shots: &[Shot], pos: impl Fn(&Shot) -> Option<DVec3>) -> Option<(f64, f64)> {
    let velocity = |to: usize| Some((pos(&shots[to])? - pos(&shots[to - 1])?) / shots[to].step_s);
    let (a, b, c, d, e) = (velocity(1)?, velocity(2)?, velocity(3)?, velocity(4)?, velocity(5)?);
    let (between, curved) = (c.clamp(b.min(d), b.max(d)), (4.0 * (b + d) - a - e) / 6.0);
    Some((c.distance(between).min(c.distance(curved)), (b + c + d).length() / 3.0))
}
