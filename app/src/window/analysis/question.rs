//! What the window wants to show.

use std::ops::Range;

use snapscope_core::timeline::Subject;

use crate::{
    figures,
    window::{
        controls::{Changes, Choices},
        source::Delivery,
        view::LIVE_SPAN_S,
    },
};

#[derive(Clone)]
pub struct Question {
    pub delivery: Delivery,
    pub is_live: bool,
    pub fps: f64,
    pub choices: Choices,
    /// `None` for the scene's lead.
    pub subject: Option<Subject>,
    pub span: Span,
    /// What to work out first. It changes no answer.
    pub cursor: f64,
}

/// What the figures are for.
#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    All,
    /// The last seconds of a live capture.
    Recent,
    Selection(Range<f64>),
}

impl Span {
    pub fn label(&self) -> String {
        match self {
            Self::All => String::new(),
            Self::Recent => format!("last {LIVE_SPAN_S} s"),
            Self::Selection(times) => {
                format!("{} s range", figures::distance(times.end - times.start))
            }
        }
    }
}

impl Question {
    pub fn is_same(&self, other: &Self) -> bool {
        self.is_same_but_for_growth(other) && self.event_count() == other.event_count()
    }

    pub fn is_same_but_for_growth(&self, other: &Self) -> bool {
        (self.delivery.generation, self.fps, &self.choices, self.subject, &self.span)
            == (other.delivery.generation, other.fps, &other.choices, other.subject, &other.span)
    }

    /// While this stays the same, each timeline extends the one before.
    pub(super) fn reading(&self) -> Reading {
        // A what-if is made anew from all that there is.
        let changes = Some(&self.choices.changes).filter(|it| !it.is_empty());
        (self.delivery.generation, self.fps, changes.map(|it| (it.clone(), self.event_count())))
    }

    pub(super) fn event_count(&self) -> usize {
        self.delivery.capture.event_count()
    }
}

/// The generation, the frame rate, and any what-if with the number of events that it changed.
pub(super) type Reading = (u64, f64, Option<(Changes, usize)>);
