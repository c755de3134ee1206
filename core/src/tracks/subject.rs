use super::{Series, SessionTracks};
use crate::{
    event::{Event, Mode},
    link::Order,
    playback::{Corrected, Moment, Playback},
    stats::median,
    timeline::Subject,
};

/// The usual speed is the median of about this many frames.
const SPEED_SAMPLES: usize = 2048;

/// The tracks of one entity in one playback, through all the lives of its id. Those that do not apply
/// are empty.
///
#[doc = include_str!("../example.md")]
/// let replay = Replay::new(&timeline, &Settings::new("fixed").unwrap());
/// let tracks = SubjectTracks::of(replay.playback(), Subject::Entity(0), &SessionTracks::of(&timeline));
/// assert!((tracks.speed.at(3.0).unwrap().1 - 1.0).abs() < 1e-3);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SubjectTracks {
    /// The newest stamp less the render clock.
    pub margin_ms: Series,
    /// How far the screen is behind the fastest packet.
    pub delay_ms: Series,
    /// Samples in the buffer.
    pub buffered: Series,
    /// The speed of the shown moment, where 1 is real time.
    pub rate: Series,
    /// The drawn speed: in metres a second if the capture gives its scale, or else in its units.
    pub speed: Series,
    /// The median of that, while it moves.
    pub usual_speed: Option<f64>,
    /// The transit of each packet that came after the entity had starved for want of it.
    pub late_ms: Series,
    /// An index into [`MODES`](Self::MODES), for an entity that ever runs ahead or is held by the game.
    pub mode: Series,
    /// How far past the newest stamp it is drawn, in simulation steps.
    pub steps_ahead: Series,
    /// Its distance from the true path, for an entity that ever runs ahead.
    pub error: Series,
    /// The steps that each correction rolled back.
    pub rollback_steps: Series,
    /// The size of each correction, in the game's units.
    pub correction: Series,
}

impl SubjectTracks {
    /// The values of [`mode`](Self::mode), from behind the server to ahead of it.
    pub const MODES: [Mode; 4] =
        [Mode::Held, Mode::Interpolated, Mode::Extrapolated, Mode::Predicted];

    /// Works them out. `session` must be of the playback's timeline.
    pub fn of(playback: &Playback, subject: Subject, session: &SessionTracks) -> Self {
        let plotter = Plotter { playback, session, lives: playback.timeline().lives_of(subject) };
        let (clock, (speed, usual_speed)) = rayon::join(|| plotter.clock(), || plotter.speed());
        plotter.with_prediction(Self { speed, usual_speed, ..clock })
    }

    /// The delay alone, which is all that a clock without poses needs.
    pub fn delay_of(playback: &Playback, subject: Subject, session: &SessionTracks) -> Series {
        Plotter { playback, session, lives: playback.timeline().lives_of(subject) }.delay_ms()
    }
}

struct Plotter<'a> {
    playback: &'a Playback,
    session: &'a SessionTracks,
    lives: Vec<Subject>,
}

impl Plotter<'_> {
    fn of_moments(&self, mut value: impl FnMut(Subject, usize, Moment) -> Option<f64>) -> Series {
        let mut values = vec![f32::NAN; self.session.frame_times.len()];
        for &life in &self.lives {
            self.playback.moments(life, 0..values.len()).for_each(|(frame, moment)| {
                values[frame] = value(life, frame, moment).map_or(f32::NAN, |it| it as f32);
            });
        }
        Series::new(self.session.frame_times.clone(), values)
    }

    fn delay_ms(&self) -> Series {
        let timeline = self.playback.timeline();
        self.of_moments(|_, frame, moment| {
            let at = timeline.frames()[frame].at;
            Some((at - timeline.run_of_frame(frame).floor.at(at) - moment.shown()?) * 1e3)
        })
    }

    fn clock(&self) -> SubjectTracks {
        let frames = self.playback.timeline().frames();
        let mut before = None;
        let rate = self.of_moments(|life, frame, moment| {
            let (life_before, shown_before) = before.replace((life, moment.shown()))?;
            let step_s = frames[frame].at - frames[frame - usize::from(life == life_before)].at;
            Some((moment.shown()? - shown_before?) / step_s).filter(|_| step_s > 0.0)
        });
        SubjectTracks {
            margin_ms: self.of_moments(|_, _, moment| Some(moment.margin_s()? * 1e3)),
            delay_ms: self.delay_ms(),
            buffered: self.of_moments(|_, _, moment| moment.buffered().map(f64::from)),
            rate,
            late_ms: self.late_ms(),
            ..SubjectTracks::default()
        }
    }

    fn speed(&self) -> (Series, Option<f64>) {
        let timeline = self.playback.timeline();
        let (frames, scale) = (timeline.frames(), timeline.capture().header().units_per_metre);
        let mut speeds = vec![f32::NAN; frames.len()];
        for &life in &self.lives {
            let mut before = None;
            for frame in timeline.life(life).map_or(0..0, |life| life.frames.clone()) {
                let pos = self.playback.pos(life, frame);
                if let Some((pos, before)) = pos.zip(std::mem::replace(&mut before, pos)) {
                    let step_s = (frames[frame].at - frames[frame - 1].at) * scale.unwrap_or(1.0);
                    speeds[frame] = if step_s > 0.0 {
                        (pos.distance(before) / step_s) as f32
                    } else {
                        f32::NAN
                    };
                }
            }
        }
        let sample = speeds.iter().copied().step_by((speeds.len() / SPEED_SAMPLES) | 1);
        let usual = median(&mut Vec::from_iter(sample.filter(|&speed| speed > 0.0)));
        (Series::new(self.session.frame_times.clone(), speeds), usual)
    }

    fn late_ms(&self) -> Series {
        let timeline = self.playback.timeline();
        let of_life = |&life: &Subject| {
            let news = timeline.news_of(life).iter().map(|&(frame, _)| frame as usize);
            let starved = news.filter(move |&frame| {
                let before = frame.checked_sub(1).and_then(|it| self.playback.moment(life, it));
                before.is_some_and(|it| it.is_starved() && !it.mode.is_some_and(Mode::runs_ahead))
            });
            // A packet is to blame only if the fastest transit would have brought it a frame sooner.
            starved.flat_map(move |frame| {
                let packets =
                    timeline.snapshots_of_frame(frame).map(|it| timeline.link().packets[it]);
                packets.filter(|it| it.order == Order::InOrder).filter_map(move |packet| {
                    let transit_s = packet.transit_s?;
                    (packet.time - transit_s < timeline.frames()[frame - 1].time)
                        .then_some((packet.time, transit_s * 1e3))
                })
            })
        };
        self.lives.iter().flat_map(of_life).collect()
    }

    fn with_prediction(&self, tracks: SubjectTracks) -> SubjectTracks {
        let (playback, timeline) = (self.playback, self.playback.timeline());
        let id =
            self.lives.first().and_then(|&life| timeline.entity(life)).map(|entity| &entity.id);
        let corrections = Vec::from_iter(
            self.lives.iter().flat_map(|&life| playback.corrections(life, 0..usize::MAX)),
        );
        let series = |value: fn(&Corrected) -> Option<f64>| {
            corrections
                .iter()
                .filter_map(|it| Some((timeline.frames().get(it.frame)?.time, value(it)?)))
                .collect()
        };
        let tracks = SubjectTracks {
            rollback_steps: series(|it| it.depth.map(f64::from)),
            correction: series(|it| it.error),
            ..tracks
        };
        let is_held = |event: &Event| matches!(event, Event::Hold(hold) if Some(&hold.id) == id);
        let is_ever_held = timeline.capture().others().iter().any(|it| is_held(&it.event));
        if !is_ever_held && !self.lives.iter().any(|&life| playback.ever_runs_ahead(life)) {
            return tracks;
        }
        let mut path = None;
        SubjectTracks {
            mode: self.of_moments(|life, frame, _| {
                let mode = playback.mode(life, frame)?;
                SubjectTracks::MODES.iter().position(|&it| it == mode).map(|index| index as f64)
            }),
            steps_ahead: self.of_moments(|life, frame, _| playback.steps_ahead(life, frame)),
            error: self.of_moments(|life, frame, moment| {
                path.take_if(|(owner, _)| *owner != life);
                let (_, path) = path.get_or_insert_with(|| (life, timeline.path(life)));
                Some(playback.pos(life, frame)?.distance(path.as_ref()?.at(moment.shown()?)?))
            }),
            ..tracks
        }
    }
}
