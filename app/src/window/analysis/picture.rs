//! What the window can show.

use std::sync::Arc;

use snapscope_core::{
    DVec3,
    engine::Settings,
    link::LinkFigures,
    measure::{Measures, Scoring},
    playback::Playback,
    timeline::Subject,
    tracks::SubjectTracks,
};

use super::{Question, Scene};

/// The answer to a question.
pub struct Picture {
    pub question: Question,
    pub scene: Arc<Scene>,
    /// The settings that were given, and for which engine.
    pub given: Settings,
    pub subject: Option<Subject>,
    /// All the lives of the subject's id.
    pub lives: Vec<Subject>,
    pub scoring: Scoring,
    pub link: Arc<LinkFigures>,
    pub recorded: Option<Take>,
    pub replay: Take,
    pub pinned: Option<Take>,
    /// The replay covers only the part around the cursor, and the rest follows.
    pub is_preview: bool,
    /// What the replay had to assume.
    pub notes: Vec<&'static str>,
    /// Whether a replay may draw ahead of the server.
    pub runs_ahead: bool,
}

/// One playback, as the window shows it.
#[derive(Clone)]
pub struct Take {
    pub playback: Playback,
    pub tracks: Arc<SubjectTracks>,
    /// Of the whole capture.
    pub whole: Measures,
    /// Of the question's span.
    pub measures: Measures,
}

impl Picture {
    /// The recording, the pinned replay and the current one: from the back to the front.
    pub fn takes(&self) -> [Option<&Take>; 3] {
        [self.recorded.as_ref(), self.pinned.as_ref(), Some(&self.replay)]
    }

    /// What the game showed, or where that is not known, the replay.
    pub fn truest(&self) -> &Take {
        self.recorded.as_ref().unwrap_or(&self.replay)
    }

    /// Where an entity is in a frame: as recorded, or else as replayed.
    pub fn pos(&self, subject: Subject, frame: usize) -> Option<DVec3> {
        self.truest()
            .playback
            .pos(subject, frame)
            .or_else(|| self.replay.playback.pos(subject, frame))
    }

    /// The life of the selected id in a frame.
    pub fn subject_in(&self, frame: usize) -> Option<Subject> {
        let is_alive = |&life: &Subject| {
            self.scene.timeline.life(life).is_some_and(|it| it.frames.contains(&frame))
        };
        self.lives.iter().copied().rfind(is_alive)
    }
}
