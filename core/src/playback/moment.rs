use crate::event::Mode;

/// One subject's timing in one frame.
///
#[doc = include_str!("../example.md")]
/// let replay = Replay::new(&timeline, &Settings::new("fixed").unwrap());
/// let moment = replay.playback().moment(Subject::Entity(0), 180).unwrap();
/// assert!(moment.shown() == moment.clock() && !moment.is_starved());
/// ```
// There are millions of these, so what is unknown is kept as NaN and not in an `Option`.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub(crate) clock: f64,
    pub(crate) shown: f64,
    pub(crate) rate: f64,
    pub(crate) margin_s: f32,
    pub(crate) buffered: u32,
    pub(crate) mode: Option<Mode>,
    pub(crate) is_fresh: bool,
    pub(crate) is_off_clock: bool,
    /// The pose runs on past the newest sample.
    pub(crate) is_past_newest: bool,
}

impl Moment {
    /// Nothing is known.
    pub(crate) const BLANK: Self = Self {
        clock: f64::NAN,
        shown: f64::NAN,
        rate: f64::NAN,
        margin_s: f32::NAN,
        buffered: u32::MAX,
        mode: None,
        is_fresh: false,
        is_off_clock: false,
        is_past_newest: false,
    };

    /// The timing of a frame. `shown` is `None` where there is no output, and stays as `before`.
    #[inline]
    pub(crate) fn after(
        before: &Self,
        clock: Option<f64>,
        shown: Option<f64>,
        newest_sent: Option<f64>,
    ) -> Self {
        let clock = clock.unwrap_or(f64::NAN);
        let newest_sent = newest_sent.unwrap_or(f64::NAN);
        let on_screen = shown.unwrap_or(before.shown);
        let margin_s = newest_sent - if clock.is_nan() { on_screen } else { clock };
        Self {
            clock,
            shown: on_screen,
            margin_s: margin_s as f32,
            is_fresh: shown.is_some(),
            is_past_newest: on_screen > newest_sent,
            ..Self::BLANK
        }
    }

    /// The render clock.
    #[inline]
    pub fn clock(&self) -> Option<f64> {
        known(self.clock)
    }

    /// The stamp of the pose on screen: the render clock, limited to the samples held unless the
    /// engine extrapolates, and unchanged by a frame with no output.
    #[inline]
    pub fn shown(&self) -> Option<f64> {
        known(self.shown)
    }

    /// The speed of the render clock, where the engine has such a number.
    #[inline]
    pub fn rate(&self) -> Option<f64> {
        known(self.rate)
    }

    /// The newest stamp received less the render clock, or without one less the shown moment.
    #[inline]
    pub fn margin_s(&self) -> Option<f64> {
        known(self.margin_s.into())
    }

    /// Whether it has run out of samples. Some engines stop their clock at the newest, so a margin of
    /// zero counts.
    #[inline]
    pub fn is_starved(&self) -> bool {
        self.margin_s <= 0.0
    }

    /// Samples in the buffer.
    #[inline]
    pub fn buffered(&self) -> Option<u32> {
        (self.buffered != u32::MAX).then_some(self.buffered)
    }

    /// Whether the render clock says nothing of the pose, because that is predicted or is being eased
    /// back. Such a frame has pops and error, but no stutter.
    #[inline]
    pub fn is_off_clock(&self) -> bool {
        self.is_off_clock
    }

    /// Whether there was an output in this frame.
    #[inline]
    pub fn is_fresh(&self) -> bool {
        self.is_fresh
    }
}

#[inline]
fn known(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}
