//! Merges claims across entities and time, and ranks what comes of it.

use std::collections::BTreeMap;

use super::{
    Finding, Incident, Severity, Symptom,
    docket::{Claim, SAME_EVENT_S},
    words::{count, time},
};
use crate::timeline::{Subject, Timeline};

/// So many events of one cause, with no longer pause than this, are one fault that goes on.
const SERIES: [(usize, f64); 2] = [(6, 1.0), (16, 5.0)];
const CLEAR_S: f64 = 0.025;
const SEVERE_S: f64 = 0.15;

/// What one cause did at one time, to any number of entities.
#[derive(Clone)]
pub(super) struct Event {
    /// Its damage and occurrences are those of the entity that was hit hardest.
    pub claim: Claim,
    hits: BTreeMap<Subject, (f64, usize)>,
}

impl Event {
    fn absorb(&mut self, other: Self) {
        for (subject, (damage_s, occurrences)) in other.hits {
            let hit = self.hits.entry(subject).or_default();
            *hit = (hit.0 + damage_s, hit.1 + occurrences);
            if hit.0 > self.claim.damage_s {
                (self.claim.damage_s, self.claim.occurrences) = *hit;
            }
        }
        self.claim.widen(other.claim);
    }
}

/// The events, by cause and then by time.
pub(super) fn merge(mut claims: Vec<Claim>) -> Vec<Event> {
    claims.sort_by(|a, b| {
        let kind = |it: &Claim| (it.cause.name, it.is_trigger, it.run);
        kind(a).cmp(&kind(b)).then(a.ats.start.total_cmp(&b.ats.start))
    });
    let alone = |claim: Claim| {
        let hits = [(claim.subject, (claim.damage_s, claim.occurrences))].into();
        Event { claim, hits }
    };
    join(claims.into_iter().map(alone).collect(), 2, SAME_EVENT_S)
}

/// Joins each row of at least `least` events with no longer pause than `gap_s`.
fn join(events: Vec<Event>, least: usize, gap_s: f64) -> Vec<Event> {
    let (mut joined, mut events) = (Vec::new(), events.into_iter().peekable());
    while let Some(first) = events.next() {
        let (mut whole, mut row) = (first.clone(), vec![first]);
        while let Some(next) = events.next_if(|next| whole.claim.adjoins(&next.claim, gap_s)) {
            row.extend((row.len() < least).then(|| next.clone()));
            whole.absorb(next);
        }
        joined.extend(if row.len() < least { row } else { vec![whole] });
    }
    joined
}

pub(super) fn rank(timeline: &Timeline, events: &[Event]) -> (Vec<Incident>, Vec<Finding>) {
    let join = |events, (least, gap_s)| join(events, least, gap_s);
    let mut events = SERIES.into_iter().fold(events.to_vec(), join);
    events.sort_by(|a, b| b.claim.damage_s.total_cmp(&a.claim.damage_s));
    let total_s: f64 = events.iter().map(|event| event.claim.damage_s).sum();
    let mut findings = Vec::<Finding>::new();
    for Event { claim, .. } in &events {
        let (cause, note, share) = (claim.cause, &claim.worst.note, claim.damage_s / total_s);
        match findings.iter_mut().find(|finding| finding.cause == cause) {
            Some(finding) => {
                finding.share += share;
                finding.incidents += 1;
            }
            None => findings.push(Finding {
                cause,
                title: cause.title,
                owner: cause.owner,
                share,
                incidents: 1,
                evidence: note.text.clone(),
                fix: cause.fix,
                doubt: note.doubt.clone(),
            }),
        }
    }
    findings.sort_by(|a, b| b.share.total_cmp(&a.share));
    let seen = events.into_iter().filter(|event| !event.claim.is_trigger);
    (seen.map(|event| incident(timeline, event)).collect(), findings)
}

fn incident(timeline: &Timeline, Event { claim, hits }: Event) -> Incident {
    let mut hits = Vec::from_iter(hits);
    hits.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
    let index = |&(subject, _): &(Subject, _)| match subject {
        Subject::Entity(index) => Some(index),
        Subject::Stream(_) => None,
    };
    let entities: Vec<_> = hits.iter().filter_map(index).collect();
    let hardest = entities.first().map(|&index| &timeline.capture().entities()[index]);
    let who = hardest.map_or(String::new(), |entity| match entities.len() - 1 {
        0 => format!("{}. ", entity.label()),
        others => format!("{} and {}. ", entity.label(), count(others, "other")),
    });
    let run = &timeline.runs()[claim.run];
    Incident {
        title: title(&claim),
        symptom: claim.worst.symptom,
        cause: claim.cause,
        severity: match claim.damage_s / (claim.ats.end - claim.ats.start).max(1.0).sqrt() {
            SEVERE_S.. => Severity::Severe,
            CLEAR_S.. => Severity::Clear,
            _ => Severity::Slight,
        },
        damage_ms: claim.damage_s * 1e3,
        occurrences: claim.occurrences,
        run: claim.run,
        from: claim.ats.start,
        to: claim.ats.end,
        start_s: run.time_of(claim.ats.start),
        end_s: run.time_of(claim.ats.end),
        worst_s: run.time_of(claim.worst.at),
        entity: hardest.map(|entity| entity.id.clone()),
        entities,
        evidence: who + &claim.worst.note.text,
        track: claim.cause.evidence,
        fix: claim.cause.fix,
        doubt: claim.worst.note.doubt,
    }
}

fn title(claim: &Claim) -> String {
    let (size, span) = (time(claim.worst.size_s), time(claim.ats.end - claim.ats.start));
    match (claim.worst.symptom, claim.occurrences) {
        (Symptom::Freeze, 1) => format!("Froze {size}"),
        (Symptom::Freeze, times) => format!("Froze {times} times, up to {size}"),
        (Symptom::LongFrame, 1) => format!("Long frame, {size}"),
        (Symptom::LongFrame, times) => format!("{times} long frames, up to {size}"),
        (Symptom::Jump, 1) => format!("Jumped {size} ahead"),
        (Symptom::Jump, _) => format!("Kept jumping for {span}"),
        (Symptom::Reversal, 1) => format!("Went {size} back"),
        (Symptom::Reversal, _) => format!("Kept going back for {span}"),
        (Symptom::WrongRotation, 1) => "Turned the wrong way".into(),
        (Symptom::WrongRotation, times) => format!("Turned the wrong way {times} times"),
        (Symptom::UnevenSpeed, _) => format!("Uneven speed for {span}"),
        (Symptom::OffPath, _) => format!("Off the path for {span}"),
        (Symptom::Judder, _) => format!("Judder for {span}"),
        (Symptom::Lag, _) => format!("Drawn {size} too late"),
    }
}
