//! Saves the last seconds at a key.

use std::{fs, path::Path, thread, time::UNIX_EPOCH};

use bevy_ecs::prelude::*;
use bevy_input::{ButtonInput, keyboard::KeyCode};
use snapscope_recorder::Recorder;

use crate::{Snapscope, plugin::Options};

pub(crate) fn save_at_key(
    keys: If<Res<ButtonInput<KeyCode>>>,
    options: Res<Options>,
    snapscope: Res<Snapscope>,
) {
    if options.clip_key.is_some_and(|key| keys.just_pressed(key)) {
        let recorder = snapscope.recorder.clone();
        let folder = options.clip_folder.clone();
        // Saving waits for the disk, which the game must not.
        thread::spawn(move || {
            if let Err(error) = save(&recorder, &folder) {
                tracing::warn!("snapscope saved no clip in {}: {error}", folder.display());
            }
        });
    }
}

fn save(recorder: &Recorder, folder: &Path) -> Result {
    fs::create_dir_all(folder)?;
    let path = folder.join(format!("snapscope-{}.ron", UNIX_EPOCH.elapsed()?.as_millis()));
    recorder.save_clip(&path)?;
    tracing::info!("snapscope saved a clip as {}", path.display());
    Ok(())
}
