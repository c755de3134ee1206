//! Weighs the causes of an episode against each other.

use super::{Cause, Doubt, Owner, causes::UNKNOWN, features::Features, rule::Support, words::time};
use crate::observe::{Motion, RunContext};

/// A cause with a lower score is not named.
const LEAST_SCORE: f64 = 0.4;
/// Each root, and the causes that describe only a part of it.
const EXPLAINS: [(&str, &[&str]); 4] = [
    ("burst-loss", &["loss"]),
    ("outage", &["loss"]),
    ("periodic-stall", &["loss", "burst-loss", "outage", "bunching", "late-packet"]),
    ("no-interpolation", &["double-smoothing"]),
];
/// A root with this score makes those parts needless.
const EXPLAINING_SCORE: f64 = 0.55;
/// A rival with this share of the best score is a candidate, if a missing field would decide.
const CLOSE_SHARE: f64 = 0.6;

/// The cause of one episode.
#[derive(Clone)]
pub(super) struct Attribution {
    pub cause: &'static Cause,
    pub evidence: String,
    pub fix: &'static str,
    pub doubt: Option<Doubt>,
}

/// The fields that could decide between causes and were not recorded, the most telling first.
pub(super) fn missing_fields(
    run: &RunContext<'_>,
    motion: Option<&Motion<'_>>,
) -> Vec<&'static str> {
    let mut fields = vec![("sent", run.has_stamps), ("Focus", run.has_focus_events)];
    if let Some((motion, last)) = motion.and_then(|motion| Some((motion, motion.frames.last()?))) {
        let is_replayed = run.is_replayed();
        fields.splice(
            1..1,
            [
                ("clock", motion.recorded_clock(last).is_some()),
                ("raw", is_replayed || motion.raw(last).is_some()),
                ("seq", motion.stream().is_numbered),
                ("tick", motion.stream().has_ticks),
                ("send_rate", is_replayed || run.send_interval_s.is_some()),
                ("origin", motion.entity.is_some_and(|entity| entity.samples.origin(0).is_some())),
                ("delay", is_replayed || run.declared_delay_s(last.frame).is_some()),
            ],
        );
    }
    fields.into_iter().filter(|&(_, is_recorded)| !is_recorded).map(|(field, _)| field).collect()
}

/// None for an episode that is only worth reporting with a cause, and has none.
pub(super) fn attribute(features: &Features<'_>, missing: &[&'static str]) -> Option<Attribution> {
    let weigh = |cause: &'static Cause| Some((cause, (cause.rule.weigh)(features)?));
    let mut rivals: Vec<(&Cause, Support)> = Cause::all().filter_map(weigh).collect();
    // A server that stops and then catches up looks like a link that did.
    if features.wait().is_some_and(|wait| wait.has_server_stopped() == Some(true)) {
        rivals.retain(|(cause, _)| cause.owner != Owner::Network);
    }
    let is_found = |root: &str| {
        rivals
            .iter()
            .any(|(cause, support)| cause.name == root && support.score >= EXPLAINING_SCORE)
    };
    let roots = EXPLAINS.iter().filter(|(root, _)| is_found(root));
    let explained: Vec<_> = roots.flat_map(|&(_, parts)| parts).collect();
    rivals.retain(|(cause, _)| !explained.contains(&&cause.name));
    rivals
        .sort_by(|(a, one), (b, other)| other.score.total_cmp(&one.score).then(a.name.cmp(b.name)));

    let (cause, best) = match rivals.first() {
        Some((_, best)) if best.score >= LEAST_SCORE => rivals.remove(0),
        _ if features.episode.needs_a_cause() => return None,
        _ => match features.underrun().filter(|wait| wait.is_final) {
            Some(wait) => return Some(cut_short(wait.silence_s, features.run)),
            None => (&UNKNOWN, unknown(features)),
        },
    };
    rivals.retain(|(_, rival)| rival.score >= CLOSE_SHARE * best.score);
    // The field that most of them need is the one that would decide.
    let needed =
        || cause.rule.needs.iter().chain(rivals.iter().flat_map(|(rival, _)| rival.rule.needs));
    let need_count = |field: &&&str| needed().filter(|other| other == field).count();
    let deciding = needed().rev().filter(|field| missing.contains(field)).max_by_key(need_count);
    let doubt =
        deciding.filter(|_| !rivals.is_empty() || cause == &UNKNOWN).map(|&deciding_field| Doubt {
            candidates: rivals.iter().map(|&(rival, _)| rival).collect(),
            deciding_field,
        });
    Some(Attribution {
        cause,
        evidence: best.evidence,
        fix: best.other_fix.unwrap_or(cause.fix),
        doubt,
    })
}

fn unknown(features: &Features<'_>) -> Support {
    let evidence = match features.underrun() {
        Some(wait) => format!("Nothing came for {}.", time(wait.silence_s)),
        None => "Samples were at hand and frames were steady.".into(),
    };
    Support { score: 0.0, evidence, other_fix: None }
}

/// A silence that lasts to the end of its run. No field would decide what it was.
fn cut_short(silence_s: f64, run: &RunContext<'_>) -> Attribution {
    let is_last_run = run.timeline().runs().last().is_some_and(|last| std::ptr::eq(last, run.run));
    let (end, fix) = if is_last_run {
        ("the capture ended", "Record a little longer: the next packet tells loss from a stall.")
    } else {
        (
            "the game reconnected or restarted",
            "Look in the game's log for why the connection ended.",
        )
    };
    let evidence = format!("Nothing came for {}, and then {end}.", time(silence_s));
    Attribution { cause: &UNKNOWN, evidence, fix, doubt: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_root_and_part_is_a_cause() {
        for name in EXPLAINS.iter().flat_map(|(root, parts)| parts.iter().chain([root])) {
            assert!(Cause::named(name).is_some(), "{name}");
        }
    }
}
