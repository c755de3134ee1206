use glam::DVec3;

use crate::{
    capture::{Capture, Entity},
    stats::quantile,
};

/// The bounds are judged from about this many positions.
const SAMPLES: usize = 5_000;
/// This share of them at each end, such as shots that fly off, is left outside.
const STRAY_SHARE: f64 = 0.015;

/// The box in which a capture's entities move, and which way is up.
///
#[doc = include_str!("../example.md")]
/// let bounds = Bounds::of(timeline.capture()).unwrap();
/// assert!(bounds.up == 1 && bounds.max.x > 9.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The axis that points up, from 0 to 2: as the header says, or else the one with least movement.
    pub up: usize,
    /// The lower corner of a box around nearly all positions.
    pub min: DVec3,
    /// Its upper corner.
    pub max: DVec3,
}

impl Bounds {
    /// `None` if the capture has no positions.
    pub fn of(capture: &Capture) -> Option<Self> {
        let positions = sample_positions(capture);
        let corner = |share| {
            let along = |axis: usize| {
                quantile(&mut Vec::from_iter(positions.iter().map(|pos| pos[axis])), share)
            };
            Some(DVec3::new(along(0)?, along(1)?, along(2)?))
        };
        let min = corner(STRAY_SHARE)?;
        let max = corner(1.0 - STRAY_SHARE)?;
        let size = max - min;
        // In a tie y wins and then z, as most games have one of them up.
        let flattest = [1, 2, 0].into_iter().min_by(|&a, &b| size[a].total_cmp(&size[b]))?;
        let named = capture.header().up.as_deref().and_then(axis_named);
        Some(Self { up: named.unwrap_or(flattest), min, max })
    }
}

/// About [`SAMPLES`] positions, spread evenly over the capture: as sent, or else as drawn.
fn sample_positions(capture: &Capture) -> Vec<DVec3> {
    let row_count = |entity: &Entity| {
        if entity.samples.has_positions() { entity.samples.len() } else { entity.drawn.len() }
    };
    let all_rows: usize = capture.entities().iter().map(|entity| row_count(entity)).sum();
    let stride = all_rows.div_ceil(SAMPLES).max(1);
    let mut positions = Vec::new();
    for entity in capture.entities() {
        for row in (0..row_count(entity)).step_by(stride) {
            if entity.samples.has_positions() {
                positions.extend(entity.samples.pos(row));
            } else {
                positions.push(entity.drawn.pos(row));
            }
        }
    }
    positions
}

/// The index of an axis that is written as `y`, `+Z` or `-z`.
fn axis_named(name: &str) -> Option<usize> {
    "xyz".find(&name.trim_start_matches(['+', '-']).to_lowercase())
}
