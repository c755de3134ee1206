//! Fitting the general model: to small games whose workings are known, and to real ones.

mod field;
mod game;
mod scenarios;
