//! What a sound file holds, for its author to look over.

use robsim_analysis::tables::{Cell, Table};
use robsim_base::display::{count, printable, seconds};
use robsim_base::units::Kind;
use robsim_model::{Bearing, Gear, Internal, Limits, Link, Motor, Side};
use robsim_scenario::catalogue::Described;
use robsim_scenario::manifest::{Manifest, Mounting, RobotInfo};
use robsim_scenario::{Catalogue, Member, Scenario, World};

pub(crate) fn scenario(scenario: &Scenario) -> String {
    let manifest = &scenario.manifest;
    let robots = scenario.world.robots.iter().zip(&manifest.robots);
    // Of several vehicles from one file, the first stands for all.
    let is_first = |info: &RobotInfo| {
        manifest
            .robots
            .iter()
            .find(|own| own.model == info.model && own.mounting == info.mounting)
            .is_some_and(|own| own.name == info.name)
    };
    let robots = robots.filter(|own| !matches!(own.1.mounting, Mounting::Wheels | Mounting::Guided) || is_first(own.1));
    let mut tables: Vec<Table> = robots.map(|(robot, info)| tree(&scenario.world, robot, info)).collect();
    tables.extend((!scenario.units().is_empty()).then(|| vehicles(scenario)));
    tables.extend((!manifest.steps.is_empty()).then(|| task(manifest)));
    tables.extend(scenario.executive.as_ref().and_then(|own| own.first.charter().model.as_ref()).map(predicates));
    tables.extend(scenario.links.federation.as_ref().map(|_| federates(scenario)));
    printable(&tables.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))
}

fn federates(scenario: &Scenario) -> Table {
    let all = [scenario].into_iter().chain(scenario.companions.iter().map(|own| &**own));
    let rows = all.filter_map(|own| own.links.federation.as_ref()).map(|own| {
        let objects = |sends: bool| {
            let names = own.objects.iter().filter(|own| own.sent.is_empty() != sends).map(|own| &*own.name);
            Cell::Text(names.collect::<Vec<_>>().join(", "))
        };
        (
            vec![
                Cell::Text(own.terms.name.clone()),
                Cell::Quantity(Some(own.period.seconds()), Kind::Time),
                objects(true),
                objects(false),
            ],
            false,
        )
    });
    Table::new("Federates".into(), "", &["Federate", "Period", "Sends", "Only reads"], rows.collect())
}

fn predicates(model: &robsim_decide::Model) -> Table {
    let rows = model.predicates().map(|(key, is_sensed)| {
        (vec![Cell::Text(key.to_string()), Cell::Text(if is_sensed { "sensed" } else { "believed" }.into())], false)
    });
    let note = "Rules or the simulation decide what is sensed. What is believed is facts, which each action changes.";
    Table::new(
        format!("The domain: {}", count(model.domain.actions().count(), "action")),
        note,
        &["Predicate", "Is"],
        rows.collect(),
    )
}

fn vehicles(scenario: &Scenario) -> Table {
    let infos = scenario.manifest.fleet.iter().flat_map(|own| &own.vehicles);
    let rows = scenario.units().iter().zip(infos).map(|(unit, info)| {
        let (vehicle, start) = (&unit.vehicle, unit.start.position);
        let sensors: Vec<&str> = vehicle.devices.iter().map(|own| own.name.as_str()).collect();
        let words =
            [info.name.clone(), info.steering.clone(), info.autonomy.clone().unwrap_or_default(), sensors.join(", ")];
        let figures = [(vehicle.chassis.top_speed(), Kind::Speed), (info.radius, Kind::Length)]
            .map(|(value, kind)| Cell::Quantity(Some(value), kind));
        (
            words
                .map(Cell::Text)
                .into_iter()
                .chain(figures)
                .chain([start.x, start.y].map(|own| Cell::Rounded(Some(own), "m", 2)))
                .collect(),
            false,
        )
    });
    let labels = ["Vehicle", "Steering", "Autonomy", "Sensors", "Top speed", "Radius", "Start x", "Start y"];
    Table::new(
        "The vehicles".into(),
        "The radius is that of the circle which it sweeps as it turns.",
        &labels,
        rows.collect(),
    )
}

fn task(manifest: &Manifest) -> Table {
    // Nobody can say how long a person will take.
    let is_timed = manifest.steps.iter().all(|step| step.prompt.is_none());
    let steps = manifest.steps.iter().map(|step| {
        let texts = [&step.name, &step.action, step.robot.as_ref().unwrap_or(&String::new())]
            .map(|text| Cell::Text(text.clone()));
        let times = [step.start, step.end].map(|time| Cell::Quantity(Some(time), Kind::Time));
        (texts.into_iter().chain(times.into_iter().filter(|_| is_timed)).collect(), false)
    });
    let length = if is_timed { format!("of {}", seconds(manifest.duration)) } else { "at a person's pace,".into() };
    let [steps_in_all, checks] = [count(manifest.steps.len(), "step"), count(manifest.checks.len(), "check")];
    let labels = &["Step", "Does", "Robot", "From", "Until"][..if is_timed { 5 } else { 3 }];
    let note = if manifest.steps.len() > 1 { "To `--set` and `--vary`, the first [[task]] is `task.0`." } else { "" };
    Table::new(format!("The task: {steps_in_all}, in a run {length} with {checks}"), note, labels, steps.collect())
}

pub(crate) fn catalogue(catalogue: &Catalogue) -> String {
    let motors = shelf(
        catalogue,
        "Motor",
        &["Torque constant", "Resistance", "Rotor inertia", "RMS current", "Mass"],
        |own: &Motor| {
            let figures = [own.constant(), own.resistance, own.rotor_inertia, own.greatest_rms_current(), own.mass];
            figures
                .into_iter()
                .zip([Kind::TorqueConstant, Kind::Resistance, Kind::Inertia, Kind::Current, Kind::Mass])
                .collect()
        },
    );
    let gears =
        shelf(catalogue, "Gear", &["Ratio", "Efficiency", "Peak torque", "Greatest speed", "Mass"], |own: &Gear| {
            let figures = [own.ratio, own.efficiency, own.peak_torque, own.max_speed, own.mass];
            figures.into_iter().zip([Kind::Number, Kind::Number, Kind::Torque, Kind::ShaftSpeed, Kind::Mass]).collect()
        });
    let bearings =
        shelf(catalogue, "Bearing", &["Pitch diameter", "Dynamic rating", "Static rating", "Mass"], |own: &Bearing| {
            let figures = [own.pitch_diameter, own.dynamic_rating, own.static_rating, own.mass];
            figures.into_iter().zip([Kind::Length, Kind::Force, Kind::Force, Kind::Mass]).collect()
        });
    printable(&[motors, gears, bearings].into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

fn shelf<P: Described>(
    catalogue: &Catalogue,
    noun: &str,
    labels: &[&str],
    figures: impl Fn(&P) -> Vec<(Option<f64>, Kind)>,
) -> Option<String> {
    let parts = Some(catalogue.own::<P>()).filter(|parts| !parts.is_empty())?;
    let rows = parts.iter().map(|part| {
        let figures = figures(part).into_iter().map(|(value, kind)| Cell::Quantity(value, kind));
        ([Cell::Text(part.label().name.clone())].into_iter().chain(figures).collect(), false)
    });
    Some(Table::new(count(parts.len(), P::NOUN), "", &[&[noun], labels].concat(), rows.collect()).to_string())
}

fn tree(world: &World, robot: &Member, info: &RobotInfo) -> Table {
    /// Beyond this, indenting would push the table off the screen.
    const DEEPEST: usize = 12;
    let (first, links) = (robot.arm.links.start, &world.links[robot.arm.links.clone()]);
    let parent_of = |link: &Link| link.parent.and_then(|parent| parent.checked_sub(first));
    let mut children = vec![0; links.len()];
    links
        .iter()
        .filter(|link| link.joint.internal != Some(Internal::Wheel))
        .filter_map(parent_of)
        .for_each(|parent| children[parent] += 1);
    // A chain stays in line, and only a fork indents.
    let mut depths: Vec<usize> = Vec::new();
    // The pieces of a flexible link are shown as the one link that they are.
    let mut masses: Vec<f64> = links.iter().map(Link::mass_with_drive).collect();
    for beam in &robot.beams {
        masses[beam.link - first] += beam.pieces.iter().map(|&piece| world.links[piece].mass.mass).sum::<f64>();
    }
    let rows = links.iter().zip(masses).filter_map(|(link, mass)| {
        let (above, forks) = parent_of(link).map_or((0, false), |parent| (depths[parent], children[parent] > 1));
        depths.push(above + usize::from(forks));
        if link.joint.internal.is_some() {
            return None;
        }
        let lead = format!("{}{}", "  ".repeat(above.min(DEEPEST)), if forks { "- " } else { "" });
        let (joint, units) = (&link.joint, link.joint.kind.units());
        let texts = [format!("{lead}{}", link.name), joint.name.clone(), joint_type(world, link)].map(Cell::Text);
        let ends = Limits::ends(joint.limits.position).map(|end| Cell::Quantity(end, units.position));
        let limits =
            [Cell::Quantity(joint.limits.speed, units.speed), Cell::Quantity(joint.limits.effort, units.effort)];
        Some((
            texts.into_iter().chain([Cell::Quantity(Some(mass), Kind::Mass)]).chain(ends).chain(limits).collect(),
            false,
        ))
    });
    let base = info.mounting.words();
    let joints = count(world.joints(robot).filter(|(_, link)| link.joint.is_coordinate()).count(), "joint");
    let title =
        format!("{}: {joints}, {}, {base}, and the tool `{}`", info.name, Kind::Mass.show(info.mass), info.tool);
    Table::new(
        title,
        "",
        &["Link", "Joint", "Type", "Mass", "Lower limit", "Upper limit", "Speed limit", "Effort limit"],
        rows.collect(),
    )
}

fn joint_type(world: &World, Link { joint, .. }: &Link) -> String {
    let kind = joint.type_name();
    match joint.mimic {
        Some(mimic) => format!("mimics {}", world.links[mimic.source].joint.name),
        None if joint.is_axis() && !joint.drive.actuated => format!("{kind}, passive"),
        None if joint.drive.has_loop() && joint.drive.feedback() == Side::Link => {
            format!("{kind}, servo on the link")
        }
        None if joint.drive.controller.is_some() => format!("{kind}, servo"),
        None => kind.into(),
    }
}
