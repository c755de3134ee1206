//! The faults of the client's own code, before and after its engine.

use std::{
    collections::{HashMap, VecDeque},
    f64::consts::TAU,
};

use snapscope_core::{
    DQuat, DVec3,
    engine::Settings,
    event::{Camera, DrawnEntity, Frame, Id, Mode, Snapshot},
};

use super::{Fault, sending::SADDLE};
use crate::demo::arena::{self, FIRST_BOT, Kind};

const RIDER: i64 = FIRST_BOT + 1;
const SAMPLES_KEPT: usize = 16;
const SMOOTHING_S: f64 = 0.1;
const CLOCK_STEP_EVERY_S: f64 = 2.3;
/// The first bot ignores its samples for the last of every so many seconds.
const DEAF_EVERY_S: f64 = 5.0;
const CAMERA_RATE: f64 = 24.0;

#[derive(Clone, Copy)]
struct Sample {
    sent: f64,
    pos: DVec3,
    yaw: f64,
}

#[derive(Default)]
pub(in crate::demo) struct DrawFaults {
    fault: Option<Fault>,
    first_offset_s: Option<f64>,
    last_arrival: f64,
    samples: HashMap<Id, VecDeque<Sample>>,
    /// Where each entity was drawn in the frame before, for the faults that need it.
    last_drawn: HashMap<Id, DVec3>,
    camera_tick: f64,
}

impl DrawFaults {
    pub(in crate::demo) fn new(fault: Option<Fault>) -> Self {
        Self { fault, ..Self::default() }
    }

    pub(in crate::demo) fn receive(&mut self, snapshot: &mut Snapshot) {
        let Some((fault, sent)) = self.fault.zip(snapshot.sent) else { return };
        let first_offset_s = *self.first_offset_s.get_or_insert(snapshot.at - sent);
        let sent = if fault == Fault::ArrivalTimed { snapshot.at - first_offset_s } else { sent };
        self.last_arrival = snapshot.at;
        for state in snapshot.entities.iter_mut().filter(|state| is_remote(&state.id)) {
            state.teleport &= fault != Fault::Teleport;
            if fault == Fault::Parent && arena::number(&state.id) == RIDER {
                state.parent = Some(FIRST_BOT.into());
            }
            let samples = self.samples.entry(state.id.clone()).or_default();
            if state.teleport {
                samples.clear();
            }
            let facing = state.rot.unwrap_or_default() * DVec3::Z;
            let pos = state.pos.unwrap_or_default();
            let yaw = facing.x.atan2(facing.z);
            samples.push_back(Sample { sent, pos, yaw });
            samples.drain(..samples.len().saturating_sub(SAMPLES_KEPT));
        }
    }

    /// The time to give the `fixed` engine, so that its clock comes out as the fault has it.
    pub(in crate::demo) fn engine_time(&self, now: f64, settings: &Settings) -> f64 {
        let Some((fault, offset_s)) = self.fault.zip(self.first_offset_s) else { return now };
        let clock = now - offset_s - settings.get("delay").as_number().unwrap_or(0.0);
        now + match fault {
            Fault::F32Time => f64::from(clock as f32) - clock,
            Fault::WrongTimeline => 0.16,
            Fault::Overshoot => 0.2,
            Fault::SteppedClock => -(clock % (1.0 / 30.0)),
            Fault::ClockStep if now % (2.0 * CLOCK_STEP_EVERY_S) > CLOCK_STEP_EVERY_S => -0.06,
            Fault::Oscillation => 0.04 * (TAU * now / 1.2).sin(),
            _ => 0.0,
        }
    }

    pub(in crate::demo) fn apply(&mut self, frame: &mut Frame) {
        let Some((fault, clock)) = self.fault.zip(frame.clock) else { return };
        let now = frame.at;
        let dt = frame.dt.unwrap_or(0.0);
        for drawn in frame.entities.iter_mut().filter(|drawn| is_remote(&drawn.id)) {
            self.redraw(fault, drawn, clock, now, dt);
        }
        match fault {
            Fault::F32Time => frame.clock = Some((clock as f32).into()),
            Fault::NoInterpolation | Fault::ArrivalTimed => {
                frame.clock = None;
                frame.rate = None;
                frame.buffered = None;
            }
            Fault::Camera => {
                let tick = (now * CAMERA_RATE).floor();
                if std::mem::replace(&mut self.camera_tick, tick) != tick {
                    let followed = frame.entities.first().map_or(DVec3::ZERO, |bot| bot.pos);
                    frame.camera = Some(Camera::new().pos(followed + DVec3::new(0.0, 4.0, -6.0)));
                }
            }
            _ => {}
        }
        if fault.is_own_interpolator() {
            frame.rate = None;
        }
    }

    fn redraw(&mut self, fault: Fault, drawn: &mut DrawnEntity, clock: f64, now: f64, dt: f64) {
        let raw = drawn.pos;
        match fault {
            Fault::DoubleSmoothing => {
                let smoothed = self.last_drawn.entry(drawn.id.clone()).or_insert(raw);
                let has_respawned = smoothed.distance(raw) > 5.0;
                *smoothed =
                    smoothed.lerp(raw, if has_respawned { 1.0 } else { dt / SMOOTHING_S }.min(1.0));
                drawn.pos = *smoothed;
                drawn.raw = Some(raw);
            }
            Fault::TwoWriters => {
                // Local physics moves the body too, until the next snapshot puts it back.
                let Some((from, to, _)) = self.around(&drawn.id, clock) else { return };
                let vel = (to.pos - from.pos) / (to.sent - from.sent);
                drawn.pos = raw + vel * (now - self.last_arrival);
                drawn.raw = Some(raw);
            }
            Fault::NoInterpolation => {
                let newest = self.samples.get(&drawn.id).and_then(VecDeque::back);
                drawn.pos = newest.map_or(raw, |newest| newest.pos);
                drawn.mode = None;
            }
            Fault::ArrivalTimed => {
                let Some((from, to, fraction)) = self.around(&drawn.id, clock) else { return };
                drawn.pos = from.pos.lerp(to.pos, fraction.clamp(0.0, 1.0));
            }
            Fault::SamplesIgnored if arena::number(&drawn.id) == FIRST_BOT => {
                let last = self.last_drawn.entry(drawn.id.clone()).or_insert(raw);
                if now % DEAF_EVERY_S < DEAF_EVERY_S - 1.0 {
                    *last = raw;
                }
                drawn.pos = *last;
            }
            Fault::Overshoot => {
                let Some((from, to, fraction)) = self.around(&drawn.id, clock) else { return };
                drawn.pos = from.pos.lerp(to.pos, fraction);
                drawn.mode = Some(Mode::Extrapolated);
            }
            Fault::Rotation if drawn.rot.is_some() => {
                let Some((from, to, fraction)) = self.around(&drawn.id, clock) else { return };
                let yaw = from.yaw + (to.yaw - from.yaw) * fraction.clamp(0.0, 1.0);
                drawn.rot = Some(DQuat::from_rotation_y(yaw));
            }
            Fault::Parent if arena::number(&drawn.id) == RIDER => {
                // It is placed on its mount as that was a moment ago.
                let Some((from, to, fraction)) = self.around(&FIRST_BOT.into(), clock - 0.1) else {
                    return;
                };
                drawn.pos = from.pos.lerp(to.pos, fraction) + SADDLE;
            }
            _ => {}
        }
    }

    /// The two samples nearest `clock`, and how far it is from one to the other.
    fn around(&self, id: &Id, clock: f64) -> Option<(Sample, Sample, f64)> {
        let samples = self.samples.get(id).filter(|samples| samples.len() > 1)?;
        let next =
            samples.partition_point(|sample| sample.sent <= clock).clamp(1, samples.len() - 1);
        let from = samples[next - 1];
        let to = samples[next];
        (to.sent > from.sent).then(|| (from, to, (clock - from.sent) / (to.sent - from.sent)))
    }
}

fn is_remote(id: &Id) -> bool {
    matches!(Kind::of(id), Kind::Bot | Kind::Ball)
}
