//! Which plots a report has. A page can hold only so many, so those that show a failure are chosen first.

mod contact;
mod drives;
mod fleet;
mod flyer;
mod joints;
mod remote;

use robsim_analysis::Summary;
use robsim_analysis::summary::CheckResult;
use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{Mounting, ReactionAxes, RobotInfo};
use robsim_sim::{Channel, SignalTable};

use super::duty::DutyPlan;
use super::figure::Plan;
use crate::chart::{Band, Bound, Color};
use crate::sampling::{Probe, Probes};

/// More than this in one small plot cannot be followed.
const CURVES_PER_PLOT: usize = 6;
const MOST_CHECKS: usize = 24;
const MOST_ROBOTS: usize = 6;
const MOST_FORCES: usize = 6;
/// For one robot, and for all together.
const MOST_JOINTS: [usize; 2] = [12, 24];

pub struct Group<'a> {
    pub title: String,
    pub note: String,
    pub duties: Vec<DutyPlan<'a>>,
    pub plans: Vec<Plan>,
}

pub struct Catalog<'a> {
    summary: &'a Summary,
    manifest: &'a Manifest,
    signals: &'a SignalTable,
    pub probes: Probes,
    pub groups: Vec<Group<'a>>,
    /// A sentence for each kind of thing that is not plotted in full.
    pub omissions: Vec<String>,
}

impl<'a> Catalog<'a> {
    pub fn new(summary: &'a Summary, manifest: &'a Manifest, signals: &'a SignalTable) -> Result<Self, Diagnostic> {
        let mut catalog =
            Self { summary, manifest, signals, probes: Probes::default(), groups: Vec::new(), omissions: Vec::new() };
        catalog.add_checks()?;
        let breaches = |robot: &RobotInfo| summary.breaches.iter().filter(|own| own.robot == robot.name).count() as f64;
        catalog.add_fleet();
        let is_shown = |own: &&RobotInfo| summary.shows_loads_of(&own.name) || breaches(own) > 0.0;
        let loaded: Vec<&RobotInfo> = manifest.loaded_robots().filter(is_shown).collect();
        let robots = catalog.choose(&loaded, MOST_ROBOTS, "robots", |own| breaches(own));
        let jointed = robots.iter().filter(|robot| !robot.joints.is_empty()).count();
        for robot in robots {
            catalog.add_teleoperation(robot);
            catalog.add_joints(robot, MOST_JOINTS[0].min(MOST_JOINTS[1] / jointed.max(1)))?;
            if robot.mounting == Mounting::Wheels {
                continue;
            }
            catalog.add_base_and_tool(robot)?;
            catalog.add_flyer(robot)?;
            catalog.add_deflections(robot);
            catalog.add_sensors(robot);
            catalog.add_findings(robot);
        }
        catalog.add_contact()?;
        catalog.add_blocks();
        catalog.add_forces()?;
        catalog.add_audit();
        Ok(catalog)
    }

    /// The `most` items of greatest `concern`, in their own order.
    fn choose<'i, T>(&mut self, items: &'i [T], most: usize, plural: &str, concern: impl Fn(&T) -> f64) -> Vec<&'i T> {
        let mut ranked: Vec<(usize, f64)> = items.iter().map(concern).enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(most);
        ranked.sort_by_key(|&(index, _)| index);
        if items.len() > most {
            self.omissions.push(format!("Only {most} of the {} {plural} are plotted.", items.len()));
        }
        ranked.into_iter().map(|(index, _)| &items[index]).collect()
    }

    fn add_group(&mut self, title: String, note: &str, plans: Vec<Plan>) {
        if !plans.is_empty() {
            self.groups.push(Group { title, note: note.into(), duties: Vec::new(), plans });
        }
    }

    fn column(&mut self, path: &str) -> Result<usize, Diagnostic> {
        Ok(self.probes.add(Probe::Value(self.signals.channel(path)?)))
    }

    /// Those of the labelled paths that the run has, by kind, in as few plots as can be followed.
    fn overlaid(&mut self, title: &str, paths: impl IntoIterator<Item = (String, String)>) -> Vec<Plan> {
        let mut kinds: Vec<(Kind, Vec<(String, usize)>)> = Vec::new();
        for (label, column) in
            paths.into_iter().filter_map(|(label, path)| Some((label, self.column(&path).ok()?))).collect::<Vec<_>>()
        {
            let kind = self.probes.kind(column);
            match kinds.iter_mut().find(|(own, _)| *own == kind) {
                Some((_, curves)) => curves.push((label, column)),
                None => kinds.push((kind, vec![(label, column)])),
            }
        }
        let plots =
            kinds.iter().flat_map(|(_, all)| all.chunks(all.len().div_ceil(all.len().div_ceil(CURVES_PER_PLOT))));
        plots.map(|curves| Plan { title: title.into(), curves: curves.to_vec(), ..Plan::default() }).collect()
    }

    /// The three components whose paths are `stem` and then x, y and z.
    fn vector(&mut self, title: &str, stem: &str, probe: fn(Channel) -> Probe) -> Result<Plan, Diagnostic> {
        let mut curves = Vec::new();
        for axis in ["x", "y", "z"] {
            curves.push((axis.into(), self.probes.add(probe(self.signals.channel(&format!("{stem}{axis}"))?))));
        }
        Ok(Plan { title: title.into(), curves, ..Plan::default() })
    }

    fn add_checks(&mut self) -> Result<(), Diagnostic> {
        let checks = self.choose(&self.summary.checks, MOST_CHECKS, "checks", |check| f64::from(!check.passed));
        let plans = checks.into_iter().map(|check| self.check(check)).collect::<Result<_, _>>()?;
        let note = "Dashed lines are the bounds, and the dot is the worst value. Blue shading marks a check's window.";
        self.add_group("Checks".into(), note, plans);
        Ok(())
    }

    fn check(&mut self, check: &CheckResult) -> Result<Plan, Diagnostic> {
        let (kind, during) = (check.kind(), [check.from, check.until]);
        let bounds = match [check.lower, check.upper].map(|bound| bound.map(|value| kind.show(value))) {
            [Some(lower), Some(upper)] => format!("{lower} to {upper}"),
            [Some(lower), None] => format!("above {lower}"),
            [None, upper] => upper.map(|upper| format!("below {upper}")).unwrap_or_default(),
        };
        let is_throughout = check.from <= 0.0 && Some(check.until) >= self.summary.duration;
        let window = match during.map(seconds) {
            _ if is_throughout => String::new(),
            [from, until] if from == until => format!(" at {from}"),
            [from, until] => format!(" from {from} until {until}"),
        };
        let label = if check.name == check.signal { String::new() } else { check.signal.clone() };
        Ok(Plan {
            title: check.name.clone(),
            curves: vec![(label, self.column(&check.signal)?)],
            bounds: [check.lower, check.upper]
                .into_iter()
                .flatten()
                .map(|value| Bound::of_check(value, during))
                .collect(),
            remark: bounds + &window,
            bands: (!is_throughout).then_some(Band { during, color: Color::WINDOW }).into_iter().collect(),
            marked: check.worst_time.zip(check.worst),
            flag: (!check.passed).then_some(if check.first_failure_time.is_some() { "failed" } else { "not reached" }),
            command: None,
        })
    }

    fn add_base_and_tool(&mut self, robot: &RobotInfo) -> Result<(), Diagnostic> {
        let name = &robot.name;
        if robot.mounting == Mounting::Free {
            let part = |part| self.signals.channel(&format!("{name}/base/quaternion/{part}"));
            let turn = self.probes.add(Probe::Turn(Box::new([part("x")?, part("y")?, part("z")?, part("w")?])));
            let plans = vec![
                Plan { title: "Turn from the start".into(), curves: vec![(String::new(), turn)], ..Plan::default() },
                self.vector("Shift from the start", &format!("{name}/base/position/"), Probe::Change)?,
                self.vector("Angular velocity", &format!("{name}/base/velocity/w"), Probe::Value)?,
                self.vector("Velocity", &format!("{name}/base/velocity/v"), Probe::Value)?,
            ];
            self.add_group(format!("Motion of the free base of {name}"), "In world axes.", plans);
        } else {
            let axes = self.manifest.reaction_axes;
            let reaction = format!("{name}/base/{}", axes.signal());
            let plans = vec![
                self.vector("Force", &format!("{reaction}/f"), Probe::Value)?,
                self.vector("Torque", &format!("{reaction}/t"), Probe::Value)?,
            ];
            let axes = if axes == ReactionAxes::World { "world axes" } else { "the base link's axes" };
            let note = format!("What the mounting exerts on the robot, in {axes}.");
            self.add_group(format!("Base reaction of {name}"), &note, plans);
        }
        if !robot.joints.is_empty() {
            let speed = self.column(&format!("{name}/tool/velocity/linear"))?;
            let plans = vec![
                self.vector("Position", &format!("{name}/tool/position/"), Probe::Value)?,
                Plan { title: "Speed".into(), curves: vec![(String::new(), speed)], ..Plan::default() },
            ];
            self.add_group(
                format!("Tool of {name}"),
                &format!("The origin of `{}`, in world axes.", robot.tool),
                plans,
            );
        }
        Ok(())
    }

    fn add_forces(&mut self) -> Result<(), Diagnostic> {
        let summary = self.summary;
        let peak = |name: &String| summary.forces.get(name).map_or(0.0, |force| force.peak_force);
        let mut plans = Vec::new();
        for name in self.choose(&self.manifest.forces, MOST_FORCES, "outside forces", peak) {
            for part in ["force", "torque"] {
                plans.push(self.vector(&format!("{name}: {part}"), &format!("{name}/{part}/"), Probe::Value)?);
            }
        }
        self.add_group("Outside forces".into(), "", plans);
        Ok(())
    }
}
