//! The quick path: an engine's timing alone, over row numbers, once for each arrival group.

use std::sync::Arc;

use super::Stretch;
use crate::{
    capture::Column,
    engine::timing::{Blend, DynTiming, FrameTime},
    playback::{FrameSeries, Moment, Playback, Poses},
    timeline::{ArrivalGroup, Timeline},
};

pub(super) struct Runner {
    /// Its slots are arrival groups.
    timing: Box<dyn DynTiming>,
    /// By group. It is `None` until the group's first sample.
    newest_sents: Vec<Option<f64>>,
    running: Vec<usize>,
}

/// A group's frame series, taken out of the playback while it grows.
struct FrameSeriesBuilder {
    group: usize,
    end_frame: usize,
    first_frame: usize,
    moments: Column<Moment>,
    blends: Column<Option<Blend>>,
    moment: Moment,
    blend: Option<Blend>,
}

impl FrameSeriesBuilder {
    fn take(playback: &mut Playback, timeline: &Timeline, group: usize, frame: usize) -> Self {
        let series = Arc::unwrap_or_clone(std::mem::take(&mut playback.series[group]));
        let blends = match series.poses {
            Poses::Blends(blends) => blends,
            _ => Column::default(),
        };
        Self {
            group,
            end_frame: timeline.arrival_groups()[group].frames.end,
            first_frame: if series.moments.is_empty() { frame } else { series.first_frame },
            moment: series.moments.last().copied().unwrap_or(Moment::BLANK),
            blend: blends.last().copied().flatten(),
            moments: series.moments,
            blends,
        }
    }

    fn put_back(self, playback: &mut Playback) {
        let Self { first_frame, moments, blends, .. } = self;
        playback.series[self.group] =
            Arc::new(FrameSeries { first_frame, moments, poses: Poses::Blends(blends) });
    }
}

impl Runner {
    pub(super) fn new(mut timing: Box<dyn DynTiming>, first_offset_s: Option<f64>) -> Self {
        if let Some(offset_s) = first_offset_s {
            timing.resume(offset_s);
        }
        Self { timing, newest_sents: Vec::new(), running: Vec::new() }
    }

    pub(super) fn run(
        &mut self,
        playback: &mut Playback,
        timeline: &Timeline,
        stretch: &Stretch<'_>,
    ) {
        let first_frame = stretch.frames.start;
        self.timing.configure(&stretch.settings);
        self.newest_sents.resize(timeline.arrival_groups().len(), None);
        playback.series.resize_with(timeline.arrival_groups().len(), Arc::default);
        if playback.snap_distances.last().is_none_or(|last| last.1 != self.timing.snap_distance()) {
            playback.snap_distances.push((first_frame, self.timing.snap_distance()));
        }
        let resume = |group| FrameSeriesBuilder::take(playback, timeline, group, first_frame);
        let mut builders: Vec<_> = self.running.drain(..).map(resume).collect();

        for (frame, deliveries) in stretch.steps() {
            for delivery in deliveries {
                let arrival = &delivery.arrival;
                self.timing.receive(arrival);
                for &(group, row) in timeline.samples_of(delivery) {
                    let newest_sent = &mut self.newest_sents[group as usize];
                    if newest_sent.is_none() {
                        builders.push(FrameSeriesBuilder::take(
                            playback,
                            timeline,
                            group as usize,
                            frame,
                        ));
                    }
                    *newest_sent =
                        Some(newest_sent.map_or(arrival.sent, |it| it.max(arrival.sent)));
                    self.timing.insert(group as usize, arrival, row);
                }
            }
            let times = timeline.frames()[frame];
            let time = FrameTime { at: times.at, dt: times.dt };
            self.timing.advance(time);
            let mut index = 0;
            while let Some(builder) = builders.get_mut(index) {
                if frame < builder.end_frame {
                    self.step(builder, time);
                    index += 1;
                } else {
                    builders.swap_remove(index).put_back(playback);
                }
            }
        }
        self.running.extend(builders.iter().map(|builder| builder.group));
        builders.into_iter().for_each(|builder| builder.put_back(playback));
    }

    #[inline]
    fn step(&mut self, builder: &mut FrameSeriesBuilder, time: FrameTime) {
        let outcome = self.timing.step(builder.group, time);
        if outcome.blend.is_some() {
            builder.blend = outcome.blend;
        }
        let newest_sent = self.newest_sents[builder.group];
        builder.moment = Moment {
            rate: outcome.rate.unwrap_or(f64::NAN),
            buffered: outcome.buffered as u32,
            mode: Some(outcome.mode),
            ..Moment::after(&builder.moment, outcome.clock, outcome.shown, newest_sent)
        };
        builder.moments.push(builder.moment);
        builder.blends.push(builder.blend);
    }

    /// Moves to the groups of a longer timeline, where those that shared one may have parted. It
    /// fails if a group that had stopped has been woken.
    pub(super) fn follow(
        &mut self,
        playback: &mut Playback,
        timeline: &Timeline,
        next_frame: usize,
    ) -> bool {
        let older_group = |group: &ArrivalGroup| {
            let index = playback.timeline.life(group.lead)?.group?;
            (index < playback.series.len()).then_some(index)
        };
        let sources: Vec<_> = timeline.arrival_groups().iter().map(older_group).collect();
        let older_series = |source: &Option<usize>| match source {
            Some(group) => playback.series[*group].clone(),
            None => Arc::default(),
        };
        let series: Vec<_> = sources.iter().map(older_series).collect();
        let is_behind = |(series, group): (&Arc<FrameSeries>, &ArrivalGroup)| {
            !series.moments.is_empty() && series.frames().end < group.frames.end.min(next_frame)
        };
        if series.iter().zip(timeline.arrival_groups()).any(is_behind) {
            return false;
        }
        self.timing = self.timing.forked(&sources);
        self.newest_sents = sources.iter().map(|&source| self.newest_sents[source?]).collect();
        let is_running = |&group: &usize| {
            self.newest_sents[group].is_some() && series[group].frames().end == next_frame
        };
        self.running = (0..series.len()).filter(is_running).collect();
        playback.series = series;
        true
    }
}
