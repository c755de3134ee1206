//! Checks a viewer's values against what the game declared, and holds them until it polls.

use crossbeam_channel::Sender;
use snapscope_core::event::{Event, Header, StateSoFar, Tunable, Value};

use crate::{Error, error::Errors};

pub(crate) struct Tunables {
    /// It is given only the `Tunable` events.
    declared: StateSoFar,
    /// The newest value of each key that the game has had no room for.
    waiting: Vec<(String, Value)>,
    to_game: Sender<(String, Value)>,
    errors: Errors,
}

impl Tunables {
    pub(crate) fn new(to_game: Sender<(String, Value)>, errors: Errors) -> Self {
        Self { declared: StateSoFar::new(&Header::new()), waiting: Vec::new(), to_game, errors }
    }

    pub(crate) fn note_declaration(&mut self, event: &Event) {
        if let Event::Tunable(_) = event {
            self.declared.absorb(event);
        }
    }

    pub(crate) fn request(&mut self, key: String, value: Value) {
        let rejection = match self.declared.tunables().iter().find(|tunable| tunable.key == key) {
            Some(tunable) => reason_to_reject(tunable, &value),
            None => Some("no `Tunable` declares it"),
        };
        match rejection {
            Some(reason) => self.errors.report(Error::Rejected { key, reason }),
            None => {
                self.waiting.retain(|(waiting, _)| *waiting != key);
                self.waiting.push((key, value));
            }
        }
    }

    pub(crate) fn deliver(&mut self) {
        while !self.waiting.is_empty() && !self.to_game.is_full() {
            let _ = self.to_game.try_send(self.waiting.remove(0));
        }
    }
}

fn reason_to_reject(tunable: &Tunable, value: &Value) -> Option<&'static str> {
    match (&tunable.value, value) {
        (Value::Number(_) | Value::Unset, &Value::Number(number)) => {
            if tunable.min.is_some_and(|min| number < min) {
                Some("it is below the declared `min`")
            } else if tunable.max.is_some_and(|max| number > max) {
                Some("it is above the declared `max`")
            } else {
                (tunable.integer && number.fract() != 0.0).then_some("it is not a whole number")
            }
        }
        (Value::Flag(_), Value::Flag(_)) => None,
        (Value::Text(_), Value::Text(_)) if tunable.choices.is_empty() => None,
        (Value::Text(_) | Value::Unset, Value::Text(text)) => {
            (!tunable.choices.contains(text)).then_some("it is not one of the declared `choices`")
        }
        _ => Some("it is not of the declared type"),
    }
}
