//! The block that plays a plan into the joints' commands.

use std::sync::Arc;

use robsim_base::Real;
use robsim_motion::Setpoint;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::{Plan, Segment};

/// The inputs of one joint's actuator.
#[derive(Clone, Copy, Debug)]
pub struct CommandSignals {
    pub position: Signal,
    pub velocity: Signal,
    pub acceleration: Signal,
    /// Two numbers: what position and velocity will be one step on, beyond what constant acceleration gives.
    pub ahead: Signal,
}

impl CommandSignals {
    pub fn all(&self) -> [Signal; 4] {
        [self.position, self.velocity, self.acceleration, self.ahead]
    }

    /// Position, velocity and acceleration.
    pub fn read<T: Copy>(&self, row: &[T]) -> [T; 3] {
        [self.position, self.velocity, self.acceleration].map(|own| row[own.start])
    }
}

#[derive(Clone)]
pub struct TaskPlayer {
    plan: Arc<Plan>,
    /// By link.
    commands: Vec<Option<CommandSignals>>,
    /// Each is 1 while its job is on.
    jobs: Vec<Signal>,
    step: Time,
    /// How many starts and ends of segments have passed, and how many segments have had their last command.
    passed: usize,
    ended: usize,
}

impl TaskPlayer {
    pub fn new(plan: Arc<Plan>, commands: Vec<Option<CommandSignals>>, jobs: Vec<Signal>, step: Time) -> Self {
        Self { plan, commands, jobs, step, passed: 0, ended: 0 }
    }

    /// Commands the joints of `segment` as it has them at `elapsed`, or with `stop` holds them there.
    fn command<T: Real>(&self, segment: &Segment, elapsed: Time, stop: bool, row: &mut [T]) {
        let Some((joints, trajectory)) = &segment.motion else { return };
        let h = self.step.seconds();
        // The plan ended the segment no earlier than its motion, and so must the last sample.
        let seconds = |time: Time| {
            if segment.start + time >= segment.end { time.seconds().max(trajectory.duration) } else { time.seconds() }
        };
        let samples = trajectory.sample(seconds(elapsed)).zip(trajectory.sample(seconds(elapsed + self.step)));
        for (signals, (now, next)) in joints.iter().filter_map(|&joint| self.commands[joint]).zip(samples) {
            let (now, next) =
                if stop { (Setpoint::at_rest(now.position), Setpoint::at_rest(now.position)) } else { (now, next) };
            row[signals.position.start] = T::of(now.position);
            row[signals.velocity.start] = T::of(now.velocity);
            row[signals.acceleration.start] = T::of(now.acceleration);
            let coasting =
                (now.position + h * (now.velocity + h * now.acceleration * 0.5), now.velocity + h * now.acceleration);
            signals.ahead.write(row, &[next.position - coasting.0, next.velocity - coasting.1].map(T::of));
        }
    }
}

impl<T: Real> Block<T> for TaskPlayer {
    fn name(&self) -> &str {
        "the task"
    }

    fn ports(&self) -> Ports {
        let segments = &self.plan.segments;
        let joints = segments.iter().filter_map(|segment| segment.motion.as_ref()).flat_map(|(joints, _)| joints);
        let commands = joints.filter_map(|&joint| self.commands[joint]).flat_map(|own| own.all());
        let mut outputs: Vec<Signal> = commands.chain(self.jobs.iter().copied()).collect();
        outputs.sort_by_key(|signal| signal.start);
        outputs.dedup();
        Ports { outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        let segments = &self.plan.segments;
        while let Some(segment) =
            segments.get(self.passed / 2).filter(|own| [own.start, own.end][self.passed % 2] <= now)
        {
            if let Some((job, is_on)) = segment.switches[self.passed % 2] {
                row[self.jobs[job].start] = T::of(is_on.into());
            }
            self.passed += 1;
        }
        // A task that ends in motion keeps its last instant, so that a run which ends with it shows no jolt.
        let lingers = self.plan.final_jump.is_some() && now == self.plan.end();
        while let Some(segment) = segments.get(self.ended).filter(|segment| segment.end <= now) {
            if lingers && segment.end == now {
                break;
            }
            self.command(segment, segment.end - segment.start, true, row);
            self.ended += 1;
        }
        if let Some(segment) = segments.get(self.ended) {
            self.command(segment, now - segment.start, false, row);
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
