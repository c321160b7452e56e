//! A motor, a gear or a bearing: by its name in a catalogue, by its figures, or by both.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_model::{Bearing, Gear, JointKind, Motor, Part};

use super::friction;
use crate::catalogue::Catalogue;
use crate::robot_toml::figures;
use crate::toml_file::{Field, Table};

pub trait Described: Part + 'static {
    /// Beside its figures.
    const OTHER_KEYS: &[&str];

    /// Reads the other keys, and refuses figures that no real part has together.
    fn finish(&mut self, table: &Table, joint: JointKind);
    fn shelf(catalogue: &Catalogue) -> &Vec<Self>;
    fn shelf_mut(catalogue: &mut Catalogue) -> &mut Vec<Self>;

    fn keys() -> Vec<&'static str> {
        figures::keys::<Self>(&[&["name", "source"], Self::OTHER_KEYS].concat())
    }

    /// Changes what `table` gives.
    fn change(&mut self, table: &Table, joint: JointKind) {
        let label = self.label_mut();
        for (key, text) in [("name", &mut label.name), ("source", &mut label.source)] {
            *text = table.read(key, Field::as_word).unwrap_or(std::mem::take(text));
        }
        figures::read(table, joint, self);
        self.finish(table, joint);
    }
}

pub(super) fn read<P: Described>(field: &Field, joint: JointKind, catalogue: &Catalogue, part: &mut P) -> Option<()> {
    let find = |name: &Field| {
        if joint == JointKind::Prismatic && P::NOUN != "motor" {
            let fault = Diagnostic::error(format!("a {} from a catalogue turns, but this joint slides", P::NOUN));
            let remedy = "a slide has no bearing here, and its screw is given in place: gear = { lead = \"5 mm\", efficiency = 0.9 }";
            return name.refuse(fault.remedy(remedy));
        }
        name.take(catalogue.find::<P>(name.text()?)).cloned()
    };
    if field.is_text() {
        *part = if field.is("none") { P::default() } else { find(field)? };
        return Some(());
    }
    let table = field.table(&[&["part"], &P::keys()[..]].concat())?;
    if let Some(name) = table.get("part") {
        *part = find(&name)?;
    }
    let before = part.stated();
    part.change(&table, joint);
    // A maker's name must not stand over figures that are no longer the maker's.
    let is_changed =
        before.iter().any(|(old, value)| !part.stated().iter().any(|(new, own)| new.key == old.key && own == value));
    if is_changed && table.get("name").is_none() && !part.label().name.is_empty() {
        part.label_mut().name += " (changed)";
    }
    Some(())
}

/// Refuses the figure `key`, if it is stated to be below the one called `floor`.
fn not_below(table: &Table, (key, value): (&str, Option<f64>), (floor, least): (&str, Option<f64>)) {
    if value.is_some() && value < least {
        let field = table.get(key).or(table.get(floor)).unwrap_or(table.whole());
        field.note(
            Diagnostic::error(format!("`{key}` cannot be below `{floor}`")).remedy("check both, and their units"),
        );
    }
}

impl Described for Motor {
    const OTHER_KEYS: &[&str] = &["friction"];

    fn finish(&mut self, table: &Table, _: JointKind) {
        table.read("friction", |field| friction(field, JointKind::Revolute, &mut self.friction));
        not_below(
            table,
            ("peak_current", self.greatest_current()),
            ("continuous_current", self.greatest_rms_current()),
        );
        not_below(table, ("continuous_current", self.continuous_current), ("no_load_current", self.no_load_current));
        for (key, other) in [("back_emf", self.back_emf), ("speed_constant", self.speed_constant.map(f64::recip))] {
            if let Some((used, other)) =
                self.constant().zip(other).filter(|(used, other)| (other / used - 1.0).abs() > 0.05)
            {
                let [used, other] = [used, other].map(|constant| Kind::TorqueConstant.show(constant));
                let fault =
                    Diagnostic::warning(format!("`{key}` means a torque constant of {other}, but {used} is used"));
                let remedy =
                    "the two are one figure; for a brushless motor, take both between phases and at their peaks";
                table.get(key).unwrap_or(table.whole()).note(fault.remedy(remedy));
            }
        }
    }

    fn shelf(catalogue: &Catalogue) -> &Vec<Self> {
        &catalogue.motors
    }

    fn shelf_mut(catalogue: &mut Catalogue) -> &mut Vec<Self> {
        &mut catalogue.motors
    }
}

impl Described for Gear {
    const OTHER_KEYS: &[&str] = &["lead"];

    fn finish(&mut self, table: &Table, joint: JointKind) {
        match table.at_most_one(&["ratio", "lead"]) {
            Some(("lead", field)) if joint == JointKind::Prismatic => {
                self.ratio = field.positive(Kind::Length).map(|lead| std::f64::consts::TAU / lead.max(1e-15));
            }
            Some(("lead", field)) => field.note(Diagnostic::error("only the gear of a slide has a `lead`")),
            None if self.ratio.is_none() => _ = table.require("ratio", "100"),
            _ => {}
        }
        not_below(table, ("momentary_torque", self.momentary_torque), ("peak_torque", self.peak_torque));
        not_below(table, ("peak_torque", self.peak_torque), ("mean_torque", self.mean_torque));
        not_below(table, ("max_speed", self.max_speed), ("mean_speed", self.mean_speed));
    }

    fn shelf(catalogue: &Catalogue) -> &Vec<Self> {
        &catalogue.gears
    }

    fn shelf_mut(catalogue: &mut Catalogue) -> &mut Vec<Self> {
        &mut catalogue.gears
    }
}

impl Described for Bearing {
    const OTHER_KEYS: &[&str] = &[];

    fn finish(&mut self, table: &Table, joint: JointKind) {
        if joint == JointKind::Prismatic {
            let fault = Diagnostic::error("only the bearing of a hinge can be judged");
            table.whole().note(fault.remedy("leave it out: the loads on a slide's guide are listed all the same"));
        }
    }

    fn shelf(catalogue: &Catalogue) -> &Vec<Self> {
        &catalogue.bearings
    }

    fn shelf_mut(catalogue: &mut Catalogue) -> &mut Vec<Self> {
        &mut catalogue.bearings
    }
}
