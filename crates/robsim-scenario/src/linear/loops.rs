//! The places at which a scenario's loops are broken.

use robsim_manipulation::laws::Feedback;
use robsim_model::Pid;
use robsim_sim::Signal;

use crate::Scenario;
use crate::blocks::feedback;
use crate::control::OwnBlock;

#[derive(Clone, Debug)]
pub struct Loop {
    pub path: String,
    pub place: usize,
    /// The robot and the joint whose drive it enters, with the places of that joint's command and position.
    pub joint: Option<([String; 2], [usize; 2])>,
    pub tunable: Option<Tunable>,
}

/// A loop that is all one plain PID controller's.
#[derive(Clone, Copy, Debug)]
pub struct Tunable {
    pub link: usize,
    pub pid: Pid,
    pub feedback: Feedback,
    pub period: f64,
    /// −1 where a positive output drives the joint backwards.
    pub sign: f64,
}

impl Scenario {
    /// Those that `[margins]` names or, with none, each controller's, each wheel's and each of the user's blocks'.
    pub fn loops(&self) -> Vec<Loop> {
        let (world, wiring) = (&self.world, &self.wiring);
        let closed = wiring.axes.iter().filter(|axis| world.links[axis.link].joint.drive.has_loop());
        let wheels = self.flyers().filter(|(robot, _)| robot.flyer.hold.is_some()).flat_map(|(_, own)| &own.wheels);
        let forces = world.laws.iter().filter_map(|law| Some(wiring.sensors[law.sensor?][1]));
        let is_beside_output = |own: &&Signal| !wiring.axes.iter().any(|axis| axis.control.effort == Some(**own));
        let usual = (closed.flat_map(|axis| [axis.drive.output, axis.control.speed]).flatten())
            .chain(wheels.map(|own| own.command).chain(forces))
            .chain(self.blocks.iter().flat_map(OwnBlock::outputs).filter(is_beside_output).copied());
        let mut places: Vec<usize> = Vec::new();
        for place in if self.margins.loops.is_empty() { usual.collect() } else { self.margins.loops.clone() }
            .into_iter()
            .flat_map(Signal::range)
        {
            places.extend((!places.contains(&place)).then_some(place));
        }
        places.into_iter().filter_map(|place| self.loop_at(place)).collect()
    }

    fn loop_at(&self, place: usize) -> Option<Loop> {
        let (world, axis) =
            (&self.world, self.wiring.axes.iter().find(|axis| axis.drive.output.is_some_and(|own| own.start == place)));
        let joint = axis.and_then(|axis| {
            let names = [world.owner(axis.link), &world.links[axis.link].joint.name].map(str::to_owned);
            Some((names, [axis.control.task.or(axis.command())?.position.start, axis.position.start]))
        });
        let tunable = axis.and_then(|axis| {
            let (drive, law) = (&world.links[axis.link].joint.drive, world.effort_law(axis.link));
            let pid = *drive.pid().filter(|pid| pid.speed.is_none() && (law.is_none() || **pid != Pid::default()))?;
            let period = self.period(drive.controller?.rate).seconds();
            Some(Tunable { link: axis.link, pid, feedback: feedback(self, axis), period, sign: drive.ratio().signum() })
        });
        Some(Loop { path: self.signals().channel_at(place)?.path, place, joint, tunable })
    }

    /// The paths of the commanded and the true positions of the joints that have a loop.
    pub fn servo_signals(&self) -> [Vec<String>; 2] {
        let places: Vec<[usize; 2]> = self.loops().into_iter().filter_map(|own| Some(own.joint?.1)).collect();
        [0, 1].map(|which| places.iter().map(|own| self.signals().path_at(own[which]).to_owned()).collect())
    }
}
