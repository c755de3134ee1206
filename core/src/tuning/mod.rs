//! How good an engine is, how good it could be made, and how good any could be.
//!
//! - [`bound`] is the best clock that hindsight allows.
//! - [`Comparison`] sets every engine beside it, and [`League`] does so over many captures.
//! - [`curve`] and [`bound_curve`] trace the trade of delay against stutter.
//! - [`Tuner`] searches an engine's settings, and [`as_code`] words them for the real engine.
//!
//! All of it runs on every core, and gives the same result on any number of them.

mod bound;
mod code;
mod compare;
mod curve;
mod dial;
mod hindsight;
mod outcome;
mod search;
#[cfg(test)]
mod tests;
mod trial;
mod tuner;

pub use self::{
    bound::{bound, bound_curve},
    code::as_code,
    compare::{Comparison, Entry, League, Standing},
    curve::curve,
    outcome::{HeldOut, Spread, Summary, Tuned},
    trial::Trial,
    tuner::{Progress, TuneError, Tuner},
};
