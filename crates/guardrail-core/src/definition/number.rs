//! One spelling for each number, worked out on its digits so that nothing is rounded.

use serde_json::Number;

/// The most zeros that are written out in place of an exponent.
const MAX_ZEROS: i64 = 40;

/// The same number in its one spelling, as far as `Number` can hold that.
pub(super) fn respelled(number: &Number) -> Number {
    let exact = spelling(number);
    let parsed = exact.parse().ok();
    parsed
        .filter(|parsed| spelling(parsed) == exact)
        .unwrap_or_else(|| number.clone())
}

/// `1.0`, `1` and `10e-1` all give `1`.
pub(super) fn spelling(number: &Number) -> String {
    let text = number.to_string();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let Ok(exponent) = exponent.parse::<i32>() else {
        return text;
    };
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let unsigned = &mantissa[sign.len()..];
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));

    let padded = format!("{whole}{fraction}");
    let padded = padded.trim_start_matches('0');
    let digits = padded.trim_end_matches('0');
    if digits.is_empty() {
        return "0".to_owned();
    }
    // The number is 0.DIGITS times ten to the power of `point`.
    let point = i64::from(exponent) + padded.len() as i64 - fraction.len() as i64;
    let scale = point - digits.len() as i64;
    let zeros = |count: i64| "0".repeat(count as usize);
    if scale > MAX_ZEROS || point < -MAX_ZEROS {
        format!("{sign}{digits}e{scale}")
    } else if scale >= 0 {
        format!("{sign}{digits}{}", zeros(scale))
    } else if point <= 0 {
        format!("{sign}0.{}{digits}", zeros(-point))
    } else {
        let (whole, fraction) = digits.split_at(point as usize);
        format!("{sign}{whole}.{fraction}")
    }
}
