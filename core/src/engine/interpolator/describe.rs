use glam::{DQuat, DVec3};

use super::{Confirmed, Interpolator};
use crate::event::{DrawnEntity, Frame, Mode};

impl Interpolator {
    /// Describes the last frame for the recorder, reusing `frame`'s memory and leaving its camera.
    pub fn describe(&self, frame: &mut Frame) {
        let lead = self.entities().find(|drawn| drawn.clock.is_some());
        (frame.at, frame.dt) = (self.frame.at, Some(self.frame.dt));
        frame.clock = lead.and_then(|lead| lead.clock);
        frame.rate = lead.and_then(|lead| lead.rate);
        frame.buffered = lead.map(|lead| lead.buffered);
        frame.entities.clear();
        frame.entities.extend(self.drawn().iter().enumerate().filter_map(|(slot, drawn)| {
            let (drawn, pose) = drawn.as_ref().and_then(|drawn| Some((drawn, drawn.pose?)))?;
            let placed = self.overlay.as_ref().and_then(|overlay| overlay.placed_at(slot));
            let Confirmed { has_rot, has_scale, .. } = self.confirmed[slot];
            // A predicted entity is not where its track's clock says.
            let has_own_clock = drawn.clock != frame.clock && drawn.mode != Mode::Predicted;
            Some(DrawnEntity {
                raw: placed.filter(|&placed| placed != pose.pos),
                rot: Some(pose.rot).filter(|&rot| has_rot || rot != DQuat::IDENTITY),
                scale: Some(pose.scale).filter(|&scale| has_scale || scale != DVec3::ONE),
                clock: drawn.clock.filter(|_| has_own_clock),
                ..DrawnEntity::new(&drawn.id, pose.pos).mode(drawn.mode)
            })
        }));
    }
}
