//! Which tracks there are. One with nothing to show is left out.

use egui::Color32;
use snapscope_core::{
    diagnosis::Evidence,
    tracks::{Band, Series, SessionTracks, SubjectTracks},
};

use crate::window::{
    analysis::{Picture, Survey},
    theme::Palette,
};

pub struct Track {
    title: &'static str,
    unit: &'static str,
    pub help: &'static str,
    pub decimals: usize,
    pub style: Style,
    pub fit: Fit,
    pub evidence: Option<Evidence>,
    data: Data,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    Steps,
    Stems,
}

/// How the vertical scale follows from the values in view.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// From zero to at least this.
    FromZero(f32),
    /// Zero is a red line.
    Margin,
    /// Around 1.
    Rate,
    /// Up to a few times the usual speed.
    Speed,
    Modes,
}

#[derive(Clone, Copy)]
enum Data {
    Session(fn(&SessionTracks) -> &Series),
    Subject(fn(&SubjectTracks) -> &Series),
}

/// One series on a track.
pub struct Layer<'a> {
    pub name: &'static str,
    pub series: &'a Series,
    pub colour: Color32,
}

const fn track(title: &'static str, unit: &'static str, help: &'static str, data: Data) -> Track {
    Track {
        title,
        unit,
        help,
        decimals: 1,
        style: Style::Line,
        fit: Fit::FromZero(10.0),
        evidence: None,
        data,
    }
}

const DISTANCE: &str = "units";
const SPEED: &str = "units/s";
const INPUTS: &str = "Inputs";
const DELAY: &str = "Delay";

pub static TRACKS: [Track; 15] = [
    Track {
        style: Style::Stems,
        evidence: Some(Evidence::Arrivals),
        ..track(
            "Transit above fastest",
            "ms",
            "A stem for each packet, where it arrived.",
            Data::Session(|it| &it.arrivals_ms),
        )
    },
    Track {
        fit: Fit::Margin,
        evidence: Some(Evidence::Margin),
        ..track(
            "Margin",
            "ms",
            "The newest stamp less the render clock. At zero the entity is starved.",
            Data::Subject(|it| &it.margin_ms),
        )
    },
    Track {
        decimals: 0,
        style: Style::Steps,
        fit: Fit::FromZero(4.0),
        evidence: Some(Evidence::Buffer),
        ..track("Buffer", "snapshots", "What the engine holds.", Data::Subject(|it| &it.buffered))
    },
    Track {
        fit: Fit::FromZero(4.0),
        evidence: Some(Evidence::Jitter),
        ..track(
            "Jitter",
            "ms",
            "The smoothed change in transit, as in RFC 3550.",
            Data::Session(|it| &it.jitter_ms),
        )
    },
    Track {
        decimals: 3,
        fit: Fit::Rate,
        evidence: Some(Evidence::Rate),
        ..track(
            "Playback rate",
            "×",
            "How fast the shown moment moves. At 0 it is frozen.",
            Data::Subject(|it| &it.rate),
        )
    },
    Track {
        decimals: 3,
        fit: Fit::Speed,
        evidence: Some(Evidence::Speed),
        ..track(
            "Drawn speed",
            SPEED,
            "The step on screen, over the frame time.",
            Data::Subject(|it| &it.speed),
        )
    },
    Track {
        style: Style::Steps,
        fit: Fit::Modes,
        ..track("Mode", "", "How the pose was made.", Data::Subject(|it| &it.mode))
    },
    Track {
        fit: Fit::FromZero(4.0),
        ..track(
            "Ahead of the newest snapshot",
            "steps",
            "How far the prediction reaches.",
            Data::Subject(|it| &it.steps_ahead),
        )
    },
    Track {
        decimals: 4,
        fit: Fit::FromZero(1e-3),
        ..track(
            "Position error",
            DISTANCE,
            "The distance from the true path at the shown moment.",
            Data::Subject(|it| &it.error),
        )
    },
    Track {
        decimals: 0,
        style: Style::Stems,
        fit: Fit::FromZero(4.0),
        ..track(
            "Rollback depth",
            "steps",
            "The steps that a correction re-enacted.",
            Data::Subject(|it| &it.rollback_steps),
        )
    },
    Track {
        decimals: 4,
        style: Style::Stems,
        fit: Fit::FromZero(1e-3),
        ..track(
            "Correction",
            DISTANCE,
            "How far the prediction was off.",
            Data::Subject(|it| &it.correction),
        )
    },
    Track {
        decimals: 0,
        style: Style::Stems,
        fit: Fit::FromZero(1.5),
        ..track(
            INPUTS,
            "",
            "A stem for each of the player's inputs.",
            Data::Session(|it| &it.inputs),
        )
    },
    track(
        DELAY,
        "ms",
        "How far the screen is behind the fastest packet. The bound is the best clock that hindsight allows.",
        Data::Subject(|it| &it.delay_ms),
    ),
    Track {
        style: Style::Steps,
        fit: Fit::FromZero(25.0),
        evidence: Some(Evidence::FrameTime),
        ..track(
            "Frame time",
            "ms",
            "The time since the frame before.",
            Data::Session(|it| &it.frame_ms),
        )
    },
    track(
        "Round trip",
        "ms",
        "As the game's transport measured it.",
        Data::Session(|it| &it.rtt_ms),
    ),
];

impl Track {
    pub fn is_arrivals(&self) -> bool {
        self.evidence == Some(Evidence::Arrivals)
    }

    pub fn title(&self, picture: &Picture) -> &'static str {
        let has_stamps = picture.scene.timeline.runs().iter().any(|run| run.has_stamps);
        if self.is_arrivals() && !has_stamps { "Time between arrivals" } else { self.title }
    }

    pub fn unit(&self, picture: &Picture) -> &'static str {
        match (self.unit, picture.scene.timeline.capture().header().units_per_metre) {
            (SPEED, Some(_)) => "m/s",
            (DISTANCE, Some(1.0)) => "m",
            (unit, _) => unit,
        }
    }

    /// A value in words.
    pub fn text(&self, value: f32, picture: &Picture) -> String {
        match SubjectTracks::MODES.get(value as usize).filter(|_| self.fit == Fit::Modes) {
            Some(mode) => mode.name().into(),
            None => format!("{value:.*} {}", self.decimals, self.unit(picture)),
        }
    }

    /// Its series that have values, from the back to the front.
    pub fn layers<'a>(
        &self,
        picture: &'a Picture,
        survey: &'a Survey,
        palette: &Palette,
    ) -> Vec<Layer<'a>> {
        let mut layers = Vec::new();
        if self.title == DELAY {
            layers.push(Layer {
                name: "bound",
                series: &survey.bound_delay_ms,
                colour: palette.good,
            });
        }
        let entity = picture.subject.and_then(|it| picture.scene.timeline.entity(it));
        match self.data {
            Data::Session(_)
                if self.title == INPUTS
                    && entity.is_some_and(|it| !it.is_owned())
                    && picture.scene.has_owned => {}
            Data::Session(pick) => {
                let colour =
                    if self.style == Style::Stems { palette.good } else { palette.warning };
                layers.push(Layer { name: "", series: pick(&picture.scene.tracks), colour });
            }
            Data::Subject(pick) => {
                let takes = picture.takes().into_iter().zip(palette.takes());
                layers.extend(takes.filter_map(|(take, (name, colour))| {
                    Some(Layer { name, series: pick(&take?.tracks), colour })
                }));
            }
        }
        layers.retain(|layer| !layer.series.is_empty());
        layers
    }

    /// The bottom and top of the scale for the values in `band`.
    pub fn scale(&self, band: Band, picture: &Picture) -> [f32; 2] {
        const HEADROOM: f32 = 1.45;
        let (min, max) =
            if band.is_empty() { (0.0, 0.0) } else { (band.min.max(-1e30), band.max.min(1e30)) };
        let top = |least: f32| max.max(least) * HEADROOM;
        match self.fit {
            Fit::FromZero(least) => [min.min(-0.04 * top(least)), top(least)],
            Fit::Margin => [min.min(-0.15 * top(100.0)).max(-top(100.0)), top(100.0)],
            Fit::Rate => [0.86, 1.17],
            Fit::Speed => {
                let most = picture
                    .truest()
                    .tracks
                    .usual_speed
                    .map_or(f32::INFINITY, |usual| 3.0 * usual as f32);
                let top = top(1e-3).min(most);
                [-0.04 * top, top]
            }
            Fit::Modes => [-0.5, 4.2],
        }
    }
}
