//! Dials a viewer on a thread of its own, since looking up a name and connecting both block.

use std::{
    io,
    net::{TcpStream, ToSocketAddrs},
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};

use crate::{Error, error::Errors};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// A connection to a viewer. Dropping `in_use` makes the thread dial again.
pub(super) struct Dialled {
    pub(super) stream: TcpStream,
    pub(super) in_use: Sender<()>,
}

/// Dials until the receiver is dropped. `None` comes after each failure, to find that out.
pub(super) fn start(address: String, errors: Errors) -> Result<Receiver<Option<Dialled>>, Error> {
    let (connections, dialled) = crossbeam_channel::bounded(0);
    let dial = move || {
        let mut reported = false;
        loop {
            let (in_use, released) = crossbeam_channel::bounded(0);
            let connection = match connect(&address) {
                Ok(stream) => Some(Dialled { stream, in_use }),
                Err(cause) => {
                    drop(in_use);
                    if !reported {
                        errors.report(Error::Dial { address: address.clone(), cause });
                    }
                    None
                }
            };
            reported = connection.is_none();
            if connections.send(connection).is_err() {
                return;
            }
            let _ = released.recv();
            thread::sleep(RETRY_INTERVAL);
        }
    };
    thread::Builder::new().name("snapscope-dial".into()).spawn(dial).map_err(Error::Thread)?;
    Ok(dialled)
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut failure = io::ErrorKind::AddrNotAvailable.into();
    for candidate in address.to_socket_addrs()? {
        match TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT) {
            // Dialling a closed local port often enough connects a socket to itself.
            Ok(stream) if stream.local_addr()? == candidate => {}
            Ok(stream) => return Ok(stream),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
