//! The greatest loads that any state within a robot's limits gives.

mod holding;
mod kernel;
mod search;

use indexmap::IndexMap;
use robsim_base::display::names;
use robsim_base::{Diagnostic, Rng};
use robsim_dynamics::{Drives, Tree};
use robsim_model::{Drive, Limits, coordinate_starts};
use robsim_scenario::Scenario;
use robsim_scenario::manifest::{JointInfo, Mounting, RobotInfo, Role, Travel};

use crate::summary::{Analysis, BaseSummary, JointSummary, Outcome, RobotSummary, Summary, WorstCase};
use kernel::{Loads, PER_JOINT, Span, Watched};
use search::Best;

/// With no acceleration limit, a joint is taken to reach its top speed in this time.
const SPIN_UP: f64 = 0.5;

/// `progress` hears the fraction done, and cancels the search by returning false; the result is then `None`.
pub fn worst_case(
    scenario: &Scenario,
    threads: usize,
    progress: &(dyn Fn(f64) -> bool + Sync),
) -> Result<Option<Summary>, Diagnostic> {
    let (world, manifest) = (&scenario.world, &scenario.manifest);
    if let Some(name) = world.closed_chain() {
        let fault =
            Diagnostic::error(format!("the worst case of a closed chain, such as `{name}` makes, cannot be found"));
        return Err(fault.remedy("give it a task to be sized for"));
    }
    let starts = coordinate_starts(&world.links);
    let joints: Vec<_> = scenario.listed_joints().collect();
    let own = || joints.iter().filter(|(_, joint)| joint.role != Role::Mimic);
    if own().next().is_none() {
        return Err(Diagnostic::error(format!("`{}` has no joint to size", manifest.name)));
    }
    let watched = |&(link, joint): &(usize, &JointInfo)| Watched {
        link,
        v: starts[link].1,
        axis: joint.axis.into(),
        travel: joint.travel,
    };
    let kernel = Loads {
        rest: scenario.start().to_vec(),
        spans: own().map(|&(link, joint)| span(joint, starts[link])).collect(),
        joints: joints.iter().map(watched).collect(),
        bases: world.robots.iter().map(|robot| robot.arm.links.start).collect(),
        forces: world.forces.iter().map(|force| force.load).collect(),
    };
    let tree = Tree::new(&world.links, world.gravity, Drives::Counted);
    let Some((best, is_settled)) =
        search::search(&tree, &kernel, &Rng::new(scenario.seed, "worst case"), threads, progress)
    else {
        return Ok(None);
    };

    let (mut per_joint, mut per_base) =
        (best.chunks(PER_JOINT).zip(&joints), best[PER_JOINT * joints.len()..].chunks(2));
    let (mut robots, mut first_span) = (IndexMap::new(), 0);
    for (robot, base) in manifest.robots.iter().zip(&mut per_base) {
        let summarise = |(best, &(link, joint)): (&[Best], &(usize, &JointInfo))| {
            let span = kernel.spans.iter().find(|span| span.v == starts[link].1).copied().unwrap_or_default();
            let span = world.links[link].joint.mimic.map_or(span, |mimic| span.geared(mimic.multiplier, mimic.offset));
            let summary = joint_summary(joint, &span, best, |x, order| {
                state(robot, &kernel.spans[first_span..], &x[3 * first_span..], order)
            });
            JointSummary { drive: holding::judge(manifest, joint, &summary), ..summary }
        };
        let base = BaseSummary {
            mounting: robot.mounting,
            peak_force: base[0].value,
            peak_torque: base[1].value,
            peak_reaction: None,
            motion: None,
            attitude: None,
        };
        robots.insert(
            robot.name.clone(),
            RobotSummary::new(robot, per_joint.by_ref().take(robot.joints.len()).map(summarise), base),
        );
        first_span += robot.joints.iter().filter(|joint| joint.role != Role::Mimic).count();
    }
    let failures = failures(&robots);
    let mut summary = Summary {
        format: 1,
        passed: failures.is_empty(),
        title: manifest.title.clone(),
        analysis: Analysis::WorstCase,
        outcome: Outcome::Completed,
        failures,
        duration: None,
        reaction_axes: manifest.reaction_axes,
        checks: Vec::new(),
        breaches: Vec::new(),
        robots,
        forces: IndexMap::new(),
        vehicles: Default::default(),
        score: None,
        contact: None,
        teleoperation: None,
        debrief: None,
        steps: Vec::new(),
        decisions: Vec::new(),
        random: manifest.random.clone(),
        poses: manifest.poses.clone(),
        designs: Vec::new(),
        audit: None,
        selection: None,
        case: Default::default(),
        federation: None,
        assumptions: assumptions(scenario, is_settled),
        warnings: manifest.warnings.clone(),
    };
    crate::drives::conclude(&mut summary, manifest);
    Ok(Some(summary))
}

/// What is assumed of a joint that states no range or no top speed.
fn unstated(travel: Travel) -> (f64, f64) {
    match travel {
        Travel::Revolute => (std::f64::consts::PI, 90f64.to_radians()),
        Travel::Prismatic => (0.5, 0.5),
    }
}

/// The positions that give all of a joint's poses.
pub(crate) fn range(joint: &JointInfo) -> [f64; 2] {
    let half_range = unstated(joint.travel).0;
    let [lower, upper] = match Limits::ends(joint.position_limits) {
        [Some(lower), upper] => [lower, upper.unwrap_or(lower + 2.0 * half_range)],
        [None, Some(upper)] => [upper - 2.0 * half_range, upper],
        [None, None] => [-half_range, half_range],
    };
    // More than a turn brings no new pose.
    match joint.travel == Travel::Revolute && upper - lower > 2.0 * half_range {
        true => [-half_range, half_range]
            .map(|end| end + 0f64.clamp(lower + half_range, (upper - half_range).max(lower + half_range))),
        false => [lower, upper],
    }
}

fn span(joint: &JointInfo, (q, v): (usize, usize)) -> Span {
    let ([lower, upper], speed) = (range(joint), unstated(joint.travel).1);
    let speed = joint.speed_limit.unwrap_or(speed);
    let sizes = [0.5 * (upper - lower), speed, joint.acceleration_limit.unwrap_or(speed / SPIN_UP)];
    Span { q, v, middle: 0.5 * (lower + upper), sizes }
}

/// Positions (`order` 0), velocities or accelerations of the joints of `robot`, with which `spans` and `x` start.
fn state(robot: &RobotInfo, spans: &[Span], x: &[f64], order: usize) -> IndexMap<String, f64> {
    let names = robot.joints.iter().filter(|joint| joint.role != Role::Mimic).map(|joint| joint.name.clone());
    names.zip(spans.iter().zip(x.chunks(3)).map(|(span, x)| span.value(order, x[order]))).collect()
}

fn joint_summary(
    joint: &JointInfo,
    span: &Span,
    best: &[Best],
    state: impl Fn(&[f64], usize) -> IndexMap<String, f64>,
) -> JointSummary {
    let (effort, holding, power) = (&best[0], &best[1], &best[2]);
    let range = [-1.0, 1.0].map(|end| span.value(0, end));
    let summary = JointSummary::new(
        joint,
        range,
        [span.sizes[1], span.sizes[2]],
        std::array::from_fn(|part| best[3 + part].value),
    );
    if joint.role != Role::Actuated {
        return summary;
    }
    let [position, velocity, acceleration] = [0, 1, 2].map(|order| state(&effort.x, order));
    let worst_case = WorstCase {
        position,
        velocity,
        acceleration,
        holding_effort: holding.value,
        holding_position: state(&holding.x, 0),
    };
    JointSummary {
        peak_effort: Some(effort.value),
        peak_power: Some(power.value),
        worst_case: Some(worst_case),
        ..summary
    }
}

/// Few arms can have every joint at full speed and acceleration at once, and none need to. But all must hold still.
fn failures(robots: &IndexMap<String, RobotSummary>) -> Vec<String> {
    let joints =
        robots.iter().flat_map(|(robot, summary)| summary.joints.iter().map(move |(name, joint)| (robot, name, joint)));
    let failure = |(robot, name, joint): (&String, &String, &JointSummary)| {
        let (needed, limit, kind) =
            (joint.worst_case.as_ref()?.holding_effort, joint.effort_limit?, joint.travel.units().effort);
        (needed > limit).then(|| {
            format!(
                "joint `{name}` of `{robot}` needs {} just to hold still, and has {}",
                kind.show(needed),
                kind.show(limit)
            )
        })
    };
    joints.filter_map(failure).collect()
}

fn assumptions(scenario: &Scenario, is_settled: bool) -> Vec<String> {
    let robots = &scenario.manifest.robots;
    let own = || robots.iter().flat_map(|robot| &robot.joints).filter(|joint| joint.role != Role::Mimic);
    let lacking = |lacks: &dyn Fn(&JointInfo) -> bool| match own().filter(|joint| lacks(joint)).count() {
        0 => None,
        count if count == own().count() => Some("any joint".to_owned()),
        _ => Some(names(own().filter(|joint| lacks(joint)).map(|joint| &joint.name))),
    };
    let refined = if is_settled {
        "and the worst were refined"
    } else {
        "but with so many joints the worst could not be refined in full, so the true peaks may be higher"
    };
    let mut all = vec![format!(
        "All joints may be anywhere in their ranges, at any speed and acceleration up to their limits, at once. A million states were tried, {refined}. Collisions are not ruled out."
    )];
    all.extend(lacking(&|joint| joint.acceleration_limit.is_none()).map(|joints| {
        format!("No acceleration limit is stated for {joints}: top speed is taken to be reached in {SPIN_UP} s. `--acceleration` sets one.")
    }));
    for travel in [Travel::Revolute, Travel::Prismatic] {
        let (units, (half_range, speed)) = (travel.units(), unstated(travel));
        let no_speed = lacking(&|joint| joint.travel == travel && joint.speed_limit.is_none());
        all.extend(
            no_speed
                .map(|joints| format!("No speed limit is stated for {joints}: {} is taken.", units.speed.show(speed))),
        );
        let no_range = lacking(&|joint| {
            joint.travel == travel && travel == Travel::Prismatic && Limits::ends(joint.position_limits).contains(&None)
        });
        all.extend(no_range.map(|joints| {
            format!(
                "No whole range is stated for {joints}: {} of travel is taken.",
                units.position.show(2.0 * half_range)
            )
        }));
    }
    let passive = lacking(&|joint| joint.role == Role::Passive);
    all.extend(passive.map(|joints| {
        format!("With no actuator on {joints}, any motion within the limits is still taken to be possible there.")
    }));
    let winds = |joint: &JointInfo| {
        joint.travel == Travel::Revolute && joint.position_limits.is_some_and(|[lower, upper]| upper - lower > 6.3)
    };
    all.extend(
        own()
            .any(winds)
            .then(|| "A range of more than one turn is searched over one, which holds every pose.".to_owned()),
    );
    let free = robots.iter().filter(|robot| robot.mounting == Mounting::Free);
    all.extend(free.map(|robot| format!("The free base of `{}` is held still.", robot.name)));
    let is_rated = |joint: &JointInfo| joint.drive.as_ref().is_some_and(Drive::is_rated);
    all.extend(
        own().any(is_rated).then(|| "With no task, each drive is judged only on holding its worst pose.".to_owned()),
    );
    all.extend((!scenario.world.forces.is_empty()).then(|| "All outside forces act at all times.".to_owned()));
    all.extend(
        (!scenario.manifest.checks.is_empty()).then(|| "With no task, the scenario's checks are not made.".to_owned()),
    );
    all
}
