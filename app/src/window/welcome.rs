//! The screen with nothing open.

use egui::{Align, Button, CentralPanel, Frame, Label, Layout, RichText, ScrollArea, Ui, vec2};

use super::{
    action::{Action, Actions},
    app::Shelf,
    dialogs::{Attach, Purpose},
    source::{File, Origin, file_name},
    theme::{self, Palette},
};
use crate::{
    examples::EXAMPLES,
    figures::plain,
    live::{Status, spool::Leftover},
};

const WIDTH: f32 = 800.0;
const MAX_LEFTOVERS: usize = 3;
const THREE_LINES: &str = r#"let recorder = Recorder::to_file("session.ron", Header::new().game("arena"))?;
recorder.snapshot(&Snapshot::new(now).sent(stamp).seq(seq).entities(received));
recorder.frame(&Frame::new(now).clock(render_clock).entities(drawn));"#;

pub fn ui(ui: &mut Ui, shelf: &Shelf, actions: &mut Actions) {
    CentralPanel::default().frame(Frame::NONE.fill(Palette::of(ui).backdrop)).show(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let spare = ui.available_size() - vec2(WIDTH, 620.0);
            ui.add_space((spare.y / 3.0).max(16.0));
            ui.horizontal(|ui| {
                ui.add_space((spare.x / 2.0).max(12.0));
                ui.allocate_ui_with_layout(vec2(WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
                    column(ui, shelf, actions)
                });
            });
        });
    });
}

fn column(ui: &mut Ui, shelf: &Shelf, actions: &mut Actions) {
    ui.label(RichText::new("snapscope").size(30.0));
    ui.label(
        RichText::new("See why a remote entity stuttered, and what to change.").size(15.0).weak(),
    );
    ui.add_space(14.0);
    ui.horizontal(|ui| {
        let size = vec2(130.0, 34.0);
        if ui
            .add_sized(size, theme::main_button(ui, "Start demo"))
            .on_hover_text("A small networked game, live")
            .clicked()
        {
            actions.push(Action::Open(Origin::Demo(Default::default())));
        }
        if ui
            .add_sized(size, Button::new("Attach…"))
            .on_hover_text("Watch your own game as it runs")
            .clicked()
        {
            actions.push(Action::show(Attach::default()));
        }
        if ui.add_sized(size, Button::new("Open…")).clicked() {
            actions.push(Action::Pick(Purpose::Open));
        }
        ui.weak("or drop a capture, a CSV of times, a ping log or a pcap.");
    });
    if !shelf.leftovers.is_empty() {
        theme::section(ui, "Kept from live sessions");
        shelf.leftovers.iter().take(MAX_LEFTOVERS).for_each(|it| leftover(ui, it, actions));
    }
    if !shelf.recents.is_empty() {
        theme::section(ui, "Recent");
        ui.horizontal_wrapped(|ui| {
            for path in &shelf.recents {
                if ui
                    .button(file_name(path))
                    .on_hover_text(plain(&path.to_string_lossy()))
                    .clicked()
                {
                    actions.push(Action::Open(Origin::File(File::new(path))));
                }
            }
        });
    }
    theme::section(ui, "Examples");
    for row in EXAMPLES.chunks(3) {
        ui.columns(3, |columns| {
            for (ui, example) in columns.iter_mut().zip(row) {
                let card = theme::card(ui, example.title, Palette::of(ui).panel, |ui| {
                    ui.set_min_height(56.0);
                    ui.label(RichText::new(example.title).size(15.0));
                    ui.weak(example.blurb);
                });
                if card.clicked() {
                    actions.push(Action::Open(Origin::Example(example)));
                }
            }
        });
        ui.add_space(4.0);
    }
    theme::section(ui, "Record your game");
    code(ui, THREE_LINES);
    ui.weak("That is snapscope-recorder, for Rust. C, C# and JavaScript each have a single file that does the same.");
}

fn leftover(ui: &mut Ui, leftover: &Leftover, actions: &mut Actions) {
    ui.horizontal(|ui| {
        if ui
            .button(describe(leftover))
            .on_hover_text(plain(&leftover.path.to_string_lossy()))
            .clicked()
        {
            actions.push(Action::Open(Origin::File(File::new(&leftover.path))));
        }
        if ui.add(Button::new(RichText::new("Delete").weak()).frame_when_inactive(false)).clicked()
        {
            actions.push(Action::Discard(leftover.path.clone()));
        }
    });
}

/// Its age and size.
pub fn describe(leftover: &Leftover) -> String {
    let age = match leftover.modified.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "Just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    format!("{age}, {:.1} MB", leftover.bytes as f64 / 1e6)
}

/// The line with which a Rust game meets this connection.
pub fn starter(status: &Status) -> String {
    let verb = if status.listens { "dial" } else { "serve_on" };
    format!("let recorder = Recorder::builder(header).{verb}({:?}).start()?;", status.address)
}

pub fn code(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    Frame::NONE
        .fill(palette.panel)
        .stroke((1.0, palette.raised))
        .corner_radius(6)
        .inner_margin(10)
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(text).monospace()).selectable(true));
        });
}
