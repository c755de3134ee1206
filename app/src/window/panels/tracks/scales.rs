//! The rows' vertical scales, which stay put while a slider moves.

use std::{collections::HashMap, ops::Range};

use snapscope_core::{
    timeline::Subject,
    tracks::{Band, TrackId},
};

use super::rows::{Layer, Row};
use crate::window::analysis::AnalysisResult;

#[derive(Default)]
pub struct Scales {
    fitted_to: Option<FitKey>,
    /// The values at the bottom and at the top.
    by_track: HashMap<TrackId, [f32; 2]>,
}

/// What the scales were fitted to. The engine's settings are left out on purpose.
#[derive(PartialEq)]
struct FitKey {
    times: Range<f64>,
    revision: u64,
    subject: Option<Subject>,
    engine: &'static str,
}

impl Scales {
    pub fn forget_if_stale(&mut self, times: &Range<f64>, result: &AnalysisResult) {
        let key = Some(FitKey {
            times: times.clone(),
            revision: result.capture.revision,
            subject: result.subject,
            engine: result.settings.engine().name,
        });
        if key != self.fitted_to {
            self.fitted_to = key;
            self.by_track.clear();
        }
    }

    /// A row's scale is also fitted anew when a slider is let go with the replay wholly off it.
    pub fn of(&mut self, row: &Row<'_>, times: &Range<f64>, is_dragging: bool) -> [f32; 2] {
        let band_of = |layer: &Layer<'_>| layer.series.bands(times.clone(), 1)[0];
        if let Some(&[bottom, top]) = self.by_track.get(&row.track.id) {
            let is_off = |band: Band| !band.is_empty() && (band.min > top || band.max < bottom);
            if is_dragging || !row.layers.last().map(band_of).is_some_and(is_off) {
                return [bottom, top];
            }
        }
        let scale =
            row.track.scale_for(row.layers.iter().map(band_of).fold(Band::EMPTY, Band::union));
        self.by_track.insert(row.track.id, scale);
        scale
    }
}
