//! The figures that can be fitted, by their keys in a scenario, and the values that they can have.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Sym3, limits, suggest};
use robsim_model::{Allowed, Amplifier, Drive, Figures, Gear, Link, MassProperties, Motor, chain_to_root};
use robsim_scenario::write::toml::key;
use robsim_scenario::{Member, Scenario};
use robsim_sim::matches;

use super::data::Data;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Mass,
    Center(usize),
    Inertia(usize),
    /// In both directions, or in the one that is positive or not.
    Friction {
        of_motor: bool,
        is_coulomb: bool,
        direction: Option<bool>,
    },
    /// A part's noun, and the key of one of its figures.
    Figure(&'static str, &'static str),
    /// A joint's first position or velocity.
    Start(usize),
    /// Of the measured signals behind those that drove the robot.
    Lag,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    /// The table that it is in, and its key there.
    pub table: String,
    pub name: String,
    pub link: usize,
    pub target: Target,
    pub kind: Kind,
    allowed: Allowed,
    pub start: f64,
    /// The size that it might have.
    pub scale: f64,
    /// Whether it is meant only where its own key is written out, and not by `*` or by the key of its table.
    needs_naming: bool,
}

const MOMENTS: [&str; 6] = ["xx", "yy", "zz", "xy", "xz", "yz"];
const FIGURES: [(&str, &[&str]); 3] = [
    ("amplifier", &["gain", "bandwidth"]),
    (
        "motor",
        &[
            "torque_constant",
            "back_emf",
            "speed_constant",
            "resistance",
            "inductance",
            "rotor_inertia",
            "no_load_current",
        ],
    ),
    ("gear", &["efficiency", "reverse_efficiency", "no_load_torque", "inertia", "stiffness", "damping", "backlash"]),
];

fn moments(Sym3 { xx, yy, zz, xy, xz, yz }: &mut Sym3) -> [&mut f64; 6] {
    [xx, yy, zz, xy, xz, yz]
}

/// A figure of a drive, with its kinds on a hinge and on a slide.
fn figure<'a>(drive: &'a mut Drive, part: &str, key: &str) -> Option<(&'a mut Option<f64>, [Kind; 2], Allowed)> {
    fn of<'a, F: Figures>(part: &'a mut F, key: &str) -> Option<(&'a mut Option<f64>, [Kind; 2], Allowed)> {
        F::FIGURES
            .iter()
            .zip(part.values_mut())
            .find(|own| own.0.key == key)
            .map(|(own, value)| (value, own.kinds, own.allowed))
    }
    match (part, key) {
        ("amplifier", "bandwidth") => {
            Some((&mut drive.amplifier.bandwidth, [Kind::AngularSpeed; 2], Allowed::Positive))
        }
        ("amplifier", _) => of::<Amplifier>(&mut drive.amplifier, key),
        ("motor", _) => of::<Motor>(&mut drive.motor, key),
        _ => of::<Gear>(&mut drive.gear, key),
    }
}

impl Parameter {
    fn new(table: &str, name: impl Into<String>, (link, target): (usize, Target), kind: Kind, start: f64) -> Self {
        let is_signed = matches!(target, Target::Center(_) | Target::Inertia(3..) | Target::Start(_) | Target::Lag);
        let allowed = if is_signed { Allowed::Any } else { Allowed::NonNegative };
        Self {
            table: table.into(),
            name: name.into(),
            link,
            target,
            kind,
            allowed,
            start,
            scale: 1.0,
            needs_naming: false,
        }
    }

    pub fn key(&self) -> String {
        if self.table.is_empty() { self.name.clone() } else { format!("{}.{}", self.table, self.name) }
    }

    pub fn is_of_body(&self) -> bool {
        matches!(self.target, Target::Mass | Target::Center(_) | Target::Inertia(_))
    }

    /// Whether its effect jumps where its joint's speed passes zero.
    pub fn turns_with_speed(&self) -> bool {
        matches!(self.target, Target::Friction { is_coulomb: true, .. })
            || matches!(self.target, Target::Figure(_, key) if key.starts_with("no_load") || key.ends_with("efficiency"))
    }

    fn bounds(&self) -> [f64; 2] {
        match self.allowed {
            Allowed::Any => [f64::MIN, f64::MAX],
            Allowed::NonNegative => [0.0, f64::MAX],
            Allowed::Fraction => [0.0, 1.0],
            Allowed::Efficiency => [0.01, 1.0],
            Allowed::Positive | Allowed::NonZero => [1e-3 * self.start, f64::MAX],
        }
    }

    pub fn is_at_bound(&self, value: f64) -> bool {
        self.bounds().contains(&value)
    }

    /// From the RMS effort, speed and acceleration of its joint.
    pub fn set_scale(&mut self, scenario: &Scenario, [effort, speed, acceleration]: [f64; 3]) {
        let (links, own) = (&scenario.world.links, &scenario.world.links[self.link]);
        let chain = || chain_to_root(links, self.link).map(|link| &links[link]);
        let reach: f64 =
            chain().filter(|link| link.parent.is_some()).map(|link| link.joint.x_parent_joint.position.norm()).sum();
        let length = (0.2 * reach).max(own.mass.center.norm()).max(0.05);
        let moving = chain().filter(|link| link.parent.is_some()).map(|link| link.mass.mass).sum::<f64>();
        let (mass, ratio) = (own.mass.mass.max(0.1 * moving).max(1e-3), own.joint.drive.ratio().abs());
        let inertial =
            if own.joint.is_axis() { acceleration * scenario.joint_inertia(self.link, scenario.start()) } else { 0.0 };
        let (effort, speed) = (effort.max(inertial).max(1e-6), speed.max(1e-3));
        let usual = match self.target {
            Target::Mass => mass,
            Target::Center(_) => length,
            Target::Inertia(_) => (0.25 * mass * length * length).max(own.mass.principal_moments()[2]),
            Target::Friction { of_motor, is_coulomb, .. } => {
                let ratio = if of_motor { ratio } else { 1.0 };
                0.3 * effort / ratio / if is_coulomb { 1.0 } else { speed * ratio }
            }
            Target::Figure(_, "rotor_inertia" | "inertia") => 0.3 * effort / acceleration.max(1e-3) / (ratio * ratio),
            Target::Figure(_, "no_load_torque") => 0.3 * effort / ratio,
            Target::Figure(..) => 0.0,
            Target::Start(order) => [0.1, speed][order],
            Target::Lag => 0.05,
        };
        self.scale = Some(usual.max(if self.allowed == Allowed::Any { 0.0 } else { self.start }))
            .filter(|&own| own > 0.0)
            .unwrap_or(1.0);
    }
}

fn of_body(table: &str, link: usize, mut own: MassProperties) -> Vec<Parameter> {
    let center = ["x", "y", "z"].into_iter().zip(own.center.to_array()).enumerate();
    let center = center.map(|(index, (axis, value))| {
        Parameter::new(table, format!("center.{axis}"), (link, Target::Center(index)), Kind::Length, value)
    });
    let mass = Parameter::new(table, "mass", (link, Target::Mass), Kind::Mass, own.mass);
    let inertia = MOMENTS.into_iter().zip(moments(&mut own.inertia)).enumerate();
    let inertia = inertia.map(|(index, (axes, value))| {
        Parameter::new(table, format!("inertia.{axes}"), (link, Target::Inertia(index)), Kind::Inertia, *value)
    });
    [mass].into_iter().chain(center).chain(inertia).collect()
}

fn of_drive(table: &str, link: usize, own: &Link) -> Vec<Parameter> {
    let (mut drive, mut all) = (own.joint.drive.clone(), Vec::new());
    for (of_motor, is_coulomb) in [(false, false), (false, true), (true, false), (true, true)] {
        let (friction, moves) = if of_motor {
            (drive.motor.friction, drive.motor_kind(own.joint.kind))
        } else {
            (drive.friction, own.joint.kind)
        };
        let (sizes, effort) = (if is_coulomb { friction.coulomb } else { friction.viscous }, moves.units().effort);
        let kind = if is_coulomb {
            effort
        } else if effort == Kind::Force {
            Kind::Damping
        } else {
            Kind::AngularDamping
        };
        let name = format!(
            "{}friction.{}",
            if of_motor { "motor." } else { "" },
            if is_coulomb { "coulomb" } else { "viscous" }
        );
        let ways = [
            ("", None, 0.5 * (sizes.positive + sizes.negative)),
            (".positive", Some(true), sizes.positive),
            (".negative", Some(false), sizes.negative),
        ];
        all.extend(ways.map(|(end, direction, start)| Parameter {
            needs_naming: direction.is_some() || (of_motor && start == 0.0),
            ..Parameter::new(
                table,
                format!("{name}{end}"),
                (link, Target::Friction { of_motor, is_coulomb, direction }),
                kind,
                start,
            )
        }));
    }
    for (part, key) in FIGURES
        .into_iter()
        .flat_map(|(part, keys)| keys.iter().map(move |&key| (part, key)))
        .filter(|_| drive.actuated)
        .collect::<Vec<_>>()
    {
        let Some((value, kinds, allowed)) = figure(&mut drive, part, key) else { continue };
        let from_nothing = ["rotor_inertia", "inertia", "no_load_torque"].contains(&key).then_some(0.0);
        let start = value.filter(|&own| own > 0.0).or(from_nothing).or(key.ends_with("efficiency").then_some(0.9));
        let kind = kinds[usize::from(own.joint.kind.units().effort == Kind::Force)];
        let own = Parameter::new(
            table,
            format!("{part}.{key}"),
            (link, Target::Figure(part, key)),
            kind,
            start.unwrap_or(f64::NAN),
        );
        all.push(Parameter { allowed, needs_naming: value.is_none(), ..own });
    }
    all
}

fn of_robot(scenario: &Scenario, robot: &Member, links: &mut Vec<Link>) -> Vec<Parameter> {
    let (stem, payload) = (format!("robots.{}", key(&robot.arm.name)), robot.payload_in(links));
    let mut all = of_body(&format!("{stem}.payload"), payload, links[payload].mass);
    for link in robot.arm.links.clone().filter(|&link| link != payload && links[link].joint.internal.is_none()) {
        let own = &scenario.world.links[link];
        if robot.beams.iter().all(|beam| beam.link != link) {
            let body = of_body(&format!("{stem}.links.{}", key(&own.name)), link, own.mass);
            let is_idle = own.mass.mass == 0.0 || (own.parent.is_none() && !own.joint.is_coordinate());
            all.extend(body.into_iter().map(|own| Parameter { needs_naming: is_idle, ..own }));
        }
        if own.joint.is_axis() {
            all.extend(of_drive(&format!("{stem}.drives.{}", key(&own.joint.name)), link, own));
        }
    }
    all
}

/// Whether `pattern` is any tail of the key of `own`, or of the key of a table that holds it.
fn is_named(pattern: &str, own: &Parameter) -> bool {
    let [pattern, key] = [pattern, &own.key()].map(|text| text.to_lowercase().replace(['"', '\''], ""));
    let key = format!(".{key}");
    let is_itself = matches(&format!("*.{pattern}"), &key);
    match own.needs_naming {
        true => {
            is_itself
                && !pattern.ends_with('*')
                && !(own.is_of_body() && pattern.contains('*'))
                && pattern.contains(own.name.split('.').next().unwrap_or_default())
        }
        false => is_itself || matches(&format!("*.{pattern}.*"), &key),
    }
}

/// Those that `[identify]` names. A robot with no payload gets a link for one in `links`.
pub(super) fn chosen(scenario: &Scenario, links: &mut Vec<Link>) -> Result<Vec<Parameter>, Diagnostic> {
    let mut all: Vec<Parameter> =
        scenario.world.robots.iter().flat_map(|robot| of_robot(scenario, robot, links)).collect();
    all.push(Parameter::new("", "lag", (0, Target::Lag), Kind::Time, 0.0));
    if scenario.fit.keys.is_empty() {
        return Err(Diagnostic::error("nothing says which figures to fit")
            .remedy("name them, as in: --fit payload.mass --fit friction"));
    }
    for (pattern, location) in &scenario.fit.keys {
        let named = || all.iter().filter(|own| is_named(pattern, own));
        if named().all(|own| own.start.is_nan()) {
            let keys: Vec<String> =
                all.iter().map(|own| own.key().splitn(3, '.').last().unwrap_or_default().to_owned()).collect();
            let known = all
                .iter()
                .map(|own| own.name.as_str())
                .chain(keys.iter().map(String::as_str))
                .chain(["payload", "friction"]);
            return Err(match named().next() {
                Some(own) => Diagnostic::error(format!("`{}` needs a first guess", own.key()))
                    .remedy("state one in the scenario"),
                None => Diagnostic::error(format!("`{pattern}` names no figure that can be fitted"))
                    .remedy(suggest(pattern, known)),
            }
            .at(location));
        }
    }
    all.retain(|own| !own.start.is_nan() && scenario.fit.keys.iter().any(|(pattern, _)| is_named(pattern, own)));
    let keys: Vec<String> = all.iter().map(Parameter::key).collect();
    all.retain(|own| !["positive", "negative"].iter().any(|way| keys.contains(&format!("{}.{way}", own.key()))));
    if all.len() > limits::FITTED {
        return Err(Diagnostic::error(format!(
            "these are {} figures, and a fit is limited to {}",
            all.len(),
            limits::FITTED
        )));
    }
    Ok(all)
}

/// How each joint starts that nothing guides.
pub(super) fn starts(scenario: &Scenario, data: &Data) -> Vec<Parameter> {
    let of_joint = |&(link, values): &(usize, [f64; 2])| {
        let (robot, joint) = (key(scenario.world.owner(link)), &scenario.world.links[link].joint);
        let tables = [("start", joint.kind.units().position), ("start_velocity", joint.kind.units().speed)];
        [0, 1].map(|order| {
            Parameter::new(
                &format!("robots.{robot}.{}", tables[order].0),
                key(&joint.name),
                (link, Target::Start(order)),
                tables[order].1,
                values[order],
            )
        })
    };
    data.tape.starts.iter().filter(|own| data.loose.contains(&own.0)).flat_map(of_joint).collect()
}

/// A body whose mass is fitted keeps the way that it is spread, but for the moments that are fitted too.
pub(super) fn apply(parameters: &[Parameter], values: &[f64], links: &mut [Link]) {
    for (own, &value) in parameters.iter().zip(values) {
        let Link { mass, joint, .. } = &mut links[own.link];
        match own.target {
            Target::Mass => *mass = mass.with_mass(value),
            Target::Center(axis) => *[&mut mass.center.x, &mut mass.center.y, &mut mass.center.z][axis] = value,
            Target::Inertia(index) => *moments(&mut mass.inertia)[index] = value,
            Target::Friction { of_motor, is_coulomb, direction } => {
                let friction = if of_motor { &mut joint.drive.motor.friction } else { &mut joint.drive.friction };
                let sizes = if is_coulomb { &mut friction.coulomb } else { &mut friction.viscous };
                sizes.positive = if direction == Some(false) { sizes.positive } else { value };
                sizes.negative = if direction == Some(true) { sizes.negative } else { value };
            }
            Target::Figure(part, key) => {
                figure(&mut joint.drive, part, key).into_iter().for_each(|own| *own.0 = Some(value))
            }
            Target::Start(_) | Target::Lag => {}
        }
    }
}

/// Each within its bounds, and each body's inertia one that a real body has.
pub(super) fn confine(parameters: &[Parameter], values: &mut [f64], stated: &[Link]) {
    /// Moments that are not fitted stay, so the nearest possible inertia is approached in turns.
    const TURNS: usize = 40;
    parameters.iter().zip(&mut *values).for_each(|(own, value)| *value = value.clamp(own.bounds()[0], own.bounds()[1]));
    if !parameters.iter().any(|own| matches!(own.target, Target::Inertia(_))) {
        return;
    }
    let mut links = stated.to_vec();
    apply(parameters, values, &mut links);
    for _ in 0..TURNS {
        let mut possible: Vec<Sym3> = links.iter().map(|link| link.mass.made_possible().inertia).collect();
        for (own, value) in parameters.iter().zip(&mut *values) {
            // A body that the file itself makes impossible is left so.
            let (Target::Inertia(index), None) = (own.target, stated[own.link].mass.impossibility()) else { continue };
            *value = *moments(&mut possible[own.link])[index];
            *moments(&mut links[own.link].mass.inertia)[index] = *value;
        }
    }
}
