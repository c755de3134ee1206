//! Records what arrived.
//!
//! lightyear numbers its sends, and splits each into as many packets as it needs. They hold only
//! what changed. Once all have come, it takes every other entity to be unchanged at that tick, so
//! the snapshot of a complete send has all entities.

use std::collections::BTreeMap;

use bevy_ecs::{prelude::*, query::QueryData};
use bevy_replicon::{
    client::{confirm_history::EntityReplicated, server_mutate_ticks::MutateTickReceived},
    shared::replicon_tick::RepliconTick,
};
use bevy_time::{Real, Time};
use lightyear::prelude::{ConfirmHistory, ConfirmedHistory, ReplicationCheckpointMap, Tick};
use snapscope_recorder::event::{EntityState, Snapshot};

use crate::{Snapscope, pose::PoseReader};

/// What came of one send in this frame.
#[derive(Default)]
struct Arrival {
    changed: Vec<Entity>,
    is_complete: bool,
}

/// A component as the server sent it.
#[derive(QueryData)]
pub(crate) struct Confirmed<C: Component> {
    history: Option<&'static ConfirmedHistory<C>>,
    latest: Option<&'static C>,
    sends: &'static ConfirmHistory,
}

impl<'w, C: Component> ConfirmedItem<'w, '_, C> {
    fn at(&self, send: RepliconTick, tick: Tick) -> Option<&'w C> {
        match self.history {
            Some(history) => history.get_present(tick),
            // With neither interpolation nor prediction, only the newest value is kept.
            None => self.latest.filter(|_| !self.sends.last_tick().is_newer(send)),
        }
    }
}

pub(crate) fn record<P: Component, R: Component>(
    mut changes: MessageReader<EntityReplicated>,
    mut completions: MessageReader<MutateTickReceived>,
    ticks: Res<ReplicationCheckpointMap>,
    poses: Query<(Confirmed<P>, Confirmed<R>)>,
    reader: Res<PoseReader<P, R>>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
) {
    // In the order of sending. lightyear applies the newest first, which would pass for reordering.
    let mut arrivals = BTreeMap::<u32, Arrival>::new();
    for change in changes.read() {
        arrivals.entry(change.tick.get()).or_default().changed.push(change.entity);
    }
    for completion in completions.read() {
        arrivals.entry(completion.tick.get()).or_default().is_complete = true;
    }

    for (seq, arrival) in arrivals {
        let send = RepliconTick::new(seq);
        let Some(tick) = ticks.get(send) else { continue };
        let state_of = |&entity: &Entity| {
            let (position, rotation) = poses.get(entity).ok()?;
            let mut state = EntityState::new(snapscope.id(entity)?);
            state.pos = Some(reader.pos(position.at(send, tick)?));
            state.rot = reader.rot(rotation.at(send, tick));
            Some(state)
        };
        let snapshot =
            Snapshot::new(time.elapsed_secs_f64()).sent(snapscope.stamp(tick)).tick(tick.0.into());
        if arrival.is_complete {
            let states = snapscope.entities.keys().filter_map(state_of);
            snapscope.recorder.snapshot_with(&snapshot.seq(seq.into()), states);
        } else {
            // It has no `seq`, so that the send counts as lost unless the rest comes.
            snapscope
                .recorder
                .snapshot_with(&snapshot, arrival.changed.iter().filter_map(state_of));
        }
    }
}
