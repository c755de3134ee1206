//! The commands, run as users run them.

mod convert;
mod record;
mod replay;
mod support;
mod vectors;
