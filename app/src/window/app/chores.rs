//! Reads and writes the files that the user picks, off the UI thread.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use egui::Context;
use snapscope_core::{diagnosis::Diagnosis, measure::Scoring};

use super::App;
use crate::{
    html, import,
    live::spool,
    preset, save,
    window::{
        analysis::Picture,
        dialogs::Purpose,
        notice::Notice,
        session::Session,
        source::{File, Origin, file_name},
        worker::Job,
    },
};

/// What a chore does to the app when it is done.
pub(super) type Outcome = Box<dyn FnOnce(&mut App) + Send>;

impl App {
    pub(super) fn use_file(
        &mut self,
        purpose: Purpose,
        path: PathBuf,
        ctx: &Context,
    ) -> Result<()> {
        let saved = |path: &Path| {
            let notice = Notice::good(format!("Saved {}", path.display()));
            Ok(Box::new(|app: &mut App| app.notice = Some(notice)) as Outcome)
        };
        let session = self.session.as_ref();
        let picture = || session.and_then(Session::picture).context("nothing is open");
        if let Some(open) =
            session.and_then(|it| it.source.origin.file()).filter(|_| purpose.is_saving())
        {
            save::ensure_distinct(&open.path, &path)?;
        }
        match purpose {
            Purpose::Open => self.open_all(vec![Origin::File(File::new(path))], ctx)?,
            Purpose::SaveClip => {
                let (picture, clip) = (picture()?, session.map(Session::clip).unwrap_or_default());
                self.chore(ctx, move || {
                    save::clip(&path, &picture.scene.timeline, &clip).and_then(|()| saved(&path))
                });
            }
            Purpose::SaveReport => {
                let (picture, name) =
                    (picture()?, session.map(|it| it.source.name()).unwrap_or_default());
                self.chore(ctx, move || {
                    let page = report(&name, &picture);
                    save::atomically(&path, |out| out.write_all(page.as_bytes()))
                        .and_then(|()| saved(&path))
                });
            }
            Purpose::SaveSettings => {
                let settings = picture()?.given.clone();
                self.chore(ctx, move || preset::save(&path, &settings).and_then(|()| saved(&path)));
            }
            Purpose::LoadSettings => self.chore(ctx, move || {
                let settings = preset::load(&path)?;
                Ok(Box::new(|app: &mut App| {
                    app.session
                        .iter_mut()
                        .for_each(move |it| it.controls.choices.given = Some(settings.clone()))
                }))
            }),
            Purpose::Link => self.chore(ctx, move || {
                let link = import::load(&path, &Default::default(), &mut |_| {
                    std::ops::ControlFlow::Continue(())
                })?;
                Ok(Box::new(move |app: &mut App| {
                    app.session.iter_mut().for_each(|it| {
                        it.controls.choices.changes.use_link(link.clone(), file_name(&path))
                    });
                }))
            }),
        }
        Ok(())
    }

    pub(super) fn find_leftovers(&mut self, discarded: Option<PathBuf>, ctx: &Context) {
        let Some(folder) = self.spool_folder.clone() else { return };
        self.chore(ctx, move || {
            if let Some(path) = discarded {
                spool::discard(&path)
                    .with_context(|| format!("cannot delete {}", path.display()))?;
            }
            let leftovers = spool::leftovers(&folder);
            Ok(Box::new(|app: &mut App| app.shelf.leftovers = leftovers))
        });
    }

    fn chore(&mut self, ctx: &Context, work: impl FnOnce() -> Result<Outcome> + Send + 'static) {
        self.chores.push(Some(Job::spawn("files", ctx, |_| work())));
    }
}

/// The page that `snapscope report --html` writes.
fn report(name: &str, picture: &Picture) -> String {
    let playback = &picture.truest().playback;
    let scoring = Scoring::new().smoothness(picture.question.choices.smoothness).with_poses();
    let diagnosis = Diagnosis::of_timeline(&picture.scene.timeline, &picture.given);
    html::page(name, playback, &playback.measures_by(&scoring), &diagnosis)
}
