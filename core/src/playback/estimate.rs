//! Works out the shown moment from a drawn position: it is where the true path passes closest.
//!
//! A path may pass the same place twice, as when strafing, so among close passes the one wins that a
//! steady clock would have reached.

use std::ops::Range;

use glam::DVec3;

use crate::timeline::Path;

/// How far the search reaches around the expected moment, and past the newest sample.
const REACH_S: f64 = 0.5;
/// How far behind the newest sample it reaches, in case the expected moment has gone astray.
const BEHIND_S: f64 = 1.5;
const FIRST_BEHIND_S: f64 = 10.0;
const FIRST_GUESS_S: f64 = 0.1;
/// Bounds the work for a frame, at any send rate.
const MAX_SEGMENTS: usize = 256;
/// A second off the expected moment weighs as much as this many seconds of movement off the path.
const STEADINESS: f64 = 0.05;
/// A pass that is this close, in seconds of movement, ends the search.
const ON_THE_PATH_S: f64 = 1e-5;

#[derive(Clone, Copy)]
struct Pass {
    shown: f64,
    distance: f64,
    speed: f64,
}

/// The moment at which `path` is at `pos`. `expected` is where a steady clock would be by now.
pub(crate) fn shown(
    path: &Path<'_>,
    pos: DVec3,
    expected: Option<f64>,
    newest_sent: f64,
) -> Option<f64> {
    let behind_s = if expected.is_some() { BEHIND_S } else { FIRST_BEHIND_S };
    let guess = expected.unwrap_or(newest_sent - FIRST_GUESS_S).min(newest_sent + REACH_S);
    let pass = |to: usize| closest_pass(path, to, pos, guess, newest_sent);
    let within = |sample: usize| sample.min(path.sample_count() - 1).max(1);
    if path.sample_count() < 2 {
        return (path.sample_count() == 1).then(|| path.sent(0));
    }

    let near = pass(within(path.count_up_to(guess)));
    if let Some(near) =
        near.filter(|it| expected.is_some() && it.distance <= ON_THE_PATH_S * it.speed)
    {
        return Some(near.shown);
    }
    let segments = |sents: Range<f64>| {
        let samples = path.samples_in(sents);
        let last = within(samples.end);
        within(samples.start).max(last.saturating_sub(MAX_SEGMENTS))..last + 1
    };
    let around = segments(guess - REACH_S..(guess + REACH_S).min(newest_sent + REACH_S));
    let recent = segments(newest_sent - behind_s..newest_sent + REACH_S);
    let mut passes = Vec::with_capacity(around.len() + recent.len());
    passes.extend(around.clone().chain(recent.filter(|to| !around.contains(to))).filter_map(pass));
    let (count, passes) = (passes.len(), passes.iter());

    let speed = passes.clone().map(|pass| pass.speed).sum::<f64>() / count as f64;
    let cost = |pass: &Pass| {
        let off_s = (pass.shown - guess).abs();
        (pass.distance + STEADINESS * speed * off_s.min(REACH_S), off_s)
    };
    let cheaper =
        |a: &&Pass, b: &&Pass| cost(a).partial_cmp(&cost(b)).unwrap_or(std::cmp::Ordering::Equal);
    passes.min_by(cheaper).map(|pass| pass.shown)
}

/// Where the segment that ends at sample `to` comes closest to `pos`.
#[inline]
fn closest_pass(
    path: &Path<'_>,
    to: usize,
    pos: DVec3,
    guess: f64,
    newest_sent: f64,
) -> Option<Pass> {
    let (from_sent, from_pos) = (path.sent(to - 1), path.pos(to - 1)?);
    let (span_s, step) = (path.sent(to) - from_sent, path.pos(to)? - from_pos);
    if path.is_teleport(to)
        && pos.distance_squared(from_pos + step) < pos.distance_squared(from_pos)
    {
        return Some(Pass {
            shown: path.sent(to),
            distance: pos.distance(from_pos + step),
            speed: 0.0,
        });
    }
    if path.is_teleport(to) || step == DVec3::ZERO {
        // Nothing tells the time where nothing moves, but no sample is shown before it has come.
        let shown = guess.min(path.sent(to)).min(newest_sent).max(from_sent);
        return Some(Pass { shown, distance: pos.distance(from_pos), speed: 0.0 });
    }
    // An extrapolated entity may be past the last sample that there is.
    let most = if to + 1 == path.sample_count() { 1.0 + REACH_S / span_s } else { 1.0 };
    let fraction = ((pos - from_pos).dot(step) / step.length_squared()).max(0.0).min(most);
    Some(Pass {
        shown: if fraction == 1.0 { path.sent(to) } else { from_sent + fraction * span_s },
        distance: pos.distance(from_pos + step * fraction),
        speed: step.length() / span_s,
    })
}
