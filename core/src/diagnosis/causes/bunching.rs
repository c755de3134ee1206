//! A silence, and then the packets that were due in it, all together and in order.

use crate::{
    diagnosis::{
        Cause, Owner,
        docket::Docket,
        evidence::{Actor, Culprit, Drought},
        words::time,
    },
    stats::share,
    tracks::TrackId,
};

pub(super) static CAUSE: Cause = Cause {
    name: "bunching",
    title: "Bunching",
    owner: Owner::Network,
    summary: "Packets were held up and then arrived together.",
    fix: "Send on an unreliable channel, turn off Nagle's algorithm and flush every tick.",
    evidence: TrackId::Arrivals,
    detect,
};

/// A shorter hold-up may be plain jitter.
const LEAST_STALL_S: f64 = 0.1;
/// Bounds the work for a stall.
const MAX_BUNCH: usize = 2000;

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    // Packets that are read once a frame come together in any case.
    let polled_s = if actor.scene.is_polled { actor.scene.frame_s } else { 0.0 };
    docket.blame(|glitch| {
        let drought = glitch.drought.as_ref()?;
        let is_late = drought.culprit == Culprit::Lateness || is_ordinary_stall(drought);
        let (count, within_s) = bunch(actor, drought, is_late);
        let (interval_s, together) = (drought.stream.interval_s, count >= 2 && within_s < 0.002);
        let is_held_up = match drought.culprit {
            Culprit::Gap => !actor.scene.run.has_stamps && count >= 3,
            _ if is_late && count >= 3 => true,
            Culprit::Lateness => together && drought.late_s < 2.0 * interval_s,
            // A link that always bunches has no late packet that stands out.
            Culprit::Routine => {
                together && drought.held.jitter_s() < 0.5 * drought.late_s && is_always_so(drought)
            }
        };
        if is_held_up && drought.silence_s > 1.5 * interval_s + polled_s {
            return Some(format!(
                "{count} snapshots arrived within {} after {} of silence; frames were steady.",
                time(within_s),
                time(drought.silence_s)
            ));
        }
        let is_behind_others = drought.held.jitter_s() > (0.5 * drought.late_s).max(LEAST_STALL_S);
        (is_late && is_behind_others).then(|| {
            format!("A packet came {} late, behind others that were held up.", time(drought.late_s))
        })
    });
}

/// Whether a link that stalls so often that no stall stands out has stalled, and kept packets in order.
fn is_ordinary_stall(drought: &Drought<'_>) -> bool {
    let (stream, at) = (drought.stream, drought.held.at);
    drought.culprit == Culprit::Routine
        && drought.late_s > LEAST_STALL_S.max(2.0 * stream.interval_s)
        && drought.lag_s > Some(stream.interval_s)
        && stream.disorder_in(at - 1.0..at + 1.0) == 0
}

/// How many packets waited behind the awaited one or came in a rush after it, and within what time.
fn bunch(actor: &Actor<'_>, drought: &Drought<'_>, is_late: bool) -> (usize, f64) {
    let (stream, has_stamps) = (drought.stream, actor.scene.run.has_stamps);
    let (packets, first) = (&stream.packets[drought.next..], &stream.packets[drought.next]);
    let overtaking_s =
        0.25 * stream.interval_s + stream.high_jitter_s.min(0.25 * stream.interval_s);
    let held = packets.windows(2).take(MAX_BUNCH).take_while(|pair| {
        let usual_s = if has_stamps { pair[1].stamp - pair[0].stamp } else { stream.interval_s };
        let has_waited = is_late && pair[1].stamp < first.stamp + 0.8 * drought.late_s;
        let after_s = pair[1].at - pair[0].at;
        after_s >= -overtaking_s && (has_waited || after_s <= 0.5 * usual_s)
    });
    held.fold((1, 0.0), |(count, within_s), pair| {
        let is_new = pair[1].stamp > pair[0].stamp || !has_stamps;
        (count + usize::from(is_new), (pair[1].at - first.at).abs().max(within_s))
    })
}

fn is_always_so(drought: &Drought<'_>) -> bool {
    let near = drought.stream.stamped(drought.held.stamp - 1.0..drought.held.stamp + 1.0);
    share(near.windows(2).map(|pair| (pair[1].at - pair[0].at).abs() < 0.002)) > 0.3
}
