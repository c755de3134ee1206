//! Captures of the demo game that the window offers when nothing is open. `captures/remake` records
//! them.

/// An embedded capture.
pub struct Example {
    /// What to call it.
    pub title: &'static str,
    /// What it shows, in a sentence.
    pub blurb: &'static str,
    /// Its name in `captures/`.
    pub file_name: &'static str,
    /// The file, compressed.
    pub bytes: &'static [u8],
}

macro_rules! example {
    ($file_name:literal, $title:literal, $blurb:literal) => {
        Example {
            title: $title,
            blurb: $blurb,
            file_name: $file_name,
            bytes: include_bytes!(concat!("../captures/", $file_name)),
        }
    };
}

/// Every example, in the order to offer them.
pub const EXAMPLES: &[Example] = &[
    example!("bunching.ron.zst", "Bunching", "Packets are held back, and then arrive together."),
    example!("loss.ron.zst", "Loss", "Single packets are lost, and the delay does not hide it."),
    example!(
        "frame-hitch.ron.zst",
        "Frame hitch",
        "The link is perfect, but some frames are long."
    ),
    example!(
        "double-smoothing.ron.zst",
        "Double smoothing",
        "A second filter adds lag and cuts corners."
    ),
    example!(
        "prediction.ron.zst",
        "Prediction",
        "A predicted player, its shots, and a ball that switches."
    ),
    example!("healthy.ron.zst", "Healthy", "A calm link, and a delay that covers it."),
];

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use snapscope_core::{
        diagnosis::Diagnosis, playback::Playback, replay::Fidelity, timeline::Timeline,
    };

    use super::*;
    use crate::import;

    fn timeline(Example { file_name, bytes, .. }: &Example) -> Timeline {
        let capture = import::load_bytes(file_name, bytes, &Default::default()).unwrap();
        assert!(capture.warnings().is_empty(), "{file_name}");
        Timeline::new(capture).unwrap()
    }

    #[test]
    fn each_is_small_and_is_replayed_exactly() {
        for example @ Example { file_name, bytes, .. } in EXAMPLES {
            assert!(bytes.len() < 300_000, "{file_name}");
            let fidelity =
                Fidelity::of_recorded_settings(&timeline(example), 0..usize::MAX).unwrap();
            assert!(fidelity.position.unwrap().max < 1e-4, "{file_name}: {fidelity:?}");
        }
    }

    #[test]
    fn each_shows_the_one_cause_that_it_is_named_for() {
        for example @ Example { file_name, .. } in EXAMPLES {
            let diagnosis = Diagnosis::of(&Playback::recorded(&timeline(example)).unwrap());
            let causes = Vec::from_iter(diagnosis.findings.iter().map(|it| it.cause.name));
            let name = file_name.trim_end_matches(".ron.zst");
            let expected =
                Vec::from_iter(Some(name).filter(|it| !["healthy", "prediction"].contains(it)));
            assert_eq!(causes, expected, "{file_name}");
        }
    }

    #[test]
    fn they_are_the_files_in_the_checkout() {
        // A packaged crate has no checkout around it.
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../captures");
        let Ok(files) = fs::read_dir(folder) else { return };
        let paths = files.map(|file| file.unwrap().path());
        let captures =
            Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|end| end == "zst")));
        assert_eq!(captures.len(), EXAMPLES.len());
        for path in captures {
            let example = EXAMPLES.iter().find(|it| path.ends_with(it.file_name)).unwrap();
            assert!(example.bytes == fs::read(&path).unwrap(), "run captures/remake");
        }
    }
}
