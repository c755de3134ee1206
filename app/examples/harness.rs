//! Runs a game's own interpolator on the arrivals of a capture, on a fake clock, and records what it
//! draws for `snapscope check`. Copy this file, and put your interpolator in place of `Interpolator`.
//!
//! ```sh
//! snapscope convert captures/healthy.ron.zst --what-if loss=2% -o link.ron
//! cargo run --example harness -- link.ron drawn.ron 0.15
//! snapscope check drawn.ron --max-delay-ms 200 --max-incidents 0
//! ```

use std::{collections::BTreeMap, env, error::Error, fs};

use snapscope_core::{
    DVec3,
    event::{DrawnEntity, Event, Frame, Header, Id},
    text::Reader,
};
use snapscope_recorder::Recorder;

const FRAME_S: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, link, out, delay_s] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: harness LINK.ron OUT.ron DELAY_S".into());
    };
    run(link, out, delay_s.parse()?)
}

/// Plays the first run of the capture at `link`, and writes a new capture to `out`.
pub fn run(link: &str, out: &str, delay_s: f64) -> Result<(), Box<dyn Error>> {
    let link = Reader::read(&fs::read(link)?)?;
    let first_run = link.events_in_runs().take_while(|(run, _)| *run == 0);
    let mut arrivals: Vec<_> = (first_run.map(|(_, event)| event))
        .filter(|event| matches!(event, Event::Snapshot(_) | Event::Spawn(_) | Event::Despawn(_)))
        .collect();
    arrivals.sort_by(|a, b| a.at().total_cmp(&b.at()));
    let first_snapshot = link.snapshots().get(0).ok_or("the link has no snapshots")?;

    let mut header = Header::new().game("harness");
    header.send_rate = link.header().send_rate;
    header.simulated = link.header().simulated.clone();
    // A fake clock outruns any disk, so the recorder must wait for it and not drop events.
    let recorder = Recorder::builder(header).file(out).overwrite().lossless().start()?;

    let mut interpolator = Interpolator { delay_s, ..Interpolator::default() };
    let mut arrivals = arrivals.into_iter().peekable();
    let mut now = first_snapshot.at;
    while arrivals.peek().is_some() {
        while let Some(mut event) = arrivals.next_if(|event| event.at() <= now) {
            match &mut event {
                Event::Snapshot(snapshot) => {
                    let sent = link.stamp_of(snapshot).unwrap_or(snapshot.at);
                    snapshot.sent = Some(sent);
                    snapshot.polled = Some(now);
                    for state in &snapshot.entities {
                        let Some(pos) = state.pos else { continue };
                        interpolator.receive(
                            &state.id,
                            snapshot.at,
                            Sample { sent, pos, is_teleport: state.teleport },
                        );
                    }
                }
                Event::Despawn(despawn) => drop(interpolator.samples.remove(&despawn.id)),
                _ => {}
            }
            recorder.event(event);
        }
        if let Some(clock) = interpolator.clock(now) {
            recorder.frame_with(&Frame::new(now).clock(clock), interpolator.draw(clock));
        }
        now += FRAME_S;
    }
    Ok(recorder.finish()?)
}

/// Stands in for the game's own code: it draws a fixed time behind the fastest packet.
#[derive(Default)]
struct Interpolator {
    delay_s: f64,
    least_transit_s: Option<f64>,
    samples: BTreeMap<Id, Vec<Sample>>,
}

struct Sample {
    sent: f64,
    pos: DVec3,
    is_teleport: bool,
}

impl Interpolator {
    fn receive(&mut self, id: &Id, at: f64, sample: Sample) {
        let transit_s = at - sample.sent;
        self.least_transit_s = Some(self.least_transit_s.unwrap_or(transit_s).min(transit_s));
        let samples = self.samples.entry(id.clone()).or_default();
        samples.insert(samples.partition_point(|other| other.sent < sample.sent), sample);
    }

    fn clock(&self, now: f64) -> Option<f64> {
        Some(now - self.least_transit_s? - self.delay_s)
    }

    fn draw(&mut self, clock: f64) -> impl Iterator<Item = DrawnEntity> {
        self.samples.iter_mut().map(move |(id, samples)| {
            // Of the samples that the clock has passed, only the last is still needed.
            let passed = samples.partition_point(|sample| sample.sent <= clock);
            samples.drain(..passed.saturating_sub(1));
            let pos = match &samples[..] {
                [from, to, ..] if from.sent < clock && !to.is_teleport => {
                    from.pos.lerp(to.pos, (clock - from.sent) / (to.sent - from.sent))
                }
                _ => samples[0].pos,
            };
            DrawnEntity::new(id, pos)
        })
    }
}
