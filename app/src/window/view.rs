//! Where in the session the user is: the visible span, the cursor, the selection and the transport.
//! All times are session time.

use std::ops::Range;

const SPEEDS: [f64; 11] = [0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const MIN_SPAN_S: f64 = 0.02;
/// What a live view shows at first.
pub const LIVE_SPAN_S: f64 = 10.0;
/// Live data comes in batches. The cursor glides this far behind the newest.
const LIVE_LAG_S: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct View {
    pub times: Range<f64>,
    pub cursor: f64,
    pub selection: Option<Range<f64>>,
    pub speed: f64,
    pub is_playing: bool,
    pub is_looping: bool,
    /// It keeps to the end of a live capture.
    pub is_following: bool,
    /// It keeps all of a capture in view while that loads.
    shows_all: bool,
    duration_s: f64,
}

impl View {
    pub fn new(is_live: bool) -> Self {
        Self {
            times: 0.0..LIVE_SPAN_S,
            cursor: 0.0,
            selection: None,
            speed: 1.0,
            is_playing: false,
            is_looping: false,
            is_following: is_live,
            shows_all: !is_live,
            duration_s: 0.0,
        }
    }

    pub fn span_s(&self) -> f64 {
        self.times.end - self.times.start
    }

    pub fn duration_s(&self) -> f64 {
        self.duration_s
    }

    pub fn set_duration(&mut self, duration_s: f64) {
        self.duration_s = duration_s;
        self.cursor = self.cursor.min(duration_s);
        if self.shows_all {
            self.show_all();
        }
    }

    /// Moves on by `step_s` of real time, and says whether it will go on moving.
    pub fn advance(&mut self, step_s: f64) -> bool {
        if self.is_following {
            let lag_s = self.duration_s - self.cursor;
            let catching_up = (lag_s / LIVE_LAG_S).clamp(0.5, 2.0);
            self.cursor = (self.cursor + step_s * catching_up)
                .clamp(self.duration_s - 3.0 * LIVE_LAG_S, self.duration_s);
            let start = (self.cursor - 0.97 * self.span_s()).max(0.0);
            self.times = start..start + self.span_s();
            return self.cursor < self.duration_s;
        }
        if self.is_playing {
            self.cursor += step_s * self.speed;
            let span = self.selection.clone().unwrap_or(0.0..self.duration_s);
            if self.is_looping && !span.contains(&self.cursor) {
                self.cursor = span.start;
            } else if self.cursor >= self.duration_s {
                (self.cursor, self.is_playing) = (self.duration_s, false);
            }
            self.reveal_cursor();
        }
        self.is_playing
    }

    pub fn toggle_play(&mut self) {
        self.is_playing = !self.is_playing && !std::mem::take(&mut self.is_following);
        if self.is_playing && self.cursor >= self.duration_s {
            self.cursor = 0.0;
        }
    }

    pub fn toggle_loop(&mut self) {
        self.is_looping = !self.is_looping;
        if self.is_looping {
            (self.is_playing, self.is_following) = (true, false);
        }
    }

    pub fn follow(&mut self) {
        (self.is_following, self.is_playing, self.shows_all) = (true, false, false);
        self.times = 0.0..self.span_s().clamp(1.0, 6.0 * LIVE_SPAN_S);
    }

    /// The next speed up, or down.
    pub fn shift_speed(&mut self, is_up: bool) {
        let next = match is_up {
            true => SPEEDS.into_iter().find(|&speed| speed > self.speed),
            false => SPEEDS.into_iter().rfind(|&speed| speed < self.speed),
        };
        self.speed = next.unwrap_or(self.speed);
    }

    pub fn seek(&mut self, time: f64) {
        (self.cursor, self.is_following) = (time.clamp(0.0, self.duration_s), false);
        self.reveal_cursor();
    }

    /// Shows a moment with what is around it.
    pub fn inspect(&mut self, time: f64, span_s: f64) {
        self.is_playing = false;
        self.show(time - 0.45 * span_s..time + 0.55 * span_s);
        self.seek(time);
    }

    pub fn show_all(&mut self) {
        self.show(0.0..self.duration_s);
        self.shows_all = true;
    }

    pub fn show(&mut self, times: Range<f64>) {
        let most_s = self.duration_s.max(if self.shows_all { 1.0 } else { LIVE_SPAN_S });
        // Far from zero, a span must stay wide enough to tell its ends apart.
        let span_s = (times.end - times.start).max(MIN_SPAN_S).max(times.end * 1e-12).min(most_s);
        let start = times.start.min(self.duration_s - span_s).max(0.0);
        (self.times, self.shows_all, self.is_following) = (start..start + span_s, false, false);
    }

    /// Magnifies by `factor`, keeping `about` in its place. A live view goes on following.
    pub fn zoom(&mut self, factor: f64, about: f64) {
        let factor = factor.min(self.span_s() / MIN_SPAN_S);
        let (Range { start, end }, was_following) = (self.times.clone(), self.is_following);
        self.show(about - (about - start) / factor..about + (end - about) / factor);
        self.is_following = was_following;
    }

    pub fn pan(&mut self, by_s: f64) {
        self.show(self.times.start + by_s..self.times.end + by_s);
    }

    fn reveal_cursor(&mut self) {
        if !(self.times.start..=self.times.end).contains(&self.cursor) {
            self.pan(self.cursor - self.times.start - 0.2 * self.span_s());
        }
    }
}
