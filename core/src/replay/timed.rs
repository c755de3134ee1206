//! The quick path: an engine's timing alone, over row numbers, once for each lane.

use std::sync::Arc;

use super::Stretch;
use crate::{
    capture::Column,
    engine::timing::{Clocks, FrameTime},
    playback::{Moment, Pick, Playback, Poses, Reel},
    timeline::Timeline,
};

pub(super) struct Runner {
    /// Its slots are lanes.
    clocks: Box<dyn Clocks>,
    /// By lane. It is `None` until the lane's first sample.
    newest_sents: Vec<Option<f64>>,
    running: Vec<usize>,
}

/// A lane's reel, taken out of the playback while it grows.
struct Winding {
    lane: usize,
    end_frame: usize,
    first_frame: usize,
    moments: Column<Moment>,
    picks: Column<Option<Pick>>,
    moment: Moment,
    pick: Option<Pick>,
}

impl Winding {
    fn take(playback: &mut Playback, timeline: &Timeline, lane: usize, frame: usize) -> Self {
        let reel = Arc::unwrap_or_clone(std::mem::take(&mut playback.reels[lane]));
        let picks = match reel.poses {
            Poses::Picks(picks) => picks,
            _ => Column::default(),
        };
        Self {
            lane,
            end_frame: timeline.lanes()[lane].frames.end,
            first_frame: if reel.moments.is_empty() { frame } else { reel.first_frame },
            moment: reel.moments.last().copied().unwrap_or(Moment::BLANK),
            pick: picks.last().copied().flatten(),
            moments: reel.moments,
            picks,
        }
    }

    fn put_back(self, playback: &mut Playback) {
        let Self { first_frame, moments, picks, .. } = self;
        playback.reels[self.lane] =
            Arc::new(Reel { first_frame, moments, poses: Poses::Picks(picks) });
    }
}

impl Runner {
    pub(super) fn new(mut clocks: Box<dyn Clocks>, first_offset_s: Option<f64>) -> Self {
        if let Some(offset_s) = first_offset_s {
            clocks.resume(offset_s);
        }
        Self { clocks, newest_sents: Vec::new(), running: Vec::new() }
    }

    pub(super) fn run(
        &mut self,
        playback: &mut Playback,
        timeline: &Timeline,
        stretch: &Stretch<'_>,
    ) {
        let first_frame = stretch.frames.start;
        self.clocks.configure(&stretch.settings);
        self.newest_sents.resize(timeline.lanes().len(), None);
        playback.reels.resize_with(timeline.lanes().len(), Arc::default);
        if playback.snap_distances.last().is_none_or(|last| last.1 != self.clocks.snap_distance()) {
            playback.snap_distances.push((first_frame, self.clocks.snap_distance()));
        }
        let resume = |lane| Winding::take(playback, timeline, lane, first_frame);
        let mut windings: Vec<_> = self.running.drain(..).map(resume).collect();

        for (frame, deliveries) in stretch.steps() {
            for delivery in deliveries {
                let arrival = &delivery.arrival;
                self.clocks.receive(arrival);
                for &(lane, row) in timeline.samples_of(delivery) {
                    let newest_sent = &mut self.newest_sents[lane as usize];
                    if newest_sent.is_none() {
                        windings.push(Winding::take(playback, timeline, lane as usize, frame));
                    }
                    *newest_sent =
                        Some(newest_sent.map_or(arrival.sent, |it| it.max(arrival.sent)));
                    self.clocks.insert(lane as usize, arrival, row);
                }
            }
            let times = timeline.frames()[frame];
            let time = FrameTime { at: times.at, dt: times.dt };
            self.clocks.advance(time);
            let mut index = 0;
            while let Some(winding) = windings.get_mut(index) {
                if frame < winding.end_frame {
                    self.step(winding, time);
                    index += 1;
                } else {
                    windings.swap_remove(index).put_back(playback);
                }
            }
        }
        self.running.extend(windings.iter().map(|winding| winding.lane));
        windings.into_iter().for_each(|winding| winding.put_back(playback));
    }

    #[inline]
    fn step(&mut self, winding: &mut Winding, time: FrameTime) {
        let outcome = self.clocks.step(winding.lane, time);
        if let Some((from, to, fraction)) = outcome.blend {
            winding.pick = Some(Pick { from, to, fraction });
        }
        let newest_sent = self.newest_sents[winding.lane];
        winding.moment = Moment {
            rate: outcome.rate.unwrap_or(f64::NAN),
            buffered: outcome.buffered as u32,
            mode: Some(outcome.mode),
            ..Moment::after(&winding.moment, outcome.clock, outcome.shown, newest_sent)
        };
        winding.moments.push(winding.moment);
        winding.picks.push(winding.pick);
    }

    /// Moves to the lanes of a longer timeline, where those that shared one may have parted. It
    /// fails if a lane that had stopped has been woken.
    pub(super) fn follow(
        &mut self,
        playback: &mut Playback,
        timeline: &Timeline,
        next_frame: usize,
    ) -> bool {
        let older_lane = |lane: &crate::timeline::Lane| {
            let index = playback.timeline.life(lane.lead)?.lane?;
            (index < playback.reels.len()).then_some(index)
        };
        let sources: Vec<_> = timeline.lanes().iter().map(older_lane).collect();
        let reel = |source: &Option<usize>| source.map(|it| playback.reels[it].clone());
        let reels: Vec<_> = sources.iter().map(|source| reel(source).unwrap_or_default()).collect();
        let is_behind = |(reel, lane): (&Arc<Reel>, &crate::timeline::Lane)| {
            !reel.moments.is_empty() && reel.frames().end < lane.frames.end.min(next_frame)
        };
        if reels.iter().zip(timeline.lanes()).any(is_behind) {
            return false;
        }
        self.clocks = self.clocks.forked(&sources);
        self.newest_sents = sources.iter().map(|&source| self.newest_sents[source?]).collect();
        let is_running = |&lane: &usize| {
            self.newest_sents[lane].is_some() && reels[lane].frames().end == next_frame
        };
        self.running = (0..reels.len()).filter(is_running).collect();
        playback.reels = reels;
        true
    }
}
