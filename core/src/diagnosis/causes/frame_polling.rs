//! Packets wait for a frame, and the game starves in that wait or steers its clock by it.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "frame-polling",
    title: "Frame polling",
    owner: Owner::Receiver,
    summary: "Packets wait for the next frame to be read, which the game takes for jitter.",
    fix: "Read and stamp packets at the socket before drawing, and allow one frame in the delay.",
    evidence: TrackId::Jitter,
    rule: Rule::new(Habit, weigh),
};

/// The correlation at which the lag follows the time at which packets are read.
const ECHO: Limit = Limit(0.55, 0.75);
/// The jitter of a calm link, beyond the frame that polling adds.
const CALM_JITTER_S: f64 = 0.003;

fn weigh(features: &Features<'_>) -> Option<Support> {
    let run = features.run;
    if features.is_slide_show() {
        let frame = time(run.frame_s);
        return support!(CERTAIN, "At {frame} a frame, every poll brings many snapshots at once.");
    }
    let is_calm = features.stream.high_jitter_s < run.frame_s + CALM_JITTER_S && run.has_stamps;
    let echo = features.habits.response.echo_on_arrival();
    let follows_polls = given(features.is_uneven_on_a_usual_link() && is_calm && run.is_polled)
        * above(echo, ECHO)
        * not(above(features.habits.pushed, NEARLY_ALL))
        * not(above(features.habits.lands_on_sample, MOST));
    let by_echo = support!(
        ALMOST_CERTAIN * follows_polls,
        "The shown moment follows the time at which each packet is polled, which is up to {} late.",
        time(run.frame_s)
    );
    by_echo.or_else(|| {
        let wait = features.underrun().filter(|wait| !wait.is_unusual())?;
        let would_do = wait.lag_s.is_some_and(|lag_s| lag_s > wait.gap_s);
        let was_unread =
            wait.unread_s > 0.0 && wait.lag_s.is_none_or(|lag_s| lag_s > wait.gap_s - run.frame_s);
        support!(
            (ALMOST_CERTAIN * given(was_unread))
                .max(LIKELY * given(would_do && is_calm && run.is_polled)),
            "Packets are read once in {}, and the next one was waiting to be read.",
            time(run.frame_s)
        )
    })
}
