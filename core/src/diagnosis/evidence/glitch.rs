//! Gathers the shots that are off into the events that a player would see.

use std::ops::Range;

use super::{Actor, Culprit, Drought, Shot};
use crate::diagnosis::Symptom;

/// Shots that are off belong together when they are this close.
const TOGETHER_S: f64 = 0.1;
/// A glitch that goes on is cut into pieces this long, so that each may have a cause of its own.
const PIECE_S: f64 = 0.5;
/// A clock that rushes or dawdles this soon after a stall is recovering from it.
const RECOVERY_S: f64 = 2.0;

pub(in crate::diagnosis) struct Glitch<'a> {
    pub shots: Range<usize>,
    /// The movement that was frozen, skipped or misplaced.
    pub damage_s: f64,
    pub drought: Option<Drought<'a>>,
    /// The long frame that began it.
    pub long_frame_s: Option<f64>,
    starved_on: Option<usize>,
}

impl<'a> Glitch<'a> {
    pub fn all_of(actor: &Actor<'a>) -> Vec<Self> {
        let shots = &actor.shots;
        let (mut glitches, mut piece_at) = (Vec::<Self>::new(), 0.0);
        for (index, shot) in shots.iter().enumerate().filter(|(_, shot)| shot.is_judged) {
            let before = &shots[index - 1];
            let long_frame_s = actor.scene.long_frame_s(shot.frame);
            let long_frame_s = long_frame_s.filter(|_| !shot.is_held || !before.is_held);
            if shot.error_s == 0.0 && long_frame_s.is_none() {
                continue;
            }
            let starved_on = before.starved_on.filter(|_| !shot.is_held).or(shot.starved_on);
            let goes_on = glitches.last().is_some_and(|last| {
                let is_close = before.at - shots[last.shots.end - 1].at < TOGETHER_S;
                match starved_on {
                    _ if long_frame_s.is_some() => false,
                    Some(_) => starved_on == last.starved_on,
                    None => is_close && shot.at - piece_at < PIECE_S,
                }
            });
            if !goes_on || starved_on.is_some() {
                piece_at = shot.at;
            }
            if !goes_on {
                let starved_on = starved_on.filter(|_| long_frame_s.is_none());
                let drought = starved_on.and_then(|key| {
                    let onset = shots[..index].iter().rposition(|it| it.starved_on != starved_on);
                    Drought::new(actor, key, onset.map_or(0, |onset| onset + 1))
                });
                let shots = index..index;
                glitches.push(Self { shots, damage_s: 0.0, drought, long_frame_s, starved_on });
            }
            let last = glitches.len() - 1;
            glitches[last].shots.end = index + 1;
            // What is lost in a freeze is made up in a jump, which would count it twice.
            glitches[last].damage_s +=
                long_frame_s.map_or(0.5 * shot.error_s, |long_s| long_s - actor.scene.frame_s);
        }
        glitches.dedup_by(|later, stall| {
            let is_recovery = later.recovers_from(stall, actor);
            if is_recovery {
                (stall.shots.end, stall.damage_s) =
                    (later.shots.end, stall.damage_s + later.damage_s);
            }
            is_recovery
        });
        let is_drawn = |it: &Self| !shots[it.shots.clone()].iter().any(|shot| shot.is_absent);
        glitches.retain(|it| it.drought.is_some() || is_drawn(it));
        glitches
    }

    /// Whether something out of the ordinary kept samples or frames from coming.
    pub fn is_stall(&self) -> bool {
        self.long_frame_s.is_some() || self.culprit().is_some_and(|it| it != Culprit::Routine)
    }

    /// Whether it came although samples were at hand and frames were steady.
    pub fn is_unforced(&self) -> bool {
        self.long_frame_s.is_none() && self.drought.is_none()
    }

    pub fn culprit(&self) -> Option<Culprit> {
        self.drought.as_ref().map(|drought| drought.culprit)
    }

    /// Its shots that are off, each after the one before it.
    pub fn jolts<'s>(
        &self,
        actor: &'s Actor<'_>,
    ) -> impl Iterator<Item = (&'s Shot, &'s Shot)> + Clone + use<'s> {
        actor.steps(self.shots.clone()).filter(|(_, shot)| shot.error_s > 0.0)
    }

    /// When it began and ended.
    pub fn ats(&self, actor: &Actor<'_>) -> Range<f64> {
        actor.shots[self.shots.start - 1].at..actor.shots[self.shots.end - 1].at
    }

    /// What it looked like, and its size in seconds of movement.
    pub fn symptom(&self, actor: &Actor<'_>) -> (Symptom, f64) {
        if let Some(long_s) = self.long_frame_s {
            return (Symptom::LongFrame, long_s);
        }
        let [mut frozen_s, mut longest_s, mut back_s, mut ahead_s, mut miss_s] = [0.0_f64; 5];
        for (before, shot) in self.jolts(actor) {
            let slip_s = shot.slip_s(before);
            let is_stuck = shot.is_held || shot.starved_on.is_some() && shot.miss_s < 0.001;
            frozen_s = if is_stuck && slip_s < 0.0 { frozen_s - slip_s } else { 0.0 };
            longest_s = longest_s.max(frozen_s);
            back_s = back_s.max(before.shown - shot.shown);
            ahead_s = ahead_s.max(if slip_s > shot.step_s { slip_s } else { 0.0 });
            miss_s = miss_s.max(shot.miss_s).max(before.miss_s);
        }
        let sizes = [
            (Symptom::UnevenSpeed, 0.004, 1.0),
            (Symptom::Jump, ahead_s, 1.0),
            (Symptom::OffPath, miss_s, 2.0),
            (Symptom::Freeze, longest_s, 3.0),
            (Symptom::Reversal, back_s, 4.0),
        ];
        let striking = sizes.into_iter().max_by(|a, b| (a.1 * a.2).total_cmp(&(b.1 * b.2)));
        striking.map_or((Symptom::UnevenSpeed, 0.0), |(symptom, size_s, _)| (symptom, size_s))
    }

    fn recovers_from(&self, stall: &Self, actor: &Actor<'_>) -> bool {
        if self.is_stall() || !stall.is_stall() {
            return false;
        }
        let since_s = self.ats(actor).start - stall.ats(actor).end;
        let slips = || self.jolts(actor).map(|(before, shot)| shot.slip_s(before));
        let is_one_way = slips().all(|slip_s| slip_s > 0.0) || slips().all(|slip_s| slip_s < 0.0);
        let follows_at_once = since_s < TOGETHER_S && stall.long_frame_s.is_some();
        self.drought.is_none() && (follows_at_once || since_s < RECOVERY_S && is_one_way)
    }
}
