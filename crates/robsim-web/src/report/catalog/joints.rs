//! The plots of one robot's joints.

use robsim_analysis::Summary;
use robsim_analysis::summary::{Breach, Finding, Limit};
use robsim_base::Diagnostic;
use robsim_scenario::manifest::{JointInfo, Limits, RobotInfo, Role};

use super::Catalog;
use crate::chart::{Band, Bound, Color};
use crate::report::figure::Plan;

impl<'a> Catalog<'a> {
    pub(super) fn add_joints(&mut self, robot: &'a RobotInfo, most: usize) -> Result<(), Diagnostic> {
        let name = &robot.name;
        let summary = self.summary;
        let joints =
            self.choose(&robot.joints, most, &format!("joints of `{name}`"), |joint| concern(summary, robot, joint));
        let driven: Vec<&JointInfo> = joints.iter().copied().filter(|joint| joint.role != Role::Mimic).collect();

        self.add_drives(robot, &driven)?;
        for (title, note, limit, joints) in [
            ("Joint efforts", "Each on its own scale, with its limit dashed.", Limit::Effort, &driven),
            ("Joint positions", "A command is drawn where the joint departs from it.", Limit::Position, &joints),
            ("Joint speeds", "", Limit::Speed, &joints),
        ] {
            let plans = joints.iter().map(|joint| self.limited(robot, joint, limit)).collect::<Result<_, _>>()?;
            self.add_group(format!("{title} of {name}"), note, plans);
        }
        let power = self.of_joints(robot, &driven, "Power", "power");
        self.add_group(format!("Joint power of {name}"), "Effort times speed: negative while a joint brakes.", power);
        let mut reactions = self.of_joints(robot, &joints, "Force", "reaction/force");
        reactions.extend(self.of_joints(robot, &joints, "Torque", "reaction/torque"));
        let note = "The size of the whole force and torque that each joint passes on.";
        self.add_group(format!("Joint reactions of {name}"), note, reactions);
        Ok(())
    }

    /// One joint's quantity against its limit.
    fn limited(&mut self, robot: &RobotInfo, joint: &JointInfo, limit: Limit) -> Result<Plan, Diagnostic> {
        let ((signal, range), kind) = (limit.of(joint), limit.kind(joint.travel));
        let ends = Limits::ends(range);
        let remark = match ends {
            [Some(lower), Some(upper)] if lower == -upper => format!("limit ±{}", kind.show(upper)),
            [Some(lower), Some(upper)] => format!("limits {} to {}", kind.show(lower), kind.show(upper)),
            [Some(end), None] | [None, Some(end)] => format!("limit {}", kind.show(end)),
            [None, None] => String::new(),
        };
        let breaches = breaches(self.summary, robot, joint).filter(|breach| breach.limit == limit);
        let bands: Vec<Band> =
            breaches.map(|breach| Band { during: [breach.start, breach.end], color: Color::BREACH }).collect();
        let is_commanded = limit == Limit::Position && joint.role == Role::Actuated;
        Ok(Plan {
            title: joint.name.clone(),
            curves: vec![(String::new(), self.column(&robot.signal(joint, signal))?)],
            command: is_commanded.then(|| self.column(&robot.signal(joint, "command/position"))).transpose()?,
            bounds: ends.into_iter().flatten().map(Bound::limit).collect(),
            remark,
            flag: (!bands.is_empty()).then_some("limit reached"),
            bands,
            marked: None,
        })
    }

    pub(super) fn of_joints(
        &mut self,
        robot: &RobotInfo,
        joints: &[&JointInfo],
        title: &str,
        signal: &str,
    ) -> Vec<Plan> {
        self.overlaid(title, joints.iter().map(|joint| (joint.name.clone(), robot.signal(joint, signal))))
    }
}

fn breaches<'a>(summary: &'a Summary, robot: &RobotInfo, joint: &JointInfo) -> impl Iterator<Item = &'a Breach> {
    summary.breaches.iter().filter(|breach| breach.robot == robot.name && breach.joint == joint.name)
}

/// Ranks by failure, then by the share of the effort limit that is used or, with no limit, by the effort.
fn concern(summary: &Summary, robot: &RobotInfo, joint: &JointInfo) -> f64 {
    let loads = summary.robots.get(&robot.name).and_then(|robot| robot.joints.get(&joint.name));
    let effort = loads.and_then(|loads| loads.peak_effort).unwrap_or(0.0);
    let used = effort / joint.effort_limit.unwrap_or(1e9);
    let checks = loads.into_iter().flat_map(|loads| &loads.drive).flat_map(|drive| drive.checks.values());
    let fails = checks.into_iter().any(|own| own.result == Finding::Failed);
    if fails || breaches(summary, robot, joint).next().is_some() { 2.0 + used } else { used.min(1.0) }
}
