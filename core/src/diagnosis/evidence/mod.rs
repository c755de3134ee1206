//! What the causes reason from. Nothing here names a cause.
//!
//! A [`Scene`] is one run, with its [`Stream`]s of packets. An [`Actor`] is one entity in it: the
//! [`Trail`] that it was sent along, and a [`Shot`] for each frame that drew it. Shots that are off
//! make up [`Glitch`]es, and a glitch for want of samples has a [`Drought`].
//!
//! Distances are divided by the entity's own speed and so become seconds. That frees every threshold
//! from the game's units.

mod actor;
mod drought;
mod filter;
mod follow;
mod glitch;
mod rough;
mod scene;
mod shot;
mod stream;
mod trail;

pub(super) use self::{
    actor::Actor,
    drought::{Culprit, Drought},
    glitch::Glitch,
    rough::{Rough, Wobble},
    scene::Scene,
    shot::Shot,
    stream::Stream,
    trail::{Approach, Trail},
};

/// Moments closer than this are the same, allowing for positions that were rounded when written.
pub(super) const INSTANT_S: f64 = 2e-4;
