//! The poses that engines' buffers point to.
//!
//! Poses are kept apart from the buffers for speed. A search of a buffer touches only stamps, and the
//! poses of one snapshot lie side by side, in the order in which a frame reads them.
//!
//! Engines drop samples without telling the store. So when it runs out of places it sweeps, as a
//! garbage collector does: every place that no buffer points to is free again.

use std::ops::Index;

use super::pose_engine::Received;

/// Fewer places than this are not worth a sweep.
const LEAST_PLACES: usize = 64;

#[derive(Clone, Default)]
pub(super) struct PoseStore {
    poses: Vec<Received>,
    /// Whether a buffer pointed to each place at the last sweep.
    is_used: Vec<bool>,
    /// Where to look for a free place. Those before it have all been filled since the last sweep.
    next: usize,
}

impl PoseStore {
    /// Keeps a pose, and gives its place. `used` are the places that must not be given again.
    #[inline]
    pub(super) fn keep(&mut self, received: &Received, used: impl Iterator<Item = u32>) -> u32 {
        if !self.seek_free_place() {
            self.sweep(received, used);
        }
        self.poses[self.next] = *received;
        self.next += 1;
        self.next as u32 - 1
    }

    /// Moves `next` to a free place, and says whether there is one.
    #[inline]
    fn seek_free_place(&mut self) -> bool {
        while self.is_used.get(self.next) == Some(&true) {
            self.next += 1;
        }
        self.next < self.poses.len()
    }

    /// Leaves at least a third of the places free, so that sweeps cost little for each pose.
    #[cold]
    fn sweep(&mut self, filler: &Received, used: impl Iterator<Item = u32>) {
        self.is_used.fill(false);
        let mut used_count = 0;
        for place in used {
            self.is_used[place as usize] = true;
            used_count += 1;
        }
        if 3 * used_count >= 2 * self.poses.len() {
            let len = LEAST_PLACES.max(2 * used_count);
            self.poses.resize(len, *filler);
            self.is_used.resize(len, false);
        }
        self.next = 0;
        self.seek_free_place();
    }
}

impl Index<u32> for PoseStore {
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
        let mut store = PoseStore::default();
        let mut kept = Vec::<(u32, Pose)>::new();
        for step in 0..5000 {
            let pose = Pose::at(DVec3::splat(step as f64));
            let used = kept.iter().map(|&(place, _)| place);
            kept.push((store.keep(&Received { pose, teleport: false }, used), pose));
            if kept.len() > 100 {
                kept.remove(step * 7 % 100);
            }
            assert!(kept.iter().all(|&(place, pose)| store[place].pose == pose));
        }
        assert!(store.poses.len() <= 200);
    }
}
