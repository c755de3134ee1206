//! Fits the general model to a game that runs none of our engines.

use std::sync::Arc;

use snapscope_core::{
    capture::Capture,
    fit::{FitError, Fitter, settled_since},
    timeline::Timeline,
};

use super::{
    executor::TaskKind,
    result::AnalysisResult,
    worker::{Worker, WorkerHandle},
};
use crate::{kinds::Kinds, window::state::GameModel};

/// A live game is first fitted after this long, since less play says little. A change of its delay
/// starts the count again.
const FIRST_LIVE_FIT_S: f64 = 8.0;
/// It is fitted again each time that it has doubled in length, or grown by this much.
const LIVE_REFIT_S: f64 = 60.0;

#[derive(Default)]
pub struct FitWorker {
    /// The generation of the capture, the kinds that were left out and the time from which it was fitted;
    /// and how long it had run since.
    fitted: Option<((u64, Kinds, f64), f64)>,
}

/// Whether there is a game to fit the model to.
pub fn can_be_fitted(result: &AnalysisResult) -> bool {
    let has_what_if = !result.request.choices.what_if.is_empty();
    // A what-if drops what the game drew, so only the frames that were loaded can tell.
    let has_drawn = result.recorded.is_some()
        || (has_what_if && !result.request.loaded.capture.frames().is_empty());
    has_drawn && result.timeline().recorded_engine().is_none()
}

impl Worker for FitWorker {
    type Request = Arc<AnalysisResult>;
    type Answer = Result<Arc<GameModel>, FitError>;
    const KIND: TaskKind = TaskKind::Slow;

    fn answer(&mut self, result: Arc<AnalysisResult>, handle: &WorkerHandle<Self>) {
        let request = &result.request;
        let start_s = if request.is_live { settled_since(result.timeline()).max(0.0) } else { 0.0 };
        let key = (request.loaded.generation, request.choices.left_out_kinds.clone(), start_s);
        let duration_s = result.timeline().duration_s() - start_s;
        let due_s = match self.fitted.as_ref().filter(|(fitted, _)| *fitted == key) {
            Some(&(_, fitted_s)) if request.is_live => fitted_s + fitted_s.min(LIVE_REFIT_S),
            Some(_) => return,
            None if request.is_live => FIRST_LIVE_FIT_S,
            None => 0.0,
        };
        if duration_s >= due_s {
            self.fitted = Some((key, duration_s));
            handle.publish(fitted_to(&result).map(Arc::new));
        }
    }
}

fn fitted_to(result: &AnalysisResult) -> Result<GameModel, FitError> {
    let fitter = Fitter::new().general_only();
    let request = &result.request;
    if let Some(recorded) =
        result.capture.recorded.as_ref().filter(|_| request.choices.what_if.is_empty())
    {
        return Ok(GameModel {
            fit: fitter.run_on_recorded(recorded)?,
            timeline: result.timeline().clone(),
        });
    }
    let timeline = Timeline::with_fps(Capture::clone(&request.loaded.capture), request.fps)
        .map_err(|_| FitError::NothingDrawn)?
        .leaving_out(result.timeline().left_out_kinds());
    Ok(GameModel { fit: fitter.run(std::slice::from_ref(&timeline))?, timeline })
}
