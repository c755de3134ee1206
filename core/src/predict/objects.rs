use glam::DVec3;

use super::{Bending, Body, bend::Bend};
use crate::event::Id;

/// One thing in the simulation. `S` is whatever else the game keeps for it, which is never bent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object<S = ()> {
    id: Id,
    /// Where it is and how it moves.
    pub body: Body,
    /// The rest of its state.
    pub state: S,
    /// It is the local player's.
    pub is_local: bool,
    /// The `seq` of the local player's input that made it, which joins a shadow to its twin.
    pub input: Option<u64>,
    /// How often it has jumped. When this changes it is moved, not bent, even if syncs were lost.
    pub teleports: u32,
    /// How its bending differs from the usual.
    pub bending: Bending,
    pub(super) bend: Bend,
    /// Its body before the last step.
    pub(super) previous: Body,
    /// For a shadow, the step that made it.
    pub(super) shadow_since: Option<u64>,
}

impl<S> Object<S> {
    /// A remote object that bends in the usual way.
    pub fn new(id: impl Into<Id>, body: Body, state: S) -> Self {
        Self {
            id: id.into(),
            body,
            state,
            is_local: false,
            input: None,
            teleports: 0,
            bending: Bending::default(),
            bend: Bend::default(),
            previous: body,
            shadow_since: None,
        }
    }

    /// Makes it the local player's.
    #[must_use]
    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    /// Makes it the local player's, and the result of the input with this `seq`.
    #[must_use]
    pub fn made_by(self, input_seq: u64) -> Self {
        Self { input: Some(input_seq), ..self.local() }
    }

    /// Which object it is.
    pub fn id(&self) -> &Id {
        &self.id
    }

    /// Whether the client made it, and the server has not confirmed it yet.
    pub fn is_shadow(&self) -> bool {
        self.shadow_since.is_some()
    }

    /// The part of its last correction that is still to be bent in.
    pub fn unbent(&self) -> DVec3 {
        self.bend.remaining()
    }
}

/// The objects that a step function works on, in order of id. A server can keep its own in one.
#[derive(Clone, Debug)]
pub struct Objects<S = ()> {
    pub(super) sorted: Vec<Object<S>>,
    pub(super) spawning: Spawning,
}

/// What becomes of an object that the step function makes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spawning {
    Real,
    Shadow { step: u64 },
    Refused,
}

impl<S> Default for Objects<S> {
    fn default() -> Self {
        Self { sorted: Vec::new(), spawning: Spawning::Real }
    }
}

impl<S> Objects<S> {
    /// Adds an object, and says whether it did. An id that is in use is refused.
    ///
    /// On a client it becomes a shadow, and needs an id that the server will never use. It is
    /// refused if its twin is here already. It is also refused in a re-enactment, because it was
    /// made when that step first ran.
    pub fn spawn(&mut self, mut object: Object<S>) -> bool {
        let is_twin = |other: &Object<S>| {
            !other.is_shadow() && other.input.is_some() && other.input == object.input
        };
        object.shadow_since = match self.spawning {
            Spawning::Real => None,
            Spawning::Shadow { step } if !self.iter().any(is_twin) => Some(step),
            _ => return false,
        };
        let Err(index) = self.find(&object.id) else { return false };
        self.sorted.insert(index, object);
        true
    }

    /// Removes the objects that `keep` rejects.
    pub fn retain(&mut self, keep: impl FnMut(&Object<S>) -> bool) {
        self.sorted.retain(keep);
    }

    /// The object with this id.
    pub fn get(&self, id: impl Into<Id>) -> Option<&Object<S>> {
        self.find(&id.into()).ok().map(|index| &self.sorted[index])
    }

    /// The object with this id, to change it.
    pub fn get_mut(&mut self, id: impl Into<Id>) -> Option<&mut Object<S>> {
        self.find(&id.into()).ok().map(|index| &mut self.sorted[index])
    }

    /// Every object.
    pub fn iter(&self) -> impl Iterator<Item = &Object<S>> {
        self.sorted.iter()
    }

    /// Every object, to change it.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Object<S>> {
        self.sorted.iter_mut()
    }

    /// Adds an object, or replaces the one with its id.
    pub(super) fn put(&mut self, object: Object<S>) {
        match self.find(&object.id) {
            Ok(index) => self.sorted[index] = object,
            Err(index) => self.sorted.insert(index, object),
        }
    }

    pub(super) fn take(&mut self, id: &Id) -> Option<Object<S>> {
        self.find(id).ok().map(|index| self.sorted.remove(index))
    }

    /// The object's index, or else where it would go.
    ///
    /// Two common cases need no search: ids that count up without a gap, and a new id that is the
    /// greatest so far.
    #[inline]
    fn find(&self, id: &Id) -> Result<usize, usize> {
        let counted = || {
            let index =
                usize::try_from(id.as_number()? - self.sorted.first()?.id.as_number()?).ok()?;
            (self.sorted.get(index)?.id == *id).then_some(index)
        };
        match counted() {
            Some(index) => Ok(index),
            None if self.sorted.last().is_none_or(|last| last.id < *id) => Err(self.sorted.len()),
            None => self.sorted.binary_search_by(|object| object.id.cmp(id)),
        }
    }
}
