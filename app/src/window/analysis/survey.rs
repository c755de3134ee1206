//! What else could be had: the bound, and each engine's trade of delay against stutter.

use std::{collections::BTreeMap, sync::Arc};

use snapscope_core::{
    engine::{Engine, Role, Settings},
    event::Value,
    measure::Measures,
    playback::Playback,
    replay::Replay,
    tracks::{Series, SubjectTracks},
    tuning::{self, Trial},
};

use super::Picture;
use crate::window::worker::{Desk, Memo};

/// An engine that works on poses gets a curve only up to this many of them, and only while it is chosen.
const MAX_POSES: usize = 500_000;

type Curve = Arc<[Trial]>;

#[derive(Clone, Default)]
pub struct Survey {
    /// By engine name.
    pub curves: BTreeMap<&'static str, Curve>,
    pub bound_curve: Arc<[Measures]>,
    /// The bound's delay for the selected subject.
    pub bound_delay_ms: Arc<Series>,
}

#[derive(Default)]
pub struct Surveyor {
    survey: Survey,
    bound: Memo<(u64, f64), Playback>,
    bound_curve: Memo<u64, Arc<[Measures]>>,
    curves: BTreeMap<&'static str, Memo<(u64, Settings), Curve>>,
}

impl Surveyor {
    pub fn survey(&mut self, picture: Arc<Picture>, desk: &Desk<'_, Arc<Picture>, Survey>) {
        let (scene, smoothness) = (&picture.scene, picture.question.choices.smoothness);
        let (revision, timeline) = (scene.revision, &scene.timeline);
        let bound = self.bound.get((revision, smoothness), |_| tuning::bound(timeline, smoothness));
        let delay_ms = picture.subject.map(|it| SubjectTracks::delay_of(bound, it, &scene.tracks));
        self.survey.bound_delay_ms = Arc::new(delay_ms.unwrap_or_default());
        self.trace(&picture, picture.given.clone());
        self.survey.bound_curve =
            self.bound_curve.get(revision, |_| tuning::bound_curve(timeline).into()).clone();
        desk.publish(self.survey.clone());

        for engine in Engine::all().filter(|&engine| engine != picture.given.engine()) {
            if desk.is_superseded() {
                return;
            }
            self.trace(&picture, engine.into());
        }
        desk.publish(self.survey.clone());
    }

    fn trace(&mut self, picture: &Picture, mut settings: Settings) {
        let (engine, timeline) = (settings.engine(), &picture.scene.timeline);
        // The main setting moves along the curve, and so does not change it.
        for main in engine.settings().filter(|spec| spec.role == Role::Main) {
            let _ = settings.set(main.key, Value::Unset);
        }
        let poses: usize =
            timeline.subjects().filter_map(|it| timeline.life(it)).map(|it| it.frames.len()).sum();
        let is_affordable = engine == picture.given.engine() && poses <= MAX_POSES;
        if !is_affordable && Replay::begin(timeline, &settings, 0).needs_poses() {
            self.survey.curves.remove(engine.name);
            return;
        }
        let trace =
            |_| tuning::curve(timeline, &settings, picture.question.choices.smoothness).into();
        let curve = self
            .curves
            .entry(engine.name)
            .or_default()
            .get((picture.scene.revision, settings.clone()), trace);
        self.survey.curves.insert(engine.name, curve.clone());
    }
}
