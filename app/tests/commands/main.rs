//! The commands, run as users run them.

mod convert;
mod replay;
mod support;
mod vectors;
