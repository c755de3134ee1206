//! When each subject lives, and which of its frames count. It is the same for every engine, so that
//! their figures compare.

use std::{collections::HashMap, ops::Range};

use super::{FrameTimes, Life, Run, Subject, arrival_groups::Routing, frames::first_from};
use crate::{
    capture::{Capture, Entity},
    event::Event,
};

/// The screen lags the arrivals, so what ends a pause shows only about this much later.
const SETTLE_S: f64 = 0.5;

struct Judge<'a> {
    capture: &'a Capture,
    runs: &'a [Run],
    frames: &'a [FrameTimes],
    routing: &'a Routing,
    newest_sents: Vec<f64>,
    /// For each run, the frames that count for nobody.
    pauses: Vec<Vec<Range<usize>>>,
    holds: HashMap<usize, Vec<Range<usize>>>,
}

/// The life of each entity, and of each run's stream where that is a subject.
pub(super) fn lives(
    capture: &Capture,
    runs: &[Run],
    frames: &[FrameTimes],
    routing: &Routing,
) -> (Vec<Life>, Vec<Option<Life>>) {
    let newest_sent = |run: &Run| {
        let sents = routing.deliveries[run.snapshots.clone()].iter().map(|it| it.arrival.sent);
        sents.fold(f64::NEG_INFINITY, f64::max)
    };
    let mut judge = Judge {
        capture,
        runs,
        frames,
        routing,
        newest_sents: runs.iter().map(newest_sent).collect(),
        pauses: vec![Vec::new(); runs.len()],
        holds: HashMap::new(),
    };
    judge.find_pauses();
    let entities = capture.entities().iter().enumerate();
    let stream_life = |run: &Run| {
        let group = *routing.group_of.get(&Subject::Stream(run.index))?;
        Some(judge.life(run, run.frames.clone(), Some(group), Vec::new()))
    };
    (
        entities.map(|(index, entity)| judge.entity_life(index, entity)).collect(),
        runs.iter().map(stream_life).collect(),
    )
}

impl Judge<'_> {
    fn find_pauses(&mut self) {
        let mut unfocused = HashMap::new();
        let mut held = HashMap::new();
        for logged in self.capture.others().iter() {
            let run = &self.runs[logged.run];
            let frame = first_from(self.frames, run, logged.event.at());
            let settled = self.settled(run, frame);
            match (&logged.event, logged.entity) {
                (Event::Dropped(_), _) => {
                    let before = logged.snapshots_before.checked_sub(1);
                    let before = before.filter(|index| run.snapshots.contains(index));
                    let since = before.map_or(frame, |index| self.routing.before_frame(index));
                    // A replay, which lacks those snapshots, needs longer to recover.
                    let recovered = self.settled(run, settled);
                    self.pauses[run.index].push(since.min(frame)..recovered);
                }
                (Event::Focus(focus), _) if focus.focused => {
                    let since = unfocused.remove(&run.index);
                    self.pauses[run.index].extend(since.map(|since| since..settled));
                }
                (Event::Focus(_), _) => drop(unfocused.entry(run.index).or_insert(frame)),
                (Event::Hold(hold), Some(entity)) if hold.released => {
                    let since = held.remove(&entity);
                    self.holds.entry(entity).or_default().extend(since.map(|since| since..settled));
                }
                (Event::Hold(_), Some(entity)) => drop(held.entry(entity).or_insert(frame)),
                _ => {}
            }
        }
        for (run, since) in unfocused {
            self.pauses[run].push(since..usize::MAX);
        }
        for (entity, since) in held {
            self.holds.entry(entity).or_default().push(since..usize::MAX);
        }
    }

    fn entity_life(&self, index: usize, entity: &Entity) -> Life {
        let run = &self.runs[entity.run];
        let group = self.routing.group_of.get(&Subject::Entity(index)).copied();
        let frame_of = |at: f64| first_from(self.frames, run, at);
        let mentions = [
            group.map(|group| self.routing.groups[group].frames.start),
            entity.drawn.frames().get(0).map(|&frame| frame as usize),
            entity.spawn.as_ref().map(|spawn| frame_of(spawn.at)),
        ];
        let start = mentions.into_iter().flatten().min().unwrap_or(run.frames.end);
        let frames = start..entity.ended_at.map_or(run.frames.end, frame_of).max(start);
        if entity.is_owned() {
            return Life { run: run.index, frames, scored: Vec::new(), group };
        }
        let rest = |(from, to): (usize, usize)| match to {
            usize::MAX => self.routing.before_frame(from)..usize::MAX,
            _ => self.routing.before_frame(from)..self.settled(run, self.routing.before_frame(to)),
        };
        let mut pauses = self.holds.get(&index).cloned().unwrap_or_default();
        pauses.extend(entity.rests.all(self.newest_sents[run.index]).map(rest));
        self.life(run, frames, group, pauses)
    }

    fn life(
        &self,
        run: &Run,
        frames: Range<usize>,
        group: Option<usize>,
        mut pauses: Vec<Range<usize>>,
    ) -> Life {
        let fed = group.map_or(0..0, |group| self.routing.groups[group].frames.clone());
        let warm = first_from(self.frames, run, run.scored_from_at);
        let mut from = warm.max(self.settled(run, fed.start));
        let end = fed.end.min(frames.end);
        let overlaps = |pause: &&Range<usize>| pause.start < end && pause.end > from;
        pauses.extend(self.pauses[run.index].iter().filter(overlaps).cloned());
        pauses.push(end..usize::MAX);
        pauses.sort_by_key(|pause| pause.start);
        let mut scored = Vec::new();
        for pause in pauses {
            scored.extend((from < pause.start).then_some(from..pause.start));
            from = from.max(pause.end);
        }
        Life { run: run.index, frames, scored, group }
    }

    /// The first frame that is clear of whatever ended at `frame`.
    fn settled(&self, run: &Run, frame: usize) -> usize {
        if !run.frames.contains(&frame) {
            return run.frames.end;
        }
        first_from(self.frames, run, self.frames[frame].at + SETTLE_S).max(frame + 1)
    }
}
