//! The work that needs every pose: diagnosis, the replay's distance from the recording, error and pops.

use std::sync::Arc;

use snapscope_core::{
    diagnosis::Diagnosis,
    measure::{Measures, Scoring},
    replay::Fidelity,
};

use super::{Picture, Question, analyst::Performance};
use crate::window::worker::{Desk, Memo};

#[derive(Clone, Default)]
pub struct Review {
    pub diagnosis: Option<Arc<Diagnosis>>,
    pub fidelity: Option<Fidelity>,
    /// For each of [`Picture::takes`].
    pub with_poses: [Option<Measures>; 3],
    /// What those answer, which may be out of date.
    pub measured: Option<Question>,
}

#[derive(Default)]
pub struct Reviewer {
    review: Review,
    diagnosis: Memo<Performance, Arc<Diagnosis>>,
    fidelity: Memo<u64, Option<Fidelity>>,
    with_poses: [Memo<(Performance, Scoring), Option<Measures>>; 3],
}

impl Reviewer {
    pub fn review(&mut self, picture: Arc<Picture>, desk: &Desk<'_, Arc<Picture>, Review>) {
        let (revision, timeline) = (picture.scene.revision, &picture.scene.timeline);
        if picture.runs_ahead {
            self.measure(&picture);
            desk.publish(self.review.clone());
        }
        if desk.is_superseded() && !picture.question.is_live {
            return;
        }
        let recorded = picture.scene.recorded.as_ref();
        let diagnosed = Some(picture.given.clone()).filter(|_| recorded.is_none());
        let diagnose =
            |_| {
                Arc::new(recorded.map_or_else(
                    || Diagnosis::of_timeline(timeline, &picture.given),
                    Diagnosis::of,
                ))
            };
        self.review.diagnosis = Some(self.diagnosis.get((revision, diagnosed), diagnose).clone());
        desk.publish(self.review.clone());

        let fidelity = |_| Fidelity::of_recorded_settings(timeline, 0..usize::MAX);
        self.review.fidelity = *self.fidelity.get(revision, fidelity);
        desk.publish(self.review.clone());
    }

    fn measure(&mut self, picture: &Picture) {
        let settings = [None, picture.question.choices.pinned.clone(), Some(picture.given.clone())];
        let scoring = picture.scoring.clone().with_poses();
        for (slot, (take, settings)) in picture.takes().into_iter().zip(settings).enumerate() {
            let key = ((picture.scene.revision, settings), scoring.clone());
            let measure = |_| take.map(|take| take.playback.measures_by(&scoring));
            self.review.with_poses[slot] = self.with_poses[slot].get(key, measure).clone();
        }
        self.review.measured = Some(picture.question.clone());
    }
}
