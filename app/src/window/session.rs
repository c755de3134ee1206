//! One open capture: its source, what the user has chosen, and what has been worked out.

use std::sync::Arc;

use anyhow::Result;
use egui::Context;
use snapscope_core::{
    clip::Clip,
    diagnosis::{Diagnosis, Evidence, Incident},
    timeline::{DEFAULT_FPS, Subject},
};

use super::{
    analysis::{Analysis, Flag, FlagKind, Picture, Question, Span},
    controls::Controls,
    source::{Delivery, Source},
    tracks::Tracks,
    view::View,
    worker,
    world::World,
};
use crate::demo::Demo;

/// An incident is shown with this many times its length around it, within these limits.
const INCIDENT_SURROUNDINGS: f64 = 12.0;
const INCIDENT_SPAN_S: std::ops::RangeInclusive<f64> = 4.0..=12.0;
/// By then a live capture's lead subject is clear, and it is kept.
const LEAD_SETTLES_S: f64 = 4.0;

pub struct Session {
    pub source: Source,
    delivery: Option<Delivery>,
    pub analysis: Analysis,
    pub focus: Focus,
    pub controls: Controls,
    pub tracks: Tracks,
    pub world: World,
    /// The user's own, which are saved with a clip.
    pub marks: Vec<Flag>,
    has_toured: bool,
}

/// What the user is looking at.
pub struct Focus {
    pub view: View,
    pub subject: Option<Subject>,
    /// Kept whole, since a newer diagnosis numbers its incidents anew.
    pub incident: Option<Incident>,
    /// A track that is to be scrolled into view.
    pub wanted_track: Option<Evidence>,
}

impl Focus {
    pub fn go_to(&mut self, incident: &Incident) {
        let span_s = (incident.end_s - incident.start_s) * INCIDENT_SURROUNDINGS;
        self.view.inspect(
            incident.worst_s,
            span_s.max(*INCIDENT_SPAN_S.start()).min(*INCIDENT_SPAN_S.end()),
        );
        self.subject = incident.entities.first().map(|&it| Subject::Entity(it)).or(self.subject);
        (self.incident, self.wanted_track) = (Some(incident.clone()), Some(incident.track));
    }

    pub fn is_on(&self, incident: &Incident) -> bool {
        self.incident
            .as_ref()
            .is_some_and(|it| (it.start_s, it.symptom) == (incident.start_s, incident.symptom))
    }
}

impl Session {
    pub fn new(source: Source, ctx: &Context) -> Self {
        let is_live = source.live.is_some();
        let mut controls = Controls::default();
        controls.choices.changes =
            source.origin.file().map(|file| file.what_if.clone()).unwrap_or_default();
        Self {
            source,
            delivery: None,
            analysis: Analysis::new(ctx),
            focus: Focus {
                view: View::new(is_live),
                subject: None,
                incident: None,
                wanted_track: None,
            },
            controls,
            tracks: Tracks::default(),
            world: World::new(!is_live),
            marks: Vec::new(),
            has_toured: is_live,
        }
    }

    /// Takes in new data and new results.
    pub fn poll(&mut self, ctx: &Context) -> Result<()> {
        if let Some(delivery) = self.source.poll()? {
            // The older half of a long live capture has been let go, and with it times and indices.
            if self.delivery.as_ref().is_some_and(|it| it.generation != delivery.generation) {
                (self.focus.subject, self.focus.incident, self.focus.view.selection) =
                    (None, None, None);
                self.marks.clear();
            }
            self.delivery = Some(delivery);
        }
        self.ask();
        self.analysis.poll(ctx, self.source.loading.is_some());
        let Some(picture) = &self.analysis.picture else { return Ok(()) };
        let duration_s = picture.scene.timeline.duration_s();
        self.focus.view.set_duration(duration_s);
        if self.source.live.is_some() && duration_s > LEAD_SETTLES_S {
            self.focus.subject = self.focus.subject.or(picture.subject);
        }
        self.tour();
        Ok(())
    }

    /// Has whatever the user changed worked out.
    pub fn ask(&mut self) {
        let Some(delivery) = &self.delivery else { return };
        let view = &self.focus.view;
        let span = match &view.selection {
            Some(times) => Span::Selection(times.clone()),
            None if view.is_following => Span::Recent,
            None => Span::All,
        };
        self.analysis.ask(Question {
            delivery: delivery.clone(),
            is_live: self.source.live.is_some(),
            fps: self.source.origin.file().map_or(DEFAULT_FPS, |file| file.fps),
            choices: self.controls.choices.clone(),
            subject: self.focus.subject,
            span,
            cursor: view.cursor,
        });
    }

    /// A file opens on its worst incident, unless the user has already gone somewhere.
    fn tour(&mut self) {
        let Some(diagnosis) = self.diagnosis().filter(|_| !self.has_toured) else { return };
        self.has_toured = true;
        let view = &mut self.focus.view;
        if view.cursor == 0.0
            && view.times.start == 0.0
            && view.selection.is_none()
            && self.focus.subject.is_none()
        {
            match diagnosis.incidents.first() {
                Some(worst) => self.focus.go_to(worst),
                None => view.seek((view.duration_s() / 2.0).min(5.0)),
            }
        }
    }

    /// Lets go of ports and files at once, and of the memory later.
    pub fn close(mut self) {
        (self.source.live, self.source.demo) = (None, None);
        worker::discard(self);
    }

    /// The demo game, while the arrow keys are its.
    pub fn steerable_demo(&self) -> Option<&Demo> {
        self.source.demo.as_ref().filter(|_| self.focus.view.is_following)
    }

    pub fn picture(&self) -> Option<Arc<Picture>> {
        self.analysis.picture.clone()
    }

    pub fn diagnosis(&self) -> Option<Arc<Diagnosis>> {
        self.analysis.review.answer.diagnosis.clone()
    }

    /// Moves by one frame, or to the frame that first sees the next snapshot.
    pub fn step(&mut self, is_forward: bool, is_by_snapshot: bool) {
        let Some(picture) = self.picture() else { return };
        let (timeline, view) = (&picture.scene.timeline, &mut self.focus.view);
        let now = timeline
            .frame_at(view.cursor)
            .map_or(f64::NEG_INFINITY, |it| timeline.frames()[it].time);
        let is_stop =
            |&frame: &usize| !is_by_snapshot || timeline.snapshots_of_frame(frame).next().is_some();
        let here = timeline.frames_in(now..now);
        let next = match is_forward {
            true => (here.end..timeline.frames().len()).find(is_stop),
            false => (0..here.start).rfind(is_stop),
        };
        view.is_playing = false;
        view.seek(next.map_or(view.cursor, |frame| timeline.frames()[frame].time));
    }

    /// Goes down the list of incidents, or up.
    pub fn next_incident(&mut self, is_forward: bool) {
        let Some(diagnosis) = self.diagnosis().filter(|it| !it.incidents.is_empty()) else {
            return;
        };
        let count = diagnosis.incidents.len();
        let current = diagnosis.incidents.iter().position(|it| self.focus.is_on(it));
        let next =
            current.map_or(0, |index| (index + if is_forward { 1 } else { count - 1 }) % count);
        self.focus.go_to(&diagnosis.incidents[next]);
    }

    pub fn add_mark(&mut self, time: f64, text: &str) {
        let text = Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or("Mark");
        self.marks.push(Flag { time, kind: FlagKind::Mark, text: text.into() });
    }

    /// The selection, or else everything, with the user's marks.
    pub fn clip(&self) -> Clip {
        let marked =
            self.marks.iter().fold(Clip::new(), |clip, mark| clip.mark(mark.time, &mark.text));
        self.focus.view.selection.iter().cloned().fold(marked, Clip::within)
    }
}
