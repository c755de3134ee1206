//! Finds the kinds of entity that a game draws from a trajectory, ahead of those that it interpolates.
//! Projectiles often are.

use std::collections::{BTreeMap, HashMap};

use super::{excerpt::Span, mechanisms::assigned};
use crate::{engine::Settings, stats::median_of};

/// One frame in this many is looked at, and a kind needs at least so many of those.
const STRIDE: usize = 8;
const LEAST_SIGHTINGS: usize = 8;
/// A kind is ahead if it is past its newest sample in this share of the frames, and leads by this much.
const LEAST_PAST_SHARE: f64 = 0.5;
const LEAST_LEAD_S: f64 = 0.015;

/// One entity in one frame.
struct Sighting {
    /// The capture and the frame.
    place: (usize, usize),
    shown: f64,
    is_past_newest: bool,
}

/// `base`, with the kinds that are drawn ahead and their lead, if there are any.
pub(super) fn with_kinds_ahead(base: Settings, spans: &[Span<'_>]) -> Settings {
    let by_kind = sightings_by_kind(spans);
    let past_share = |sightings: &[Sighting]| {
        crate::stats::share(sightings.iter().map(|sighting| sighting.is_past_newest))
    };
    let interpolated = by_kind.values().min_by(|a, b| past_share(a).total_cmp(&past_share(b)));
    let shown_of_interpolated: HashMap<_, _> = interpolated
        .into_iter()
        .flatten()
        .map(|sighting| (sighting.place, sighting.shown))
        .collect();

    let mut kinds = Vec::new();
    let mut all_leads_s = Vec::new();
    for (kind, sightings) in &by_kind {
        let lead_s = |sighting: &Sighting| {
            Some(sighting.shown - shown_of_interpolated.get(&sighting.place)?)
        };
        let leads_s = Vec::from_iter(sightings.iter().filter_map(lead_s));
        if let Some(kind) = kind.filter(|kind| !kind.contains(','))
            && past_share(sightings) >= LEAST_PAST_SHARE
            && median_of(leads_s.iter().copied()) >= Some(LEAST_LEAD_S)
        {
            kinds.push(kind);
            all_leads_s.extend(leads_s);
        }
    }
    let Some(lead_s) = median_of(all_leads_s) else { return base };
    let settings = assigned(&base, [("ahead", lead_s)]);
    settings.with("ahead_kinds", kinds.join(",").as_str()).unwrap_or(base)
}

fn sightings_by_kind<'a>(spans: &[Span<'a>]) -> BTreeMap<Option<&'a str>, Vec<Sighting>> {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for span in spans {
        let timeline = span.recorded.timeline();
        for subject in timeline.subjects() {
            let kind = timeline.entity(subject).and_then(|entity| entity.kind());
            let sightings = by_kind.entry(kind).or_default();
            for frames in span.scored(subject) {
                for frame in (frames.start.next_multiple_of(STRIDE)..frames.end).step_by(STRIDE) {
                    if let Some(moment) = span.recorded.moment(subject, frame)
                        && let Some(shown) = moment.shown().filter(|_| !moment.is_off_clock())
                    {
                        let place = (span.capture, frame);
                        sightings.push(Sighting {
                            place,
                            shown,
                            is_past_newest: moment.is_past_newest,
                        });
                    }
                }
            }
        }
    }
    by_kind.retain(|_, sightings| sightings.len() >= LEAST_SIGHTINGS);
    by_kind
}
