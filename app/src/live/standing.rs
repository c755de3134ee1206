//! What holds at the end of a capture so far: its settings, and which entities are alive or held.

use std::collections::BTreeMap;

use snapscope_core::event::{
    Despawn, Event, Focus, Header, Hold, Id, Setting, Spawn, Tunable, Value,
};

/// Bounds each list, against a game that spawns and never despawns.
const MAX_ENTITIES: usize = 1 << 16;
const MAX_SETTINGS: usize = 1024;

#[derive(Default)]
pub(super) struct Standing {
    /// `at - sent` of the run's first snapshot.
    pub(super) first_offset: Option<f64>,
    settings: BTreeMap<String, Value>,
    tunables: Vec<Tunable>,
    spawns: BTreeMap<Id, Spawn>,
    holds: BTreeMap<Id, Hold>,
    unfocused: bool,
}

impl Standing {
    /// The events that [`absorb`](Self::absorb) has a use for.
    pub(super) const CHANGED_BY: [&str; 7] =
        ["Tunable", "Setting", "Spawn", "Despawn", "Hold", "Focus", "Restart"];

    pub(super) fn new(header: &Header) -> Self {
        Self {
            first_offset: header.first_offset,
            settings: header.settings.clone(),
            ..Self::default()
        }
    }

    pub(super) fn absorb(&mut self, event: Event) {
        fn remember<K: Ord, V>(map: &mut BTreeMap<K, V>, limit: usize, key: K, value: V) {
            if map.len() < limit || map.contains_key(&key) {
                map.insert(key, value);
            }
        }
        match event {
            Event::Tunable(new) => match self.tunables.iter().position(|old| old.key == new.key) {
                Some(index) => self.tunables[index] = new,
                None if self.tunables.len() < MAX_SETTINGS => self.tunables.push(new),
                None => {}
            },
            Event::Setting(Setting { key, value, .. }) => {
                if let Some(tunable) = self.tunables.iter_mut().find(|it| it.key == key) {
                    tunable.value = value.clone();
                }
                remember(&mut self.settings, MAX_SETTINGS, key, value);
            }
            Event::Spawn(spawn) => {
                remember(&mut self.spawns, MAX_ENTITIES, spawn.id.clone(), spawn)
            }
            Event::Despawn(despawn) => {
                self.spawns.remove(&despawn.id);
                self.holds.remove(&despawn.id);
            }
            Event::Hold(hold) if hold.released => drop(self.holds.remove(&hold.id)),
            Event::Hold(hold) => remember(&mut self.holds, MAX_ENTITIES, hold.id.clone(), hold),
            Event::Focus(focus) => self.unfocused = !focus.focused,
            Event::Restart(_) => {
                self.first_offset = None;
                self.spawns.clear();
                self.holds.clear();
            }
            _ => {}
        }
    }

    /// Brings the settings that `header` lists up to date.
    pub(super) fn update(&self, header: &mut Header) {
        header.first_offset = self.first_offset;
        for (key, value) in &mut header.settings {
            value.clone_from(self.settings.get(key).unwrap_or(&Value::Unset));
        }
    }

    /// The `Setting` and `Focus` events at `at` that lead from here to `goal`.
    pub(super) fn settings_toward(&self, goal: &Self, at: f64) -> Vec<Event> {
        let forgotten = self.settings.keys().filter(|key| !goal.settings.contains_key(*key));
        (goal.settings.clone().into_iter().chain(forgotten.map(|key| (key.clone(), Value::Unset))))
            .filter(|(key, value)| self.settings.get(key) != Some(value))
            .map(|(key, value)| Setting::new(at, key, value).into())
            .chain(
                (self.unfocused != goal.unfocused).then(|| Focus::new(at, !goal.unfocused).into()),
            )
            .collect()
    }

    /// All the events at `at` that lead from here to `goal`.
    pub(super) fn toward(&self, goal: &Self, at: f64) -> Vec<Event> {
        fn only_in<'a, V: Clone>(
            these: &'a BTreeMap<Id, V>,
            those: &'a BTreeMap<Id, V>,
        ) -> impl Iterator<Item = V> {
            these.iter().filter(|(id, _)| !those.contains_key(id)).map(|(_, it)| it.clone())
        }
        let is_new = |new: &&Tunable| self.tunables.iter().all(|old| old.key != new.key);
        let mut events =
            Vec::from_iter(goal.tunables.iter().filter(is_new).cloned().map(Event::from));
        events.extend(self.settings_toward(goal, at));
        events.extend(only_in(&self.holds, &goal.holds).map(|it| it.released(true).into()));
        events.extend(only_in(&self.spawns, &goal.spawns).map(|it| Despawn::new(at, it.id).into()));
        events.extend(only_in(&goal.spawns, &self.spawns).map(Event::from));
        events.extend(only_in(&goal.holds, &self.holds).map(Event::from));
        for event in &mut events {
            *event.at_mut() = at;
        }
        events
    }
}
