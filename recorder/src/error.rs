//! What can go wrong while recording.

use std::{io, net::SocketAddr, path::PathBuf};

/// Why a recorder could not start, or what went wrong while it ran.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The file is there already, and was left alone.
    #[error("{} already exists: choose another name, or ask to overwrite it", path.display())]
    Exists { path: PathBuf },
    /// The file's name asks for something that cannot be written.
    #[error("cannot write {}: {reason}", path.display())]
    FileName { path: PathBuf, reason: &'static str },
    /// A file could not be created or written. A running recorder keeps trying.
    #[error("cannot write {target}: {cause}")]
    Write { target: String, cause: io::Error },
    /// The address could not be bound.
    #[error("cannot listen on {address}: {cause}; choose another address or port")]
    Listen { address: String, cause: io::Error },
    /// Other machines could reach the address, and there is no token.
    #[error("{address} is open to other machines: set a token, or listen on 127.0.0.1")]
    TokenNeeded { address: SocketAddr },
    /// The token does not fit on a line of the protocol.
    #[error("a token must be 1 to 256 bytes long, with no white space or control characters")]
    BadToken,
    /// No viewer answered. The recorder keeps trying.
    #[error("cannot reach a viewer at {address}: {cause}; is `snapscope listen` running there?")]
    Dial { address: String, cause: io::Error },
    /// The viewer that was dialled turned the game away. The recorder keeps trying.
    #[error("the viewer refused the connection: {reason:?}")]
    Refused { reason: String },
    /// A viewer sent a value that the game's [`Tunable`](crate::event::Tunable)s do not allow.
    #[error("ignored a viewer's value for {key:?}: {reason}")]
    Rejected { key: String, reason: &'static str },
    /// A clip was asked of a recorder that keeps none.
    #[error("there is no clip to save: start the recorder with a flight recorder")]
    NoFlightRecorder,
    /// A thread could not be started.
    #[error("cannot start the recorder's thread: {0}")]
    Thread(io::Error),
    /// The writer did not finish in time, so the capture may lack its end.
    #[error("the recorder's writer is stuck, so the capture may lack its last events")]
    Stuck,
}

/// Keeps the first few errors until the game asks for them.
#[derive(Clone)]
pub(crate) struct Errors(pub(crate) crossbeam_channel::Sender<Error>);

impl Errors {
    pub(crate) const KEPT: usize = 32;

    pub(crate) fn report(&self, error: Error) {
        let _ = self.0.try_send(error);
    }
}
