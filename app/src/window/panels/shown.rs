//! What most panels are given.

use snapscope_core::diagnosis::Incident;

use crate::window::{
    analysis::{Analysis, AnalysisResult},
    state::{Direction, Document, Stride},
};

/// A document on screen, with what has been worked out for it.
pub struct Shown<'a> {
    pub document: &'a mut Document,
    pub analysis: &'a Analysis,
}

impl<'a> Shown<'a> {
    /// `None` until the first part of the capture has been replayed.
    pub fn result(&self) -> Option<&'a AnalysisResult> {
        self.analysis.result.as_deref()
    }

    /// Worst first. There are none until the diagnosis has come.
    pub fn incidents(&self) -> &'a [Incident] {
        self.analysis.diagnosis().map_or(&[], |diagnosis| &diagnosis.incidents)
    }

    pub fn step(&mut self, direction: Direction, stride: Stride) {
        if let Some(result) = self.result() {
            self.document.step(result.timeline(), direction, stride);
        }
    }
}
