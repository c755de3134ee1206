use std::sync::Arc;

use rayon::prelude::*;

use super::{
    Series, Track, TrackId,
    capture_series::CaptureSeries,
    subject_series::SubjectSeries,
    table::{Entry, Source, TABLE},
};
use crate::{
    playback::Playback,
    timeline::{Subject, Timeline},
};

/// The tracks of a capture, or of one subject in one playback of it. Only those with values are listed.
///
#[doc = include_str!("../example.md")]
/// let of_capture = Tracks::of_capture(&timeline);
/// let (time, count) = of_capture.get(TrackId::Lost).unwrap().series.near(5.0, 0.1).unwrap();
/// assert!((time - 5.0).abs() < 0.01 && count == 1.0);
///
/// let replay = Replay::new(&timeline, &Settings::new("fixed").unwrap());
/// let of_ball = Tracks::of_subject(replay.playback(), Subject::Entity(0), &of_capture);
/// let speed = of_ball.get(TrackId::Speed).unwrap();
/// assert_eq!(speed.value_text(speed.series.at(3.0).unwrap().1), "1.000 units/s");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tracks {
    tracks: Vec<Track>,
    pub(super) frame_times: Arc<[f64]>,
}

impl Tracks {
    /// The tracks that are the same for every entity and engine.
    pub fn of_capture(timeline: &Timeline) -> Self {
        let input = CaptureSeries::new(timeline);
        Self::from_table(&input.frame_times, |entry| match entry.source {
            Source::Capture(series_of) => Some(entry.track(timeline, series_of(&input))),
            Source::Subject(_) => None,
        })
    }

    /// The tracks of a subject, through all the lives of its id. `of_capture` must be of the
    /// playback's timeline: the two share their frames' times.
    pub fn of_subject(playback: &Playback, subject: Subject, of_capture: &Self) -> Self {
        Self::of_subject_where(playback, subject, &of_capture.frame_times, |_| true)
    }

    /// As [`of_subject`](Self::of_subject), when only one track is wanted.
    pub fn one_of_subject(
        id: TrackId,
        playback: &Playback,
        subject: Subject,
        of_capture: &Self,
    ) -> Self {
        Self::of_subject_where(playback, subject, &of_capture.frame_times, |listed| listed == id)
    }

    /// The track with this id, if it has values.
    pub fn get(&self, id: TrackId) -> Option<&Track> {
        self.iter().find(|track| track.id == id)
    }

    /// The tracks that have values, in the order of [`TrackId::all`].
    pub fn iter(&self) -> impl Iterator<Item = &Track> + Clone {
        self.tracks.iter().filter(|track| !track.series.is_empty())
    }

    pub(super) fn of_subject_where(
        playback: &Playback,
        subject: Subject,
        frame_times: &Arc<[f64]>,
        is_wanted: impl Fn(TrackId) -> bool + Sync,
    ) -> Self {
        let input = SubjectSeries::new(playback, subject, frame_times);
        Self::from_table(frame_times, |entry| match entry.source {
            Source::Subject(series_of) if is_wanted(entry.id) => {
                Some(entry.track(playback.timeline(), series_of(&input)))
            }
            _ => None,
        })
    }

    /// Moves a series out, and leaves its track empty.
    pub(super) fn take(&mut self, id: TrackId) -> Series {
        let track = self.tracks.iter_mut().find(|track| track.id == id);
        track.map(|track| std::mem::take(&mut track.series)).unwrap_or_default()
    }

    fn from_table(
        frame_times: &Arc<[f64]>,
        track_of: impl Fn(&Entry) -> Option<Track> + Send + Sync,
    ) -> Self {
        // A few tracks cost more than all the rest, so each is a task of its own.
        let tracks = TABLE.par_iter().with_max_len(1).filter_map(track_of).collect();
        Self { tracks, frame_times: frame_times.clone() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{
        capture::Capture,
        engine::Settings,
        event::{EntityState, Header, Snapshot},
        replay::Replay,
        tracks::{SessionTracks, Style, SubjectTracks},
    };

    /// Ten seconds at 20 Hz of a ball that rolls at 200 units a second, and after five is put far away.
    fn respawn(header: Header, is_flagged: bool) -> Playback {
        let snapshot = |seq: u32| {
            let sent = f64::from(seq) / 20.0;
            let jump = if seq >= 100 { 1e5 } else { 0.0 };
            let mut state = EntityState::new("ball").pos([200.0 * sent + jump, 0.0, 0.0]);
            state.teleport = is_flagged && seq == 100;
            Snapshot::new(sent + 0.03).sent(sent).seq(seq.into()).entities([state]).into()
        };
        let timeline = Timeline::new(Capture::from_events(header, (0..200).map(snapshot))).unwrap();
        Replay::new(&timeline, &Settings::new("fixed").unwrap()).playback().clone()
    }

    fn speed_of(playback: &Playback) -> Track {
        let of_capture = Tracks::of_capture(playback.timeline());
        let of_ball = Tracks::of_subject(playback, Subject::Entity(0), &of_capture);
        of_ball.get(TrackId::Speed).unwrap().clone()
    }

    #[test]
    fn speed_is_in_metres_and_leaves_out_a_flagged_teleport() {
        let speed = speed_of(&respawn(Header::new().units_per_metre(100.0), true));
        assert_eq!(speed.value_text(speed.series.band().max), "2.000 m/s");
        let gaps = speed.series.points(1.0..9.0).filter(|(_, speed)| speed.is_none());
        assert!((1..=2).contains(&gaps.count()));
    }

    #[test]
    fn a_jump_that_is_not_flagged_is_shown_but_does_not_set_the_scale() {
        let speed = speed_of(&respawn(Header::new(), false));
        let band = speed.series.band();
        let [_, top] = speed.scale_for(band);
        assert!(band.max > 1e6 && (top - 600.0).abs() < 1.0, "{band:?} {top}");
    }

    #[test]
    fn the_released_structs_hold_the_same_series() {
        let playback = respawn(Header::new(), true);
        let session = SessionTracks::of(playback.timeline());
        let ball = SubjectTracks::of(&playback, Subject::Entity(0), &session);
        let speed = speed_of(&playback);
        assert!(ball.speed.points(0.0..10.0).eq(speed.series.points(0.0..10.0)));
        assert_eq!(ball.usual_speed, speed.usual_speed);
        assert_eq!(session.arrivals_ms.points(0.0..10.0).len(), 200);
        let delay_ms = SubjectTracks::delay_of(&playback, Subject::Entity(0), &session);
        assert!((delay_ms.at(3.0).unwrap().1 - 100.0).abs() < 0.01);
    }

    #[test]
    fn each_track_is_listed_once_and_says_what_it_shows() {
        assert_eq!(HashSet::<TrackId>::from_iter(TrackId::all()).len(), TABLE.len());
        let playback = respawn(Header::new(), false);
        for entry in TABLE {
            let track = entry.track(playback.timeline(), Series::default());
            let needs_help = !matches!(track.style, Style::MarkersOn(..));
            assert!(!track.title.is_empty(), "{:?}", track.id);
            assert!(!needs_help || !track.help.is_empty(), "{:?}", track.id);
        }
    }
}
