//! The series of one entity in one playback, through all the lives of its id.

use std::sync::{Arc, OnceLock};

use super::{Series, Track};
use crate::{
    event::{Event, Mode},
    link::Order,
    playback::{Corrected, Moment, Playback},
    timeline::Subject,
};

/// A shown moment that is this close below a stamp has reached it, but for rounding.
const STAMP_TOLERANCE_S: f64 = 1e-6;

/// Works out each series of a subject.
pub(super) struct SubjectSeries {
    playback: Playback,
    frame_times: Arc<[f64]>,
    lives: Vec<Subject>,
    // Several series need these two, and the first to ask works them out.
    corrections: OnceLock<Vec<Corrected>>,
    has_modes: OnceLock<bool>,
}

impl SubjectSeries {
    pub(super) fn new(playback: &Playback, subject: Subject, frame_times: &Arc<[f64]>) -> Self {
        Self {
            playback: playback.clone(),
            frame_times: frame_times.clone(),
            lives: playback.timeline().lives_of(subject),
            corrections: OnceLock::new(),
            has_modes: OnceLock::new(),
        }
    }

    pub(super) fn margin_ms(&self) -> Series {
        self.of_moments(|_, _, moment| Some(moment.margin_s()? * 1e3))
    }

    pub(super) fn buffered(&self) -> Series {
        self.of_moments(|_, _, moment| moment.buffered().map(f64::from))
    }

    pub(super) fn delay_ms(&self) -> Series {
        self.of_moments(|_, frame, moment| Some(self.playback.delay_of(frame, &moment)? * 1e3))
    }

    pub(super) fn rate(&self) -> Series {
        let frames = self.playback.timeline().frames();
        let mut before = None;
        self.of_moments(|life, frame, moment| {
            let (life_before, shown_before) = before.replace((life, moment.shown()))?;
            if life != life_before {
                return None;
            }
            let step_s = frames[frame].at - frames[frame - 1].at;
            let shown_step_s = moment.shown()? - shown_before?;
            (step_s > 0.0).then(|| shown_step_s / step_s)
        })
    }

    pub(super) fn speed(&self) -> Series {
        let timeline = self.playback.timeline();
        let frames = timeline.frames();
        let units_per_metre = timeline.capture().header().units_per_metre.unwrap_or(1.0);
        let mut speeds = vec![f32::NAN; frames.len()];
        for &life in &self.lives {
            let mut pos_before = None;
            for frame in timeline.life(life).map_or(0..0, |life| life.frames.clone()) {
                let pos = self.playback.pos(life, frame);
                if let Some((from, to)) = pos_before.zip(pos) {
                    let step_s = frames[frame].at - frames[frame - 1].at;
                    if step_s > 0.0 {
                        speeds[frame] = (to.distance(from) / (step_s * units_per_metre)) as f32;
                    }
                }
                pos_before = pos;
            }
            for frame in self.teleport_frames(life) {
                speeds[frame] = f32::NAN;
            }
        }
        Series::new(self.frame_times.clone(), speeds)
    }

    /// The frames in which the shown moment passes a teleport that the game flagged. The entity was
    /// meant to jump there, so the step is no speed.
    fn teleport_frames(&self, life: Subject) -> Vec<usize> {
        let Some(path) = self.playback.timeline().path(life) else { return Vec::new() };
        let teleports = (0..path.sample_count()).filter(|&sample| path.is_teleport(sample));
        let stamps = Vec::from_iter(teleports.map(|sample| path.sent(sample)));
        if stamps.is_empty() {
            return Vec::new();
        }
        let mut frames = Vec::new();
        let mut passed_before = None;
        for (frame, moment) in self.playback.moments(life, 0..usize::MAX) {
            let Some(shown) = moment.shown() else { continue };
            // Rounding decides whether the frame that shows the very stamp is before the jump or
            // after it, so both steps count.
            let surely_passed = stamps.partition_point(|&sent| sent < shown - STAMP_TOLERANCE_S);
            let maybe_passed = stamps.partition_point(|&sent| sent <= shown + STAMP_TOLERANCE_S);
            if passed_before.is_some_and(|before| before != maybe_passed) {
                frames.push(frame);
            }
            passed_before = Some(surely_passed);
        }
        frames
    }

    pub(super) fn late_ms(&self) -> Series {
        let timeline = self.playback.timeline();
        let mut points = Vec::new();
        for &life in &self.lives {
            for &(frame, _) in timeline.news_of(life) {
                let frame = frame as usize;
                if frame == 0 || !self.is_waiting(life, frame - 1) {
                    continue;
                }
                for snapshot in timeline.snapshots_of_frame(frame) {
                    let packet = timeline.link().packets[snapshot];
                    let Some(transit_s) = packet.transit_s else { continue };
                    // It is to blame only if the fastest transit would have brought it a frame sooner.
                    let was_due = packet.time - transit_s < timeline.frames()[frame - 1].time;
                    if was_due && packet.order == Order::InOrder {
                        points.push((packet.time, transit_s * 1e3));
                    }
                }
            }
        }
        Series::from_iter(points)
    }

    /// Whether it has run out of samples, and does not run on ahead of them either.
    fn is_waiting(&self, life: Subject, frame: usize) -> bool {
        let Some(moment) = self.playback.moment(life, frame).filter(Moment::is_starved) else {
            return false;
        };
        let before = self.playback.moment(life, frame.saturating_sub(1));
        let shown_before = before.and_then(|before| before.shown());
        let runs_on = match self.playback.mode(life, frame) {
            Some(Mode::Predicted) => true,
            // Most games extrapolate only so far, and then stand.
            Some(Mode::Extrapolated) => moment.shown() > shown_before,
            _ => false,
        };
        !runs_on
    }

    pub(super) fn mode(&self) -> Series {
        self.if_it_has_modes(|life, frame| {
            let mode = self.playback.mode(life, frame)?;
            let level = Track::MODES.iter().position(|&listed| listed == mode)?;
            Some(level as f64)
        })
    }

    pub(super) fn steps_ahead(&self) -> Series {
        self.if_it_has_modes(|life, frame| self.playback.steps_ahead(life, frame))
    }

    pub(super) fn error(&self) -> Series {
        self.if_it_has_modes(|life, frame| self.playback.error(life, frame))
    }

    pub(super) fn rollback_steps(&self) -> Series {
        self.of_corrections(|correction| correction.depth.map(f64::from))
    }

    pub(super) fn correction(&self) -> Series {
        self.of_corrections(|correction| correction.error)
    }

    /// A value for each frame in which the subject has a moment.
    fn of_moments(
        &self,
        mut value_of: impl FnMut(Subject, usize, Moment) -> Option<f64>,
    ) -> Series {
        let mut values = vec![f32::NAN; self.frame_times.len()];
        for &life in &self.lives {
            // On an iterator over chunks, `for_each` is faster than `for`.
            self.playback.moments(life, 0..values.len()).for_each(|(frame, moment)| {
                values[frame] = value_of(life, frame, moment).unwrap_or(f64::NAN) as f32;
            });
        }
        Series::new(self.frame_times.clone(), values)
    }

    /// A value for each frame, if the entity ever runs ahead or is held by the game. For one that is
    /// only interpolated, such a track would be a flat line.
    fn if_it_has_modes(&self, value_of: impl Fn(Subject, usize) -> Option<f64>) -> Series {
        let runs_ahead = || self.lives.iter().any(|&life| self.playback.ever_runs_ahead(life));
        if *self.has_modes.get_or_init(|| self.is_ever_held_by_game() || runs_ahead()) {
            self.of_moments(|life, frame, _| value_of(life, frame))
        } else {
            Series::default()
        }
    }

    fn is_ever_held_by_game(&self) -> bool {
        let timeline = self.playback.timeline();
        let Some(entity) = self.lives.first().and_then(|&life| timeline.entity(life)) else {
            return false;
        };
        let mut events = timeline.capture().others().iter();
        events.any(|logged| matches!(&logged.event, Event::Hold(hold) if hold.id == entity.id))
    }

    fn of_corrections(&self, value_of: fn(&Corrected) -> Option<f64>) -> Series {
        let corrections = self.corrections.get_or_init(|| {
            let of_life = |&life| self.playback.corrections(life, 0..usize::MAX);
            self.lives.iter().flat_map(of_life).collect()
        });
        let point = |correction: &Corrected| {
            Some((*self.frame_times.get(correction.frame)?, value_of(correction)?))
        };
        corrections.iter().filter_map(point).collect()
    }
}
