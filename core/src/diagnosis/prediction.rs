//! Diagnoses what the game predicted: attributes each group of corrections to a cause, and makes events
//! of them.

use super::{
    Cause, Doubt, Symptom,
    attribute::Attribution,
    causes::misprediction,
    events::{self, Event},
    features::PullFeatures,
    rule::Support,
    thresholds::{POSSIBLE, SAME_EVENT_S, STEP_DAMAGE},
    words::count,
};
use crate::{
    ledger::{Direction, Pull},
    timeline::Timeline,
};

/// A cause with a lower score is only a candidate.
const LEAST_SCORE: f64 = POSSIBLE;
/// Beside a cause that is named, a rival with this share of its score is a candidate.
const CLOSE_SHARE: f64 = 0.6;
const MAX_CANDIDATES: usize = 3;
/// Being put further off than this much movement is no worse.
const MAX_DAMAGE_S: f64 = 1.0;

pub(super) fn events(timeline: &Timeline) -> Vec<Event> {
    let corrected = timeline.ledgers().iter().filter(|ledger| !ledger.pulls.is_empty());
    let groups = corrected.flat_map(|ledger| PullFeatures::groups_of(timeline, ledger));
    groups.flat_map(|features| events_of(&features)).collect()
}

fn events_of(features: &PullFeatures<'_>) -> Vec<Event> {
    let PullFeatures { ledger, entity, pulls, .. } = features;
    let attribution = attribute(features);
    let event = |(index, pull): (usize, &&Pull)| {
        let size_s = pull.size / ledger.usual_speed;
        let before = index.checked_sub(1).map(|before| pulls[before]);
        let worst = events::Worst {
            ats: pull.at..pull.at,
            damage_s: STEP_DAMAGE * size_s.min(MAX_DAMAGE_S),
            symptom: symptom(pull, before),
            size_s,
            distance: Some(pull.size),
            attribution: attribution.clone(),
            during: None,
        };
        Event::of_worst(entity.run, Some(ledger.subject), worst)
    };
    events::merge(pulls.iter().enumerate().map(event).collect())
}

fn symptom(pull: &Pull, before: Option<&Pull>) -> Symptom {
    let just_before = before.filter(|before| pull.time - before.time < SAME_EVENT_S);
    let turns = just_before.and_then(|before| Some(before.moved?.dot(pull.moved?) < 0.0));
    match pull.direction {
        _ if turns == Some(true) => Symptom::Shaking,
        Direction::Back => Symptom::PulledBack,
        Direction::On => Symptom::PushedOn,
        Direction::Aside | Direction::Unknown => Symptom::Snapped,
    }
}

fn attribute(features: &PullFeatures<'_>) -> Attribution {
    let weigh = |cause: &'static Cause| Some((cause, (cause.rule.weigh_pulls)(features)?));
    let mut rivals: Vec<(&Cause, Support)> = Cause::all().filter_map(weigh).collect();
    let usual = misprediction::usual_causes(features);
    let place = |cause: &Cause| usual.iter().position(|&name| name == cause.name);
    rivals.sort_by_key(|(cause, _)| (place(cause).unwrap_or(usual.len()), cause.name));
    rivals.sort_by(|(_, one), (_, other)| other.score.total_cmp(&one.score));
    let (cause, best) = match rivals.first() {
        Some((_, best)) if best.score >= LEAST_SCORE => rivals.remove(0),
        _ => (&misprediction::CAUSE, misprediction::support(features)),
    };
    rivals.retain(|(_, rival)| rival.score >= CLOSE_SHARE * best.score);
    let candidates = Vec::from_iter(rivals.iter().take(MAX_CANDIDATES).map(|&(rival, _)| rival));
    let is_open = !candidates.is_empty() || cause == &misprediction::CAUSE;
    let doubt = is_open.then(|| Doubt { candidates, deciding_field: deciding_field(features) });
    let corrections = count(features.pulls.len(), "correction");
    let largest = features.pulls.iter().map(|pull| pull.size).fold(0.0, f64::max);
    Attribution {
        cause,
        evidence: format!(
            "{} {corrections} of up to {}.",
            best.evidence,
            features.distance(largest)
        ),
        fix: best.other_fix.unwrap_or(cause.fix),
        doubt,
    }
}

/// The next thing to record, in the order in which each tells most.
fn deciding_field(features: &PullFeatures<'_>) -> &'static str {
    let has = features.ledger.has;
    // Snapshots tell a client only of its own inputs.
    let needs_no_ack = has.server_steps || !features.entity.is_owned();
    let fields = [
        ("Step", has.steps),
        ("ack", has.acks || needs_no_ack),
        ("slack", has.slacks || needs_no_ack),
        ("Step on the server", has.server_steps),
        ("Input on the server", has.server_inputs),
        ("dt", has.dts),
        ("Force", has.forces),
    ];
    fields.into_iter().find(|&(_, is_recorded)| !is_recorded).map_or("state", |(field, _)| field)
}
