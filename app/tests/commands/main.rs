//! The commands, run as users run them.

mod check;
mod convert;
mod demo;
mod diagnosis;
mod html;
mod import;
mod league;
#[cfg(target_os = "linux")]
mod limits;
mod netcode;
mod prediction;
mod record;
mod replay;
mod support;
mod tune;
mod vectors;
mod what_if;
mod window;
