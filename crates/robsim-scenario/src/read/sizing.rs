//! `[sizing]`.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, find_named, position_of};
use robsim_formats::robot_toml::figures::warn_of_bare;
use robsim_formats::toml_file::{Field, Table};

use super::robots::Crew;
use crate::manifest::{EcssFactors, Sizing};

const KEYS: [&str; 11] = [
    "select",
    "keep",
    "supply",
    "voltage_reserve",
    "life",
    "inertia_ratio",
    "load_factor",
    "static_safety",
    "repeat",
    "nasa",
    "ecss",
];

/// With the links whose parts are to be selected.
pub(super) fn read(top: &Table, crew: &Crew) -> (Sizing, Vec<usize>) {
    let usual = Sizing::default();
    let Some(table) = top.read("sizing", |field| field.table(&KEYS)) else { return (usual, Vec::new()) };
    let factor = |key| table.read(key, |field| field.positive(Kind::Number));
    for key in ["load_factor", "static_safety"].into_iter().filter(|key| factor(key).is_some_and(|own| own < 1.0)) {
        table.get(key).inspect(|field| {
            field.note(Diagnostic::warning(format!("a `{key}` below 1 lets an overloaded bearing pass")))
        });
    }
    let life = |field: &Field| field.positive(Kind::Life).inspect(|&life| warn_of_bare(field, Kind::Life, life));
    let sizing = Sizing {
        supply: table.read("supply", |field| field.positive(Kind::Voltage)),
        voltage_reserve: table.read("voltage_reserve", reserve).unwrap_or(usual.voltage_reserve),
        life: table.read("life", life).unwrap_or(usual.life),
        inertia_ratio: match table.get("inertia_ratio") {
            Some(field) if field.is("none") => None,
            _ => factor("inertia_ratio").or(usual.inertia_ratio),
        },
        load_factor: factor("load_factor").unwrap_or(usual.load_factor),
        static_safety: factor("static_safety").unwrap_or(usual.static_safety),
        repeat: table.read("repeat", Field::flag).unwrap_or(usual.repeat),
        nasa: table.read("nasa", nasa),
        ecss: table.read("ecss", ecss),
    };
    let driven = || {
        (0..crew.links.len()).filter(|&link| crew.links[link].joint.is_axis() && crew.links[link].joint.drive.actuated)
    };
    let kept: Vec<&str> = table.items("keep").iter().filter_map(|field| joint_name(field, crew)).collect();
    let is_selected = |link: &usize| position_of(&crew.links[*link].joint.name, kept.iter().copied()).is_none();
    let selects = table.read("select", Field::flag) == Some(true);
    (sizing, driven().filter(|link| selects && is_selected(link)).collect())
}

fn joint_name<'a>(field: &Field<'a>, crew: &Crew) -> Option<&'a str> {
    let (name, joints) =
        (field.text()?, crew.models.iter().flat_map(|robot| robot.joints()).map(|(_, joint)| joint.name.as_str()));
    field.take(find_named("joint", name, joints)).map(|_| name)
}

fn reserve(field: &Field) -> Option<f64> {
    match field.non_negative(Kind::Number)? {
        share if share < 1.0 => Some(share),
        _ => field
            .refuse(Diagnostic::error("`voltage_reserve` is a share of the supply").remedy("write 0.15, or \"15 %\"")),
    }
}

fn nasa(field: &Field) -> Option<[f64; 3]> {
    const STAGES: [(&str, [f64; 3]); 3] =
        [("analysis", [3.0, 1.5, 1.25]), ("qualification", [2.5, 1.35, 1.15]), ("acceptance", [2.0, 1.25, 1.1])];
    if field.is_text() {
        return field.choice(&STAGES);
    }
    if !field.is_table() {
        return field.flag()?.then_some(STAGES[0].1);
    }
    factors(field, ["variable", "fixed", "acceleration"], STAGES[0].1)
}

fn ecss(field: &Field) -> Option<EcssFactors> {
    let usual @ EcssFactors { resistance, load, friction, acceleration } = EcssFactors::default();
    if !field.is_table() {
        return field.flag()?.then_some(usual);
    }
    let [resistance, load, friction, acceleration] =
        factors(field, ["resistance", "load", "friction", "acceleration"], [resistance, load, friction, acceleration])?;
    Some(EcssFactors { resistance, load, friction, acceleration })
}

fn factors<const N: usize>(field: &Field, keys: [&'static str; N], usual: [f64; N]) -> Option<[f64; N]> {
    let table = field.table(&keys)?;
    Some(std::array::from_fn(|index| {
        table.read(keys[index], |field| field.positive(Kind::Number)).unwrap_or(usual[index])
    }))
}
