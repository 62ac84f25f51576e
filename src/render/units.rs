//! Numbers as people read them: three digits and a unit.

use crate::profile::Unit;
use crate::view::Compared;

const TIMES: [(f64, &str); 4] = [(1e9, " s"), (1e6, " ms"), (1e3, " µs"), (1.0, " ns")];
const SIZES: [(f64, &str); 5] =
    [(1099511627776.0, " TiB"), (1073741824.0, " GiB"), (1048576.0, " MiB"), (1024.0, " KiB"), (1.0, " B")];
const COUNTS: [(f64, &str); 4] = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1.0, "")];

/// The step of a unit that suits `size`, and its suffix.
fn step(unit: Unit, size: f64) -> (f64, &'static str) {
    let steps: &[(f64, &str)] = match unit {
        Unit::Nanoseconds => &TIMES,
        Unit::Bytes => &SIZES,
        Unit::Count => &COUNTS,
    };
    // What would round to 1,000 ms is 1 s.
    let rounding = if unit == Unit::Count { 1.0 } else { 0.9995 };
    steps.iter().copied().find(|(step, _)| size.abs() >= step * rounding).unwrap_or(steps[steps.len() - 1])
}

/// With at most `decimals` places, and commas.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    // Formatting a whole number is much faster than rounding a float in decimal.
    let scaled = (value.abs() * 10f64.powi(decimals as i32)).round_ties_even();
    let digits = format!("{:0width$}", scaled as u128, width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let mut text = String::new();
    for (index, digit) in whole.chars().enumerate() {
        text.extend((index > 0 && (whole.len() - index) % 3 == 0).then_some(','));
        text.push(digit);
    }
    let fraction = fraction.trim_end_matches('0');
    if !fraction.is_empty() {
        text = format!("{text}.{fraction}");
    }
    if value < 0.0 && text != "0" { format!("-{text}") } else { text }
}

/// The decimal places that give `size` three digits.
fn places(size: f64) -> usize {
    [100.0, 10.0, 1.0, 0.1, 0.01].iter().position(|&least| size.abs() >= least).unwrap_or(5)
}

fn plus(text: String) -> String {
    if text.starts_with('-') || text == "0" { text } else { format!("+{text}") }
}

/// `93.7 ms`, `1.5 MiB`, `12,400`.
pub(crate) fn amount(value: f64, unit: Unit) -> String {
    let (step, suffix) = step(unit, value);
    if value == 0.0 { "0".into() } else { fixed(value / step, places(value / step)) + suffix }
}

/// `+92.6 ms`.
pub(crate) fn signed(value: f64, unit: Unit) -> String {
    plus(amount(value, unit))
}

pub(crate) fn count(value: f64) -> String {
    amount(value, Unit::Count)
}

/// The step of a unit that suits both ends of a change. There is none if the lesser would be below 1 in it.
fn shared_step(value: Compared<f64>, unit: Unit) -> Option<(f64, &'static str)> {
    let shared = step(unit, value.larger());
    value.iter().all(|&end| end == 0.0 || step(unit, end) == shared).then_some(shared)
}

/// `1.1 → 93.7 ms`, `2.58 ms → 1.02 s`, or one amount where nothing is compared.
pub(crate) fn pair(value: Compared<f64>, unit: Unit) -> String {
    let Some(before) = value.before else { return amount(value.now, unit) };
    let Some((step, suffix)) = shared_step(value, unit) else {
        return format!("{} → {}", amount(before, unit), amount(value.now, unit));
    };
    let finest = places(value.larger() / step);
    let number = |end: f64| {
        let most = if end.abs() >= step { finest.max(1) } else { finest + 1 };
        fixed(end / step, places(end / step).min(most))
    };
    format!("{} → {}{suffix}", number(before), number(value.now))
}

/// `1.1 → 93.7 ms (+92.6)`, `2.58 ms → 1.02 s (+1.02 s)`, or one amount where nothing is compared.
pub(crate) fn change(value: Compared<f64>, unit: Unit) -> String {
    let growth = match shared_step(value, unit) {
        _ if value.before.is_none() => return pair(value, unit),
        Some((step, _)) => plus(fixed(value.change() / step, places(value.larger() / step))),
        None => signed(value.change(), unit),
    };
    format!("{} ({growth})", pair(value, unit))
}

/// `74%`, `3.2%`, `<0.1%`. Only the whole is `100%`.
pub(crate) fn percent(part: f64, whole: f64) -> String {
    match if whole == 0.0 { 0.0 } else { 100.0 * part / whole } {
        share if share != 0.0 && share.abs() < 0.05 => "<0.1%".into(),
        share if (99.5..99.95).contains(&share) || share.abs() < 9.95 => fixed(share, 1) + "%",
        share => fixed(share, 0) + "%",
    }
}

/// `43 ms 74%`, or `62 · 24%` where no unit keeps the two numbers apart.
pub(crate) fn with_share(value: f64, unit: Unit, whole: f64) -> String {
    let amount = amount(value, unit);
    let gap = if amount.ends_with(|c: char| c.is_ascii_digit()) { " · " } else { " " };
    amount + gap + &percent(value, whole)
}

/// `+35%` of the earlier value, or `new`.
pub(crate) fn growth(value: Compared<f64>) -> String {
    match value.before.unwrap_or(0.0) {
        0.0 if value.now != 0.0 => "new".into(),
        0.0 => "0%".into(),
        before => signed_percent(100.0 * value.change() / before.abs()),
    }
}

/// `+35%`, for 35.
pub(crate) fn signed_percent(share: f64) -> String {
    match percent(share, 100.0) {
        tiny if tiny.starts_with('<') || tiny == "0%" => "0%".into(),
        share => plus(share),
    }
}

/// The mark of an estimate.
pub(crate) fn about(estimated: bool) -> &'static str {
    if estimated { "≈" } else { "" }
}

/// A cost for JSON and CSV: whole where it is whole, and without the dust of floating point.
pub(crate) fn exact(value: f64) -> serde_json::Number {
    let tidy = if value.fract() == 0.0 { value } else { format!("{value:.12e}").parse().unwrap_or(value) };
    match tidy.fract() == 0.0 && tidy.abs() < 9e18 {
        true => (tidy as i64).into(),
        false => serde_json::Number::from_f64(tidy).unwrap_or(0.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_have_three_digits_and_a_fitting_unit() {
        assert_eq!(
            [43e6, 93.74e6, 999.7e6, 65e9, 512.0].map(|ns| amount(ns, Unit::Nanoseconds)),
            ["43 ms", "93.7 ms", "1 s", "65 s", "512 ns"]
        );
        assert_eq!([-3400.0, 1572864.0].map(|bytes| amount(bytes, Unit::Bytes)), ["-3.32 KiB", "1.5 MiB"]);
        assert_eq!([0.25, 56946.0, 91058961.0].map(count), ["0.25", "56,946", "91.1 M"]);
    }

    #[test]
    fn changes_share_a_unit_where_it_suits_both_ends() {
        let compared = |before, now| Compared { now, before: Some(before) };
        assert_eq!(change(compared(1.124e6, 93.74e6), Unit::Nanoseconds), "1.1 → 93.7 ms (+92.6)");
        assert_eq!(change(compared(2.58e6, 1.02e9), Unit::Nanoseconds), "2.58 ms → 1.02 s (+1.02 s)");
        assert_eq!(pair(compared(0.0, 1.02e9), Unit::Nanoseconds), "0 → 1.02 s");
        assert_eq!(change(compared(40.0, 0.0), Unit::Count), "40 → 0 (-40)");
        assert_eq!([growth(compared(200.0, 270.0)), growth(compared(0.0, 5.0))], ["+35%", "new"]);
    }

    #[test]
    fn shares_do_not_round_to_all_or_nothing() {
        assert_eq!(
            [74.2, 3.21, 0.01, 99.7, 100.0, 0.0].map(|part| percent(part, 100.0)),
            ["74%", "3.2%", "<0.1%", "99.7%", "100%", "0%"]
        );
    }
}
