//! The resource that the plug-in's systems and the game's own code record through.

use std::time::Duration;

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use lightyear::prelude::Tick;
use snapscope_recorder::{Recorder, event::Id};

use crate::{entities::Tracked, tunables::Values};

/// Lets the game add events of its own. Their `at` is `Time<Real>`'s elapsed seconds.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_time::{Real, Time};
/// use snapscope_lightyear::{Snapscope, event::Mark};
///
/// fn mark_a_hitch(snapscope: Res<Snapscope>, time: Res<Time<Real>>) {
///     snapscope.recorder().event(Mark::new(time.elapsed_secs_f64()).text("felt a hitch"));
/// }
/// ```
#[derive(Resource, Default)]
pub struct Snapscope {
    pub(crate) recorder: Recorder,
    pub(crate) entities: EntityHashMap<Tracked>,
    /// The client has connected, and its run has not yet started.
    pub(crate) awaits_metadata: bool,
    pub(crate) tick_s: f64,
    pub(crate) send_interval: Duration,
    /// As last recorded in this run.
    pub(crate) tunable_values: Option<Values>,
    /// The stamp that lightyear interpolated at in this frame, once its clock is in step.
    pub(crate) render_clock: Option<f64>,
}

impl Snapscope {
    /// The recorder, which is off until the client has connected.
    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    /// An entity's id in the capture, if it is recorded.
    pub fn id(&self, entity: Entity) -> Option<Id> {
        self.entities.get(&entity).map(|tracked| tracked.id.into())
    }

    pub(crate) fn stamp(&self, tick: Tick) -> f64 {
        f64::from(tick.0) * self.tick_s
    }
}
