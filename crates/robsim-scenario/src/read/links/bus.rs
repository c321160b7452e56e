//! `[zenoh]`.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Location, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{Shape, Signal, SignalTable, Time, matches};

use super::{count, declare, patience};
use crate::links::{BusTerms, LinkTerms, Pattern, Process, Subscription};
use crate::read::blocks::signal;
use crate::read::{check_name, one_or_several, sampling};

const KEYS: [&str; 11] = [
    "listen",
    "connect",
    "multicast",
    "prefix",
    "rate",
    "real_time",
    "patience",
    "publish",
    "subscribe",
    "replace",
    "processes",
];

pub(super) fn read(
    field: &Field,
    (signals, step): (&mut SignalTable, Time),
    links: &mut LinkTerms,
) -> Option<BusTerms> {
    if !cfg!(feature = "zenoh") {
        let fault = Diagnostic::error("this build of robsim has no Zenoh");
        return field.refuse(fault.remedy("use the Python package, or build with `--features zenoh`"));
    }
    let table = field.table(&KEYS)?;
    let subscriptions: Vec<Subscription> = match table.get("subscribe") {
        Some(all) if all.is_table() => {
            all.entries()?.iter().filter_map(|own| subscription(&own.0, signals, links)).collect()
        }
        all => one_or_several(all).iter().filter_map(|own| input(own, own.text()?, None, signals, links)).collect(),
    };
    let mut published: Vec<(String, Signal)> =
        one_or_several(table.get("publish")).iter().filter_map(|own| outputs(own, signals)).flatten().collect();
    published.sort_by_key(|own| (own.1.start, own.1.width));
    published.dedup();
    let entries = table.read("processes", Field::entries).unwrap_or_default();
    if entries.len() > limits::PROCESSES {
        return field.refuse(Diagnostic::error(format!("a scenario is limited to {} processes", limits::PROCESSES)));
    }
    let process = |(own, place): &(Field, &Location)| {
        check_name(own, place).map(|()| Process { name: own.key().into(), blocks: patterns(Some(*own)) })
    };
    let (processes, connect): (Vec<Process>, _) =
        (entries.iter().filter_map(process).collect(), endpoints(&table, "connect"));
    let is_led = !processes.is_empty() || subscriptions.iter().any(|own| own.is_awaited);
    let is_placed = table.get("listen").is_some() || !connect.is_empty();
    Some(BusTerms {
        listen: if is_placed { endpoints(&table, "listen") } else { vec!["tcp/127.0.0.1:7447".into()] },
        connect,
        scouts: table.read("multicast", Field::flag) == Some(true),
        prefix: table.read("prefix", prefix).unwrap_or("robsim".into()),
        period: sampling(&table, step).unwrap_or(step),
        is_real_time: table.read("real_time", Field::flag).unwrap_or(!is_led),
        patience: patience(&table),
        replaced: patterns(table.get("replace")),
        published,
        subscriptions,
        processes,
    })
}

fn endpoints(table: &Table, key: &str) -> Vec<String> {
    let endpoint = |field: &Field| {
        let is_sound = |own: &&str| match own.split_once('/') {
            Some(("tcp", rest)) => rest.rsplit_once(':').is_some_and(|own| own.1.parse::<u16>().is_ok()),
            Some(("unixsock-stream", rest)) => !rest.is_empty(),
            _ => false,
        };
        let fault =
            || Diagnostic::error("this is no endpoint").remedy("write \"tcp/HOST:PORT\", or \"unixsock-stream/PATH\"");
        field.take(Some(field.text()?).filter(is_sound).map(Into::into).ok_or_else(fault))
    };
    one_or_several(table.get(key)).iter().filter_map(endpoint).collect()
}

fn prefix(field: &Field) -> Option<String> {
    let is_sound = |own: &&str| own.split('/').all(|own| !own.is_empty() && !own.contains(['*', '$', '?', '#', '@']));
    let fault = || Diagnostic::error("a `prefix` is words between slashes, with none of `*$?#@`");
    field.take(Some(field.text()?).filter(is_sound).map(Into::into).ok_or_else(fault))
}

fn patterns(field: Option<Field>) -> Vec<Pattern> {
    one_or_several(field).iter().filter_map(|own| Some(Pattern(own.text()?.into(), own.location().clone()))).collect()
}

/// Whole signals, or else one number.
fn outputs(field: &Field, signals: &SignalTable) -> Option<Vec<(String, Signal)>> {
    let pattern = field.text()?.trim_end_matches('/');
    let is_named = |path: &str| matches(pattern, path) || matches(&format!("{pattern}/*"), path);
    let all: Vec<_> =
        signals.iter().filter(|own| is_named(&own.path)).map(|own| (own.path.clone(), own.signal())).collect();
    if all.is_empty() { Some(vec![(pattern.into(), field.take(signal(pattern, signals))?)]) } else { Some(all) }
}

fn subscription(field: &Field, signals: &mut SignalTable, links: &mut LinkTerms) -> Option<Subscription> {
    let table = field.table(&["keep", "read", "width"])?;
    let choice = |key, [usual, other]: [&str; 2]| {
        table.read(key, |own| own.choice(&[(usual, false), (other, true)])) == Some(true)
    };
    let own = input(field, field.key(), table.get("width"), signals, links)?;
    Some(Subscription {
        is_queued: choice("keep", ["latest", "queue"]),
        is_awaited: choice("read", ["poll", "wait"]),
        ..own
    })
}

/// A name with no `/` is that of a new signal.
fn input(
    field: &Field,
    name: &str,
    width: Option<Field>,
    signals: &mut SignalTable,
    links: &mut LinkTerms,
) -> Option<Subscription> {
    let path = if name.contains('/') { name.into() } else { format!("zenoh/{name}") };
    let signal = match (name.contains('/'), width) {
        (true, Some(own)) => {
            return own.refuse(Diagnostic::error("only a new signal, whose name has no `/`, takes a `width`"));
        }
        (true, None) => field.take(signal(name, signals))?,
        (false, _) => match width.map_or(Some(1), |own| count(&own, [1, limits::ATTRIBUTE_NUMBERS]))? {
            1 => declare(field, signals, path.clone(), Shape::Scalar(Kind::Number)),
            width => declare(field, signals, path.clone(), Shape::List(Kind::Number, width)),
        },
    };
    links.fed.push((signal, field.location().clone()));
    Some(Subscription { path, signal, is_queued: false, is_awaited: false })
}
