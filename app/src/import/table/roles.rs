//! Decides which column holds what.

use std::fmt;

use anyhow::{Result, bail};

use super::{column_name::ColumnName, quoted};
use crate::import::{ColumnChoice, ColumnRole};

/// The error for a CSV whose columns are not clear. [`Options::columns`] answers it.
///
/// [`Options::columns`]: crate::import::Options::columns
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnQuestion {
    /// What is not clear, in words that suit the window too.
    pub question: String,
    /// The role that is in question.
    pub role: ColumnRole,
    /// The names of all columns, or their numbers where they have none.
    pub columns: Vec<String>,
}

impl fmt::Display for ColumnQuestion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LISTED: usize = 30;
        let Self { question, role, columns } = self;
        let columns =
            Vec::from_iter(columns.iter().take(MAX_LISTED).map(|name| quoted(name))).join(", ");
        write!(out, "{question}; give --column {role}=NAME (the columns are {columns})")
    }
}

impl std::error::Error for ColumnQuestion {}

/// The column of each role.
#[derive(Default)]
pub(super) struct Roles {
    columns: [Option<usize>; 6],
    /// The role given to a column that is only called `time`, or the like.
    pub(super) assumed: Option<ColumnRole>,
}

impl Roles {
    pub(super) fn get(&self, role: ColumnRole) -> Option<usize> {
        self.columns[role as usize]
    }

    pub(super) fn used(&self) -> Vec<usize> {
        self.columns.iter().flatten().copied().collect()
    }

    /// The role that gives the time from sending to arrival.
    pub(super) fn transit(&self) -> Option<ColumnRole> {
        [ColumnRole::Rtt, ColumnRole::Delay].into_iter().find(|&role| self.get(role).is_some())
    }

    pub(super) fn assign(names: &[ColumnName], given: &[ColumnChoice]) -> Result<Self> {
        let question_about = |role, question: String| ColumnQuestion {
            question,
            role,
            columns: names.iter().map(|name| name.text.clone()).collect(),
        };
        let mut roles = Self::default();
        for ColumnChoice { role, name } in given.iter().filter(|column| !column.name.is_empty()) {
            let missing = || question_about(*role, format!("no column is called {}", quoted(name)));
            roles.columns[*role as usize] = Some(find(names, name).ok_or_else(missing)?);
        }
        let is_undecided = |role: &ColumnRole| given.iter().all(|column| column.role != *role);
        let unused = |roles: &Self, fits: &dyn Fn(&ColumnName) -> bool| -> Vec<usize> {
            (0..names.len())
                .filter(|&column| !roles.used().contains(&column) && fits(&names[column]))
                .collect()
        };
        let only = |role, columns: Vec<usize>| match columns[..] {
            [one, other, ..] => {
                let one = &names[one];
                let other = &names[other];
                Err(question_about(role, format!("both {one} and {other} could be `{role}`")))
            }
            _ => Ok(columns.first().copied()),
        };

        for role in ColumnRole::ALL.into_iter().filter(is_undecided) {
            let has_both_times =
                roles.get(ColumnRole::Arrived).and(roles.get(ColumnRole::Sent)).is_some();
            let found = only(role, unused(&roles, &|name| name.role() == Some(role)));
            roles.columns[role as usize] = match role {
                ColumnRole::Rtt | ColumnRole::Delay if roles.transit().is_some() => None,
                // These are no reason to refuse a file.
                ColumnRole::Rtt | ColumnRole::Delay if has_both_times => found.unwrap_or(None),
                ColumnRole::Bytes => found.unwrap_or(None),
                _ => found?,
            };
        }

        let missing =
            match (roles.get(ColumnRole::Arrived), roles.get(ColumnRole::Sent), roles.transit()) {
                (None, None, Some(_)) | (Some(_), None, None) => Some(ColumnRole::Sent),
                (None, _, None) => Some(ColumnRole::Arrived),
                _ => None,
            };
        if let Some(role) = missing.filter(is_undecided) {
            let is_time =
                |name: &ColumnName| name.role().is_none() && (name.is_time() || names.len() == 1);
            roles.columns[role as usize] = only(role, unused(&roles, &is_time))?;
            roles.assumed = roles.get(role).and(Some(role));
        }
        let has = |role| roles.get(role).is_some();
        let gives_arrivals = has(ColumnRole::Arrived)
            || has(ColumnRole::Rtt)
            || (has(ColumnRole::Sent) && has(ColumnRole::Delay));
        if !gives_arrivals {
            bail!(question_about(
                ColumnRole::Arrived,
                "no column's name says that it holds arrival times".into()
            ));
        }
        Ok(roles)
    }
}

fn find(names: &[ColumnName], wanted: &str) -> Option<usize> {
    let by_number =
        || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len());
    (names.iter().position(|name| name.text == wanted))
        .or_else(|| names.iter().position(|name| name.text.to_lowercase() == wanted.to_lowercase()))
        .or_else(by_number)
}
