//! Records the player's steps, and the corrections of all that is predicted.

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use lightyear::prelude::{
    ConfirmedHistory, LocalTimeline, PredictionHistory, PredictionManager, Rollback,
};
use snapscope_recorder::event::{Correction, Step};

use crate::{Snapscope, entities::Role, pose::PoseReader};

/// Only the player's: a rollback repeats several steps for every predicted entity.
pub(crate) fn record_steps<P: Component, R: Component>(
    positions: Query<&P>,
    timeline: Res<LocalTimeline>,
    rollback: Option<Res<Rollback>>,
    reader: Res<PoseReader<P, R>>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
) {
    let now = time.elapsed_secs_f64();
    let players = snapscope.entities.iter().filter(|(_, tracked)| tracked.role == Role::Player);
    for (&entity, tracked) in players {
        let Ok(position) = positions.get(entity) else { continue };
        let step = Step::new(now, tracked.id, timeline.tick().0.into(), reader.pos(position));
        snapscope.recorder.event(step.dt(snapscope.tick_s).replayed(rollback.is_some()));
    }
}

/// lightyear rolls the whole world back. That corrects the entities that were predicted wrongly.
pub(crate) fn record_corrections<P: Component, R: Component>(
    prediction: If<Res<PredictionManager>>,
    histories: Query<(Entity, &PredictionHistory<P>, &ConfirmedHistory<P>)>,
    timeline: Res<LocalTimeline>,
    reader: Res<PoseReader<P, R>>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
) {
    let Some(tick) = prediction.get_rollback_start_tick() else { return };
    let mut rollback = Correction::new(time.elapsed_secs_f64()).tick(tick.0.into());
    rollback.depth = (timeline.tick() - tick).try_into().ok();

    for (entity, predicted, confirmed) in &histories {
        let predicted = predicted.get(tick).map(|position| reader.pos(position));
        let actual = confirmed.get_present(tick).map(|position| reader.pos(position));
        if let (Some(id), Some(predicted), Some(actual)) = (snapscope.id(entity), predicted, actual)
            && predicted != actual
        {
            let correction = rollback.clone().id(id).predicted(predicted).actual(actual);
            snapscope.recorder.event(correction.error(predicted.distance(actual)));
        }
    }
}
