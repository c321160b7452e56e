//! How an operator has done.

use robsim_scenario::Manifest;
use robsim_scenario::manifest::StepInfo;
use robsim_sim::{Channel, SignalTable};

use crate::summary::{FlightSummary, Peak, RemoteSummary};

/// A touch that ends for less than this goes on.
const BOUNCE: f64 = 0.25;

struct Flight {
    robot: String,
    controls: Vec<Channel>,
    /// The sizes of the force and the torque on its tool, and of the strain's force.
    loads: Vec<(Channel, Peak)>,
    /// What each of its links touches, and with what force.
    links: Vec<[Channel; 2]>,
    last_touch: f64,
    found: FlightSummary,
}

pub(super) struct RemoteWatch(Vec<Flight>);

impl RemoteWatch {
    pub fn new(manifest: &Manifest, signals: &SignalTable) -> Self {
        let flight = |robot: &String| {
            let channel = |part: &str| signals.channel(&format!("{robot}/{part}")).ok();
            let stems = manifest.contact.bodies.iter().filter_map(|own| own.1.strip_prefix(robot)?.strip_prefix('/'));
            Flight {
                robot: robot.clone(),
                controls: signals.select(&format!("{robot}/controls/rates")).unwrap_or_default(),
                loads: ["force/force", "force/torque", "strain/force"]
                    .iter()
                    .filter_map(|own| Some((channel(&format!("tool/{own}"))?, Peak::default())))
                    .collect(),
                links: stems
                    .filter_map(|own| {
                        Some([channel(&format!("{own}/contact_with"))?, channel(&format!("{own}/contact/force"))?])
                    })
                    .collect(),
                last_touch: f64::NEG_INFINITY,
                found: FlightSummary::default(),
            }
        };
        // A trainer has its debrief.
        let robots =
            manifest.teleoperation.iter().flat_map(|all| all.robots().filter(|&own| all.trainer.as_ref() != Some(own)));
        let is_vehicle =
            |name: &&String| manifest.fleet.iter().flat_map(|own| &own.vehicles).any(|own| own.name == **name);
        Self(robots.filter(|own| !is_vehicle(own)).map(flight).collect())
    }

    pub fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        for Flight { controls, loads, links, last_touch, found, .. } in &mut self.0 {
            found.control_time += elapsed * f64::from(controls.iter().any(|own| own.value(row) != 0.0));
            loads.iter_mut().for_each(|(channel, peak)| _ = peak.observe(time, channel.value(row)));
            for [_, force] in links.iter().filter(|own| own[0].value(row) >= 0.0) {
                found.collisions += usize::from(time > std::mem::replace(last_touch, time) + BOUNCE);
                found.collision_force.observe(time, force.value(row));
            }
        }
    }

    pub fn finish(self, manifest: &Manifest, steps: &[StepInfo], has_ended: bool) -> Option<RemoteSummary> {
        let robots = self.0.into_iter().map(|Flight { robot, loads, found, .. }| {
            let [force, torque, strain] = [0, 1, 2].map(|own| loads.get(own).map(|own| own.1));
            (robot, FlightSummary { force, torque, strain, ..found })
        });
        let info = manifest.teleoperation.as_ref()?;
        let own = steps.iter().filter(|own| !own.is_errand).map(|own| own.end);
        let task_time = own.reduce(f64::max).filter(|_| has_ended);
        Some(RemoteSummary {
            modeled_operator: info.is_modelled,
            delay_up: info.delays[0],
            delay_down: info.delays[1],
            task_time,
            robots: robots.collect(),
        })
    }
}
