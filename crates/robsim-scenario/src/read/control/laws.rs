//! One law of a whole arm.

use std::f64::consts::TAU;
use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_formats::robot_toml::drive::check_chain;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::laws::{
    Admittance, EffortLaw, MotionLaw, NullSpace, ToolLaw, Yielding, adaptation_rates, critical_viscosity, regulator,
};
use robsim_model::{Controller, Law, Pid};

use super::Context;
use super::model::{self, Believed};
use crate::World;
use crate::control::{ArmLaw, LawKind};
use crate::read::sampling;

const COMMON: [&str; 4] = ["law", "rate", "joints", "model"];
const LAWS: [(&str, &[&str]); 10] = [
    ("gravity", &[]),
    ("computed_torque", &["bandwidth", "damping", "integral"]),
    ("lqr", &["weights"]),
    ("operational_space", &["bandwidth", "damping", "orientation"]),
    ("impedance", &["stiffness", "viscosity", "axes", "orientation", "bandwidth", "damping"]),
    ("hybrid", &["force", "force_bandwidth", "sensor", "axes", "orientation", "bandwidth", "damping"]),
    ("adaptive", &["bandwidth", "adaptation"]),
    ("external", &[]),
    ("resolved_rate", &["bandwidth", "orientation", "null_space", "sensor"]),
    ("admittance", &["mass", "viscosity", "stiffness", "sensor", "axes", "bandwidth", "orientation", "null_space"]),
];

/// Where a law is sound with any.
pub(super) const USUAL_BANDWIDTH: f64 = 2.0 * TAU;

pub(super) fn read(field: &Field, robot: usize, world: &mut World, context: &mut Context) -> Option<()> {
    let (name, keys) = field.tagged("law", &LAWS)?;
    let table = field.table(&[if name == "external" { &["law", "joints"] } else { &COMMON[..] }, keys].concat())?;
    let (mut believed, step) = (model::read(&table, robot, world, context)?, context.step);
    let is_of_motion = ["resolved_rate", "admittance"].contains(&name);
    choose_joints(&table, &mut believed, world, is_of_motion)?;
    let period = sampling(&table, step).unwrap_or(step);
    let sensor = if keys.contains(&"sensor") && (name != "resolved_rate" || table.get("sensor").is_some()) {
        Some(force_sensor(&table, robot, &mut believed, world)?)
    } else {
        None
    };
    let kind = field.faults().unless_any(|| {
        Some(match name {
            "external" => LawKind::External,
            _ if is_of_motion => LawKind::Motion(Arc::new(motion_law(&table, &believed, world, name == "admittance")?)),
            _ => LawKind::Effort(Arc::new(effort_law(name, &table, &believed, period.seconds())?)),
        })
    })?;
    if matches!(&kind, LawKind::Motion(own) if own.bandwidth * period.seconds() > 1.0) {
        let fault =
            Diagnostic::error("at this `bandwidth` the law would make up more than the whole error in one sample");
        return field.refuse(fault.remedy("keep it below a sixth of the `rate`"));
    }
    for joint in believed.model.joints.iter().filter(|joint| joint.is_driven && !is_of_motion) {
        let own = &mut world.links[joint.link].joint;
        let controller = own.drive.controller.get_or_insert(Controller::new(Law::Pid(Pid::default())));
        if !matches!(controller.law, Law::Pid(_)) {
            let cause = format!(
                "joint `{}` has the law `{}`, to which no effort can be added",
                own.name,
                controller.law.name()
            );
            return field.refuse(Diagnostic::error(cause).remedy("list the other `joints`"));
        }
        check_chain(&table, own);
    }
    world.laws.push(ArmLaw { robot, kind, model: Arc::new(believed.model), period, sensor });
    if name == "resolved_rate" {
        super::insertions::calm_down(world, world.laws.len() - 1);
    }
    Some(())
}

/// Those that `joints` lists, or else all that have an actuator.
pub(super) fn choose_joints(table: &Table, believed: &mut Believed, world: &World, is_of_motion: bool) -> Option<()> {
    let field = table.get("joints").unwrap_or(table.whole());
    let listed: Vec<usize> = table.items("joints").iter().map(|own| believed.coordinate(own)).collect::<Option<_>>()?;
    for (index, joint) in believed.model.joints.iter_mut().enumerate() {
        joint.is_driven = if table.get("joints").is_some() {
            listed.contains(&index)
        } else {
            !joint.is_passive && !world.links[joint.link].joint.grips
        };
        let other = if is_of_motion { world.motion_law(joint.link) } else { world.effort_law(joint.link) };
        let why = match other {
            _ if joint.is_passive && (joint.is_driven || is_of_motion) => "is passive",
            Some(_) if joint.is_driven => "has a law of this kind already",
            _ => continue,
        };
        return field.refuse(Diagnostic::error(format!("{} {why}", world.describe_joint(joint.link))));
    }
    let has_any = believed.model.joints.iter().any(|joint| joint.is_driven);
    has_any.then_some(()).or_else(|| field.refuse(Diagnostic::error("this law has no joint to drive")))
}

pub(super) fn force_sensor(table: &Table, robot: usize, believed: &mut Believed, world: &World) -> Option<usize> {
    let (sensor, field) =
        (crate::read::task::force_sensor(table, world, robot)?, table.get("sensor").unwrap_or(table.whole()));
    if world.laws.iter().any(|law| law.robot == robot && law.sensor.is_some()) {
        return field.refuse(Diagnostic::error("only one of a robot's laws can answer to force"));
    }
    let link = field.take(believed.robot.find_link(&world.links[world.sensors[sensor].link].name))?;
    believed.model.sensor = Some((link, believed.robot.links[link].joint.x_joint_link.inverse()));
    Some(sensor)
}

/// Two values, linear and angular, or all six. `"none"` leaves one out.
fn six(field: &Field, kinds: [Kind; 2]) -> Option<[Option<f64>; 6]> {
    let items = field.list()?;
    if ![2, 6].contains(&items.len()) {
        return field
            .refuse(Diagnostic::error(format!("`{}` needs two values, linear and angular, or all six", field.key())));
    }
    let read = |(index, item): (usize, &Field)| {
        if item.is("none") { None } else { item.non_negative(kinds[2 * index / items.len()]) }
    };
    let values: Vec<Option<f64>> = items.iter().enumerate().map(read).collect();
    Some(std::array::from_fn(|axis| values[axis * values.len() / 6]))
}

fn sizes(table: &Table, key: &str, kinds: [Kind; 2]) -> Option<[f64; 6]> {
    table.read(key, |field| six(field, kinds)).map(|all| all.map(|own| own.unwrap_or(0.0)))
}

const STIFFNESS: [Kind; 2] = [Kind::Stiffness, Kind::AngularStiffness];
const VISCOSITY: [Kind; 2] = [Kind::Damping, Kind::AngularDamping];

fn in_tool_axes(table: &Table) -> bool {
    table.read("axes", |field| field.choice(&[("world", false), ("tool", true)])).unwrap_or(false)
}

fn steers_orientation(table: &Table, believed: &Believed) -> bool {
    table
        .read("orientation", |field| field.choice(&[("steered", true), ("free", false)]))
        .unwrap_or(believed.steering_joints() >= 6)
}

fn effort_law(name: &str, table: &Table, believed: &Believed, period: f64) -> Option<EffortLaw> {
    let (model, number) = (&believed.model, |field: &Field, _| field.non_negative(Kind::Number));
    let bandwidth = || table.require("bandwidth", "\"5 Hz\"");
    Some(match name {
        "gravity" => EffortLaw::Gravity,
        "computed_torque" => {
            let [frequencies, corners] = [Some(bandwidth()?), table.get("integral")]
                .map(|own| believed.by_joint(own, |field, _| field.bandwidth()));
            let dampings = believed.by_joint(table.get("damping"), number);
            let gains = (0..model.joints.len()).map(|own| {
                let Some(frequency) = frequencies[own].or((!model.joints[own].is_driven).then_some(0.0)) else {
                    return bandwidth()?.refuse(Diagnostic::error("each joint of this law needs its `bandwidth`"));
                };
                // The error's equation is (s² + 2 ζ ω s + ω²)(s + corner).
                let ([kp, kd], corner) = (
                    [frequency * frequency, 2.0 * dampings[own].unwrap_or(1.0) * frequency],
                    corners[own].unwrap_or(0.0),
                );
                Some([kp + corner * kd, corner * kp, kd + corner])
            });
            EffortLaw::ComputedTorque(gains.collect::<Option<_>>()?)
        }
        "lqr" => {
            let field = table.require("weights", "{ position = 1e4, velocity = 10, effort = 1 }")?;
            let own = field.table(&["position", "velocity", "effort"])?;
            let weights = [own.require("position", "1e4"), own.get("velocity"), own.get("effort")]
                .map(|own| believed.by_joint(own, number));
            let design = regulator(model, period, |joint| {
                [0, 1, 2].map(|kind| weights[kind][joint].unwrap_or(f64::from(kind == 2)))
            });
            EffortLaw::Lqr(design.or_else(|| {
                let fault = Diagnostic::error("no gain holds this robot in its starting pose");
                field.refuse(fault.remedy(
                    "each effort needs a weight above zero, and what falls over must be within the drives' reach",
                ))
            })?)
        }
        "adaptive" => {
            let (bandwidth, share) =
                (bandwidth()?.bandwidth()?, table.read("adaptation", |field| number(field, 0)).unwrap_or(1.0));
            EffortLaw::Adaptive { bandwidth, rates: adaptation_rates(model, bandwidth).map(|rate| rate * share) }
        }
        _ => {
            let frequency = if name == "impedance" {
                table.read("bandwidth", Field::bandwidth).unwrap_or(USUAL_BANDWIDTH)
            } else {
                bandwidth()?.bandwidth()?
            };
            let gains = [
                frequency * frequency,
                2.0 * table.read("damping", |field| number(field, 0)).unwrap_or(1.0) * frequency,
            ];
            let (steers_orientation, in_tool_axes) = (steers_orientation(table, believed), in_tool_axes(table));
            let yielding = match name {
                "impedance" => {
                    table.require("stiffness", "[\"500 N/m\", \"50 N*m/rad\"]")?;
                    let stiffness = sizes(table, "stiffness", STIFFNESS)?;
                    let viscosity = sizes(table, "viscosity", VISCOSITY)
                        .unwrap_or_else(|| critical_viscosity(model, stiffness, in_tool_axes));
                    Yielding::Impedance { stiffness, viscosity }
                }
                "hybrid" => hybrid(table, steers_orientation)?,
                _ => Yielding::No,
            };
            EffortLaw::Tool(ToolLaw { gains, steers_orientation, in_tool_axes, yielding })
        }
    })
}

fn hybrid(table: &Table, steers_orientation: bool) -> Option<Yielding> {
    const AXES: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];
    let own = table.require("force", "{ z = \"-20 N\" }")?.table(&AXES[..if steers_orientation { 6 } else { 3 }])?;
    let force = std::array::from_fn(|axis| {
        own.read(AXES[axis], |field| field.quantity(if axis < 3 { Kind::Force } else { Kind::Torque }))
    });
    Some(Yielding::Hybrid { force, rate: table.read("force_bandwidth", Field::bandwidth).unwrap_or(0.5 * TAU) })
}

fn motion_law(table: &Table, believed: &Believed, world: &World, admits: bool) -> Option<MotionLaw> {
    let goals =
        table.read("null_space", |field| field.table(&["posture", "avoid_limits", "avoid_singularities", "rate"]));
    let goal = |key| goals.as_ref().and_then(|own| own.get(key));
    let position = |(own, field): (usize, Field)| {
        Some((own, field.quantity(world.links[believed.model.joints[own].link].joint.kind.units().position)?))
    };
    let null_space = NullSpace {
        rate: goal("rate").and_then(|field| field.bandwidth()).unwrap_or(2.0),
        posture: believed.named(goal("posture")).into_iter().filter_map(position).collect(),
        avoids_limits: goal("avoid_limits").and_then(|field| field.flag()) == Some(true),
        avoids_singularities: goal("avoid_singularities").and_then(|field| field.flag()) == Some(true),
    };
    let mut admittance = None;
    if admits {
        let field = table.require("mass", "[\"10 kg\", \"none\"]")?;
        let mass = six(&field, [Kind::Mass, Kind::Inertia])?;
        if mass.contains(&Some(0.0)) {
            return field.refuse(
                Diagnostic::error("a `mass` is above zero")
                    .remedy("\"none\" keeps the tool from giving way along an axis"),
            );
        }
        let stiffness = sizes(table, "stiffness", STIFFNESS).unwrap_or_default();
        let critical = std::array::from_fn(|axis| 2.0 * (stiffness[axis] * mass[axis].unwrap_or(0.0)).sqrt());
        admittance = Some(Admittance {
            mass,
            viscosity: sizes(table, "viscosity", VISCOSITY).unwrap_or(critical),
            stiffness,
            in_tool_axes: in_tool_axes(table),
        });
    }
    let bandwidth = table.read("bandwidth", Field::bandwidth).unwrap_or(USUAL_BANDWIDTH);
    Some(MotionLaw {
        bandwidth,
        steers_orientation: steers_orientation(table, believed),
        null_space,
        admittance,
        calm: None,
    })
}
