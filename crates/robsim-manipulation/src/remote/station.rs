//! Turns the operator's rates, and those of the loops, into joint commands.
//!
//! Its state is how far its commands are from the task's, so with nothing to do it passes those on exactly.

use std::array::from_fn;
use std::sync::Arc;

use robsim_base::{Pose, Vec3};
use robsim_sim::{Block, Ports, Schedule, Stop, Time};

use super::controls::ControlAxes;
use super::singularity::allowed_share;
use super::{ControlSignals, LAG, Mode, Orders, RemoteArm};
use crate::laws::tool_space::{Six, ToolSpace, halves, joined, turned};

#[derive(Clone)]
pub struct Station {
    arms: Arc<[RemoteArm]>,
    hands: Vec<Hand>,
    step: Time,
    relieves: bool,
}

/// What the station keeps of one arm. Six-vectors are at its tool, in the world's axes.
#[derive(Clone)]
struct Hand {
    space: ToolSpace<f64>,
    /// Of position, velocity and acceleration.
    offsets: [Vec<f64>; 3],
    orders: Orders,
    tool: Pose,
    /// What the operator and the loops of position ask for, before and after its lag.
    asked: Six<f64>,
    twist: Six<f64>,
    joint_rates: Vec<f64>,
    force: Six<f64>,
    /// The force as the step began.
    tare: Six<f64>,
    q: Vec<f64>,
    rates: Vec<f64>,
    slope: Vec<f64>,
    /// How much of its rates its limits allow.
    share: f64,
}

/// The rate that a control asks of a joint that is at `q`.
pub(super) fn joint_rate(arm: &RemoteArm, controls: &ControlSignals, (joint, q): (usize, f64), row: &[f64]) -> f64 {
    let (value, most) = (row[controls.joints.start + joint], |times: f64| {
        arm.joints[joint].speed.min(times * arm.speeds[1] * arm.model.joints[joint].unit)
    });
    match controls.chosen(row) {
        _ if !arm.model.joints[joint].is_driven => 0.0,
        ControlAxes::JointRates => value.clamp(-1.0, 1.0) * most(1.0),
        ControlAxes::JointGoals => ((value - q) / (4.0 * LAG)).clamp(-most(6.0), most(6.0)),
        _ => 0.0,
    }
}

/// The same motion, as it is at a point that is `shift` away.
fn shifted(twist: Six<f64>, shift: Vec3) -> Six<f64> {
    let [linear, angular] = halves(twist);
    joined(angular.cross_add(shift, linear), angular)
}

impl Hand {
    fn sense(&mut self, arm: &RemoteArm, now: Time, row: &mut [f64]) {
        let count = std::mem::replace(&mut self.orders, Orders::read(&row[arm.orders.range()])).count;
        if self.orders.absorbs {
            self.offsets[0].fill(0.0);
        }
        for ((q, joint), offset) in self.q.iter_mut().zip(&arm.joints).zip(&self.offsets[0]) {
            *q = row[joint.planned.position.start] + offset;
        }
        let x_world_model = arm.frames.x_world_model(row);
        // At time zero the sensor has yet to be read.
        if let Some([reading, found, _]) = arm.force.filter(|_| now > Time::ZERO) {
            self.force = turned(&x_world_model.rotation, self.space.outside_force(&self.q, &row[reading.range()]));
            found.write(row, &self.force);
        }
        self.tare = if count == self.orders.count { self.tare } else { self.force };
        self.tool = x_world_model * self.space.motion(&self.q, &self.offsets[1]).0;
    }

    /// What its operator and its step ask for, as a motion at the world's origin.
    fn wish(&self, arm: &RemoteArm, subject: Pose, row: &[f64]) -> Six<f64> {
        let (controls, Orders { mode, task_axes, twist, .. }) = (&arm.controls[1], self.orders);
        let flown = controls.twist(row, &arm.frames, [self.tool.rotation, task_axes.to_matrix()], arm.speeds);
        let flown = shifted(flown, -(subject * Vec3::from_slice(&row[controls.reference.range()])));
        let looped = shifted(twist, -subject.position);
        from_fn(|axis| looped[axis] + if mode == Mode::Automatic { 0.0 } else { flown[axis] })
    }

    /// Finds the joints' rates for `twist`, and the share of them that keeps within the limits.
    fn resolve(&mut self, arm: &RemoteArm, twist: Six<f64>, h: f64, row: &[f64]) {
        for (joint, own) in self.joint_rates.iter_mut().enumerate() {
            let asked = if self.orders.mode == Mode::Automatic {
                0.0
            } else {
                joint_rate(arm, &arm.controls[1], (joint, self.q[joint]), row)
            };
            *own = settled(*own, asked, h);
        }
        self.rates.copy_from_slice(&self.joint_rates);
        let mut allowed = 1.0;
        if twist != [0.0; 6] {
            let twist = turned(&arm.frames.x_world_model(row).rotation.transpose(), twist);
            self.space.aim();
            self.space.resolve(twist, &mut self.rates);
            allowed = allowed_share(&self.space, twist, &self.rates, &mut self.slope);
        }
        let share = |((rate, q), (joint, own)): ((&f64, &f64), (&super::RemoteJoint, &crate::laws::ModelJoint))| {
            let room = own.limits.map_or(f64::INFINITY, |ends| {
                ((ends[usize::from(*rate > 0.0)] - q) * rate.signum() - 1e-4 * own.unit).max(0.0)
            });
            let most = joint.speed.min((joint.acceleration * room).sqrt()).min(room / LAG);
            if rate.abs() > most.max(1e-12) { most / rate.abs() } else { 1.0 }
        };
        self.share = self
            .rates
            .iter()
            .zip(&self.q)
            .zip(arm.joints.iter().zip(&arm.model.joints))
            .map(share)
            .fold(allowed, f64::min);
    }

    fn command(&mut self, arm: &RemoteArm, share: f64, h: f64, row: &mut [f64]) {
        /// A creep slower than this would only make the joints' friction chatter.
        const CREEP: f64 = 1e-6;
        let share = if self.rates.iter().all(|own| (share * own).abs() < CREEP) { 0.0 } else { share };
        let [_, speeds, accelerations] = &mut self.offsets;
        accelerations
            .iter_mut()
            .zip(self.rates.iter().zip(&*speeds))
            .for_each(|(own, (rate, speed))| *own = (share * rate - speed) / h);
        let excess = accelerations
            .iter()
            .zip(&arm.joints)
            .map(|(own, joint)| own.abs() / joint.acceleration)
            .fold(1.0, f64::max);
        accelerations.iter_mut().for_each(|own| *own /= excess);
        for (index, joint) in arm.joints.iter().enumerate().filter(|own| arm.model.joints[own.0].is_driven) {
            for ((signal, planned), offsets) in
                joint.command.all().into_iter().zip(joint.planned.read(row)).zip(&self.offsets)
            {
                row[signal.start] = planned + offsets[index];
            }
            row.copy_within(joint.planned.ahead.range(), joint.command.ahead.start);
        }
    }
}

/// One step of a lag. It ends at rest, rather than creep for ever.
fn settled(own: f64, asked: f64, h: f64) -> f64 {
    if (asked - own).abs() < 1e-9 { asked } else { own + (asked - own) * (h / LAG).min(1.0) }
}

impl Station {
    pub fn new(arms: &Arc<[RemoteArm]>, relieves: bool, step: Time) -> Self {
        let hand = |arm: &RemoteArm| {
            let (zeros, none) = (|| vec![0.0; arm.joints.len()], [0.0; 6]);
            Hand {
                space: ToolSpace::new(&arm.model, arm.steers_orientation),
                offsets: from_fn(|_| zeros()),
                orders: Orders::default(),
                tool: Pose::identity(),
                asked: none,
                twist: none,
                joint_rates: zeros(),
                force: none,
                tare: none,
                q: zeros(),
                rates: zeros(),
                slope: zeros(),
                share: 1.0,
            }
        };
        Self { arms: arms.clone(), hands: arms.iter().map(hand).collect(), step, relieves }
    }

    /// The arms that hold what `arm` holds, with itself. One that holds a body which is not flown stands alone.
    fn team(&self, arm: usize) -> impl Iterator<Item = usize> + Clone {
        let Orders { held, subject, .. } = self.hands[arm].orders;
        (0..self.hands.len())
            .filter(move |&own| own == arm || (held > 0 && subject.is_some() && self.hands[own].orders.held == held))
    }

    /// How the tool gives way: to the strain between the arms, and in a step that says so, to all outside force.
    fn give(&self, index: usize, row: &mut [f64]) -> Six<f64> {
        let (arm, hand, count) = (&self.arms[index], &self.hands[index], self.team(index).count() as f64);
        let Some([.., signal]) = arm.force.filter(|_| self.team(index).all(|own| self.arms[own].force.is_some()))
        else {
            return [0.0; 6];
        };
        let mean = |of: fn(&Hand) -> Six<f64>, axis: usize| {
            self.team(index).map(|own| of(&self.hands[own])[axis] / count).sum::<f64>()
        };
        let strain: Six<f64> = from_fn(|axis| hand.force[axis] - mean(|own| own.force, axis));
        signal.write(row, &strain);
        let levers =
            self.team(index).map(|own| (self.hands[own].tool.position - hand.tool.position).norm()).fold(0.0, f64::max);
        let stiffness = [arm.stiffness[0], arm.stiffness[1] + arm.stiffness[0] * levers * levers];
        let leader = self.team(index).map(|own| &self.hands[own].orders).find(|own| own.viscosity[0] > 0.0);
        from_fn(|axis| {
            let relief = f64::from(self.relieves) * strain[axis] / (arm.calm * stiffness[axis / 3]);
            let yielding = leader.map_or(0.0, |Orders { viscosity, push, .. }| {
                let outside = count * (mean(|own| own.force, axis) - mean(|own| own.tare, axis));
                // Two arms that turned each about its own tool would strain their load.
                if axis < 3 {
                    (outside + push.to_array()[axis]) / viscosity[0]
                } else {
                    f64::from(count == 1.0) * outside / viscosity[1]
                }
            });
            relief + yielding
        })
    }
}

impl Block for Station {
    fn name(&self) -> &str {
        "the teleoperation"
    }

    fn ports(&self) -> Ports {
        let mut ports = Ports::default();
        for arm in &*self.arms {
            let frames = arm.frames.base.into_iter().chain(arm.frames.camera.into_iter().flatten());
            ports.inputs.extend(
                arm.controls[1].all().into_iter().chain(frames).chain([arm.orders]).chain(arm.force.map(|own| own[0])),
            );
            ports.inputs.extend(arm.joints.iter().flat_map(|own| own.planned.all()));
            let flown = arm.joints.iter().zip(&arm.model.joints).filter(|own| own.1.is_driven);
            ports.outputs.extend(
                flown.flat_map(|own| own.0.command.all()).chain(arm.force.into_iter().flat_map(|own| [own[1], own[2]])),
            );
            ports.state_outputs.push(arm.offsets);
        }
        ports
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn advance(&mut self, _: Time, _: &[f64]) -> Result<(), Stop> {
        let h = self.step.seconds();
        for [positions, speeds, accelerations] in self.hands.iter_mut().map(|own| &mut own.offsets) {
            for ((position, speed), acceleration) in positions.iter_mut().zip(speeds).zip(&*accelerations) {
                (*position, *speed) = (*position + h * (*speed + 0.5 * h * acceleration), *speed + h * acceleration);
                *speed = if speed.abs() < 1e-15 { 0.0 } else { *speed };
            }
        }
        Ok(())
    }

    fn publish(&mut self, row: &mut [f64]) {
        self.arms.iter().zip(&self.hands).for_each(|(arm, hand)| arm.offsets.write(row, &hand.offsets[0]));
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (arms, h) = (self.arms.clone(), self.step.seconds());
        self.hands.iter_mut().zip(&*arms).for_each(|(hand, arm)| hand.sense(arm, now, row));
        for (hand, arm) in self.hands.iter_mut().zip(&*arms) {
            hand.asked = hand.wish(arm, hand.orders.subject.unwrap_or(hand.tool), row);
        }
        for (index, arm) in arms.iter().enumerate() {
            let asked: Six<f64> = from_fn(|axis| self.team(index).map(|own| self.hands[own].asked[axis]).sum());
            let (give, hand) = (self.give(index, row), &mut self.hands[index]);
            hand.twist = from_fn(|axis| settled(hand.twist[axis], asked[axis], h));
            let own = shifted(hand.twist, hand.tool.position);
            hand.resolve(arm, from_fn(|axis| own[axis] + give[axis]), h, row);
        }
        for (index, arm) in arms.iter().enumerate() {
            let share = self.team(index).map(|own| self.hands[own].share).fold(1.0, f64::min);
            self.hands[index].command(arm, share, h, row);
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
