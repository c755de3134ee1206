//! What the page plots.

use std::ops::Range;

use snapscope_core::{
    diagnosis::{Diagnosis, Incident},
    playback::Playback,
    timeline::Subject,
};

use super::plot::{Style, Track, stack};
use crate::figures::marks_in;

/// A close-up shows this long to either side of an incident's worst moment.
const CLOSE_UP_S: f64 = 1.5;
/// More shades and lines than this would only be a wash.
const MAX_OVERLAYS: usize = 500;

pub struct Tracks<'a> {
    playback: &'a Playback,
    incidents: &'a [Incident],
    marks: Vec<f64>,
}

impl<'a> Tracks<'a> {
    pub fn new(playback: &'a Playback, diagnosis: &'a Diagnosis) -> Self {
        let marks = marks_in(playback.timeline(), diagnosis).take(MAX_OVERLAYS);
        Self { playback, incidents: &diagnosis.incidents, marks: marks.map(|it| it.0).collect() }
    }

    pub fn overview(&self) -> String {
        let times = 0.0..self.playback.timeline().duration_s();
        let plots = self.plots(times, self.incidents.first());
        let legend =
            r#"<p class="weak">Shaded: incidents. Dashed: marks. Crosses: lost packets.</p>"#;
        if plots.is_empty() { plots } else { format!("<article>{plots}{legend}</article>") }
    }

    pub fn around(&self, incident: &Incident) -> String {
        let start = (incident.worst_s - CLOSE_UP_S).max(0.0);
        self.plots(start..start + 2.0 * CLOSE_UP_S, Some(incident))
    }

    /// For the entity that `incident` hit hardest, or else for the one that is seen longest.
    fn plots(&self, times: Range<f64>, incident: Option<&Incident>) -> String {
        let timeline = self.playback.timeline();
        let frames = timeline.frames_in(times.clone());
        let seen = |&subject: &Subject| -> usize {
            let spans = self.playback.scored(subject);
            spans.map(|it| it.end.min(frames.end).saturating_sub(it.start.max(frames.start))).sum()
        };
        let hit = incident.and_then(|it| it.entities.first()).map(|&it| Subject::Entity(it));
        let subject = hit.or_else(|| timeline.subjects().max_by_key(seen));

        let mut tracks = vec![self.arrivals(&times), self.frame_times(&times)];
        tracks.extend(
            subject.into_iter().flat_map(|it| [self.margin(it, &times), self.speed(it, &times)]),
        );
        tracks.retain(|track| !track.is_empty());
        let bands = self.incidents.iter().take(MAX_OVERLAYS).map(|it| it.start_s..it.end_s);
        stack(&tracks, &Vec::from_iter(bands), &self.marks)
    }

    fn arrivals(&self, times: &Range<f64>) -> Track {
        let link = self.playback.timeline().link();
        let track = if link.figures.transit_ms.is_some() {
            let transits =
                link.packets.iter().filter_map(|it| Some((it.time, it.transit_s? * 1e3)));
            Track::new(
                "Arrivals: transit above the fastest, ms".into(),
                Style::Bars,
                times,
                transits,
            )
        } else {
            let gaps = link.packets.array_windows().map(|[a, b]| (b.time, (b.time - a.time) * 1e3));
            Track::new("Arrivals: time since the one before, ms".into(), Style::Bars, times, gaps)
        };
        track.crossed(link.gaps.iter().flat_map(|gap| {
            let (count, Range { start, end }) = (gap.count.min(100), gap.times.clone());
            (0..count).map(move |it| start + (end - start) * it as f64 / (count.max(2) - 1) as f64)
        }))
    }

    /// Empty where the frames were made up.
    fn frame_times(&self, times: &Range<f64>) -> Track {
        let timeline = self.playback.timeline();
        let runs = timeline.runs().iter().filter(|_| timeline.simulated_fps().is_none());
        let steps = runs.flat_map(|run| timeline.frames()[run.frames.clone()].array_windows());
        let points = steps.map(|[a, b]| (b.time, (b.time - a.time) * 1e3));
        Track::new("Frame time, ms".into(), Style::Line, times, points)
    }

    fn margin(&self, subject: Subject, times: &Range<f64>) -> Track {
        let timeline = self.playback.timeline();
        let moments = self.playback.moments(subject, timeline.frames_in(times.clone()));
        let points = moments
            .filter_map(|(frame, it)| Some((timeline.frames()[frame].time, it.margin_s()? * 1e3)));
        let title =
            format!("{}: margin, ms. At zero or below, it is starved", timeline.label(subject));
        Track::new(title, Style::Line, times, points)
    }

    /// Steps over a flagged teleport are left out, since they would flatten the rest.
    fn speed(&self, subject: Subject, times: &Range<f64>) -> Track {
        let (playback, timeline) = (self.playback, self.playback.timeline());
        let path = timeline.path(subject);
        let speed = |frame: usize| {
            let (before, now) =
                (timeline.frames()[frame.checked_sub(1)?], timeline.frames()[frame]);
            let shown = |frame| playback.moment(subject, frame)?.shown();
            let teleports = path.as_ref().zip(shown(frame - 1).zip(shown(frame))).is_some_and(
                |(path, (from, to))| {
                    path.knots_in(from.min(to)..to.max(from) + 1e-6)
                        .any(|knot| path.is_teleport(knot))
                },
            );
            let step = playback.pos(subject, frame)?.distance(playback.pos(subject, frame - 1)?);
            (!teleports).then_some((now.time, step / (now.time - before.time)))
        };
        let title = format!("{}: drawn speed, units/s", timeline.label(subject));
        Track::new(title, Style::Line, times, timeline.frames_in(times.clone()).filter_map(speed))
    }
}
