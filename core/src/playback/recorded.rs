//! The game's own playback, from its recorded frames.

use std::{collections::HashMap, sync::Arc};

use glam::DVec3;
use rayon::prelude::*;

use super::{Basis, FrameSeries, FrameSeriesIndex, Moment, Playback, estimate, overlap};
use crate::{
    capture::DrawnPoses,
    event::Mode,
    timeline::{Subject, Timeline},
};

/// An entity that is not drawn for longer than this was out of sight, and not frozen.
const MAX_NO_OUTPUT_S: f64 = 1.0;

/// No game takes longer to ease an entity back from prediction.
const MAX_EASE_S: f64 = 3.0;
/// It is back when it is off its path by less than this share of a frame's step.
const EASED_IN_SHARE: f64 = 0.01;

/// How a subject's frame series is made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// From the frames' clock alone, so it serves a whole arrival group.
    Shared { group: usize },
    /// From the clocks and modes recorded for this entity.
    Own(Subject),
    /// From this entity's drawn positions.
    Estimated(Subject),
}

impl Playback {
    /// What the game showed, if it recorded a render clock or drawn positions.
    pub fn recorded(timeline: &Timeline) -> Option<Self> {
        Self::recorded_after(None, timeline)
    }

    /// As [`recorded`](Self::recorded), for a live capture that has grown since `self` was made from
    /// it. Only the new frames are worked out.
    pub fn recorded_further(&self, timeline: &Timeline) -> Option<Self> {
        let is_usable = self.basis != Basis::Replayed && timeline.extends(&self.timeline);
        Self::recorded_after(is_usable.then_some(self), timeline)
    }

    fn recorded_after(older: Option<&Self>, timeline: &Timeline) -> Option<Self> {
        let sources = Sources::of(timeline);
        let older_sources = older.map(|older| (older, Sources::of(&older.timeline)));
        let mut entities = vec![None; timeline.capture().entities().len()];
        let mut streams = vec![None; timeline.runs().len()];
        let (mut series_of_source, mut jobs) = (HashMap::new(), Vec::new());
        for subject in timeline.subjects() {
            let Some(source) = sources.for_subject(subject) else { continue };
            let series_index = *series_of_source.entry(source).or_insert_with(|| {
                jobs.push((subject, source));
                jobs.len() - 1
            });
            match subject {
                Subject::Entity(index) => entities[index] = Some(series_index),
                Subject::Stream(run) => streams[run] = Some(series_index),
            }
        }
        let begun = |subject: Subject, source: Source| {
            let (older, sources) = older_sources.as_ref()?;
            let kind = std::mem::discriminant(&sources.for_subject(subject)?);
            older.series_of(subject).filter(|_| kind == std::mem::discriminant(&source)).cloned()
        };
        let build = |&(subject, source): &(Subject, Source)| {
            Arc::new(extend(begun(subject, source), timeline, subject, source))
        };
        let is_estimated = jobs.iter().any(|(_, source)| matches!(source, Source::Estimated(_)));
        (!jobs.is_empty()).then(|| Self {
            timeline: timeline.clone(),
            basis: if is_estimated { Basis::Estimated } else { Basis::Recorded },
            series: jobs.par_iter().map(build).collect(),
            series_index: FrameSeriesIndex::BySubject { entities, streams },
            snap_distances: Vec::new(),
        })
    }
}

struct Sources<'a> {
    timeline: &'a Timeline,
    frames_have_clock: bool,
    frames_list_entities: bool,
    /// Lance's clock is the simulation's, and bending keeps the poses off it.
    distrusts_clock: bool,
}

impl<'a> Sources<'a> {
    fn of(timeline: &'a Timeline) -> Self {
        let capture = timeline.capture();
        let engine = capture.header().engine.as_deref();
        let is_replicated_and_drawn = |entity: &Arc<crate::capture::Entity>| {
            !entity.drawn.is_empty() && !entity.samples.is_empty()
        };
        Self {
            timeline,
            frames_have_clock: capture.frames().iter().rev().any(|frame| frame.clock.is_some()),
            frames_list_entities: capture.entities().iter().any(is_replicated_and_drawn),
            distrusts_clock: engine.is_some_and(|name| name.starts_with("lance")),
        }
    }

    fn for_subject(&self, subject: Subject) -> Option<Source> {
        let life = self.timeline.life(subject)?;
        let (group, has_stamps) = (life.group?, self.timeline.runs()[life.run].has_stamps);
        let Some(entity) = self.timeline.entity(subject).filter(|_| self.frames_list_entities)
        else {
            return (self.frames_have_clock && has_stamps).then_some(Source::Shared { group });
        };
        let drawn = &entity.drawn;
        let (first, last) = (drawn.frames().get(0)?, drawn.frames().last()?);
        let has_clock = has_stamps && (self.frames_have_clock || drawn.has_clocks());
        if !has_clock || self.distrusts_clock {
            return entity.samples.has_positions().then_some(Source::Estimated(subject));
        }
        let is_always_drawn = (last - first) as usize + 1 == drawn.len();
        let is_plain = is_always_drawn && !drawn.has_clocks() && !drawn.ever_runs_ahead();
        Some(if is_plain { Source::Shared { group } } else { Source::Own(subject) })
    }
}

/// Adds the frames that `begun` lacks.
fn extend(
    begun: Option<FrameSeries>,
    timeline: &Timeline,
    subject: Subject,
    source: Source,
) -> FrameSeries {
    let Some(group) = timeline.group_of(subject) else { return FrameSeries::default() };
    let mut series =
        begun.filter(|series| series.first_frame == group.frames.start).unwrap_or_default();
    series.first_frame = group.frames.start;
    let frames = overlap(series.frames().end..usize::MAX, group.frames.clone());
    let is_shared = matches!(source, Source::Shared { .. });
    let drawn = timeline.entity(subject).filter(|_| !is_shared).map(|entity| &entity.drawn);
    let path = timeline.entity(subject).filter(|_| !is_shared).and_then(|_| timeline.path(subject));
    let times = timeline.frames();

    let recorded = timeline.capture().frames().range(frames.clone());
    let newest_sents = timeline.newest_stamps(subject, frames.start);
    let mut before = series.moments.last().copied().unwrap_or(Moment::BLANK);
    for ((index, frame), newest_sent) in frames.zip(recorded).zip(newest_sents) {
        let row = drawn.and_then(|drawn| Some((drawn, drawn.row_of(index)?)));
        let own_clock = row.and_then(|(drawn, row)| drawn.clock(row));
        let mode = row.and_then(|(drawn, row)| drawn.mode(row));
        let clock = own_clock.or(frame.clock).filter(|_| timeline.run_of_frame(index).has_stamps);
        // The frame's clock is that of the interpolated entities.
        let is_off_clock = match (source, row.zip(path.as_ref())) {
            (Source::Estimated(_), _) => false,
            _ if mode == Some(Mode::Predicted) => own_clock.is_none(),
            (_, Some(((drawn, row), path))) if before.is_off_clock => {
                clock.is_some_and(|clock| is_easing_back(timeline, drawn, row, path.at(clock)))
            }
            _ => false,
        };
        let estimated = || {
            let ((drawn, row), step_s) =
                (row?, times[index].at - times[index.saturating_sub(1)].at);
            let expected = before.shown().map(|shown| shown + step_s);
            let raw = drawn.raw(row).filter(|_| mode != Some(Mode::Predicted));
            estimate::shown(path.as_ref()?, raw.unwrap_or(drawn.pos(row)), expected, newest_sent?)
        };
        let has_output =
            row.is_some() || drawn.is_none_or(|drawn| is_out_of_sight(timeline, drawn, index));
        let limit =
            if mode.is_some_and(Mode::runs_ahead) { Some(f64::INFINITY) } else { newest_sent };
        let shown = match source {
            Source::Estimated(_) if row.is_none() && has_output => {
                before = Moment::BLANK;
                None
            }
            Source::Estimated(_) => estimated(),
            _ if is_off_clock => estimated(),
            _ => clock.zip(limit).map(|(clock, limit)| clock.max(group.oldest_sent).min(limit)),
        };
        before = Moment {
            rate: frame.rate.unwrap_or(f64::NAN),
            buffered: frame.buffered.unwrap_or(u32::MAX),
            is_off_clock,
            ..Moment::after(&before, clock, shown.filter(|_| has_output), newest_sent)
        };
        series.moments.push(before);
    }
    series
}

/// Whether an entity that was predicted a moment ago is still on its way to `on_path`.
fn is_easing_back(
    timeline: &Timeline,
    drawn: &DrawnPoses,
    row: usize,
    on_path: Option<DVec3>,
) -> bool {
    let time = |row: usize| timeline.frames()[drawn.frames()[row] as usize].time;
    let mut recent = (0..row).rev().take_while(|&earlier| time(row) - time(earlier) < MAX_EASE_S);
    let (pos, before) = (drawn.pos(row), drawn.pos(row.saturating_sub(1)));
    on_path.is_some_and(|on_path| pos.distance(on_path) > EASED_IN_SHARE * pos.distance(before))
        && recent.any(|earlier| drawn.mode(earlier) == Some(Mode::Predicted))
}

/// Whether `frame`, which did not draw the entity, lies in a long stretch of such frames.
fn is_out_of_sight(timeline: &Timeline, drawn: &DrawnPoses, frame: usize) -> bool {
    let next = drawn.frames().partition_point(|&own| (own as usize) < frame);
    let time =
        |row: usize| drawn.frames().get(row).map(|&own| timeline.frames()[own as usize].time);
    time(next.wrapping_sub(1))
        .zip(time(next))
        .is_some_and(|(start, end)| end - start > MAX_NO_OUTPUT_S)
}
