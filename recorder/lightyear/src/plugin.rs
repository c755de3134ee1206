//! The plug-in's options, and where in a frame each of its systems runs.

use std::{net::Ipv4Addr, path::PathBuf};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_math::{Quat, Vec2, Vec3};
use lightyear::prelude::{InterpolationSystems, ReplicationSystems, RollbackSystems};
use snapscope_recorder::{DEFAULT_PORT, event::Header};

use crate::{
    Snapscope, clip, connection, entities, frames,
    pose::{PoseReader, ReadPosition},
    prediction, snapshots, tunables,
};

/// Records each replicated entity that has the position component `P`, and its rotation `R`.
///
/// Add one to the client. It does nothing on a server, or on the host's own client.
#[must_use]
pub struct SnapscopePlugin<P, R = P> {
    reader: PoseReader<P, R>,
    options: Options,
}

#[derive(Resource, Clone)]
pub(crate) struct Options {
    pub(crate) header: Header,
    pub(crate) file: Option<PathBuf>,
    pub(crate) viewer: Option<String>,
    pub(crate) token: Option<String>,
    pub(crate) clip_key: Option<KeyCode>,
    pub(crate) clip_s: f64,
    pub(crate) clip_folder: PathBuf,
}

impl<P: Component> SnapscopePlugin<P> {
    /// For a 2D game. `position` reads the component, in the units of `Transform`.
    pub fn new_2d(position: fn(&P) -> Vec2) -> Self {
        Self::new(ReadPosition::Flat(position))
    }

    /// For a 3D game. `position` reads the component, in the units of `Transform`.
    pub fn new_3d(position: fn(&P) -> Vec3) -> Self {
        Self::new(ReadPosition::Spatial(position))
    }

    fn new(position: ReadPosition<P>) -> Self {
        let local_viewer = format!("{}:{DEFAULT_PORT}", Ipv4Addr::LOCALHOST);
        let options = Options {
            header: Header::new(),
            file: None,
            viewer: cfg!(debug_assertions).then_some(local_viewer),
            token: None,
            clip_key: Some(KeyCode::F4),
            clip_s: 30.0,
            clip_folder: PathBuf::new(),
        };
        Self { reader: PoseReader::new(position), options }
    }

    /// Also records a rotation, from another replicated component or from the same.
    pub fn rotation<R: Component>(self, rotation: fn(&R) -> Quat) -> SnapscopePlugin<P, R> {
        let PoseReader { position, ignores_transform, .. } = self.reader;
        let reader = PoseReader { position, rotation: Some(rotation), ignores_transform };
        SnapscopePlugin { reader, options: self.options }
    }
}

impl<P, R> SnapscopePlugin<P, R> {
    /// Takes the components for what is drawn, and not `GlobalTransform`: for a game whose
    /// transforms have another scale or origin, or do not follow the components.
    pub fn ignore_transform(mut self) -> Self {
        self.reader.ignores_transform = true;
        self
    }

    /// Gives what lightyear cannot know, such as the game's name and `units_per_metre`.
    pub fn header(mut self, header: Header) -> Self {
        self.options.header = header;
        self
    }

    /// Also writes the whole session to a new `.ron` or `.jsonl` file.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.file = Some(path.into());
        self
    }

    /// Dials a viewer at `HOST:PORT` **in any build**, or with `None` in none.
    pub fn viewer(mut self, address: Option<&str>) -> Self {
        self.options.viewer = address.map(str::to_owned);
        self
    }

    /// The secret that a viewer on another machine asks for.
    pub fn token(mut self, secret: impl Into<String>) -> Self {
        self.options.token = Some(secret.into());
        self
    }

    /// The key that saves a clip, in place of F4.
    pub fn clip_key(mut self, key: Option<KeyCode>) -> Self {
        self.options.clip_key = key;
        self
    }

    /// The length of a clip in seconds, in place of 30.
    pub fn clip_s(mut self, seconds: f64) -> Self {
        self.options.clip_s = seconds;
        self
    }

    /// Where clips go, in place of the working directory.
    pub fn clip_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.clip_folder = folder.into();
        self
    }
}

impl<P: Component, R: Component> Plugin for SnapscopePlugin<P, R> {
    fn build(&self, app: &mut App) {
        app.insert_resource(PoseReader { ..self.reader })
            .insert_resource(self.options.clone())
            .init_resource::<Snapscope>()
            .add_observer(connection::await_metadata)
            .add_observer(connection::start_run::<P, R>);

        let on_arrival = (entities::track::<P>, snapshots::record::<P, R>, tunables::exchange)
            .chain()
            .after(ReplicationSystems::Receive)
            .before(RollbackSystems::Check);
        // The rollback is decided by now, and has not yet overwritten what was predicted.
        let on_rollback = prediction::record_corrections::<P, R>
            .after(RollbackSystems::Check)
            .before(RollbackSystems::Prepare);
        let on_interpolation = frames::note_interpolation::<P, R>.after(InterpolationSystems::All);
        let on_frame_end = (
            frames::record::<P, R>,
            connection::record_round_trips,
            connection::record_focus,
            connection::log_errors,
            clip::save_at_key,
        )
            .chain();

        let is_recording =
            |snapscope: Res<Snapscope>| snapscope.recorder.is_on() && !snapscope.awaits_metadata;
        app.add_systems(PreUpdate, (on_arrival, on_rollback).run_if(is_recording))
            .add_systems(FixedLast, prediction::record_steps::<P, R>.run_if(is_recording))
            .add_systems(Update, on_interpolation.run_if(is_recording))
            .add_systems(Last, on_frame_end.run_if(is_recording));
    }
}
