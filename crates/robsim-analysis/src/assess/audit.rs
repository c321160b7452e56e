//! Holds the energy and the momentum that are there against what has entered and left.

use robsim_base::Vec3;
use robsim_sim::{Channel, SignalTable};

use crate::summary::{Audit, Balance};

pub(super) struct Auditor {
    /// Kinetic, potential and stored; then supplied, lost and done from outside.
    energies: Vec<Channel>,
    /// The momentum, the impulse, and what the integrator has put back.
    momenta: Option<[usize; 3]>,
    /// What moves about within the free flyers, and is the measure of an error in their angular momentum.
    exchanged: Vec<Channel>,
    first: Option<([f64; 3], [Vec3; 2])>,
    audit: Audit,
}

impl Auditor {
    /// `None` for a run that has no such signals.
    pub fn new(signals: &SignalTable) -> Option<Self> {
        let names =
            ["kinetic_energy", "potential_energy", "stored_energy", "supplied_energy", "lost_energy", "outside_work"];
        let energies =
            names.iter().map(|name| signals.channel(&format!("world/{name}")).ok()).collect::<Option<_>>()?;
        let start = |name| {
            Some(signals.find(&format!("world/{name}")).ok()?.signal())
                .filter(|own| own.width == 6)
                .map(|own| own.start)
        };
        let momenta = (|| Some([start("momentum")?, start("impulse")?, start("restored_momentum")?]))();
        let exchanged = signals.select("*/base/momentum_to_store/norm").unwrap_or_default();
        Some(Self { energies, momenta, exchanged, first: None, audit: Audit::default() })
    }

    pub fn observe(&mut self, row: &[f64]) {
        let [kinetic, potential, stored, supplied, lost, outside] =
            std::array::from_fn(|index| self.energies[index].value(row));
        let halves = |start: usize| [0, 3].map(|offset| Vec3::from_slice(&row[start + offset..]));
        let [momentum, impulse, restored] = self.momenta.map(|starts| starts.map(halves)).unwrap_or_default();
        let (first_energies, first_momentum) = *self.first.get_or_insert(([kinetic, potential, stored], momentum));
        let changes = [kinetic - first_energies[0], potential - first_energies[1], stored - first_energies[2]];
        let (audit, change) = (&mut self.audit, changes.iter().sum::<f64>());
        (audit.supplied_energy, audit.lost_energy, audit.outside_work) = (supplied, lost, outside);
        audit.energy.add(
            change,
            change - (supplied + outside - lost),
            changes.into_iter().chain([supplied, lost, outside]),
        );
        let exchanged = self.exchanged.iter().map(|own| own.value(row)).fold(0.0, f64::max);
        for (half, balance) in [&mut audit.linear_momentum, &mut audit.angular_momentum]
            .into_iter()
            .enumerate()
            .filter(|_| self.momenta.is_some())
        {
            let change = momentum[half] - first_momentum[half];
            let in_play = [momentum[half].norm(), impulse[half].norm(), exchanged * half as f64];
            balance.get_or_insert_default().add(
                change.norm(),
                (change - impulse[half] - restored[half]).norm(),
                in_play,
            );
        }
    }

    pub fn finish(mut self, assumptions: &mut Vec<String>) -> Audit {
        const DOUBTFUL: f64 = 0.01;
        // With no push from outside, a linear momentum of nothing is no measure of its own error.
        self.audit
            .linear_momentum
            .iter_mut()
            .filter(|own| own.scale <= 10.0 * own.error)
            .for_each(|own| own.scale = 0.0);
        let balances = [Some(self.audit.energy), self.audit.angular_momentum];
        if balances.into_iter().flatten().any(|balance| balance.relative_error() > Some(DOUBTFUL)) {
            assumptions
                .push("The audit is out by more than 1 %, so these figures are in doubt: shorten `step`.".into());
        }
        self.audit
    }
}

impl Balance {
    fn add(&mut self, change: f64, error: f64, in_play: impl IntoIterator<Item = f64>) {
        let scale = in_play.into_iter().fold(self.scale, |scale, own| scale.max(own.abs()));
        *self = Self { change, error: self.error.max(error.abs()), scale };
    }
}
