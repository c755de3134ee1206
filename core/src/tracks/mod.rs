//! What is plotted against session time. A plot of an hour costs no more than one of a minute.

mod series;
mod session;
mod stage;
mod subject;

pub use self::{
    series::{Band, Series},
    session::SessionTracks,
    stage::Stage,
    subject::SubjectTracks,
};
