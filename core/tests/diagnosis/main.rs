//! The diagnosis, on simulated games.

mod accuracy;
mod checks;
mod game;
mod healthy;
mod matrix;
mod scenarios;
