use glam::DVec3;

use crate::capture::Capture;

/// The space is judged from about this many positions.
const SAMPLES: usize = 20_000;

/// The space in which a capture plays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// The axis that points up, from 0 to 2: as the header says, or else the one with least movement.
    pub up: usize,
    /// The lower corner of a box around the entities.
    pub min: DVec3,
    /// Its upper corner.
    pub max: DVec3,
}

impl Stage {
    /// `None` if the capture has no positions.
    pub fn of(capture: &Capture) -> Option<Self> {
        let per_entity = (SAMPLES / capture.entities().len().max(1)).max(1);
        let rows = |len: usize| (0..len).step_by(len.div_ceil(per_entity).max(1));
        let positions = capture.entities().iter().flat_map(|entity| {
            let received = rows(entity.samples.len()).filter_map(|row| entity.samples.pos(row));
            let drawn = rows(entity.drawn.len()).map(|row| entity.drawn.pos(row));
            received.chain(drawn.filter(|_| !entity.samples.has_positions()))
        });
        let boxes = positions.map(|pos| (pos, pos));
        let (min, max) = boxes.reduce(|(min, max), (pos, _)| (min.min(pos), max.max(pos)))?;
        let named =
            capture.header().up.as_deref().and_then(|up| {
                "xyz".find(up.trim_start_matches(['+', '-']).to_lowercase().as_str())
            });
        let flattest =
            [1, 2, 0].into_iter().min_by(|&a, &b| (max - min)[a].total_cmp(&(max - min)[b]));
        Some(Self { up: named.or(flattest)?, min, max })
    }
}
