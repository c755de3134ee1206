//! Everything that the window shows is worked out here, on three threads.
//!
//! The `analyst` answers a slider at once. What may come a moment later is left to `review`
//! (diagnosis, and the figures that need poses) and `survey` (the trade-off curves).

mod analyst;
mod picture;
mod question;
mod review;
mod scene;
mod survey;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use egui::Context;

use self::analyst::Analyst;
pub use self::{
    picture::Picture,
    question::{Question, Span},
    review::Review,
    scene::{Flag, FlagKind, Scene},
    survey::Survey,
};
use super::worker::Worker;

/// While a capture grows, a slow worker rests this many times as long as it worked.
const REST_RATIO: u32 = 3;

pub struct Analysis {
    analyst: Worker<Question, Result<Arc<Picture>, String>>,
    asked: Option<Question>,
    pub picture: Option<Arc<Picture>>,
    pub error: Option<String>,
    pub review: Paced<Review>,
    pub survey: Paced<Survey>,
}

/// A worker that follows the analyst's pictures, as often as it can afford.
pub struct Paced<Answer> {
    worker: Worker<Arc<Picture>, Answer>,
    pub answer: Answer,
    asked: Option<(Arc<Picture>, Instant)>,
    rests_until: Option<Instant>,
    least_rest: Duration,
}

impl Analysis {
    pub fn new(ctx: &Context) -> Self {
        let (mut reviewer, mut surveyor) =
            (review::Reviewer::default(), survey::Surveyor::default());
        let mut analyst = Analyst::default();
        // In a common pool, a slider would wait behind a diagnosis, and that behind the curves.
        let pool = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .expect("the system can start a thread")
        };
        let cores = rayon::current_num_threads();
        let (analysts, surveyors) = (pool(cores), pool(cores.div_ceil(2)));
        Self {
            analyst: Worker::spawn("analyst", ctx, move |question, desk| {
                let publish = |answer| desk.publish(answer);
                analysts.install(|| analyst.answer(&question, &publish, &|| desk.is_superseded()));
            }),
            asked: None,
            picture: None,
            error: None,
            review: Paced::new(
                Worker::spawn("review", ctx, move |it, desk| reviewer.review(it, desk)),
                1,
            ),
            survey: Paced::new(
                Worker::spawn("survey", ctx, move |it, desk| {
                    surveyors.install(|| surveyor.survey(it, desk))
                }),
                4,
            ),
        }
    }

    pub fn ask(&mut self, question: Question) {
        if self.asked.as_ref().is_none_or(|asked| !asked.is_same(&question)) {
            self.analyst.ask(self.asked.insert(question).clone());
        }
    }

    /// Takes what has been worked out. The slow work waits for as long as a file `is_loading`.
    pub fn poll(&mut self, ctx: &Context, is_loading: bool) {
        match self.analyst.take() {
            Some(Ok(picture)) => (self.picture, self.error) = (Some(picture), None),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        if let Some(picture) = self.picture.as_ref().filter(|it| !it.is_preview && !is_loading) {
            self.review.follow(picture, ctx);
            self.survey.follow(picture, ctx);
        }
        if self.has_crashed() {
            self.error = Some("The analysis crashed, so some of this is stale. That is a bug in snapscope; please report it.".into());
        }
    }

    pub fn has_crashed(&self) -> bool {
        self.analyst.has_crashed || self.review.worker.has_crashed || self.survey.worker.has_crashed
    }

    pub fn is_busy(&self) -> bool {
        self.analyst.is_busy() || self.review.worker.is_busy() || self.survey.worker.is_busy()
    }
}

impl<Answer: Default + Send + 'static> Paced<Answer> {
    fn new(worker: Worker<Arc<Picture>, Answer>, least_rest_s: u64) -> Self {
        let least_rest = Duration::from_secs(least_rest_s);
        Self { worker, answer: Answer::default(), asked: None, rests_until: None, least_rest }
    }

    fn follow(&mut self, picture: &Arc<Picture>, ctx: &Context) {
        if let Some(answer) = self.worker.take() {
            self.answer = answer;
        }
        let now = Instant::now();
        if let Some((asked, asked_at)) = &self.asked {
            if !self.worker.is_busy() {
                let rest = ((now - *asked_at) * REST_RATIO).max(self.least_rest);
                self.rests_until.get_or_insert(now + rest);
            }
            let has_only_grown = asked.question.is_same_but_for_growth(&picture.question)
                && picture.question.is_live;
            let rest = self
                .rests_until
                .map_or(self.least_rest, |until| until.saturating_duration_since(now));
            if Arc::ptr_eq(asked, picture) {
                return;
            } else if has_only_grown && !rest.is_zero() {
                return ctx.request_repaint_after(rest);
            }
        }
        (self.asked, self.rests_until) = (Some((picture.clone(), now)), None);
        self.worker.ask(picture.clone());
    }
}
