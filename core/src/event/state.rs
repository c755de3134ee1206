//! What still holds of the events so far, for whoever starts a capture in the middle of a game.

use std::collections::BTreeMap;

use super::{
    Despawn, EntityState, Event, Focus, Header, Hold, Id, Setting, Snapshot, Spawn, Tunable, Value,
};

/// Bounds the memory that a game takes if it spawns and never despawns.
const DEFAULT_MAX_ENTITIES: usize = 1 << 16;

/// The settings, the focus and the live entities after some events.
///
/// The recorder's history, clips and the viewer's joining of connections all leave events out. Each
/// [`absorb`](Self::absorb)s those, and writes what is still true of them in their place.
///
/// - Only settings outlast a run.
/// - Of an entity that is out of view, only the `Spawn` is kept.
/// - At the limit on entities, the half that has gone unmentioned the longest is forgotten.
/// - At the limit on settings, further keys are ignored.
#[derive(Clone, Debug)]
pub struct StateSoFar {
    /// `at - sent` of the run's first snapshot. The caller sets it, and a new run clears it.
    pub first_offset: Option<f64>,
    /// The values from the header and from `Setting` events.
    settings: BTreeMap<String, Value>,
    /// In the order declared, which is the order of the sliders.
    tunables: Vec<Tunable>,
    entities: BTreeMap<Id, LiveEntity>,
    max_entities: usize,
    /// How often any entity has been mentioned. It serves as a clock that never goes back.
    mentions: u64,
    is_focused: bool,
}

#[derive(Clone, Debug, Default)]
struct LiveEntity {
    spawn: Option<Box<Spawn>>,
    is_held: bool,
    /// The newest value of each component.
    components: Option<Box<EntityState>>,
    last_mention: u64,
}

impl StateSoFar {
    /// The most settings, and the most tunables, that are remembered.
    pub const MAX_SETTINGS: usize = 1024;

    /// The state before the first event of a capture.
    pub fn new(header: &Header) -> Self {
        Self {
            first_offset: header.first_offset,
            settings: header.settings.clone(),
            tunables: Vec::new(),
            entities: BTreeMap::new(),
            max_entities: DEFAULT_MAX_ENTITIES,
            mentions: 0,
            is_focused: true,
        }
    }

    /// Remembers at most this many entities.
    #[must_use]
    pub fn max_entities(self, max_entities: usize) -> Self {
        Self { max_entities, ..self }
    }

    /// Whether events with this [name](Event::name) change what is [restated](Self::restate).
    pub fn is_changed_by(event_name: &str) -> bool {
        ["Tunable", "Setting", "Spawn", "Despawn", "Hold", "Focus", "Restart"].contains(&event_name)
    }

    /// The settings that a viewer may change, with their values now.
    pub fn tunables(&self) -> &[Tunable] {
        &self.tunables
    }

    /// Takes the next event into account.
    pub fn absorb(&mut self, event: &Event) {
        match event {
            Event::Tunable(tunable) => self.declare(tunable),
            Event::Setting(setting) => self.set(setting),
            Event::Spawn(spawn) => self.mention(&spawn.id).spawn = Some(Box::new(spawn.clone())),
            Event::Despawn(despawn) => self.despawn(despawn),
            Event::Hold(hold) => self.mention(&hold.id).is_held = !hold.released,
            Event::Focus(focus) => self.is_focused = focus.focused,
            Event::Restart(_) => self.end_run(),
            Event::Snapshot(snapshot) => {
                for sample in &snapshot.entities {
                    let entity = self.mention(&sample.id);
                    let mut components = Box::new(sample.clone());
                    entity.hand_components_to(&mut components);
                    entity.components = Some(components);
                }
            }
            _ => {}
        }
    }

    /// Forgets all but the settings, as a `Restart` event does.
    pub fn end_run(&mut self) {
        self.first_offset = None;
        self.entities.clear();
        self.is_focused = true;
    }

    /// Starts a capture in this state: updates `header`, and gives the events at `at` that say the
    /// rest. A setting that the header lists is changed there. Any other gets an event.
    pub fn restate(&self, header: &mut Header, at: f64) -> Vec<Event> {
        header.first_offset = self.first_offset;
        for (key, value) in &mut header.settings {
            *value = self.settings.get(key).cloned().unwrap_or(Value::Unset);
        }
        Self::new(header).diff(self, at)
    }

    /// The events at `at` that lead from this state to `goal`.
    pub fn diff(&self, goal: &Self, at: f64) -> Vec<Event> {
        let mut events = Vec::<Event>::new();
        for tunable in &goal.tunables {
            if self.tunables.iter().all(|known| known.key != tunable.key) {
                events.push(Tunable { at, ..tunable.clone() }.into());
            }
        }
        let unset = self.settings.keys().filter(|key| !goal.settings.contains_key(*key));
        for (key, value) in goal.settings.iter().chain(unset.map(|key| (key, &Value::Unset))) {
            if self.settings.get(key) != Some(value) {
                events.push(Setting::new(at, key, value.clone()).into());
            }
        }
        for id in self.held().filter(|id| !goal.is_held(id)) {
            events.push(Hold::new(at, id).released(true).into());
        }
        for spawn in self.spawns().filter(|spawn| !goal.is_spawned(&spawn.id)) {
            events.push(Despawn::new(at, &spawn.id).into());
        }
        for spawn in goal.spawns().filter(|spawn| !self.is_spawned(&spawn.id)) {
            events.push(Spawn { at, ..spawn.clone() }.into());
        }
        for id in goal.held().filter(|id| !self.is_held(id)) {
            events.push(Hold::new(at, id).into());
        }
        if self.is_focused != goal.is_focused {
            events.push(Focus::new(at, goal.is_focused).into());
        }
        events
    }

    /// Gives each entity in `snapshot` the components that it was not sent again, and says whether
    /// any was missing. No event but a snapshot can restate them. They are handed over once, since a
    /// reader of the capture carries them on from there.
    pub fn complete(&mut self, snapshot: &mut Snapshot) -> bool {
        let mut has_changed = false;
        for sample in &mut snapshot.entities {
            if let Some(entity) = self.entities.get_mut(&sample.id) {
                has_changed |= entity.hand_components_to(sample);
            }
        }
        has_changed
    }

    fn declare(&mut self, tunable: &Tunable) {
        if let Some(value) = self.settings.get_mut(&tunable.key) {
            value.clone_from(&tunable.value);
        }
        if let Some(known) = self.tunables.iter_mut().find(|known| known.key == tunable.key) {
            known.clone_from(tunable);
        } else if self.tunables.len() < Self::MAX_SETTINGS {
            self.tunables.push(tunable.clone());
        }
    }

    fn set(&mut self, Setting { key, value, .. }: &Setting) {
        if let Some(tunable) = self.tunables.iter_mut().find(|tunable| tunable.key == *key) {
            tunable.value.clone_from(value);
        }
        if self.settings.len() < Self::MAX_SETTINGS || self.settings.contains_key(key) {
            self.settings.insert(key.clone(), value.clone());
        }
    }

    fn despawn(&mut self, despawn: &Despawn) {
        let spawn = self.entities.remove(&despawn.id).and_then(|entity| entity.spawn);
        if despawn.out_of_view && spawn.is_some() {
            self.mention(&despawn.id).spawn = spawn;
        }
    }

    fn mention(&mut self, id: &Id) -> &mut LiveEntity {
        // Forgetting many at once keeps the cost of each new entity constant.
        if self.entities.len() >= self.max_entities.max(1) && !self.entities.contains_key(id) {
            let mut mentions = Vec::from_iter(self.entities.values().map(|old| old.last_mention));
            let (_, &mut median, _) = mentions.select_nth_unstable((self.entities.len() - 1) / 2);
            self.entities.retain(|_, entity| entity.last_mention > median);
        }
        self.mentions += 1;
        let entity = self.entities.entry(id.clone()).or_default();
        entity.last_mention = self.mentions;
        entity
    }

    fn spawns(&self) -> impl Iterator<Item = &Spawn> {
        self.entities.values().filter_map(|entity| entity.spawn.as_deref())
    }

    fn is_spawned(&self, id: &Id) -> bool {
        self.entities.get(id).is_some_and(|entity| entity.spawn.is_some())
    }

    fn held(&self) -> impl Iterator<Item = &Id> {
        self.entities.iter().filter(|(_, entity)| entity.is_held).map(|(id, _)| id)
    }

    fn is_held(&self, id: &Id) -> bool {
        self.entities.get(id).is_some_and(|entity| entity.is_held)
    }
}

impl LiveEntity {
    /// Fills in what `sample` lacks, and says whether it lacked anything.
    fn hand_components_to(&mut self, sample: &mut EntityState) -> bool {
        self.components.take().is_some_and(|earlier| sample.fill_from(*earlier))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Restart;

    fn after(events: impl IntoIterator<Item = Event>) -> StateSoFar {
        let mut state = StateSoFar::new(&Header::new());
        events.into_iter().for_each(|event| state.absorb(&event));
        state
    }

    fn restated(state: &StateSoFar) -> Vec<Event> {
        state.restate(&mut Header::new(), 0.0)
    }

    fn snapshot(sample: EntityState) -> Snapshot {
        Snapshot::new(0.0).entities([sample])
    }

    #[test]
    fn a_diff_leads_from_any_state_to_any_other() {
        let one = after([
            Setting::new(0.0, "delay", 0.1).into(),
            Spawn::new(0.0, 1).into(),
            Spawn::new(0.0, 2).into(),
            Hold::new(0.0, 2).into(),
            Focus::new(0.0, false).into(),
        ]);
        let other = after([
            Setting::new(0.0, "delay", 0.2).into(),
            Spawn::new(0.0, 2).into(),
            Spawn::new(0.0, 3).name("ball").into(),
            Hold::new(0.0, 3).into(),
        ]);
        for (from, goal) in [(&one, &other), (&other, &one)] {
            let mut state = from.clone();
            from.diff(goal, 5.0).iter().for_each(|event| state.absorb(event));
            assert_eq!(restated(&state), restated(goal));
            assert_eq!(state.diff(goal, 5.0), []);
        }
    }

    #[test]
    fn only_settings_outlast_a_run() {
        let setting = Event::from(Setting::new(0.0, "delay", 0.2));
        let state = after([
            setting.clone(),
            Spawn::new(0.0, 1).into(),
            Hold::new(0.0, 1).into(),
            Focus::new(0.0, false).into(),
            Restart::new(0.0).into(),
        ]);
        assert_eq!(restated(&state), [setting]);
    }

    #[test]
    fn only_its_spawn_outlasts_an_entitys_leaving_the_view() {
        let spawn = Event::from(Spawn::new(0.0, 1).kind("car"));
        let mut state = after([
            spawn.clone(),
            snapshot(EntityState::new(1).pos([1.0; 3])).into(),
            Hold::new(0.0, 1).into(),
            Despawn::new(0.0, 1).out_of_view(true).into(),
        ]);
        assert_eq!(restated(&state), [spawn]);
        assert!(!state.complete(&mut snapshot(EntityState::new(1))));
        state.absorb(&Despawn::new(0.0, 1).into());
        assert_eq!(restated(&state), []);
    }

    #[test]
    fn a_position_is_handed_over_with_its_space() {
        let riding = EntityState::new(1).pos([1.0; 3]).parent(2).local(true);
        let before = after([snapshot(riding.clone()).into()]);
        let completed = |sample: EntityState| {
            let mut next = snapshot(sample);
            before.clone().complete(&mut next);
            next.entities.remove(0)
        };
        assert_eq!(completed(EntityState::new(1)), riding);
        assert!(!completed(EntityState::new(1).pos([9.0; 3])).local);
    }

    #[test]
    fn a_setting_that_is_declared_again_has_the_declared_value() {
        let state =
            after([Setting::new(0.0, "delay", 0.2).into(), Tunable::new(1.0, "delay", 0.3).into()]);
        let mut header = Header::new().setting("delay", 0.1);
        assert_eq!(state.restate(&mut header, 9.0), [Tunable::new(9.0, "delay", 0.3).into()]);
        assert_eq!(header, Header::new().setting("delay", 0.3));
    }

    #[test]
    fn at_the_limit_the_entities_that_are_still_sent_and_the_newest_stay() {
        let mut state = StateSoFar::new(&Header::new()).max_entities(8);
        for id in 0..100 {
            state.absorb(&Spawn::new(0.0, id).into());
            state.absorb(&snapshot(EntityState::new(0)).into());
            assert!(state.entities.len() <= 8);
        }
        assert!([0, 97, 98, 99].iter().all(|&id| state.is_spawned(&id.into())));
    }

    #[test]
    fn at_the_limit_known_settings_still_change() {
        let keys = (0..=StateSoFar::MAX_SETTINGS).map(|number| number.to_string());
        let mut state = after(keys.map(|key| Setting::new(0.0, key, 1).into()));
        state.absorb(&Setting::new(0.0, "0", 2).into());
        let events = restated(&state);
        assert_eq!(events.len(), StateSoFar::MAX_SETTINGS);
        assert_eq!(events[0], Setting::new(0.0, "0", 2).into());
    }

    #[test]
    fn components_go_once_to_the_next_sample_of_the_same_entity() {
        let moved = |x: f64| EntityState::new(1).pos([x, 0.0, 0.0]);
        let first = moved(0.0).scale([2.0; 3]).generation(4).teleport(true).origin(0.5);
        let before = after([snapshot(first).into(), snapshot(moved(1.0)).into()]);

        let mut state = before.clone();
        let mut next = snapshot(moved(2.0));
        assert!(state.complete(&mut next));
        assert_eq!(next.entities, [moved(2.0).scale([2.0; 3]).generation(4)]);
        assert!(!state.complete(&mut snapshot(moved(3.0))));

        assert!(!before.clone().complete(&mut snapshot(moved(2.0).generation(5))));
        for end in [Despawn::new(0.0, 1).into(), Restart::new(0.0).into()] {
            let mut state = before.clone();
            state.absorb(&end);
            assert!(!state.complete(&mut snapshot(moved(2.0))));
        }
    }
}
