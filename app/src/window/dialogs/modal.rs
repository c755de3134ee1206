//! What all dialogs have in common.

use egui::{Align, Context, Frame, Id, Key, Layout, Modal, Response, TextEdit, Ui};

use crate::window::{
    state::{Actions, Document},
    widgets::clickable::main_button,
};

pub trait Dialog {
    fn title(&self) -> String;

    fn width(&self) -> f32 {
        440.0
    }

    /// `document` is the one on screen, and `ui.close()` closes the dialog.
    fn ui(&mut self, ui: &mut Ui, document: Option<&mut Document>, actions: &mut Actions);

    /// Whether it is waiting for a job.
    fn is_busy(&self) -> bool {
        false
    }
}

/// Says whether the dialog is to stay open.
pub fn show(
    dialog: &mut dyn Dialog,
    ctx: &Context,
    document: Option<&mut Document>,
    actions: &mut Actions,
) -> bool {
    let frame = Frame::popup(&ctx.global_style()).inner_margin(18);
    let modal = Modal::new(Id::unique(dialog.title())).frame(frame).show(ctx, |ui| {
        ui.set_width(dialog.width());
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.heading(dialog.title());
        ui.add_space(4.0);
        dialog.ui(ui, document, actions);
    });
    // It is centred by its size in the frame before, so a change of size takes one more frame.
    let rect = modal.response.rect;
    let window = ctx.content_rect();
    if rect.center().distance(window.center()) > 2.0 && window.contains_rect(rect) {
        ctx.request_repaint();
    }
    !modal.should_close()
}

/// A button for `verb`, and one to cancel. Says whether `verb` was chosen, by a click or by Enter.
pub fn confirm_or_cancel(ui: &mut Ui, verb: &str) -> bool {
    footer(ui, |ui| {
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let is_confirmed = ui.add(main_button(ui, verb)).clicked() || is_entered;
        let is_cancelled = ui.button("Cancel").clicked();
        if is_confirmed || is_cancelled {
            ui.close();
        }
        is_confirmed && !is_cancelled
    })
}

/// For a dialog that has nothing to confirm.
pub fn close_button(ui: &mut Ui) {
    footer(ui, |ui| {
        if ui.button("Close").clicked() {
            ui.close();
        }
    });
}

fn footer<T>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> T) -> T {
    ui.add_space(8.0);
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner).inner
}

/// A labelled line of text, as a row of a grid of two columns.
pub fn text_field(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> Response {
    let label = ui.label(label);
    let field = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY);
    let response = ui.add(field).labelled_by(label.id);
    ui.end_row();
    response
}

/// Puts the caret in a field, unless the user has put it elsewhere.
pub fn focus_by_default(field: &Response) {
    if field.ctx.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
        field.request_focus();
    }
}
