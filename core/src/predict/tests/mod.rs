mod client;
mod layers;
#[cfg(feature = "analysis")]
mod vectors;
