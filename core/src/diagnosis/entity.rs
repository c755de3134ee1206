//! Diagnoses each entity by itself: finds its episodes, and attributes each to a cause.

use rayon::prelude::*;

use super::{
    attribute::{attribute, missing_fields},
    events::{self, Event},
    features::{self, Episode, Features, Habits, PooledHabits},
};
use crate::{
    measure::Freeze,
    observe::{Motion, RunContext, StreamStats},
    playback::Playback,
    timeline::Subject,
};

/// What came of looking at one entity.
pub(super) struct EntityResult {
    pub subject: Subject,
    pub events: Vec<Event>,
    /// For how long it was seen to move.
    pub moving_s: f64,
    /// The stutter of its clock, and the part of that in trims that nobody could see.
    pub stutter_s: (f64, f64),
    /// How far the recorded clock is always ahead of what is drawn, where nothing else accounts for that.
    pub clock_lead_s: Option<f64>,
    pub is_in_other_space: bool,
    pub is_polled: bool,
}

/// The result of every entity that is judged, and the events of the whole picture.
pub(super) fn diagnose_all(
    playback: &Playback,
    freezes: &[Freeze],
) -> (Vec<EntityResult>, Vec<Event>) {
    let mut results = Vec::new();
    let mut events = Vec::new();
    for run in RunContext::all_of(playback) {
        let pooled = PooledHabits::new(&run);
        let diagnose = |&subject: &Subject| {
            Motion::new(&run, subject, freezes, usize::MAX).map(|motion| diagnose(&motion, &pooled))
        };
        results.par_extend(run.subjects.par_iter().filter_map(diagnose));
        events.extend(attributed(&features::of_picture(&run), &run, None, &Habits::default()));
    }
    (results, events)
}

fn diagnose(motion: &Motion<'_>, pooled: &PooledHabits<'_>) -> EntityResult {
    let is_in_other_space = motion.is_in_other_space();
    let habits = Habits::of_entity(motion, pooled);
    let episodes =
        if is_in_other_space { Vec::new() } else { features::of_entity(motion, &habits) };
    EntityResult {
        subject: motion.subject,
        events: attributed(&episodes, motion.run, Some(motion), &habits),
        moving_s: if is_in_other_space { 0.0 } else { motion.moving_s },
        stutter_s: motion.stutter_s(),
        clock_lead_s: habits.clock_lead_s(motion),
        is_in_other_space,
        is_polled: motion.run.is_polled,
    }
}

fn attributed(
    episodes: &[Episode],
    run: &RunContext<'_>,
    motion: Option<&Motion<'_>>,
    habits: &Habits,
) -> Vec<Event> {
    let missing = missing_fields(run, motion);
    let no_stream = StreamStats::default();
    let stream = motion.map_or(&no_stream, Motion::stream);
    let event = |episode: &Episode| {
        let features = Features { episode, habits, stream, run };
        Some(Event::new(
            &features,
            attribute(&features, &missing)?,
            motion.map(|motion| motion.subject),
        ))
    };
    // Merging them at once keeps an entity that stutters for an hour small.
    events::merge(episodes.iter().filter_map(event).collect())
}
