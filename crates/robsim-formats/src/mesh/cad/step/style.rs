//! The units and colours of a STEP file.

use std::collections::HashMap;

use robsim_base::{Diagnostic, limits};

use super::file::{File, Value};
use crate::mesh::builder::Color;

/// The size in SI of a representation's `LENGTH_UNIT` or `PLANE_ANGLE_UNIT`, if it states one.
pub(super) fn unit(representation: Value, kind: &str) -> Result<Option<f64>, Diagnostic> {
    let Some(assigned) = representation.get(2)?.part("GLOBAL_UNIT_ASSIGNED_CONTEXT") else { return Ok(None) };
    let Some(mut unit) = assigned.get(0)?.items().flatten().find(|unit| unit.part(kind).is_some()) else {
        return Ok(None);
    };
    let mut size = 1.0;
    for _ in 0..limits::NESTING {
        if let Some(si) = unit.part("SI_UNIT") {
            let prefix = match si.get(0)?.text {
                "$" => 1.0,
                ".KILO." => 1e3,
                ".DECI." => 1e-1,
                ".CENTI." => 1e-2,
                ".MILLI." => 1e-3,
                ".MICRO." => 1e-6,
                ".NANO." => 1e-9,
                other => return Err(si.fault(format!("the prefix {other:.20} is not known"))),
            };
            return if size > 0.0 { Ok(Some(size * prefix)) } else { Err(unit.fault("a unit is not positive")) };
        }
        let measure = unit.part("CONVERSION_BASED_UNIT").ok_or_else(|| unit.unhandled())?.get(1)?;
        let measure = measure.part("MEASURE_WITH_UNIT").unwrap_or(measure);
        (size, unit) = (size * measure.get(0)?.number()?, measure.get(1)?);
    }
    Err(unit.fault("this unit is defined by itself"))
}

/// By the solid or face that has each.
pub(super) fn colors<'a>(file: &'a File<'a>) -> HashMap<usize, Color> {
    let styled = file.entities().filter(|entity| matches!(entity.kind(), "STYLED_ITEM" | "OVER_RIDING_STYLED_ITEM"));
    styled.filter_map(|item| Some((item.get(2).ok()?.id(), Some(color(item.get(1).ok()?)?)))).collect()
}

/// The first colour down the chain of styles, leaving those of curves aside.
fn color(styles: Value) -> Color {
    const MOST_STEPS: usize = 40;
    let mut waiting = vec![styles];
    for _ in 0..MOST_STEPS {
        let own = waiting.pop()?;
        match own.kind() {
            "COLOUR_RGB" => {
                let part = |index| own.get(index).and_then(Value::number).ok();
                return Some([part(1)?, part(2)?, part(3)?, 1.0]);
            }
            "DRAUGHTING_PRE_DEFINED_COLOUR" => {
                let names = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
                let name = own.get(0).ok()?.text.trim_matches('\'');
                let bits = names.iter().position(|known| name.eq_ignore_ascii_case(known))?;
                return Some([bits & 1, bits >> 1 & 1, bits >> 2, 1].map(|bit| bit as f64));
            }
            "CURVE_STYLE" => {}
            _ => waiting.extend(own.items().take(MOST_STEPS).flatten().filter(|inner| inner.text.ends_with(')'))),
        }
    }
    None
}
