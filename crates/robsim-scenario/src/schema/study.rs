//! `[study]`.

use serde_json::json;

use super::words::{Key, choice, count, either, list, named, or_none, quantity, several, table, texts, typed};
use crate::study::{Method, Take};

pub(super) fn study() -> Key {
    let factor = [
        ("key", texts(), "The keys that get the value. The default is its name."),
        ("one_of", list(json!({})), "Any values."),
        ("between", several(2), "The ends of a range."),
        ("count", count(), "So many values of the range, evenly spaced."),
        ("logarithmic", typed("boolean"), "Whether the range is spread by ratios."),
        ("mean", quantity(), "Of a normal distribution."),
        ("deviation", quantity(), "Its standard deviation. It is cut off at four of them."),
    ];
    let measure = [
        ("signal", typed("string"), "One number, or three whose size counts."),
        ("take", choice(&Take::NAMES.map(|own| own.0)), "The default is the peak of its size."),
        ("against", either(quantity(), several(3)), "What comes off it first: a value, or \"nominal\"."),
        ("from", quantity(), "When it starts to count."),
        ("until", quantity(), "When it stops."),
        ("below", quantity(), "Makes it a check."),
        ("above", quantity(), "Makes it a check."),
    ];
    let factors = either(table(&[], factor), either(list(json!({})), named(either(typed("object"), typed("array")))));
    let keys = [
        ("vary", named(factors), "What differs from case to case, each by a key of the scenario or by a name."),
        ("method", choice(&Method::NAMES.map(|own| own.0)), "How the cases are chosen."),
        ("cases", count(), "Of a sample, or the most of an optimisation. The default is 1,000."),
        ("repeats", count(), "How many seeds each point of a grid gets."),
        ("totals", typed("boolean"), "Whether to find total sensitivities too, with more cases."),
        ("measures", named(either(typed("string"), table(&["signal"], measure))), "What to keep of each case."),
        ("chance", quantity(), "The least chance of passing that will do, such as \"99 %\"."),
        ("check", typed("string"), "The check whose threshold is sought. The default is the whole verdict."),
        ("tolerance", quantity(), "Of a threshold, as a share of the range."),
        ("minimize", typed("string"), "The name of a measure, or \"duration\"."),
        ("maximize", typed("string"), "The name of a measure, or \"duration\"."),
    ];
    ("study", or_none(table(&[], keys)), "Many runs, for `robsim study`.")
}
