//! Where an arm will be once all that was sent has been done: where it was last seen, plus what the controls have asked
//! for since (Smith's predictor). It knows only what the operator's side does, so nothing of contact or of the loops.

use robsim_base::Pose;
use robsim_sim::{Block, Ports, Radio, Schedule, Signal, Stop, Time};

use super::singularity::allowed_share;
use super::station::joint_rate;
use super::{Guidance, LAG, Orders, RemoteArm};
use crate::laws::tool_space::{ToolSpace, turned};

#[derive(Clone)]
pub struct Predictor {
    name: String,
    arm: RemoteArm,
    /// The joints' commands as they have arrived, and the prediction.
    signals: [Signal; 2],
    down: Radio,
    /// From a control to the motion.
    lead: Time,
    space: ToolSpace<f64>,
    /// All that has been asked of each joint, at each of the last periods.
    sums: Vec<Vec<f64>>,
    rates: Vec<f64>,
    slope: Vec<f64>,
    /// As far as the operator knows. That of the start needs no link.
    mode: f64,
}

impl Predictor {
    pub fn new(arm: &RemoteArm, signals: [Signal; 2], [up, down]: &[Radio; 2]) -> Self {
        let (lead, rates) = (up.delay + Time(up.jitter.0 / 2) + Time::from_seconds(LAG), vec![0.0; arm.joints.len()]);
        let sums = vec![rates.clone(); down.backlog() + (lead.0 / down.period.0) as usize + 1];
        let (name, space) =
            (format!("the prediction of `{}`", arm.name), ToolSpace::new(&arm.model, arm.steers_orientation));
        Self {
            name,
            arm: arm.clone(),
            signals,
            down: down.clone(),
            lead,
            space,
            sums,
            slope: rates.clone(),
            rates,
            mode: 0.0,
        }
    }

    fn slot(&self, time: Time) -> usize {
        (time.0 / self.down.period.0) as usize % self.sums.len()
    }
}

impl Block for Predictor {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        let inputs = self.arm.controls[0]
            .all()
            .into_iter()
            .chain([self.signals[0], self.arm.guidance[0], self.arm.guidance[1], self.arm.orders])
            .collect();
        Ports { inputs, outputs: vec![self.signals[1]], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.down.period)
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let ([seen, predicted], arm, controls) = (self.signals, &self.arm, &self.arm.controls[0]);
        let sent = self.down.newest(now).unwrap_or(now - self.down.delay - self.down.jitter);
        let [then, last, next] = [sent - self.lead, now, now + self.down.period].map(|own| self.slot(own));
        for joint in 0..seen.width {
            row[predicted.start + joint] = row[seen.start + joint] + self.sums[last][joint] - self.sums[then][joint];
            self.rates[joint] = joint_rate(arm, controls, (joint, row[predicted.start + joint]), row);
        }
        let x_world_model = arm.frames.x_world_model(row);
        let tool: Pose = x_world_model * self.space.motion(&row[predicted.range()], &self.rates).0;
        let task = Orders::read(&row[arm.orders.range()]).task_axes.to_matrix();
        let twist = controls.twist(row, &arm.frames, [tool.rotation, task], arm.speeds);
        if twist != [0.0; 6] {
            let twist = turned(&x_world_model.rotation.transpose(), twist);
            self.space.aim();
            self.space.resolve(twist, &mut self.rates);
            let share = allowed_share(&self.space, twist, &self.rates, &mut self.slope);
            self.rates.iter_mut().for_each(|own| *own *= share);
        }
        if now == Time::ZERO || self.down.newest(now).is_some() {
            self.mode = row[arm.guidance[usize::from(now > Time::ZERO)].start + Guidance::MODE];
        }
        let is_heard = self.mode > 0.0 || row[controls.takes_over.start] > 0.0;
        for (joint, rate) in self.rates.iter().enumerate() {
            let most = arm.joints[joint].speed * f64::from(is_heard);
            self.sums[next][joint] = self.sums[last][joint] + rate.clamp(-most, most) * self.down.period.seconds();
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
