//! Reads positions and rotations out of the game's own components.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2, Vec3};
use bevy_transform::components::{GlobalTransform, Transform};
use snapscope_recorder::{DQuat, DVec3};

pub(crate) enum ReadPosition<P> {
    Flat(fn(&P) -> Vec2),
    Spatial(fn(&P) -> Vec3),
}

#[derive(Resource)]
pub(crate) struct PoseReader<P, R> {
    pub(crate) position: ReadPosition<P>,
    pub(crate) rotation: Option<fn(&R) -> Quat>,
    /// What is drawn is read from `P` and `R` even where there is a `GlobalTransform`.
    pub(crate) ignores_transform: bool,
}

impl<P: 'static, R> PoseReader<P, R> {
    pub(crate) fn new(position: ReadPosition<P>) -> Self {
        // A replicated `Transform` is in its parent's space, so what is drawn must be too.
        let ignores_transform = TypeId::of::<P>() == TypeId::of::<Transform>();
        Self { position, rotation: None, ignores_transform }
    }

    pub(crate) fn is_flat(&self) -> bool {
        matches!(self.position, ReadPosition::Flat(_))
    }

    pub(crate) fn pos(&self, position: &P) -> DVec3 {
        vector(match self.position {
            ReadPosition::Flat(read) => read(position).extend(0.0),
            ReadPosition::Spatial(read) => read(position),
        })
    }

    pub(crate) fn rot(&self, rotation: Option<&R>) -> Option<DQuat> {
        Some(quaternion(self.rotation?(rotation?)))
    }

    pub(crate) fn transform_pose(&self, transform: &GlobalTransform) -> (DVec3, DQuat) {
        let (_, rotation, translation) = transform.to_scale_rotation_translation();
        // In 2D, `z` is only the order of drawing.
        let translation = if self.is_flat() { translation.with_z(0.0) } else { translation };
        (vector(translation), quaternion(rotation))
    }
}

// A derive would ask that the components be `Copy` too.
impl<P> Copy for ReadPosition<P> {}
impl<P> Clone for ReadPosition<P> {
    fn clone(&self) -> Self {
        *self
    }
}

// Bevy and snapscope need not use the same release of glam, so these go by way of arrays.
fn vector(vector: Vec3) -> DVec3 {
    DVec3::from_array(vector.as_dvec3().to_array())
}

fn quaternion(quaternion: Quat) -> DQuat {
    DQuat::from_array(quaternion.as_dquat().to_array())
}
