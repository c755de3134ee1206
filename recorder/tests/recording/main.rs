//! The recorder, used as a game uses it.

mod file;
mod flight;
mod support;
mod tcp;
