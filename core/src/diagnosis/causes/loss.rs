//! A packet never came, and the delay did not cover the gap.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "loss",
    title: "Packet loss",
    owner: Owner::Network,
    summary: "Packets were lost, one or two at a time, and the buffer ran dry.",
    fix: "Keep two send intervals plus jitter in the buffer, or repeat the previous state in each packet.",
    evidence: TrackId::Arrivals,
    rule: Rule::new(Mishap, weigh).needs(&["seq"]),
};

fn weigh(features: &Features<'_>) -> Option<Support> {
    let wait = features.wait().filter(|wait| wait.skipped > 0)?;
    let stream = features.stream;
    let score = LIKELY
        * wait.felt()
        * above(wait.gap_part, DECISIVE)
        * above(wait.lost_share(), LOST_SHARE);
    let (came, are) = match wait.lost {
        Some(_) => ("never came", "are"),
        None => ("seemed to go missing", "seem by such gaps to be"),
    };
    let support = support!(
        score,
        "{} {came}, which left a gap of {}; {} {are} lost in all.",
        count(wait.lost.unwrap_or(wait.skipped), "packet"),
        time(wait.gap_s),
        percent(stream.lost / (stream.lost + stream.received as f64))
    );
    Some(support?.unless(features.habits.has_buffer(), ADD_A_BUFFER))
}
