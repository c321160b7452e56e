//! Which thrusters give a torque, and a force.
//!
//! The duties are the least, in squares, that give it with little net force. Each is its thruster's force and torque
//! times six prices, cut to between 0 and 1. So two that oppose each other never fire together.

use nalgebra::{Matrix6, Vector6};
use robsim_base::{Real, Vec3};
use robsim_sim::Signal;

#[derive(Clone, Copy, Debug)]
pub struct ThrusterPort {
    pub command: Signal,
    /// While it fires: in the base's axes, and about the centre of mass.
    pub force: Vec3,
    pub torque: Vec3,
    pub min_pulse: f64,
}

impl ThrusterPort {
    fn wrench(&self) -> [f64; 6] {
        [self.force.x, self.force.y, self.force.z, self.torque.x, self.torque.y, self.torque.z]
    }

    pub(crate) fn duty<T: Real>(&self, prices: &[T; 6]) -> T {
        dot(self.wrench(), prices).larger(T::zero()).smaller(T::one())
    }
}

fn dot<T: Real>(factors: [f64; 6], values: &[T; 6]) -> T {
    factors.into_iter().zip(values).fold(T::zero(), |sum, (factor, &value)| sum + T::of(factor) * value)
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    /// How much of each component may be missed for a unit of its price.
    slack: [f64; 6],
    /// What makes up for that in a force which is asked for. Along each axis, half of the thrusters push the right way.
    boost: [f64; 3],
    /// From what is missing to a change of the prices that never overshoots.
    steps: [[f64; 6]; 6],
}

impl Allocation {
    pub fn new(thrusters: &[ThrusterPort]) -> Self {
        /// Of force and of torque, beside what all thrusters have. A layout with no couples must push to turn.
        const SLACK: [f64; 2] = [0.15, 3e-5];
        let column = |own: &ThrusterPort| Vector6::from(own.wrench());
        let spread: Matrix6<f64> = thrusters.iter().map(|own| column(own) * column(own).transpose()).sum();
        let slack: [f64; 6] =
            std::array::from_fn(|index| SLACK[index / 3] * spread.diagonal().rows(index / 3 * 3, 3).sum() + 1e-30);
        let steps = (spread + Matrix6::from_diagonal(&slack.into())).try_inverse().unwrap_or_default().into();
        let boost = [0, 1, 2].map(|own| {
            if spread[(own, own)] > 1e-3 * slack[own] { 1.0 + 2.0 * slack[own] / spread[(own, own)] } else { 0.0 }
        });
        Self { slack, boost, steps }
    }

    pub fn prices<'a, T: Real>(
        &self,
        [force, torque]: [Vec3<T>; 2],
        all: impl Iterator<Item = &'a ThrusterPort> + Clone,
    ) -> [T; 6] {
        const ROUNDS: usize = 60;
        let [x, y, z] = [0, 1, 2].map(|own| force.to_array()[own] * T::of(self.boost[own]));
        let (wanted, mut prices) = ([x, y, z, torque.x, torque.y, torque.z], [T::zero(); 6]);
        for _ in 0..ROUNDS {
            let mut missing: [T; 6] =
                std::array::from_fn(|index| wanted[index] - T::of(self.slack[index]) * prices[index]);
            for own in all.clone() {
                let duty = own.duty(&prices);
                missing.iter_mut().zip(own.wrench()).for_each(|(left, part)| *left -= T::of(part) * duty);
            }
            prices = std::array::from_fn(|index| prices[index] + dot(self.steps[index], &missing));
        }
        prices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The force and the torque that result, and the sum of the duties.
    fn outcome(layout: &[([f64; 3], [f64; 3])], torque: Vec3) -> (Vec3, Vec3, f64) {
        let port = |&(place, force): &([f64; 3], [f64; 3])| ThrusterPort {
            command: Signal { start: 0, width: 1 },
            force: force.into(),
            torque: Vec3::from(place).cross(force.into()),
            min_pulse: 0.0,
        };
        let ports: Vec<ThrusterPort> = layout.iter().map(port).collect();
        let prices = Allocation::new(&ports).prices([Vec3::zero(), torque], ports.iter());
        ports.iter().fold(Default::default(), |(force, torque, sum): (Vec3, Vec3, f64), own| {
            let duty = own.duty(&prices);
            (force + own.force * duty, torque + own.torque * duty, sum + duty)
        })
    }

    #[test]
    fn couples_turn_with_no_net_force_and_no_waste() {
        let layout = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)].map(|(x, y)| ([x, 0.0, 0.0], [0.0, y, 0.0]));
        let (force, torque, duties) = outcome(&layout, Vec3::new(0.0, 0.0, 0.5));
        assert!(force.norm() < 1e-12 && (torque.z - 0.5).abs() < 1e-4 && (duties - 0.5).abs() < 1e-4);
    }

    #[test]
    fn four_that_all_push_one_way_still_give_the_torque() {
        let layout = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)].map(|(x, y)| ([x, y, -1.0], [0.0, 0.0, 1.0]));
        let wanted = Vec3::new(0.3, -0.1, 0.0);
        assert!((outcome(&layout, wanted).1 - wanted).norm() < 0.1 * wanted.norm());
    }
}
