//! What is shown over the window, one at a time.

mod attach;
mod compare;
mod import;
mod picker;
mod small;
mod tune;

use egui::{Align, Context, Id, Key, Layout, Modal, Ui};

pub use self::{
    attach::Attach,
    compare::Compare,
    import::{ImportOptions, WhichColumn},
    picker::{Picker, Purpose},
    small::{Keys, NewMark},
    tune::Tune,
};
use super::{action::Actions, session::Session, theme};

pub trait Dialog {
    fn title(&self) -> String;

    fn width(&self) -> f32 {
        440.0
    }

    /// `ui.close()` closes it.
    fn ui(&mut self, ui: &mut Ui, session: Option<&mut Session>, actions: &mut Actions);

    fn is_busy(&self) -> bool {
        false
    }
}

/// Says whether it is to stay.
pub fn show(
    dialog: &mut dyn Dialog,
    ctx: &Context,
    session: Option<&mut Session>,
    actions: &mut Actions,
) -> bool {
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(18);
    let modal = Modal::new(Id::unique(dialog.title())).frame(frame).show(ctx, |ui| {
        ui.set_width(dialog.width());
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.heading(dialog.title());
        ui.add_space(4.0);
        dialog.ui(ui, session, actions);
    });
    // It is centred by its size in the frame before.
    if modal.response.rect.center().distance(ctx.content_rect().center()) > 2.0
        && ctx.content_rect().contains_rect(modal.response.rect)
    {
        ctx.request_repaint();
    }
    !modal.should_close()
}

/// The closing buttons. Says whether `verb` was chosen, by a click or Enter.
fn footer(ui: &mut Ui, verb: Option<&str>) -> bool {
    ui.add_space(8.0);
    let buttons = |ui: &mut Ui| {
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let is_chosen =
            verb.is_some_and(|verb| ui.add(theme::main_button(ui, verb)).clicked() || is_entered);
        let is_cancelled = ui.button(if verb.is_some() { "Cancel" } else { "Close" }).clicked();
        if is_chosen || is_cancelled {
            ui.close();
        }
        is_chosen && !is_cancelled
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner).inner
}

/// A labelled line of text, in a grid of two columns.
fn field(ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> egui::Response {
    let label = ui.label(label);
    let field = ui
        .add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY))
        .labelled_by(label.id);
    ui.end_row();
    field
}

/// Puts the caret in a dialog's first field.
fn start_in(field: &egui::Response) {
    if field.ctx.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
        field.request_focus();
    }
}
