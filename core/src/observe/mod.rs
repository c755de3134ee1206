//! Lines the facts of a playback up, packet by packet and frame by frame, and says which drawn steps
//! were visibly off. It defines no fact twice: the true path, the floor and the frames that count come
//! from the timeline, the shown moment from the playback, and freezes from the measures.
//!
//! Distances are divided by the entity's usual speed, and so become *seconds of movement*. That frees
//! every threshold from the game's units.

mod motion;
mod packets;
mod run;
mod steps;

pub(crate) use self::{
    motion::Motion,
    packets::{Packet, Stream, StreamStats},
    run::RunContext,
    steps::DrawnFrame,
};

/// Moments closer than this are the same, allowing for positions that were rounded when written.
pub(crate) const INSTANT_S: f64 = 2e-4;
/// A step may be off by this share of itself, and by this much more, before anyone sees it.
pub(crate) const UNSEEN_STEP_SHARE: f64 = 0.2;
pub(crate) const UNSEEN_STEP_S: f64 = 0.001;
/// A pose that is further from its path than this is off it.
pub(crate) const OFF_PATH_S: f64 = 0.003;
/// A teleport that is drawn on its way is over within this time.
pub(crate) const LONGEST_FLIGHT_S: f64 = 0.5;
