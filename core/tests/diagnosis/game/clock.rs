//! The client's render clock.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Steering {
    /// The offset is taken once.
    #[default]
    Never,
    /// In proportion to the error, by up to 5 %.
    Gently,
    /// 2 % fast or 4 % slow outside a dead band.
    DeadBand,
    /// Flat out by this much, on an error that is averaged over this long.
    Hard(f64, f64),
    /// The offset is taken anew from every packet, when it is read.
    EveryPacket,
    /// The same, but only from a packet that puts it off by more than this.
    WhenOff(f64),
    /// Four times as fast while more than this many snapshots came in one frame.
    ByCount(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Clock {
    pub delay_s: f64,
    pub steering: Steering,
    /// An error beyond this is closed at once.
    pub snap_s: Option<f64>,
    /// How far ahead it runs of where it means to be.
    pub ahead_s: f64,
    /// When it is pushed ahead, and how far.
    pub pushes: Vec<(f64, f64)>,
    /// How much faster than true time `dt` runs.
    pub dt_error: f64,
    pub max_dt_s: Option<f64>,
    /// It is read as a 32-bit float.
    pub is_f32: bool,
    /// It is read in whole ticks of this length.
    pub step_s: Option<f64>,
    /// In this share of frames, it is read a 60 Hz tick short.
    pub slips: f64,
}

#[derive(Default)]
pub(super) struct Running {
    pub(super) time: Option<f64>,
    pub(super) rate: f64,
    /// The sender's clock less ours.
    offset_s: Option<f64>,
    mean_error_s: f64,
    fresh: usize,
}

impl Running {
    pub(super) fn hear(&mut self, clock: &Clock, stamp: f64, at: f64) {
        let weight = match clock.steering {
            Steering::Never => 0.0,
            Steering::EveryPacket => 1.0,
            Steering::WhenOff(limit_s) => f64::from(
                self.offset_s.is_some_and(|offset_s| (stamp - at - offset_s).abs() > limit_s),
            ),
            _ => 0.05,
        };
        let offset_s = self.offset_s.get_or_insert(stamp - at);
        *offset_s += weight * (stamp - at - *offset_s);
        self.fresh += 1;
    }

    pub(super) fn advance(&mut self, clock: &Clock, now: f64, dt: f64) {
        let Some(offset_s) = self.offset_s else { return };
        let target = now + offset_s - clock.delay_s + clock.ahead_s;
        let time = self.time.unwrap_or(target - dt);
        let error_s = target - (time + dt);
        self.rate = match clock.steering {
            Steering::Never | Steering::EveryPacket | Steering::WhenOff(_) => 1.0,
            Steering::Gently => 1.0 + error_s.clamp(-0.05, 0.05),
            Steering::DeadBand if error_s > 0.015 => 1.02,
            Steering::DeadBand if error_s < -0.015 => 0.96,
            Steering::DeadBand => 1.0,
            Steering::Hard(by, over_s) => {
                self.mean_error_s += (error_s - self.mean_error_s) * (dt / over_s).min(1.0);
                let leaning = if self.rate > 1.0 { by } else { -by } * over_s * 0.05;
                1.0 + by * (self.mean_error_s + leaning).signum()
            }
            Steering::ByCount(limit) if self.fresh > limit && error_s > -0.2 => 1.5,
            Steering::ByCount(_) => 0.5,
        };
        self.fresh = 0;
        let due = clock.pushes.iter().filter(|(at, _)| (now - dt..now).contains(at));
        let push_s: f64 = due.map(|(_, by_s)| by_s).sum();
        let snaps = matches!(clock.steering, Steering::EveryPacket | Steering::WhenOff(_))
            || clock.snap_s.is_some_and(|limit_s| error_s.abs() > limit_s);
        self.time = Some(if snaps { target } else { time + dt * self.rate + push_s });
    }
}
