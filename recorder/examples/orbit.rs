//! A tiny game that records itself: one ball in orbit, over a pretend link with jitter.
//!
//! ```sh
//! cargo run -p snapscope-recorder --example orbit -- orbit.ron 10
//! ```
//!
//! While it runs, `snapscope attach` shows it live and can change its delay.

use std::{collections::VecDeque, env, error::Error, thread, time::Duration};

use snapscope_recorder::{
    DVec3, Recorder,
    event::{DrawnEntity, EntityState, Frame, Header, Snapshot, Spawn, Tunable},
};

const BALL: u32 = 1;
const SEND_RATE: f64 = 20.0;
const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let path = arguments.next().unwrap_or("orbit.ron".into());
    let duration_s: f64 = arguments.next().map_or(Ok(10.0), |seconds| seconds.parse())?;

    let header = Header::new().game("orbit").send_rate(SEND_RATE);
    let recorder = Recorder::builder(header).file(&path).serve().start();
    let recorder = recorder.map_err(|error| error.to_string())?;

    let mut delay_s = 0.08;
    recorder.event(Tunable::new(recorder.now(), "delay", delay_s).min(0.0).max(0.5).unit("s"));
    recorder.event(Spawn::new(recorder.now(), BALL).name("ball"));

    let mut received = VecDeque::new();
    let mut seq = 0;
    while recorder.now() < duration_s {
        let now = recorder.now();
        while let Some(setting) = recorder.poll_setting(now) {
            delay_s = setting.value.as_number().unwrap_or(delay_s);
        }

        while arrival(seq) <= now {
            let sent = seq as f64 / SEND_RATE;
            let pos = DVec3::new(sent.cos(), 0.0, sent.sin()) * 5.0;
            received.push_back((sent, pos));
            let snapshot = Snapshot::new(arrival(seq)).sent(sent).seq(seq).polled(now);
            recorder.snapshot_with(&snapshot, [EntityState::new(BALL).pos(pos)]);
            seq += 1;
        }

        let clock = now - delay_s;
        let drawn = interpolate(&mut received, clock).map(|pos| DrawnEntity::new(BALL, pos));
        recorder.frame_with(&Frame::new(now).clock(clock), drawn);
        thread::sleep(FRAME);
    }

    recorder.finish()?;
    println!("Recorded {seq} snapshots. Open them with: snapscope {path}");
    Ok(())
}

/// The pretend link takes from 20 to 65 ms.
fn arrival(seq: u64) -> f64 {
    seq as f64 / SEND_RATE + 0.020 + 0.0045 * (seq * seq % 11) as f64
}

fn interpolate(received: &mut VecDeque<(f64, DVec3)>, clock: f64) -> Option<DVec3> {
    while received.get(1).is_some_and(|&(sent, _)| sent <= clock) {
        received.pop_front();
    }
    let &(from_sent, from) = received.front()?;
    Some(received.get(1).map_or(from, |&(to_sent, to)| {
        from.lerp(to, ((clock - from_sent) / (to_sent - from_sent)).max(0.0))
    }))
}
