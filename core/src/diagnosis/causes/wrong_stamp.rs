//! Samples are off along the path, each in its own way.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "wrong-stamp",
    title: "Wrong stamps",
    owner: Owner::Sender,
    summary: "Stamps do not say when the poses were sampled, so speed wobbles.",
    fix: "Stamp a state when it is sampled, not when it is sent or received, and interpolate by that stamp.",
    evidence: TrackId::Speed,
    rule: Rule::new(Habit, weigh).needs(&["tick"]),
};

/// Stamps whose transit varies by less than this share of their error were taken on receipt.
const RECEIPT_JITTER_SHARE: f64 = 0.1;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let rough =
        features.rough_samples().filter(|rough| rough.is_mistimed && features.run.has_stamps)?;
    let is_on_receipt = rough.is_even_by_count
        && features.stream.high_jitter_s < RECEIPT_JITTER_SHARE * rough.error_s;
    let hint = if is_on_receipt {
        " `at - sent` never varies, so they may be stamped on receipt."
    } else {
        ""
    };
    support!(
        if rough.is_even_by_count { LIKELY } else { PLAUSIBLE },
        "Samples are up to {} ahead of or behind their stamps.{hint}",
        time(rough.error_s)
    )
}
