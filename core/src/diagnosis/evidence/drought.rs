//! Why an entity ran out of samples.

use super::{Actor, Approach, Shot, Stream, stream::Packet};

/// What made the wait too long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::diagnosis) enum Culprit {
    /// The next sample is stamped later than usual: some were lost, or never sent.
    Gap,
    /// The next sample took longer to come than the others.
    Lateness,
    /// Nothing: the render clock is too close for ordinary packets.
    Routine,
}

/// The wait for a sample after the newest.
pub(in crate::diagnosis) struct Drought<'a> {
    pub culprit: Culprit,
    /// The key that the entity was stuck on.
    pub key: usize,
    pub stream: &'a Stream,
    /// That key's packet, and the place of the next key's.
    pub held: &'a Packet,
    pub next: usize,
    /// The time between those two stamps.
    pub gap_s: f64,
    /// The usual intervals that would fit between them.
    pub skipped: u64,
    /// The packets that were lost between them, if packets are numbered.
    pub lost: Option<u64>,
    /// The packets that came between them, but without this entity.
    pub passed_over: usize,
    /// How much longer than the fastest the next packet took.
    pub late_s: f64,
    /// The time from the held packet's arrival to that of any later one.
    pub silence_s: f64,
    /// The render clock's lag as it ran out, if that can be known.
    pub lag_s: Option<f64>,
    /// How much more lag would have bridged the wait.
    pub short_s: Option<f64>,
    /// The shot in which it began.
    pub shot: usize,
}

impl<'a> Drought<'a> {
    pub(super) fn new(actor: &Actor<'a>, key: usize, shot: usize) -> Option<Self> {
        let (keys, interval_s) = (&actor.trail.keys, actor.trail.interval_s);
        let next_key = keys.get(key + 1).filter(|next| next.approach != Approach::Rests)?;
        let relief =
            (key + 1..keys.len()).find(|&it| keys[it].read_frame == next_key.reached_frame)?;
        let (own_stream, held_place) = actor.scene.place_of(keys[key].snapshot);
        let (stream, next) = actor.scene.place_of(next_key.snapshot);
        let (held, coming) = (&own_stream.packets[held_place], &stream.packets[next]);
        let relieved_at = actor.packet(relief).1.at.min(coming.at);

        let recent = actor.shots[..=shot].iter().rev();
        let since_at = actor.shots[shot].at - 1.5 * interval_s - 2.0 * actor.scene.frame_s;
        // While a queue fills or drains, each packet has a floor of its own.
        let lag_in = |shot: &Shot| {
            Some(actor.lag_s(shot)? + actor.packet(shot.newest).1.floor_s - held.floor_s)
        };
        let lags_s = recent.take_while(|it| it.at >= since_at).filter_map(lag_in);
        let lag_s = lags_s.take(2).reduce(f64::min);
        let lag_s = lag_s.or_else(|| {
            let ran_freely =
                actor.shots[..shot].iter().rev().take_while(|it| it.at > since_at - 0.5);
            ran_freely.filter(|it| it.starved_on.is_none()).find_map(lag_in)
        });

        let gap_s = next_key.stamp - keys[key].stamp;
        let late_s = coming.transit_s - held.floor_s;
        let waited_s = late_s - (coming.at - relieved_at);
        let deficit_s = lag_s.map_or(interval_s, |lag_s| (actor.needed_lag_s() - lag_s).max(0.0));
        let extra_gap_s = gap_s - interval_s;
        let extra_late_s =
            if late_s > stream.late_s { waited_s - stream.usual_jitter_s } else { 0.0 };
        let culprit = if extra_late_s > extra_gap_s.max(0.75 * deficit_s).max(0.0) {
            Culprit::Lateness
        } else if extra_gap_s > (0.75 * deficit_s).max(0.25 * interval_s) {
            Culprit::Gap
        } else {
            Culprit::Routine
        };
        let read_at =
            actor.scene.frames.get(next_key.reached_frame).map_or(relieved_at, |it| it.at);
        let unread_s = (read_at - relieved_at - actor.scene.frame_s).max(0.0);
        Some(Self {
            culprit,
            key,
            stream,
            held,
            next,
            gap_s,
            skipped: ((gap_s / interval_s).round() as u64).saturating_sub(1),
            lost: stream.is_numbered.then(|| coming.lost_before.saturating_sub(held.lost_before)),
            passed_over: next.saturating_sub(held_place + 1),
            late_s,
            silence_s: relieved_at - held.at,
            lag_s,
            short_s: lag_s.map(|lag_s| gap_s + waited_s + unread_s - lag_s).filter(|&it| it > 0.0),
            shot,
        })
    }

    /// Whether the gap is one of packets that the network lost. Without `seq`, a gap of whole
    /// intervals in which nothing came is taken for that.
    pub fn is_loss(&self) -> bool {
        let intervals = self.gap_s / self.stream.interval_s;
        let is_whole = (intervals - intervals.round()).abs() < 0.2 && self.stream.keeps_time;
        let was_lost = self.lost.map_or(is_whole && self.passed_over == 0, |lost| lost > 0);
        self.culprit == Culprit::Gap && self.skipped > 0 && was_lost
    }
}
