//! One entity's troubles, for which the causes take the blame in turn.

use std::ops::Range;

use super::{
    Cause, Doubt, Symptom, causes,
    evidence::{Actor, Culprit, Drought, Glitch, Rough},
};
use crate::timeline::Subject;

/// Claims of one cause that are this close are one event.
pub(super) const SAME_EVENT_S: f64 = 0.25;
/// An event that does less damage is not seen.
const LEAST_DAMAGE_S: f64 = 0.004;
/// Running dry leaves no doubt that a step was off, so less will do.
const LEAST_DRY_DAMAGE_S: f64 = 0.0015;
/// What set off a glitch that another cause drew gets this share of its damage as well.
const TRIGGER_SHARE: f64 = 0.35;
/// The damage of a second of needless lag, each second: the cost's default rate of exchange.
const LAG_DAMAGE: f64 = 1.0 / crate::measure::DEFAULT_SMOOTHNESS;

/// A cause's evidence for one claim.
#[derive(Clone)]
pub(super) struct Note {
    pub text: String,
    pub doubt: Option<Doubt>,
}

impl Note {
    /// Evidence that `candidates` would leave as well.
    pub fn doubtful(text: String, candidates: &[&'static Cause], field: &'static str) -> Self {
        Self { text, doubt: Some(Doubt { candidates: candidates.into(), deciding_field: field }) }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, doubt: None }
    }
}

/// What one cause did to one entity at one time.
#[derive(Clone)]
pub(super) struct Claim {
    pub cause: &'static Cause,
    pub subject: Subject,
    pub run: usize,
    pub ats: Range<f64>,
    pub damage_s: f64,
    pub occurrences: usize,
    /// The cause only set off what another one drew, so it has no incident of its own.
    pub is_trigger: bool,
    /// How much more delay would have hidden it, and the `at - clock` that there was.
    pub shortfall: Option<(f64, f64)>,
    pub worst: Worst,
}

/// The worst of a claim's occurrences.
#[derive(Clone)]
pub(super) struct Worst {
    pub at: f64,
    pub damage_s: f64,
    pub symptom: Symptom,
    pub size_s: f64,
    pub note: Note,
}

pub(super) struct Docket<'a> {
    actor: &'a Actor<'a>,
    cause: &'static Cause,
    /// The glitches that are still open, and whether each has been shown under another cause.
    glitches: Vec<(Glitch<'a>, bool)>,
    stretches: Vec<Rough>,
    /// When long frames, and glitches that were stalls, began and ended.
    stalls: Vec<Range<f64>>,
    /// For each shot, whether it is in a glitch that has been taken.
    is_explained: Vec<bool>,
    claims: Vec<Claim>,
}

impl<'a> Docket<'a> {
    pub fn hear(actor: &'a Actor<'a>) -> Vec<Claim> {
        let glitches = Glitch::all_of(actor);
        // A long frame disturbs the clock even while this entity rests.
        let long_frames = actor
            .shots
            .iter()
            .filter_map(|shot| Some(shot.at - actor.scene.long_frame_s(shot.frame)?..shot.at));
        let droughts = glitches.iter().filter(|it| it.is_stall()).map(|it| it.ats(actor));
        let mut stalls = Vec::from_iter(droughts.chain(long_frames));
        stalls.sort_by(|a, b| a.end.total_cmp(&b.end));
        let mut docket = Self {
            actor,
            cause: &causes::UNKNOWN,
            stalls,
            glitches: glitches.into_iter().map(|glitch| (glitch, false)).collect(),
            stretches: Rough::all_of(actor),
            is_explained: vec![false; actor.shots.len()],
            claims: Vec::new(),
        };
        for &cause in causes::ALL.iter().chain([&&causes::UNKNOWN]) {
            docket.cause = cause;
            (cause.detect)(actor, &mut docket);
        }
        let least_s =
            |claim: &Claim| claim.shortfall.map_or(LEAST_DAMAGE_S, |_| LEAST_DRY_DAMAGE_S);
        docket.claims.retain(|claim| claim.damage_s >= least_s(claim));
        docket.claims
    }

    /// The glitches that no cause has taken yet.
    pub fn open(&self) -> impl Iterator<Item = &Glitch<'a>> + Clone {
        self.glitches.iter().map(|(glitch, _)| glitch)
    }

    /// Those of them that came although samples were at hand and frames were steady.
    pub fn unforced(&self) -> impl Iterator<Item = &Glitch<'a>> + Clone {
        self.open().filter(|glitch| glitch.is_unforced())
    }

    /// Whether a stall overlaps a span.
    pub fn has_stall_in(&self, ats: Range<f64>) -> bool {
        let first = self.stalls.partition_point(|stall| stall.end < ats.start);
        self.stalls.get(first).is_some_and(|stall| stall.start <= ats.end)
    }

    /// Whether another cause has taken a glitch among some shots.
    pub fn has_explained(&self, shots: Range<usize>) -> bool {
        self.is_explained[shots].contains(&true)
    }

    /// Takes each open glitch that `explain` has evidence for.
    pub fn blame<N: Into<Note>>(&mut self, explain: impl FnMut(&Glitch<'a>) -> Option<N>) {
        self.take(explain, false);
    }

    /// As [`blame`](Self::blame), but leaves stalls open, so that what set them off is named too.
    pub fn blame_jointly<N: Into<Note>>(&mut self, explain: impl FnMut(&Glitch<'a>) -> Option<N>) {
        self.take(explain, true);
    }

    /// As [`blame`](Self::blame), for the droughts of one kind.
    pub fn blame_droughts<N: Into<Note>>(
        &mut self,
        culprit: Culprit,
        mut explain: impl FnMut(&Drought<'a>) -> Option<N>,
    ) {
        self.blame(|glitch| explain(glitch.drought.as_ref().filter(|it| it.culprit == culprit)?));
    }

    /// Takes each glitch but the stalls that begins in one of some spans, which are in order of start.
    pub fn blame_during(&mut self, spans: &[(Range<f64>, String)]) {
        let (actor, mut spans) = (self.actor, spans.iter().peekable());
        self.blame(|glitch| {
            let at = glitch.ats(actor).start;
            while spans.next_if(|(ats, _)| ats.end <= at).is_some() {}
            let (ats, text) = spans.peek()?;
            (ats.start <= at && !glitch.is_stall()).then(|| text.clone())
        });
    }

    /// Takes every glitch but the stalls, for a fault that leaves nothing else to be judged.
    pub fn blame_all(&mut self, note: &Note) {
        self.blame(|glitch| (!glitch.is_stall()).then(|| note.clone()));
    }

    /// Takes each stretch of samples that `explain` has evidence and a figure of damage for.
    pub fn blame_samples<N: Into<Note>>(&mut self, explain: impl Fn(&Rough) -> Option<(N, f64)>) {
        for stretch in std::mem::take(&mut self.stretches) {
            match explain(&stretch) {
                Some((note, damage_s)) => {
                    let shots = self.actor.shots_of(stretch.keys.clone());
                    self.report(shots, Symptom::UnevenSpeed, stretch.error_s, damage_s, note);
                }
                None => self.stretches.push(stretch),
            }
        }
    }

    /// Reports a fault that is seen by itself, and not through a glitch.
    pub fn report(
        &mut self,
        shots: Range<usize>,
        symptom: Symptom,
        size_s: f64,
        damage_s: f64,
        note: impl Into<Note>,
    ) {
        let mut judged = self.actor.shots[shots].iter().filter(|shot| shot.is_judged);
        let Some(first) = judged.next() else { return };
        let ats = first.at - first.step_s..judged.next_back().unwrap_or(first).at;
        let at = ats.start.midpoint(ats.end);
        self.file(ats, Worst { at, damage_s, symptom, size_s, note: note.into() }, false, None);
    }

    /// Reports that the entity is drawn later than need be: by `mean_s` on the whole.
    pub fn report_lag(
        &mut self,
        shots: Range<usize>,
        most_s: f64,
        mean_s: f64,
        note: impl Into<Note>,
    ) {
        let span_s: f64 = self.actor.steps(shots.clone()).map(|(_, shot)| shot.step_s).sum();
        self.report(shots, Symptom::Lag, most_s, LAG_DAMAGE * mean_s * span_s, note);
    }

    /// Closes the stretches of samples whose roughness has been explained.
    pub fn excuse_samples(&mut self, is_explained: impl Fn(&Rough) -> bool) {
        self.stretches.retain(|stretch| !is_explained(stretch));
    }

    pub fn has_blamed(&self, cause: &Cause) -> bool {
        self.claims.iter().any(|claim| claim.cause == cause)
    }

    /// Whether any cause has reported lag.
    pub fn has_lag(&self) -> bool {
        self.claims.iter().any(|claim| claim.worst.symptom == Symptom::Lag)
    }

    fn take<N: Into<Note>>(
        &mut self,
        mut explain: impl FnMut(&Glitch<'a>) -> Option<N>,
        jointly: bool,
    ) {
        let (actor, mut glitches) = (self.actor, std::mem::take(&mut self.glitches));
        glitches.retain_mut(|(glitch, is_shown)| {
            let Some(note) = explain(glitch) else { return true };
            let (ats, (symptom, size_s)) = (glitch.ats(actor), glitch.symptom(actor));
            let damage_s = glitch.damage_s * if *is_shown { TRIGGER_SHARE } else { 1.0 };
            let shortfall = glitch.drought.as_ref().and_then(|drought| {
                let floor_s = drought.held.floor_s + drought.stream.drifted_s(ats.start);
                Some((drought.short_s?, drought.lag_s? + floor_s))
            });
            let worst = Worst { at: ats.start, damage_s, symptom, size_s, note: note.into() };
            self.file(ats, worst, *is_shown, shortfall);
            *is_shown = true;
            self.is_explained[glitch.shots.clone()].fill(true);
            jointly && glitch.is_stall()
        });
        self.glitches = glitches;
    }

    fn file(
        &mut self,
        ats: Range<f64>,
        worst: Worst,
        is_trigger: bool,
        shortfall: Option<(f64, f64)>,
    ) {
        let claim = Claim {
            cause: self.cause,
            subject: self.actor.subject,
            run: self.actor.scene.run.index,
            ats,
            damage_s: worst.damage_s,
            occurrences: 1,
            is_trigger,
            shortfall,
            worst,
        };
        match self.claims.last_mut().filter(|last| last.adjoins(&claim, SAME_EVENT_S)) {
            Some(last) => {
                last.damage_s += claim.damage_s;
                last.occurrences += 1;
                last.widen(claim);
            }
            None => self.claims.push(claim),
        }
    }
}

impl Claim {
    /// Whether `other` is of the same kind, and no further away than `gap_s`.
    pub fn adjoins(&self, other: &Self, gap_s: f64) -> bool {
        (self.cause, self.run, self.is_trigger) == (other.cause, other.run, other.is_trigger)
            && other.ats.start <= self.ats.end + gap_s
            && self.ats.start <= other.ats.end + gap_s
    }

    /// Takes in another's span, and its worst occurrence if that is worse.
    pub fn widen(&mut self, other: Self) {
        self.ats = self.ats.start.min(other.ats.start)..self.ats.end.max(other.ats.end);
        if other.shortfall > self.shortfall {
            self.shortfall = other.shortfall;
        }
        if other.worst.damage_s > self.worst.damage_s {
            (self.worst, self.subject) = (other.worst, other.subject);
        }
    }
}
