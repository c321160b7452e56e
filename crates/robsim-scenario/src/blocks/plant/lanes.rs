//! The plants of several scenarios as one block, which works out only what is read.

use robsim_base::{Real, blend, reads_alike};
use robsim_physics::{Plant, PlantState};
use robsim_sim::{Ports, Signal};

use super::PlantBlock;
use crate::Scenario;
use crate::wiring::Wiring;
use crate::world::Measures;

#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// Of bases and tools.
    pub poses: bool,
    /// Totals, audits and deflections, and all of a free flyer.
    pub books: bool,
    pub accelerations: bool,
    pub rotors: bool,
    /// Reactions, and the insides of drives.
    pub reports: bool,
}

impl Needs {
    pub const ALL: Self = Self { poses: true, books: true, accelerations: true, rotors: true, reports: true };

    pub fn new(wiring: &Wiring, ports: &Ports, is_read: &dyn Fn(Signal) -> bool) -> Self {
        let any = |all: &mut dyn Iterator<Item = Signal>| Iterator::any(&mut &mut *all, is_read);
        let is_error = |own: &Signal| wiring.axes.iter().any(|axis| axis.drive.error == Some(*own));
        let reports = any(&mut ports.reports.iter().copied().filter(|own| !is_error(own)));
        let audits =
            wiring.audit.iter().flat_map(|own| own.energies.into_iter().chain(own.momenta.into_iter().flatten()));
        let bends = wiring.beams.iter().map(|own| own.2).chain(wiring.deflections.iter().map(|own| own.1));
        let books = !wiring.flyers.is_empty() || any(&mut audits.chain(bends).chain(wiring.totals.iter().copied()));
        Self {
            poses: any(&mut wiring.frames.iter().flat_map(|(_, own)| [own.position, own.quaternion, own.velocity])),
            accelerations: books || reports || any(&mut wiring.accelerations.iter().map(|own| own.signal)),
            rotors: any(&mut wiring
                .axes
                .iter()
                .flat_map(|own| &own.drive.motor)
                .flat_map(|own| [own.position, own.speed])),
            books,
            reports,
        }
    }
}

/// All that the block takes from its scenario as it runs.
fn constants(Scenario { world, wiring, .. }: &Scenario) -> impl std::fmt::Debug {
    let mimics: Vec<_> = wiring.positions.iter().filter(|own| (own.multiplier, own.offset) != (1.0, 0.0)).collect();
    let seats: Vec<_> = world
        .sensors
        .iter()
        .map(|own| (own.link, own.measures))
        .filter(|own| matches!(own.1, Measures::Inertial(_)))
        .collect();
    let flyers: Vec<_> = world.robots.iter().map(|own| &own.flyer).collect();
    (world.gravity, mimics, seats, flyers, &wiring.beams, &wiring.flyers)
}

fn is_alike(first: &Scenario, second: &Scenario) -> bool {
    let mut links = first.world.links.iter().zip(&second.world.links);
    first.signals() == second.signals()
        && links.all(|(ours, theirs)| ours.joint.x_joint_link == theirs.joint.x_joint_link)
        && reads_alike(&constants(first), &constants(second))
}

blend!(PlantBlock { plant, state }
    equal { limits, own_loads }
    but { scenario, places, around, ws, wrenches, spare_q, spare_v, audit, needs, is_watched, mishap }
    if |own, other| is_alike(&own.scenario, &other.scenario));

impl<T: Real> PlantBlock<T> {
    pub fn motion(&self) -> (&Plant<T>, &PlantState<T>) {
        (&self.plant, &self.state)
    }
}
