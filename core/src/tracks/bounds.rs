use glam::DVec3;

use crate::{
    capture::{Capture, Entity},
    stats::quantile,
};

/// The space is judged from about this many positions.
const SAMPLES: usize = 5_000;
/// This share of them at each end, such as shots that fly off, is left outside.
const STRAY_SHARE: f64 = 0.015;

/// The space in which a capture plays.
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
        let entities = capture.entities().iter().map(|entity| &**entity);
        let rows_of = |it: &Entity| {
            if it.samples.has_positions() { it.samples.len() } else { it.drawn.len() }
        };
        let stride = entities.clone().map(rows_of).sum::<usize>().div_ceil(SAMPLES).max(1);
        let positions = Vec::from_iter(entities.flat_map(|entity| {
            (0..rows_of(entity)).step_by(stride).filter_map(|row| {
                match entity.samples.has_positions() {
                    true => entity.samples.pos(row),
                    false => Some(entity.drawn.pos(row)),
                }
            })
        }));
        let corner = |share| {
            let along = |axis: usize| {
                quantile(&mut Vec::from_iter(positions.iter().map(|pos| pos[axis])), share)
            };
            Some(DVec3::new(along(0)?, along(1)?, along(2)?))
        };
        let (min, max) = (corner(STRAY_SHARE)?, corner(1.0 - STRAY_SHARE)?);
        let named =
            capture.header().up.as_deref().and_then(|up| {
                "xyz".find(up.trim_start_matches(['+', '-']).to_lowercase().as_str())
            });
        let flattest =
            [1, 2, 0].into_iter().min_by(|&a, &b| (max - min)[a].total_cmp(&(max - min)[b]));
        Some(Self { up: named.or(flattest)?, min, max })
    }
}
