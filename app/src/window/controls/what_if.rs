//! Simulated changes to the capture, and their sliders.

use std::sync::Arc;

use egui::{Button, Ui};
use snapscope_core::{
    capture::Capture,
    what_if::{WhatIf, WhatIfError},
};

use super::knob::Knob;
use crate::window::{
    action::{Action, Actions},
    dialogs::Purpose,
};

/// A what-if that is cheap to clone and to compare: two are equal if one is a clone of the other.
#[derive(Clone, Default)]
pub struct Changes {
    what_if: Option<Arc<WhatIf>>,
    link_name: Option<String>,
}

impl PartialEq for Changes {
    fn eq(&self, other: &Self) -> bool {
        self.what_if.as_ref().map(Arc::as_ptr) == other.what_if.as_ref().map(Arc::as_ptr)
    }
}

impl From<WhatIf> for Changes {
    fn from(what_if: WhatIf) -> Self {
        Self { what_if: Some(Arc::new(what_if)), link_name: None }
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.what_if.as_deref().is_none_or(WhatIf::is_empty)
    }

    pub fn apply(&self, capture: &Capture) -> Result<Capture, WhatIfError> {
        self.current().apply(capture)
    }

    pub fn use_link(&mut self, link: Capture, name: String) {
        self.what_if = Some(Arc::new(self.current().on_link(link, &name)));
        self.link_name = Some(name);
    }

    fn current(&self) -> WhatIf {
        self.what_if.as_deref().cloned().unwrap_or_default()
    }

    pub fn ui(&mut self, ui: &mut Ui, actions: &mut Actions) {
        ui.weak("Replay over a simulated, worse link.");
        ui.horizontal(|ui| {
            if ui.add_enabled(!self.is_empty(), Button::new("Clear")).clicked() {
                *self = Self::default();
            }
            let link = Button::new(
                self.link_name
                    .as_ref()
                    .map_or("Use another link…".into(), |name| format!("On {name}")),
            )
            .truncate();
            if ui
                .add(link)
                .on_hover_text("Put this game's movement on the arrivals of another file")
                .clicked()
            {
                actions.push(Action::Pick(Purpose::Link));
            }
        });
        let (mut what_if, unchanged) = (self.current(), WhatIf::new());
        for spec in WhatIf::changes() {
            let value =
                Knob::of_spec(spec).ui(ui, &what_if.get(spec.key), &unchanged.get(spec.key));
            if value.is_some_and(|value| what_if.set(spec.key, value).is_ok()) {
                self.what_if = Some(Arc::new(what_if.clone()));
            }
        }
    }
}
