//! What a misspelt name was meant to be.

use crate::Diagnostic;
use crate::display::first_names;

/// The place of `given` among `known`, or else of the only name that differs from it in letter case alone.
pub fn position_of<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    known.clone().position(|name| name == given).or_else(|| {
        let lower = given.to_lowercase();
        let mut alike = known.enumerate().filter(|(_, name)| name.len() == given.len() && name.to_lowercase() == lower);
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}

/// [`position_of`], or an error that names the `noun` and what may have been meant.
pub fn find_named<'a>(
    noun: &str,
    given: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Diagnostic> {
    position_of(given, known.clone())
        .ok_or_else(|| Diagnostic::error(format!("there is no {noun} `{given}`")).remedy(suggest(given, known)))
}

/// The known name that `given` most likely misspells.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if given.len() > 200 {
        return None;
    }
    let given = given.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let contained = given.len().min(name.len()) >= 3 && (name.contains(&given) || given.contains(&name));
        strsim::normalized_damerau_levenshtein(&given, &name) + if contained { 0.3 } else { 0.0 }
    };
    let scored = known.into_iter().filter(|name| name.len() <= 200).map(|name| (likeness(name), name));
    scored.filter(|(score, _)| *score >= 0.5).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// The known name from which `given` differs by letter case or by one keystroke. For formats that allow foreign names.
pub fn slip_for<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    if known.contains(&given) {
        return None;
    }
    let is_close =
        |name: &&str| name.len().abs_diff(given.len()) <= 1 && strsim::osa_distance(&given.to_lowercase(), name) <= 1;
    known.iter().copied().find(|name| name.eq_ignore_ascii_case(given)).or_else(|| known.iter().copied().find(is_close))
}

/// A remedy for an unknown name: the nearest known one, or else the choices.
pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 50;
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = nearest(given, known.iter().copied()) {
        return format!("did you mean `{name}`?");
    }
    if known.is_empty() {
        "there are none to choose from".into()
    } else {
        format!("choose from {}", first_names(known, SHOWN))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offers_a_near_name_or_else_the_choices() {
        let known = ["shoulder_pan_joint", "elbow", "mass"];
        assert_eq!(suggest("elbwo", known), "did you mean `elbow`?");
        assert_eq!(suggest("shoulder", known), "did you mean `shoulder_pan_joint`?");
        assert_eq!(suggest("x", known), "choose from `shoulder_pan_joint`, `elbow`, `mass`");
    }
}
