//! The poses that engines' buffers point to.
//!
//! Those of one snapshot lie side by side, in the order in which frames read them, and a buffer's
//! search touches only stamps. Engines drop samples as they please, so free places are found by a sweep.

use std::ops::Index;

use super::pose_engine::Received;

/// Fewer places than this are not worth a sweep.
const LEAST_PLACES: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Store {
    poses: Vec<Received>,
    /// As of the last sweep.
    is_used: Vec<bool>,
    /// The free places before this one have been filled since.
    next: usize,
}

impl Store {
    /// Keeps a pose, and gives its place. `used` are the places that must not be given again.
    #[inline]
    pub(super) fn keep(&mut self, received: &Received, used: impl Iterator<Item = u32>) -> u32 {
        if !self.finds_place() {
            self.sweep(received, used);
        }
        self.poses[self.next] = *received;
        self.next += 1;
        self.next as u32 - 1
    }

    #[inline]
    fn finds_place(&mut self) -> bool {
        while self.is_used.get(self.next) == Some(&true) {
            self.next += 1;
        }
        self.next < self.poses.len()
    }

    /// Leaves at least a third of the places free, so that sweeps cost little for each pose.
    #[cold]
    fn sweep(&mut self, filler: &Received, used: impl Iterator<Item = u32>) {
        self.is_used.fill(false);
        let count = used.inspect(|&place| self.is_used[place as usize] = true).count();
        if 3 * count >= 2 * self.poses.len() {
            let len = LEAST_PLACES.max(2 * count);
            self.poses.resize(len, *filler);
            self.is_used.resize(len, false);
        }
        self.next = 0;
        self.finds_place();
    }
}

impl Index<u32> for Store {
    type Output = Received;

    #[inline]
    fn index(&self, place: u32) -> &Received {
        &self.poses[place as usize]
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::Pose;

    #[test]
    fn what_is_used_stays_and_the_rest_makes_room() {
        let (mut store, mut kept) = (Store::default(), Vec::<(u32, Pose)>::new());
        for step in 0..5000 {
            let pose = Pose::at(DVec3::splat(step as f64));
            let used = kept.iter().map(|it| it.0);
            kept.push((store.keep(&Received { pose, teleport: false }, used), pose));
            if kept.len() > 100 {
                kept.remove(step * 7 % 100);
            }
            assert!(kept.iter().all(|&(place, pose)| store[place].pose == pose));
        }
        assert!(store.poses.len() <= 200);
    }
}
