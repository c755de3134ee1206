//! What follows from the capture alone, whatever the engine.

use snapscope_core::{
    event::{Event, Tunable, Value},
    playback::Playback,
    timeline::{Subject, Timeline},
    tracks::{SessionTracks, Stage},
};

use crate::figures::{self, plain};

pub struct Scene {
    /// Differs from that of every scene before.
    pub revision: u64,
    pub timeline: Timeline,
    pub recorded: Option<Playback>,
    pub tracks: SessionTracks,
    pub stage: Option<Stage>,
    /// In order of time.
    pub flags: Vec<Flag>,
    /// The settings that the game declared, with their latest values.
    pub tunables: Vec<Tunable>,
    /// The subject to show until the user picks one.
    pub lead: Option<Subject>,
    pub has_owned: bool,
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    /// The subjects that live in each of [`ACTS`] equal parts of the frames.
    casts: Vec<Vec<Subject>>,
}

const ACTS: usize = 128;

/// An event that is drawn across the tracks.
#[derive(Clone, Debug)]
pub struct Flag {
    pub time: f64,
    pub kind: FlagKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlagKind {
    Mark,
    Setting,
    /// Something that breaks the record: a restart, a drop, a loss of focus.
    Break,
}

impl Scene {
    /// `recorded_before` is of an earlier part of the same capture.
    pub fn new(
        revision: u64,
        timeline: Timeline,
        recorded_before: Option<&Playback>,
        is_live: bool,
    ) -> Self {
        let recorded = || match recorded_before {
            Some(before) => before.recorded_further(&timeline),
            None => Playback::recorded(&timeline),
        };
        let (recorded, tracks) = rayon::join(recorded, || SessionTracks::of(&timeline));
        let weight = |&subject: &Subject| {
            let life = timeline.life(subject);
            let scored: usize = life.iter().flat_map(|life| &life.scored).map(|it| it.len()).sum();
            let is_remote =
                timeline.entity(subject).is_none_or(|it| !it.is_owned() && !it.samples.is_empty());
            // A file shows off its prediction. A live game is first watched for stutter.
            let runs_ahead = recorded.as_ref().is_some_and(|it| it.ever_runs_ahead(subject));
            std::cmp::Reverse((is_remote, runs_ahead != is_live, scored))
        };
        Self {
            revision,
            lead: timeline.subjects().min_by_key(weight),
            stage: Stage::of(timeline.capture()),
            flags: flags(&timeline),
            tunables: tunables(&timeline),
            warnings: timeline
                .capture()
                .warnings()
                .iter()
                .map(|it| plain(&it.to_string()))
                .collect(),
            has_owned: timeline.capture().entities().iter().any(|it| it.is_owned()),
            facts: figures::facts(&timeline),
            casts: casts(&timeline),
            timeline,
            recorded,
            tracks,
        }
    }

    /// The subjects that are alive in a frame, found without a look at all who ever lived.
    pub fn alive_in(&self, frame: usize) -> impl Iterator<Item = Subject> {
        let cast = self.casts[act_of(frame, &self.timeline)].iter().copied();
        cast.filter(move |&it| {
            self.timeline.life(it).is_some_and(|life| life.frames.contains(&frame))
        })
    }
}

fn act_of(frame: usize, timeline: &Timeline) -> usize {
    (frame / timeline.frames().len().div_ceil(ACTS).max(1)).min(ACTS - 1)
}

fn casts(timeline: &Timeline) -> Vec<Vec<Subject>> {
    let mut casts = vec![Vec::new(); ACTS];
    for (subject, life) in timeline.subjects().filter_map(|it| Some((it, timeline.life(it)?))) {
        let acts = act_of(life.frames.start, timeline)..=act_of(life.frames.end, timeline);
        acts.for_each(|act| casts[act].push(subject));
    }
    casts
}

fn flags(timeline: &Timeline) -> Vec<Flag> {
    let events = timeline.capture().others().iter().filter_map(|logged| {
        let (kind, text) = match &logged.event {
            Event::Mark(mark) if mark.text.is_empty() => (FlagKind::Mark, "Mark".into()),
            Event::Mark(mark) => (FlagKind::Mark, mark.text.clone()),
            Event::Setting(it) if it.value != Value::Unset => {
                (FlagKind::Setting, format!("{} = {}", it.key, it.value))
            }
            Event::Dropped(_) => (FlagKind::Break, "recorder dropped events".into()),
            Event::Focus(it) => {
                (FlagKind::Break, if it.focused { "in front" } else { "in the background" }.into())
            }
            _ => return None,
        };
        let time = timeline.runs()[logged.run].time_of(logged.event.at());
        Some(Flag { time, kind, text: plain(&text) })
    });
    let restarts = timeline.runs()[1..].iter().map(|run| (run.start_time, "restart"));
    let lead_in = timeline.capture().header().lead_in.map(|time| (time, "end of lead-in"));
    let breaks = restarts.chain(lead_in).map(|(time, text)| Flag {
        time,
        kind: FlagKind::Break,
        text: text.into(),
    });
    let mut flags: Vec<_> = breaks.chain(events).collect();
    flags.sort_by(|a, b| a.time.total_cmp(&b.time));
    flags
}

fn tunables(timeline: &Timeline) -> Vec<Tunable> {
    /// More would not fit on any screen.
    const MAX_TUNABLES: usize = 256;
    let mut tunables = Vec::<Tunable>::new();
    for logged in timeline.capture().others().iter() {
        match &logged.event {
            Event::Tunable(new) => match tunables.iter().position(|it| it.key == new.key) {
                Some(index) => tunables[index] = new.clone(),
                None if tunables.len() < MAX_TUNABLES => tunables.push(new.clone()),
                None => {}
            },
            Event::Setting(setting) => {
                let known = tunables.iter_mut().filter(|it| it.key == setting.key);
                known.for_each(|it| it.value = setting.value.clone());
            }
            _ => {}
        }
    }
    tunables
}
