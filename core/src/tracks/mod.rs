//! What is plotted against session time. A plot of an hour costs no more than one of a minute.

mod bounds;
mod id;
mod series;
mod session;
mod subject;

/// The name under which [`Bounds`] was released.
#[doc(hidden)]
pub use self::bounds::Bounds as Stage;
pub use self::{
    bounds::Bounds,
    id::TrackId,
    series::{Band, Series},
    session::SessionTracks,
    subject::SubjectTracks,
};
