//! The plots of contacts, pairs, closures and bolts.

use robsim_base::Diagnostic;

use super::Catalog;
use crate::sampling::Probe;

const MOST_BODIES: usize = 8;
const MOST_OTHERS: usize = 6;

impl Catalog<'_> {
    pub(super) fn add_contact(&mut self) -> Result<(), Diagnostic> {
        let (info, Some(contact)) = (&self.manifest.contact, &self.summary.contact) else { return Ok(()) };
        let found = |(body, stem): &(usize, String)| {
            Some((info.names.get(*body)?, stem.clone(), contact.bodies.get(&info.names[*body])?))
        };
        let touching: Vec<_> =
            info.bodies.iter().filter_map(found).filter(|own| self.summary.shows_loads_of(own.0)).collect();
        let mut plans = Vec::new();
        for (name, stem, _) in self.choose(&touching, MOST_BODIES, "bodies that touch", |own| own.2.force.peak) {
            plans.push(self.vector(&format!("Force on {name}"), &format!("{stem}/contact/f"), Probe::Value)?);
        }
        let others = [
            (&info.pairs, "pairs", &[("Distance", "distance"), ("Normal force", "normal_force")][..]),
            (&info.closures, "closures", &[("Force in closures", "reaction/force")]),
            (&info.bolts, "bolts", &[("Torque on bolts", "torque"), ("Preload", "preload")]),
        ];
        for (names, plural, parts) in others {
            let names = self.choose(names, MOST_OTHERS, plural, |_| 0.0);
            for (title, part) in parts {
                plans.extend(self.overlaid(title, names.iter().map(|&name| (name.clone(), format!("{name}/{part}")))));
            }
        }
        self.add_group("Contact".into(), "In world axes. In the 3D view, a red arrow is the force on a body.", plans);
        Ok(())
    }
}
