//! The simulated changes to a capture that the user has asked for.

use std::sync::Arc;

use snapscope_core::{capture::Capture, what_if::WhatIf};

/// A what-if may hold a whole capture, yet is cloned and compared in every frame. So it is shared,
/// and two are equal only if one is a clone of the other.
#[derive(Clone, Default)]
pub struct SharedWhatIf {
    what_if: Option<Arc<WhatIf>>,
    link_name: Option<String>,
}

impl PartialEq for SharedWhatIf {
    fn eq(&self, other: &Self) -> bool {
        self.what_if.as_ref().map(Arc::as_ptr) == other.what_if.as_ref().map(Arc::as_ptr)
    }
}

impl From<WhatIf> for SharedWhatIf {
    fn from(what_if: WhatIf) -> Self {
        Self { what_if: Some(Arc::new(what_if)), link_name: None }
    }
}

impl SharedWhatIf {
    pub fn is_empty(&self) -> bool {
        self.what_if.as_deref().is_none_or(WhatIf::is_empty)
    }

    pub fn get(&self) -> WhatIf {
        self.what_if.as_deref().cloned().unwrap_or_default()
    }

    pub fn set(&mut self, what_if: WhatIf) {
        self.what_if = Some(Arc::new(what_if));
    }

    /// The name of the file whose arrivals take the place of the capture's own.
    pub fn link_name(&self) -> Option<&str> {
        self.link_name.as_deref()
    }

    pub fn use_link(&mut self, link: Capture, name: String) {
        self.set(self.get().on_link(link, &name));
        self.link_name = Some(name);
    }
}
