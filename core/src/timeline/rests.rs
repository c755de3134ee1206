//! Tells the gaps in which an entity was not sent because it rested from those in which it moved on.
//!
//! Many games send only what has changed. A gap in such an entity's samples is no fault, while a gap
//! from loss, a low priority or a stalled sender is. What tells them apart is how far the entity got.

use glam::DVec3;

use super::{Path, Timeline};
use crate::{capture::Entity, stats::share};

/// A gap of this many intervals has room for a sample that did not come.
pub(crate) const GAP_INTERVALS: f64 = 1.75;
/// In a gap of this many intervals, moving on and resting end in clearly different places.
pub(super) const LONG_GAP_INTERVALS: f64 = 3.0;
/// Across a long rest, an entity covers less than this share of what its pace would have.
const RESTING_PACE_SHARE: f64 = 0.35;
/// It also covers no more than this many steps: the one that stopped it, and the one that started it.
const RESTING_STEPS: f64 = 2.5;
/// A sender that leaves out only what is unchanged never lets an entity get further in a gap than
/// this many steps, but for a few sudden starts.
const UNCHANGED_STEPS: f64 = 1.4;
const UNCHANGED_SHARE: f64 = 0.8;
/// Where the entity gets less than this share of a usual step, nobody sees which it was.
const UNSEEN_STEP_SHARE: f64 = 0.25;
/// Without `seq`, a shorter silence of the whole stream is more likely loss.
const LEAST_SILENT_REST_S: f64 = 0.4;
/// An entity that turns round within a gap ends near where it began, too. No turn takes this long.
const LONGEST_TURN_S: f64 = 0.7;
/// Two steps are alike if they differ by less than this share.
const ALIKE_SHARE: f64 = 0.25;

/// The time between two samples of an entity, where that is longer than usual.
struct SampleGap {
    /// The sample that ends it.
    end: usize,
    length_s: f64,
    step: DVec3,
    velocity_before: DVec3,
    velocity_after: DVec3,
    /// Other snapshots came meanwhile, without the entity.
    is_passed_over: bool,
    /// By how much more than an interval the last of them came before the end. It may have set off then.
    unheard_s: f64,
}

/// The samples that end a rest in which the entity was not sent.
pub(super) fn unsent(timeline: &Timeline, entity: &Entity, path: &Path<'_>) -> Vec<usize> {
    let header = timeline.capture().header();
    // An entity that mostly rests has long gaps as a rule, so the stream's interval is the measure.
    let interval_s = timeline.link().interval_s.unwrap_or(f64::INFINITY).min(path.interval_s());
    let is_gap = |&end: &usize| path.sent(end) - path.sent(end - 1) > GAP_INTERVALS * interval_s;
    let ends = (1..path.sample_count()).filter(is_gap);
    let gaps: Vec<_> = ends.filter_map(|end| SampleGap::new(timeline, path, end)).collect();

    let usual_step = path.usual_speed() * interval_s;
    let is_unseen = |gap: &SampleGap| gap.step.length() <= UNSEEN_STEP_SHARE * usual_step;
    let is_one_step = |gap: &SampleGap| {
        gap.step.length()
            < UNCHANGED_STEPS * gap.pace() * interval_s + path.usual_speed() * gap.unheard_s
            || is_unseen(gap)
    };
    let passed_over = gaps.iter().filter(|gap| gap.is_passed_over);
    let sends_changes_only = share(passed_over.map(is_one_step)) >= UNCHANGED_SHARE;
    // A lost packet may have had a change in it.
    let is_said_unchanged = |gap: &SampleGap| {
        header.changes_only
            && gap.length_s > GAP_INTERVALS * path.interval_s()
            && !timeline.link().has_loss_between(path.snapshot(gap.end - 1), path.snapshot(gap.end))
    };

    let is_rest = |gap: &&SampleGap| {
        if gap.is_passed_over {
            return is_said_unchanged(gap)
                || sends_changes_only
                || is_unseen(gap)
                || gap.is_clearly_a_rest(path);
        }
        // Borrowed motion is sampled at every packet of a trace, so its gaps are all the link's.
        header.simulated.is_empty()
            && gap.lost_nothing(timeline, path)
            && gap.is_clearly_a_rest(path)
            && (gap.is_said_to_be_silent(timeline, path)
                || !gap.is_cut_off_in_full_stride(timeline, entity, path))
    };
    gaps.iter().filter(is_rest).map(|gap| gap.end).collect()
}

impl SampleGap {
    fn new(timeline: &Timeline, path: &Path<'_>, end: usize) -> Option<Self> {
        let velocity = |to: usize| path.segment(to).map_or(DVec3::ZERO, |way| way.velocity());
        let capture = timeline.capture();
        let last_heard = &capture.snapshots()[path.snapshot(end).saturating_sub(1)];
        let silence_s = path.sent(end) - capture.stamp_or_arrival(last_heard);
        let is_passed_over =
            timeline.has_snapshots_between(path.snapshot(end - 1), path.snapshot(end));
        Some(Self {
            end,
            length_s: path.sent(end) - path.sent(end - 1),
            step: path.segment(end)?.step(),
            velocity_before: velocity(end - 1),
            velocity_after: velocity(end + 1),
            is_passed_over,
            unheard_s: if is_passed_over { (silence_s - path.interval_s()).max(0.0) } else { 0.0 },
        })
    }

    fn pace(&self) -> f64 {
        self.velocity_before.length().max(self.velocity_after.length())
    }

    fn is_clearly_a_rest(&self, path: &Path<'_>) -> bool {
        let may_be_a_turn = self.length_s < LONGEST_TURN_S;
        let pace = if may_be_a_turn { self.pace() } else { self.pace().max(path.usual_speed()) };
        let moved_s = self.step.length() / pace - self.unheard_s;
        let turns_back = self.velocity_before.dot(self.velocity_after) < 0.0;
        self.length_s > LONG_GAP_INTERVALS * path.interval_s()
            && moved_s < (RESTING_PACE_SHARE * self.length_s).min(RESTING_STEPS * path.interval_s())
            && !(may_be_a_turn && turns_back)
    }

    fn lost_nothing(&self, timeline: &Timeline, path: &Path<'_>) -> bool {
        let capture = timeline.capture();
        let seq = |sample: usize| capture.seq_of(&capture.snapshots()[path.snapshot(sample)]);
        match seq(self.end - 1).zip(seq(self.end)) {
            Some((before, after)) => after == before.wrapping_add(1),
            None => self.length_s > LEAST_SILENT_REST_S,
        }
    }

    /// A sender of changes alone, with no stamp to send, has nothing to say while all rests.
    /// A link that held its packets up would have let the next one through at once.
    fn is_said_to_be_silent(&self, timeline: &Timeline, path: &Path<'_>) -> bool {
        let capture = timeline.capture();
        let snapshot = &capture.snapshots()[path.snapshot(self.end)];
        let starts_a_bunch = self.end + 1 < path.sample_count()
            && path.sent(self.end + 1) - path.sent(self.end) < path.interval_s() / 2.0;
        capture.header().changes_only && capture.stamp_of(snapshot).is_none() && !starts_a_bunch
    }

    /// A sender that stops, or a link that holds packets up, cuts an entity off between two steps
    /// that are alike. So does a sudden rest, but only of the last entity that still moved.
    fn is_cut_off_in_full_stride(
        &self,
        timeline: &Timeline,
        entity: &Entity,
        path: &Path<'_>,
    ) -> bool {
        let Some(before) = path.segment(self.end - 1) else { return false };
        let snapshots = timeline.capture().snapshots();
        let listed = &snapshots[path.snapshot(self.end - 1)].entities;
        let first_listed = &snapshots[entity.samples.snapshots()[0] as usize].entities;
        let was_the_last_to_move = listed.len() == 1 && first_listed.len() > 1;
        !was_the_last_to_move
            && before.velocity().length() > RESTING_PACE_SHARE * path.usual_speed()
            && self.step.distance(before.step()) < ALIKE_SHARE * before.step().length()
    }
}
