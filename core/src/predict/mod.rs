//! Client-side prediction for a real game, after the extrapolation of Lance 4.
//!
//! A [`Predictor`] runs the game's own step function ahead of the server. When a sync comes it rolls
//! back, re-enacts the steps since with the stored inputs, and bends what was shown towards the
//! result. The server runs the same function, with inputs from an [`InputQueue`].
//!
//! ```
//! use snapscope_core::{DVec3, predict::*};
//!
//! /// The game's rules. An input is the player's new speed.
//! fn rules(step: Step, inputs: &[Input<f64>], objects: &mut Objects) {
//!     for object in objects.iter_mut() {
//!         if let Some(input) = inputs.last().filter(|_| object.is_local) {
//!             object.body.vel.x = input.value;
//!         }
//!         object.body.coast(step.dt_s);
//!     }
//! }
//!
//! let mut tuning = Tuning::extrapolate();
//! (tuning.steps_ahead, tuning.scheduler) = (8, Scheduler::Fixed);
//! let mut client = Predictor::new(tuning);
//! client.receive(600, [Object::new(7, Body::at(DVec3::ZERO), ()).local()]);
//! client.advance(0.0, rules);
//!
//! // The player moves at once, long before the server has heard of it.
//! let to_send = client.input(3.0);
//! (1..=6).for_each(|frame| client.advance(f64::from(frame) / 60.0, rules));
//! assert!(client.drawn(7).unwrap().pos.x > 0.1);
//! ```

mod bend;
mod body;
mod inbox;
mod input;
mod objects;
mod predictor;
mod schedule;
mod simulation;
#[cfg(test)]
mod tests;
mod tuning;

pub use self::{
    bend::{Bending, Override},
    body::Body,
    input::{Input, InputQueue},
    objects::{Object, Objects},
    predictor::Predictor,
    simulation::{Notice, Step},
    tuning::{Drift, Scheduler, Strategy, Tuning},
};
