//! The fitted figures as TOML.

use robsim_base::Sym3;
use robsim_base::units::Kind;
use robsim_model::{Link, MassProperties, PerDirection};
use robsim_scenario::write::number;

use super::parameters::{Parameter, Target};

/// To six digits, which is more than any fit has.
fn rounded(value: f64) -> String {
    number(format!("{value:.5e}").parse().unwrap_or(value))
}

fn with_unit(value: f64, kind: Kind) -> String {
    if kind == Kind::Number { rounded(value) } else { format!("\"{} {}\"", rounded(value), kind.unit()) }
}

/// All of a body, since its figures depend on each other.
fn body(&MassProperties { mass, center, inertia }: &MassProperties) -> Vec<String> {
    let Sym3 { xx, yy, zz, xy, xz, yz } = inertia;
    let moments = [("xx", xx), ("yy", yy), ("zz", zz), ("xy", xy), ("xz", xz), ("yz", yz)]
        .map(|(axes, own)| format!("{axes} = {}", rounded(own)));
    let own = [
        format!("mass = {}", with_unit(mass, Kind::Mass)),
        format!("center = [{}]", center.to_array().map(rounded).join(", ")),
    ];
    own.into_iter()
        .chain((inertia != Sym3::default()).then(|| format!("inertia = {{ {} }}", moments.join(", "))))
        .collect()
}

/// `links` have the `values` already.
pub(super) fn toml(parameters: &[Parameter], values: &[f64], links: &[Link]) -> String {
    let mut tables: Vec<(&str, Vec<String>)> = Vec::new();
    for (own, &value) in parameters.iter().zip(values) {
        let Link { mass, joint, .. } = &links[own.link];
        let lines = match own.target {
            Target::Start(_) | Target::Lag => continue,
            _ if own.is_of_body() => body(mass),
            Target::Friction { of_motor, is_coulomb, direction: Some(_) } => {
                let friction = if of_motor { joint.drive.motor.friction } else { joint.drive.friction };
                let PerDirection { positive, negative } = if is_coulomb { friction.coulomb } else { friction.viscous };
                let (stem, [positive, negative]) = (
                    own.name.rsplit_once('.').unwrap_or_default().0,
                    [positive, negative].map(|size| with_unit(size, own.kind)),
                );
                vec![format!("{stem} = {{ positive = {positive}, negative = {negative} }}")]
            }
            _ => vec![format!("{} = {}", own.name, with_unit(value, own.kind))],
        };
        tables.extend(tables.last().is_none_or(|last| last.0 != own.table).then_some((&*own.table, Vec::new())));
        if let Some((_, all)) = tables.last_mut() {
            lines.into_iter().for_each(|line| all.extend((!all.contains(&line)).then_some(line)));
        }
    }
    tables.iter().map(|(table, lines)| format!("[{table}]\n{}\n", lines.join("\n"))).collect::<Vec<_>>().join("\n")
}
