//! The captures of a playtest that are to be tuned for, in memory.

use std::sync::Arc;

use snapscope_core::{
    engine::{Engine, Settings},
    fit::Fitter,
    timeline::Timeline,
};

use crate::{playtest, window::state::GameModel};

pub struct PlaytestCaptures {
    pub names: Arc<[String]>,
    /// There is at least one.
    pub timelines: Arc<[Timeline]>,
    /// How many games their headers name.
    pub game_count: usize,
    /// Of the game, if they are all of one that runs none of our engines.
    pub model: Option<Arc<GameModel>>,
}

impl PlaytestCaptures {
    /// Fits a model to them if it can, which takes a while. `None` if there are none.
    pub fn new(named_timelines: Vec<(String, Timeline)>) -> Option<Self> {
        let (names, timelines): (Vec<_>, Vec<_>) = named_timelines.into_iter().unzip();
        let timeline = timelines.first()?.clone();
        let game_count = playtest::game_count(&timelines);
        let can_be_fitted = game_count <= 1 && recorded_engine(&timelines).is_none();
        let fit = can_be_fitted.then(|| Fitter::new().general_only().run(&timelines).ok());
        let model = fit.flatten().map(|fit| Arc::new(GameModel { fit, timeline }));
        Some(Self { names: names.into(), timelines: timelines.into(), game_count, model })
    }

    /// The model, or else the engine that they name.
    pub fn likeliest_engine(&self) -> &'static Engine {
        let fitted = self.model.as_ref().map(|model| model.fit.settings.engine());
        fitted.or(recorded_engine(&self.timelines)).unwrap_or(self.timelines[0].likeliest_engine())
    }

    /// What tuning an engine starts from.
    pub fn settings_of(&self, engine: &'static Engine) -> Settings {
        let model = self.model.as_ref().filter(|_| engine.is_general());
        model.map_or(engine.into(), |model| model.fit.settings.clone())
    }
}

fn recorded_engine(timelines: &[Timeline]) -> Option<&'static Engine> {
    timelines.iter().find_map(Timeline::recorded_engine)
}
