//! How far some settings are from what the game drew.
//!
//! Most of it is the error of the shown moment. That alone would favour a smooth clock through the
//! middle of a rough one, so the difference in stutter counts too. So does a mean delay that is too high
//! on one link and too low on another, since that shows how a game adapts.

use super::{
    closeness::stutter_tolerance,
    excerpt::{Excerpt, GroupSet},
};
use crate::{
    engine::{
        Settings,
        timing::{DynTiming, FrameTime},
    },
    measure::stutter_s,
    replay::Replay,
    stats::median,
};

/// A frame counts as at most this far off, so that one entity that the game moves by other means
/// cannot outweigh the rest. A frame with no output counts as this too.
const MAX_ERROR_S: f64 = 0.1;
/// Stutter is compared over windows of this many frames, and over the whole excerpt.
const WINDOW_FRAMES: usize = 64;
/// A difference in stutter that is just tolerable weighs as much as this error of the shown moment.
const STUTTER_WEIGHT_MS: f64 = 3.0;
/// The bias is the median over one frame in this many.
const BIAS_STRIDE: usize = 7;

/// Means over excerpts, each of which counts alike.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Distance {
    /// What a search lowers: the error, with the differences in stutter and between links weighed as error.
    pub(super) total_ms: f64,
    /// The mean distance between the shown moments.
    pub(super) error_ms: f64,
    /// How much more delay would centre the replay on the recording.
    pub(super) bias_s: f64,
    /// The recording's mean delay less the replay's.
    mean_lead_ms: f64,
}

impl Distance {
    pub(super) fn of<'a>(
        settings: &Settings,
        excerpts: impl IntoIterator<Item = &'a Excerpt>,
    ) -> Self {
        let each = Vec::from_iter(excerpts.into_iter().map(|excerpt| in_one(settings, excerpt)));
        let mean = |part: fn(&Self) -> f64| each.iter().map(part).sum::<f64>() / each.len() as f64;
        let mean_lead_ms = mean(|distance| distance.mean_lead_ms);
        let spread_ms = each.iter().map(|distance| (distance.mean_lead_ms - mean_lead_ms).abs());
        Self {
            total_ms: mean(|distance| distance.total_ms)
                + spread_ms.sum::<f64>() / each.len() as f64,
            error_ms: mean(|distance| distance.error_ms),
            bias_s: mean(|distance| distance.bias_s),
            mean_lead_ms,
        }
    }
}

fn in_one(settings: &Settings, excerpt: &Excerpt) -> Distance {
    let timeline = &excerpt.timeline;
    let in_force = timeline.settings_at(settings.engine(), excerpt.frames.start).overlaid(settings);
    let mut tally = Tally::new(excerpt);
    match in_force.build().dyn_timing() {
        Some(timing) => replay_timing(timing, excerpt, &mut tally),
        None => replay_poses(settings, excerpt, &mut tally),
    }
    tally.distance()
}

/// As a [`Replay`] would, but only for the excerpt's groups, and keeping nothing.
fn replay_timing(mut timing: Box<dyn DynTiming>, excerpt: &Excerpt, tally: &mut Tally<'_>) {
    if let Some(offset_s) = excerpt.first_offset_s {
        timing.resume(offset_s);
    }
    let mut packets = excerpt.packets.iter().peekable();
    for (frame, &running) in excerpt.frames.clone().zip(&excerpt.running) {
        while let Some(packet) = packets.next_if(|packet| packet.before_frame <= frame) {
            timing.receive(&packet.arrival);
            for group in members(packet.groups) {
                timing.insert(group, &packet.arrival, 0);
            }
        }
        let times = excerpt.timeline.frames()[frame];
        let time = FrameTime { at: times.at, dt: times.dt };
        timing.advance(time);
        for group in members(running) {
            tally.add(group, frame, timing.step(group, time).shown);
        }
    }
}

fn replay_poses(settings: &Settings, excerpt: &Excerpt, tally: &mut Tally<'_>) {
    let mut replay = Replay::begin(&excerpt.timeline, settings, excerpt.frames.start);
    replay.run_to(excerpt.frames.end);
    for (index, group) in excerpt.groups.iter().enumerate() {
        for (frame, moment) in replay.playback().moments(group.subject, 0..usize::MAX) {
            if group.frames.contains(&frame) {
                tally.add(index, frame, moment.shown());
            }
        }
    }
}

fn members(mut groups: GroupSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (groups != 0).then(|| groups.trailing_zeros() as usize)?;
        groups &= groups - 1;
        Some(lowest)
    })
}

struct Tally<'a> {
    excerpt: &'a Excerpt,
    /// By group. It is NaN before the first output.
    last_shown: Vec<f64>,
    counted_s: f64,
    /// These two are in seconds, times the seconds for which they held. The lead has a sign.
    error: f64,
    lead: f64,
    recorded_stutter_s: f64,
    /// By window, the replay's stutter less the recording's.
    extra_stutter_s: Vec<f64>,
    /// How far the replay is ahead of the recording, in some of the frames in which it moves.
    leads_s: Vec<f64>,
}

impl<'a> Tally<'a> {
    fn new(excerpt: &'a Excerpt) -> Self {
        Self {
            excerpt,
            last_shown: vec![f64::NAN; excerpt.groups.len()],
            counted_s: 0.0,
            error: 0.0,
            lead: 0.0,
            recorded_stutter_s: 0.0,
            extra_stutter_s: vec![0.0; excerpt.frames.len().div_ceil(WINDOW_FRAMES)],
            leads_s: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, index: usize, frame: usize, shown: Option<f64>) {
        let before = self.last_shown[index];
        let shown = shown.unwrap_or(before);
        self.last_shown[index] = shown;
        let group = &self.excerpt.groups[index];
        let Some(recorded) = group.shown[frame - group.frames.start] else { return };
        let frames = self.excerpt.timeline.frames();
        let step_s = frames[frame].at - frames[frame - 1].at;
        let lead_s = shown - recorded.moment;
        self.counted_s += step_s;
        self.error += step_s * lead_s.abs().min(MAX_ERROR_S);
        if !lead_s.is_nan() {
            self.lead += step_s * lead_s.clamp(-MAX_ERROR_S, MAX_ERROR_S);
        }
        self.recorded_stutter_s += recorded.stutter_s;
        self.extra_stutter_s[(frame - self.excerpt.frames.start) / WINDOW_FRAMES] +=
            stutter_s(shown - before, step_s) - recorded.stutter_s;
        if frame.is_multiple_of(BIAS_STRIDE) && shown > before {
            self.leads_s.push(lead_s);
        }
    }

    fn distance(mut self) -> Distance {
        if self.counted_s == 0.0 {
            let most_ms = MAX_ERROR_S * 1e3;
            return Distance { total_ms: most_ms, error_ms: most_ms, ..Distance::default() };
        }
        let ms_per_s = |stutter_s: f64| stutter_s * 1e3 / self.counted_s;
        let by_window: f64 = self.extra_stutter_s.iter().map(|extra_s| extra_s.abs()).sum();
        let in_all = self.extra_stutter_s.iter().sum::<f64>().abs();
        let tolerance = stutter_tolerance(ms_per_s(self.recorded_stutter_s));
        let error_ms = self.error * 1e3 / self.counted_s;
        Distance {
            total_ms: error_ms
                + STUTTER_WEIGHT_MS * ms_per_s(by_window.midpoint(in_all)) / tolerance,
            error_ms,
            bias_s: median(&mut self.leads_s).unwrap_or(0.0),
            mean_lead_ms: self.lead * 1e3 / self.counted_s,
        }
    }
}
