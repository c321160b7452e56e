//! Resolved-rate control, with goals in the null space, and admittance control on top of it.
//!
//! Its state is how far its commands are from the task's, so with nothing to do it passes those on exactly.

use std::array::from_fn;
use std::sync::Arc;

use robsim_base::{Mat3, Pose, Quat, Real};
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::ArmModel;
use super::insertion::{Insertion, Nudge};
use super::tool_space::{Six, ToolSpace, gap, halves, turned};
use crate::CommandSignals;

#[derive(Clone, Debug)]
pub struct MotionLaw {
    /// The rate at which the tool's error is made up.
    pub bandwidth: f64,
    pub steers_orientation: bool,
    pub null_space: NullSpace,
    pub admittance: Option<Admittance>,
    /// For insertions, if it does them: the time in which a force is let off.
    pub calm: Option<f64>,
}

/// What the joints do with the freedom that the tool leaves them. With no goal, they keep to the task's own.
#[derive(Clone, Debug, Default)]
pub struct NullSpace {
    pub rate: f64,
    /// Coordinates, and where they should be.
    pub posture: Vec<(usize, f64)>,
    pub avoids_limits: bool,
    pub avoids_singularities: bool,
}

/// The tool gives way to an outside force as this mass, damper and spring would. No mass means no giving way.
#[derive(Clone, Copy, Debug)]
pub struct Admittance {
    pub mass: [Option<f64>; 6],
    pub viscosity: [f64; 6],
    pub stiffness: [f64; 6],
    pub in_tool_axes: bool,
}

#[derive(Clone)]
pub struct Follower<T = f64> {
    law: Arc<MotionLaw>,
    /// For each joint: what the task says, and what is commanded if this law does that.
    joints: Arc<[(CommandSignals, Option<CommandSignals>)]>,
    /// The reading, and the outside force that is made of it.
    force: Option<[Signal; 2]>,
    insertion: Option<Signal>,
    period: Time,
    step: Time,
    space: ToolSpace<T>,
    /// Of position, velocity and acceleration, beyond the task's. Then the velocity that the null space's goals want.
    offsets: [Vec<T>; 4],
    /// How far the tool has given way, and how fast.
    give: [Six<T>; 2],
    nudge: Nudge<T>,
    spare: [Vec<T>; 2],
}

impl<T: Real> Follower<T> {
    pub fn new(
        law: &Arc<MotionLaw>,
        model: &Arc<ArmModel>,
        joints: Vec<(CommandSignals, Option<CommandSignals>)>,
        (force, insertion): (Option<[Signal; 2]>, Option<Signal>),
        [period, step]: [Time; 2],
    ) -> Self {
        let zeros = || vec![T::zero(); model.joints.len()];
        let (space, give) = (ToolSpace::new(model, law.steers_orientation), [[T::zero(); 6]; 2]);
        Self {
            law: law.clone(),
            joints: joints.into(),
            force,
            insertion,
            period,
            step,
            space,
            offsets: from_fn(|_| zeros()),
            give,
            nudge: Nudge::new(),
            spare: from_fn(|_| zeros()),
        }
    }

    /// By the implicit Euler method, which is stable for any mass.
    fn yield_to(&mut self, force: Six<T>, Admittance { mass, viscosity, stiffness, .. }: Admittance) {
        let (h, [shift, speed]) = (self.period.seconds(), &mut self.give);
        for (axis, mass) in mass.into_iter().enumerate().filter_map(|(axis, mass)| Some((axis, mass?))) {
            let pushed = force[axis] - T::of(stiffness[axis]) * shift[axis];
            speed[axis] = (T::of(mass) * speed[axis] + T::of(h) * pushed)
                / T::of(mass + h * (viscosity[axis] + h * stiffness[axis]));
            shift[axis] += T::of(h) * speed[axis];
        }
    }

    /// Moves the null space's velocity a step towards its goals, with the commanded positions in `spare`.
    fn pursue_goals(&mut self) {
        let (NullSpace { rate, posture, avoids_limits, avoids_singularities }, [q, wanted]) =
            (&self.law.null_space, &mut self.spare);
        let is_aimless = posture.is_empty() && !avoids_limits && !avoids_singularities;
        for (index, joint) in self.space.model.joints.iter().enumerate() {
            wanted[index] = if is_aimless { -self.offsets[0][index] } else { T::zero() };
            if let Some([lower, upper]) = joint.limits.filter(|[lower, upper]| *avoids_limits && upper > lower) {
                let out = (q[index] - T::of(0.5 * (lower + upper))) / T::of(0.5 * (upper - lower));
                wanted[index] -= out * out * out * T::of(joint.unit);
            }
        }
        posture.iter().for_each(|&(index, goal)| wanted[index] += T::of(goal) - q[index]);
        if *avoids_singularities {
            self.space.add_dexterity_slope(T::of(0.25), wanted);
        }
        // Four times as fast as the goals are pursued, which damps that pursuit critically.
        let share = T::of(-libm::expm1(-4.0 * rate * self.period.seconds()));
        for ((own, &wanted), joint) in self.offsets[3].iter_mut().zip(&*wanted).zip(&self.space.model.joints) {
            *own += share * (wanted * T::of(rate * f64::from(joint.is_driven)) - *own);
        }
    }

    fn sample(&mut self, now: Time, row: &mut [T]) {
        let ([q, v], tasks) = (&mut self.spare, self.joints.iter().map(|own| own.0.read(row)));
        tasks.zip(q.iter_mut().zip(v.iter_mut())).for_each(|(task, (q, v))| (*q, *v) = (task[0], task[1]));
        let (planned, planned_twist) = self.space.motion(q, v);
        q.iter_mut().zip(&self.offsets[0]).for_each(|(own, &offset)| *own += offset);
        let axes =
            if self.law.admittance.is_some_and(|own| own.in_tool_axes) { planned.rotation } else { Mat3::identity() };
        let given = turned(&axes, self.give[0]);
        // At time zero the sensor has yet to be read.
        if let Some([reading, found]) = self.force.filter(|_| now > Time::ZERO) {
            let force = self.space.outside_force(&self.spare[0], &row[reading.range()]);
            found.write(row, &force);
            if let Some((signal, calm)) = self.insertion.zip(self.law.calm) {
                let own = Insertion::read(&row[signal.range()], calm);
                self.nudge.follow(&own, (now, self.period.seconds()), (&planned, planned_twist), force);
            }
            self.law.admittance.into_iter().for_each(|own| self.yield_to(turned(&axes.transpose(), force), own));
        }
        let [shift, turn] = halves(from_fn(|axis| given[axis] + self.nudge.offset[axis]));
        let goal = Pose {
            position: planned.position + shift,
            rotation: Quat::from_rotation_vector(turn).to_matrix() * planned.rotation,
        };
        let [q, v] = &mut self.spare;
        v.iter_mut().zip(&self.offsets[3]).for_each(|(own, &offset)| *own += offset);
        let (pose, twist) = self.space.motion(q, v);
        self.space.aim();
        let (error, given) = (gap(&pose, &goal), turned(&axes, self.give[1]));
        let [_, speeds, accelerations, aimed] = &mut self.offsets;
        accelerations.copy_from_slice(aimed);
        let more = from_fn(|axis| {
            planned_twist[axis] + given[axis] + self.nudge.rate[axis] + T::of(self.law.bandwidth) * error[axis]
                - twist[axis]
        });
        self.space.resolve(more, accelerations);
        accelerations
            .iter_mut()
            .zip(&*speeds)
            .for_each(|(next, &speed)| *next = (*next - speed) / T::of(self.period.seconds()));
        self.pursue_goals();
    }
}

impl<T: Real> Block<T> for Follower<T> {
    fn name(&self) -> &str {
        "the law of the tool's motion"
    }

    fn ports(&self) -> Ports {
        let inputs = self
            .joints
            .iter()
            .flat_map(|own| own.0.all())
            .chain(self.force.map(|own| own[0]))
            .chain(self.insertion)
            .collect();
        let outputs =
            self.joints.iter().filter_map(|own| own.1).flat_map(|own| own.all()).chain(self.force.map(|own| own[1]));
        Ports { inputs, outputs: outputs.collect(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn sampling(&self) -> Option<[Time; 2]> {
        Some([self.period, Time::ZERO])
    }

    fn advance(&mut self, _: Time, _: &[T]) -> Result<(), Stop> {
        let (h, [positions, speeds, accelerations, _]) = (T::of(self.step.seconds()), &mut self.offsets);
        for ((position, speed), &acceleration) in positions.iter_mut().zip(speeds).zip(&*accelerations) {
            (*position, *speed) = (*position + h * (*speed + h * acceleration * T::of(0.5)), *speed + h * acceleration);
        }
        Ok(())
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        for (index, near) in
            self.joints.iter().enumerate().filter_map(|(index, own)| Some((index, own.1?.position.start)))
        {
            self.offsets
                .iter_mut()
                .enumerate()
                .for_each(|(order, all)| visit(StateName(near, "offset", Some(order)), &mut all[index]));
        }
        for (axis, near) in self.force.into_iter().flat_map(|own| own[1].range()).enumerate() {
            self.give
                .iter_mut()
                .enumerate()
                .for_each(|(order, all)| visit(StateName(near, "give", Some(order)), &mut all[axis]));
        }
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        if now.0.is_multiple_of(self.period.0) {
            self.sample(now, row);
        }
        for (index, (task, command)) in
            self.joints.iter().enumerate().filter_map(|(index, own)| Some((index, (own.0, own.1?))))
        {
            for ((signal, planned), offsets) in command.all().into_iter().zip(task.read(row)).zip(&self.offsets) {
                row[signal.start] = planned + offsets[index];
            }
            row.copy_within(task.ahead.range(), command.ahead.start);
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
