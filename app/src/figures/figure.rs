//! One figure, and tables of them.

/// What stands in for a figure that is not known.
pub const UNKNOWN: &str = "–";
/// What stands in for a figure that could not have been true.
const WITHHELD: &str = "withheld";

/// One figure of a `T`, such as the delay of some measures.
pub struct Figure<T> {
    pub label: &'static str,
    pub help: &'static str,
    value: fn(&T) -> Option<String>,
    withheld: fn(&T) -> Option<&'static str>,
    is_notable: fn(&T) -> bool,
}

impl<T> Figure<T> {
    /// `value` gives `None` if the figure is not known.
    pub(super) const fn new(
        label: &'static str,
        help: &'static str,
        value: fn(&T) -> Option<String>,
    ) -> Self {
        Self { label, help, value, withheld: |_| None, is_notable: |_| true }
    }

    /// `reason` says why a value is missing, if that is because it could not have been true.
    pub(super) const fn withheld_if(self, reason: fn(&T) -> Option<&'static str>) -> Self {
        Self { withheld: reason, ..self }
    }

    /// For a figure that is usually zero, and then is not worth a row.
    pub(super) const fn only_if(self, is_notable: fn(&T) -> bool) -> Self {
        Self { is_notable, ..self }
    }

    /// Its value, or what stands in for that.
    pub fn text(&self, source: &T) -> String {
        let stand_in = if (self.withheld)(source).is_some() { WITHHELD } else { UNKNOWN };
        (self.value)(source).unwrap_or(stand_in.into())
    }

    /// A withheld figure always is, since a missing row would read as zero.
    pub fn is_worth_a_row(&self, source: &T) -> bool {
        match (self.value)(source) {
            Some(_) => (self.is_notable)(source),
            None => (self.withheld)(source).is_some(),
        }
    }
}

/// Each figure that is worth a row in any of `columns`, with a cell for every column.
pub fn rows<'a, T>(
    figures: &'a [Figure<T>],
    columns: &'a [&T],
) -> impl Iterator<Item = (&'a Figure<T>, Vec<String>)> {
    let has_row = |figure: &&Figure<T>| columns.iter().any(|column| figure.is_worth_a_row(column));
    let cells = |figure: &Figure<T>| columns.iter().map(|column| figure.text(column)).collect();
    figures.iter().filter(has_row).map(move |figure| (figure, cells(figure)))
}

/// The line to put under a table in which something is withheld.
pub fn why_withheld<T>(figures: &[Figure<T>], columns: &[&T]) -> Option<String> {
    let reason_in = |column: &&T| figures.iter().find_map(|figure| (figure.withheld)(column));
    columns.iter().find_map(reason_in).map(|reason| format!("Withheld: {reason}"))
}
