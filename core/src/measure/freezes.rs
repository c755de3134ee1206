//! What a freeze is. The figure, the headline and the incidents all count these.

use std::ops::Range;

/// A frame is frozen if the shown moment moves at less than this share of real time.
const FROZEN_SPEED: f64 = 0.5;
/// A shorter freeze is hard to see.
pub(crate) const LEAST_FREEZE_S: f64 = 0.025;

/// Frozen frames in a row.
#[derive(Clone, Debug)]
pub(crate) struct Freeze {
    pub(crate) frames: Range<usize>,
    /// The time that the shown moment lost.
    pub(crate) lost_s: f64,
}

#[inline]
pub(crate) fn is_frozen(shown_step_s: f64, at_step_s: f64) -> bool {
    shown_step_s < FROZEN_SPEED * at_step_s
}

/// Adds a frozen frame to the freezes of one series, in which it is the latest so far.
pub(super) fn add(freezes: &mut Vec<Freeze>, frame: usize, lost_s: f64) {
    match freezes.last_mut() {
        Some(last) if last.frames.end == frame => {
            last.frames.end += 1;
            last.lost_s += lost_s;
        }
        _ => freezes.push(Freeze { frames: frame..frame + 1, lost_s }),
    }
}

/// The freezes that are long enough to see, in order. Those of entities that freeze together become
/// one, as long as the longest.
pub(super) fn visible(freezes: impl Iterator<Item = Freeze>) -> Vec<Freeze> {
    let mut freezes: Vec<_> = freezes.filter(|freeze| freeze.lost_s >= LEAST_FREEZE_S).collect();
    freezes.sort_by_key(|freeze| freeze.frames.start);
    freezes.dedup_by(|later, kept| {
        let overlaps = later.frames.start < kept.frames.end;
        if overlaps {
            kept.frames.end = kept.frames.end.max(later.frames.end);
            kept.lost_s = kept.lost_s.max(later.lost_s);
        }
        overlaps
    });
    freezes
}
