//! The window. It paints what `analysis` has worked out on other threads, and computes nothing slow.
//!
//! An `App` holds one `Session`. Its panels (`top_bar`, `findings`, `world`, `tracks`, `controls`)
//! change the session directly, and ask for anything more with an `Action`.

mod action;
mod analysis;
mod app;
mod controls;
mod dialogs;
mod findings;
mod icon;
mod keys;
mod layout;
mod marker;
mod menus;
mod notice;
mod session;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod theme;
mod top_bar;
mod tracks;
mod view;
mod welcome;
mod worker;
mod world;

use anyhow::{Result, anyhow, ensure};

pub use self::{
    app::App,
    source::{File, Origin},
};

const NAME: &str = "snapscope";
const WITHOUT_A_WINDOW: &str = "These commands need no window: report, replay, compare, tune, check, \
    convert, record and demo --headless. See `snapscope --help`";

/// Opens the window on the first of `origins`, with the others a click away.
pub fn run(origins: Vec<Origin>) -> Result<()> {
    ensure!(has_display(), "there is no display. {WITHOUT_A_WINDOW}");
    let ctx = egui::Context::default();
    let spool_folder = eframe::storage_dir(NAME).map(|folder| folder.join("spool"));
    let mut app = App::new(&ctx, origins, spool_folder)?;
    let viewport = egui::ViewportBuilder::default()
        .with_app_id(NAME)
        .with_icon(icon::draw())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([960.0, 560.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        app.recall(creation.storage);
        Ok(Box::new(app))
    });
    eframe::run_native_ext(NAME, options, Some(ctx), create)
        .map_err(|error| anyhow!("cannot open a window: {error}. {WITHOUT_A_WINDOW}"))
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}
