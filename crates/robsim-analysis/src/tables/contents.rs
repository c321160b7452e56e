//! Which tables a summary makes, and what goes into them.

use robsim_base::display::figure;
use robsim_base::units::Kind;
use robsim_scenario::manifest::{ReactionAxes, Role};
use serde_json::Value;

use super::{Cell, Table, contact, debrief, drives, federation, fleet, flyer, task};
use crate::summary::{Analysis, JointSummary, RobotSummary, Summary, WorstCase};

/// In the order of reading: what was judged, then what it takes.
pub(super) fn tables(summary: &Summary) -> Vec<Table> {
    let mut tables: Vec<Table> = summary.debrief.iter().flat_map(debrief::tables).collect();
    tables.extend([case(summary), checks(summary), breaches(summary), task::timeline(summary)]);
    tables.extend(summary.federation.iter().flat_map(federation::tables));
    tables.extend(task::teleoperation(summary));
    tables.extend(fleet::tables(summary));
    // The loads on a kinematic trainer tell a student nothing.
    for (name, robot) in summary.robots.iter().filter(|_| summary.debrief.is_none() || summary.has_effort_limits()) {
        tables.extend(drives::tables(name, robot));
        if !summary.shows_loads_of(name) {
            continue;
        }
        tables.extend([
            efforts(summary, name, robot),
            motion(summary, name, robot),
            bearings(name, robot),
            reactions(summary, name, robot),
        ]);
        tables.extend([base_motion(name, robot), worst_poses(name, robot), deflections(name, robot)]);
        tables.extend(robot.base.attitude.iter().flat_map(|attitude| flyer::tables(name, attitude)));
    }
    tables.extend(summary.contact.iter().flat_map(|own| contact::tables(own, summary)));
    tables.extend([modes(summary), forces(summary)]);
    tables.extend(summary.audit.as_ref().map(flyer::audit));
    tables.retain(|table| !table.rows.is_empty());
    tables
}

pub(crate) fn text(text: &str) -> Cell {
    Cell::Text(text.into())
}

pub(crate) fn quantity(value: impl Into<Option<f64>>, kind: Kind) -> Cell {
    Cell::Quantity(value.into(), kind)
}

pub(super) fn share(value: Option<f64>, limit: Option<f64>) -> Option<f64> {
    Some(value? / limit?)
}

fn case(Summary { case, .. }: &Summary) -> Table {
    let rows = case.iter().filter(|own| !["case", "outcome", "passed", "failure"].contains(&&**own.0));
    let rows = rows.map(|(name, value)| {
        let words = match value {
            Value::Number(own) if own.is_f64() => own.as_f64().map(figure).unwrap_or_default(),
            Value::Bool(own) => if *own { "yes" } else { "no" }.into(),
            Value::Null => "–".into(),
            own => own.as_str().map_or_else(|| own.to_string(), Into::into),
        };
        (vec![text(name), text(&words)], name.starts_with("passed ") && *value == false)
    });
    let title = format!("Case {} of the study", case.get("case").unwrap_or(&Value::Null));
    Table::new(title, "", &["Of", "Value"], rows.collect())
}

fn checks(summary: &Summary) -> Table {
    let rows = summary.checks.iter().map(|check| {
        let result = match (check.passed, check.first_failure_time) {
            (true, _) => "passed",
            (false, Some(_)) => "FAILED",
            (false, None) => "unfinished",
        };
        let values = [check.lower, check.upper, check.worst, check.margin].map(|value| quantity(value, check.kind()));
        (
            [text(&check.name), text(result)]
                .into_iter()
                .chain(values)
                .chain([quantity(check.worst_time, Kind::Time)])
                .collect(),
            !check.passed,
        )
    });
    Table::new(
        "Checks".into(),
        "",
        &["Check", "Result", "Lower bound", "Upper bound", "Worst value", "Margin", "At"],
        rows.collect(),
    )
}

fn breaches(summary: &Summary) -> Table {
    const SHOWN: usize = 40;
    let rows = summary.breaches.iter().take(SHOWN).map(|breach| {
        let names = [text(&format!("{}/{}", breach.robot, breach.joint)), text(breach.limit.name())];
        let values = [breach.bound, breach.worst].map(|value| quantity(value, breach.kind()));
        let times = [breach.start, breach.end, breach.worst_time].map(|time| quantity(time, Kind::Time));
        (names.into_iter().chain(values).chain(times).collect(), true)
    });
    let note = if summary.breaches.len() > SHOWN {
        format!("These are the first {SHOWN}; the JSON summary lists the rest.")
    } else {
        String::new()
    };
    Table::new(
        "Limits reached".into(),
        &note,
        &["Joint", "Limit", "Bound", "Worst value", "From", "Until", "Worst at"],
        rows.collect(),
    )
}

fn efforts(summary: &Summary, name: &str, robot: &RobotSummary) -> Table {
    let own = || robot.joints.iter().filter(|(_, joint)| joint.role != Role::Mimic);
    let differs = |joint: &JointSummary| {
        joint.peak_effort.is_some_and(|effort| (effort - joint.peak_link_effort).abs() > 1e-6 * effort + 1e-9)
    };
    let has_drives = own().any(|(_, joint)| differs(joint));
    let rows = own().map(|(name, joint)| {
        let (kind, used) = (joint.travel.units().effort, share(joint.peak_effort, joint.effort_limit));
        let cells = vec![
            text(name),
            quantity(joint.peak_effort, kind),
            quantity(joint.peak_effort_time, Kind::Time),
            quantity(joint.rms_effort, kind),
            quantity(joint.worst_case.as_ref().map(|worst| worst.holding_effort), kind),
            quantity(has_drives.then_some(joint.peak_link_effort), kind),
            quantity(joint.effort_limit, kind),
            Cell::Percent(used),
            quantity(joint.peak_power, Kind::Power),
            quantity(joint.rms_power, Kind::Power),
        ];
        (
            cells,
            used > Some(1.0)
                || summary.breaches.iter().any(|breach| {
                    breach.joint == *name && breach.limit == crate::summary::Limit::Effort && used >= Some(0.999)
                }),
        )
    });
    let labels = [
        "Joint",
        "Peak effort",
        "At",
        "RMS effort",
        "Holding effort",
        "Links alone",
        "Effort limit",
        "Limit used",
        "Peak power",
        "RMS power",
    ];
    let mut note = Vec::new();
    note.extend(
        (robot.payload > 0.0)
            .then(|| format!("With a payload of {} on `{}`.", Kind::Mass.show(robot.payload), robot.tool)),
    );
    note.extend(has_drives.then(|| "Efforts are at the joint, and include rotor inertia and friction; \"links alone\" is the peak without them.".into()));
    note.extend(
        (summary.analysis == Analysis::WorstCase)
            .then(|| "Only a holding effort above the limit fails: no task need reach the peak.".into()),
    );
    Table::new(format!("What the joints of {name} must deliver"), &note.join(" "), &labels, rows.collect())
}

fn motion(summary: &Summary, name: &str, robot: &RobotSummary) -> Table {
    let is_assumed = summary.analysis == Analysis::WorstCase;
    let rows = robot.joints.iter().map(|(name, joint)| {
        let (units, limit) = (joint.travel.units(), joint.speed_limit.filter(|_| !is_assumed));
        let used = share(Some(joint.peak_speed), limit);
        let range = joint.position_range.map(|end| quantity(end, units.position));
        let speeds = [Some(joint.peak_speed), joint.rms_speed, limit].map(|speed| quantity(speed, units.speed));
        let rest = [Cell::Percent(used), quantity(joint.peak_acceleration, units.acceleration)];
        ([text(name)].into_iter().chain(range).chain(speeds).chain(rest).collect(), used > Some(1.0 + 1e-9))
    });
    let labels = [
        "Joint",
        "Least position",
        "Greatest position",
        "Peak speed",
        "RMS speed",
        "Speed limit",
        "Limit used",
        "Peak acceleration",
    ];
    let title =
        if is_assumed { format!("The motion assumed for {name}") } else { format!("How the joints of {name} move") };
    Table::new(title, "", &labels, rows.collect())
}

fn bearings(name: &str, robot: &RobotSummary) -> Table {
    let row = |name, forces: [Option<f64>; 3], moment| {
        let forces = forces.map(|force| quantity(force, Kind::Force));
        ([text(name)].into_iter().chain(forces).chain([quantity(moment, Kind::Torque)]).collect(), false)
    };
    let joints = robot.joints.iter().map(|(name, joint)| {
        row(name, [Some(joint.peak_radial_force), joint.peak_axial_force, None], joint.peak_moment)
    });
    let base = robot
        .base
        .mounting
        .is_held()
        .then(|| row("(base)", [None, None, Some(robot.base.peak_force)], robot.base.peak_torque));
    let note = "Each is its own peak, at the joint's origin. A hinge's moment is the part that tilts its axis.";
    let labels = ["Joint", "Radial force", "Axial force", "Total force", "Moment"];
    Table::new(
        format!("What the bearings and the base of {name} must bear"),
        note,
        &labels,
        joints.chain(base).collect(),
    )
}

fn reactions(summary: &Summary, name: &str, robot: &RobotSummary) -> Table {
    let joints = robot.joints.iter().map(|(name, joint)| (name.as_str(), joint.peak_reaction));
    let base = robot.base.mounting.is_held().then_some(("(base)", robot.base.peak_reaction));
    let rows = joints.chain(base).filter_map(|(name, peaks)| {
        let cells = peaks?
            .into_iter()
            .enumerate()
            .map(|(axis, peak)| quantity(peak, if axis < 3 { Kind::Force } else { Kind::Torque }));
        Some(([text(name)].into_iter().chain(cells).collect(), false))
    });
    let axes = if summary.reaction_axes == ReactionAxes::World { "world" } else { "link" };
    Table::new(
        format!("Peak reactions of {name}, in {axes} axes"),
        "",
        &["Joint", "Fx", "Fy", "Fz", "Tx", "Ty", "Tz"],
        rows.collect(),
    )
}

fn base_motion(name: &str, robot: &RobotSummary) -> Table {
    let rows = robot.base.motion.map(|motion| {
        let turns = [motion.final_turn, motion.peak_turn].map(|turn| quantity(turn, Kind::Angle));
        let shifts = [motion.final_shift, motion.peak_shift].map(|shift| quantity(shift, Kind::Length));
        (
            turns.into_iter().chain([quantity(motion.peak_angular_speed, Kind::AngularSpeed)]).chain(shifts).collect(),
            false,
        )
    });
    let labels = ["Final turn", "Peak turn", "Peak rate", "Final shift", "Peak shift"];
    Table::new(
        format!("How the free base of {name} moves"),
        "Measured from where it starts.",
        &labels,
        rows.into_iter().collect(),
    )
}

/// One column for each joint's worst case, since a pose is as long as the list of joints.
fn worst_poses(name: &str, robot: &RobotSummary) -> Table {
    const MOST_COLUMNS: usize = 12;
    let cases: Vec<(&String, &JointSummary, &WorstCase)> =
        robot.joints.iter().filter_map(|(name, joint)| Some((name, joint, joint.worst_case.as_ref()?))).collect();
    let moved = robot.joints.iter().filter(|(_, joint)| joint.role != Role::Mimic && !cases.is_empty());
    let rows = moved.map(|(name, joint)| {
        let positions = cases.iter().take(MOST_COLUMNS).map(|(.., case)| {
            let (kind, position) = (joint.travel.units().position, case.position.get(name));
            // The search settles a flat peak no closer than this.
            let grain = if kind == Kind::Angle { 0.1f64.to_radians() } else { 1e-4 };
            quantity(position.map(|position| (position / grain).round() * grain), kind)
        });
        let number = cases.iter().position(|case| case.0 == name).map_or(" ".into(), |index| (index + 1).to_string());
        ([text(&format!("{number} {name}"))].into_iter().chain(positions).collect(), false)
    });
    let labels: Vec<String> = ["Joint".into()]
        .into_iter()
        .chain((1..=cases.len().min(MOST_COLUMNS)).map(|number| format!("For {number}")))
        .collect();
    let more = if cases.len() > MOST_COLUMNS { "the other joints' poses, " } else { "" };
    let note = format!(
        "Each column is the pose in which that joint's effort peaks. The JSON summary adds {more}the speeds and accelerations, and the poses for holding."
    );
    Table::new(
        format!("The worst poses of {name}"),
        &note,
        &labels.iter().map(String::as_str).collect::<Vec<_>>(),
        rows.collect(),
    )
}

fn deflections(name: &str, robot: &RobotSummary) -> Table {
    let links = robot.link_deflections.iter().map(|(link, peak)| (link.as_str(), peak));
    let rows = links
        .chain(robot.tool_deflection.as_ref().map(|peak| ("(tool)", peak)))
        .map(|(what, own)| (vec![text(what), quantity(own.peak, Kind::Length), quantity(own.time, Kind::Time)], false));
    let note = "A link's is that of its end from its root. The tool's is from where it would be with straight links and its servos' gears unwound.";
    Table::new(format!("How far {name} deflects"), note, &["Link", "Peak deflection", "At"], rows.collect())
}

fn modes(summary: &Summary) -> Table {
    let rows = summary.poses.iter().flat_map(|pose| {
        let tools: Vec<_> = if pose.tools.is_empty() { vec![None] } else { pose.tools.iter().map(Some).collect() };
        tools.into_iter().map(|tool| {
            let which = tool.filter(|_| pose.tools.len() > 1).map_or("", |tool| &tool.robot);
            let place = [text(pose.after.as_deref().unwrap_or("(start)")), quantity(pose.time, Kind::Time)];
            let frequencies = (0..4).map(|mode| quantity(pose.frequencies.get(mode).copied(), Kind::Frequency));
            let sag = quantity(
                tool.map(|tool| tool.sag)
                    .filter(|_| summary.poses.iter().flat_map(|own| &own.tools).any(|own| own.sag > 1e-10)),
                Kind::Length,
            );
            let give = [text(which), sag, quantity(tool.map(|tool| tool.stiffness), Kind::Stiffness)];
            (place.into_iter().chain(frequencies).chain(give).collect(), pose.buckles)
        })
    });
    let labels = ["After step", "At", "Mode 1", "Mode 2", "Mode 3", "Mode 4", "Robot", "Tool sag", "Tool stiffness"];
    let note = "Of the flexible links and gears, with every motor held, for small deflections. The stiffness is that in the softest direction.";
    Table::new("Natural frequencies by pose".into(), note, &labels, rows.collect())
}

fn forces(summary: &Summary) -> Table {
    let row = |(name, force): (&String, &crate::summary::ForceSummary)| {
        (vec![text(name), quantity(force.peak_force, Kind::Force), quantity(force.peak_torque, Kind::Torque)], false)
    };
    Table::new(
        "Outside forces".into(),
        "",
        &["Name", "Peak force", "Peak torque"],
        summary.forces.iter().map(row).collect(),
    )
}
