//! What else could be had: the bound, and each engine's trade of delay against stutter.

use std::{collections::BTreeMap, sync::Arc};

use snapscope_core::{
    engine::{Engine, Settings},
    measure::Measures,
    playback::Playback,
    replay::Replay,
    timeline::Timeline,
    tracks::{TrackId, Tracks},
    tuning::{self, Trial},
};

use super::{
    executor::TaskKind,
    memo::Memo,
    result::AnalysisResult,
    worker::{Worker, WorkerHandle},
};

/// An engine that works on poses is slow. It gets a curve only while it is the chosen one, and only
/// on a capture with at most this many poses.
const MAX_POSES: usize = 500_000;

/// An engine's trials, as its main setting moves.
type Curve = Arc<[Trial]>;

#[derive(Clone, Default)]
pub struct TradeOffs {
    /// By engine name.
    pub curves: BTreeMap<&'static str, Curve>,
    pub bound_curve: Arc<[Measures]>,
    /// The bound's delay, for the result's subject.
    pub bound_tracks: Arc<Tracks>,
}

#[derive(Default)]
pub struct TradeOffWorker {
    latest: TradeOffs,
    /// By revision and smoothness.
    bound: Memo<(u64, f64), Playback>,
    /// By revision.
    bound_curve: Memo<u64, Arc<[Measures]>>,
    /// By engine name, and then by revision.
    curves: BTreeMap<&'static str, Memo<(u64, Settings), Curve>>,
}

impl Worker for TradeOffWorker {
    type Request = Arc<AnalysisResult>;
    type Answer = TradeOffs;
    const KIND: TaskKind = TaskKind::Background;

    fn answer(&mut self, result: Arc<AnalysisResult>, handle: &WorkerHandle<Self>) {
        self.update_bound(&result);
        // The curve of the user's own engine may take a minute.
        if result.settings.engine().is_custom() {
            handle.publish(self.latest.clone());
        }
        self.update_curve(&result, result.settings.clone());
        handle.publish(self.latest.clone());

        // The general model's defaults stand for no game. Its curve stays from when it was last chosen.
        let others = Engine::all().filter(|&engine| engine != result.settings.engine());
        for engine in others.filter(|engine| !engine.is_general()) {
            if handle.is_superseded() {
                return;
            }
            self.update_curve(&result, engine.into());
        }
        handle.publish(self.latest.clone());
    }
}

impl TradeOffWorker {
    fn update_bound(&mut self, result: &AnalysisResult) {
        let timeline = result.timeline();
        let revision = result.capture.revision;
        let smoothness = result.request.choices.smoothness;
        let bound = self.bound.get((revision, smoothness), || tuning::bound(timeline, smoothness));
        let delay_of = |subject| {
            Tracks::one_of_subject(TrackId::Delay, bound, subject, &result.capture.tracks)
        };
        self.latest.bound_tracks = Arc::new(result.subject.map(delay_of).unwrap_or_default());
        let curve = self.bound_curve.get(revision, || tuning::bound_curve(timeline).into());
        self.latest.bound_curve = curve.clone();
    }

    fn update_curve(&mut self, result: &AnalysisResult, mut settings: Settings) {
        let engine = settings.engine();
        let timeline = result.timeline();
        // The main setting moves along the curve, so its value must not make the cached one stale.
        if let Some(main) = settings.main() {
            let _ = settings.set(main.key, *main.range.end());
        }
        let may_be_slow = engine == result.settings.engine() && pose_count(timeline) <= MAX_POSES;
        if !may_be_slow && Replay::begin(timeline, &settings, 0).needs_poses() {
            self.latest.curves.remove(engine.name);
            return;
        }
        let make = || tuning::curve(timeline, &settings, result.request.choices.smoothness).into();
        let memo = self.curves.entry(engine.name).or_default();
        let curve = memo.get((result.capture.revision, settings.clone()), make);
        self.latest.curves.insert(engine.name, curve.clone());
    }
}

fn pose_count(timeline: &Timeline) -> usize {
    let lives = timeline.subjects().filter_map(|subject| timeline.life(subject));
    lives.map(|life| life.frames.len()).sum()
}
