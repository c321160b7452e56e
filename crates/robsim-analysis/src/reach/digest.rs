//! Reach as people read it.

use robsim_base::display::{brief, count};
use robsim_base::units::Kind;
use robsim_scenario::write::number;

use super::summary::{BasePlace, MEASURES, Reach};
use crate::tables::{Cell, Digest, Paste, Table, quantity, text};

fn rounded(value: Option<f64>) -> Cell {
    Cell::Rounded(value, "", 3)
}

impl Reach {
    pub fn digest(&self) -> Digest {
        let mut tables = vec![self.target_table(), self.extent_table(), self.measure_table()];
        tables.retain(|table| !table.rows.is_empty());
        Digest {
            title: self.title.clone(),
            analysis: "Where the tool can go, within the joints' limits and touching nothing",
            passed: self.passed,
            has_reservations: false,
            verdict: self.verdict(),
            failures: self.failures.clone(),
            assumptions: self.assumptions.clone(),
            warnings: self.warnings.clone(),
            tables,
            decisions: Vec::new(),
            paste: self.base.map(|own| self.paste(own)),
        }
    }

    fn verdict(&self) -> String {
        let size = match self.volume {
            _ if self.extent.is_none() => return "Failed: the tool can be nowhere.".into(),
            0.0 => "The envelope is a surface or a curve, and has no volume.".into(),
            volume => format!(
                "The envelope holds {} m³, within {:.2} %.",
                brief(volume),
                100.0 * self.volume_error / volume + 0.005
            ),
        };
        match (self.targets.len(), self.targets.values().filter(|own| own.reachable).count()) {
            (0, _) => size,
            (1, 1) => format!("Passed: the target is reached. {size}"),
            (all, reached) if all == reached => format!("Passed: all {all} targets are reached. {size}"),
            (all, reached) => format!("Failed: {reached} of {} reached. {size}", count(all, "target")),
        }
    }

    fn target_table(&self) -> Table {
        let rows = self.targets.iter().map(|(name, own)| {
            let words = [text(name), text(if own.reachable { "reached" } else { "NOT REACHED" })];
            let position = own.position.map(|own| quantity(own, Kind::Length));
            let measures = [rounded(own.dexterity), rounded(own.singularity_margin), quantity(own.payload, Kind::Mass)];
            (words.into_iter().chain(position).chain(measures).collect(), !own.reachable)
        });
        let labels = ["Target", "Result", "x", "y", "z", MEASURES[0].1, MEASURES[1].1, MEASURES[2].1];
        Table::new(
            "Targets".into(),
            "The figures are those of the most dexterous of up to 16 poses, or of another if only that has a way to it.",
            &labels,
            rows.collect(),
        )
    }

    fn extent_table(&self) -> Table {
        let rows = self.extent.iter().flatten().zip(["least", "greatest"]);
        let rows = rows.map(|(corner, name)| {
            ([text(name)].into_iter().chain(corner.map(|own| Cell::Rounded(Some(own), "m", 3))).collect(), false)
        });
        Table::new(
            format!("How far {} of {} gets", self.tool, self.robot),
            "In the world's axes.",
            &["End", "x", "y", "z"],
            rows.collect(),
        )
    }

    fn measure_table(&self) -> Table {
        let spreads = [self.dexterity, self.singularity_margin, self.payload].into_iter().zip(MEASURES);
        let rows = spreads.filter_map(|(spread, (_, title, kind))| {
            let values = spread
                .map(|own| [own.least, own.median, own.greatest])?
                .map(|own| rounded(Some(own).filter(|own| own.is_finite())));
            let name = if kind == Kind::Number { title.into() } else { format!("{title} in {}", kind.unit()) };
            Some(([text(&name)].into_iter().chain(values).collect(), false))
        });
        let note = format!(
            "Of the best pose that was found in each cell of {}. At a singularity the first two are zero.",
            Kind::Length.show(self.cell)
        );
        Table::new("Over the envelope".into(), &note, &["Measure", "Least", "Median", "Greatest"], rows.collect())
    }

    fn paste(&self, place: BasePlace) -> Paste {
        let list = |values: &[f64]| {
            values.iter().map(|own| number((own * 1e9).round() / 1e9 + 0.0)).collect::<Vec<_>>().join(", ")
        };
        let turn = match place.quaternion {
            [x, y, ..] if x.hypot(y) > 1e-9 => format!(", quaternion = [{}]", list(&place.quaternion)),
            _ if place.yaw == 0.0 => String::new(),
            _ => format!(", rpy = [0, 0, \"{} deg\"]", list(&[place.yaw.to_degrees()])),
        };
        let now = place.present_dexterity.map_or(String::new(), |own| format!(" and about {own:.2}"));
        Paste {
            title: "A place for the base",
            heading: format!(
                "From here {} can be at {} of {}, with a dexterity of {:.3} at least, where it now has {}{now}. No path from there was checked, so run the job again with this in its table:",
                self.robot,
                place.targets,
                count(self.targets.len(), "target"),
                place.dexterity,
                place.present_targets
            ),
            toml: format!("base = {{ position = [{}]{turn} }}\n", list(&place.position)),
        }
    }
}
