//! Small shapes that tell states apart without colour.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Dot,
    Ring,
    Square,
    Diamond,
    Triangle,
    Cross,
}

impl Marker {
    pub fn paint(self, painter: &Painter, centre: Pos2, radius: f32, colour: Color32) {
        let stroke = Stroke::new(1.4, colour);
        let at = |x: f32, y: f32| centre + radius * vec2(x, y);
        let polygon = |corners| Shape::convex_polygon(corners, colour, Stroke::NONE);
        painter.add(match self {
            Self::Dot => Shape::circle_filled(centre, radius, colour),
            Self::Ring => Shape::circle_stroke(centre, radius, stroke),
            Self::Square => {
                let rect = Rect::from_center_size(centre, Vec2::splat(1.8 * radius));
                Shape::rect_stroke(rect, 0.0, Stroke::new(1.0, colour), StrokeKind::Middle)
            }
            Self::Diamond => {
                polygon(vec![at(0.0, -1.3), at(1.3, 0.0), at(0.0, 1.3), at(-1.3, 0.0)])
            }
            Self::Triangle => polygon(vec![at(0.0, -1.2), at(1.2, 0.9), at(-1.2, 0.9)]),
            Self::Cross => Shape::Vec(vec![
                Shape::line_segment([at(-1.0, -1.0), at(1.0, 1.0)], stroke),
                Shape::line_segment([at(-1.0, 1.0), at(1.0, -1.0)], stroke),
            ]),
        });
    }

    /// Paints one entry of a legend from `left` on, and gives the place for the next.
    pub fn paint_legend(self, painter: &Painter, left: Pos2, name: &str, colour: Color32) -> Pos2 {
        self.paint(painter, left + vec2(4.0, 0.0), 3.5, colour);
        let font = egui::FontId::proportional(12.0);
        let text =
            painter.text(left + vec2(13.0, 0.0), egui::Align2::LEFT_CENTER, name, font, colour);
        Pos2::new(text.right() + 12.0, left.y)
    }
}
