//! Follows which entities are recorded, and records their spawns and despawns.

use bevy_ecs::{prelude::*, query::QueryData};
use bevy_time::{Real, Time};
use lightyear::prelude::{ConfirmedHistory, Controlled, Interpolated, Predicted, Remote};
use snapscope_recorder::{
    DVec3,
    event::{Despawn, Spawn},
};

use crate::Snapscope;

pub(crate) struct Tracked {
    pub(crate) id: u64,
    pub(crate) role: Role,
    /// Where the interpolator put it in this frame.
    pub(crate) interpolated_pos: Option<DVec3>,
}

/// How the client moves an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Predicted from this client's own inputs.
    Player,
    Predicted,
    Interpolated,
    /// Shown as it arrives.
    Replicated,
}

impl Role {
    pub(crate) fn is_predicted(self) -> bool {
        matches!(self, Self::Player | Self::Predicted)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Predicted => "predicted",
            Self::Interpolated => "interpolated",
            Self::Replicated => "replicated",
        }
    }
}

#[derive(QueryData)]
pub(crate) struct Markers {
    entity: Entity,
    name: Option<&'static Name>,
    is_controlled: Has<Controlled>,
    is_predicted: Has<Predicted>,
    is_interpolated: Has<Interpolated>,
}

impl MarkersItem<'_, '_> {
    fn role(&self) -> Role {
        match self {
            Self { is_predicted: true, is_controlled: true, .. } => Role::Player,
            Self { is_predicted: true, .. } => Role::Predicted,
            Self { is_interpolated: true, .. } => Role::Interpolated,
            _ => Role::Replicated,
        }
    }
}

/// An interpolated entity has only its history until the render clock reaches its first sample.
type Received<P> = (With<Remote>, Or<(With<P>, With<ConfirmedHistory<P>>)>);

pub(crate) fn track<P: Component>(
    received: Query<Markers, Received<P>>,
    time: Res<Time<Real>>,
    snapscope: ResMut<Snapscope>,
    mut last_id: Local<u64>,
) {
    let now = time.elapsed_secs_f64();
    let Snapscope { recorder, entities, .. } = snapscope.into_inner();

    // One whose role changes jumps to another timeline, and so counts as a new entity.
    entities.retain(|&entity, tracked| {
        let stays = received.get(entity).is_ok_and(|markers| markers.role() == tracked.role);
        if !stays {
            recorder.event(Despawn::new(now, tracked.id));
        }
        stays
    });
    for markers in &received {
        entities.entry(markers.entity).or_insert_with(|| {
            *last_id += 1;
            let role = markers.role();
            let name = markers.name.map_or_else(|| markers.entity.to_string(), Name::to_string);
            let spawn = Spawn::new(now, *last_id).name(name).kind(role.name());
            recorder.event(spawn.owned(role == Role::Player));
            Tracked { id: *last_id, role, interpolated_pos: None }
        });
    }
}
