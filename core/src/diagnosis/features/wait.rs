//! Describes the wait from one of an entity's samples to the next: what made it as long as it was.

use crate::{
    observe::{Motion, Packet, Stream},
    stats::{median_of, share},
    timeline::TOGETHER_S,
};

/// A gap is longer than usual once it is this share of an interval longer.
const LEAST_EXTRA_GAP_SHARE: f64 = 0.25;
/// What happened counts for more than a delay that was always short, since it is what was different.
const DEFICIT_WEIGHT: f64 = 0.75;
/// A new level of latency must last this long.
const LASTING_S: f64 = 0.5;
/// The lag before a wait is taken from the last frames that tell it, but from none older than this.
const LAG_MEMORY_S: f64 = 0.75;

/// Bound the work for a wait.
const MOST_HELD_PACKETS: usize = 2000;
const MOST_STALLS_AROUND: usize = 40;
const MOST_SNAPSHOTS_AROUND: usize = 32;
/// Stalls are alike if the shorter is this share of the longer.
const ALIKE_STALL_SHARE: f64 = 0.5;
/// Spacings are even if they differ by no more than this share.
const EVEN_SPACING_SHARE: f64 = 0.06;

#[derive(Debug, Default)]
pub(in crate::diagnosis) struct Wait {
    /// The entity ran out of samples. Otherwise it only stumbled as it was drawn across the gap.
    pub has_starved: bool,
    /// The capture ended while the next sample was overdue.
    pub is_final: bool,
    /// What each of three things added to it, as a share of the greatest: a gap in the stamps, the
    /// lateness of the next sample, and a lag that is too short for any packet.
    pub gap_part: f64,
    pub late_part: f64,
    pub routine_part: f64,

    /// The time between the two stamps, and the usual intervals that would fit between them.
    pub gap_s: f64,
    pub skipped: u64,
    pub is_on_beat: bool,
    /// Between them: the packets that were lost, if they are numbered; the snapshots that came without
    /// the entity; and the ticks that passed.
    pub lost: Option<u64>,
    pub passed_over: usize,
    pub ticks: Option<u64>,
    /// Across several intervals, the entity made just one step like the one before.
    pub has_world_stopped: bool,
    /// What another stream sent in the gap came only at its end. So the sender ran, and the link did not.
    pub was_link_down: bool,
    /// By the server's own capture, its longest pause between two of those ticks.
    pub server_pause_s: Option<f64>,
    interval_s: f64,
    /// The next sample was not late, and the game says that it threw it away.
    pub is_discarded: bool,

    /// The time from the one arrival to the next.
    pub silence_s: f64,
    /// How much longer than the recent fastest the next sample took, and the one before it.
    pub late_s: f64,
    pub late_before_s: f64,
    /// How many packets were held up with it and came in order, and within what time.
    pub bunch: usize,
    pub bunch_s: f64,
    /// The share of the packets around that came together with another.
    pub together_share: f64,
    /// How much longer the fastest packets around took than the recent fastest, and than the fastest so far.
    pub fresh_rise_s: f64,
    pub lasting_rise_s: f64,
    /// Of the stalls around that are like this one, how many are evenly spaced, what share that is, and how far apart.
    pub even_stalls: usize,
    pub even_stall_share: f64,
    pub stall_period_s: f64,

    /// How long the next sample had been at the socket, unread, when the entity ran out.
    pub unread_s: f64,
    /// The render clock's lag as the wait began, and the lag that a usual packet needs.
    pub lag_s: Option<f64>,
    /// The same, counted from the floor.
    pub delay_s: Option<f64>,
    /// The render clock had been running fast.
    pub follows_a_rush: bool,
    pub needed_lag_s: f64,
    /// What the skew of the clocks had added to transits by then.
    pub drifted_s: f64,
    /// How much more lag would have bridged the wait.
    pub shortfall_s: Option<f64>,
}

impl Wait {
    /// Whether it is longer than this link's waits usually are.
    pub fn is_unusual(&self) -> bool {
        self.routine_part < 1.0
    }

    /// The share of the missing samples that the network lost. Without `seq`, whole intervals in which
    /// nothing came are taken for lost, unless the sender's world stood still meanwhile.
    pub fn lost_share(&self) -> f64 {
        match self.lost {
            Some(lost) => {
                lost as f64
                    / (lost as f64 + self.passed_over as f64)
                        .max(self.gap_s / self.interval_s - 1.5)
            }
            None if self.was_link_down => 1.0,
            None if self.has_world_stopped => 0.0,
            None => {
                let silent_share = 1.0 - self.passed_over as f64 / self.skipped.max(1) as f64;
                silent_share.max(0.0) * if self.is_on_beat { 1.0 } else { 0.5 }
            }
        }
    }

    /// Whether the server stood for most of the time by which the silence was too long, if its capture tells.
    pub fn has_server_stopped(&self) -> Option<bool> {
        let extra_s = (self.silence_s - self.interval_s).max(self.interval_s);
        Some(self.server_pause_s? > extra_s / 2.0)
    }

    /// How surely the wait is what was seen: a stumble in a gap may have another cause.
    pub fn felt(&self) -> f64 {
        if self.has_starved { 1.0 } else { 0.75 }
    }

    /// The wait after `sample`, which began in the motion's frame `onset`.
    pub(super) fn after(
        motion: &Motion<'_>,
        sample: usize,
        onset: usize,
        has_starved: bool,
    ) -> Self {
        let run = motion.run;
        let held = motion.last_heard(sample);
        let onset_at = motion.frames[onset].at;
        let earlier = motion.frames[..=onset].iter().rev();
        let earlier = earlier.take_while(|frame| frame.at > onset_at - LAG_MEMORY_S);
        let delays_s = earlier.filter_map(|frame| motion.delay_s(frame));
        let delay_s = delays_s.clone().take(2).reduce(f64::min);
        let earliest_s = delays_s.reduce(f64::max);
        let mut wait = Self {
            has_starved,
            delay_s,
            follows_a_rush: earliest_s
                .zip(delay_s)
                .is_some_and(|(earliest_s, delay_s)| earliest_s - delay_s > 0.02),
            lag_s: delay_s.map(|delay_s| delay_s - held.recent_fastest_s),
            needed_lag_s: motion.needed_lag_s(),
            drifted_s: run.skew * (onset_at - run.run.start_at),
            ..Self::default()
        };
        if motion.is_last(sample) {
            let silence_s = motion.frames[motion.frames.len() - 1].at - run.last_arrival_at;
            let gap_s = usual_interval_s(motion);
            let is_final = silence_s > 2.0 * gap_s;
            return Self { is_final, silence_s, gap_s, routine_part: f64::from(!is_final), ..wait };
        }

        let read_together = read_together(motion, sample);
        let index = read_together.first().copied().unwrap_or(motion.path.snapshot(sample + 1));
        let (stream, place) = run.place_of(index);
        let next = &stream.packets[place];
        let snapshot = &run.timeline().capture().snapshots()[index];
        let interval_s = usual_interval_s(motion);
        // A later sample may overtake the next, and end the wait sooner.
        let relieved_at =
            motion.reached_at(sample + 1).map_or(next.at, |read_at| read_at.min(next.at));
        // Where each entity has packets of its own, another's say nothing of whether this one was sent.
        let is_sent_alone = snapshot.entities.len() == 1 && !stream.stats.is_numbered;
        wait.gap_s = next.sent - held.sent;
        wait.skipped = ((wait.gap_s / interval_s).round() as u64).saturating_sub(1);
        wait.is_on_beat = stream.is_on_beat(held, next, stream.gap_slack_s(run));
        wait.lost =
            stream.stats.is_numbered.then(|| next.lost_before.saturating_sub(held.lost_before));
        let stamps_between = next.stamps_before.saturating_sub(held.stamps_before + 1);
        wait.passed_over = if is_sent_alone { 0 } else { stamps_between };
        wait.ticks = next.tick.zip(held.tick).map(|(after, before)| after.saturating_sub(before));
        // A server may stop between a tick and the sending of its snapshot.
        wait.server_pause_s = run
            .server_ticks
            .as_ref()
            .and_then(|ticks| ticks.longest_pause_s(held.tick?..=next.tick?.saturating_add(1)));
        wait.interval_s = interval_s;
        let snapshots = run.timeline().capture().snapshots();
        let around = index.saturating_sub(MOST_SNAPSHOTS_AROUND)
            ..snapshots.len().min(index + MOST_SNAPSHOTS_AROUND);
        let gap = held.sent + interval_s / 2.0..next.sent - 1.5 * interval_s;
        wait.was_link_down = snapshots.range(around).any(|other| {
            let was_sent_in_gap = other.sent.is_some_and(|sent| gap.contains(&sent));
            other.stream != snapshot.stream
                && !other.entities.is_empty()
                && was_sent_in_gap
                && other.at > next.at - interval_s
        });
        let [step_before, step_across] = [sample, sample + 1]
            .map(|to| motion.path.segment(to).map_or(glam::DVec3::NAN, |way| way.step()));
        wait.has_world_stopped =
            wait.skipped > 1 && step_across.distance(step_before) < step_before.length() / 4.0;
        wait.silence_s = relieved_at - held.at;
        wait.late_s = next.transit_s - held.recent_fastest_s;
        wait.is_discarded =
            snapshot.discarded && (next.at <= onset_at || !stream.is_late(wait.late_s));
        wait.late_before_s = held.jitter_s();
        wait.unread_s = if next.at <= onset_at { onset_at - next.at } else { 0.0 };

        let waited_s = wait.late_s - (next.at - relieved_at);
        wait.shortfall_s =
            wait.lag_s.map(|lag_s| wait.gap_s + waited_s + wait.unread_s.min(run.frame_s) - lag_s);
        wait.share_out(motion, stream, waited_s);
        wait.describe_bunch(stream, &stream.packets[place..]);
        wait.bunch = wait.bunch.max(read_together.len());
        wait.describe_rise(stream, held, next);
        if wait.is_unusual() {
            wait.describe_rhythm(stream, held);
        }
        wait
    }

    fn share_out(&mut self, motion: &Motion<'_>, stream: &Stream, waited_s: f64) {
        let interval_s = usual_interval_s(motion);
        let jitter_s = (waited_s - stream.stats.usual_jitter_s).max(0.0);
        let late_s = if stream.is_late(self.late_s) { jitter_s } else { 0.0 };
        let deficit_s = self.lag_s.map_or(interval_s, |lag_s| self.needed_lag_s - lag_s).max(0.0)
            + jitter_s
            - late_s;
        let routine_s = (DEFICIT_WEIGHT * deficit_s).max(f64::MIN_POSITIVE);
        let gap_s = extra_gap_s(motion, self.gap_s);
        let greatest_s = gap_s.max(late_s).max(routine_s);
        self.gap_part = gap_s / greatest_s;
        self.late_part = late_s.max(0.0) / greatest_s;
        self.routine_part = routine_s / greatest_s;
    }

    /// `packets` begin with the awaited one.
    fn describe_bunch(&mut self, stream: &Stream, packets: &[Packet]) {
        let first = &packets[0];
        let overtaking_s = (stream.stats.interval_s / 4.0 + stream.stats.high_jitter_s)
            .min(stream.stats.interval_s / 2.0);
        let held_up = packets.windows(2).take(MOST_HELD_PACKETS).take_while(|pair| {
            let was_sent_meanwhile =
                self.late_part > 0.0 && pair[1].sent < first.sent + self.late_s - overtaking_s;
            let after_s = pair[1].at - pair[0].at;
            after_s >= -overtaking_s
                && (was_sent_meanwhile || after_s <= (pair[1].sent - pair[0].sent) / 2.0)
        });
        let last = held_up.last().map_or(first, |pair| &pair[1]);
        self.bunch = last.stamps_before - first.stamps_before + 1;
        self.bunch_s = (last.at - first.at).abs();
        let around =
            stream.stamped(first.sent - 2.0 * LASTING_S..first.sent + 2.0 * LASTING_S).windows(2);
        let ticks = around.filter(|pair| pair[1].stamps_before > pair[0].stamps_before);
        self.together_share = share(ticks.map(|pair| (pair[1].at - pair[0].at).abs() < TOGETHER_S));
    }

    fn describe_rise(&mut self, stream: &Stream, held: &Packet, next: &Packet) {
        let lasting_s = LASTING_S.max(4.0 * stream.stats.interval_s);
        // Packets that were sent after the late one had arrived cannot have been held up with it.
        let clear = next.sent + self.late_s.clamp(0.0, 4.0 * LASTING_S);
        let after_s = stream.fastest_s(clear..clear + lasting_s).unwrap_or(0.0);
        let before_s = stream.fastest_s(held.sent - lasting_s..next.sent).unwrap_or(0.0);
        let around_s = stream
            .fastest_s(next.sent - lasting_s / 2.0..next.sent + lasting_s / 2.0)
            .unwrap_or(0.0);
        self.fresh_rise_s = after_s.max(before_s) - held.recent_fastest_s;
        self.lasting_rise_s = around_s.max(held.recent_fastest_s) - held.fastest_so_far_s;
    }

    fn describe_rhythm(&mut self, stream: &Stream, held: &Packet) {
        let own = stream.stalls.partition_point(|&(sent, _)| sent <= held.sent + LASTING_S);
        let Some(&(_, own_s)) = stream.stalls[..own]
            .last()
            .filter(|&&(sent, length_s)| held.sent < sent + length_s + LASTING_S)
        else {
            return;
        };
        let around = &stream.stalls[own.saturating_sub(MOST_STALLS_AROUND)
            ..stream.stalls.len().min(own + MOST_STALLS_AROUND)];
        let alike = around.iter().filter(|&&(_, length_s)| length_s > ALIKE_STALL_SHARE * own_s);
        let spacings_s: Vec<_> =
            alike.clone().zip(alike.skip(1)).map(|(one, next)| next.0 - one.0).collect();
        let Some(period_s) = median_of(spacings_s.iter().copied()) else { return };
        let tolerance_s = (EVEN_SPACING_SHARE * period_s)
            .max(EVEN_SPACING_SHARE / 3.0 * period_s + stream.stats.interval_s);
        let is_even = |spacing_s: &&f64| (*spacing_s - period_s).abs() < tolerance_s;
        let even = spacings_s.iter().filter(is_even).count();
        self.even_stalls = even + 1;
        self.even_stall_share = even as f64 / spacings_s.len() as f64;
        self.stall_period_s = period_s;
    }
}

/// Without stamps, the entity's snapshots that were read at one time after `sample`. Its path has only
/// the last of them.
fn read_together(motion: &Motion<'_>, sample: usize) -> Vec<usize> {
    let Some(entity) = motion.entity.filter(|_| !motion.run.has_stamps) else { return Vec::new() };
    let rows = motion.path.row(sample) + 1..=motion.path.row(sample + 1);
    rows.map(|row| entity.samples.snapshots()[row] as usize).collect()
}

/// Whether the wait after a sample stands out, whatever the lag.
pub(super) fn stands_out(motion: &Motion<'_>, sample: usize) -> bool {
    let late_s = || motion.packet(sample + 1).transit_s - motion.packet(sample).recent_fastest_s;
    motion.is_last(sample) || motion.stream.is_late(late_s()) || is_gap(motion, sample)
}

/// Whether samples are missing after this one, or at the end of the rest that follows it.
pub(super) fn is_gap(motion: &Motion<'_>, sample: usize) -> bool {
    let heard_sent = motion.last_heard(sample).sent;
    let does_all_rest = motion.path.rests_after(motion.path.sent(sample))
        && heard_sent == motion.packet(sample).sent;
    !motion.is_last(sample)
        && !does_all_rest
        && extra_gap_s(motion, motion.packet(sample + 1).sent - heard_sent) > 0.0
}

/// By how much a gap between stamps is longer than usual, if that is more than chance.
fn extra_gap_s(motion: &Motion<'_>, gap_s: f64) -> f64 {
    let interval_s = usual_interval_s(motion);
    let noise_s = motion.stream.gap_slack_s(motion.run);
    let extra_s = gap_s - interval_s;
    let is_common = gap_s <= (motion.stream().long_gap_s + noise_s).min(1.5 * interval_s);
    if extra_s > LEAST_EXTRA_GAP_SHARE * interval_s + noise_s && !is_common { extra_s } else { 0.0 }
}

/// The stream's interval, or a whole number of them for an entity that is usually passed over.
fn usual_interval_s(motion: &Motion<'_>) -> f64 {
    let stream = motion.stream();
    let is_passed_over = motion.sent_share() < 0.5;
    if is_passed_over { motion.path.interval_s().max(stream.interval_s) } else { stream.interval_s }
}
