//! A drive's controller. It is read after the motor and the amplifier, which decide the units of its gains.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_model::{Controller, Drive, JointKind, Law, Pid, SelfTuning, Side, SpeedLoop};

use crate::toml_file::{Field, Table};

const COMMON: [&str; 6] = ["law", "rate", "delay", "limit", "feedback", "tolerance"];
const LAWS: [(&str, &[&str]); 4] = [
    ("pid", &["kp", "ki", "kd", "filter", "feedforward", "speed"]),
    ("self_tuning", &["order", "forgetting", "weight", "reference"]),
    ("open_loop", &["output"]),
    ("external", &[]),
];

pub(super) fn read(field: &Field, joint: JointKind, drive: &Drive) -> Option<Controller> {
    let keys: Vec<&str> = COMMON.into_iter().chain(LAWS.iter().flat_map(|(_, own)| own.iter().copied())).collect();
    let (table, old) = (field.table(&keys)?, drive.controller);
    let stated = table.get("law").map(|law| law.choice(&LAWS.map(|(name, _)| (name, name))));
    let name = stated.unwrap_or(Some(old.map_or("pid", |old| old.law.name())))?;
    let others = LAWS.iter().filter(|(own, _)| *own != name).flat_map(|(_, keys)| keys.iter());
    let unheeded = match name {
        "open_loop" => &["limit", "feedback", "tolerance"][..],
        "external" => &["limit", "feedback", "rate"],
        _ => &[],
    };
    for stray in others.chain(unheeded).filter_map(|key| table.get(key)) {
        stray.note(Diagnostic::error(format!("the law `{name}` has no `{}`", stray.key())));
    }
    let ([output, _], error) = (drive.signal_kinds(joint), joint.units().position);
    let law = match (name, old.map(|old| old.law)) {
        ("pid", _) => Law::Pid(pid(&table, [output, error], drive.pid())),
        ("self_tuning", Some(Law::SelfTuning(old))) => Law::SelfTuning(self_tuning(&table, old)),
        ("self_tuning", _) => Law::SelfTuning(self_tuning(&table, SelfTuning::default())),
        ("external", _) => Law::External,
        (_, Some(law @ Law::OpenLoop { .. })) if table.get("output").is_none() => law,
        _ => Law::OpenLoop { output: table.read("output", |field| field.quantity(output)).unwrap_or(0.0) },
    };
    let old = old.unwrap_or(Controller::new(law));
    Some(Controller {
        law,
        rate: table.read("rate", |field| field.positive(Kind::Frequency)).or(old.rate),
        delay: table.read("delay", |field| field.non_negative(Kind::Time)).or(old.delay).filter(|&delay| delay > 0.0),
        limit: table.read("limit", |field| field.positive(output)).or(old.limit),
        feedback: table.read("feedback", |field| field.choice(&Side::NAMES)).or(old.feedback),
        tolerance: table.read("tolerance", |field| field.positive(error)).or(old.tolerance),
    })
}

fn pid(table: &Table, [output, error]: [Kind; 2], old: Option<&Pid>) -> Pid {
    if old.is_none() {
        table.require("kp", "100");
    }
    let (old, unit) = (old.copied().unwrap_or_default(), format!("{}/{}", output.unit(), error.unit()));
    let gain =
        |table: &Table, key, unit: &str, per: &str| table.read(key, |field| field.quantity_in(&format!("{unit}{per}")));
    let speed = match table.get("speed") {
        Some(field) if field.is("none") => None,
        Some(field) => field.table(&["kp", "ki", "limit", "rate"]).map(|own| {
            let stated = if old.speed.is_none() { own.require("kp", "20") } else { own.get("kp") };
            let (old, speed) =
                (old.speed.unwrap_or_default(), if error == Kind::Angle { Kind::AngularSpeed } else { Kind::Speed });
            SpeedLoop {
                kp: stated.and_then(|_| gain(&own, "kp", &unit, "*s")).unwrap_or(old.kp),
                ki: gain(&own, "ki", &unit, "").unwrap_or(old.ki),
                limit: own.read("limit", |field| field.positive(speed)).or(old.limit),
                rate: own.read("rate", |field| field.positive(Kind::Frequency)).or(old.rate),
            }
        }),
        None => old.speed,
    };
    let ahead = table.read("feedforward", |field| field.table(&["velocity", "acceleration"]));
    let ahead = [("velocity", "*s"), ("acceleration", "*s^2")].map(|(key, per)| gain(ahead.as_ref()?, key, &unit, per));
    let outer = if speed.is_some() { "1/s" } else { &unit };
    Pid {
        kp: gain(table, "kp", outer, "").unwrap_or(old.kp),
        ki: gain(table, "ki", outer, "/s").unwrap_or(old.ki),
        kd: gain(table, "kd", outer, "*s").unwrap_or(old.kd),
        filter: if table.get("filter").is_some_and(|own| own.is("none")) {
            None
        } else {
            table.read("filter", Field::bandwidth).or(old.filter)
        },
        feedforward: [0, 1].map(|index| ahead[index].unwrap_or(old.feedforward[index])),
        speed,
    }
}

fn self_tuning(table: &Table, old: SelfTuning) -> SelfTuning {
    let order = table.read("order", |field| match field.whole_number()? {
        order @ 2..=6 => Some(order as usize),
        _ => field.refuse(Diagnostic::error("`order` is from 2 to 6")),
    });
    let forgetting = table.read("forgetting", |field| match field.positive(Kind::Number)? {
        share if (0.5..=1.0).contains(&share) => Some(share),
        _ => field
            .refuse(Diagnostic::error("`forgetting` is from 0.5 to 1").remedy("0.99 remembers 100 samples, and 1 all")),
    });
    let reference = match table.get("reference") {
        Some(field) if field.is("none") => None,
        Some(field) => field.table(&["bandwidth", "damping"]).and_then(|own| {
            let damping = own.read("damping", |field| field.positive(Kind::Number));
            Some([own.require("bandwidth", "\"2 Hz\"")?.bandwidth()?, damping.unwrap_or(1.0)])
        }),
        None => old.reference,
    };
    SelfTuning {
        order: order.unwrap_or(old.order),
        forgetting: forgetting.unwrap_or(old.forgetting),
        weight: table.read("weight", |field| field.non_negative(Kind::Number)).unwrap_or(old.weight),
        reference,
    }
}
