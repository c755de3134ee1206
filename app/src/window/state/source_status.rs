//! What a document knows of the file or the connection that feeds it.

use std::sync::Arc;

use snapscope_core::capture::Capture;

use crate::live;

/// As much of a capture as has come so far.
#[derive(Clone)]
pub struct LoadedCapture {
    pub capture: Arc<Capture>,
    /// While this stays the same, each capture extends the one before. It changes when a long live
    /// capture lets go of its older half.
    pub generation: u64,
}

pub enum SourceStatus {
    Loading {
        fraction: f32,
    },
    /// The user stopped the loading.
    PartlyRead,
    Read,
    Live {
        connection: live::Status,
        is_demo_running: bool,
    },
}

impl SourceStatus {
    pub fn is_loading(&self) -> bool {
        matches!(self, Self::Loading { .. })
    }

    /// How the connection stands, if it is live.
    pub fn connection(&self) -> Option<&live::Status> {
        match self {
            Self::Live { connection, .. } => Some(connection),
            _ => None,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.connection().is_some_and(|status| matches!(status.state, live::State::Connected(_)))
    }

    pub fn is_demo_running(&self) -> bool {
        matches!(self, Self::Live { is_demo_running: true, .. })
    }
}
