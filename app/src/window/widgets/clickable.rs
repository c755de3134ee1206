//! Things to click. Each `name` is what a screen reader says.

use egui::{
    Align, Button, Color32, Frame, Layout, Margin, Rect, Response, RichText, Role, Sense, Ui,
    UiBuilder, WidgetInfo,
};

use super::theme::Palette;

/// A button in the colour of the replay, for the likeliest next step.
pub fn main_button<'a>(ui: &Ui, text: &str) -> Button<'a> {
    let palette = Palette::of(ui);
    Button::new(RichText::new(text).color(palette.panel)).fill(palette.replay)
}

/// A box that can be clicked as a whole.
pub fn card(ui: &mut Ui, name: &str, fill: Color32, contents: impl FnOnce(&mut Ui)) -> Response {
    framed(ui, name, Frame::NONE.fill(fill).inner_margin(10), contents)
}

/// A line of a list, which can be clicked as a whole.
pub fn row(ui: &mut Ui, name: &str, is_selected: bool, contents: impl FnOnce(&mut Ui)) -> Response {
    let frame = if is_selected {
        let tint = Palette::of(ui).replay.gamma_multiply(0.12);
        Frame::NONE.fill(tint).inner_margin(Margin::symmetric(6, 7))
    } else {
        Frame::NONE.inner_margin(Margin::symmetric(6, 2))
    };
    framed(ui, name, frame, contents)
}

/// An area that is painted by hand, and can be clicked and dragged in.
pub fn canvas(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, name));
    response
}

/// For something that is painted by hand, and does one thing when it is clicked.
pub fn name_as_button(response: &Response, name: &str) {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
}

fn framed(ui: &mut Ui, name: &str, mut frame: Frame, contents: impl FnOnce(&mut Ui)) -> Response {
    let builder = UiBuilder::new().sense(Sense::click()).layout(Layout::top_down(Align::Min));
    let scope = ui.scope_builder(builder, |ui| {
        let response = ui.response();
        if response.hovered() || response.has_focus() {
            frame.fill = frame.fill.blend(Palette::of(ui).text.gamma_multiply(0.06));
        }
        frame.corner_radius(5).show(ui, |ui| {
            ui.set_width(ui.available_width());
            contents(ui);
        });
    });
    name_as_button(&scope.response, name);
    scope.response
}
