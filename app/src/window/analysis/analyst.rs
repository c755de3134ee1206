//! Turns a capture and settings into tracks and figures, redoing only what a change has touched.

use std::sync::Arc;

use snapscope_core::{
    engine::Settings,
    link::LinkFigures,
    measure::{Measures, Scoring},
    playback::Playback,
    replay::Replay,
    timeline::{Subject, Timeline},
    tracks::SubjectTracks,
};

use super::{Picture, Question, Scene, Span, picture::Take, question::Reading};
use crate::window::{view::LIVE_SPAN_S, worker::Memo};

/// A replay on poses looks for a newer request after about this many.
const POSES_PER_STEP: usize = 200_000;
/// A preview covers at most this much around the cursor, after a warm-up.
const PREVIEW_S: f64 = 20.0;
const PREVIEW_WARM_UP_S: f64 = 3.0;

#[derive(Default)]
pub struct Analyst {
    revision: u64,
    reading: Option<Reading>,
    scene: Memo<(Reading, usize), Result<Arc<Scene>, String>>,
    link: Memo<(u64, Span), Arc<LinkFigures>>,
    replays: [Memo<(Reading, Settings), Replayed>; 2],
    takes: [Taker; 3],
}

struct Replayed {
    replay: Replay,
    revision: u64,
    is_whole: bool,
}

impl Replayed {
    /// Runs to the end. Only a replay on poses is slow enough to be worth stopping.
    fn finish(&mut self, frames_per_step: usize, goes_on: impl Fn() -> bool) -> Option<Playback> {
        let step = if self.replay.needs_poses() { frames_per_step } else { usize::MAX };
        let mut end_frame = step;
        while !self.replay.run_to(end_frame) {
            goes_on().then(|| end_frame += step)?;
        }
        self.is_whole = true;
        Some(self.replay.playback().clone())
    }
}

/// The scene's revision, and the settings unless it is the recording.
pub(super) type Performance = (u64, Option<Settings>);

#[derive(Default)]
struct Taker {
    tracks: Memo<(Performance, Option<Subject>), Arc<SubjectTracks>>,
    whole: Memo<(Performance, f64), Measures>,
}

impl Analyst {
    pub fn answer(
        &mut self,
        question: &Question,
        publish: &(dyn Fn(Result<Arc<Picture>, String>) + Sync),
        is_superseded: &(dyn Fn() -> bool + Sync),
    ) {
        let scene = match self.scene(question) {
            Ok(scene) => scene,
            Err(error) => return publish(Err(error)),
        };
        let timeline = &scene.timeline;
        let given = question.choices.given.clone().unwrap_or(timeline.likeliest_engine().into());
        let frames_per_step = POSES_PER_STEP / timeline.capture().entities().len().clamp(1, 1000);
        let is_long = timeline.frames().len() > 4 * frames_per_step;
        let replayed = self.replayed(0, question, &scene, &given);
        let (notes, needs_poses) = (replayed.replay.notes(), replayed.replay.needs_poses());
        if is_long && needs_poses && !replayed.is_whole {
            let preview = preview(timeline, &given, question.cursor);
            let picture = self.picture(question, &scene, &given, preview, None, true);
            publish(Ok(Arc::new(Picture { notes: notes.clone(), runs_ahead: true, ..picture })));
        }
        // New data supersedes every question on a live capture, so there it cannot mean "stop".
        let goes_on = || question.is_live || !is_superseded();
        let mut finish = |slot, settings| {
            self.replayed(slot, question, &scene, settings).finish(frames_per_step, goes_on)
        };
        let Some(replay) = finish(0, &given) else { return };
        let pinned = question.choices.pinned.as_ref().and_then(|settings| finish(1, settings));
        let pin_needs_poses = question
            .choices
            .pinned
            .as_ref()
            .is_some_and(|it| self.replayed(1, question, &scene, it).replay.needs_poses());
        let picture = self.picture(question, &scene, &given, replay, pinned, false);
        publish(Ok(Arc::new(Picture {
            notes,
            runs_ahead: needs_poses || pin_needs_poses,
            ..picture
        })));
    }

    fn scene(&mut self, question: &Question) -> Result<Arc<Scene>, String> {
        let has_grown = self.reading.replace(question.reading()) == Some(question.reading());
        let make = |before: Option<Result<Arc<Scene>, String>>| {
            let capture = question.choices.changes.apply(&question.delivery.capture);
            let capture = capture.map_err(|error| format!("Cannot simulate this: {error}"))?;
            let timeline = Timeline::with_fps(capture, question.fps);
            let timeline =
                timeline.map_err(|error| format!("Cannot replay this capture: {error}"))?;
            let before = before.and_then(Result::ok).filter(|_| has_grown);
            self.revision += 1;
            Ok(Arc::new(Scene::new(
                self.revision,
                timeline,
                before.as_ref().and_then(|it| it.recorded.as_ref()),
                question.is_live,
            )))
        };
        self.scene.get((question.reading(), question.event_count()), make).clone()
    }

    /// The replay for these settings, which may not have run yet.
    fn replayed(
        &mut self,
        slot: usize,
        question: &Question,
        scene: &Scene,
        settings: &Settings,
    ) -> &mut Replayed {
        let replayed =
            self.replays[slot].get((question.reading(), settings.clone()), |_| Replayed {
                replay: Replay::begin(&scene.timeline, settings, 0),
                revision: scene.revision,
                is_whole: false,
            });
        if std::mem::replace(&mut replayed.revision, scene.revision) != scene.revision {
            replayed.replay.extend(&scene.timeline);
        }
        replayed
    }

    fn picture(
        &mut self,
        question: &Question,
        scene: &Arc<Scene>,
        given: &Settings,
        replay: Playback,
        pinned: Option<Playback>,
        is_preview: bool,
    ) -> Picture {
        let timeline = &scene.timeline;
        let subject = question.subject.filter(|&it| timeline.life(it).is_some()).or(scene.lead);
        let times = match &question.span {
            Span::All => None,
            Span::Recent => Some(timeline.duration_s() - LIVE_SPAN_S..f64::INFINITY),
            Span::Selection(times) => Some(times.clone()),
        };
        let whole = Scoring::new().smoothness(question.choices.smoothness);
        let scoring = times.clone().map_or(whole.clone(), |times| whole.clone().within(times));
        let take = |taker: &mut Taker, playback: Playback, settings: Option<&Settings>| {
            let performance = (scene.revision, settings.cloned());
            let tracks = |_| {
                Arc::new(
                    subject
                        .map(|it| SubjectTracks::of(&playback, it, &scene.tracks))
                        .unwrap_or_default(),
                )
            };
            let (tracks, of_whole) = rayon::join(
                || taker.tracks.get((performance.clone(), subject), tracks).clone(),
                || {
                    taker
                        .whole
                        .get((performance.clone(), question.choices.smoothness), |_| {
                            playback.measures_by(&whole)
                        })
                        .clone()
                },
            );
            let measures =
                if times.is_some() { playback.measures_by(&scoring) } else { of_whole.clone() };
            Take { playback, tracks, whole: of_whole, measures }
        };
        let [for_recorded, for_replay, for_pinned] = &mut self.takes;
        let for_replay = if is_preview { &mut Taker::default() } else { for_replay };
        let link = |_| {
            Arc::new(
                times
                    .clone()
                    .map_or(timeline.link().figures.clone(), |it| timeline.link().figures_in(it)),
            )
        };
        Picture {
            question: question.clone(),
            scene: scene.clone(),
            given: given.clone(),
            subject,
            lives: subject.map(|it| timeline.lives_of(it)).unwrap_or_default(),
            link: self.link.get((scene.revision, question.span.clone()), link).clone(),
            recorded: scene.recorded.clone().map(|it| take(for_recorded, it, None)),
            replay: take(for_replay, replay, Some(given)),
            pinned: pinned.map(|it| take(for_pinned, it, question.choices.pinned.as_ref())),
            scoring,
            is_preview,
            notes: Vec::new(),
            runs_ahead: false,
        }
    }
}

fn preview(timeline: &Timeline, settings: &Settings, cursor: f64) -> Playback {
    let frames =
        timeline.frames_in(cursor - PREVIEW_S / 2.0 - PREVIEW_WARM_UP_S..cursor + PREVIEW_S / 2.0);
    let mut replay = Replay::begin(timeline, settings, frames.start);
    replay.run_to(frames.end);
    replay.playback().clone()
}
