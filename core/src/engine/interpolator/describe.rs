use glam::{DQuat, DVec3};

use super::{Confirmed, Interpolator};
use crate::event::{DrawnEntity, Frame, Mode};

impl Interpolator {
    /// Describes the last frame for the recorder, reusing `frame`'s memory and leaving its camera.
    pub fn describe(&self, frame: &mut Frame) {
        // The frame's own read-outs are those of the first entity that has a render clock.
        let first = self.entities().find(|drawn| drawn.clock.is_some());
        frame.at = self.frame.at;
        frame.dt = Some(self.frame.dt);
        frame.clock = first.and_then(|first| first.clock);
        frame.rate = first.and_then(|first| first.rate);
        frame.buffered = first.map(|first| first.buffered);
        frame.entities.clear();
        frame.entities.extend(self.drawn().iter().enumerate().filter_map(|(slot, drawn)| {
            let drawn = drawn.as_ref()?;
            let pose = drawn.pose?;
            let placed = self.overlay.as_ref().and_then(|overlay| overlay.placed_at(slot));
            let Confirmed { has_rot, has_scale, .. } = self.confirmed[slot];
            // A predicted entity is not where its render clock says.
            let has_own_clock = drawn.clock != frame.clock && drawn.mode != Mode::Predicted;
            Some(DrawnEntity {
                raw: placed.filter(|&placed| placed != pose.pos),
                rot: (has_rot || pose.rot != DQuat::IDENTITY).then_some(pose.rot),
                scale: (has_scale || pose.scale != DVec3::ONE).then_some(pose.scale),
                clock: if has_own_clock { drawn.clock } else { None },
                ..DrawnEntity::new(&drawn.id, pose.pos).mode(drawn.mode)
            })
        }));
    }
}
