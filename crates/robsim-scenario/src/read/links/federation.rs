//! `[federation]`: the terms on which a scenario joins.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Source, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_hla::fom::Fom;
use robsim_hla::{Model, Terms, USUAL_PORT};
use robsim_sim::{Shape, Signal, SignalTable, Time};

use super::attributes::Objects;
use super::{Context, count, declare, patience, sharing, steering, texts};
use crate::links::{FederationTerms, LinkTerms, Range};
use crate::manifest::RobotInfo;
use crate::read::{one_or_several, whole_steps};

const KEYS: [&str; 18] = [
    "name",
    "federate",
    "rti",
    "period",
    "lookahead",
    "wait_for",
    "synchronize",
    "patience",
    "fom",
    "real_time",
    "observer",
    "fidelity",
    "validity",
    "share",
    "objects",
    "queries",
    "pilots",
    "shown",
];

pub(super) fn read(field: &Field, context: &mut Context, links: &mut LinkTerms) -> Option<FederationTerms> {
    const USUAL_PERIOD: Time = Time(50_000_000);
    let (table, step) = (field.table(&KEYS)?, context.step);
    let period =
        table.read("period", |own| Some(whole_steps(own, own.positive(Kind::Time)?.min(limits::DURATION), step)));
    let period = period.unwrap_or(USUAL_PERIOD.in_steps(step)).max(step);
    let is_observer = table.read("observer", Field::flag) == Some(true);
    let lookahead = table.read("lookahead", |own| own.positive(Kind::Time)).unwrap_or(0.4 * period.seconds());
    let (modules, fom) = modules(&table, context)?;
    let fidelity = table.read("fidelity", Field::text).map_or_else(|| fidelity(context), Into::into);
    let time = declare(field, &mut context.wiring.table, "federation/time".into(), Shape::Scalar(Kind::Time));
    let mut objects = Objects { fom: &fom, context, links, all: Vec::new() };
    one_or_several(table.get("share")).iter().for_each(|own| _ = sharing::share(own, &mut objects));
    table.read("objects", Field::entries).iter().flatten().for_each(|own| _ = objects.read(&own.0));
    let queries = steering::read(&table, &mut objects);
    let (objects, signals) = (objects.all, &mut context.wiring.table);
    if let Some(own) = objects.iter().find(|own| is_observer && !own.sent.is_empty()) {
        table
            .get("observer")?
            .note(Diagnostic::error(format!("an observer sends nothing, so it cannot have a part in `{}`", own.name)));
    }
    let is_on_ground = is_observer || !queries.is_empty() || table.get("share").is_some();
    let shown = shown(&table, signals, is_on_ground);
    let (validity, ranges) = table.read("validity", |own| validity(own, signals)).unwrap_or_default();
    let federate = table.read("federate", name).unwrap_or(context.name.into());
    let mut others = [context.awaited, &texts(&table, "wait_for")].concat();
    others.retain(|own| *own != federate);
    let terms = Terms {
        address: table.read("rti", address).unwrap_or(format!("127.0.0.1:{USUAL_PORT}")),
        federation: table.read("name", name).or((!is_observer).then(|| "robsim".into())),
        name: federate,
        modules,
        fom: Arc::new(fom),
        lookahead: (!is_observer).then_some(lookahead),
        others,
        points: table.get("synchronize").map_or(Terms::POINTS.map(Into::into).into(), |_| texts(&table, "synchronize")),
        patience: patience(&table),
        model: Model { fidelity, validity, step: step.seconds(), has_strayed: false },
    };
    let (is_rti_stated, is_real_time) =
        (table.get("rti").is_some(), table.read("real_time", Field::flag).unwrap_or(is_observer));
    Some(FederationTerms { terms, is_rti_stated, period, is_real_time, time, objects, queries, shown, ranges })
}

fn name(field: &Field) -> Option<String> {
    let fault = || {
        Diagnostic::error(format!("`{}` needs a name, and the standard keeps those that start with `HLA`", field.key()))
    };
    field.take(
        Some(field.text()?)
            .filter(|own| !own.trim().is_empty() && !own.starts_with("HLA"))
            .map(Into::into)
            .ok_or_else(fault),
    )
}

fn address(field: &Field) -> Option<String> {
    field.take(robsim_hla::address(&field.as_word()?))
}

fn modules(table: &Table, context: &Context) -> Option<(Vec<Source>, Fom)> {
    let (mut modules, mut fom) = (Vec::new(), Fom::usual());
    for field in one_or_several(table.get("fom")) {
        let source = field.take(crate::files::open(context.folder, field.text()?.as_ref()))?.0;
        fom = field.take(fom.with(&source))?;
        modules.push(source);
    }
    Some((modules, fom))
}

fn fidelity(Context { world, step, .. }: &Context) -> String {
    let mut parts: Vec<&str> = world.robots.iter().map(|own| RobotInfo::new(world, own).mounting.words()).collect();
    parts.sort_unstable();
    parts.dedup();
    let robots = if parts.is_empty() { "no robot".into() } else { format!("robots with {}", parts.join(", ")) };
    format!("{robots}, in steps of {}", seconds(step.seconds()))
}

/// A text, or the ranges of some signals.
fn validity(field: &Field, signals: &SignalTable) -> Option<(String, Vec<Range>)> {
    if field.is_text() {
        return Some((field.text()?.into(), Vec::new()));
    }
    let range = |own: &Field| {
        own.take(signals.channel(own.key())).and_then(|channel| Some((own.range(channel.kind)?, channel)))
    };
    let ranges: Vec<_> = field.entries()?.iter().filter_map(|own| range(&own.0)).map(|own| (own.1, own.0)).collect();
    let words = ranges
        .iter()
        .map(|(own, ends)| format!("{} from {} to {}", own.path, own.kind.show(ends[0]), own.kind.show(ends[1])));
    Some((words.collect::<Vec<_>>().join("; "), ranges))
}

fn shown(table: &Table, signals: &mut SignalTable, is_on_ground: bool) -> [Vec<Signal>; 2] {
    const FIGURES: Shape = Shape::Named(&[
        ("x", Kind::Length),
        ("y", Kind::Length),
        ("z", Kind::Length),
        ("roll", Kind::Angle),
        ("pitch", Kind::Angle),
        ("yaw", Kind::Angle),
        ("radius_x", Kind::Length),
        ("radius_y", Kind::Length),
        ("radius_z", Kind::Length),
    ]);
    let stated = table.read("shown", |own| own.table(&["vehicles", "obstacles"]));
    [("vehicles", 4), ("obstacles", 24)].map(|(key, usual)| {
        let stated = stated.as_ref().and_then(|own| own.read(key, |own| count(own, [0, limits::SIGHTINGS])));
        let all = 0..stated.unwrap_or(if is_on_ground { usual } else { 0 });
        all.map(|own| declare(&table.whole(), signals, format!("federation/shown/{key}/{own}"), FIGURES)).collect()
    })
}
