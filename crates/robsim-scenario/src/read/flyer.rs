//! A free base's `wheels`, `thrusters` and `attitude_hold`.

use crate::read::sampling;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose, Sym3, Vec3};
use robsim_formats::robot_toml::figures::warn_of_bare;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::HoldLaw;
use robsim_model::{Internal, Joint, JointKind, Link, MassProperties, Robot};
use robsim_sim::Time;

use super::check_name;
use crate::manifest::{ThrusterInfo, WheelInfo};
use crate::world::Flyer;

/// Also adds the wheels to `robot`, whose links will start at `first` in the world.
pub(super) fn read(table: &Table, robot: &mut Robot, first: usize, step: Time) -> Flyer {
    if robot.links[0].joint.kind != JointKind::Free {
        for field in ["wheels", "thrusters", "attitude_hold"].iter().filter_map(|key| table.get(key)) {
            field.note(
                Diagnostic::error(format!("only a free base has `{}`", field.key())).remedy("add: base = \"free\""),
            );
        }
        return Flyer::default();
    }
    let named = |key| {
        let entries = table.read(key, Field::entries).unwrap_or_default().into_iter();
        entries.filter_map(|(field, location)| check_name(&field, location).map(|()| field))
    };
    let mut flyer =
        Flyer { thrusters: named("thrusters").filter_map(|field| thruster(&field)).collect(), ..Flyer::default() };
    for wheel in named("wheels").filter_map(|field| wheel(&field)) {
        robot.links.push(rotor(&wheel));
        flyer.wheels.push((wheel, first + robot.links.len() - 1));
    }
    flyer.hold = table.get("attitude_hold").filter(|field| !field.is("none")).and_then(|field| {
        if table.get("wheels").or(table.get("thrusters")).is_none() {
            field.note(Diagnostic::error("an attitude hold needs `wheels` or `thrusters` to act with"));
        }
        let law = hold(&field, step)?;
        if flyer.thrusters.iter().any(|thruster| thruster.min_pulse > law.period.seconds()) {
            let fault =
                Diagnostic::error("a thruster's `min_pulse` is longer than the time between this hold's samples");
            field.note(fault.remedy("lower the hold's `rate`"));
        }
        Some(law)
    });
    flyer
}

fn direction(table: &Table, key: &str) -> Option<[f64; 3]> {
    let field = table.require(key, "[0, 0, 1]")?;
    let unit = field.vector(Kind::Number)?.normalized().map(Vec3::to_array);
    unit.or_else(|| field.refuse(Diagnostic::error(format!("`{key}` has no direction"))))
}

fn wheel(field: &Field) -> Option<WheelInfo> {
    /// Of a wheel that states neither: its top speed is 6,000 rpm, at which it holds 20 N·m·s.
    const USUAL: [f64; 2] = [200.0 * std::f64::consts::PI, 20.0];
    let table = field.table(&["axis", "torque", "momentum", "speed", "start"])?;
    let [torque, momentum] = [("torque", Kind::Torque), ("momentum", Kind::AngularMomentum)]
        .map(|(key, kind)| table.read(key, |field| field.positive(kind)));
    let speed = table.read("speed", |field| {
        field.positive(Kind::ShaftSpeed).inspect(|&speed| warn_of_bare(field, Kind::ShaftSpeed, speed))
    });
    let start = table.read("start", |field| match field.quantity(Kind::AngularMomentum)? {
        start if momentum.is_some_and(|limit| start.abs() > limit) => {
            field.refuse(Diagnostic::error("the wheel cannot start with more than its `momentum`"))
        }
        start => Some(start),
    });
    let inertia = momentum.unwrap_or(USUAL[1]) / speed.unwrap_or(USUAL[0]);
    Some(WheelInfo {
        name: field.key().into(),
        axis: direction(&table, "axis")?,
        inertia,
        torque,
        momentum,
        start: start.unwrap_or(0.0),
    })
}

/// A flat disc, whose mass the vehicle's own includes.
fn rotor(wheel: &WheelInfo) -> Link {
    let name = format!("wheels/{}", wheel.name);
    let mut joint = Joint::new(&name, JointKind::Revolute, Pose::turned(Mat3::with_z_along(wheel.axis.into())));
    (joint.internal, joint.drive.actuated) = (Some(Internal::Wheel), false);
    let mass = MassProperties {
        inertia: Sym3::diagonal(Vec3::new(0.5, 0.5, 1.0) * wheel.inertia),
        ..MassProperties::default()
    };
    Link { joint, mass, ..Link::frame(name, Some(0), Pose::identity()) }
}

fn thruster(field: &Field) -> Option<ThrusterInfo> {
    let table = field.table(&["position", "direction", "force", "specific_impulse", "min_pulse"])?;
    let position = table.require("position", "[\"1 m\", 0, 0]").and_then(|field| field.vector(Kind::Length));
    let (direction, force) = (
        direction(&table, "direction"),
        table.require("force", "\"10 N\"").and_then(|field| field.positive(Kind::Force)),
    );
    Some(ThrusterInfo {
        name: field.key().into(),
        specific_impulse: table.read("specific_impulse", |field| field.positive(Kind::Time)),
        min_pulse: table.read("min_pulse", |field| field.non_negative(Kind::Time)).unwrap_or(0.0),
        position: position?.to_array(),
        direction: direction?,
        force: force?,
    })
}

fn hold(field: &Field, step: Time) -> Option<HoldLaw> {
    let table = field.table(&["bandwidth", "damping", "rate", "deadband", "tolerance"])?;
    let bandwidth = table.require("bandwidth", "\"0.1 Hz\"")?.bandwidth()?;
    let usual = Time::from_seconds((0.1 / bandwidth).min(0.1)).in_steps(step);
    let deadband = table.read("deadband", |field| field.non_negative(Kind::Angle)).unwrap_or(0.1f64.to_radians());
    Some(HoldLaw {
        bandwidth,
        damping: table.read("damping", |field| field.positive(Kind::Number)).unwrap_or(0.9),
        period: sampling(&table, step).unwrap_or(usual),
        deadband,
        tolerance: table.read("tolerance", |field| field.positive(Kind::Angle)).unwrap_or(deadband + 1f64.to_radians()),
    })
}
