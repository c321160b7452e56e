//! The lightest parts that pass, for each joint.
//!
//! A joint's parts weigh only on the joints before it. So choosing from the tool back to the base, with the task
//! simulated anew after each choice, settles a rigid arm on a fixed base in one round. Further rounds confirm that, and
//! settle what a free base or flexible links couple.

mod choice;
mod shelves;

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_model::Drive;
use robsim_scenario::manifest::{JointInfo, RobotInfo, Travel};
use robsim_scenario::write::toml::key;
use robsim_scenario::{EffortLimits, Scenario, Simulation, quoted};
use robsim_sim::{Stop, Time};

use crate::assess::DemandSignals;
use crate::drives::{Demand, Terms};
use crate::summary::Selection;
use choice::Chooser;
use shelves::Shelves;

/// From this round on no choice may get lighter, so that two cannot take turns for ever.
const FREE_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 12;
const MASSES_ADD: &str = "The parts' masses come on top of the links'. Where those already count a drive, as in most \
    vendors' files, give the robot `drives.\"*\".mass_included = true`.";

/// The scenario with its parts chosen. `progress` cancels by returning false; the result is then `None`.
pub fn select(
    scenario: &Arc<Scenario>,
    threads: usize,
    progress: &(dyn Fn(f64) -> bool + Sync),
) -> Result<Option<(Arc<Scenario>, Selection)>, Diagnostic> {
    if scenario.duration == Time::ZERO {
        let fault = Diagnostic::error("parts are selected for a task, and this has none");
        return Err(fault.remedy("add a [[task]]; `robsim new job.toml --robot FILE` starts one"));
    }
    let (shelves, links) = (Shelves::new(&scenario.catalogue, &scenario.manifest.sizing)?, &scenario.world.to_select);
    let (mut current, mut rounds, mut is_settled) = (scenario.clone(), 0, false);
    // For each joint: a measure of the loads that its choice was made for, and what stood in its way or was lighter.
    let mut outcomes: Vec<(f64, [Option<String>; 2])> = vec![(f64::NAN, [None, None]); links.len()];
    while !is_settled && rounds < MOST_ROUNDS {
        (rounds, is_settled) = (rounds + 1, true);
        for (done, (&link, (measure, obstacle))) in links.iter().zip(&mut outcomes).rev().enumerate() {
            let fraction = 1.0 - (2.0 - done as f64 / links.len() as f64) / 2f64.powi(rounds as i32);
            let (robot, joint) = find(&current, link)?;
            let Some(demands) = demands(&current, (robot, joint), &|| progress(fraction))? else { return Ok(None) };
            let loads: f64 =
                demands.iter().map(|own| own.gear_torque.abs() + own.reaction.force.norm() + own.inertia).sum();
            if (loads - std::mem::replace(measure, loads)).abs() <= 1e-9 * loads {
                continue;
            }
            let (own, chosen) = (&scenario.world.links[link].joint.drive, &current.world.links[link].joint.drive);
            let least_mass = if rounds > FREE_ROUNDS {
                chosen.motor.mass.unwrap_or(0.0) + chosen.gear.mass.unwrap_or(0.0)
            } else {
                0.0
            };
            let terms = Terms::new(&current.manifest, joint);
            let chooser = Chooser {
                demands: &demands,
                terms: Terms { duration: terms.duration.or(demands.last().map(|own| own.time)), ..terms },
                shelves: &shelves,
                effort_limit: joint.effort_limit,
                threads,
            };
            if joint.travel == Travel::Prismatic && own.gear.ratio.is_none() {
                let fault = Diagnostic::error(format!(
                    "the slide `{}` needs its screw before a motor can be selected for it",
                    joint.name
                ));
                return Err(fault.remedy("give its drive one, such as gear = { lead = \"5 mm\", efficiency = 0.9 }, or name it in `sizing.keep`"));
            }
            let (drive, [failure, lighter]) = chooser.choose(own, joint.axis, least_mass);
            let place = format!("joint `{}` of `{}`", joint.name, robot.name);
            *obstacle =
                [failure.map(|why| format!("for {place}, {why}")), lighter.map(|why| format!("For {place}, {why}."))];
            if drive != *chosen {
                (current, is_settled) = (Arc::new(current.with_drive(link, drive)), false);
            }
        }
    }
    let mut failures: Vec<String> = outcomes.iter().filter_map(|(_, [obstacle, _])| obstacle.clone()).collect();
    failures.extend((!is_settled).then(|| format!("the parts were still getting heavier after {MOST_ROUNDS} rounds")));
    let adds_mass = links.iter().any(|&link| current.world.links[link].joint.drive.added_mass() > 0.0);
    let selection = Selection {
        pairs: shelves.pairs(),
        rounds,
        toml: as_toml(scenario, &current)?,
        failures,
        assumptions: shelves
            .notes
            .into_iter()
            .chain(adds_mass.then(|| MASSES_ADD.into()))
            .chain(outcomes.into_iter().filter_map(|(_, [_, lighter])| lighter))
            .collect(),
    };
    Ok(Some((current, selection)))
}

fn find(scenario: &Scenario, link: usize) -> Result<(&RobotInfo, &JointInfo), Diagnostic> {
    let mut robots = scenario.world.robots.iter().zip(&scenario.manifest.robots);
    let robot = robots.find(|(member, _)| member.arm.links.contains(&link)).map(|(_, info)| info);
    let name = &scenario.world.links[link].joint.name;
    let joint = robot.and_then(|robot| robot.joints.iter().find(|joint| joint.name == *name));
    robot.zip(joint).ok_or_else(|| Diagnostic::error(format!("there is no joint `{name}`")))
}

/// What the task asks of one joint. A very long one is thinned out: the run that follows the choice sees every step.
fn demands(
    scenario: &Arc<Scenario>,
    (robot, joint): (&RobotInfo, &JointInfo),
    goes_on: &dyn Fn() -> bool,
) -> Result<Option<Vec<Demand>>, Diagnostic> {
    const MOST: u64 = 200_000;
    let (signals, ticks) =
        (DemandSignals::new(robot, joint, scenario.signals())?, scenario.duration.0 / scenario.step.0);
    let (mut simulation, mut all, stride) =
        (Simulation::new(scenario, EffortLimits::Ignore)?, Vec::new(), ticks.div_ceil(MOST));
    for tick in 0.. {
        if let Err(Stop::TaskFailed(cause) | Stop::BrokeDown(cause)) =
            if tick == 0 { simulation.status() } else { simulation.tick() }
        {
            return Err(Diagnostic::error(format!(
                "no parts can be selected for a task that does not finish: {cause}"
            )));
        }
        if tick % stride == 0 {
            let weight = if tick == 0 { 0.0 } else { scenario.step.seconds() * stride as f64 };
            all.push(signals.read(simulation.now().seconds(), weight, simulation.row()));
        }
        if tick % 256 == 0 && !goes_on() {
            return Ok(None);
        }
        if simulation.is_over() {
            break;
        }
    }
    Ok(Some(all))
}

/// A table for each joint, to which its controller can be added.
fn as_toml(stated: &Scenario, chosen: &Scenario) -> Result<String, Diagnostic> {
    let mut tables = Vec::new();
    for &link in &chosen.world.to_select {
        let ((robot, joint), Drive { motor, gear, bearing, .. }) =
            (find(chosen, link)?, &chosen.world.links[link].joint.drive);
        let own = &stated.world.links[link].joint.drive;
        let is_slide = joint.travel == Travel::Prismatic;
        let parts = [
            ("motor", &motor.label, true),
            ("gear", &gear.label, !is_slide),
            ("bearing", &bearing.label, *bearing != own.bearing),
        ];
        let named: Vec<String> = parts
            .iter()
            .filter(|part| part.2)
            .map(|(kind, label, _)| format!("{kind} = {}", quoted(&label.name)))
            .chain(own.mass_included.then(|| "mass_included = true".into()))
            .collect();
        tables.push(format!("[robots.{}.drives.{}]\n{}\n", key(&robot.name), key(&joint.name), named.join("\n")));
    }
    Ok(tables.join("\n"))
}
