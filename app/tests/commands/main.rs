//! The commands, run as users run them.

mod convert;
mod import;
mod league;
#[cfg(target_os = "linux")]
mod limits;
mod record;
mod replay;
mod support;
mod tune;
mod vectors;
mod what_if;
