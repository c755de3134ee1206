//! Syncs between their arrival and the step that applies them.

use std::collections::VecDeque;

use super::{Object, Objects};
use crate::event::Id;

/// Bounds the memory when syncs come and nothing steps, or their steps never come.
const MAX_QUEUED: usize = 256;

/// The server's state at the start of `step`.
#[derive(Clone, Debug)]
pub(super) struct ServerSync<S> {
    pub(super) step: u64,
    pub(super) objects: Objects<S>,
    /// It lists every object, so those that it omits are gone.
    pub(super) is_full: bool,
    /// It brings a new object, so a newer sync does not replace it.
    pub(super) is_required: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Inbox<S> {
    /// In order of arrival.
    unread: VecDeque<ServerSync<S>>,
    /// In order of step. All but the last are required.
    waiting: VecDeque<ServerSync<S>>,
    /// Whether any sync has been applied yet.
    has_applied: bool,
    /// Emptied lists, so that a sync allocates nothing.
    spare: Vec<Objects<S>>,
}

impl<S> Inbox<S> {
    pub(super) fn new() -> Self {
        Self {
            unread: VecDeque::new(),
            waiting: VecDeque::new(),
            has_applied: false,
            spare: Vec::new(),
        }
    }

    pub(super) fn push(
        &mut self,
        step: u64,
        is_full: bool,
        listed: impl IntoIterator<Item = Object<S>>,
    ) {
        if self.unread.len() >= MAX_QUEUED {
            self.unread.pop_front();
        }
        let mut objects = self.spare.pop().unwrap_or_default();
        for object in listed {
            objects.put(object);
        }
        self.unread.push_back(ServerSync { step, objects, is_full, is_required: false });
    }

    /// Moves one unread sync among those that wait, unless it is of no use, and gives its step. As in
    /// Lance, the last to arrive is read first.
    pub(super) fn read(&mut self, known: &Objects<S>) -> Option<u64> {
        let mut sync = self.unread.pop_back()?;
        let step = sync.step;
        let is_new = |object: &Object<S>| known.get(object.id()).is_none();
        sync.is_required = self.has_applied && sync.objects.iter().any(is_new);
        if let Some(unwanted) = self.enqueue(sync) {
            self.recycle(unwanted);
        }
        Some(step)
    }

    /// Makes a sync wait for its step. It gives back any that is no longer needed: this one, or one
    /// that this replaces.
    fn enqueue(&mut self, mut sync: ServerSync<S>) -> Option<ServerSync<S>> {
        if !self.has_applied && !sync.is_full {
            return Some(sync);
        }
        let step = sync.step;
        match self.waiting.back_mut() {
            Some(last) if last.step == step => {
                // Another part of the same sync. Where both list an object, the part that is
                // already waiting wins, since it arrived later.
                sync.objects.retain(|object| last.objects.get(object.id()).is_none());
                for object in sync.objects.sorted.drain(..) {
                    last.objects.put(object);
                }
                last.is_full |= sync.is_full;
                last.is_required |= sync.is_required;
                Some(sync)
            }
            Some(last) if self.has_applied && last.step > step => {
                // It has been overtaken, and matters only for a new object that the last may omit.
                if sync.is_required && !last.is_full && self.waiting.len() < MAX_QUEUED {
                    let place = self.waiting.partition_point(|other| other.step <= step);
                    self.waiting.insert(place, sync);
                    return None;
                }
                Some(sync)
            }
            Some(last) if !last.is_required => Some(std::mem::replace(last, sync)),
            _ => {
                self.waiting.push_back(sync);
                if self.waiting.len() > MAX_QUEUED { self.waiting.pop_front() } else { None }
            }
        }
    }

    /// The next sync, unless it is for a later step than `due`.
    pub(super) fn take(&mut self, due: u64) -> Option<ServerSync<S>> {
        self.waiting.pop_front_if(|sync| sync.step <= due)
    }

    pub(super) fn applied(&mut self, sync: ServerSync<S>) {
        self.has_applied = true;
        self.recycle(sync);
    }

    pub(super) fn recycle(&mut self, mut sync: ServerSync<S>) {
        sync.objects.sorted.clear();
        self.spare.push(sync.objects);
    }

    pub(super) fn remove(&mut self, id: &Id) {
        for sync in self.unread.iter_mut().chain(&mut self.waiting) {
            sync.objects.take(id);
        }
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }
}
