//! Finds what a player could see, measures its damage, and describes it in named numbers. Nothing
//! here names a cause.
//!
//! Each file looks for one kind of [`Episode`] in an entity's [`Motion`], or for one kind of habit.

mod camera;
mod clocks;
mod glitches;
mod habits;
mod lag;
mod misplaced;
mod pulls;
mod response;
mod rotation;
mod samples;
mod smoothing;
mod wait;

use std::ops::Range;

use self::{
    glitches::BadSteps,
    lag::{Lag, Swing},
    misplaced::{Flight, Rest},
    samples::{Dither, RoughSamples},
    wait::Wait,
};
pub(super) use self::{
    habits::{Habits, PooledHabits},
    pulls::{Parting, PullFeatures, distance},
};
use super::Symptom;
use crate::{
    observe::{Motion, RunContext, StreamStats},
    timeline::{LONG_FRAME_EXTRA_S, LongFrame},
};

/// With longer frames than this, the frames themselves are the fault.
const SLIDE_SHOW_S: f64 = 0.2;

/// One thing that could be seen, of one entity or of the whole picture.
#[derive(Debug)]
pub(super) struct Episode {
    /// On the receiver's clock.
    pub ats: Range<f64>,
    /// How long it froze, or how far it was off in seconds of movement.
    pub size_s: f64,
    /// The movement that was frozen, skipped or misplaced, weighed by how much a player would notice.
    pub damage_s: f64,
    pub detail: Detail,
}

/// The kinds of episode, each with the numbers that describe it.
#[derive(Debug)]
pub(super) enum Detail {
    LongFrame(LongFrame),
    /// Every frame takes so long that the picture is a slide show.
    SlowFrames,
    /// Drawn steps that do not match the path.
    BadSteps(Box<BadSteps>, Symptom),
    /// Steps that are each too little off to count, but are so all the time.
    Tremor,
    /// The path itself is uneven.
    RoughSamples(Box<RoughSamples>),
    /// At rest, the position flips between two values.
    Dither(Dither),
    Lag(Lag),
    Swing(Swing),
    /// The pose trails the interpolator's output.
    Trailing,
    /// A teleport is drawn on its way, or more than once.
    Flight(Flight),
    /// It rests away from its last sample, while it is not sent.
    RestsAmiss(Rest),
    /// A rider is off its place on its parent.
    OffParent,
    /// It is smooth in the world, and jerks on screen in this share of frames.
    Judder(f64),
    /// It turns this many radians more than its samples do.
    ExcessTurn(f64),
    /// It turns too little for its recorded spin.
    LostSpin,
}

impl Episode {
    /// An entity's episode in some of its frames, unless none of them is judged.
    fn new(
        motion: &Motion<'_>,
        frames: Range<usize>,
        size_s: f64,
        damage_s: f64,
        detail: Detail,
    ) -> Option<Self> {
        let mut judged = motion.frames[frames].iter().filter(|frame| frame.is_judged);
        let first = judged.next()?;
        let ats = first.at - first.step_s..judged.next_back().unwrap_or(first).at;
        Some(Self { ats, size_s, damage_s: damage_s * motion.prominence(first), detail })
    }

    /// What it looks like to a player.
    pub fn symptom(&self) -> Symptom {
        match self.detail {
            Detail::LongFrame(long) if !long.is_in_background => Symptom::LongFrame,
            Detail::LongFrame(_) | Detail::SlowFrames => Symptom::Pause,
            Detail::BadSteps(_, symptom) => symptom,
            Detail::Tremor | Detail::RoughSamples(_) | Detail::Swing(_) => Symptom::UnevenSpeed,
            Detail::Dither(_) | Detail::Judder(_) => Symptom::Judder,
            Detail::Lag(_) | Detail::Trailing => Symptom::Lag,
            Detail::Flight(_) | Detail::RestsAmiss(_) | Detail::OffParent => Symptom::OffPath,
            Detail::ExcessTurn(_) | Detail::LostSpin => Symptom::WrongRotation,
        }
    }

    /// Whether it is worth reporting only if some cause explains it. These kinds are found by
    /// statistics that honest movement can also meet.
    pub fn needs_a_cause(&self) -> bool {
        !matches!(self.detail, Detail::BadSteps(..) | Detail::LongFrame(_))
    }
}

/// All that a cause is told.
pub(super) struct Features<'a> {
    pub episode: &'a Episode,
    /// What the game usually does with this entity.
    pub habits: &'a Habits,
    pub stream: &'a StreamStats,
    pub run: &'a RunContext<'a>,
}

impl Features<'_> {
    pub fn is_slide_show(&self) -> bool {
        self.run.run.usual_frame_s > Some(SLIDE_SHOW_S)
    }

    pub fn steps(&self) -> Option<&BadSteps> {
        let Detail::BadSteps(steps, _) = &self.episode.detail else { return None };
        Some(steps)
    }

    /// Bad steps that came although frames were steady and samples were at hand.
    pub fn steps_with_samples(&self) -> Option<&BadSteps> {
        self.steps().filter(|steps| steps.long_frame.is_none() && !steps.has_starved())
    }

    /// Whether the speed was uneven while frames and packets came as they usually do.
    pub fn is_uneven_on_a_usual_link(&self) -> bool {
        match &self.episode.detail {
            Detail::BadSteps(steps, _) => !steps.is_disturbed() && !steps.is_stuck(),
            detail => matches!(detail, Detail::Swing(_)),
        }
    }

    /// The wait for a sample that set bad steps off.
    pub fn wait(&self) -> Option<&Wait> {
        self.steps()?.wait.as_ref()
    }

    /// The same, if the entity ran out of samples in it.
    pub fn underrun(&self) -> Option<&Wait> {
        self.wait().filter(|wait| wait.has_starved)
    }

    /// The long frame that this is, or that set it off.
    pub fn long_frame(&self) -> Option<LongFrame> {
        match &self.episode.detail {
            Detail::LongFrame(long) => Some(*long),
            _ => self.steps()?.long_frame,
        }
    }

    pub fn rough_samples(&self) -> Option<&RoughSamples> {
        let Detail::RoughSamples(rough) = &self.episode.detail else { return None };
        Some(rough)
    }

    pub fn lag(&self) -> Option<&Lag> {
        let Detail::Lag(lag) = &self.episode.detail else { return None };
        Some(lag)
    }
}

/// The episodes of the whole picture.
pub(super) fn of_picture(run: &RunContext<'_>) -> Vec<Episode> {
    let frames = &run.timeline().frames()[..run.run.frames.end];
    let judged_ats = run.run.scored_from_at..frames.last().map_or(f64::MIN, |last| last.at);
    if run.run.usual_frame_s > Some(SLIDE_SHOW_S) && !judged_ats.is_empty() {
        let damage_s = judged_ats.end - judged_ats.start;
        let detail = Detail::SlowFrames;
        return vec![Episode { ats: judged_ats, size_s: run.frame_s, damage_s, detail }];
    }
    Vec::from_iter(run.long_frames().iter().filter(|long| long.is_judged).map(|&long| Episode {
        ats: frames[long.frame - 1].at..frames[long.frame].at,

        size_s: long.length_s,
        damage_s: (long.length_s - run.frame_s - LONG_FRAME_EXTRA_S).max(0.0),
        detail: Detail::LongFrame(long),
    }))
}

/// Every episode of one entity.
pub(super) fn of_entity(motion: &Motion<'_>, habits: &Habits) -> Vec<Episode> {
    let swings = lag::swings(motion);
    let mut episodes = glitches::all(motion, habits, &swings);
    episodes.extend(swings);
    episodes.extend(glitches::tremor(motion));
    episodes.extend(lag::needless(motion, habits));
    episodes.extend(rotation::wrong_turns(motion));
    if motion.has_poses {
        episodes.extend(samples::rough(motion));
        episodes.extend(misplaced::all(motion, habits));
        episodes.extend(camera::judder(motion));
    }
    episodes
}
