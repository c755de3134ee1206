//! Records what was drawn.

use bevy_camera::{Camera, visibility::Visibility};
use bevy_ecs::{prelude::*, query::QueryData};
use bevy_time::{Real, Time};
use bevy_transform::components::GlobalTransform;
use lightyear::prelude::{InterpolationTimeline, NetworkTimeline};
use snapscope_recorder::event::{self, DrawnEntity, Frame, Mode};

use crate::{
    Snapscope,
    entities::{Role, Tracked},
    pose::PoseReader,
};

/// Runs straight after the interpolator. By the frame's end, lightyear may have moved its clock,
/// and the game its entities.
pub(crate) fn note_interpolation<P: Component, R: Component>(
    timeline: Res<InterpolationTimeline>,
    positions: Query<&P>,
    reader: Res<PoseReader<P, R>>,
    mut snapscope: ResMut<Snapscope>,
) {
    let now = timeline.now();
    let into_tick_s = f64::from(now.overstep().to_f32()) * snapscope.tick_s;
    snapscope.render_clock =
        timeline.is_synced().then(|| snapscope.stamp(now.tick()) + into_tick_s);
    for (&entity, tracked) in &mut snapscope.entities {
        if tracked.role == Role::Interpolated {
            tracked.interpolated_pos = positions.get(entity).ok().map(|pos| reader.pos(pos));
        }
    }
}

#[derive(QueryData)]
pub(crate) struct Drawn<P: Component, R: Component> {
    position: &'static P,
    rotation: Option<&'static R>,
    transform: Option<&'static GlobalTransform>,
    visibility: Option<&'static Visibility>,
}

impl<P: Component, R: Component> DrawnItem<'_, '_, P, R> {
    fn describe(&self, tracked: &Tracked, reader: &PoseReader<P, R>) -> DrawnEntity {
        let mut drawn = DrawnEntity::new(tracked.id, reader.pos(self.position));
        drawn.rot = reader.rot(self.rotation);
        if let Some(transform) = self.transform.filter(|_| !reader.ignores_transform) {
            let (pos, rot) = reader.transform_pose(transform);
            drawn.pos = pos;
            // A rotation that is not received has nothing to be compared with.
            drawn.rot = drawn.rot.and(Some(rot));
        }
        drawn.raw = tracked.interpolated_pos.filter(|&raw| raw != drawn.pos);
        drawn.mode = tracked.role.is_predicted().then_some(Mode::Predicted);
        drawn
    }
}

pub(crate) fn record<P: Component, R: Component>(
    entities: Query<Drawn<P, R>>,
    cameras: Query<(&Camera, &GlobalTransform)>,
    reader: Res<PoseReader<P, R>>,
    time: Res<Time<Real>>,
    snapscope: Res<Snapscope>,
) {
    let mut frame = Frame::new(time.elapsed_secs_f64());
    frame.clock = snapscope.render_clock;
    // By custom the main camera has the order 0. Overlays come later, and mirrors earlier.
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    frame.camera = active.min_by_key(|(camera, _)| camera.order.unsigned_abs()).map(|(_, at)| {
        let (pos, rot) = reader.transform_pose(at);
        event::Camera::new().pos(pos).rot(rot)
    });

    let drawn = snapscope.entities.iter().filter_map(|(&entity, tracked)| {
        let drawn = entities.get(entity).ok()?;
        (drawn.visibility != Some(&Visibility::Hidden)).then(|| drawn.describe(tracked, &reader))
    });
    snapscope.recorder.frame_with(&frame, drawn);
}
