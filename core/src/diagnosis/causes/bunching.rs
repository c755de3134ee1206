//! A silence, and then the packets that were due in it, all together and in order.

use crate::{
    diagnosis::{
        Cause, Evidence, Owner,
        docket::Docket,
        evidence::{Actor, Culprit, Drought},
        words::time,
    },
    stats::share,
};

pub(super) static CAUSE: Cause = Cause {
    name: "bunching",
    title: "Bunching",
    owner: Owner::Network,
    summary: "Packets were held up and then arrived together.",
    fix: "Send on an unreliable channel, turn off Nagle's algorithm and flush every tick.",
    evidence: Evidence::Arrivals,
    detect,
};

fn detect(actor: &Actor<'_>, docket: &mut Docket<'_>) {
    // Packets that are read once a frame come together in any case.
    let polled_s = if actor.scene.is_polled { actor.scene.frame_s } else { 0.0 };
    docket.blame(|glitch| {
        let drought = glitch.drought.as_ref()?;
        let (count, within_s) = bunch(actor, drought);
        let is_held_up = match drought.culprit {
            Culprit::Lateness => {
                count >= 3
                    || count == 2
                        && drought.late_s < 2.0 * drought.stream.interval_s
                        && within_s < 0.002
            }
            // A link that always bunches has no late packet that stands out.
            Culprit::Routine => {
                count >= 2
                    && within_s < 0.002
                    && drought.held.jitter_s() < 0.5 * drought.late_s
                    && is_always_so(drought)
            }
            Culprit::Gap => !actor.scene.run.has_stamps && count >= 3,
        };
        (is_held_up && drought.silence_s > 1.5 * drought.stream.interval_s + polled_s).then(|| {
            format!(
                "{count} snapshots arrived within {} after {} of silence; frames were steady.",
                time(within_s),
                time(drought.silence_s)
            )
        })
    });
}

/// How many packets came in a rush from the awaited one on, and within what time.
fn bunch(actor: &Actor<'_>, drought: &Drought<'_>) -> (usize, f64) {
    let (packets, interval_s) =
        (&drought.stream.packets[drought.next..], drought.stream.interval_s);
    let overtaking_s = 0.25 * interval_s + drought.stream.high_jitter_s.min(0.25 * interval_s);
    let rushing = packets.windows(2).take_while(|pair| {
        let usual_s =
            if actor.scene.run.has_stamps { pair[1].stamp - pair[0].stamp } else { interval_s };
        (-overtaking_s..=0.5 * usual_s).contains(&(pair[1].at - pair[0].at))
    });
    let (count, last_at) = rushing.fold((1, packets[0].at), |(count, last_at), pair| {
        (
            count + usize::from(pair[1].stamp > pair[0].stamp || !actor.scene.run.has_stamps),
            pair[1].at.max(last_at),
        )
    });
    (count, last_at - packets[0].at)
}

fn is_always_so(drought: &Drought<'_>) -> bool {
    let near = drought.stream.stamped(drought.held.stamp - 1.0..drought.held.stamp + 1.0);
    share(near.windows(2).map(|pair| (pair[1].at - pair[0].at).abs() < 0.002)) > 0.3
}
