//! The table of cases.

use indexmap::IndexMap;
use robsim_base::units::{self, Kind};
use serde_json::{Value, json};

use super::sampling::value;
use super::{Record, Study};

pub enum Column {
    Whole(Vec<i64>),
    /// NaN where there is none.
    Number(Vec<f64>),
    Flag(Vec<bool>),
    Text(Vec<String>),
}

fn heading(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} [{unit}]") }
}

impl Study {
    /// By heading.
    pub(super) fn row_of(&self, record: &Record) -> IndexMap<String, Value> {
        let cell = |column| match column {
            Column::Whole(own) => json!(own[0]),
            Column::Number(own) => json!(own[0]),
            Column::Flag(own) => json!(own[0]),
            Column::Text(own) => json!(own[0]),
        };
        self.columns(std::slice::from_ref(record)).into_iter().map(|own| (own.0, cell(own.1))).collect()
    }

    /// Each with its heading. The headings and the kinds do not depend on the records.
    pub fn columns(&self, records: &[Record]) -> Vec<(String, Column)> {
        let numbers = |own: &dyn Fn(&Record) -> Option<f64>| {
            Column::Number(records.iter().map(|record| own(record).unwrap_or(f64::NAN)).collect())
        };
        let flags = |own: &dyn Fn(&Record) -> bool| Column::Flag(records.iter().map(own).collect());
        let texts = |own: &dyn Fn(&Record) -> String| Column::Text(records.iter().map(own).collect());
        let mut all = vec![
            ("case".into(), Column::Whole(records.iter().map(|own| own.case.number as i64).collect())),
            ("seed".into(), Column::Whole(records.iter().map(|own| own.case.seed as i64).collect())),
        ];
        for (index, factor) in self.terms.factors.iter().enumerate() {
            let given = |own: &Record| Some(value(factor, own.case.shares[index]?));
            let column = match value(factor, 0.5).number {
                Some(_) => numbers(&|own| given(own)?.number),
                None => texts(&|own| given(own).map(|own| own.text()).unwrap_or_default()),
            };
            all.push((heading(&factor.name, &factor.unit), column));
        }
        for (index, (name, nominal)) in self.nominal.manifest.random.iter().enumerate() {
            all.push(match units::number_and_unit(nominal) {
                Ok((_, unit)) => (
                    heading(&format!("${name}"), &unit),
                    numbers(&|own| units::number_in(own.drawn.get(index)?, &unit).ok()),
                ),
                Err(_) => (format!("${name}"), texts(&|own| own.drawn.get(index).cloned().unwrap_or_default())),
            });
        }
        all.push(("outcome".into(), texts(&|own| own.ending.name().into())));
        all.push(("passed".into(), flags(&|own| own.passed)));
        for (index, (name, kind)) in self.measures().enumerate() {
            all.push((heading(name, Kind::unit(kind)), numbers(&|own| own.measures[index])));
        }
        for (index, (name, kind, _)) in self.checks().enumerate() {
            all.push((format!("passed {name}"), flags(&|own| own.checks[index].0)));
            all.push((heading(&format!("margin of {name}"), kind.unit()), numbers(&|own| own.checks[index].1)));
        }
        all.push(("failure".into(), texts(&|own| own.failure.clone())));
        // Two checks may have one name.
        for index in 0..all.len() {
            while all[..index].iter().any(|own| own.0 == all[index].0) {
                all[index].0.push('\'');
            }
        }
        all
    }
}
