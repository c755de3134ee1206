//! No frames, or about one a second, for over a second; or the game said that it lost focus.

use super::prelude::*;

pub(super) static CAUSE: Cause = Cause {
    name: "suspended",
    title: "Suspended",
    owner: Owner::Receiver,
    summary: "The game stopped drawing, as in a background tab, while snapshots piled up.",
    fix: "On return, drop the backlog and reset the clock and its filters.",
    evidence: TrackId::FrameTime,
    rule: Rule::new(Mishap, weigh).needs(&["Focus"]),
};

/// A frame this long is no hitch. Throttled tabs draw once a second.
const PAUSE_S: Limit = Limit(0.7, 0.95);

fn weigh(features: &Features<'_>) -> Option<Support> {
    let long = features.long_frame()?;
    let focus = if long.is_in_background { " The game had lost focus." } else { "" };
    support!(
        CERTAIN * above(long.length_s, PAUSE_S).max(given(long.is_in_background)),
        "No frame was drawn for {}.{focus}",
        time(long.length_s)
    )
}
