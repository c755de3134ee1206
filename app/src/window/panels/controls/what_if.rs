//! The sliders that simulate a worse link.

use egui::{Button, Ui};
use snapscope_core::what_if::WhatIf;

use crate::window::{
    state::{Action, Actions, FilePurpose, SharedWhatIf},
    widgets::setting_editor::SettingEditor,
};

pub fn ui(ui: &mut Ui, shared: &mut SharedWhatIf, actions: &mut Actions) {
    ui.weak("Replay over a simulated, worse link.");
    ui.horizontal(|ui| {
        if ui.add_enabled(!shared.is_empty(), Button::new("Clear")).clicked() {
            *shared = SharedWhatIf::default();
        }
        let text = match shared.link_name() {
            Some(name) => format!("On {name}"),
            None => "Use another link…".into(),
        };
        let link = ui.add(Button::new(text).truncate());
        if link.on_hover_text("Put this game's movement on the arrivals of another file").clicked()
        {
            actions.push(Action::PickFile(FilePurpose::WhatIfLink));
        }
    });
    let mut what_if = shared.get();
    let unchanged = WhatIf::new();
    for spec in WhatIf::changes() {
        let editor = SettingEditor::of_spec(spec);
        if let Some(value) = editor.ui(ui, &what_if.get(spec.key), &unchanged.get(spec.key))
            && what_if.set(spec.key, value).is_ok()
        {
            shared.set(what_if.clone());
        }
    }
}
