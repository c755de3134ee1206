//! The keyboard.

use egui::{Event, InputState, Key, KeyboardShortcut, Modifiers, Popup, Ui};

use super::{
    action::{Action, Actions},
    dialogs::{Keys, NewMark, Purpose},
    notice::Notice,
    session::Session,
    theme::Palette,
    tracks::Tracks,
};
use crate::demo;

pub const OPEN: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::O);
pub const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
pub const CLOSE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::W);
const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);

/// What one press of W or S, and of A or D, does.
const ZOOM_STEP: f64 = 1.25;
const PAN_SHARE: f64 = 0.1;

pub const HELP: &[(&str, &str)] = &[
    ("Space", "Play or pause; a live game goes on being recorded"),
    ("Left, Right", "One frame; with Shift, one snapshot"),
    ("N, Shift+N", "Next or previous incident"),
    ("Home, End", "The start; the end, or back to live"),
    ("Ctrl+wheel, pinch, W, S", "Zoom time about the pointer"),
    ("Right-drag, sideways scroll, A, D", "Pan"),
    ("Wheel", "Scroll the tracks, or zoom the world"),
    ("Click, drag on the ruler", "Move the cursor"),
    ("Drag in a track", "Select a range, and see its figures"),
    ("F, double-click, Esc", "Fit the selection; fit all; clear the selection"),
    ("L, [, ]", "Loop the selection; slower; faster"),
    ("M", "Add a mark"),
    ("Ctrl+O, Ctrl+S, Ctrl+W", "Open; save a clip; close"),
    ("Ctrl+Z", "Undo a setting"),
    ("Ctrl+C", "Copy the values at the cursor"),
    ("Arrows, X", "Steer and shoot, while following the demo"),
    ("?", "This list"),
];

pub fn handle(ui: &Ui, mut session: Option<&mut Session>, actions: &mut Actions) {
    let is_typing = ui.text_edit_focused() || Popup::is_any_open(ui);
    if let Some(demo) = session.as_deref().and_then(|it| it.source.demo.as_ref()) {
        let is_steering =
            !is_typing && session.as_deref().and_then(Session::steerable_demo).is_some();
        demo.steer(if is_steering { ui.input(steering) } else { demo::Controls::default() });
    }
    if is_typing {
        return;
    }
    // A widget that has the focus keeps the keys that work it.
    let has_focus = ui.egui_wants_keyboard_input();
    for event in ui.input(|input| input.events.clone()) {
        match (event, session.as_deref_mut()) {
            (Event::Text(text), _) if text == "?" => actions.push(Action::show(Keys)),
            (Event::Copy, Some(session)) => copy_values(ui, session, actions),
            (Event::Key { key: Key::Space | Key::ArrowLeft | Key::ArrowRight, .. }, _)
                if has_focus => {}
            (Event::Key { key, pressed: true, modifiers, .. }, session) if modifiers.command => {
                match (KeyboardShortcut::new(Modifiers::COMMAND, key), session) {
                    (OPEN, _) => actions.push(Action::Pick(Purpose::Open)),
                    (SAVE, Some(_)) => actions.push(Action::Pick(Purpose::SaveClip)),
                    (CLOSE, Some(_)) => actions.push(Action::Close),
                    (UNDO, Some(session)) => session.controls.undo(),
                    _ => {}
                }
            }
            (Event::Key { key, pressed: true, modifiers, .. }, Some(session)) if !modifiers.alt => {
                press(key, modifiers.shift, session, actions);
            }
            _ => {}
        }
    }
}

fn press(key: Key, is_shifted: bool, session: &mut Session, actions: &mut Actions) {
    let is_steering = session.steerable_demo().is_some();
    let view = &mut session.focus.view;
    let about =
        session.tracks.hovered.unwrap_or(view.cursor.clamp(view.times.start, view.times.end));
    match key {
        Key::Space => view.toggle_play(),
        Key::ArrowLeft | Key::ArrowRight if !is_steering => {
            session.step(key == Key::ArrowRight, is_shifted)
        }
        Key::N => session.next_incident(!is_shifted),
        Key::Home => view.seek(0.0),
        Key::End if session.source.live.is_some() => view.follow(),
        Key::End => view.seek(view.duration_s()),
        Key::W => view.zoom(ZOOM_STEP, about),
        Key::S => view.zoom(1.0 / ZOOM_STEP, about),
        Key::A => view.pan(-PAN_SHARE * view.span_s()),
        Key::D => view.pan(PAN_SHARE * view.span_s()),
        Key::F => match view.selection.clone() {
            Some(selection) => view.show(selection),
            None => view.show_all(),
        },
        Key::Escape => (view.selection, session.focus.incident) = (None, None),
        Key::L => view.toggle_loop(),
        Key::OpenBracket | Key::CloseBracket => view.shift_speed(key == Key::CloseBracket),
        Key::M => actions.push(Action::show(NewMark::at(view.cursor))),
        _ => {}
    }
}

fn copy_values(ui: &Ui, session: &Session, actions: &mut Actions) {
    let has_selected_text =
        ui.with_plugin(|it: &mut egui::text_selection::LabelSelectionState| it.has_selection());
    if let Some(picture) = session.picture().filter(|_| has_selected_text != Some(true)) {
        let survey = &session.analysis.survey.answer;
        ui.copy_text(Tracks::values_at(
            session.focus.view.cursor,
            &picture,
            survey,
            Palette::of(ui),
        ));
        actions.push(Action::Tell(Notice::good("Copied the values at the cursor")));
    }
}

fn steering(input: &InputState) -> demo::Controls {
    let axis =
        |less, more| f64::from(i8::from(input.key_down(more)) - i8::from(input.key_down(less)));
    demo::Controls {
        x: axis(Key::ArrowLeft, Key::ArrowRight),
        z: axis(Key::ArrowUp, Key::ArrowDown),
        fire: input.key_down(Key::X),
    }
}
