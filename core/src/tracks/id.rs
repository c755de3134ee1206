use serde::Serialize;

/// Names a track: one plot against session time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TrackId {
    /// Each packet's transit time, and the packets that never came.
    Arrivals,
    /// The newest stamp less the render clock.
    Margin,
    /// Snapshots in the buffer.
    Buffer,
    /// The spread of transit times.
    Jitter,
    /// The speed of the render clock.
    Rate,
    /// The drawn speed.
    Speed,
    /// The time between frames.
    FrameTime,
}
