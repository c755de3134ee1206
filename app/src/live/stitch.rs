//! Joins the streams of successive connections into one capture.
//!
//! Every connection starts with a header and some history, and does not say whether its game has
//! been met before. Its lines are held back until that is clear:
//!
//! - It repeats the last snapshot or frame received: the same run, which carries on from there.
//! - It starts later and has the run's `first_offset`: the same run, after a `Dropped` event.
//! - Otherwise it is a new run, after a `Restart` event.

use std::{
    collections::{HashSet, VecDeque},
    mem,
};

use snapscope_core::{
    event::{Dropped, Event, Header, Restart},
    text::Syntax,
};

use super::{line::Line, link::Head, standing::Standing};

/// More lines than any recorder's history holds.
const REMEMBERED_LINES: usize = 1 << 18;
const MAX_HELD_BYTES: usize = 64 << 20;
/// Events are not sorted, but are taken to be in order to within this.
const DISORDER_S: f64 = 1.0;
/// History comes in a burst. Repeats that come at the pace of play for this long are a
/// deterministic game that started over.
const PACE_WINDOW_S: f64 = 2.0;
const PACE_OF_PLAY: std::ops::Range<f64> = 0.8..1.2;
const LEAD_IN_S: f64 = 3.0;

/// Turns the lines of any number of connections into the text of one capture.
#[derive(Default)]
pub struct Stitcher {
    /// That of the first connection, unless one was asked for.
    syntax: Option<Syntax>,
    header: Option<Header>,
    standing: Standing,
    text: String,
    /// What was last left out of the text.
    pub(super) warning: Option<String>,
    newest_at: f64,
    /// Hashes of the latest lines.
    seen: VecDeque<u64>,
    last_landmark: Option<Landmark>,
    has_ended: bool,
    newcomer: Option<Newcomer>,
    /// Lines after the last landmark that the history has yet to repeat.
    repeats_to_come: VecDeque<u64>,
}

struct Landmark {
    hash: u64,
    at: f64,
    lines_since: usize,
}

/// A connection whose lines are held back.
struct Newcomer {
    header: Header,
    held: Vec<Line>,
    held_bytes: usize,
    /// Once it is repeating old lines, the wall clock and `at` from which its pace is measured.
    repeating_since: Option<(f64, f64)>,
}

enum Verdict {
    Undecided,
    CaughtUp,
    Gap,
    NewRun,
}

impl Stitcher {
    pub(super) fn new(syntax: Option<Syntax>) -> Self {
        Self { syntax, ..Self::default() }
    }

    pub(super) fn syntax(&self) -> Syntax {
        self.syntax.unwrap_or_default()
    }

    /// Whether the latest connection sent a capture's ending.
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Takes the whole lines that have been added to the capture.
    pub(super) fn take_text(&mut self) -> String {
        mem::take(&mut self.text)
    }

    /// The start of a capture that would begin with the next line.
    pub(super) fn opening(&self) -> String {
        let mut header = self.header.clone().unwrap_or_default().lead_in(LEAD_IN_S);
        self.standing.update(&mut header);
        let mut text = String::new();
        self.syntax().write_header(&mut text, &header);
        for event in Standing::new(&header).toward(&self.standing, self.newest_at) {
            self.syntax().write_event(&mut text, &event);
        }
        text
    }

    pub(super) fn connected(&mut self, Head { text, syntax, header }: Head) {
        self.repeats_to_come.clear();
        if mem::take(&mut self.has_ended) {
            // Nothing can carry on from a capture that was finished.
            self.seen.clear();
            self.standing.first_offset = None;
        }
        if self.header.is_some() {
            let held = Vec::new();
            self.newcomer = Some(Newcomer { header, held, held_bytes: 0, repeating_since: None });
            return;
        }
        if *self.syntax.get_or_insert(syntax) == syntax {
            self.text += &text;
        } else {
            self.syntax().write_header(&mut self.text, &header);
        }
        self.standing = Standing::new(&header);
        self.header = Some(header);
    }

    /// `wall_s` is any steady clock.
    pub(super) fn line(&mut self, line: Line, wall_s: f64) {
        if line.len() == 0 || line.is_ending() {
            self.has_ended |= line.is_ending();
        } else if let Some(mut newcomer) = self.newcomer.take() {
            let verdict = self.judge(&mut newcomer, &line, wall_s);
            newcomer.held_bytes += size_of::<Line>() + line.len();
            newcomer.held.push(line);
            match verdict {
                Verdict::Undecided => self.newcomer = Some(newcomer),
                Verdict::CaughtUp => {
                    let since = self.last_landmark.as_ref().map_or(0, |it| it.lines_since);
                    let first = self.seen.len().saturating_sub(since);
                    self.repeats_to_come = self.seen.range(first..).copied().collect();
                }
                Verdict::Gap => self.resume_after_gap(newcomer),
                Verdict::NewRun => self.start_run(newcomer),
            }
        } else if let Some(index) = self.repeats_to_come.iter().position(|it| *it == line.hash) {
            self.repeats_to_come.drain(..=index);
        } else {
            self.append(&line);
        }
    }

    pub(super) fn disconnected(&mut self) {
        let Some(newcomer) = self.newcomer.take() else { return };
        let is_new_run = if newcomer.repeating_since.is_some() {
            // The same run would have reached the last landmark before its ending.
            self.has_ended
        } else {
            let seen: HashSet<_> = self.seen.iter().collect();
            !self.has_offset_of(&newcomer)
                && newcomer.held.iter().any(|it| !seen.contains(&it.hash))
        };
        if is_new_run {
            self.start_run(newcomer);
        }
    }

    fn has_offset_of(&self, newcomer: &Newcomer) -> bool {
        let offset = newcomer.header.first_offset;
        offset.is_some() && offset == self.standing.first_offset
    }

    fn judge(&self, newcomer: &mut Newcomer, line: &Line, wall_s: f64) -> Verdict {
        if newcomer.held_bytes > MAX_HELD_BYTES || self.seen.is_empty() {
            return Verdict::NewRun;
        }
        if Some(&line.hash) == self.last_landmark.as_ref().map(|it| &it.hash).or(self.seen.back()) {
            return Verdict::CaughtUp;
        }
        let is_repeat = || self.seen.contains(&line.hash);
        // A history that goes back to the start restates nothing, so its first line can tell.
        let is_whole = newcomer.header.lead_in.or(newcomer.header.first_offset).is_none();
        if is_whole && newcomer.held.is_empty() && !is_repeat() {
            return Verdict::NewRun;
        }
        let (true, Some(at)) = (line.is_landmark(), line.at) else { return Verdict::Undecided };
        let Some(last) = &self.last_landmark else { return Verdict::NewRun };
        let pace = |(since_s, since_at): (f64, f64)| (at - since_at) / (wall_s - since_s);
        match newcomer.repeating_since {
            None if is_repeat() => {}
            None if !self.has_offset_of(newcomer) => return Verdict::NewRun,
            None if at > last.at - DISORDER_S => return Verdict::Gap,
            None => {}
            Some(_) if at > last.at + DISORDER_S && !is_repeat() => return Verdict::NewRun,
            Some((since_s, _)) if wall_s - since_s < PACE_WINDOW_S => return Verdict::Undecided,
            Some(since) if PACE_OF_PLAY.contains(&pace(since)) => return Verdict::NewRun,
            Some(_) => {}
        }
        newcomer.repeating_since = Some((wall_s, at));
        Verdict::Undecided
    }

    fn resume_after_gap(&mut self, newcomer: Newcomer) {
        let at = self.first_at(&newcomer);
        let mut goal = Standing::new(&newcomer.header);
        newcomer.held.iter().filter_map(change).for_each(|event| goal.absorb(event));
        self.insert(Dropped::new(at).into());
        for event in self.standing.toward(&goal, at) {
            self.insert(event);
        }
        let is_news = |line: &&Line| !Standing::CHANGED_BY.contains(&line.name());
        newcomer.held.iter().filter(is_news).for_each(|line| self.append(line));
    }

    fn start_run(&mut self, newcomer: Newcomer) {
        let at = self.first_at(&newcomer);
        let first = self.header.as_ref().map(|first| (&first.game, &first.engine));
        let Header { game, engine, .. } = &newcomer.header;
        let mut reason = String::from("the game started again");
        if first != Some((game, engine)) {
            let [game, engine] = [game, engine].map(|name| name.as_deref().unwrap_or("unnamed"));
            reason = format!("another game connected: {game}, on the engine {engine}");
        }
        self.insert(Restart::new(at).reason(reason).into());
        self.seen.clear();
        self.last_landmark = None;

        // The old run's settings would otherwise hold until the new one changed them.
        let goal = Standing::new(&newcomer.header);
        for event in self.standing.settings_toward(&goal, at) {
            self.insert(event);
        }
        self.standing = goal;
        newcomer.held.iter().for_each(|line| self.append(line));
    }

    fn first_at(&self, newcomer: &Newcomer) -> f64 {
        newcomer.held.iter().filter_map(|line| line.at).reduce(f64::min).unwrap_or(self.newest_at)
    }

    fn append(&mut self, line: &Line) {
        self.newest_at = line.at.unwrap_or(self.newest_at);
        if !line.write(self.syntax(), &mut self.text, &mut self.warning) {
            self.lose_line();
        }
        if let Some(event) = change(line) {
            self.standing.absorb(event);
        }
        self.standing.first_offset = self.standing.first_offset.or_else(|| line.offset());

        if self.seen.len() == REMEMBERED_LINES {
            self.seen.pop_front();
        }
        self.seen.push_back(line.hash);
        if let (true, Some(at)) = (line.is_landmark(), line.at) {
            self.last_landmark = Some(Landmark { hash: line.hash, at, lines_since: 0 });
            self.repeats_to_come.clear();
        } else if let Some(landmark) = &mut self.last_landmark {
            landmark.lines_since += 1;
        }
    }

    /// Notes that a line of the stream cannot be kept.
    pub(super) fn lose_line(&mut self) {
        self.insert(Dropped::new(self.newest_at).count(1).into());
    }

    fn insert(&mut self, event: Event) {
        self.syntax().write_event(&mut self.text, &event);
        self.standing.absorb(event);
    }
}

fn change(line: &Line) -> Option<Event> {
    Standing::CHANGED_BY.contains(&line.name()).then(|| line.event())?
}
