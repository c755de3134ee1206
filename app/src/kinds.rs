//! The kinds of entity in a capture, which the user may leave out.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use snapscope_core::capture::Capture;

use crate::figures::plain;

/// A game may have as many kinds as entities.
const MAX_LISTED: usize = 40;

/// Names of kinds, in alphabetical order.
pub type Kinds = BTreeSet<String>;

pub fn of(capture: &Capture) -> Kinds {
    let kinds = BTreeSet::from_iter(capture.entities().iter().filter_map(|entity| entity.kind()));
    kinds.into_iter().map(String::from).collect()
}

/// Refuses a kind that is not among the `known` ones, and lists those.
pub fn ensure_known(asked: &Kinds, known: &Kinds) -> Result<()> {
    let Some(unknown) = asked.difference(known).next() else { return Ok(()) };
    let problem = format!("cannot leave out the kind `{}`", plain(unknown));
    if known.is_empty() {
        bail!("{problem}: no entity has one; record a Spawn with a `kind` for each");
    }
    let mut names =
        Vec::from_iter(known.iter().take(MAX_LISTED).map(|kind| format!("`{}`", plain(kind))));
    if known.len() > MAX_LISTED {
        names.push(format!("and {} more", known.len() - MAX_LISTED));
    }
    bail!("{problem}: the kinds are {}", names.join(", "))
}
