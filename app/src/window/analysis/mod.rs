//! Works out what the window shows, off the UI thread.
//!
//! In each frame, what the user has chosen in a document becomes an `AnalysisRequest`. The `replay`
//! worker answers the newest one with an `AnalysisResult`, quickly enough to follow a slider. Two
//! slower workers take that further: `diagnosis`, and `trade_offs` for the curves.
//!
//! A worker is only its caches, and has no thread. Those of all documents run on one `Executor`.

mod analyses;
mod capture;
mod diagnosis;
mod executor;
mod job;
mod memo;
mod replay;
mod request;
mod result;
mod throttle;
mod trade_offs;
mod worker;

pub use self::{
    analyses::{Analyses, Analysis},
    diagnosis::{DiagnosisResult, diagnose},
    executor::{Executor, SharedExecutor, Task, TaskKind, discard},
    job::{Job, JobProgress},
    result::{AnalysisResult, PlaybackKind},
    trade_offs::TradeOffs,
};
