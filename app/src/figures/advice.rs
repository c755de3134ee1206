//! What to change in a game whose fitted model was tuned.

use snapscope_core::{
    fit::{Advice, Fit},
    tuning::Tuner,
};

use super::plain;

/// The advice and what it rests on, a sentence to a line.
pub fn advice(advice: Option<&Advice>, fit: Option<&Fit>, tuner: &Tuner) -> Vec<String> {
    let Some(advice) = advice else { return Vec::new() };
    let is_guess = fit.is_some_and(|fit| !fit.is_close());
    let opening =
        if is_guess { "Only a guess, since the fit is poor: try" } else { "Give the game" };
    let mut lines = vec![format!("{opening} {}.", advice.text)];
    if let Some(change) = &advice.tunable {
        let limit = if change.is_limited { ", which is as far as the game lets it go" } else { "" };
        lines.push(format!(
            "Set `{}` from {} to {}{limit}.",
            plain(&change.key),
            change.from,
            change.to
        ));
    }
    if advice.key != "delay" {
        lines.push("It keeps no buffer; `compare` shows what an engine with one would do.".into());
    }
    if tuner.counts_extrapolation_as_stutter() {
        lines.push(
            "The search counted extrapolation as stutter; limit its error to allow it.".into(),
        );
    }
    lines
}
