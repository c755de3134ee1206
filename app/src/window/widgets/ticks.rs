//! Where an axis gets its lines and labels.

/// More would not fit on a screen. The limit also ends a step that is too small to make progress.
const MAX_TICKS: u16 = 500;

/// The multiples of `step` from `from` to `to`.
pub fn multiples(step: f64, from: f64, to: f64) -> impl Iterator<Item = f64> {
    let first = (from / step).ceil();
    // Adding zero turns -0 into 0, which would otherwise be printed with its sign.
    let ticks = (0..MAX_TICKS).map(move |index| (first + f64::from(index)) * step + 0.0);
    ticks.take_while(move |&tick| tick <= to)
}

/// The decimals that tell multiples of `step` apart.
pub fn decimals(step: f64) -> usize {
    // A step of 0.1 may have come out as 0.0999….
    let step = step * 1.001;
    (-step.log10().floor()).clamp(0.0, 9.0) as usize
}
