//! What still holds of the events before a clip.

use std::collections::BTreeMap;

use crate::event::{EntityState, Event, Focus, Header, Hold, Id, Spawn, Tunable, Value};

#[derive(Default)]
pub(super) struct Standing {
    settings: BTreeMap<String, Value>,
    tunables: Vec<Tunable>,
    spawns: BTreeMap<Id, Spawn>,
    holds: BTreeMap<Id, Hold>,
    is_unfocused: bool,
    /// The last word on each entity, since a later snapshot may send only what has changed.
    states: BTreeMap<Id, EntityState>,
}

impl Standing {
    /// Only settings outlast a run.
    pub(super) fn absorb(&mut self, is_same_run: bool, event: Event) {
        match event {
            Event::Setting(setting) => drop(self.settings.insert(setting.key, setting.value)),
            Event::Tunable(tunable) => {
                self.settings.insert(tunable.key.clone(), tunable.value.clone());
                self.tunables.retain(|known| known.key != tunable.key);
                self.tunables.push(tunable);
            }
            _ if !is_same_run => {}
            Event::Spawn(spawn) => drop(self.spawns.insert(spawn.id.clone(), spawn)),
            Event::Despawn(despawn) => {
                self.spawns.remove(&despawn.id);
                self.holds.remove(&despawn.id);
                self.states.remove(&despawn.id);
            }
            Event::Hold(hold) if hold.released => drop(self.holds.remove(&hold.id)),
            Event::Hold(hold) => drop(self.holds.insert(hold.id.clone(), hold)),
            Event::Focus(focus) => self.is_unfocused = !focus.focused,
            Event::Snapshot(snapshot) => {
                for mut state in snapshot.entities {
                    self.complete(&mut state);
                    self.states.insert(state.id.clone(), state);
                }
            }
            _ => {}
        }
    }

    /// Brings `header` up to date, and gives the events at `at` that say the rest.
    pub(super) fn opening(&self, header: &mut Header, at: f64) -> Vec<Event> {
        header.settings.extend(self.settings.clone());
        let current = |tunable: &Tunable| Tunable {
            value: self.settings[&tunable.key].clone(),
            ..tunable.clone()
        };
        let mut events = Vec::from_iter(self.tunables.iter().map(current).map(Event::from));
        events.extend(self.spawns.values().cloned().map(Event::from));
        events.extend(self.holds.values().cloned().map(Event::from));
        events.extend(self.is_unfocused.then(|| Focus::new(at, false).into()));
        events.iter_mut().for_each(|event| *event.at_mut() = at);
        events
    }

    /// Gives each entity's first sample in the clip the components that were sent before it.
    pub(super) fn completed(&mut self, mut event: Event) -> Event {
        match &mut event {
            Event::Snapshot(snapshot) => {
                snapshot.entities.iter_mut().for_each(|it| self.complete(it))
            }
            Event::Despawn(despawn) => drop(self.states.remove(&despawn.id)),
            Event::Restart(_) => self.states.clear(),
            _ => {}
        }
        event
    }

    fn complete(&mut self, state: &mut EntityState) {
        let is_same =
            |last: &EntityState| last.generation.zip(state.generation).is_none_or(|(a, b)| a == b);
        let Some(last) = self.states.remove(&state.id).filter(is_same) else { return };
        *state = EntityState {
            pos: state.pos.or(last.pos),
            rot: state.rot.or(last.rot),
            scale: state.scale.or(last.scale),
            vel: state.vel.or(last.vel),
            spin: state.spin.or(last.spin),
            parent: state.parent.take().or(last.parent),
            generation: state.generation.or(last.generation),
            ..state.clone()
        };
    }
}
