//! The window's state, and what outlives one capture: opening, dialogs and notices.

mod chores;
mod shelf;

use std::path::PathBuf;

use anyhow::Result;
use egui::{Context, Ui, ViewportCommand};

use self::chores::Outcome;
pub use self::shelf::Shelf;
use super::{
    NAME,
    action::{Action, Actions},
    dialogs::{self, Dialog, Picker},
    keys, layout,
    notice::Notice,
    session::Session,
    source::{File, Origin, Source},
    theme, top_bar, welcome,
    worker::{self, Job},
};
use crate::import;

/// The whole window.
pub struct App {
    pub(super) session: Option<Session>,
    /// What was open before, until the file that replaces it has shown that it can be read.
    fallback: Option<Session>,
    shelf: Shelf,
    spool_folder: Option<PathBuf>,
    dialog: Option<Box<dyn Dialog>>,
    picker: Option<Picker>,
    notice: Option<Notice>,
    /// Files that are being read or written.
    chores: Vec<Option<Job<Result<Outcome>>>>,
    pub(super) actions: Actions,
}

impl App {
    /// Starts to open the first of `origins`. Live captures are kept in `spool_folder`.
    pub fn new(ctx: &Context, origins: Vec<Origin>, spool_folder: Option<PathBuf>) -> Result<Self> {
        theme::install(ctx);
        let mut app = Self {
            session: None,
            fallback: None,
            shelf: Shelf::default(),
            spool_folder,
            dialog: None,
            picker: None,
            notice: None,
            chores: Vec::new(),
            actions: Vec::new(),
        };
        app.find_leftovers(None, ctx);
        app.open_all(origins, ctx)?;
        Ok(app)
    }

    pub(super) fn recall(&mut self, storage: Option<&dyn eframe::Storage>) {
        let shelf =
            storage.and_then(|storage| eframe::get_value::<Shelf>(storage, eframe::APP_KEY));
        self.shelf.recents = shelf.unwrap_or_default().recents;
    }

    /// Takes in what other threads have finished.
    pub fn poll(&mut self, ctx: &Context) {
        if let Some(Err(error)) = self.session.as_mut().map(|session| session.poll(ctx)) {
            self.fail_to_open(&error);
        }
        if self.has_picture()
            && let Some(replaced) = self.fallback.take()
        {
            worker::discard(replaced);
        }
        self.picker.take_if(|picker| picker.is_done(&mut self.actions));
        let done: Vec<_> = self.chores.iter_mut().filter_map(Job::finished).collect();
        self.chores.retain(Option::is_some);
        for outcome in done {
            match outcome {
                Ok(outcome) => outcome(self),
                Err(error) => self.notice = Some(Notice::error(&error)),
            }
        }
    }

    /// Draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let (ctx, actions) = (&ui.ctx().clone(), &mut self.actions);
        if self.dialog.is_none() {
            keys::handle(ui, self.session.as_mut(), actions);
        }
        top_bar::ui(ui, self.session.as_mut(), &self.shelf, actions);
        self.notice.take_if(|notice| !notice.ui(ui));
        match &mut self.session {
            Some(session) => layout::ui(ui, session, actions),
            None => welcome::ui(ui, &self.shelf, actions),
        }
        self.dialog
            .take_if(|dialog| !dialogs::show(dialog.as_mut(), ctx, self.session.as_mut(), actions));
        layout::drop_target(ui);

        let dropped = ui.input(|input| {
            Vec::from_iter(
                input.raw.dropped_files.iter().map(|it| Origin::File(File::new(it.path()))),
            )
        });
        let mut result = self.open_all(dropped, ctx);
        for action in std::mem::take(&mut self.actions) {
            result = result.and(self.perform(action, ctx));
            ctx.request_repaint();
        }
        if let Err(error) = result {
            self.notice = Some(Notice::error(&error));
        }
        self.session.iter_mut().for_each(Session::ask);
    }

    /// Whether anything of a capture is on screen.
    pub fn has_picture(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.analysis.picture.is_some())
    }

    /// Whether the verdict is on screen.
    pub fn has_diagnosis(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.diagnosis().is_some())
    }

    /// Whether a file is still being read.
    pub fn is_loading(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.source.loading.is_some())
    }

    /// Whether another thread has yet to answer.
    pub fn is_busy(&self) -> bool {
        let is_analysing = self.session.as_ref().is_some_and(|session| session.analysis.is_busy());
        let is_asking = self.dialog.as_ref().is_some_and(|dialog| dialog.is_busy());
        self.is_loading() || is_analysing || is_asking || !self.chores.is_empty()
    }

    fn perform(&mut self, action: Action, ctx: &Context) -> Result<()> {
        match action {
            Action::Open(origin) => self.open(origin, ctx)?,
            Action::Close => {
                self.session = self.session.take().and_then(|closed| {
                    closed.close();
                    self.fallback.take()
                });
                self.find_leftovers(None, ctx);
                self.entitle(ctx);
            }
            Action::Pick(purpose) if self.picker.is_none() => {
                self.picker = Some(Picker::start(purpose, self.session.as_ref(), ctx));
            }
            Action::Pick(_) => {}
            Action::Picked(purpose, path) => self.use_file(purpose, path, ctx)?,
            Action::Discard(spool) => self.find_leftovers(Some(spool), ctx),
            Action::Show(dialog) => self.dialog = Some(dialog),
            Action::Tell(notice) => self.notice = Some(notice),
        }
        Ok(())
    }

    fn open_all(&mut self, origins: Vec<Origin>, ctx: &Context) -> Result<()> {
        let Some(first) = origins.first() else { return Ok(()) };
        self.shelf.siblings = origins.iter().filter_map(Origin::file).cloned().collect();
        self.open(first.clone(), ctx)
    }

    fn open(&mut self, origin: Origin, ctx: &Context) -> Result<()> {
        if let Some(before) =
            self.session.take_if(|it| it.source.origin.is_live() && origin.is_live())
        {
            // It may hold the port that is wanted.
            before.close();
        }
        let mut session = Session::new(Source::open(origin, self.spool_folder.clone(), ctx)?, ctx);

        if let Some(before) = &self.session
            && let Some((old, new)) = before.source.origin.file().zip(session.source.origin.file())
            && (old.path == new.path || self.shelf.is_sibling(old) && self.shelf.is_sibling(new))
        {
            session.controls.choices = before.controls.choices.clone();
        }
        let before = self.session.replace(session).filter(|it| it.analysis.picture.is_some());
        self.fallback = before.or(self.fallback.take());
        (self.notice, self.dialog) = (None, None);
        self.entitle(ctx);
        Ok(())
    }

    fn fail_to_open(&mut self, error: &anyhow::Error) {
        let failed = self.session.take_if(|session| !session.source.origin.is_live());
        let file = failed.as_ref().and_then(|session| session.source.origin.file());
        match file.zip(error.downcast_ref::<import::Doubt>()) {
            Some((file, doubt)) => {
                self.dialog = Some(Box::new(dialogs::WhichColumn::new(file, doubt)))
            }
            None => self.notice = Some(Notice::error(error)),
        }
        self.session = self.session.take().or(self.fallback.take());
    }

    fn entitle(&self, ctx: &Context) {
        let title = self
            .session
            .as_ref()
            .map_or(NAME.into(), |it| format!("{} – {NAME}", it.source.name()));
        ctx.send_viewport_cmd(ViewportCommand::Title(title));
    }

    fn remember_file(&mut self) {
        let source = self.session.as_ref().map(|it| &it.source).filter(|source| source.is_whole);
        let is_spool =
            |file: &&File| self.spool_folder.as_ref().is_some_and(|it| file.path.starts_with(it));
        if let Some(file) = source.and_then(|it| it.origin.file()).filter(|file| !is_spool(file)) {
            self.shelf.remember(&file.path);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        let was_loading = self.is_loading();
        self.poll(ctx);
        if was_loading && !self.is_loading() {
            self.remember_file();
            self.entitle(ctx);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, eframe::APP_KEY, &self.shelf);
    }

    /// A clip that is being saved is worth the wait.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.chores.drain(..).flatten().for_each(Job::wait);
    }
}
