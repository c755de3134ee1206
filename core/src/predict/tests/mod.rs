#[cfg(feature = "analysis")]
mod bending;
mod client;
mod layers;
#[cfg(feature = "analysis")]
mod replayed;
