//! `[study]`.

use crate::read::one_or_several;
use robsim_base::units::{self, Kind};
use robsim_base::{Diagnostic, limits, suggest};
use robsim_formats::toml_file::{Field, Table, quoted};
use robsim_sim::SignalTable;

use super::random::in_one_unit;
use super::{entry, window};
use crate::manifest::Check;
use crate::study::{Against, Factor, Measure, Method, Spread, StudyTerms, Take};

const KEYS: [&str; 11] = [
    "vary",
    "method",
    "cases",
    "repeats",
    "totals",
    "measures",
    "chance",
    "check",
    "tolerance",
    "minimize",
    "maximize",
];
const FACTOR_KEYS: [&str; 7] = ["key", "one_of", "between", "count", "logarithmic", "mean", "deviation"];
/// A study's table has these columns already.
const TAKEN: [&str; 6] = ["case", "seed", "outcome", "passed", "duration", "failure"];

pub(super) fn read(field: &Field, signals: &SignalTable, checks: &[Check]) -> Option<StudyTerms> {
    let table = field.table(&KEYS)?;
    let (mut factors, mut measures) = (Vec::new(), Vec::new());
    field.faults().unless_any(|| {
        table.get("vary").inspect(|own| gather(own, "", &mut factors));
        let entries = table.read("measures", Field::entries).unwrap_or_default();
        measures.extend(entries.iter().filter_map(|own| measure(&own.0, signals)));
        Some(())
    })?;
    check_names(&table, &factors, &measures)?;
    let named = |own: &Field, mut known: Vec<&str>| {
        let name = own.text()?;
        known.dedup();
        let fault = || {
            Diagnostic::error(format!("`{}` cannot be `{name}`", own.key()))
                .remedy(suggest(name, known.iter().copied()))
        };
        own.take(known.contains(&name).then(|| name.to_owned()).ok_or_else(fault))
    };
    let objective = table.at_most_one(&["minimize", "maximize"]).and_then(|(word, own)| {
        let name = named(&own, measures.iter().map(|own| &*own.name).chain(["duration"]).collect())?;
        Some((name, if word == "minimize" { 1.0 } else { -1.0 }))
    });
    let bounded = measures.iter().filter(|own| own.bounds != [None; 2]).map(|own| &*own.name);
    let check = table.read("check", |own| named(own, checks.iter().map(|own| &*own.name).chain(bounded).collect()));
    let is_grid =
        !factors.is_empty() && factors.iter().all(|own| own.spread.count().is_some()) && table.get("cases").is_none();
    let method = table.read("method", |own| own.choice(&Method::NAMES)).unwrap_or(match () {
        () if table.get("minimize").or(table.get("maximize")).is_some() => Method::Optimize,
        () if is_grid => Method::Grid,
        () => Method::Latin,
    });
    check_method(&table, method, &factors);
    let share = |own: &Field| match own.positive(Kind::Number)? {
        share if share < 1.0 => Some(share),
        _ => own.refuse(Diagnostic::error(format!("`{}` must be below 1, or \"100 %\"", own.key()))),
    };
    let has_totals = table.read("totals", Field::flag) == Some(true);
    let cases = match method {
        Method::Grid => {
            let counts = factors.iter().filter_map(|own| own.spread.count());
            counts.fold(table.read("repeats", |own| count(own, 1)).unwrap_or(1), usize::saturating_mul)
        }
        _ => table.read("cases", |own| count(own, 1)).unwrap_or(1000),
    };
    if cases.saturating_mul(if has_totals { 1 + factors.len() } else { 1 }) > limits::STUDY_CASES {
        return field.refuse(Diagnostic::error(format!("a study is limited to {} cases", limits::STUDY_CASES)));
    }
    let (chance, tolerance) = (table.read("chance", share), table.read("tolerance", share).unwrap_or(1e-3).max(1e-8));
    Some(StudyTerms { method, cases, has_totals, factors, measures, chance, check, tolerance, objective })
}

fn count(field: &Field, least: usize) -> Option<usize> {
    super::count(field, [least, limits::STUDY_CASES])
}

fn check_names(table: &Table, factors: &[Factor], measures: &[Measure]) -> Option<()> {
    let names: Vec<&str> = TAKEN.into_iter().chain(measures.iter().map(|own| &*own.name)).collect();
    let keys: Vec<&String> = factors.iter().flat_map(|own| &own.keys).collect();
    let own_key = |key: &&&String| {
        ["seed", "study", "format"].contains(&&*key.split('.').next().unwrap_or_default().trim().to_lowercase())
    };
    let twice = (0..names.len()).find(|&own| names[..own].contains(&names[own])).map(|own| names[own]);
    // The duration is a key too.
    let clash = factors.iter().map(|own| &*own.name).find(|own| names.contains(own) && *own != "duration");
    let cause = match (
        keys.iter().find(own_key),
        (0..keys.len()).find(|&own| keys[..own].contains(&keys[own])),
        twice.or(clash),
    ) {
        (Some(key), ..) => format!("`{key}` cannot be varied: each case has a seed of its own, and all have one study"),
        (_, Some(index), _) => format!("`{}` is varied twice", keys[index]),
        (.., Some(name)) => format!("two columns of the study's table would be named `{name}`"),
        _ if factors.len() > limits::STUDY_FACTORS => {
            format!("a study is limited to {} things that vary", limits::STUDY_FACTORS)
        }
        _ => return Some(()),
    };
    table.whole().refuse(Diagnostic::error(cause))
}

fn check_method(table: &Table, method: Method, factors: &[Factor]) {
    let (own_keys, unfit): (&[&str], _) = match method {
        Method::Grid => (
            &["repeats", "chance"],
            factors.iter().find(|own| own.spread.count().is_none()).zip(Some("`one_of`, or `between` with a `count`")),
        ),
        Method::Threshold => {
            let is_range = |own: &&Factor| matches!(own.spread, Spread::Even { count: None, .. });
            (&["check", "tolerance"], factors.iter().find(|own| !is_range(own)).zip(Some("`between`, with no `count`")))
        }
        Method::Optimize => (&["cases", "minimize", "maximize"], None),
        _ => (&["cases", "totals", "chance"], None),
    };
    let (name, whole) = (method.name(), table.whole());
    for field in
        KEYS[2..].iter().filter(|own| **own != "measures" && !own_keys.contains(own)).filter_map(|own| table.get(own))
    {
        field.note(Diagnostic::warning(format!("the method \"{name}\" has no use for `{}`", field.key())));
    }
    if let Some((factor, needed)) = unfit {
        let fault = Diagnostic::error(format!("for the method \"{name}\", `{}` needs {needed}", factor.name));
        whole.faults().push(fault.at(&factor.location));
    } else if factors.is_empty() && matches!(method, Method::Threshold | Method::Optimize) {
        whole.note(Diagnostic::error(format!("the method \"{name}\" needs something under `vary`")));
    } else if method == Method::Optimize && table.get("minimize").or(table.get("maximize")).is_none() {
        whole.note(Diagnostic::error("an optimisation needs `minimize` or `maximize`, with the name of a measure"));
    }
}

/// A key with dots and no quotes comes as tables within tables.
fn gather(table: &Field, stem: &str, all: &mut Vec<Factor>) {
    for (field, _) in table.entries().unwrap_or_default() {
        let name = format!("{stem}{}", field.key());
        let is_inner = |own: &(Field, _)| {
            own.0.is_table() || (own.0.is_list() && robsim_base::slip_for(own.0.key(), &FACTOR_KEYS).is_none())
        };
        let is_stem = field.is_table()
            && FACTOR_KEYS.iter().all(|key| entry(Some(field), key).is_none_or(|own| own.is_table()))
            && field.entries().is_some_and(|own| !own.is_empty() && own.iter().all(is_inner));
        if is_stem { gather(&field, &format!("{name}."), all) } else { all.extend(factor(&field, name)) }
    }
}

fn factor(field: &Field, name: String) -> Option<Factor> {
    let location = field.location().clone();
    if field.is_list() {
        return listed(field).map(|(spread, unit)| Factor { keys: vec![name.clone()], name, unit, spread, location });
    }
    let table = field.table(&FACTOR_KEYS)?;
    let (kind, values) = table.exactly_one(&["one_of", "between", "mean"])?;
    let others: &[&str] = match kind {
        "between" => &["deviation"],
        "mean" => &["count", "logarithmic"],
        _ => &["deviation", "count", "logarithmic"],
    };
    if let Some(own) = others.iter().find_map(|own| table.get(own)) {
        return own.refuse(Diagnostic::error(format!("`{}` does not go with `{kind}`", own.key())));
    }
    let (spread, unit) = match kind {
        "one_of" => listed(&values)?,
        "mean" => {
            let size = table.require("deviation", "\"0.1 mm\"")?;
            let ([mean, deviation], unit) = in_one_unit([values, size])?;
            (deviation > 0.0)
                .then_some(())
                .or_else(|| size.refuse(Diagnostic::error("`deviation` must be above zero")))?;
            (Spread::Normal { mean, deviation }, unit)
        }
        _ => {
            let both = values
                .list()?
                .try_into()
                .ok()
                .or_else(|| values.refuse(Diagnostic::error("`between` needs two values")));
            let ((ends, unit), is_logarithmic) =
                (in_one_unit(both?)?, table.read("logarithmic", Field::flag) == Some(true));
            if ends[0] >= ends[1] {
                return values
                    .refuse(Diagnostic::error("`between` needs the lower value first, and then a higher one"));
            } else if is_logarithmic && ends[0] <= 0.0 {
                return values.refuse(Diagnostic::error("a logarithmic range must be above zero"));
            }
            (Spread::Even { ends, count: table.read("count", |own| count(own, 2)), is_logarithmic }, unit)
        }
    };
    let keys: Vec<String> = one_or_several(table.get("key")).iter().filter_map(Field::text).map(Into::into).collect();
    Some(Factor { keys: if keys.is_empty() { vec![name.clone()] } else { keys }, name, unit, spread, location })
}

fn listed(field: &Field) -> Option<(Spread, String)> {
    let items = field.list()?;
    let word = |own: &Field| (!own.is_list() && !own.is_table()).then(|| own.as_word())?;
    let words: Vec<String> = items.iter().map(word).collect::<Option<_>>().unwrap_or_default();
    let mut all_units = words.iter().filter_map(|own| Some(units::number_and_unit(own).ok()?.1));
    let unit = all_units.find(|own| !own.is_empty()).unwrap_or_default();
    let numbers: Option<Vec<f64>> = (0..items.len()).map(|own| units::number_in(words.get(own)?, &unit).ok()).collect();
    let levels =
        items.iter().enumerate().map(|(index, own)| Some((as_toml(own)?, numbers.as_ref().map(|all| all[index]))));
    match items.is_empty() {
        true => field.refuse(Diagnostic::error(format!("`{}` lists nothing", field.key()))),
        false => Some((Spread::Listed(levels.collect::<Option<_>>()?), numbers.map(|_| unit).unwrap_or_default())),
    }
}

fn as_toml(field: &Field) -> Option<String> {
    let pair = |(own, _): &(Field, _)| Some(format!("{} = {}", quoted(own.key()), as_toml(own)?));
    Some(match field {
        own if own.is_list() => {
            format!("[{}]", own.list()?.iter().map(as_toml).collect::<Option<Vec<_>>>()?.join(", "))
        }
        own if own.is_table() => {
            format!("{{ {} }}", own.entries()?.iter().map(pair).collect::<Option<Vec<_>>>()?.join(", "))
        }
        own if own.is_text() => quoted(own.text()?),
        own if own.as_word()?.eq_ignore_ascii_case("nan") => own.refuse(Diagnostic::error("`nan` is not a number"))?,
        own => own.as_word()?,
    })
}

fn measure(field: &Field, signals: &SignalTable) -> Option<Measure> {
    let table =
        (!field.is_text()).then(|| field.table(&["signal", "take", "against", "from", "until", "below", "above"]));
    let table = table.map_or(Some(None), |own| own.map(Some))?;
    let get = |key| table.as_ref().and_then(|own| own.get(key));
    let signal = table.as_ref().map_or(Some(*field), |own| own.require("signal", "\"arm/tool/position\""))?;
    let path = signal.text()?;
    let channel = signal.take(signals.channel(&format!("{path}/norm")).or_else(|_| signals.channel(path)))?;
    let against = match get("against") {
        None => Against::Value([0.0; 3]),
        Some(own) if own.is("nominal") => Against::Nominal,
        Some(own) if channel.signal().is_none() => Against::Value(own.vector(channel.kind)?.to_array()),
        Some(own) => Against::Value([own.quantity(channel.kind)?; 3]),
    };
    let during = table.as_ref().map(window).unwrap_or_default();
    Some(Measure {
        name: field.key().into(),
        take: get("take").and_then(|own| own.choice(&Take::NAMES)).unwrap_or(Take::Peak),
        during: [during.from.seconds(), during.until.map_or(f64::INFINITY, |own| own.seconds())],
        bounds: ["above", "below"].map(|key| get(key)?.quantity(channel.kind)),
        kind: channel.kind,
        signal: channel.path,
        against,
    })
}
