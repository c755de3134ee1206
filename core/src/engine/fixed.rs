//! The textbook engine: `clock = now - first offset - delay`.
//!
//! It never adapts, so a slow first packet or a clock skew stays with it for good.

use super::{
    Engine, Method, Role, SettingSpec, Settings, Unit,
    buffer::{Buffer, MAX_SAMPLES, Ordered, Sample},
    pose_engine::timed,
    statement,
    timing::{Arrival, FrameTime, Timing, TimingStep},
};

pub(crate) static ENGINE: Engine = Engine {
    name: "fixed",
    title: "Fixed delay",
    summary: "Draws a fixed time behind the first snapshot's arrival, and never adapts.",
    settings: &[SettingSpec::number("delay", 0.1, 0.0..=0.5, Unit::Seconds)
        .role(Role::Main)
        .described("Delay", "delay", "How far behind the first snapshot's timeline to draw.")],
    build: timed::<Fixed>,
    method: Method::Blend,
    implied_options: &[],
    write_statement: statement::set_call,
};

#[derive(Clone, Default)]
struct Fixed {
    delay_s: f64,
    first_offset_s: Option<f64>,
}

impl Timing for Fixed {
    type PerEntity = ();

    fn configure(&mut self, settings: &Settings) {
        self.delay_s = settings.number("delay");
    }

    fn resume(&mut self, first_offset_s: f64) {
        self.first_offset_s = Some(first_offset_s);
    }

    fn receive(&mut self, arrival: &Arrival) {
        self.first_offset_s.get_or_insert(arrival.at - arrival.sent);
    }

    fn insert<P>(&mut self, (): &mut (), buffer: &mut Buffer<P>, arrival: &Arrival, payload: P) {
        buffer.insert_new(Sample::new(arrival, payload), MAX_SAMPLES);
    }

    #[inline(always)]
    fn step<P>(&self, (): &mut (), buffer: &mut Buffer<P>, frame: FrameTime) -> TimingStep {
        let Some(offset_s) = self.first_offset_s else { return TimingStep::default() };
        let clock = frame.at - offset_s - self.delay_s;
        TimingStep {
            pair: buffer.consume_to(clock),
            clock: Some(clock),
            rate: Some(1.0),
            buffered: None,
        }
    }
}
