//! The plots of one robot's drives, control, flexible links and sensors.

use robsim_analysis::summary::Analysis;
use robsim_analysis::tables::shaft_kinds;
use robsim_base::Diagnostic;
use robsim_scenario::manifest::{JointInfo, RobotInfo};

use super::{Catalog, Group};
use crate::report::duty::DutyPlan;
use crate::sampling::{Locus, Probe};

const MOST_SENSORS: usize = 12;

impl Catalog<'_> {
    pub(super) fn add_drives(&mut self, robot: &RobotInfo, joints: &[&JointInfo]) -> Result<(), Diagnostic> {
        let (name, mut duties) = (&robot.name, Vec::new());
        for joint in joints {
            let loads = self.summary.robots.get(name).and_then(|own| own.joints.get(&joint.name));
            let Some((loads, drive)) =
                loads.and_then(|own| Some((own, own.drive.as_ref().filter(|own| !own.is_passive)?)))
            else {
                continue;
            };
            let channel = |part| self.signals.channel(&robot.signal(joint, part));
            let speed = channel("motor/speed")?;
            let along =
                [speed.clone(), channel("motor/torque")?].map(|own| Probe::Along(Box::new([own, speed.clone()])));
            duties.push(DutyPlan {
                title: joint.name.clone(),
                drive,
                kinds: shaft_kinds(loads),
                columns: along.map(|probe| self.probes.add(probe)),
                rms_speed: loads.rms_speed.unwrap_or(0.0) * drive.ratio.unwrap_or(1.0).abs(),
                locus: Locus::new((drive.peak_motor_speed, drive.peak_motor_torque)),
            });
        }
        if !duties.is_empty() {
            let note = "Torque at the shaft against speed, below zero while the motor brakes. The dot is the RMS of both, which belongs under the continuous line. The supply's line is that of a hot winding.";
            self.groups.push(Group {
                title: format!("Duty of the motors of {name}"),
                note: note.into(),
                duties,
                plans: Vec::new(),
            });
        }
        let mut plans = Vec::new();
        for (title, signal) in
            [("Current", "motor/current"), ("Voltage", "motor/voltage"), ("Electrical power", "motor/power")]
        {
            plans.extend(self.of_joints(robot, joints, title, signal));
        }
        let warms =
            |joint: &&JointInfo| joint.drive.as_ref().is_some_and(|own| own.motor.winding_time_constant.is_some());
        let warming: Vec<&JointInfo> = joints.iter().copied().filter(warms).collect();
        plans.extend(self.of_joints(robot, &warming, "Winding temperature", "motor/temperature"));
        if self.summary.analysis == Analysis::Run {
            plans.extend(self.of_joints(robot, joints, "Servo error", "error"));
        }
        let note = "Through this one task, from cold. The verdict has the temperature and the voltage at their worst.";
        self.add_group(format!("Motors of {name}"), note, plans);
        Ok(())
    }

    /// What estimators and laws make of the robot.
    pub(super) fn add_findings(&mut self, robot: &RobotInfo) {
        const MOST_ESTIMATES: usize = 6;
        let (name, mut plans) = (&robot.name, Vec::new());
        let is_estimated = |joint: &&JointInfo| self.signals.find(&robot.signal(joint, "estimate/position")).is_ok();
        let joints: Vec<&JointInfo> = robot.joints.iter().filter(is_estimated).take(MOST_ESTIMATES).collect();
        for (joint, part) in joints.iter().flat_map(|joint| ["position", "velocity"].map(|part| (joint, part))) {
            let both = [("true", part.to_owned()), ("estimated", format!("estimate/{part}"))];
            plans.extend(self.overlaid(
                &format!("{}: {part}", joint.name),
                both.map(|(label, own)| (label.into(), robot.signal(joint, &own))),
            ));
        }
        plans.extend(self.of_joints(robot, &joints, "Estimated load", "estimate/load"));
        plans.extend(
            self.overlaid("Payload that the law has learnt", [(String::new(), format!("{name}/control/payload"))]),
        );
        for (title, letter) in [("Outside force on the tool", 'f'), ("Outside torque on the tool", 't')] {
            plans.extend(self.vector(title, &format!("{name}/control/force/{letter}"), Probe::Value));
        }
        if self.summary.analysis == Analysis::Run {
            self.add_group(format!("What the control of {name} finds"), "", plans);
        }
    }

    pub(super) fn add_blocks(&mut self) {
        let own: Vec<_> =
            self.signals.iter().filter_map(|info| Some((info.path.strip_prefix("blocks/")?, &info.path))).collect();
        let own = if self.summary.analysis == Analysis::Run { &own[..] } else { &[] };
        let chosen = self.choose(own, MOST_SENSORS, "signals of blocks", |_| 0.0);
        let plans =
            chosen.into_iter().flat_map(|&(name, path)| self.overlaid(name, [(String::new(), path.clone())])).collect();
        self.add_group("Your blocks".into(), "", plans);
    }

    pub(super) fn add_deflections(&mut self, robot: &RobotInfo) {
        let name = &robot.name;
        let links =
            robot.flexible_links.iter().map(|link| (link.clone(), format!("{name}/links/{link}/deflection/norm")));
        let mut plans = self.overlaid("Ends of the links", links);
        if self.summary.robots.get(name).is_some_and(|own| own.tool_deflection.is_some()) {
            plans.extend(self.vector("Tool", &format!("{name}/tool/deflection/"), Probe::Value));
        }
        self.add_group(format!("Deflections of {name}"), "From where they would be if all were rigid.", plans);
    }

    pub(super) fn add_sensors(&mut self, robot: &RobotInfo) {
        let (stem, mut plans) = (format!("{}/sensors/", robot.name), Vec::new());
        let sensors: Vec<_> =
            self.signals.iter().filter_map(|info| Some((info.path.strip_prefix(&stem)?, info))).collect();
        for &(name, info) in self.choose(&sensors, MOST_SENSORS, &format!("sensors of `{}`", robot.name), |_| 0.0) {
            let labels = info.components.iter().map(|component| component.name.clone());
            plans.extend(self.overlaid(name, labels.zip(info.channels().map(|channel| channel.path))));
        }
        self.add_group(format!("Sensors of {}", robot.name), "What they read.", plans);
    }
}
