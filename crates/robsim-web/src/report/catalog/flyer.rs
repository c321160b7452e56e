//! The plots of a free flyer's wheels and thrusters, and of the audit.

use robsim_base::Diagnostic;
use robsim_scenario::manifest::{RobotInfo, WheelInfo};

use super::Catalog;
use crate::chart::Bound;
use crate::report::figure::Plan;
use crate::sampling::Probe;

const MOST_WHEELS: usize = 6;
const MOST_THRUSTERS: usize = 12;

impl Catalog<'_> {
    pub(super) fn add_flyer(&mut self, robot: &RobotInfo) -> Result<(), Diagnostic> {
        let name = &robot.name;
        let Some(attitude) = self.summary.robots.get(name).and_then(|own| own.base.attitude.as_ref()) else {
            return Ok(());
        };
        let mut plans =
            vec![self.vector("Momentum to store", &format!("{name}/base/momentum_to_store/"), Probe::Value)?];
        let wheels = self.choose(&robot.wheels, MOST_WHEELS, &format!("wheels of `{name}`"), |_| 0.0);
        let limits: [fn(&WheelInfo) -> Option<f64>; 2] = [|wheel| wheel.momentum, |wheel| wheel.torque];
        for (part, limit) in ["momentum", "torque"].into_iter().zip(limits) {
            let paths = wheels.iter().map(|own| (own.name.clone(), format!("{name}/wheels/{}/{part}", own.name)));
            let bounds: Vec<Bound> =
                wheels.iter().copied().filter_map(limit).flat_map(|own| [-own, own]).map(Bound::limit).collect();
            let remark = if bounds.is_empty() { "" } else { "limits dashed" };
            let own = self.overlaid(&format!("Wheels' {part}"), paths).into_iter();
            plans.extend(own.map(|plan| Plan { bounds: bounds.clone(), remark: remark.into(), ..plan }));
        }
        let fired: Vec<_> = attitude.thrusters.iter().filter(|(_, own)| own.pulses > 0).collect();
        let fired =
            self.choose(&fired, MOST_THRUSTERS, &format!("thrusters of `{name}` that fired"), |(_, own)| own.impulse);
        let paths = fired.into_iter().map(|&(own, _)| (own.clone(), format!("{name}/thrusters/{own}/force")));
        plans.extend(self.overlaid("Thrust", paths));
        self.add_group(format!("Attitude of {name}"), "The momentum to store is in the base's axes.", plans);
        Ok(())
    }

    pub(super) fn add_audit(&mut self) {
        let Some(audit) = &self.summary.audit else { return };
        let mut changes = |title: &str, parts: &[(&str, &str)]| {
            let curves = parts.iter().filter_map(|&(label, path)| {
                let channel = self.signals.channel(&format!("world/{path}")).ok()?;
                Some((label.to_owned(), self.probes.add(Probe::Change(channel))))
            });
            Plan { title: title.into(), curves: curves.collect(), ..Plan::default() }
        };
        let mut plans = vec![
            changes(
                "Energy held",
                &[("kinetic", "kinetic_energy"), ("potential", "potential_energy"), ("stored", "stored_energy")],
            ),
            changes(
                "Energy passed",
                &[("supplied", "supplied_energy"), ("lost", "lost_energy"), ("from outside", "outside_work")],
            ),
        ];
        if audit.angular_momentum.is_some() {
            plans
                .push(changes("Angular momentum", &[("x", "momentum/lx"), ("y", "momentum/ly"), ("z", "momentum/lz")]));
        }
        plans.retain(|plan| !plan.curves.is_empty());
        self.add_group(
            "Audit".into(),
            "Each from its start. What is held is what was supplied or came from outside, less what was lost.",
            plans,
        );
    }
}
