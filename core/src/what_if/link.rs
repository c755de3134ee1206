//! One game's movement on another capture's arrivals.

use super::WhatIfError;
use crate::{
    capture::Capture,
    event::{Event, Header, Snapshot},
    trace::{self, Motion},
};

const MAX_POSES: usize = 25_000_000;

/// `link`, thinned to `send_rate` or else the game's, with the game's movement, engine and settings.
pub(super) fn moved(
    game: &Capture,
    link: &Capture,
    send_rate: Option<f64>,
) -> Result<Capture, WhatIfError> {
    if link.snapshots().is_empty() {
        return Err(WhatIfError::EmptyLink);
    }
    let (own, other) = (game.header(), link.header().clone());
    let mut header = Header {
        send_rate: other.send_rate,
        arrival_time: other.arrival_time,
        seq_range: other.seq_range,
        lead_in: other.lead_in,
        first_offset: other.first_offset,
        round_trip: other.round_trip,
        ..own.clone()
    };
    // The settings that the game ended with, since its changes have no place in another's time.
    for logged in game.others().iter() {
        match &logged.event {
            Event::Setting(it) => header.settings.insert(it.key.clone(), it.value.clone()),
            Event::Tunable(it) => header.settings.insert(it.key.clone(), it.value.clone()),
            _ => None,
        };
    }
    let arrivals = link.events().filter_map(|event| match event {
        Event::Snapshot(it) => Some(
            Snapshot { sent: link.stamp_of(&it), tick: None, entities: Vec::new(), ..it }.into(),
        ),
        Event::Restart(_) | Event::Dropped(_) => Some(event),
        _ => None,
    });
    let mut bare = Capture::from_events(header, arrivals);
    if let Some(rate) = send_rate.or(own.send_rate).or_else(|| trace::mean_rate(game)) {
        bare = trace::thin(&bare, rate);
    }
    let Some(motion) = Motion::of(game) else { return Ok(bare) };
    if motion.entity_count().saturating_mul(bare.snapshots().len()) > MAX_POSES {
        return Err(WhatIfError::TooLarge);
    }
    Ok(motion.over(&bare))
}
