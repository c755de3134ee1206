//! The commands, run as users run them.

mod convert;
mod import;
#[cfg(target_os = "linux")]
mod limits;
mod record;
mod replay;
mod support;
mod vectors;
