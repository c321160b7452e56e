//! The laws that give each joint of an arm an effort.

use std::array::from_fn;
use std::sync::Arc;

use robsim_base::{Mat3, Real, blend, reads_alike};
use robsim_control::dense::{add_transposed, multiply};
use robsim_dynamics::add_friction;
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::feedback::{Feedback, Reader};
use super::payload::{Load, Wanted};
use super::tool_space::{Six, ToolSpace, gap, halves, joined, turned};
use super::{ArmModel, Regulator};
use crate::CommandSignals;

#[derive(Clone, Debug)]
pub enum EffortLaw {
    Gravity,
    /// For each joint: the acceleration for a unit of error, of its integral and of its rate.
    ComputedTorque(Vec<[f64; 3]>),
    Lqr(Regulator),
    Tool(ToolLaw),
    /// The rates of learning are those of the mass, its moment and the inertia.
    Adaptive {
        bandwidth: f64,
        rates: [f64; 3],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct ToolLaw {
    /// The acceleration for a unit of error and of its rate: of the tool, and of the joints within its null space.
    pub gains: [f64; 2],
    pub steers_orientation: bool,
    pub in_tool_axes: bool,
    pub yielding: Yielding,
}

#[derive(Clone, Copy, Debug)]
pub enum Yielding {
    /// Operational-space control.
    No,
    Impedance {
        stiffness: [f64; 6],
        viscosity: [f64; 6],
    },
    /// Along the axes that have one, the tool exerts this force. Its error is integrated at `rate`.
    Hybrid {
        force: [Option<f64>; 6],
        rate: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct JointPorts {
    pub feedback: Feedback,
    /// A passive joint has none.
    pub command: Option<CommandSignals>,
    pub effort: Option<Signal>,
}

#[derive(Clone, Debug)]
pub struct EffortPorts {
    pub joints: Vec<JointPorts>,
    pub sensor: Option<Signal>,
    /// What the law has found out: the outside force, or the payload's mass.
    pub finding: Option<Signal>,
}

#[derive(Clone)]
pub struct EffortBlock<T = f64> {
    law: Arc<EffortLaw>,
    ports: Arc<EffortPorts>,
    period: Time,
    space: ToolSpace<T>,
    readers: Vec<Reader<T>>,
    /// Of each joint's error, and of the force's.
    integrals: (Vec<T>, Six<T>),
    load: Load<T>,
    /// Positions and velocities as measured, and with accelerations as commanded.
    actual: [Vec<T>; 2],
    wanted: [Vec<T>; 3],
    a: Vec<T>,
    tau: Vec<T>,
    spare: [Vec<T>; 2],
}

blend!(EffortBlock { space, readers }
    equal { period }
    but { law, ports, integrals, load, actual, wanted, a, tau, spare }
    if |own, other| reads_alike(&(&own.law, &own.ports), &(&other.law, &other.ports)));

impl<T: Real> EffortBlock<T> {
    pub fn new(law: &Arc<EffortLaw>, model: &Arc<ArmModel>, ports: EffortPorts, period: Time) -> Self {
        let zeros = || vec![T::zero(); model.joints.len()];
        Self {
            law: law.clone(),
            period,
            space: ToolSpace::new(model, matches!(**law, EffortLaw::Tool(own) if own.steers_orientation)),
            readers: ports.joints.iter().map(|own| Reader::new(own.feedback, period)).collect(),
            ports: Arc::new(ports),
            integrals: (zeros(), [T::zero(); 6]),
            load: Load::none(),
            actual: from_fn(|_| zeros()),
            wanted: from_fn(|_| zeros()),
            a: zeros(),
            tau: zeros(),
            spare: from_fn(|_| zeros()),
        }
    }

    /// A passive joint is wanted where it is. Only a regulator has a place for it.
    fn read(&mut self, row: &[T]) {
        for (index, (own, reader)) in self.ports.joints.iter().zip(&mut self.readers).enumerate() {
            let command = own.command.map(|command| command.read(row));
            let [position, speed] = reader.read(row, command.map_or(T::zero(), |own| own[1]));
            let free = match *self.law {
                EffortLaw::Lqr(_) => [T::of(self.space.model.joints[index].start), T::zero(), T::zero()],
                _ => [position, speed, T::zero()],
            };
            (self.actual[0][index], self.actual[1][index]) = (position, speed);
            self.wanted.iter_mut().zip(command.unwrap_or(free)).for_each(|(all, value)| all[index] = value);
        }
    }

    /// Puts into `a` the commanded accelerations, with what `gains` make of each driven joint's errors.
    fn correct(&mut self, gains: impl Fn(usize) -> [f64; 3]) {
        let ([q, v], [wanted_q, wanted_v, wanted_a]) = (&self.actual, &self.wanted);
        for (index, joint) in self.space.model.joints.iter().enumerate() {
            let ([kp, ki, kd], error) =
                (if joint.is_driven { gains(index) } else { [0.0; 3] }, wanted_q[index] - q[index]);
            self.a[index] = wanted_a[index]
                + T::of(kp) * error
                + self.integrals.0[index]
                + T::of(kd) * (wanted_v[index] - v[index]);
            self.integrals.0[index] += T::of(ki * self.period.seconds()) * error;
        }
    }

    fn regulate(&mut self, Regulator { moving, gain, .. }: &Regulator) {
        let [q, v, a] = &self.wanted;
        self.space.efforts(q, Some(v), Some(a), &mut self.tau);
        let driven = self.space.model.joints.iter().zip(&mut self.tau).filter(|(joint, _)| joint.is_driven);
        for (row, (_, effort)) in driven.enumerate() {
            let errors = (0..2).flat_map(|order| moving.iter().map(move |&own| (order, own)));
            for (column, (order, own)) in errors.enumerate() {
                *effort += T::of(gain[(row, column)]) * (self.wanted[order][own] - self.actual[order][own]);
            }
        }
    }

    fn steer_tool(&mut self, law: ToolLaw, outside: Option<Six<T>>) {
        let ([kp, kd], zero) = (law.gains.map(T::of), T::zero());
        self.correct(|_| [law.gains[0], 0.0, law.gains[1]]);
        let (space, [q, v], [wanted_q, wanted_v, wanted_a]) = (&mut self.space, &self.actual, &self.wanted);
        let (goal, goal_twist) = space.motion(wanted_q, wanted_v);
        let ahead = space.acceleration(&goal, [wanted_q, wanted_v, wanted_a]);
        let (pose, twist) = space.motion(q, v);
        space.aim();
        let axes = if law.in_tool_axes { goal.rotation } else { Mat3::identity() };
        let [error, goal_twist, twist, ahead, so_far, outside] = [
            gap(&pose, &goal),
            goal_twist,
            twist,
            ahead,
            space.acceleration(&pose, [q, v, &self.a]),
            outside.unwrap_or([zero; 6]),
        ]
        .map(|own| turned(&axes.transpose(), own));
        let (mut more, mut force) = ([zero; 6], [zero; 6]);
        for axis in 0..if law.steers_orientation { 6 } else { 3 } {
            let (slip, integral) = (goal_twist[axis] - twist[axis], &mut self.integrals.1[axis]);
            let tracking = ahead[axis] + kp * error[axis] + kd * slip;
            (more[axis], force[axis]) = match law.yielding {
                Yielding::Impedance { stiffness, viscosity } => {
                    (ahead[axis], T::of(stiffness[axis]) * error[axis] + T::of(viscosity[axis]) * slip)
                }
                Yielding::Hybrid { force, rate } if force[axis].is_some() => {
                    let wanted = T::of(force[axis].unwrap_or(0.0));
                    // Out of contact the integral would grow for good, and the tool would strike.
                    let most = (wanted.abs() + outside[axis].abs()) * T::of(0.5) + T::of(1e-9);
                    let before = std::mem::replace(
                        integral,
                        (*integral + T::of(rate * self.period.seconds()) * (wanted + outside[axis])).within(most),
                    );
                    (-kd * twist[axis], wanted + before)
                }
                _ => (tracking, zero),
            };
            more[axis] -= so_far[axis];
        }
        space.resolve(turned(&axes, more), &mut self.a);
        space.efforts(q, Some(v), Some(&self.a), &mut self.tau);
        add_transposed(&space.jacobian, &turned(&axes, force), &mut self.tau);
    }

    fn adapt(&mut self, bandwidth: f64, rates: [f64; 3]) {
        self.correct(|_| [bandwidth * bandwidth, 0.0, 2.0 * bandwidth]);
        let (space, [q, v], [speeds, efforts]) = (&mut self.space, &self.actual, &mut self.spare);
        let slip = |own: usize| v[own] - self.wanted[1][own] + T::of(bandwidth) * (q[own] - self.wanted[0][own]);
        speeds.iter_mut().enumerate().for_each(|(index, own)| *own = slip(index));
        let (pose, _) = space.motion(q, v);
        space.aim();
        let mut tool_slip = [T::zero(); 6];
        multiply(&space.jacobian, speeds, &mut tool_slip);
        speeds.iter_mut().for_each(|own| *own = *own * T::of(0.5));
        let apart = space.efforts(q, Some(speeds), None, efforts);
        speeds.iter_mut().zip(v).for_each(|(own, &speed)| *own = speed - *own);
        let together = space.efforts(q, Some(speeds), Some(&self.a), &mut self.tau);
        let weight = space.efforts(q, None, None, speeds);
        self.tau
            .iter_mut()
            .zip(efforts.iter().zip(&*speeds))
            .for_each(|(own, (&apart, &weight))| *own += weight - apart);
        let wanted = Wanted {
            linear: together[0] - apart[0] + weight[0],
            angular: together[1] - apart[1],
            spins: [together[2], apart[2]],
        };
        let [force, torque] = self.load.wrench(&wanted);
        add_transposed(&space.jacobian, &turned(&pose.rotation, joined(force, torque)), &mut self.tau);
        let steps = rates.map(|rate| T::of(rate * self.period.seconds()));
        self.load.learn(&wanted, halves(turned(&pose.rotation.transpose(), tool_slip)), steps);
    }
}

impl<T: Real> Block<T> for EffortBlock<T> {
    fn name(&self) -> &str {
        "the arm's law"
    }

    fn ports(&self) -> Ports {
        let EffortPorts { joints, sensor, finding } = &*self.ports;
        let inputs = joints
            .iter()
            .flat_map(|own| own.feedback.signals().chain(own.command.into_iter().flat_map(|own| own.all())));
        let outputs = joints.iter().filter_map(|own| own.effort).chain(*finding).collect();
        Ports { inputs: inputs.chain(*sensor).collect(), outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        for (index, (own, reader)) in self.ports.joints.iter().zip(&mut self.readers).enumerate() {
            let near = own.effort.unwrap_or(own.feedback.position.signal);
            reader.visit(near, visit);
            if matches!(&*self.law, EffortLaw::ComputedTorque(gains) if gains[index][1] != 0.0) {
                visit(StateName(near.start, "integral", None), &mut self.integrals.0[index]);
            }
        }
        match (&*self.law, self.ports.finding) {
            (EffortLaw::Adaptive { .. }, Some(mass)) => self.load.visit(mass.start, visit),
            (_, Some(force)) => force
                .range()
                .zip(&mut self.integrals.1)
                .for_each(|(place, own)| visit(StateName(place, "integral", None), own)),
            _ => {}
        }
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        self.read(row);
        // At time zero the sensor has yet to be read.
        let sensor = self.ports.sensor.filter(|_| now > Time::ZERO);
        let outside = sensor.map(|own| self.space.outside_force(&self.actual[0], &row[own.range()]));
        let law = self.law.clone();
        match &*law {
            EffortLaw::Gravity => _ = self.space.efforts(&self.actual[0], None, None, &mut self.tau),
            EffortLaw::ComputedTorque(gains) => {
                self.correct(|joint| gains[joint]);
                self.space.efforts(&self.actual[0], Some(&self.actual[1]), Some(&self.a), &mut self.tau);
            }
            EffortLaw::Lqr(regulator) => self.regulate(regulator),
            EffortLaw::Tool(own) => self.steer_tool(*own, outside),
            EffortLaw::Adaptive { bandwidth, rates } => self.adapt(*bandwidth, *rates),
        }
        // At the commanded velocity, since cancelling the friction that is measured can feed a swing.
        if !matches!(*law, EffortLaw::Gravity) {
            add_friction(self.space.tree(), &self.wanted[1], 1.0, &mut self.tau);
        }
        for (own, &effort) in self.ports.joints.iter().zip(&self.tau) {
            own.effort.into_iter().for_each(|signal| row[signal.start] = effort);
        }
        match (self.ports.finding, outside) {
            (Some(force), Some(outside)) => force.write(row, &outside),
            (Some(mass), None) if mass.width == 1 => row[mass.start] = self.load.mass + T::of(self.space.model.payload),
            _ => {}
        }
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        robsim_sim::take_lane(self, other, lane)
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
