//! The window's icon: a trail of dots with one gap in it.

use egui::{IconData, Pos2, pos2};

use super::theme::DARK;

const SIZE: u32 = 128;
/// Each dot's place and radius, as shares of the side. The last is the entity.
const DOTS: [(Pos2, f32); 5] = [
    (pos2(0.19, 0.77), 0.055),
    (pos2(0.33, 0.73), 0.06),
    (pos2(0.46, 0.65), 0.065),
    (pos2(0.57, 0.53), 0.07),
    (pos2(0.73, 0.28), 0.135),
];

pub fn draw() -> IconData {
    let side = SIZE as f32;
    // How much of a pixel a disc covers, which smooths its edge.
    let coverage = |distance: f32, radius: f32| ((radius - distance) * side + 0.5).clamp(0.0, 1.0);
    let pixel = |index: u32| {
        let place = pos2((index % SIZE) as f32 + 0.5, (index / SIZE) as f32 + 0.5) / side;
        let mut colour = DARK.panel;
        for (dot, (centre, radius)) in DOTS.into_iter().enumerate() {
            let ink = if dot + 1 == DOTS.len() { DARK.bad } else { DARK.replay };
            colour = colour.lerp_to_gamma(ink, coverage(place.distance(centre), radius));
        }
        // The outline is a square with round corners.
        let past_square = place.distance(place.clamp(pos2(0.2, 0.2), pos2(0.8, 0.8)));
        [colour.r(), colour.g(), colour.b(), (255.0 * coverage(past_square, 0.19)) as u8]
    };
    IconData { rgba: (0..SIZE * SIZE).flat_map(pixel).collect(), width: SIZE, height: SIZE }
}
