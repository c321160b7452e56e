//! Numbers and names as people read them.

/// `value` to four significant digits, with no exponent at everyday sizes.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e7).contains(&size) {
        return format!("{value:.3e}");
    }
    // What rounds up to the next power of ten has that one's decimals.
    let decimals = (3 - (size * 1.000_05).log10().floor() as i32).max(0) as usize;
    format!("{value:.decimals$}")
}

/// Like [`figure`] without trailing zeros, for running text.
pub fn brief(value: f64) -> String {
    let text = figure(value);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{digits}{exponent}")
}

/// A time in seconds, in full: rounding would name another step.
pub fn seconds(time: f64) -> String {
    format!("{} s", (time * 1e6).round() / 1e6)
}

/// Names in backticks, separated by commas.
pub fn names(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// [`names`], with those after the first `shown` only counted.
pub fn first_names(all: impl IntoIterator<Item = impl AsRef<str>>, shown: usize) -> String {
    let mut all = all.into_iter();
    match (names(all.by_ref().take(shown)), all.count()) {
        (first, 0) => first,
        (first, more) => format!("{first} and {more} more"),
    }
}

/// "1 joint", "3 joints".
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What follows the first of several faults that are alike.
pub fn and_likewise(others: usize) -> String {
    if others == 0 { String::new() } else { format!(" (and likewise {others} more)") }
}

/// Text from a user's file with its control characters replaced, so that it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_four_digits() {
        let values = [52.49991, -0.0081234, 1500.4, 2.0, 1.5e-9, 0.0];
        assert_eq!(values.map(figure), ["52.50", "-0.008123", "1500", "2.000", "1.500e-9", "0"]);
        assert_eq!(values.map(brief), ["52.5", "-0.008123", "1500", "2", "1.5e-9", "0"]);
    }
}
