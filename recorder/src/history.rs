//! The last few seconds, for the flight recorder and for a viewer that joins late.

use std::collections::{BTreeMap, HashSet, VecDeque};

use snapscope_core::{
    event::{Event, Focus, Header, Hold, Id, Setting, Spawn, Tunable, Value},
    text::Syntax,
};

/// Kept ahead of the seconds asked for, so that a replay's filters have settled when those begin.
const LEAD_IN_S: f64 = 3.0;
/// Events are never sorted, but one this far back means that the game's clock was reset.
const CLOCK_RESET_S: f64 = 5.0;
/// Bounds the state of a game that spawns and never despawns.
const MAX_REMEMBERED: usize = 1 << 16;

/// Keeps the last seconds of play in memory, until [`Recorder::clip`](crate::Recorder::clip) asks.
///
/// ```
/// use snapscope_recorder::{FlightRecorder, Recorder, event::Header};
/// let last_half_minute = FlightRecorder::new(30.0).max_bytes(4 << 20).poses_of([7, 8]);
/// let recorder = Recorder::builder(Header::new()).flight_recorder(last_half_minute).start()?;
/// assert!(recorder.clip().is_some());
/// # Ok::<(), snapscope_recorder::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FlightRecorder {
    keep_s: f64,
    max_bytes: usize,
    pub(crate) poses_of: Option<HashSet<Id>>,
}

impl FlightRecorder {
    /// Keeps the last `keep_s` seconds and a lead-in of three more, in at most 16 MiB.
    pub fn new(keep_s: f64) -> Self {
        Self { keep_s: keep_s.max(0.0), max_bytes: 16 << 20, poses_of: None }
    }

    /// Sets the most memory to hold. If the seconds do not fit, fewer are kept.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Keeps poses of these entities alone. The timing of every snapshot and frame is still kept.
    #[must_use]
    pub fn poses_of(self, ids: impl IntoIterator<Item = impl Into<Id>>) -> Self {
        Self { poses_of: Some(ids.into_iter().map(Into::into).collect()), ..self }
    }
}

/// Whether an event still matters once its moment has passed.
pub(crate) fn changes_state(event: &Event) -> bool {
    use Event::{Despawn, Focus, Hold, Restart, Setting, Spawn, Tunable};
    matches!(
        event,
        Spawn(_) | Despawn(_) | Hold(_) | Tunable(_) | Setting(_) | Restart(_) | Focus(_)
    )
}

pub(crate) struct History {
    pub(crate) limits: FlightRecorder,
    header: Header,
    entries: VecDeque<Entry>,
    bytes: usize,
    /// Seconds of play so far. Unlike `at`, it never goes back.
    time: f64,
    newest_at: Option<f64>,
    /// What the forgotten events left behind, if there were any.
    earlier: Option<State>,
}

struct Entry {
    time: f64,
    at: f64,
    line: Box<str>,
    /// A snapshot's `at - sent`.
    offset: Option<f64>,
    change: Option<Box<Event>>,
}

impl Entry {
    fn bytes(&self) -> usize {
        let change = self.change.as_ref().map_or(0, |_| size_of::<Event>() + self.line.len());
        size_of::<Self>() + self.line.len() + change
    }
}

impl History {
    pub(crate) fn new(header: Header, limits: FlightRecorder) -> Self {
        let entries = VecDeque::new();
        Self { limits, header, entries, bytes: 0, time: 0.0, newest_at: None, earlier: None }
    }

    /// Takes out of `event` the poses that are not to be kept. True if there were any.
    pub(crate) fn strip(&self, event: &mut Event) -> bool {
        fn retain<E>(entities: &mut Vec<E>, keep: impl FnMut(&E) -> bool) -> bool {
            let before = entities.len();
            entities.retain(keep);
            entities.len() < before
        }
        match (event, &self.limits.poses_of) {
            (Event::Snapshot(it), Some(ids)) => retain(&mut it.entities, |it| ids.contains(&it.id)),
            (Event::Frame(it), Some(ids)) => retain(&mut it.entities, |it| ids.contains(&it.id)),
            _ => false,
        }
    }

    /// Adds `line`, which is `event` in RON, and forgets what is then too old or too much.
    pub(crate) fn push(&mut self, event: &Event, line: &str) {
        self.advance(event);
        let offset = match event {
            Event::Snapshot(snapshot) => snapshot.sent.map(|sent| snapshot.at - sent),
            _ => None,
        };
        let entry = Entry {
            time: self.time,
            at: event.at(),
            line: line.into(),
            offset: offset.filter(|offset| offset.is_finite()),
            change: changes_state(event).then(|| Box::new(event.clone())),
        };
        self.bytes += entry.bytes();
        self.entries.push_back(entry);

        let oldest_time = self.time - self.limits.keep_s - LEAD_IN_S;
        while let Some(old) = self
            .entries
            .pop_front_if(|old| self.bytes > self.limits.max_bytes || old.time < oldest_time)
        {
            self.bytes -= old.bytes();
            self.earlier.get_or_insert_default().absorb(old);
        }
    }

    fn advance(&mut self, event: &Event) {
        let at = event.at();
        match (event, self.newest_at) {
            (Event::Restart(_), _) => self.newest_at = None,
            (Event::Snapshot(_) | Event::Frame(_), newest) if at.is_finite() => {
                let step_s = newest.map_or(0.0, |newest| at - newest);
                if !(-CLOCK_RESET_S..0.0).contains(&step_s) {
                    // Capped, so that waking from a long sleep does not forget what led up to it.
                    self.time += step_s.clamp(0.0, LEAD_IN_S);
                    self.newest_at = Some(at);
                }
            }
            _ => {}
        }
    }

    /// A capture of what is kept, in RON, without its ending.
    pub(crate) fn opening(&self) -> String {
        let mut text = String::with_capacity(self.bytes);
        let mut header = self.header.clone();
        let mut state = Vec::new();
        if let Some(earlier) = &self.earlier {
            let span_s = self.entries.front().map_or(0.0, |first| self.time - first.time);
            header.lead_in = Some(LEAD_IN_S.min((span_s - self.limits.keep_s).max(span_s / 2.0)));
            header.first_offset = earlier.first_offset;
            let first_at = self.entries.iter().map(|entry| entry.at).find(|at| at.is_finite());
            state = earlier.restate(&mut header, first_at.or(self.newest_at).unwrap_or(0.0));
        }
        Syntax::Ron.write_header(&mut text, &header);
        for event in &state {
            Syntax::Ron.write_event(&mut text, event);
        }
        text.extend(self.entries.iter().map(|entry| &*entry.line));
        text
    }
}

#[derive(Default)]
struct State {
    first_offset: Option<f64>,
    /// In the order declared, which is the order of the sliders.
    tunables: Vec<Tunable>,
    settings: BTreeMap<String, Value>,
    spawns: BTreeMap<Id, Spawn>,
    holds: BTreeMap<Id, Hold>,
    unfocused: bool,
}

impl State {
    fn absorb(&mut self, entry: Entry) {
        fn remember<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: V) {
            map.insert(key, value);
            if map.len() > MAX_REMEMBERED {
                map.pop_first();
            }
        }
        self.first_offset = self.first_offset.or(entry.offset);
        let Some(change) = entry.change else { return };
        match *change {
            Event::Tunable(tunable) => crate::tunables::declare(&mut self.tunables, tunable),
            Event::Setting(Setting { key, value, .. }) => {
                if let Some(tunable) = self.tunables.iter_mut().find(|it| it.key == key) {
                    tunable.value = value.clone();
                }
                remember(&mut self.settings, key, value);
            }
            Event::Spawn(spawn) => remember(&mut self.spawns, spawn.id.clone(), spawn),
            Event::Despawn(despawn) => {
                self.spawns.remove(&despawn.id);
                self.holds.remove(&despawn.id);
            }
            Event::Hold(hold) if hold.released => drop(self.holds.remove(&hold.id)),
            Event::Hold(hold) => remember(&mut self.holds, hold.id.clone(), hold),
            Event::Focus(focus) => self.unfocused = !focus.focused,
            Event::Restart(_) => {
                self.first_offset = None;
                self.spawns.clear();
                self.holds.clear();
            }
            _ => {}
        }
    }

    /// The events that set this state up at `at`. Settings that `header` lists are changed there.
    fn restate(&self, header: &mut Header, at: f64) -> Vec<Event> {
        let mut events: Vec<Event> = self.tunables.iter().cloned().map(Event::from).collect();
        for (key, value) in &self.settings {
            match header.settings.get_mut(key) {
                Some(initial) => initial.clone_from(value),
                None => events.push(Setting::new(at, key, value.clone()).into()),
            }
        }
        events.extend(self.spawns.values().cloned().map(Event::from));
        events.extend(self.holds.values().cloned().map(Event::from));
        events.extend(self.unfocused.then(|| Focus::new(at, false).into()));
        for event in &mut events {
            *event.at_mut() = at;
        }
        events
    }
}
