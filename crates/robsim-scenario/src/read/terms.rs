//! `[margins]` and `[identify]`.

use crate::read::one_or_several;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::SignalTable;

use super::blocks::signal;
use crate::{FitTerms, MarginTerms};

pub(super) fn margins(top: &Table, signals: &SignalTable) -> MarginTerms {
    let keys =
        ["loops", "workspace", "payloads", "gain_margin_db", "phase_margin", "delay_margin", "bandwidth", "tune"];
    let Some(table) = top.read("margins", |field| field.table(&keys)) else { return MarginTerms::default() };
    let payloads: Vec<f64> =
        one_or_several(table.get("payloads")).iter().filter_map(|field| field.non_negative(Kind::Mass)).collect();
    let workspace = table.read("workspace", |field| match field.whole_number()? {
        count if count.saturating_mul(payloads.len().max(1) as u64) <= limits::SWEEP_CASES as u64 => {
            Some(count as usize)
        }
        _ => {
            field.refuse(Diagnostic::error(format!("a sweep is limited to {} poses and payloads", limits::SWEEP_CASES)))
        }
    });
    let phase_margin = table.read("phase_margin", |field| match field.positive(Kind::Angle)? {
        angle if angle < 3.0 => Some(angle),
        _ => field.refuse(
            Diagnostic::error("no loop has so large a `phase_margin`")
                .remedy("a bare number is in radians: write \"45 deg\""),
        ),
    });
    MarginTerms {
        loops: one_or_several(table.get("loops"))
            .iter()
            .filter_map(|field| field.take(signal(field.text()?, signals)))
            .collect(),
        workspace,
        payloads,
        gain_margin: table.read("gain_margin_db", |field| field.positive(Kind::Number)),
        phase_margin,
        delay_margin: table.read("delay_margin", |field| field.positive(Kind::Time)),
        bandwidth: table.read("bandwidth", wanted_bandwidth),
        tune: table.read("tune", Field::flag).unwrap_or(false),
    }
}

pub(super) fn fit(top: &Table) -> FitTerms {
    let Some(table) = top.read("identify", |field| field.table(&["fit", "bandwidth"])) else {
        return FitTerms::default();
    };
    let keys = one_or_several(table.get("fit"))
        .into_iter()
        .filter_map(|field| Some((field.text()?.to_owned(), field.location().clone())));
    FitTerms { keys: keys.collect(), bandwidth: table.read("bandwidth", Field::bandwidth) }
}

/// The bandwidth that is found is given in hertz, so a bare one is easily meant so.
fn wanted_bandwidth(field: &Field) -> Option<f64> {
    let own = field.bandwidth()?;
    if field.is_bare() {
        let fault = Diagnostic::warning(format!("a bare {own} for `bandwidth` is in rad/s"));
        field.note(fault.remedy(format!("write \"{own} Hz\" or \"{own} rad/s\"")));
    }
    Some(own)
}
