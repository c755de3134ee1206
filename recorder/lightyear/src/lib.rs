//! A Bevy plug-in that records a lightyear client for snapscope.
//!
//! ```
//! # use bevy_app::App;
//! # use bevy_ecs::prelude::*;
//! # use bevy_math::Vec3;
//! use snapscope_lightyear::SnapscopePlugin;
//!
//! #[derive(Component)]
//! struct Position(Vec3);
//!
//! # let mut app = App::new();
//! app.add_plugins(SnapscopePlugin::new_3d(|position: &Position| position.0));
//! ```
//!
//! Recording starts when the client connects. A debug build then dials `snapscope listen`, and in
//! any build F4 saves the last 30 seconds.

mod clip;
mod connection;
mod entities;
mod frames;
mod plugin;
mod pose;
mod prediction;
mod snapscope;
mod snapshots;
mod tunables;

pub use snapscope_recorder::event;

pub use self::{plugin::SnapscopePlugin, snapscope::Snapscope};
