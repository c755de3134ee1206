//! The File, View and Help menus.

use egui::{Button, KeyboardShortcut, ThemePreference, Ui, ViewportCommand};

use super::{
    action::{Action, Actions},
    app::Shelf,
    dialogs::{Attach, Compare, ImportOptions, Keys, Purpose},
    keys,
    session::Session,
    source::{File, Origin, file_name},
    welcome,
};
use crate::examples::EXAMPLES;

pub fn ui(ui: &mut Ui, session: Option<&mut Session>, shelf: &Shelf, actions: &mut Actions) {
    ui.menu_button("File", |ui| actions.extend(file(ui, session.as_deref(), shelf)));
    ui.menu_button("View", |ui| view(ui, session, actions));
    ui.menu_button("Help", |ui| {
        if ui.add(Button::new("Keys and gestures").shortcut_text("?")).clicked() {
            actions.push(Action::show(Keys));
        }
        ui.weak(concat!("snapscope ", env!("CARGO_PKG_VERSION")));
    });
}

fn file(ui: &mut Ui, session: Option<&Session>, shelf: &Shelf) -> Vec<Action> {
    let mut chosen = Vec::new();
    let is_open = session.is_some_and(|session| session.analysis.picture.is_some());
    let file = session.and_then(|session| session.source.origin.file());
    let open = |path| Origin::File(File::new(path));

    chosen.extend(item(ui, true, "Open…", Some(keys::OPEN)).then_some(Action::Pick(Purpose::Open)));
    chosen.extend(origins(
        ui,
        "Recent",
        shelf.recents.iter().map(|path| (file_name(path), open(path))),
    ));
    chosen.extend(origins(
        ui,
        "Kept from live sessions",
        shelf.leftovers.iter().map(|it| (welcome::describe(it), open(&it.path))),
    ));
    chosen.extend(origins(
        ui,
        "Examples",
        EXAMPLES.iter().map(|it| (it.title.into(), Origin::Example(it))),
    ));
    if item(ui, file.is_some(), "Import options…", None) {
        chosen.extend(file.map(|file| Action::show(ImportOptions::new(file, ui.ctx()))));
    }
    ui.separator();
    chosen.extend(item(ui, true, "Attach…", None).then(|| Action::show(Attach::default())));
    chosen.extend(
        item(ui, true, "Start demo", None).then(|| Action::Open(Origin::Demo(Default::default()))),
    );
    ui.separator();
    chosen.extend(
        item(ui, is_open, "Save clip…", Some(keys::SAVE))
            .then_some(Action::Pick(Purpose::SaveClip)),
    );
    let is_diagnosed = session.is_some_and(|session| session.diagnosis().is_some());
    chosen.extend(
        item(ui, is_diagnosed, "Save report…", None).then_some(Action::Pick(Purpose::SaveReport)),
    );
    chosen.extend(
        item(ui, is_open, "Save settings…", None).then_some(Action::Pick(Purpose::SaveSettings)),
    );
    chosen.extend(
        item(ui, is_open, "Load settings…", None).then_some(Action::Pick(Purpose::LoadSettings)),
    );
    ui.separator();
    chosen.extend(item(ui, session.is_some(), "Close", Some(keys::CLOSE)).then_some(Action::Close));
    if item(ui, true, "Quit", None) {
        ui.send_viewport_cmd(ViewportCommand::Close);
    }
    chosen
}

fn view(ui: &mut Ui, session: Option<&mut Session>, actions: &mut Actions) {
    if let Some((picture, session)) =
        session.and_then(|session| Some((session.picture()?, session)))
    {
        if ui.add(Button::new("Whole session").shortcut_text("F")).clicked() {
            session.focus.view.show_all();
        }
        if ui.button("Compare engines…").clicked() {
            actions.push(Action::show(Compare::start(&picture, ui.ctx())));
        }
        ui.separator();
    }
    let current = ui.options(|options| options.theme_preference);
    for (theme, name) in [
        (ThemePreference::Dark, "Dark"),
        (ThemePreference::Light, "Light"),
        (ThemePreference::System, "As the system"),
    ] {
        if ui.radio(theme == current, name).clicked() {
            ui.set_theme(theme);
        }
    }
}

fn item(ui: &mut Ui, is_enabled: bool, text: &str, shortcut: Option<KeyboardShortcut>) -> bool {
    let button = shortcut
        .iter()
        .fold(Button::new(text), |button, it| button.shortcut_text(ui.format_shortcut(it)));
    ui.add_enabled(is_enabled, button).clicked()
}

fn origins(
    ui: &mut Ui,
    title: &str,
    origins: impl ExactSizeIterator<Item = (String, Origin)>,
) -> Option<Action> {
    let is_enabled = origins.len() > 0;
    let list = |ui: &mut Ui| origins.filter(|(name, _)| ui.button(name).clicked()).last();
    let chosen = ui.add_enabled_ui(is_enabled, |ui| ui.menu_button(title, list).inner).inner;
    chosen.flatten().map(|(_, origin)| Action::Open(origin))
}
