//! Turns a column of times into seconds, whatever unit it is in.

use anyhow::{Result, bail};

use super::name::Name;
use crate::import::{Role, Unit};

/// Seconds since 1970 that fall in the years 2001 to 2096.
const EPOCH_S: std::ops::Range<f64> = 1e9..4e9;
const SPREADSHEET_DAYS: std::ops::Range<f64> = 1e-3..80_000.0;

/// One column of times, with a value for each packet that has one.
pub(super) struct Times<'a> {
    pub(super) role: Role,
    pub(super) name: &'a Name,
    pub(super) values: Vec<f64>,
    /// As the name or the cells give it.
    pub(super) unit: Option<Unit>,
}

impl Times<'_> {
    /// The unit that the values suggest. `sibling` is that of the other column of times.
    pub(super) fn guess_unit(&self, sibling: Option<Unit>) -> Result<Unit> {
        let (guess, evidence) = if matches!(self.role, Role::Rtt | Role::Delay) {
            let usual = median(self.values.clone());
            let guess = match usual {
                ..0.2 => Some(Unit::S),
                1.0..3000.0 => Some(Unit::Ms),
                _ => None,
            };
            (guess, format!("is usually {usual}"))
        } else {
            let step = self.usual_step();
            let by_step = match step {
                0.0 => sibling,
                // No game sends so often: this is a spreadsheet's date, or its time of day.
                ..1e-4 => SPREADSHEET_DAYS.contains(&self.values[0]).then_some(Unit::Days),
                ..=1.5 => Some(Unit::S),
                4.0..=1500.0 => Some(Unit::Ms),
                _ => sibling,
            };
            let is_epoch = |unit: &Unit| EPOCH_S.contains(&(self.values[0] / unit.per_second()));
            let is_likely = |unit: &Unit| step / unit.per_second() < 3.0 || by_step.is_none();
            let by_epoch = [Unit::S, Unit::Ms, Unit::Us, Unit::Ns].into_iter().find(is_epoch);
            (by_epoch.filter(is_likely).or(by_step), format!("rises by about {step} a row"))
        };
        let name = self.name;
        match guess {
            Some(unit) => Ok(unit),
            None => bail!(
                "{name} {evidence}, which does not settle its unit; give --time-unit s, ms, us or ns"
            ),
        }
    }

    /// Taken over several rows, since packets often come in bunches.
    fn usual_step(&self) -> f64 {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let rows = (sorted.len() / 4).clamp(1, 16);
        let step =
            median(sorted.windows(rows + 1).map(|it| (it[rows] - it[0]) / rows as f64).collect());
        format!("{step:.2e}").parse().unwrap_or(step)
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
