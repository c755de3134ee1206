//! Decides which column holds what.

use std::fmt;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::{name::Name, quoted};
use crate::import::{Column, Role};

/// The error for a CSV whose columns need the user's word, which [`Options::columns`] gives.
///
/// [`Options::columns`]: crate::import::Options::columns
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// What is not clear, with no word of the command line.
    pub question: String,
    /// The role that is in question.
    pub role: Role,
    /// The names of all columns, or their numbers where they have none.
    pub columns: Vec<String>,
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LISTED: usize = 30;
        let Self { question, role, columns } = self;
        let columns =
            Vec::from_iter(columns.iter().take(MAX_LISTED).map(|it| quoted(it))).join(", ");
        write!(out, "{question}; give --column {role}=NAME (the columns are {columns})")
    }
}

impl std::error::Error for Doubt {}

/// The column of each role.
#[derive(Default)]
pub(super) struct Roles {
    columns: [Option<usize>; 6],
    /// A time that had to be taken for one role or the other.
    pub(super) assumed: Option<Role>,
}

impl Roles {
    pub(super) fn get(&self, role: Role) -> Option<usize> {
        self.columns[role as usize]
    }

    pub(super) fn used(&self) -> Vec<usize> {
        self.columns.iter().flatten().copied().collect()
    }

    /// The role that gives the time from sending to arrival.
    pub(super) fn transit(&self) -> Option<Role> {
        [Role::Rtt, Role::Delay].into_iter().find(|&role| self.get(role).is_some())
    }

    pub(super) fn assign(names: &[Name], given: &[Column]) -> Result<Self> {
        let doubt = |role, question: String| Doubt {
            question,
            role,
            columns: names.iter().map(|name| name.text.clone()).collect(),
        };
        let mut roles = Self::default();
        for Column { role, name } in given.iter().filter(|column| !column.name.is_empty()) {
            let missing = || doubt(*role, format!("no column is called {}", quoted(name)));
            roles.columns[*role as usize] = Some(find(names, name).ok_or_else(missing)?);
        }
        let is_open = |role: &Role| given.iter().all(|column| column.role != *role);
        let free = |roles: &Self, fits: &dyn Fn(&Name) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&it| !roles.used().contains(&it) && fits(&names[it])).collect()
        };
        let only = |role, columns: Vec<usize>| match columns[..] {
            [one, other, ..] => {
                let (one, other) = (&names[one], &names[other]);
                Err(doubt(role, format!("both {one} and {other} could be `{role}`")))
            }
            _ => Ok(columns.first().copied()),
        };

        for role in Role::value_variants().iter().copied().filter(is_open) {
            let has_both_times = roles.get(Role::Arrived).and(roles.get(Role::Sent)).is_some();
            let found = only(role, free(&roles, &|name| name.role() == Some(role)));
            roles.columns[role as usize] = match role {
                Role::Rtt | Role::Delay if roles.transit().is_some() => None,
                // These are no reason to refuse a file.
                Role::Rtt | Role::Delay if has_both_times => found.unwrap_or(None),
                Role::Bytes => found.unwrap_or(None),
                _ => found?,
            };
        }

        let open = match (roles.get(Role::Arrived), roles.get(Role::Sent), roles.transit()) {
            (None, None, Some(_)) | (Some(_), None, None) => Some(Role::Sent),
            (None, _, None) => Some(Role::Arrived),
            _ => None,
        };
        if let Some(role) = open.filter(is_open) {
            let is_time =
                |name: &Name| name.role().is_none() && (name.is_time() || names.len() == 1);
            roles.columns[role as usize] = only(role, free(&roles, &is_time))?;
            roles.assumed = roles.get(role).and(Some(role));
        }
        if roles
            .get(Role::Arrived)
            .or(roles.get(Role::Sent).filter(|_| roles.transit().is_some()))
            .is_none()
            && roles.get(Role::Rtt).is_none()
        {
            bail!(doubt(Role::Arrived, "no column's name says that it holds arrival times".into()));
        }
        Ok(roles)
    }
}

fn find(names: &[Name], wanted: &str) -> Option<usize> {
    let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&it| it < names.len());
    (names.iter().position(|name| name.text == wanted))
        .or_else(|| names.iter().position(|name| name.text.to_lowercase() == wanted.to_lowercase()))
        .or_else(by_number)
}
