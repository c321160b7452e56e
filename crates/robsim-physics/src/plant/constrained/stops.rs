//! The ends of joints' ranges, which are as good as rigid.

use robsim_base::Real;

use crate::actuator::Command;
use crate::plant::{Axis, Mover, Plant, PlantState};
use crate::solver::{Problem, Row};

impl<T: Real> Axis<T> {
    /// How far `q` is from the lower and the upper stop. An ideal actuator is free to go where it is commanded.
    fn clearances(&self, command: &Command<T>, q: f64) -> [f64; 2] {
        let [lower, upper] = self.stops;
        let (at, ahead) = (command.position.lane(0), command.velocity.lane(0).abs() * 0.01);
        match matches!(self.mover, Mover::Ideal) && command.drive.limp.lane(0) == 0.0 {
            true => [q - lower.min(at - ahead), upper.max(at + ahead) - q],
            false => [q - lower, upper - q],
        }
    }
}

/// In radians or metres.
const NEAR_STOP: f64 = 2e-3;

impl<T: Real> Plant<T> {
    /// At least the lanes on which [`Plant::respond_in`] would heed a stop.
    #[inline(always)]
    pub fn may_meet_stop(&self, state: &PlantState<T>) -> T::Mask {
        let mut found = T::everywhere(false);
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            let (q, v, [lower, upper]) = (state.q[axis.q], state.v[axis.v], axis.stops);
            let reach = T::of(NEAR_STOP) + T::of(3.0 * self.step) * v.abs();
            let is_near = (q - T::of(lower)).smaller(T::of(upper) - q).at_most(reach);
            found = found
                | match axis.mover {
                    Mover::Ideal => is_near & !(command.is_sound() & command.is_met_by(q, v)),
                    _ => is_near,
                };
        }
        found
    }

    /// Whether any joint could meet a stop within a step.
    pub(super) fn is_near_stop(&self, state: &PlantState<T>) -> bool {
        self.axes.iter().zip(&state.commands).any(|(axis, command)| {
            let (q, v) = (state.q[axis.q], state.v[axis.v]);
            let is_on_course = matches!(axis.mover, Mover::Ideal)
                && robsim_base::Mask::any(command.is_sound() & command.is_met_by(q, v));
            let reach = NEAR_STOP + 3.0 * self.step * v.lane(0).abs();
            !is_on_course && axis.clearances(command, q.lane(0)).into_iter().any(|own| own < reach)
        })
    }

    /// `q` is that of the middle of a part of length `h`. The problem has its masses.
    pub(super) fn add_stops(&self, state: &PlantState<T>, q: &[T], h: f64, problem: &mut Problem) {
        const NEAR: f64 = 0.05;
        /// A joint that is further beyond its stop comes back slowly, and not with a kick.
        const DEEPEST: f64 = 1e-6;
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            let (place, speed) = (self.mechanisms.of_coordinate[axis.v], state.v[axis.v].lane(0).abs());
            let stiffness = 1e12 * problem.masses.as_flattened().as_flattened()[place.row + place.column] * h;
            for (clearance, sign) in axis.clearances(command, q[axis.q].lane(0)).into_iter().zip([1.0, -1.0]) {
                if clearance < NEAR + 3.0 * h * speed {
                    let along = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
                    problem.add_column(place.velocity, along.map(|own| own * sign));
                    problem.rows.push(Row {
                        least: 0.0,
                        ..Row::spring(along, stiffness * (-clearance).min(DEEPEST), stiffness * h)
                    });
                    problem.close_couple([None, Some(place.node)], [0.0; 6]);
                }
            }
        }
    }
}
