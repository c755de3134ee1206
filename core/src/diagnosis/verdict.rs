//! Sums a diagnosis up in a headline and a few sentences.

use super::{Diagnosis, Symptom, words::time};
use crate::{engine::Settings, playback::Basis, timeline::Timeline};

/// A cause with less of the damage is not worth a place in the verdict.
const NOTABLE_SHARE: f64 = 0.2;
/// A file of slower packets, such as a plain ping log, says little of how a game would fare.
const SLOWEST_GAME_HZ: f64 = 6.0;

pub(super) fn pronounce(
    diagnosis: &mut Diagnosis,
    timeline: &Timeline,
    settings: Option<&Settings>,
    remedy: Option<String>,
) {
    let fatal = diagnosis.checks.iter().find(|check| check.is_fatal);
    let (headline, mut sentences) = match (fatal, diagnosis.findings.first()) {
        (Some(check), _) => ("The capture needs fixing".into(), vec![check.message.clone()]),
        (_, Some(first)) => {
            let none_lost =
                first.cause.name == "bunching" && timeline.link().figures.lost == Some(0);
            let second = diagnosis.findings.get(1).filter(|it| it.share >= NOTABLE_SHARE);
            let sentences = [
                Some(first.cause.summary.into()),
                none_lost.then(|| "None was lost.".into()),
                remedy,
                second.map(|second| format!("Also: {}.", second.title.to_lowercase())),
            ];
            (headline(diagnosis), sentences.into_iter().flatten().collect())
        }
        _ if diagnosis.judged_s == 0.0 => {
            let sentence = "No remote entity was seen to move after the warm-up.";
            ("Nothing to judge".into(), vec![sentence.into()])
        }
        _ => {
            let moved = time(diagnosis.judged_s);
            let sentence = format!("{moved} of movement were drawn as they were sent, and evenly.");
            ("No visible faults".into(), vec![sentence])
        }
    };
    if diagnosis.basis == Basis::Replayed && fatal.is_none() {
        let engine = settings.map_or(String::new(), |it| format!(" with `{}`", it.engine().name));
        sentences.push(format!("This is a replay{engine}, not what a game drew."));
        let is_slow = |rate: &f64| *rate < SLOWEST_GAME_HZ && timeline.simulated_fps().is_some();
        sentences.extend(timeline.send_rate().filter(is_slow).map(|rate| {
            format!(
                "Packets are {} apart; to judge a link, probe it as often as the game sends.",
                time(rate.recip())
            )
        }));
    }
    (diagnosis.headline, diagnosis.verdict) = (headline, sentences.join(" "));
}

fn headline(diagnosis: &Diagnosis) -> String {
    let incidents = || diagnosis.incidents.iter();
    let of_first_cause = incidents().find(|it| it.cause == diagnosis.findings[0].cause);
    let Some(worst) = of_first_cause.or(incidents().next()) else { return String::new() };
    let alike = || incidents().filter(|incident| incident.symptom == worst.symptom);
    let is_countable = matches!(worst.symptom, Symptom::Freeze | Symptom::LongFrame);
    let count = if is_countable { alike().map(|it| it.occurrences).sum() } else { alike().count() };
    match (count, worst.symptom.nouns()) {
        (1, _) if !is_countable => worst.title.clone(),
        (1, (one, _)) => format!("1 {one}"),
        (_, (_, many)) => format!("{count} {many}"),
    }
}
